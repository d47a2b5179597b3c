"""What is settled before any model reads a claim: its words, its passage and its values."""

import pytest
import spacy

from spacy_phrasealign.lang import ENGLISH
from spacy_phrasealign.lang.bounds import check_values
from spacy_phrasealign.meaning.questions import ask, claimed_words
from spacy_phrasealign.text.analysed import AnalysedText
from spacy_phrasealign.text.search import Search

NLP = spacy.blank("en")
FILLER = " ".join(f"Stall {n} sold {n + 20} jars of honey." for n in range(60))


def asked(source, target):
    search, text = Search(AnalysedText.of(NLP(source))), AnalysedText.of(NLP(target))
    parts = [part for sentence in text.sentences for part in claimed_words(text, sentence)]
    return [ask(search, text, part) for part in parts]


@pytest.mark.parametrize(
    "given, claimed, state",
    [
        ("73 kg", "over 70 kg", "follows"),
        ("73 kg", "over 80 kg", "conflicts"),
        ("73 kg", "less than 200 pounds", "follows"),
        ("73 kg", "between 70 and 75 kg", "follows"),
        ("73 kg", "between 60 and 70 kg", "conflicts"),
        ("73 kg", "nearly 75 kg", "follows"),
        ("73 kg", "nearly 70 kg", "conflicts"),
        ("73 kg", "about 70 kg", "follows"),
        ("73 kg", "about 90 kg", "conflicts"),
        ("73 kg", "70 kg", "conflicts"),
        ("73 kg", "over 70 km", "missing"),
        ("1,080 seats", "about 1,000 seats", "follows"),
        ("1,080 seats", "no fewer than 1,000 seats", "follows"),
        ("about 3, 800 km", "about 3,800 km", "follows"),
        ("over $89", "over $50", "missing"),
        ("48%", "almost half", "follows"),
        ("90 minutes", "1.5 hours", "follows"),
        ("$2,512,000", "$2.5 million", "follows"),
        ("$2,512,000", "between $2 and $3 million", "follows"),
        ("$2,512,000", "$3 million", "conflicts"),
        ("$2,512,000", "over €2 million", "missing"),
        ("at least 21 years", "at least 18 years", "conflicts"),
        ("under 73 kg", "over 70 kg", "conflicts"),
        ("on 5 May 1998", "in 1998", "follows"),
        ("on 5 May 1998", "before 2000", "follows"),
        ("on 5 May 1998", "after 2000", "conflicts"),
        ("in 1998", "more than 500 guests", "missing"),
    ],
)
def test_what_follows_from_a_value(given, claimed, state):
    texts = f"It was {given}.", f"It was {claimed}."
    (finding,) = check_values(*(own for text in texts for own in (text, ENGLISH.values(text))))
    assert finding.state == state


def test_a_bound_that_follows_is_asked_as_the_value():
    (own,) = asked("It seats 1,234 and cost $9.", "It seats over 1,200, at under $10 each.")
    assert own.question.claim == "It seats 1,234, at $9 each."
    words = [own.question.claim[start:end] for start, end in own.question.words]
    assert words == ["It", "seats", "1,234", "1,234", ",", "at", "$9", "$9", "$9", "each", "."]


@pytest.mark.parametrize(
    "text, claims",
    [
        ("Here is a summary:", []),
        ("Sure! Here's a brief summary of the article in 50 words:", []),
        ("Here is a summary of the rental terms:", []),
        ("## Key points", []),
        ("=" * 50, []),
        ("I hope this helps! Let me know if you have any further questions.", []),
        ("Summary: The dam burst.", ["The dam burst."]),
        ("Based on the provided passages, the dam burst (Passage 2).", ["the dam burst ."]),
        ("1. According to the mayor, it burst.", ["According to the mayor, it burst."]),
        ("The summary was false.", ["The summary was false."]),
    ],
)
def test_framing_claims_nothing(text, claims):
    assert [own.question.claim for own in asked("It rained.", text)] == claims


def test_evidence_may_lie_far_apart():
    source = f"The mayor opened the bridge. {FILLER} The bridge cost nine million. {FILLER}"
    (own,) = asked(source, "The mayor opened a bridge that cost nine million.")
    evidence = [NLP(source)[start:end].text for start, end in own.evidence]
    assert evidence == ["The mayor opened the bridge.", "The bridge cost nine million."]
    assert len(own.question.passage.split()) < 100


def test_a_sentence_comes_with_its_speaker_or_header():
    (own,) = asked(f"Bo: Hello.\nAnn: {FILLER} I will paint the fence.", "Ann will paint it.")
    assert own.question.passage.startswith("Ann:")
    rows = "".join(f"| Plan{n} | {n} |\n" for n in range(80))
    (own,) = asked(f"| Name | Seats |\n|---|---|\n{rows}", "Plan70 is big.")
    assert "Seats" in own.question.passage and "Plan70" in own.question.passage


def test_a_very_long_sentence_is_asked_whole():
    sentence = ", ".join(f"stall{n} sold honey" for n in range(100))
    parts = asked("It rained.", sentence)
    assert len(parts) > 1
    assert [token for own in parts for token in own.tokens] == list(range(len(NLP(sentence))))
