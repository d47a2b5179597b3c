import pickle

import numpy as np
import pytest
import spacy
from helpers import CORPORA, ROOT, SOURCE, TARGET, needs_corpora, needs_sm, summary
from spacy.cli.train import train
from spacy.tokens import Doc

from scripts.joint_data import parsed_splits
from spacy_phrasealign import Alignment
from spacy_phrasealign.aligners.joint.arc_features import category_of
from spacy_phrasealign.aligners.joint.problems import EditTask, Search, arcs_among
from spacy_phrasealign.corpora.formats import read_pairs, read_predictions, write_docbin
from spacy_phrasealign.corpora.metrics import compute_metrics
from spacy_phrasealign.errors import MissingParseError
from spacy_phrasealign.networks.encoding import encoder
from spacy_phrasealign.pipeline.gold import count_aligner, count_links
from spacy_phrasealign.render.terminal import pairs_table


@pytest.fixture(scope="module")
def parsing():
    nlp = spacy.load("en_core_web_sm")
    return nlp, nlp.add_pipe("joint_aligner")


def parses(alignment):
    return [(token.head.i, token.dep_) for arc in alignment.arcs for token in arc]


@needs_sm
def test_raw_text_after_en_core_web_sm(parsing):
    alignment = parsing[1].align(
        "The old king passed away on Monday.", "The old king died on Monday."
    )
    assert alignment.optimal is True
    assert ("passed away", "died") in [(p.source.text, p.target.text) for p in alignment.pairs]
    assert {("king", "king"), ("on", "on")} <= {(a.text, b.text) for a, b in alignment.arcs}
    assert alignment.source[3:5]._.aligned_span.text == "died"
    links = set(alignment.links)
    assert all({(a.i, b.i), (a.head.i, b.head.i)} <= links for a, b in alignment.arcs)
    assert [e.op for e in alignment.edits()] == ["keep", "replace", "keep"]
    kinds = [kind for *_, kind in alignment.to_networkx().edges(data="kind")]
    assert kinds.count("pair") == len(alignment.pairs)


@needs_sm
def test_an_unchanged_sentence_has_its_arcs(parsing):
    alignment = parsing[1].align(
        "Cats chase mice. We left early.", "Cats chase mice. We went early."
    )
    assert {"Cats", "mice", "We"} <= {a.text for a, b in alignment.arcs if a.text == b.text}


@needs_sm
def test_it_mirrors_and_its_arcs_are_stored(parsing):
    nlp, aligner = parsing
    there, back = aligner.align_pairs([(SOURCE, TARGET), (TARGET, SOURCE)])
    arcs = [(a.i, b.i) for a, b in there.arcs]
    assert arcs and arcs == sorted((b.i, a.i) for a, b in back.arcs)
    stored = Doc(nlp.vocab).from_bytes(there.source.to_bytes())._.alignment
    for copy in (stored, Alignment.from_json(there.to_json(), nlp.vocab)):
        assert [(a.i, b.i) for a, b in copy.arcs] == arcs and copy.optimal
        assert parses(copy) == parses(there)


@needs_sm
def test_a_heading_that_the_parser_runs_on_is_kept(parsing):
    alignment = parsing[1].align(
        "Title\n\nThe king passed away in Rome. Nobody came.\n\nPrices rose by 5%.",
        "Title\n\nPrices rose by 7%.\n\nThe king died in Rome. It rained.",
    )
    assert (0, 0) in alignment.links


@needs_sm
def test_the_table_joins_unchanged_words(parsing):
    alignment = parsing[1].align("The old king passed away.", "The old king died.")
    rows = [pairs_table(alignment, within_identical=whole).row_count for whole in (False, True)]
    assert rows == [3, len(alignment.pairs)] and len(alignment.pairs) > 3


@needs_sm
def test_a_threshold_and_relations(parsing):
    texts = "The crash injured 5 people.", "The crash hurt 7 people."
    relations = {p.source.text: p.relation for p in parsing[1].align(*texts).pairs}
    assert [relations[w] for w in ("crash", "injured", "5")] == [
        "identical",
        "paraphrase",
        "related",
    ]
    assert parsing[1].align(*texts, threshold=1).links == []


def test_without_a_parse_the_error_names_both_remedies():
    with pytest.raises(MissingParseError, match="pipeline with a parser.*arcs=false"):
        spacy.blank("en").add_pipe("joint_aligner").align(SOURCE, TARGET)


def test_at_the_time_limit_the_answer_is_marked():
    config = {"arcs": False, "time_limit": 1e-9}
    alignment = spacy.blank("en").add_pipe("joint_aligner", config=config).align(SOURCE, TARGET)
    assert alignment.optimal is False and (3, 1) not in alignment.links and alignment.links


def test_both_aligners_share_one_pass_and_are_saved(monkeypatch, tmp_path):
    nlp = spacy.blank("en")
    aligners = nlp.add_pipe("phrase_aligner"), nlp.add_pipe("joint_aligner", config={"arcs": False})
    seen, encode = [], encoder.encode_segments
    monkeypatch.setattr(
        encoder, "encode_segments", lambda m, s, k: seen.extend(s) or encode(m, s, k)
    )
    docs = list(nlp.pipe([SOURCE, TARGET]))
    phrase, joint = (aligner.align(*docs) for aligner in aligners)
    assert len(seen) == 2 and (phrase.optimal, joint.optimal, joint.arcs) == (None, True, [])
    copy = pickle.loads(pickle.dumps(nlp))
    nlp.to_disk(tmp_path)
    for loaded in (copy, spacy.load(tmp_path)):
        assert summary(loaded.get_pipe("joint_aligner").align(SOURCE, TARGET)) == summary(joint)


@pytest.mark.parametrize(
    "links, nearest",
    [
        ([(0, 0), (1, 1), (1, 2)], [(0, 0), (1, 1), (1, 2)]),
        ([(0, 0), (0, 1), (1, 0)], [(0, 0), (0, 1), (1, 0), (1, 1)]),  # one more, or one fewer
        ([(0, 0), (0, 1), (0, 5)], [(0, 0), (0, 1)]),
    ],
)
def test_gold_links_are_mapped_to_the_nearest_edits(links, nearest):
    gold = np.zeros((2, 6), bool)
    gold[*np.transpose(links)] = True
    arcs = tuple(arcs_among(None, np.arange(size)) for size in gold.shape)
    found = EditTask(None, arcs, Search(4, None, 1.0)).nearest(gold).links(gold.shape)
    assert (found != gold).sum() == len(set(links) ^ set(nearest))


def test_spacys_labels_and_stanfords_share_categories():
    for labels in (("compound", "nn"), ("relcl", "rcmod"), ("punct", "p"), ("nummod", "num")):
        assert len(set(map(category_of, labels))) == 1
    assert category_of("nsubj") != category_of("dobj")


def test_the_classic_features_learn_through_spacy_train(tmp_path):
    pairs = read_pairs(ROOT / "assets" / "sample-dev.txt")
    write_docbin(pairs, tmp_path / "pairs.spacy")
    overrides = dict.fromkeys(("paths.train", "paths.dev"), str(tmp_path / "pairs.spacy"))
    overrides |= {"components.joint_aligner.arcs": False, "training.max_steps": 20}
    overrides["components.joint_aligner.model.features"] = "classic"
    train(ROOT / "configs" / "joint.cfg", tmp_path, overrides=overrides)
    aligner = spacy.load(tmp_path / "model-last").get_pipe("joint_aligner")
    assert compute_metrics(count_aligner(aligner, pairs))["word_f"] > 0.85


@needs_corpora
def test_the_bundled_weights_beat_meteor_on_stanford_arcs():
    pairs = parsed_splits(CORPORA, possible=True)["test"]
    meteor = read_predictions(CORPORA / "edinburgh" / "edinburgh-meteor.macacc.json", pairs)
    aligner = spacy.blank("en").add_pipe("joint_aligner")
    ours = compute_metrics(count_aligner(aligner, pairs[:25]))
    theirs = compute_metrics(count_links(aligner, pairs[:25], meteor[:25]))
    assert all(ours[name] > theirs[name] for name in ("word_f", "dependency_f"))
