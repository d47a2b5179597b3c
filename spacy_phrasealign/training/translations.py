"""What the multilingual scorer is trained on: English gold, and translations that it labels."""

import random
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import spacy

from ..corpora.formats import read_pairs, write_docbin
from ..corpora.gold import GoldPair
from ..corpora.parallel import (
    NTREX_FILES,
    NTREX_SPLITS,
    XL_WA_LANGUAGES,
    in_languages,
    read_ntrex,
    read_xl_wa,
)
from ..pipeline.phrase_aligner import PhraseAligner
from .gold import gold_docs
from .mixture import read_splits
from .unrelated import unrelated_pairs
from .variants import LAYOUTS, Variants, joined

_CORPORA = ("mtref", "edinburgh", "rte")
_VARIANTS, _JOINED, _UNRELATED, _ON_ONE_TOPIC = 400, 100, 200, 120
_MAX_ENGLISH_WORDS = 35
# English gold has its possible links too, so what is learnt from it links translations too freely.
_TEACHER_THRESHOLD = 0.7
_LINES_APART = 40  # past the end of an article


def convert_multilingual(corpora: Path, output: Path) -> None:
    """Write the English pairs to train and calibrate on, and the pairs that choose thresholds."""
    train, dev, _ = read_splits(corpora)
    rng, variants = random.Random(0), Variants(0)
    gold = [pair for name in _CORPORA for pair in train[name]]
    mix = gold + [variants(pair) for pair in rng.sample(train["mtref"], _VARIANTS)]
    mix += _joined(
        [pair for pair in gold if pair.source.words[-1] == pair.target.words[-1] == "."], rng
    )
    mix += unrelated_pairs(gold, _UNRELATED, rng, same_topic=False)
    mix += unrelated_pairs(gold, _ON_ONE_TOPIC, rng, same_topic=True)
    rng.shuffle(mix)
    write_docbin(mix, output / "english.spacy")
    write_docbin([pair for name in _CORPORA for pair in dev[name]], output / "dev.spacy")
    chosen_on = [p for own in XL_WA_LANGUAGES for p in read_xl_wa(corpora / "xl-wa", own, "dev")]
    write_docbin(chosen_on + dev["mtref"], output / "thresholds.spacy")


def label_translations(
    teacher: Path, corpora: Path, english: Path, output: Path, cache: Path | None = None
) -> None:
    """Write the English pairs with NTREX's, which the pipeline `teacher` links."""
    (aligner,) = (p for _, p in spacy.load(teacher).pipeline if isinstance(p, PhraseAligner))
    aligner.initialize(cache=cache)
    pairs, rng = _translations(corpora / "ntrex"), random.Random(0)
    aligned = aligner.align_pairs(gold_docs(aligner, pairs), threshold=_TEACHER_THRESHOLD)
    for pair, alignment in zip(pairs, aligned, strict=True):
        pair.links = dict.fromkeys(alignment.links, "sure")
    far = [(n, n - rng.randrange(2 * _LINES_APART, len(pairs) // 2)) for n in range(len(pairs))]
    unrelated = [
        replace(pairs[n], target=pairs[other].target, links={})
        for n, other in rng.sample(far, _UNRELATED + _ON_ONE_TOPIC)
    ]
    mix = read_pairs(english) + pairs + _joined(pairs, rng) + unrelated
    rng.shuffle(mix)
    write_docbin(mix, output)


def _translations(folder: Path) -> list[GoldPair]:
    """Each English line with two of its translations."""
    texts = {own: read_ntrex(folder, own, NTREX_SPLITS["train"]) for own in NTREX_FILES}
    couples = list(combinations([own for own in NTREX_FILES if own != "en"], 2))
    return [
        in_languages(GoldPair(english, texts[own][n]), "en", own)
        for n, english in enumerate(texts["en"])
        if len(english.words) <= _MAX_ENGLISH_WORDS
        for own in couples[n % len(couples)]
    ]


def _joined(pairs: list[GoldPair], rng: random.Random) -> list[GoldPair]:
    """Two sentences against two or one, as in a document's groups."""
    short = [pair for pair in pairs if len(pair.source.words) + len(pair.target.words) <= 40]
    found = []
    for first in rng.sample(short, _JOINED):
        second = rng.choice([p for p in short if p.corpus == first.corpus and p is not first])
        both = joined(first, second, rng.choice(LAYOUTS))
        found.append(in_languages(both, first.source.lang, first.target.lang))
    return found
