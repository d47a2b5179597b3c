import json

import numpy as np
import pytest
import spacy
from helpers import find
from spacy.tokens import Doc, Span

from spacy_phrasealign import Alignment
from spacy_phrasealign.errors import FormatError

blank = spacy.blank("en")


def linked(source, target, links):
    pairs = [map(int, link.split("-")) for link in links.split()]
    return Alignment.from_links(blank(source), blank(target), pairs)


def projected(alignment, text):
    pair = alignment.project(find(alignment.source, text))
    return pair and pair.target.text


def read(alignment):
    return [
        (edit.op, edit.source and edit.source.text, edit.target and edit.target.text, edit.moved)
        for edit in alignment.edits()
    ]


@pytest.fixture
def obituary():
    return linked(
        "On Monday the old king passed away in Rome",
        "The king died in central Rome on Monday",
        "0-6 1-7 2-0 4-1 5-2 6-2 7-3 8-5",
    )


def test_any_span_is_projected(obituary):
    assert projected(obituary, "king passed") == "king died"
    assert projected(obituary, "in Rome") == "in central Rome"
    assert projected(obituary, "the old") is None  # only the article is left
    assert projected(obituary, "Monday the old king") is None  # scattered
    back = obituary.project(obituary.target[2:3])
    assert (back.source.text, back.target.text, back.relation) == (
        "passed away",
        "died",
        "unsure",
    )
    assert obituary.project(obituary.source[2:5]).relation == "unsure"
    assert obituary.project(obituary.source[0:2]).relation == "identical"


def test_the_counterpart_keeps_label_and_ids(obituary):
    span = Span(obituary.source, 8, 9, "GPE", kb_id="Q220", span_id="rome")
    target = obituary.project(span).target
    assert (target.text, target.label_, target.kb_id_, target.id_) == (
        "Rome",
        "GPE",
        "Q220",
        "rome",
    )


def test_project_spans_never_overlap(obituary):
    source = obituary.source
    results = obituary.project_spans(Span(source, i, i + 1, "X") for i in (3, 5, 6, 8))
    assert [pair and pair.target.text for pair in results] == [None, "died", None, "Rome"]
    obituary.target.ents = [pair.target for pair in results if pair]


def test_a_span_of_another_doc_is_refused(obituary):
    with pytest.raises(ValueError, match="neither"):
        obituary.project(blank("Rome")[:])


def test_edits(obituary):
    assert read(obituary) == [
        ("keep", "On Monday", "on Monday", True),
        ("keep", "the", "The", False),
        ("delete", "old", None, False),
        ("keep", "king", "king", False),
        ("replace", "passed away", "died", False),
        ("keep", "in", "in", False),
        ("insert", None, "central", False),
        ("keep", "Rome", "Rome", False),
    ]
    assert [span.text for span in obituary.unaligned_source] == ["old"]
    assert [span.text for span in obituary.unaligned_target] == ["central"]


def test_every_non_space_token_is_in_exactly_one_edit():
    rng = np.random.default_rng(0)
    for _ in range(300):
        sides = [rng.choice(["a", "b", "cat", "\n", "\u200b"], rng.integers(1, 10)) for _ in "st"]
        docs = [Doc(blank.vocab, words.tolist()) for words in sides]
        words = [[token.i for token in doc if token.is_alpha] for doc in docs]
        links = [(i, j) for i in words[0] for j in words[1] if rng.random() < 0.2]
        alignment = Alignment.from_links(*docs, links)
        for doc, name in zip(docs, ("source", "target"), strict=True):
            spans = [getattr(edit, name) or () for edit in alignment.edits()]
            found = sorted(token.i for span in spans for token in span if not token.is_space)
            assert found == [token.i for token in doc if not token.is_space]
        again = Alignment.from_json(alignment.to_json(), blank.vocab)
        assert again.to_json() == alignment.to_json() and read(again) == read(alignment)


def test_sentence_groups():
    alignment = linked(
        "Cats purr and dogs bark. Snow fell. Tea cools.",
        "Tea cools. Cats purr. Dogs bark.",
        "0-3 1-4 3-6 4-7 8-2 9-0 10-1",
    )
    assert [[[s.text for s in side] for side in group] for group in alignment.sentences] == [
        [["Cats purr and dogs bark."], ["Cats purr.", "Dogs bark."]],
        [["Tea cools."], ["Tea cools."]],
    ]


def test_json_has_the_users_own_offsets():
    alignment = linked(" a  😀\ncat ", "cat", "5-0")
    data = json.loads(json.dumps(alignment.to_json()))
    phrase = data["pairs"][0]["source"]
    assert data["source"][phrase["start_char"] : phrase["end_char"]] == phrase["text"] == "cat"
    assert Alignment.from_json(data, blank.vocab).source.text == " a  😀\ncat "


@pytest.mark.parametrize("change", [{"format_version": 9}, {"links": [[50, 0]] * 8}, {"pairs": 1}])
def test_damaged_json_is_refused(obituary, change):
    with pytest.raises(FormatError):
        Alignment.from_json(obituary.to_json() | change, blank.vocab)


def test_a_link_past_the_text_is_refused():
    with pytest.raises(ValueError, match="not to a word of the target"):
        linked("a b", "a", "0-1")


def test_networkx(obituary):
    graph = obituary.to_networkx()
    edges = {
        (graph.nodes[a]["text"], graph.nodes[b]["text"]): kind
        for a, b, kind in graph.edges(data="kind")
    }
    assert len(graph) == 9 + 8 + 2
    assert edges["king", "king"] == "pair" and edges["away", "died"] == "link"
    assert edges[obituary.source.text, "old"] == "child"
