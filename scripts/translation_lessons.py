"""What the multilingual judge learns from, read once by the aligner and by the checker."""

import logging
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import spacy
import torch
from spacy.language import Language
from spacy.util import minibatch

from benchmarks.gold.divergences import Translation, read_critical_errors, read_refresd
from benchmarks.gold.parallel import NTREX_FILES, NTREX_SPLITS, read_ntrex
from benchmarks.gold.rounding import round_products
from spacy_phrasealign.alignment.draft import Draft
from spacy_phrasealign.corpora.gold import GoldText
from spacy_phrasealign.files import read_lines
from spacy_phrasealign.meaning.case import Case
from spacy_phrasealign.meaning.readings import Reading, read_cases
from spacy_phrasealign.networks.encoding.word_states import read_words
from spacy_phrasealign.pipeline.phrase_aligner import PhraseAligner

from .drafts import drafts_of
from .fitting import Precision
from .mistranslations import Lesson, Mistranslator, capitalised, phrases_of
from .translations import languages_of_line

logger = logging.getLogger(__name__)

WRONG, RIGHT, UNKNOWN = 1, 0, -1

# Right pairs, most of which come once more with an error.
_NEWS, _PHRASES_A_LINE, _SPANISH, _ENGLISH = 640, 2, 64, 96
_CRITICAL = 800  # with an error, and as many without
_CRITICAL_ROUNDS = 2
_LINES = slice(NTREX_SPLITS["test"].start)
_MAX_WORDS = 30
_AT_ONCE, _MAX_BATCHES = 128, 30  # of each part, since all lessons are held in memory
_SPACE_AT_MARK = re.compile(r" (?=[.,:;!?)\]])|(?<=[(\[]) | (?=- )|(?<= -) ")

# Lessons of one family share a sentence, so they are held out together.
Numbered = tuple[int, Lesson]
Aligned = tuple[int, Lesson, Draft]
Lines = dict[str, list[GoldText]]  # NTREX's, by language


def prepare_translations(corpora: Path, output: Path, precision: Precision = "float32") -> None:
    """Write the multilingual judge's lessons, a file for each batch that has none yet."""
    aligner = PhraseAligner(spacy.blank("en"), preset="multilingual")
    if precision == "bfloat16":
        round_products(aligner)
    output.mkdir(parents=True, exist_ok=True)
    texts = {own: read_ntrex(corpora / "ntrex", own, _LINES) for own in NTREX_FILES}
    parts = {
        "one-language": _one_language(aligner, texts, corpora / "ntrex"),
        "critical": _aligned(aligner, _critical(corpora, random.Random(0))),
        "translated": chain(
            _aligned(aligner, _refresd(corpora, random.Random(0))), _translated(aligner, texts)
        ),
    }
    for name, lessons in parts.items():
        for number, batch in enumerate(islice(minibatch(lessons, _AT_ONCE), _MAX_BATCHES)):
            if not (path := output / f"{name}-{number:03}.pt").exists():
                torch.save(_rows(aligner, batch), path)
                logger.info("wrote %s", path.name)


def _rows(aligner: PhraseAligner, batch: Sequence[Aligned]) -> list[dict[str, Any]]:
    cases = [Case.of(draft) for _, _, draft in batch]
    readings = read_cases(cases, partial(read_words, aligner.checker))
    found = zip(batch, cases, readings, strict=True)
    return [_row(family, lesson, case, own) for (family, lesson, _), case, own in found]


def _aligned(aligner: PhraseAligner, lessons: Sequence[Numbered]) -> Iterator[Aligned]:
    for batch in minibatch(lessons, _AT_ONCE):
        docs = [text.to_doc(aligner.vocab) for _, lesson in batch for text in lesson.texts]
        for (family, lesson), draft in zip(batch, drafts_of(aligner, docs), strict=True):
            yield family, lesson, draft


def _row(family: int, lesson: Lesson, case: Case, readings: Sequence[Reading]) -> dict[str, Any]:
    """Each passage has the words that the judge will score."""
    passages = []
    for reading in readings:
        rows = reading.judged_rows
        sides = zip(case.draft.reorder(0, 1), reading.matching.sides, strict=True)
        labels = [_label(lesson, side, token) for side, own in sides for token in own.tokens]
        words = [word for side in reading.matching.sides for word in side.written]
        passages.append(
            {
                "words": [words[n] for n in rows],
                "names": list(reading.columns),
                "features": torch.stack(list(reading.columns.values()), 1)[rows],
                "states": reading.states[rows],
                "labels": torch.tensor(labels)[rows],
            }
        )
    return {
        "family": family,
        "corpus": lesson.corpus,
        "same": lesson.same,
        "is_decided": any(own.is_change for own in case.certain),
        "passages": passages,
    }


def _label(lesson: Lesson, side: int, token: int) -> int:
    if not lesson.wrong:
        return RIGHT if lesson.same else UNKNOWN
    if token in lesson.wrong[side]:
        return WRONG
    return UNKNOWN if token in lesson.unclear[side] else RIGHT


def _refresd(corpora: Path, rng: random.Random) -> list[Numbered]:
    lessons = []
    for pair in read_refresd(corpora, "dev"):
        old, new = (
            _spaced(text.split(), language, rng)
            for text, language in ((pair.english, "en"), (pair.other, pair.language))
        )
        least = min(2, max(map(max, pair.votes)))
        wrong, unclear = (
            [{n for n, count in enumerate(own) if count >= needed} for own in pair.votes]
            for needed in (least, 1)
        )
        lessons.append(Lesson((old, new), False, "refresd", wrong, unclear))
    return list(enumerate(lessons))


def _critical(corpora: Path, rng: random.Random) -> list[Numbered]:
    pairs, english = read_critical_errors(corpora, "de", "train"), spacy.blank("en")
    chosen: list[Translation] = []
    for _ in range(_CRITICAL_ROUNDS):  # so that more rounds leave the batches of the first alone
        left = [pair for pair in pairs if pair not in chosen]
        drawn = [
            pair
            for same in (True, False)
            for pair in rng.sample([own for own in left if own.same == same], _CRITICAL)
        ]
        rng.shuffle(drawn)
        chosen += drawn
    lessons = (
        Lesson((_tokens(english, p.english), _spaced(p.other.split(), "de", rng)), p.same, "wmt")
        for p in chosen
    )
    return list(enumerate(lessons))


def _spaced(words: list[str], language: str, rng: random.Random) -> GoldText:
    """These corpora come tokenized, and NTREX does not. That must say nothing of the meaning."""
    text = " ".join(words)
    closed = {match.start() for match in _SPACE_AT_MARK.finditer(text)}
    closed = closed if rng.random() < 0.5 else set()
    spaces = [match.end() not in closed for match in re.finditer(r"\S+", text)]
    return GoldText(words, spaces, lang=language)


def _tokens(nlp: Language, text: str) -> GoldText:
    doc = nlp.make_doc(" ".join(text.split()))
    return GoldText([t.text for t in doc], [bool(t.whitespace_) for t in doc], lang=doc.lang_)


def _with_errors(
    aligner: PhraseAligner, mistranslate: Mistranslator, lessons: Sequence[Numbered]
) -> Iterator[Aligned]:
    for batch in minibatch(_aligned(aligner, lessons), _AT_ONCE):
        made = [(n, mistranslate(lesson, draft)) for n, lesson, draft in batch]
        yield from batch
        yield from _aligned(aligner, [(n, lesson) for n, lesson in made if lesson])


def _short_lines(texts: Lines) -> list[int]:
    return [n for n, text in enumerate(texts["en"]) if len(text.words) <= _MAX_WORDS]


def _translated(aligner: PhraseAligner, texts: Lines) -> Iterator[Aligned]:
    rng = random.Random(0)
    mistranslate = Mistranslator(chain(*texts.values()), rng)
    news, phrases = [], []
    for n in rng.sample(_short_lines(texts), _NEWS):
        # The scorer is too sure of the translations that it learnt from.
        language = rng.choice(sorted({*NTREX_FILES} - {"en", *languages_of_line(n)}))
        other = texts[language][n]
        if language != "zh" and rng.random() < 0.3:
            other = replace(other, spaces=[True] * len(other.words))
        news.append((n, Lesson((texts["en"][n], other), True, "news")))
    for n, lesson, draft in _with_errors(aligner, mistranslate, news):
        yield n, lesson, draft
        found = list(phrases_of(lesson, draft)) if lesson.same else []
        # Most phrases are single words, so longer ones get a start.
        found.sort(key=lambda own: -(rng.random() ** (1 / len(own.texts[0].words))))
        phrases += [(n, rng.choice([own, capitalised(own)])) for own in found[:_PHRASES_A_LINE]]
    yield from _with_errors(aligner, mistranslate, phrases)


def _one_language(aligner: PhraseAligner, texts: Lines, folder: Path) -> Iterator[Aligned]:
    """The two Spanish translations, and the English with synonyms."""
    rng, short, spanish = random.Random(0), _short_lines(texts), spacy.blank("es")
    mistranslate = Mistranslator(texts["en"] + texts["es"], rng)
    second = read_lines(folder / "newstest2019-ref-2.spa.txt")
    couples = [
        (n, texts["es"][n], _tokens(spanish, second[n])) for n in rng.sample(short, _SPANISH)
    ]
    english = [(n, mistranslate.reworded(texts["en"][n]), texts["en"][n]) for n in short]
    couples += [own for own in english if own[1] != own[2]][:_ENGLISH]
    lessons = [(n, Lesson((old, new), True, "one language")) for n, old, new in couples]
    yield from _with_errors(aligner, mistranslate, lessons)
