from pathlib import Path

import pytest
import srsly
from helpers import ROOT, SOURCE, TARGET, find, summary
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from spacy_phrasealign import Alignment
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.errors import LimitError, NotEnglishWarning
from spacy_phrasealign.text.limits import MAX_TOKENS
from spacy_phrasealign.text.words import MAX_SEGMENT_WORDS

CASES = list(srsly.read_jsonl(Path(__file__).parent / "hard-text.jsonl"))
WORDS = [
    "the",
    "cat",
    "Cats",
    "sat",
    ".",
    " ",
    " ",
    "\n\n",
    "[SEP]",
    "\u200b",
    "e\u0301",
    "👩‍🔬",
    "5",
]
texts = st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=14).map("".join)

FACTS = [
    (
        "The council approved the new budget on Tuesday.",
        "On Tuesday the council passed the new budget.",
    ),
    ("Heavy snow closed three mountain roads.", "Three mountain roads were shut by heavy snow."),
    (
        "The museum bought a rare violin at auction.",
        "The museum purchased a rare violin at auction.",
    ),
    (
        "Doctors warn that the flu season began early.",
        "Physicians caution that flu season started early.",
    ),
    (
        "A local bakery won the national bread prize.",
        "The national bread prize went to a local bakery.",
    ),
    (
        "Engineers repaired the harbour crane overnight.",
        "Engineers fixed the harbour crane overnight.",
    ),
    ("Pupils planted two hundred oak trees.", "Two hundred oak trees were planted by students."),
    ("The airline cancelled all flights to Oslo.", "The carrier scrapped all flights to Oslo."),
]


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_hard_text(either, case):
    alignment = either.align(case["source"], case["target"])
    assert (alignment.source.text, alignment.target.text) == (case["source"], case["target"])
    for phrase, expected in case["expect"]:
        found = find(alignment.source, phrase)._.aligned_span
        assert (found and found.text) == expected
    if not case["expect"]:
        assert all(alignment.source[i].is_punct for i, _ in alignment.links)


@pytest.mark.filterwarnings("ignore::spacy_phrasealign.errors.NotEnglishWarning")
@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(texts, texts)
@example("\u0301 \x00 \ufffd", "\u0301 ␞␞␞ \ufdfa")
def test_any_unicode(either, source, target):
    alone = either.align(source, target)
    for side, doc in (("source", alone.source), ("target", alone.target)):
        spans = [getattr(pair, side) for pair in alone.pairs]
        assert len({(span.start, span.end) for span in spans}) == len(spans)
        assert all(0 <= s.start < s.end <= len(doc) and not s[0].is_space for s in spans)
        edited = [t.i for e in alone.edits() for t in getattr(e, side) or () if not t.is_space]
        assert sorted(edited) == [token.i for token in doc if not token.is_space]
    assert all(i < len(alone.source) and j < len(alone.target) for i, j in alone.links)
    assert summary(Alignment.from_json(alone.to_json(), either.vocab)) == summary(alone)

    _, together, _ = either.align_pairs([("", TARGET), (source, target), ("Cats sat.", "")])
    assert summary(together) == summary(alone)
    scores = [[*a.link_scores, *(pair.score for pair in a.pairs)] for a in (alone, together)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)


def test_a_document_reordered_split_merged_and_cut(either):
    sources, targets = (list(side) for side in zip(*FACTS, strict=True))
    sources += ["The mayor, who grew up in Leeds, opened the new library.", "Bats hunt moths."]
    targets[:2] = [targets[0][:-1] + ", and t" + targets[1][1:]]
    targets += ["The mayor opened the new library.", "My printer is out of ink."]
    targets = ["She grew up in Leeds.", *targets[::-1]]
    alignment = either.align(" ".join(sources), "\n".join(targets))
    groups = [[[sentence.text for sentence in side] for side in g] for g in alignment.sentences]
    assert groups == [
        [sources[:2], [targets[-1]]],
        *([[source], [target]] for source, target in FACTS[2:]),
        [[sources[-2]], [targets[0], targets[2]]],
    ]
    assert find(alignment.source, "grew up in Leeds")._.aligned_span.start == 1
    assert alignment.unaligned_source[-1].text == "Bats hunt moths."


def test_repeated_sentences_are_settled_by_position(either):
    source, target = (
        " ".join(f"{fact[side]} Nobody objected." for fact in FACTS) for side in (0, 1)
    )
    groups = either.align(source, target).sentences
    starts = [
        [sentence.start for sentence in side]
        for side in zip(*(a + b for a, b in groups), strict=True)
    ]
    assert len(groups) == 2 * len(FACTS) and starts[1] == sorted(starts[1])


def test_an_unpunctuated_transcript_is_aligned_to_its_end(either):
    pairs = read_pairs(ROOT / "assets" / "sample-train.txt")
    words = [word.lower() for pair in pairs for word in pair.source.words if word.isalpha()]
    words += " ".join(fact[0][:-1] for fact in FACTS).lower().split()
    assert len(words) > MAX_SEGMENT_WORDS
    source = " ".join(words) + " and then bought a house"
    alignment = either.align(
        source, "well so " * 20 + source.replace("then bought", "then purchased")
    )
    assert alignment.source[-3:]._.aligned_span.text == "purchased a house"
    assert sum(j == i + 40 for i, j in alignment.links) > 0.95 * len(alignment.source)


def test_a_users_tree_over_a_whole_document(nlp, aligner):
    source, target = (nlp.make_doc(" ".join(side * 5)) for side in zip(*FACTS, strict=True))
    source.spans["phrases"] = [Span(source, 0, len(source), "DOC")]
    aligner.align(source, target)
    assert find(source, "bought")._.aligned_span.text == "purchased"


def test_past_the_limit_it_refuses_before_encoding(nlp, aligner, monkeypatch):
    monkeypatch.setattr(type(aligner.analyzer.encoder), "__call__", None)
    with pytest.raises(LimitError, match="250,000"):
        aligner.align(Doc(nlp.vocab, ["a"] * (MAX_TOKENS + 1)), nlp.make_doc(SOURCE))


@pytest.mark.parametrize(
    "text",
    ["Der Hund ist nicht mit der Katze im Haus.", "Собака не дома.", "今天天气很好，我们去公园。"],
)
def test_another_language_gets_a_warning(aligner, text):
    with pytest.warns(NotEnglishWarning):
        assert aligner.align(text, text).links


@pytest.mark.filterwarnings("error::spacy_phrasealign.errors.NotEnglishWarning")
def test_foreign_names_and_short_english_get_none(aligner):
    assert aligner.align("He won't go. ", "I can't go.") and aligner.align("He will go.", "Go.")
    assert aligner.align("Los Angeles and Las Vegas", "The café Москва is in Los Angeles.").links


@pytest.mark.parametrize(
    "source, target, links",
    [
        ("Prices rose. Prices rose.", "Prices rose.", {(0, 0), (1, 1), (2, 2)}),
        ("Nobody came. Prices rose.", "Prices rose. It rained.", {(3, 0), (4, 1), (5, 2)}),
    ],
)
def test_an_unchanged_sentence_of_a_short_text_stays_whole(either, source, target, links):
    assert {(i, j) for i, j in either.align(source, target).links if j < 3} == links


def test_plain_english_loads_no_identifier_of_languages(aligner, monkeypatch):
    monkeypatch.setattr("spacy_phrasealign.lang.identify._identifier", None)
    assert aligner.align("zhu rongji and wen jiabao met", "Prices rose sharply.") is not None
