"""The multilingual judge, with the real models and the bundled weights."""

import random
from pathlib import Path

import pytest
import spacy
import srsly
import torch

from scripts.drafts import drafts_of
from scripts.mistranslations import Lesson, Mistranslator
from scripts.translation_judge import Pair, calibrate, cross_validate
from scripts.translation_lessons import RIGHT, UNKNOWN, WRONG
from spacy_phrasealign.corpora.gold import GoldText
from spacy_phrasealign.errors import ModelError
from spacy_phrasealign.meaning import translated
from spacy_phrasealign.networks.encoding import word_states
from spacy_phrasealign.networks.scoring.mistranslation import Committee

VERDICTS = list(srsly.read_jsonl(Path(__file__).parent / "verdicts.jsonl"))
LATE = "en: The train arrives late in the evening."


@pytest.fixture(scope="module")
def judged(across, multilingual):
    try:
        multilingual.checker.model()
    except ModelError as error:
        pytest.skip(f"the multilingual checker cannot be downloaded: {error}")
    return lambda *texts: across(*texts, check=True).verdict


def places(entries):
    return " ".join(f"{own.source or ''} {own.target or ''}" for own in entries)


@pytest.mark.parametrize("case", VERDICTS, ids=lambda case: case["source"][:20])
def test_the_cases(judged, case):
    verdict = judged(f"en: {case['source']}", f"{case['language']}: {case['target']}")
    assert verdict.listed if case["want"] == "change" else not verdict.changes


@pytest.mark.parametrize(
    "source, right, old, new",
    [
        (LATE, "de: Der Zug kommt spät am Abend an.", "Abend", "Morgen"),
        ("en: The shop is open today.", "ru: Магазин сегодня открыт.", "открыт", "закрыт"),
        ("fr: Le chien est malade.", "de: Der Hund ist krank.", "krank", "nicht krank"),
        ("en: We bought a big house.", "en: We bought a large house.", "bought", "sold"),
    ],
)
def test_an_error_is_placed_and_the_right_text_cleared(judged, source, right, old, new):
    assert not judged(source, right).listed
    verdict = judged(source, right.replace(old, new))
    likeliest = max(verdict.listed, key=lambda own: own.score)
    assert new.split()[0] in places([likeliest]) and likeliest.score > 0.4


def test_what_is_left_out_is_listed_either_way_round(judged):
    texts = "en: She read the letter in the garden behind the church.", "es: Ella leyó la carta."
    dropped, added = judged(*texts), judged(*texts[::-1])
    assert "garden" in places(dropped.changes) and "garden" in places(added.changes)
    assert dropped.same_meaning == pytest.approx(added.same_meaning, abs=1e-4)
    assert added.supported < 0.5 < dropped.supported


def test_without_a_check_nothing_is_called_a_paraphrase(across):
    alignment = across(LATE, "de: Der Zug kommt nicht spät am Abend an.")
    assert {pair.relation for pair in alignment.pairs} <= {"unsure", "identical"}
    assert alignment.relations.of([text.extent for text in alignment.texts]) == "unsure"


@pytest.mark.parametrize(
    "english, german, differs",
    [
        ("+49 30 123 456 789", "+49 30 123 456 789", False),
        ("+49 30 123 456 789", "+49 (30) 1234-56789", False),
        ("555-010-0199", "555-010-0199", False),
        ("192.168.100.200", "192.168.100.200", False),
        ("+49 30 123 456 789", "+49 30 123 456 780", True),
    ],
)
def test_figures_that_are_written_alike_are_no_change(across, english, german, differs):
    alignment = across(f"en: Please use {english} now.", f"de: Bitte nutzen Sie jetzt {german}.")
    assert any(own.is_change for own in alignment.relations.differences) == differs


def test_a_word_that_is_written_alike_is_no_change(judged):
    assert not judged("en: Status", "de: Status").changes


@pytest.mark.parametrize(
    "old, new", [("help@shop.com", "help@shop.org"), ("\U000131a3", "\U000131a4")]
)
def test_another_address_or_an_unknown_sign_is_never_cleared(judged, old, new):
    verdict = judged(
        f"en: Please write to {old} today.", f"de: Bitte schreiben Sie heute an {new}."
    )
    assert new in places(verdict.listed)


def test_a_limit_that_is_turned_round_is_never_cleared(judged):
    texts = "en: A name must have at least 3 letters.", "de: Ein Name muss {} 3 Buchstaben haben."
    assert "höchstens" in places(judged(texts[0], texts[1].format("höchstens")).listed)
    assert not judged(texts[0], texts[1].format("mindestens")).listed


def test_a_long_passage_is_read_to_its_end(judged, monkeypatch):
    monkeypatch.setattr(word_states, "_MAX_PIECES", 24)
    verdict = judged(
        "en: The old man opened the window and then he said that the water was cold.",
        "de: Der alte Mann öffnete das Fenster und dann sagte er, das Wasser sei heiß.",
    )
    assert "heiß" in places(verdict.listed)


def test_other_models_get_the_portable_head(judged, monkeypatch):
    monkeypatch.setattr(translated, "knows", lambda *_: False)
    assert not judged(LATE, "de: Der Zug kommt spät am Abend an.").changes
    assert "nicht" in places(judged(LATE, "de: Der Zug kommt nicht spät am Abend an.").changes)


def test_made_errors_lie_where_their_labels_say(multilingual):
    old, new = (
        GoldText(words, [True] * len(words), lang=language)
        for language, text in (("en", "Prices are high"), ("de", "Die Preise sind hoch"))
        for words in [text.split()]
    )
    (draft,) = drafts_of(multilingual, [own.to_doc(spacy.blank("en").vocab) for own in (old, new)])
    mistranslate = Mistranslator([old, new], random.Random(0))
    for made in (mistranslate(Lesson((old, new), True, ""), draft) for _ in range(10)):
        (changed,) = (n for n, word in enumerate(made.texts[0].words) if word not in old.words)
        assert not made.same and made.wrong[0] == {changed}


def test_training_finds_the_wrong_word_without_being_told_its_place():
    def pair(number):
        same, features = number % 3 > 0, torch.randn(5, 2, generator=generator)
        features[2, 0] += 6 * (not same)
        labels = torch.full((5,), RIGHT if same else UNKNOWN)
        labels[2] = WRONG if not number % 15 else labels[2]
        return Pair(features, torch.zeros(5, 0), labels, same, "wmt", number % 2, False)

    generator, committee = torch.Generator().manual_seed(0), Committee(["a", "b"], 0, 2)
    pairs = list(map(pair, range(1200)))
    with torch.random.fork_rng():
        calibrate(committee, pairs, cross_validate(committee, pairs, "float32"))
    wrong, right = (
        committee(dict(zip("ab", own.features.T, strict=True)), own.states).detach()
        for own in pairs[3:5]
    )
    assert wrong.argmax() == 2 and committee.chance(right) < 0.5 < committee.chance(wrong)
