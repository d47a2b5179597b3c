"""No model runs but where the manual says so."""

import pickle

import pytest
import spacy
from helpers import summary
from spacy.language import Language

from spacy_phrasealign import Alignment
from spacy_phrasealign.networks.encoding.encoder import Encoder
from spacy_phrasealign.pipeline import stages
from spacy_phrasealign.render.html import page
from spacy_phrasealign.render.view_data import view_data

OLD = " ".join(f"The clerk files report {n} in the green cabinet." for n in range(12))
OLD += " Notice must be written."
NEW = OLD.replace("written", "oral")


@pytest.fixture
def encoded(monkeypatch):
    seen, encode = [], Encoder.encode_segments
    monkeypatch.setattr(
        Encoder, "encode_segments", lambda self, own: seen.extend(own) or encode(self, own)
    )
    return seen


def test_only_what_changed_is_encoded_whatever_is_read(either, encoded):
    alignment = either.align(OLD, NEW)
    source = alignment.source
    assert [edit.target.text for edit in alignment.edits() if edit.op != "keep"] == ["oral"]
    assert source[0:2]._.aligned_span.text == "The clerk" and len(alignment.sentences) == 13
    assert repr(alignment) and repr(source.spans) and page(alignment)
    assert type(source.spans.data) is dict
    assert [segment.words[0] for segment in encoded] == ["Notice", "Notice"]


def test_reading_the_pairs_parses_the_rest_once(nlp, aligner, encoded):
    alignment = aligner.align(OLD, NEW)
    assert [span.label_ for span in alignment.source.spans["phrases"]][:3] == ["S"] * 3
    found = summary(alignment)
    assert alignment.to_json() and len(encoded) == 26
    whole = aligner.align(nlp(OLD), nlp(NEW))
    assert found == summary(whole)
    assert list(map(str, alignment.source.spans["phrases"])) == list(
        map(str, whole.source.spans["phrases"])
    )


@pytest.mark.parametrize("new", [NEW, "", "Notice must be oral."])
def test_what_is_stored_has_every_tree(nlp, aligner, new):
    expected = aligner.align(nlp(OLD), nlp(new)).to_json()
    stored = pickle.loads(pickle.dumps(aligner.align(OLD, new)))
    for alignment in (stored, Alignment.from_json(aligner.align(OLD, new).to_json(), nlp.vocab)):
        assert alignment.to_json()["source_tree"] == expected["source_tree"]


def test_the_rest_of_a_doc_that_has_changed_since_is_still_parsed(nlp, aligner):
    alignment = aligner.align(OLD, NEW)
    alignment.source.spans["phrases"] = [alignment.source[0:3]]
    aligner.align(alignment.source, "The clerk files it.")
    assert summary(alignment) == summary(aligner.align(OLD, NEW))
    assert len(alignment.source.spans["phrases"]) == 1


def test_a_later_pipe_sees_the_whole_tree_of_a_string():
    @Language.component("count_noun_phrases")
    def count(doc):
        doc.user_data["count"] = sum(span.label_ == "NP" for span in doc.spans["phrases"])
        return doc

    nlp = spacy.blank("en")
    aligner = nlp.add_pipe("phrase_aligner", config={"preset": "fast"})
    nlp.add_pipe("count_noun_phrases")
    assert aligner.align(OLD, NEW).source.user_data["count"] > 24


def test_a_long_pair_gives_up_vectors_and_its_result_is_the_same(either, encoded, monkeypatch):
    old = f"{OLD} The tenant pays the rent monthly. Pets are allowed in the garden, and cars too."
    new = f"{NEW} Rent is paid by the tenant each week. Pets may be in the yard. So may cars."
    expected = either.align(old, new)
    expected.to_json()
    once = len(encoded)
    monkeypatch.setattr(stages, "_MAX_WORDS_KEPT", 10)
    monkeypatch.setattr(stages, "_BLOCKS_AT_ONCE", 1)
    found = either.align(old, new)
    assert {own.shape[1] for text in found.texts for own in text.vectors.values()} == {2}
    assert summary(found) == summary(expected) and len(encoded) == 2 * once
    assert summary(either.align(found.source, found.target)) == summary(expected)


def test_a_checked_page_has_the_whole_tree_of_a_long_edited_sentence(check):
    old = ", and ".join(f"the clerk files report {n} in the green cabinet" for n in range(20))
    (group,) = view_data(check(old, old.replace("report 1 in", "report 1 under")))["groups"]
    assert group["parsed"]
