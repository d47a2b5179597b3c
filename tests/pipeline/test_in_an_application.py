"""Among other people's pipes, extensions, threads and processes."""

import json
import subprocess
import sys

import pytest
import spacy
from helpers import SOURCE, TARGET, pipeline
from spacy.tokens import Doc
from spacy.training import Example

from spacy_phrasealign import Alignment
from spacy_phrasealign.errors import FormatError, LimitError
from spacy_phrasealign.memo import compiled

APPLICATION = """
import json, multiprocessing, sys
from concurrent.futures import ThreadPoolExecutor
import spacy
from spacy.tokens import Span

Span.set_extension("children", default="mine")
TEXTS = ["We bought a car.", "We purchased a car.", "Cats sleep.", "Dogs bark."]

def trees(docs):
    return [[(s.start, s.end, s.label_) for s in doc.spans["phrases"]] for doc in docs]

if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    nlp = spacy.blank("en")
    aligner = nlp.add_pipe("phrase_aligner", config={"preset": "fast"})
    with ThreadPoolExecutor(4) as pool:  # all four find the models still unloaded
        links = list(pool.map(lambda _: aligner.align(*TEXTS[:2]).links, range(4)))
    spawned = trees(nlp.pipe(TEXTS, n_process=2, batch_size=2))
    known = spacy.tokens.underscore.Underscore
    print(json.dumps({
        "links": links,
        "same_trees": spawned == trees(nlp.pipe(TEXTS)) and all(spawned),
        "children": nlp("Hi")[:]._.children,
        "names": [*known.doc_extensions, *known.span_extensions, *known.token_extensions],
        "benepar": nlp.has_factory("benepar"),
    }))
"""


def test_threads_and_spawned_processes_beside_the_applications_own_extension(tmp_path):
    (tmp_path / "application.py").write_text(APPLICATION)
    printed = subprocess.check_output([sys.executable, tmp_path / "application.py"], timeout=600)
    found = json.loads(printed)
    assert found["links"] == [[[n, n] for n in range(5)]] * 4 and found["same_trees"]
    assert found["children"] == "mine" and not found["benepar"]
    assert set(found["names"]) - {"trf_data", "children"} == {
        "alignment", "aligned_span", "aligned_score", "aligned_relation", "aligned_tokens",
    }  # fmt: skip


def tagged(nlp):
    return [Example.from_dict(nlp.make_doc("Cats sleep"), {"tags": ["NNS", "VBP"]})]


@pytest.mark.parametrize(
    "factory, config",
    [
        ("phrase_aligner", {"preset": "fast"}),
        ("phrase_aligner", {"preset": "pooled"}),
        ("joint_aligner", {"arcs": False}),
    ],
)
def test_another_pipe_is_trained_and_evaluated(factory, config, monkeypatch):
    nlp = spacy.blank("en")
    nlp.add_pipe("tagger")
    aligner = nlp.add_pipe(factory, config=config)
    monkeypatch.setattr(type(aligner), "prepare", lambda self, texts: [])  # it would load BERT
    optimizer = nlp.initialize(lambda: tagged(nlp))
    for _ in range(5):
        losses = nlp.update(tagged(nlp), sgd=optimizer)
    scores = nlp.evaluate(tagged(nlp))
    assert losses[factory] == 0 and scores["tag_acc"] == 1 and scores["align_score"] is None


def test_examples_that_no_pipe_can_learn_from_are_refused(nlp):
    with pytest.raises(FormatError, match="phrasealign convert"):
        nlp.update(tagged(nlp))


def test_a_sourced_aligner_says_where_its_strings_go(recwarn):
    nlp = spacy.blank("en")
    nlp.tokenizer.add_special_case("antivirus", [{"ORTH": "anti"}, {"ORTH": "virus"}])
    aligner = nlp.add_pipe("phrase_aligner", source=pipeline(preset="fast")[0])
    assert len(aligner.align(nlp(SOURCE), nlp(TARGET)).source) == 11
    with pytest.warns(UserWarning, match="aligner.nlp = nlp"):
        assert len(aligner.align(SOURCE, TARGET).source) == 10
    aligner.nlp = nlp
    assert len(aligner.align(SOURCE, TARGET).source) == 11
    assert not [warning for warning in recwarn if "source=" in str(warning.message)]


def test_half_a_tree_of_ours_does_not_pass_as_the_users(nlp, aligner):
    merged = Doc.from_docs([nlp(SOURCE), nlp.make_doc(TARGET)])
    labels = {span.label_ for span in aligner(merged).spans["phrases"] if span.start >= 10}
    assert {"NP", "VP"} <= labels


def test_our_tree_is_still_ours_after_json(nlp):
    doc = Doc(nlp.vocab).from_json(nlp(SOURCE).to_json())
    flat = pipeline(parser="chunks")[1]
    assert len(flat(doc).spans["phrases"]) == len(flat(nlp.make_doc(SOURCE)).spans["phrases"])
    assert len(doc.spans["phrases"]) < len(nlp(SOURCE).spans["phrases"])


def test_an_alignment_of_spans_comes_back_from_json_as_it_was(nlp, aligner):
    data = aligner.align(nlp(SOURCE)[4:9], nlp(TARGET)[1:8]).to_json()
    assert Alignment.from_json(data, nlp.vocab).to_json() == data


def test_an_alignment_outlives_a_memory_zone():
    nlp, aligner = pipeline(preset="fast")
    texts = "Zorbs flump daily. Quaxes bought 5 kg.", "Zorbs flump daily. Quaxes purchased 5 kg."
    with nlp.memory_zone():
        alignment = aligner.align(*texts)
    assert alignment.to_json() == aligner.align(*texts).to_json()
    assert [edit.target.text for edit in alignment.edits() if edit.op != "keep"] == ["purchased"]


def test_the_joint_aligner_declares_its_need_for_a_parse():
    nlp = spacy.blank("en")
    nlp.add_pipe("joint_aligner")
    assert nlp.analyze_pipes()["problems"]["joint_aligner"] == ["token.dep", "token.head"]


def test_an_overlong_string_is_refused_before_it_is_tokenized(aligner, monkeypatch):
    monkeypatch.setattr(aligner.nlp, "tokenizer", None)
    with pytest.raises(LimitError, match="3,000,000 characters"):
        aligner.align("word " * 600_000, TARGET)


def test_code_compiles_where_it_cannot_be_cached():
    names = {}
    exec(compile("def double(x): return 2 * x", "/no/such/folder/code.py", "exec"), names)
    assert compiled(names["double"])(4) == 8
