"""What the multilingual scorer is trained on: English gold, and translations that it labels."""

import random
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import spacy
from torch.nn.functional import normalize

from benchmarks.gold.parallel import (
    NTREX_FILES,
    NTREX_SPLITS,
    XL_WA_LANGUAGES,
    read_ntrex,
    read_xl_wa,
)
from benchmarks.gold.splits import read_splits
from benchmarks.gold.unrelated import unrelated_pairs
from spacy_phrasealign.alignment import Alignment
from spacy_phrasealign.corpora.formats import read_pairs, write_docbin
from spacy_phrasealign.corpora.gold import GoldPair, in_languages
from spacy_phrasealign.pipeline.gold import gold_docs
from spacy_phrasealign.pipeline.phrase_aligner import PhraseAligner
from spacy_phrasealign.text.analysed import word_links
from spacy_phrasealign.text.ranges import Link

from .variants import LAYOUTS, Variants, joined

_CORPORA = ("mtref", "edinburgh", "rte")
_VARIANTS, _JOINED, _UNRELATED, _ON_ONE_TOPIC = 400, 100, 200, 120
_MAX_ENGLISH_WORDS = 35
# English gold has its possible links too, so what is learnt from it links translations too freely.
_TEACHER_THRESHOLD = 0.7
_SECOND_THRESHOLD = 0.2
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
    teacher: Path,
    corpora: Path,
    english: Path,
    output: Path,
    complete: bool = False,
    cache: Path | None = None,
) -> None:
    """Write the English pairs with NTREX's, which the pipeline `teacher` links.

    --complete adds the best matches of the words that it leaves out. Without that, a model links
    ever less in languages as far from English as Japanese.
    """
    (aligner,) = (p for _, p in spacy.load(teacher).pipeline if isinstance(p, PhraseAligner))
    aligner.initialize(cache=cache)
    pairs, rng = _translations(corpora / "ntrex"), random.Random(0)
    threshold = _SECOND_THRESHOLD if complete else _TEACHER_THRESHOLD
    aligned = aligner.align_pairs(gold_docs(aligner, pairs), threshold=threshold)
    for pair, alignment in zip(pairs, aligned, strict=True):
        pair.links = dict.fromkeys(_completed(alignment) if complete else alignment.links, "sure")
    far = [(n, n - rng.randrange(2 * _LINES_APART, len(pairs) // 2)) for n in range(len(pairs))]
    unrelated = [
        replace(pairs[n], target=pairs[other].target, links={})
        for n, other in rng.sample(far, _UNRELATED + _ON_ONE_TOPIC)
    ]
    mix = read_pairs(english) + pairs + _joined(pairs, rng) + unrelated
    rng.shuffle(mix)
    write_docbin(mix, output)


def _completed(alignment: Alignment) -> list[Link]:
    """Words that are each other's nearest, and then free words beside a link to their nearest."""
    vectors = (text.vectors_of([text.word_range])[:, 1:].float() for text in alignment.texts)
    old, new = (normalize(own - own.mean(0), dim=-1).flatten(1) for own in vectors)
    cosines, tokens = (old @ new.T).cpu().numpy(), [text.words.tokens for text in alignment.texts]
    linked = np.zeros(cosines.shape, bool)
    for i, j in word_links(alignment.texts, alignment.links):
        linked[i, j] = True
    in_row, in_column = cosines == cosines.max(1, keepdims=True), cosines == cosines.max(0)
    linked |= in_row & in_column & ~(linked.any(1, keepdims=True) & linked.any(0))
    content = [np.array(list(map(text.is_content, text.folded))) for text in alignment.texts]
    for _ in range(2):
        padded = np.pad(linked, 1)
        rows = (
            in_row & (padded[:-2, 1:-1] | padded[2:, 1:-1]) & (content[0] & ~linked.any(1))[:, None]
        )
        linked |= rows | in_column & (padded[1:-1, :-2] | padded[1:-1, 2:]) & content[
            1
        ] & ~linked.any(0)
    return [(int(tokens[0][i]), int(tokens[1][j])) for i, j in np.argwhere(linked)]


def languages_of_line(number: int) -> tuple[str, str]:
    """The two in which the scorer learns from this line of NTREX."""
    couples = list(combinations([own for own in NTREX_FILES if own != "en"], 2))
    return couples[number % len(couples)]


def _translations(folder: Path) -> list[GoldPair]:
    """Each English line with two of its translations."""
    texts = {own: read_ntrex(folder, own, NTREX_SPLITS["train"]) for own in NTREX_FILES}
    return [
        in_languages(GoldPair(english, texts[own][n]), "en", own)
        for n, english in enumerate(texts["en"])
        if len(english.words) <= _MAX_ENGLISH_WORDS
        for own in languages_of_line(n)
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
