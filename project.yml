title: spacy-phrasealign
description: >
  Train, evaluate and package the aligner's models. Run the steps in the environment that
  `make setup` builds. docs/training.md explains each workflow.

vars:
  # A folder that already has the corpora takes the place of all downloads.
  corpora: assets/corpora
  gpu_id: -1
  cache: cache/vectors.sqlite
  # The corpus that `generalisation` leaves out. `joint` needs it to be edinburgh.
  without: edinburgh
  # `train-meaning`: the folder with WordNet 3.0's data.noun and the rest. Debian's is wordnet-base.
  wordnet: /usr/share/wordnet
  # Or bfloat16, in which some CPUs run `train-meaning` and `distil-fast` four times as fast.
  precision: float32
  # `all` and `smoke`.
  small_encoder: sentence-transformers/all-MiniLM-L6-v2
  seeds: 3
  bert_seeds: 1
  # With 0, training goes on until the validation loss settles.
  steps: 0
  # MTRef has 135 batches an epoch: the paper's patience is five epochs, and its warm-up ten.
  schedule: --override training.eval_frequency=135 --override training.patience=675
    --override training.optimizer.learn_rate.steps=1350
  # The paper's grid, from which the dev pairs choose.
  learn_rates: "1e-5,3e-5,5e-5"
  # One rate each: the middle of the grid, and the one that dev chooses for SimMatrix.
  bert_rates: "3e-5"
  identity_rates: "1e-5"
  vectors: en_core_web_md
  # `paper`: the folder with the licensed ESPADA/, SPADE/dev/ and SPADE/test/.
  spade: assets/corpora/spade
  encoder: google-bert/bert-base-uncased
  paper_seeds: 10
  paper_steps: 20000
  # The paper's grid is "0.2,0.4,0.6,0.8,1.0".
  margins: "1.0"
  # Shorthands. No command may start with one: spaCy would run it together with the next.
  step: scripts
  code: --code scripts/callbacks.py
  wheel: "--version 0.1.0 --build wheel --force"
  jacana: https://raw.githubusercontent.com/xuchen/jacana/5e9464acebc7bf423d352477c55ff5fa063b0f03/alignment-data
  ists: https://raw.githubusercontent.com/AdaSawilska/NLP_iSTS/05db326b5306c0aff6419ef633e93b64d8b2184a/data/Semeval2016
  multimwa: https://raw.githubusercontent.com/chaojiang06/neural-Jacana/dbaaad98c5770f93d6ec32b46605e80332be0f73/MultiMWA-data
  ntrex: https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf
  xl_wa: https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d

directories: [assets, cache, configs, corpus, metrics, packages, training]

workflows:
  train-parser: [verify-treebanks, fit-parser, evaluate-parser]
  train-default:
    - verify-corpora
    - convert-default
    - fit-default
    - calibrate-default
    - convert-rewordings
    - label-rewordings
    - distil-default
    - evaluate-default
  train-fast:
    - verify-treebanks
    - verify-corpora
    - fit-fast-parser
    - convert-default
    - fit-fast
    - fit-default
    - calibrate-default
    - convert-rewordings
    - label-rewordings
    - distil-fast
  train-multilingual:
    - verify-treebanks
    - verify-corpora
    - fit-multilingual-parser
    - label-translations
    - fit-multilingual
    - fit-multilingual-again
  train-meaning:
    - verify-corpora
    - verify-revisions
    - convert-wordnet
    - prepare-meaning
    - fit-judge
    - fit-relations
  train-multilingual-judge: [verify-corpora, prepare-translations, fit-multilingual-judge]
  train-verifier: [verify-corpora, verify-revisions, fit-verifier]
  train-edits: [verify-corpora, fit-edits]
  train-sentences: [verify-corpora, verify-revisions, fit-sentences]
  generalisation:
    - verify-corpora
    - convert-without
    - fit-without
    - calibrate-without
    - evaluate-without
    - convert-rewordings
    - label-by-without
    - self-distil-without
  joint:
    - verify-corpora
    - convert-without
    - fit-without
    - calibrate-without
    - convert-joint
    - fit-joint-classic
    - fit-joint-neural
    - evaluate-joint
  all:
    - verify-mtref
    - convert-mtref
    - grid-mtref
    - bert-mtref
    - ablate-mtref
    - baselines-mtref
    - report-mtref
    - package-mtref
  paper: [convert-spade, grid-spade, baselines-spade, report-spade, package-spade]
  smoke: [verify-sample, convert-sample, fit-sample, package-sample]

commands:
- name: fetch-treebanks
  help: Download the treebanks
  script:
  - python -m ${vars.step} verify assets/treebanks.tsv ${vars.corpora} --fetch
  no_skip: true
- name: verify-treebanks
  help: Check the treebanks
  script:
  - python -m ${vars.step} verify assets/treebanks.tsv ${vars.corpora}
  no_skip: true
- name: fit-parser
  help: Train benepar's network on frozen BERT
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} train-parser configs/parser.cfg ${vars.corpora}
    training/parser.safetensors --cache ${vars.cache}
  deps: [configs/parser.cfg, assets/treebanks.tsv]
  outputs: [training/parser.safetensors]
- name: evaluate-parser
  help: Report bracket F1 on MCTB
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} evaluate-parser training/parser.safetensors ${vars.corpora}
    metrics/parser.json
  deps: [training/parser.safetensors]
  outputs: [metrics/parser.json]
- name: verify-corpora
  help: Check the alignment corpora
  script:
  - python -m ${vars.step} verify project.yml ${vars.corpora}
  no_skip: true
- name: convert-rewordings
  help: Write real rewordings, without links
  script:
  - python -m ${vars.step} convert-rewordings ${vars.corpora} corpus/rewordings.spacy --without
    ${vars.without}
  deps: [scripts/rewordings.py]
  outputs: [corpus/rewordings.spacy]
- name: convert-default
  help: Write the training mix, dev pairs and test splits
  script:
  - python -m ${vars.step} convert ${vars.corpora} corpus/default
  deps: [spacy_phrasealign/lang, scripts/mixture.py, benchmarks/gold, scripts/variants.py]
  outputs: [corpus/default]
- name: fit-default
  help: Train the default scorer
  script:
  - python -m spacy train configs/default.cfg -o training/default --paths.cache ${vars.cache} --gpu-id
    ${vars.gpu_id}
  deps: [configs/default.cfg, corpus/default]
  outputs: [training/default/model-best]
- name: calibrate-default
  help: Calibrate it, tune its thresholds, and export it
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} calibrate training/default/model-best
    corpus/default/dev.spacy training/default/default --weights training/default.safetensors
    --cache ${vars.cache}
  deps: [training/default/model-best, corpus/default]
  outputs: [training/default/default, training/default.safetensors]
- name: label-rewordings
  help: Let it and the multilingual scorer link the rewordings
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} label-rewordings training/default.safetensors
    corpus/rewordings.spacy training/labels/default.safetensors --cache ${vars.cache}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} label-rewordings
    spacy_phrasealign/weights/multilingual.safetensors corpus/rewordings.spacy
    training/labels/multilingual.safetensors
  deps: [training/default.safetensors, corpus/rewordings.spacy, spacy_phrasealign/weights/multilingual.safetensors]
  outputs: [training/labels/default.safetensors, training/labels/multilingual.safetensors]
- name: distil-default
  help: Train it further, on the gold and on the links of those two
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} distil training/default.safetensors corpus/default
    corpus/rewordings.spacy training/distilled/default training/labels/default.safetensors
    training/labels/multilingual.safetensors --cache ${vars.cache}
  deps: [training/labels/default.safetensors, training/labels/multilingual.safetensors]
  outputs: [training/distilled/default, training/distilled/default.safetensors]
- name: evaluate-default
  help: Score it on the test splits
  script:
  - python benchmarks/accuracy.py corpus/default/test metrics/trained --system
    training/distilled/default --cache ${vars.cache}
  deps: [training/distilled/default, corpus/default]
  outputs: [metrics/trained]
- name: fit-fast-parser
  help: Train the fast parser
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} train-parser configs/fast-parser.cfg ${vars.corpora}
    training/fast-parser.safetensors
  deps: [configs/fast-parser.cfg, assets/treebanks.tsv]
  outputs: [training/fast-parser.safetensors]
- name: fit-fast
  help: Train and calibrate the fast scorer
  script:
  - python -m spacy train configs/fast.cfg ${vars.code} -o training/fast
    --paths.parser training/fast-parser.safetensors --paths.cache ${vars.cache} --gpu-id
    ${vars.gpu_id}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} calibrate training/fast/model-best corpus/default/dev.spacy
    training/fast/fast --weights training/fast.safetensors
    --cache ${vars.cache}
  deps: [configs/fast.cfg, corpus/default, training/fast-parser.safetensors]
  outputs: [training/fast/fast, training/fast.safetensors]
- name: distil-fast
  help: Train it further with its encoder, on the gold and the larger presets' links
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} distil training/fast.safetensors corpus/default
    corpus/rewordings.spacy training/distilled/fast training/labels/default.safetensors
    training/labels/multilingual.safetensors --rank 32 --parser training/fast-parser.safetensors
    --precision ${vars.precision} --cache ${vars.cache}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} evaluate-parser
    training/fast-parser.safetensors ${vars.corpora} metrics/fast-parser.json
    --scorer training/distilled/fast.safetensors
  deps: [training/fast.safetensors, training/labels/default.safetensors, training/labels/multilingual.safetensors]
  outputs: [training/distilled/fast, training/distilled/fast.safetensors]
- name: fit-multilingual-parser
  help: Train the parser on LaBSE
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} train-parser configs/multilingual-parser.cfg
    ${vars.corpora} training/multilingual-parser.safetensors --cache ${vars.cache}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} evaluate-parser training/multilingual-parser.safetensors
    ${vars.corpora} metrics/multilingual-parser.json
  deps: [configs/multilingual-parser.cfg, assets/treebanks.tsv]
  outputs: [training/multilingual-parser.safetensors]
- name: label-translations
  help: Train a first scorer on English alone, and let it link NTREX
  script:
  - python -m ${vars.step} convert-multilingual ${vars.corpora} corpus/multilingual
  - python -m spacy train configs/multilingual.cfg ${vars.code} -o training/english
    --paths.parser training/multilingual-parser.safetensors --paths.train
    corpus/multilingual/english.spacy --training.max_steps 700 --paths.cache ${vars.cache} --gpu-id
    ${vars.gpu_id}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} label-translations training/english/model-last
    ${vars.corpora} corpus/multilingual/english.spacy corpus/multilingual/train.spacy --cache ${vars.cache}
  deps: [configs/multilingual.cfg, scripts/translations.py]
  outputs: [corpus/multilingual/train.spacy]
- name: fit-multilingual
  help: Train and calibrate the multilingual scorer
  script:
  - python -m spacy train configs/multilingual.cfg ${vars.code} -o training/multilingual
    --paths.parser training/multilingual-parser.safetensors --paths.cache ${vars.cache}
    --gpu-id ${vars.gpu_id}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} calibrate training/multilingual/model-last
    corpus/multilingual/dev.spacy training/multilingual/multilingual --thresholds-on
    corpus/multilingual/thresholds.spacy --weights training/multilingual/first.safetensors
    --cache ${vars.cache}
  deps: [configs/multilingual.cfg, corpus/multilingual/train.spacy]
  outputs: [training/multilingual/multilingual]
- name: fit-multilingual-again
  help: Complete its links on NTREX, and train it further on those
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} label-translations training/multilingual/multilingual
    ${vars.corpora} corpus/multilingual/english.spacy corpus/multilingual/completed.spacy --complete
    --cache ${vars.cache}
  - python -m spacy train configs/multilingual-again.cfg ${vars.code} -o training/again
    --paths.parser training/multilingual-parser.safetensors
    --paths.scorer training/multilingual/first.safetensors --paths.cache ${vars.cache}
    --gpu-id ${vars.gpu_id}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} calibrate training/again/model-last
    corpus/multilingual/dev.spacy training/again/multilingual --thresholds-on
    corpus/multilingual/thresholds.spacy --weights training/multilingual.safetensors
    --cache ${vars.cache}
  deps: [configs/multilingual-again.cfg, training/multilingual/multilingual]
  outputs: [training/multilingual.safetensors]
- name: convert-wordnet
  help: Write the table of words and senses
  script:
  - python -m ${vars.step} convert-wordnet ${vars.wordnet} training/wordnet.safetensors
  outputs: [training/wordnet.safetensors]
- name: prepare-meaning
  help: Align the labelled revisions with both presets. Delete corpus/meaning to do it anew
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} prepare-meaning ${vars.corpora} ${vars.wordnet} corpus/meaning/default
    --precision ${vars.precision}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} prepare-meaning ${vars.corpora} ${vars.wordnet} corpus/meaning/fast
    --precision ${vars.precision} --preset fast
  outputs: [corpus/meaning]
- name: fit-judge
  help: Tune the checker to judge edits
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} train-judge corpus/meaning/default training/judge-checkpoint.safetensors
    --precision ${vars.precision}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} finish-judge corpus/meaning/default training/judge-checkpoint.safetensors
    training/judge.safetensors --precision ${vars.precision}
  deps: [corpus/meaning/default, scripts/judge.py]
  outputs: [training/judge-checkpoint.safetensors, training/judge.safetensors]
- name: prepare-translations
  help: Read right and wrong translations with the multilingual preset and its checker
  script:
  - python -m ${vars.step} verify assets/translations.tsv ${vars.corpora} --fetch
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} prepare-translations ${vars.corpora} corpus/translations
    --precision ${vars.precision}
  deps: [scripts/translation_lessons.py, scripts/mistranslations.py]
  outputs: [corpus/translations]
- name: fit-multilingual-judge
  help: Train, cross-validate and calibrate the multilingual judge
  script:
  - python -m ${vars.step} train-translations corpus/translations training/multilingual-judge.safetensors
    --precision ${vars.precision}
  deps: [corpus/translations, scripts/translation_judge.py]
  outputs: [training/multilingual-judge.safetensors]
- name: fit-verifier
  help: Train the network that says whether a claim is backed, and which words are not
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} train-verifier ${vars.corpora} training/verifier.safetensors
    --cache cache/readings.sqlite
  deps: [assets/summaries, scripts/claim_lessons.py, scripts/verifier.py]
  outputs: [training/verifier.safetensors]
- name: fit-relations
  help: Train both presets' relation heads
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} train-relation corpus/meaning/default training/judge-checkpoint.safetensors
    training/relation.safetensors --precision ${vars.precision}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} train-relation corpus/meaning/fast training/judge-checkpoint.safetensors
    training/fast-relation.safetensors --precision ${vars.precision} --preset fast
  deps: [corpus/meaning, training/judge-checkpoint.safetensors, scripts/meaning.py]
  outputs: [training/relation.safetensors, training/fast-relation.safetensors]
- name: fit-edits
  help: Train the network that draws the borders of edits
  script:
  - python -m ${vars.step} train-edits ${vars.corpora}/arxivedits/train.json training/edits.safetensors
  deps: [spacy_phrasealign/alignment/editing, spacy_phrasealign/weights]
  outputs: [training/edits.safetensors]
- name: fetch-revisions
  help: Download the drafts and contracts
  script:
  - python -m ${vars.step} verify assets/revisions.tsv ${vars.corpora} --fetch
  no_skip: true
- name: verify-revisions
  help: Check the drafts and contracts
  script:
  - python -m ${vars.step} verify assets/revisions.tsv ${vars.corpora}
  no_skip: true
- name: fit-sentences
  help: Train the network that decides which sentences correspond
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} train-sentences ${vars.corpora}
    training/sentences.safetensors --cache ${vars.cache}
  deps: [scripts/sentences.py, scripts/revised.py, spacy_phrasealign/sentences]
  outputs: [training/sentences.safetensors]
- name: results
  help: Score the bundled presets and their peers
  script:
  - python benchmarks/accuracy.py corpus/default/test metrics/accuracy --cache ${vars.cache}
  deps: [corpus/default, spacy_phrasealign/weights]
  outputs: [metrics/accuracy]
- name: convert-without
  help: Write the training mix without one corpus
  script:
  - python -m ${vars.step} convert ${vars.corpora} corpus/without --without ${vars.without}
  deps: [spacy_phrasealign/lang, scripts/mixture.py, benchmarks/gold, scripts/variants.py]
  outputs: [corpus/without]
- name: fit-without
  help: Train on it, with a shorter schedule
  script:
  - python -m spacy train configs/default.cfg -o training/without --paths.train corpus/without/train.spacy
    --paths.dev corpus/without/dev.spacy --training.max_steps 900 --training.eval_frequency 900
    --paths.cache ${vars.cache} --gpu-id ${vars.gpu_id}
  deps: [configs/default.cfg, corpus/without]
  outputs: [training/without/model-best]
- name: calibrate-without
  help: Calibrate that model, and export it
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} calibrate training/without/model-best
    corpus/without/dev.spacy training/without/calibrated --weights training/without.safetensors
    --cache ${vars.cache}
  deps: [training/without/model-best]
  outputs: [training/without/calibrated, training/without.safetensors]
- name: label-by-without
  help: Let it link the rewordings
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} label-rewordings training/without.safetensors
    corpus/rewordings.spacy training/labels/without.safetensors --cache ${vars.cache}
  deps: [training/without.safetensors, corpus/rewordings.spacy]
  outputs: [training/labels/without.safetensors]
- name: self-distil-without
  help: Train it further, on the gold and on those links, and score it as evaluate-without does
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} distil training/without.safetensors corpus/without
    corpus/rewordings.spacy training/distilled/self-taught training/labels/without.safetensors
    --steps 2000 --cache ${vars.cache}
  - python -m spacy_phrasealign evaluate corpus/without/unseen.spacy --model
    training/distilled/self-taught --output metrics/self-taught.json --force
  deps: [training/labels/without.safetensors]
  outputs: [training/distilled/self-taught, metrics/self-taught.json]
- name: evaluate-without
  help: Score it on the unseen pairs of the corpus left out
  script:
  - python -m spacy_phrasealign evaluate corpus/without/unseen.spacy --model
    training/without/calibrated --output metrics/without.json --force
  deps: [training/without/calibrated]
  outputs: [metrics/without.json]
- name: convert-joint
  help: Write Edinburgh with its dependency parses
  script:
  - python -m ${vars.step} convert-joint ${vars.corpora} corpus/joint
  outputs: [corpus/joint]
- name: fit-joint-classic
  help: Train the poster's aligners on both kinds of links
  script:
  - python -m ${vars.step} train-joint configs/joint.cfg corpus/joint training/joint --cache ${vars.cache}
  deps: [configs/joint.cfg, corpus/joint]
  outputs: [training/joint/classic-arcs-possible]
- name: fit-joint-neural
  help: Train the bundled joint weights
  script:
  - python -m ${vars.step} train-joint configs/joint.cfg corpus/joint training/joint --links
    training/without.safetensors --cache ${vars.cache}
  deps: [configs/joint.cfg, corpus/joint, training/without.safetensors]
  outputs: [training/joint/neural-arcs, training/joint/neural-phrases]
- name: evaluate-joint
  help: Write the poster's table
  script:
  - python benchmarks/joint.py table corpus/joint training/joint
    ${vars.corpora}/edinburgh/edinburgh-meteor.macacc.json --cache ${vars.cache}
  no_skip: true
- name: verify-mtref
  help: Check MTRef
  script:
  - python -m ${vars.step} verify project.yml ${vars.corpora} --prefix multimwa/mtref
  no_skip: true
- name: convert-mtref
  help: Parse MTRef, and derive phrase pairs
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} convert-linked ${vars.corpora}/multimwa/mtref-train.tsv
    ${vars.corpora}/multimwa/mtref-dev.tsv ${vars.corpora}/multimwa/mtref-test.tsv corpus/mtref
    --cache ${vars.cache}
  deps: [spacy_phrasealign/weights/parser.safetensors]
  outputs: [corpus/mtref]
- name: grid-mtref
  help: Train, tune and score the paper's three models
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} experiment configs/simmatrix.cfg corpus/mtref
    training/mtref --models pooling,cls,simmatrix --encoder ${vars.small_encoder} --seeds ${vars.seeds} --steps
    ${vars.steps} ${vars.schedule} --learn-rates ${vars.learn_rates} --cache ${vars.cache}
  deps: [configs/simmatrix.cfg, corpus/mtref]
  outputs: [training/mtref/simmatrix.json]
- name: report-mtref
  help: Write the tables and the curve
  script:
  - python -m ${vars.step} report training/mtref corpus/mtref
  no_skip: true
- name: package-mtref
  help: Store the tuned threshold, and build a wheel
  script:
  - python -m ${vars.step} finish training/mtref training/mtref/pipeline
  - python -m spacy package training/mtref/pipeline packages --name simmatrix_mtref ${vars.wheel}
  deps: [training/mtref/simmatrix.json]
  outputs: [packages/en_simmatrix_mtref-0.1.0]
- name: bert-mtref
  help: Train pooling and SimMatrix on BERT
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} experiment configs/simmatrix.cfg corpus/mtref
    training/mtref --models pooling,simmatrix --suffix bert --encoder ${vars.encoder} --seeds
    ${vars.bert_seeds} --steps ${vars.steps} ${vars.schedule} --learn-rates ${vars.bert_rates}
    --cache ${vars.cache}
  deps: [configs/simmatrix.cfg, corpus/mtref]
  outputs: [training/mtref/simmatrix-bert.json]
- name: ablate-mtref
  help: Train SimMatrix with a block that starts as the identity, and with a frozen encoder
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} experiment configs/simmatrix.cfg corpus/mtref
    training/mtref --suffix identity --identity-start --encoder ${vars.small_encoder} --steps
    ${vars.steps} ${vars.schedule} --learn-rates ${vars.identity_rates} --cache ${vars.cache}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} experiment configs/simmatrix.cfg corpus/mtref
    training/mtref --suffix frozen --override components.phrase_aligner.model.fine_tune=false
    --encoder ${vars.small_encoder} --steps ${vars.steps} ${vars.schedule} --learn-rates
    ${vars.learn_rates} --cache ${vars.cache}
  deps: [configs/simmatrix.cfg, corpus/mtref]
  outputs: [training/mtref/simmatrix-frozen.json]
- name: baselines-mtref
  help: Score the untrained encoders and the default
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} baseline untrained corpus/mtref training/mtref --encoder
    ${vars.small_encoder} --cache ${vars.cache}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} baseline untrained-bert corpus/mtref training/mtref
    --encoder google-bert/bert-base-uncased --cache ${vars.cache}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} baseline default corpus/mtref training/mtref --cache
    ${vars.cache}
  deps: [corpus/mtref, spacy_phrasealign/weights]
  outputs: [training/mtref/default.json]
- name: static-mtref
  help: Score the static vectors of vars.vectors
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} baseline static corpus/mtref training/mtref --vectors
    ${vars.vectors} --cache ${vars.cache}
  deps: [corpus/mtref]
  outputs: [training/mtref/static.json]
- name: convert-spade
  help: Convert the licensed corpora
  script:
  - python -m ${vars.step} convert-licensed ${vars.spade} corpus/spade
  deps: ["${vars.spade}"]
  outputs: [corpus/spade]
- name: grid-spade
  help: Train, tune and score the paper's three models
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} experiment configs/simmatrix.cfg corpus/spade
    training/spade --models pooling,cls,simmatrix --encoder ${vars.encoder} --seeds ${vars.paper_seeds} --margins
    ${vars.margins} --learn-rates ${vars.learn_rates} --override
    training.max_steps=${vars.paper_steps} --cache ${vars.cache}
  deps: [configs/simmatrix.cfg, corpus/spade]
  outputs: [training/spade/simmatrix.json]
- name: report-spade
  help: Write the tables and the curve
  script:
  - python -m ${vars.step} report training/spade corpus/spade
  no_skip: true
- name: package-spade
  help: Store the tuned threshold, and build a wheel
  script:
  - python -m ${vars.step} finish training/spade training/spade/pipeline
  - python -m spacy package training/spade/pipeline packages --name simmatrix_espada ${vars.wheel}
  deps: [training/spade/simmatrix.json]
  outputs: [packages/en_simmatrix_espada-0.1.0]
- name: baselines-spade
  help: Score the untrained encoder and the default
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} baseline untrained corpus/spade training/spade --encoder
    ${vars.encoder} --cache ${vars.cache}
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} baseline default corpus/spade training/spade --cache
    ${vars.cache}
  deps: [corpus/spade, spacy_phrasealign/weights]
  outputs: [training/spade/default.json]
- name: verify-sample
  help: Check the sample
  script:
  - python -m ${vars.step} verify project.yml assets --within assets/ --prefix sample
  no_skip: true
- name: convert-sample
  help: Parse it, and derive phrase pairs
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} convert-linked assets/sample-train.txt
    assets/sample-dev.txt assets/sample-dev.txt corpus/sample
  deps: [assets/sample-train.txt, assets/sample-dev.txt]
  outputs: [corpus/sample]
- name: fit-sample
  help: Train SimMatrix for a few steps
  script:
  - python -m ${vars.step} --gpu-id ${vars.gpu_id} experiment configs/simmatrix.cfg corpus/sample
    training/sample --encoder ${vars.small_encoder} --steps 10
  - python -m ${vars.step} report training/sample corpus/sample
  deps: [configs/simmatrix.cfg, corpus/sample]
  outputs: [training/sample/simmatrix.json]
- name: package-sample
  help: Store the tuned threshold, and build a wheel
  script:
  - python -m ${vars.step} finish training/sample training/sample/pipeline
  - python -m spacy package training/sample/pipeline packages --name smoke ${vars.wheel}
  deps: [training/sample/simmatrix.json]
  outputs: [packages/en_smoke-0.1.0]

# The treebanks and the drafts are many files, so assets/treebanks.tsv and revisions.tsv list them.
assets:
- dest: assets/sample-train.txt
  checksum: "3d16d17bc5a02d7adb6fc29e2b172182"
- dest: assets/sample-dev.txt
  checksum: "549337e3180bfd0d3448a1f6c2eb0be2"
- dest: assets/corpora/arxivedits/dev.json
  checksum: "63627187acd097067cf88a68c3fb9241"
  url: https://raw.githubusercontent.com/chaojiang06/arXivEdits/113913d68522c1c8428d8e191d5c9bed633da6ce/data/edits/dev.json
- dest: assets/corpora/arxivedits/train.json
  checksum: "d018653edca306b8d0b4a310628ac08f"
  url: https://raw.githubusercontent.com/chaojiang06/arXivEdits/113913d68522c1c8428d8e191d5c9bed633da6ce/data/edits/train.json
- dest: assets/corpora/edinburgh/edinburgh-meteor.macacc.json
  checksum: "8f74897f4e8ee70028dc158ba6091dc9"
  url: ${vars.jacana}/edinburgh/baselines/meteor/edinburgh-meteor.macacc.json
- dest: assets/corpora/edinburgh/edinburgh.test.mst.gz
  checksum: "3915bf29cf2003eafdfe250151ffb60d"
  url: ${vars.jacana}/edinburgh/parse/edinburgh.test.mst.gz
- dest: assets/corpora/edinburgh/edinburgh.train.mst.gz
  checksum: "a94fa8ff58eab486d363bdfe2175e86b"
  url: ${vars.jacana}/edinburgh/parse/edinburgh.train.mst.gz
- dest: assets/corpora/edinburgh/gold.test.sure+poss.json
  checksum: "7d131a352e4e709bfa49358e9937ebe0"
  url: ${vars.jacana}/edinburgh/gold.test.sure%2Bposs.json
- dest: assets/corpora/edinburgh/gold.test.sure.json
  checksum: "4420f29752187bf4c6bbfd89f98892ff"
  url: ${vars.jacana}/edinburgh/gold.test.sure.json
- dest: assets/corpora/edinburgh/gold.train.sure+poss.json
  checksum: "3b69b9d3ed40a019a4623bfd15fe7ffb"
  url: ${vars.jacana}/edinburgh/gold.train.sure%2Bposs.json
- dest: assets/corpora/edinburgh/gold.train.sure.json
  checksum: "567e18ee3ef2fd7341f1f154de2ed9de"
  url: ${vars.jacana}/edinburgh/gold.train.sure.json
- dest: assets/corpora/ists/test/STSint.testinput.headlines.sent1.chunk.txt
  checksum: "b9cfe6cf2709cd58ef186ac24381f8b5"
  url: ${vars.ists}/test/test_goldStandard/STSint.testinput.headlines.sent1.chunk.txt
- dest: assets/corpora/ists/test/STSint.testinput.headlines.sent2.chunk.txt
  checksum: "e2a93060f8d575c8ea0ec09318c2b2ab"
  url: ${vars.ists}/test/test_goldStandard/STSint.testinput.headlines.sent2.chunk.txt
- dest: assets/corpora/ists/test/STSint.testinput.headlines.wa
  checksum: "bb4878c7057240451fb6cabe84f62d85"
  url: ${vars.ists}/test/test_goldStandard/STSint.testinput.headlines.wa
- dest: assets/corpora/ists/test/STSint.testinput.images.sent1.chunk.txt
  checksum: "a0ab33ffb08d7334a24e0838d7829706"
  url: ${vars.ists}/test/test_goldStandard/STSint.testinput.images.sent1.chunk.txt
- dest: assets/corpora/ists/test/STSint.testinput.images.sent2.chunk.txt
  checksum: "dc1b6cdea329fba7c87a015b657312d3"
  url: ${vars.ists}/test/test_goldStandard/STSint.testinput.images.sent2.chunk.txt
- dest: assets/corpora/ists/test/STSint.testinput.images.wa
  checksum: "639c201fa4c96371d163d0d2e70f648c"
  url: ${vars.ists}/test/test_goldStandard/STSint.testinput.images.wa
- dest: assets/corpora/ists/train/STSint.input.answers-students.sent1.chunk.txt
  checksum: "a94c85f721a8f6dfb3c28b0c58223351"
  url: ${vars.ists}/train/train_students_answers_2015_10_27.utf-8/STSint.input.answers-students.sent1.chunk.txt
- dest: assets/corpora/ists/train/STSint.input.answers-students.sent2.chunk.txt
  checksum: "f4e4286b99269595a1f475d795eb17b6"
  url: ${vars.ists}/train/train_students_answers_2015_10_27.utf-8/STSint.input.answers-students.sent2.chunk.txt
- dest: assets/corpora/ists/train/STSint.input.answers-students.wa
  checksum: "a3b9481df826d632fb6712efc3849d58"
  url: ${vars.ists}/train/train_students_answers_2015_10_27.utf-8/STSint.input.answers-students.wa
- dest: assets/corpora/ists/train/STSint.input.headlines.sent1.chunk.txt
  checksum: "34552af68e7068dc1afba079e03b6c9f"
  url: ${vars.ists}/train/train_2015_10_22.utf-8/STSint.input.headlines.sent1.chunk.txt
- dest: assets/corpora/ists/train/STSint.input.headlines.sent2.chunk.txt
  checksum: "3822bbf1189f440d53bee4b08ec59ac2"
  url: ${vars.ists}/train/train_2015_10_22.utf-8/STSint.input.headlines.sent2.chunk.txt
- dest: assets/corpora/ists/train/STSint.input.headlines.wa
  checksum: "1f827c3a8485bf608c8e80c299ea7870"
  url: ${vars.ists}/train/train_2015_10_22.utf-8/STSint.input.headlines.wa
- dest: assets/corpora/ists/train/STSint.input.images.sent1.chunk.txt
  checksum: "cba3be8a266e53d95f2f7bdd3da2b9d9"
  url: ${vars.ists}/train/train_2015_10_22.utf-8/STSint.input.images.sent1.chunk.txt
- dest: assets/corpora/ists/train/STSint.input.images.sent2.chunk.txt
  checksum: "996eb646e747527d56f6caf12bd81252"
  url: ${vars.ists}/train/train_2015_10_22.utf-8/STSint.input.images.sent2.chunk.txt
- dest: assets/corpora/ists/train/STSint.input.images.wa
  checksum: "a1d0bc83a6bd1099d487ad24141a257b"
  url: ${vars.ists}/train/train_2015_10_22.utf-8/STSint.input.images.wa
- dest: assets/corpora/msr-rte/RTE2_dev_M.align.json
  checksum: "525d7ac6a53c6ac972c799969401d9a9"
  url: ${vars.jacana}/msr/converted/RTE2_dev_M.align.json
- dest: assets/corpora/msr-rte/RTE2_dev_M.align.sure+poss.json
  checksum: "265dc9f5aed7d904b931c3e5f47b13b2"
  url: ${vars.jacana}/msr/converted/RTE2_dev_M.align.sure%2Bposs.json
- dest: assets/corpora/multimwa/arxiv-test.tsv
  checksum: "5427c8bc464b951a5f397e0a6dea8cf9"
  url: ${vars.multimwa}/MultiMWA-arXiv/arxiv-test.tsv
- dest: assets/corpora/multimwa/mtref-dev.tsv
  checksum: "d236b5093ed3446c7f043dcd4fdd008a"
  url: ${vars.multimwa}/MultiMWA-MTRef/mtref-dev.tsv
- dest: assets/corpora/multimwa/mtref-test.tsv
  checksum: "78bee9fb95dba6fe19234c4ee39210d8"
  url: ${vars.multimwa}/MultiMWA-MTRef/mtref-test.tsv
- dest: assets/corpora/multimwa/mtref-train.tsv
  checksum: "6959f2d4595d584dc7ca949e5ec3191a"
  url: ${vars.multimwa}/MultiMWA-MTRef/mtref-train.tsv
- dest: assets/corpora/multimwa/wiki-dev.tsv
  checksum: "1b3485e8eac147a009c3c164f0c2a720"
  url: ${vars.multimwa}/MultiMWA-Wiki/wiki-dev.tsv
- dest: assets/corpora/multimwa/wiki-test.tsv
  checksum: "66bd78bfcef74eecadbc855587462f5c"
  url: ${vars.multimwa}/MultiMWA-Wiki/wiki-test.tsv
- dest: assets/corpora/multimwa/wiki-train.tsv
  checksum: "e78b0e17cc78c2bcfa79cd28c54e2e44"
  url: ${vars.multimwa}/MultiMWA-Wiki/wiki-train.tsv
- dest: assets/corpora/etpc/msr-para-train.tsv
  checksum: "061bce8e0ab491e33999f435f9061a30"
  url: https://raw.githubusercontent.com/brmson/dataset-sts/e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081/data/para/msr/msr-para-train.tsv
- dest: assets/corpora/etpc/msr-para-val.tsv
  checksum: "b2e32ddd77738f3bd550f1737f403f65"
  url: https://raw.githubusercontent.com/brmson/dataset-sts/e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081/data/para/msr/msr-para-val.tsv
- dest: assets/corpora/etpc/textual_np_neg.xml
  checksum: "5de762f262c14b60fbad1613e3e88e11"
  url: https://raw.githubusercontent.com/venelink/ETPC/f8c473d552460ae02610abd6b431c8422f167abf/Corpus/textual_np_neg.xml
- dest: assets/corpora/etpc/textual_np_pos.xml
  checksum: "09f43e9ed63e235ffe0d83fea8d8a812"
  url: https://raw.githubusercontent.com/venelink/ETPC/f8c473d552460ae02610abd6b431c8422f167abf/Corpus/textual_np_pos.xml
- dest: assets/corpora/ntrex/newstest2019-ref.deu.txt
  checksum: "dcb29561339ad7157845577f7d69a28c"
  url: ${vars.ntrex}/NTREX-128/newstest2019-ref.deu.txt
- dest: assets/corpora/ntrex/newstest2019-ref.fra.txt
  checksum: "feaee42230ad5a2eacfc484a64c16a41"
  url: ${vars.ntrex}/NTREX-128/newstest2019-ref.fra.txt
- dest: assets/corpora/ntrex/newstest2019-ref.jpn.txt
  checksum: "491c92888754d6939b0f79894e609275"
  url: ${vars.ntrex}/NTREX-128/newstest2019-ref.jpn.txt
- dest: assets/corpora/ntrex/newstest2019-ref.rus.txt
  checksum: "14b81c92561b1d17c81f5543578b5aa2"
  url: ${vars.ntrex}/NTREX-128/newstest2019-ref.rus.txt
- dest: assets/corpora/ntrex/newstest2019-ref.spa.txt
  checksum: "022fddca970b84ce83c124da1f3ac0c8"
  url: ${vars.ntrex}/NTREX-128/newstest2019-ref.spa.txt
- dest: assets/corpora/ntrex/newstest2019-ref.zho-CN.txt
  checksum: "7648062d2f9d1734200fcee41455bb22"
  url: ${vars.ntrex}/NTREX-128/newstest2019-ref.zho-CN.txt
- dest: assets/corpora/ntrex/newstest2019-src.eng.txt
  checksum: "c34b4033d1fffaa91f488ab9d8e3056b"
  url: ${vars.ntrex}/NTREX-128/newstest2019-src.eng.txt
- dest: assets/corpora/xl-wa/es-dev.tsv
  checksum: "d6a3a9dde1ebc349f082080c5a9c88b7"
  url: ${vars.xl_wa}/data/es/dev.tsv
- dest: assets/corpora/xl-wa/hu-dev.tsv
  checksum: "be175bd9396fb2a34a094901c5e8b3a9"
  url: ${vars.xl_wa}/data/hu/dev.tsv
- dest: assets/corpora/xl-wa/it-dev.tsv
  checksum: "4c84e9baeb54f63592026c3c6443f5ee"
  url: ${vars.xl_wa}/data/it/dev.tsv
- dest: assets/corpora/xl-wa/nl-dev.tsv
  checksum: "e221221cf7b571c73d826b3111354f18"
  url: ${vars.xl_wa}/data/nl/dev.tsv
- dest: assets/corpora/xl-wa/ru-dev.tsv
  checksum: "b712cd52a8700657485136df53234987"
  url: ${vars.xl_wa}/data/ru/dev.tsv
- dest: assets/corpora/paws/dev.tsv
  checksum: "1bb4d791d6cf8a0a7c185a136557ad16"
  url: https://raw.githubusercontent.com/mizt07/paraphrase-generation/cafd8a31128a70bfcafff4cec6135ab5d4517c30/data/paws/dev.tsv
- dest: assets/corpora/paws/test.tsv
  checksum: "33d97e8c8016bb9a510516ec4e58cd1f"
  url: https://raw.githubusercontent.com/mizt07/paraphrase-generation/cafd8a31128a70bfcafff4cec6135ab5d4517c30/data/paws/test.tsv
- dest: assets/corpora/plaba/data.json
  checksum: "e3cbe1f82e55eb2287df0fe117f5fb8e"
  url: https://raw.githubusercontent.com/attal-kush/PLABA/5f36a12d2cd9a8582476b1d52a4fbfef00d8067d/data/data.json
- dest: assets/corpora/qags/mturk_cnndm.jsonl
  checksum: "f1e5dfb0c0048616b30b851768e1b3bf"
  url: https://raw.githubusercontent.com/W4ngatang/qags/47798e9b63344e2d3fb4df2def6edc18e9402d30/data/mturk_cnndm.jsonl
- dest: assets/corpora/ragtruth/qa.jsonl
  checksum: "373766993c9b882f55ff100d498b1f0a"
  url: https://raw.githubusercontent.com/vectara/FaithJudge/ca35eb45d0d32cffd5ddc2d6513c4e8342cb9f5d/eval_data/ragtruth_qa.jsonl
- dest: assets/corpora/summedits/qmsumm.json
  checksum: "97c51c933f6c69bec0006ea1413757e9"
  url: https://raw.githubusercontent.com/salesforce/factualNLG/0da1dfa62c783218d26208c1796d3a2605bec745/data/summedits/summedits_qmsumm.json
- dest: assets/corpora/summedits/sales_call.json
  checksum: "32adf6bfe667adc93928e540d40f948c"
  url: https://raw.githubusercontent.com/salesforce/factualNLG/0da1dfa62c783218d26208c1796d3a2605bec745/data/summedits/summedits_sales_call.json
- dest: assets/corpora/summedits/sales_email.json
  checksum: "9ae94e1185a41866b7d16f85824f3466"
  url: https://raw.githubusercontent.com/salesforce/factualNLG/0da1dfa62c783218d26208c1796d3a2605bec745/data/summedits/summedits_sales_email.json
- dest: assets/corpora/bible/Anderson.csv
  checksum: "5f8883d40b8fbc64cfe6ccd760903d37"
  url: https://raw.githubusercontent.com/scrollmapper/bible_databases/a228a19a29099a41c196c2a310cd93e50a390e30/formats/csv/Anderson.csv
- dest: assets/corpora/bible/Noyes.csv
  checksum: "45a9daa7d6f6871b0357677583cbc576"
  url: https://raw.githubusercontent.com/scrollmapper/bible_databases/a228a19a29099a41c196c2a310cd93e50a390e30/formats/csv/Noyes.csv
- dest: assets/corpora/bible/Twenty.csv
  checksum: "7dbd29e65955c6e056fb86cef48e0de0"
  url: https://raw.githubusercontent.com/scrollmapper/bible_databases/a228a19a29099a41c196c2a310cd93e50a390e30/formats/csv/Twenty.csv
- dest: assets/corpora/wikisplit/tune.tsv
  checksum: "60768f175428ff746ddf474acf82f72c"
  url: https://raw.githubusercontent.com/google-research-datasets/wiki-split/80f5bddf42d1a68201b7b107ee4b8d86d82e9fde/tune.tsv
