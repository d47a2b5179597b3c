import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
import srsly
import torch
from helpers import SOURCE, TARGET, pipeline, summary
from spacy.tokens import Doc, DocBin

from spacy_phrasealign import Alignment
from spacy_phrasealign.errors import FormatError
from spacy_phrasealign.meaning.model import RelationModel
from spacy_phrasealign.weights import dump_weights, load_weights

STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def expected(aligner):
    return summary(aligner.align(SOURCE, TARGET))


def test_a_saved_pipeline_loads_with_no_network_no_cache_and_no_import(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    script = (
        "import spacy, sys; nlp = spacy.load(sys.argv[1]); a, b = nlp.pipe(sys.argv[2:]);"
        "nlp.get_pipe('phrase_aligner').align(a, b); print(a[7:9]._.aligned_span)"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "saved", SOURCE, TARGET],
        env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")},
        capture_output=True,
        text=True,
    )
    assert result.stdout == "vaccines against the virus\n", result.stderr


def test_bytes(nlp, expected):
    fresh, aligner = pipeline()
    fresh.from_bytes(nlp.to_bytes())
    assert aligner.analyzer.encoder.backbone._own is not None
    assert summary(aligner.align(SOURCE, TARGET)) == expected


@pytest.mark.filterwarnings("error")
def test_a_component_of_format_version_2_has_no_reader_and_opens():
    saved, loaded = (pipeline(preset="fast")[1] for _ in range(2))
    files = srsly.msgpack_loads(saved.to_bytes(exclude=["encoder"]))
    cfg = srsly.json_loads(files["cfg"]) | {"format_version": 2}
    del cfg["parts"]["reader.bin"]
    files["cfg"] = srsly.json_dumps(cfg).encode()
    loaded.from_bytes(srsly.msgpack_dumps(files), exclude=["encoder"])
    assert not loaded.checker.reader.to_bytes()


def test_exclude_and_later_formats(tmp_path):
    aligner = pipeline()[1]
    aligner.to_disk(tmp_path, exclude=["encoder"])
    assert {file.name for file in tmp_path.iterdir()} == {
        "cfg", "model.safetensors", "model_relation.safetensors", "parser.bin",
    }  # fmt: skip
    assert "encoder.bin" not in srsly.msgpack_loads(aligner.to_bytes(exclude=["encoder"]))
    srsly.write_json(tmp_path / "cfg", {"format_version": 99})
    with pytest.raises(FormatError, match="upgrade"):
        pipeline()[1].from_disk(tmp_path)


def test_pickled_pipeline(nlp, expected):
    aligner = pickle.loads(pickle.dumps(nlp)).get_pipe("phrase_aligner")
    assert summary(aligner.align(SOURCE, TARGET)) == expected


def test_two_processes(nlp, aligner, expected):
    docs = list(nlp.pipe([SOURCE, TARGET] * 2, n_process=2, batch_size=1))
    assert all(len(doc.spans["phrases"]) > 3 for doc in docs)
    assert summary(aligner.align(*docs[2:])) == expected


def through_docbin(doc):
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab))


@pytest.mark.parametrize(
    "reload",
    [
        through_docbin,
        lambda doc: through_docbin(through_docbin(doc)),
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        Doc.copy,
    ],
)
def test_a_reloaded_doc_still_answers(nlp, aligner, expected, reload):
    alignment = aligner.align(SOURCE, TARGET)
    source, target = reload(alignment.source), reload(alignment.target)
    assert source[7:9]._.aligned_span.text == "vaccines against the virus"
    assert target[4:8]._.aligned_span.text == "antivirus vaccines"
    assert source._.alignment.source is source
    assert source._.alignment.to_json() == alignment.to_json()
    assert summary(aligner.align(source, target)) == expected


def test_an_alignment_pickles(aligner, expected):
    alignment = aligner.align(SOURCE, TARGET)
    alignment.edits()
    assert summary(pickle.loads(pickle.dumps(alignment))) == expected


def test_what_format_version_1_stored_still_opens(nlp):
    (doc,) = DocBin().from_disk(STORED / "v1.spacy").get_docs(nlp.vocab)
    from_json = Alignment.from_json(srsly.read_json(STORED / "v1.json"), nlp.vocab)
    for alignment in (doc._.alignment, from_json):
        assert alignment.project(alignment.source[7:9]).target.text == "vaccines against the virus"
        assert len(alignment.pairs) == len(srsly.read_json(STORED / "v1.json")["pairs"])


def test_what_format_version_3_stored_opens_with_the_sentences_that_it_had(nlp):
    data = json.loads((STORED / "v3.json").read_text("utf-8"))  # srsly would round the scores
    (doc,) = DocBin().from_disk(STORED / "v3.spacy").get_docs(nlp.vocab)
    for alignment in (doc._.alignment, Alignment.from_json(data, nlp.vocab)):
        found = [[[span.text for span in side] for side in own] for own in alignment.sentences]
        assert found == data["expected_sentences"]
        again = alignment.to_json()
        data["verdict"] |= {"doubts": [], "claims": []}
        assert {key for key in again if again[key] != data.get(key)} == {
            "format_version", "sentences", "source_blocks", "target_blocks",
        }  # fmt: skip
        assert Alignment.from_json(again, nlp.vocab).to_json() == again


def assert_same_answers(aligner, stored):
    for old in srsly.read_jsonl(STORED / stored):
        new = aligner.align(old["source"], old["target"])
        pairs, links = summary(Alignment.from_json(old, aligner.vocab))
        assert [pair[:4] for pair in summary(new)[0]] == [pair[:4] for pair in pairs]
        assert new.links == links
        identical = [pair[4] == "identical" for pair in pairs]
        assert [pair.relation == "identical" for pair in new.pairs] == identical
        assert new.link_scores == pytest.approx(old["link_scores"], abs=1e-3)


def test_pipelines_of_format_version_1_align_as_they_did():
    """The first has a tiny encoder, parser and scorer, all of its own."""
    tiny = spacy.load(STORED / "v1-pipeline").get_pipe("phrase_aligner")
    assert_same_answers(tiny, "v1-pipeline.jsonl")
    model = {"@architectures": "spacy-phrasealign.EditPerceptron.v1", "features": "classic"}
    joint = spacy.blank("en").add_pipe("joint_aligner", config={"arcs": False, "model": model})
    assert_same_answers(joint.from_disk(STORED / "v1-joint"), "v1-joint.jsonl")


def test_a_pipeline_without_a_head_for_its_encoder_is_unsure_until_it_checks(aligner, check):
    tiny = spacy.load(STORED / "v1-pipeline").get_pipe("phrase_aligner")
    tiny.checker, texts = aligner.checker, ("Prices rose in May.", "Prices fell in May.")
    assert tiny.align(*texts).relations.of([(0, 5), (0, 5)]) == "unsure"
    assert tiny.align(*texts, check=True).verdict.changes


def test_a_pipeline_without_a_head_takes_the_one_that_fits_its_encoder():
    saved, loaded = (pipeline(preset="fast")[1] for _ in range(2))
    texts = "Prices rose in May.", "Prices fell in May."
    saved.model.relation = None
    files = srsly.msgpack_loads(data := saved.to_bytes(exclude=["encoder"]))
    assert "model_relation.safetensors" not in files
    loaded.from_bytes(data, exclude=["encoder"])
    assert loaded.align(*texts).relations.of([(0, 5), (0, 5)]) == "related"


def test_a_head_that_was_stored_with_its_judge_opens():
    head = pipeline(preset="fast")[1].model.relation
    _, info = load_weights(head.dump())
    old = {key: info[key] for key in ("kind", "network", "encoder")} | {"judge": {"inputs": 9}}
    with torch.no_grad():
        head.network.centre += 1
    loaded = RelationModel(head.encoder)
    loaded.load(dump_weights(head.network, old, extra={"judge.calibration": torch.ones(2)}))
    assert loaded.network.centre.equal(head.network.centre)


def test_what_the_file_command_wrote_in_format_version_1_still_opens(nlp):
    (record,) = srsly.read_jsonl(STORED / "v1-file.jsonl")
    source, target = DocBin().from_disk(STORED / "v1-file.spacy").get_docs(nlp.vocab)
    assert source.user_data["spacy_phrasealign.row"]["columns"] == {"note": "news"}
    for alignment in (Alignment.from_json(record, nlp.vocab), target._.alignment):
        edits = [(e.op, e.relation) for e in alignment.edits()]
        assert edits == [(e["op"], e["relation"]) for e in record["edits"]]
        near = [
            pair | {"score": pytest.approx(pair["score"], abs=1e-5)} for pair in record["pairs"]
        ]
        assert alignment.to_json()["pairs"] == near
