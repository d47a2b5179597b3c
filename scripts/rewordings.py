"""Real rewordings without links, of other genres than the gold, for trained scorers to link."""

import csv
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import spacy

from benchmarks.gold.judged import read_etpc, read_paws
from benchmarks.gold.revisions import read_plaba
from benchmarks.gold.splits import read_splits, without_sentences_of
from benchmarks.gold.versions import PLABA_SPLITS
from spacy_phrasealign.corpora.formats import write_docbin
from spacy_phrasealign.corpora.gold import GoldPair, GoldText

Texts = tuple[str, str]

_COUNTS = {
    "references": 1500,
    "news": 1800,
    "plain": 1600,
    "bible": 1500,
    "splits": 400,
    "paws": 200,
}
_BIBLES = ("Anderson", "Noyes", "Twenty")  # the fourth is a light revision of the last
_MAX_WORDS = 66  # of both texts
# The share of words in common: under it they are other sentences, over it little is left to learn.
_OVERLAP = 0.25, 0.85


def convert_rewordings(corpora: Path, output: Path, without: str = "") -> None:
    """Write rewordings that share no sentence with a held-out pair, or with --without."""
    train, dev, test = read_splits(corpora)
    held_out = [pair for split in (dev, test) for pairs in split.values() for pair in pairs]
    write_docbin(rewordings(corpora, train["mtref"], held_out + train.get(without, [])), output)


def rewordings(
    corpora: Path, mtref: Sequence[GoldPair], held_out: Sequence[GoldPair]
) -> list[GoldPair]:
    """Their trees are flat, to spare the parser."""
    rng, tokenizer = random.Random(0), spacy.blank("en").tokenizer

    def tokenized(text: str) -> GoldText:
        doc = tokenizer(" ".join(text.split()))
        return GoldText([t.text for t in doc], [bool(t.whitespace_) for t in doc])

    etpc = read_etpc(corpora / "etpc")
    # The verdict is scored on these.
    judged = [GoldPair(tokenized(pair.source), tokenized(pair.target)) for pair in etpc["val"]]
    held_out = [*held_out, *judged]
    raw: dict[str, Iterable[Texts]] = {
        "news": (pair[:2] for pair in etpc["train"]),
        "plain": (
            texts
            for rewrite in read_plaba(corpora / "plaba/data.json")[PLABA_SPLITS["train"]]
            for texts in zip(*rewrite, strict=True)
        ),
        "splits": _splits(corpora / "wikisplit/tune.tsv"),
        "paws": (pair[:2] for pair in read_paws(corpora / "paws/dev.tsv")),
    }
    found = {"references": list(_recombined(mtref))}
    for name, texts in raw.items():
        found[name] = [GoldPair(tokenized(old), tokenized(new)) for old, new in texts]
    for own in found.values():
        rng.shuffle(own)
    # All pairs of a verse stay together, since each text is encoded only once.
    verses = _verses(corpora / "bible")
    found["bible"] = [
        GoldPair(*pair)
        for verse in rng.sample(verses, _COUNTS["bible"])
        for pair in combinations(map(tokenized, verse), 2)
    ]
    return [
        GoldPair(replace(pair.source, tree=[]), replace(pair.target, tree=[]), corpus=name)
        for name, pairs in found.items()
        for pair in without_sentences_of(held_out, list(filter(_is_useful, pairs)))[: _COUNTS[name]]
    ]


def _is_useful(pair: GoldPair) -> bool:
    old, new = ({word.lower() for word in text.words} for text in (pair.source, pair.target))
    shared, (least, most) = 2 * len(old & new) / max(len(old) + len(new), 1), _OVERLAP
    swapped = old == new and pair.source.words != pair.target.words
    short = len(pair.source.words) + len(pair.target.words) <= _MAX_WORDS
    return short and (least <= shared <= most or swapped)


def _recombined(pairs: Sequence[GoldPair]) -> Iterator[GoldPair]:
    """Two translations that were each aligned with a third, and not with each other."""
    partners: defaultdict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
    for pair in pairs:
        source, target = tuple(pair.source.words), tuple(pair.target.words)
        partners[source].add(target)
        partners[target].add(source)
    couples = {couple for own in partners.values() for couple in combinations(sorted(own), 2)}
    for source, target in sorted(couples):
        if target not in partners[source]:
            yield GoldPair(GoldText(list(source)), GoldText(list(target)))


def _splits(path: Path) -> Iterator[Texts]:
    for line in path.read_text("utf-8").splitlines():
        whole, halves = line.split("\t")
        yield whole, halves.replace("<::::>", "")


def _verses(folder: Path) -> list[list[str]]:
    """Each verse that all translations have."""
    verses: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in _BIBLES:
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            for *place, text in list(csv.reader(file))[1:]:
                verses[tuple(place)] += [text] if text.strip() else []
    return [own for own in verses.values() if len(own) == len(_BIBLES)]
