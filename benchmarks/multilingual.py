"""The multilingual preset beside SimAlign on multilingual BERT, for docs/results.md.

Usage: python benchmarks/multilingual.py links CORPORA [--system simalign] [--split dev]
Likewise `unrelated`, `documents`, `meaning` and `speed`.
"""

import random
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import spacy
import typer
from gold.parallel import (
    AWESOME_SETS,
    NTREX_FILES,
    NTREX_SPLITS,
    XL_WA_LANGUAGES,
    read_awesome,
    read_ntrex,
    read_xl_wa,
)
from peers import MULTILINGUAL_BERT, load_simalign

from spacy_phrasealign.corpora.counts import error_counts, precision_and_recall
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.corpora.gold import GoldPair, GoldText
from spacy_phrasealign.lang import ENGLISH
from spacy_phrasealign.text.vocabs import vocab_for

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
OTHERS = [language for language in NTREX_FILES if language != "en"]


def load(cache: Path | None = None) -> Any:
    aligner = spacy.blank("en").add_pipe("phrase_aligner", config={"preset": "multilingual"})
    aligner.initialize(cache=cache)
    return aligner


def aligned(aligner: Any, pairs: Iterable[GoldPair], check: bool = False) -> Iterator[Any]:
    docs = ((p.source.to_doc(aligner.vocab), p.target.to_doc(aligner.vocab)) for p in pairs)
    return aligner.align_pairs(docs, annotate=False, check=check)


def linker(system: str, cache: Path | None) -> Any:
    if system == "simalign":
        peer = load_simalign(model=MULTILINGUAL_BERT)
        return lambda pairs: [set(peer(p.source.words, p.target.words)) for p in pairs]
    aligner = load(cache)
    return lambda pairs: [set(alignment.links) for alignment in aligned(aligner, pairs)]


@app.command()
def links(
    corpora: Path, system: str = "ours", split: str = "test", cache: Path | None = None
) -> None:
    """AER on XL-WA and on awesome-align's sets, and word F1 on MTRef."""
    link = linker(system, cache)

    def error_rate(name: str, pairs: list[GoldPair]) -> float:
        right, total = map(sum, zip(*map(error_counts, link(pairs), pairs), strict=True))
        print(f"{name}: AER {100 - 100 * right / total:.1f}", flush=True)
        return 100 - 100 * right / total

    rates = [error_rate(x, read_xl_wa(corpora / "xl-wa", x, split)) for x in XL_WA_LANGUAGES]
    print(f"XL-WA mean: AER {fmean(rates):.2f}")
    for name in AWESOME_SETS if split == "test" else ():
        error_rate(name, read_awesome(corpora / "awesome-align", name))
    pairs = read_pairs(corpora / "multimwa" / f"mtref-{split}.tsv")
    rows = map(precision_and_recall, link(pairs), (set(pair.links) for pair in pairs))
    precision, recall, _ = map(fmean, zip(*rows, strict=True))
    print(f"MTRef: word F1 {200 * precision * recall / (precision + recall):.1f}")


def translations(corpora: Path, split: str, count: int) -> tuple[list[GoldText], list[GoldText]]:
    """English lines, and their translations into each of the other languages in turn."""
    texts = {x: read_ntrex(corpora / "ntrex", x, NTREX_SPLITS[split])[:count] for x in NTREX_FILES}
    return texts["en"], [texts[OTHERS[n % len(OTHERS)]][n] for n in range(len(texts["en"]))]


@app.command()
def unrelated(
    corpora: Path, system: str = "ours", split: str = "test", cache: Path | None = None
) -> None:
    """The share of words linked between lines of different articles, and between neighbours."""
    link, (english, other) = linker(system, cache), translations(corpora, split, 240)
    for name, shift in (("Unrelated", len(english) // 2), ("Neighbouring", 1)):
        pairs = list(map(GoldPair, english, other[shift:] + other[:shift]))
        linked = sum(len({own[side] for own in found}) for found in link(pairs) for side in (0, 1))
        words = sum(len(pair.source.words) + len(pair.target.words) for pair in pairs)
        print(f"{name} lines: {100 * linked / words:.1f}% of the words linked")


@app.command()
def documents(corpora: Path, split: str = "test", cache: Path | None = None) -> None:
    """Sentence F1 on 60 lines with a tenth dropped from each side, shuffled in runs of five."""
    aligner, rng = load(cache), random.Random(0)
    for language in OTHERS:
        runs = rng.sample(range(0, 60, 5), 12)
        orders = [range(60), [n for start in runs for n in range(start, start + 5)]]
        kept = [[n for n in order if rng.random() > 0.1] for order in orders]
        docs, lines = [], []
        for own, numbers in zip(("en", language), kept, strict=True):
            texts = read_ntrex(corpora / "ntrex", own, NTREX_SPLITS[split])
            words = [word for n in numbers for word in (*texts[n].words, "\n\n")]
            spaces = [space for n in numbers for space in (*(texts[n].spaces or ()), False)]
            docs.append(GoldText(words, spaces).to_doc(vocab_for(own, aligner.vocab)))
            lines.append([n for n in numbers for _ in range(len(texts[n].words) + 1)])
        found = {
            (lines[0][old.start], lines[1][new.start])
            for olds, news in aligner.align(*docs).sentences
            for old in olds
            for new in news
        }
        gold = {(n, n) for n in set(kept[0]) & set(kept[1])}
        print(f"{language}: sentence F1 {200 * len(found & gold) / (len(found) + len(gold)):.1f}")


def changed(text: GoldText, kind: str, rng: random.Random) -> tuple[GoldText, int] | None:
    """The English text with one word changed, and which."""
    for n in rng.sample(range(len(text.words)), len(text.words)):
        word = text.words[n]
        options = {
            "number": [str(int(word) + 2)] if word.isdecimal() else [],
            "negation": [f"{word} not"] * (word in ("is", "was", "will", "has", "were", "are")),
            "contrast": sorted(ENGLISH.contrasts(word)) if ENGLISH.is_content(word) else [],
        }[kind]
        if options and text.words[n + 1 : n + 2] not in (["not"], ["n't"]):
            new, spaces = rng.choice(options).split(), list(text.spaces or ())
            spaces[n:n] = [True] * (len(new) - 1)
            words = [*text.words[:n], *new, *text.words[n + 1 :]]
            return replace(text, words=words, spaces=spaces), n + len(new) - 1
    return None


def changes_in(alignment: Any) -> list[Any]:
    """Not the doubts: without a check, nearly every translation has some."""
    return [own for own in alignment.relations.differences if own.is_change]


@app.command()
def meaning(
    corpora: Path,
    split: str = "test",
    check: bool = False,
    count: int = 240,
    cache: Path | None = None,
) -> None:
    """How often a translation is flagged: as it is, and with one English word changed."""
    aligner, rng = load(cache), random.Random(0)
    english, other = translations(corpora, split, 500)
    found = aligned(aligner, map(GoldPair, english[:count], other), check)
    print(f"As translated: {100 * fmean(bool(changes_in(a)) for a in found):.0f}% flagged")
    for kind in ("number", "negation", "contrast"):
        made = ((changed(own, kind, rng), text) for own, text in zip(english, other, strict=True))
        cases = [(GoldPair(own[0], text), own[1]) for own, text in made if own][: count // 4]
        rows = [
            (bool(places), any(start <= word < end for start, end in places))
            for alignment, (_, word) in zip(
                aligned(aligner, (c[0] for c in cases), check), cases, strict=True
            )
            for places in [[own.ranges[0] for own in changes_in(alignment)]]
        ]
        flagged, located = (100 * fmean(column) for column in zip(*rows, strict=True))
        print(f"{kind}, {len(cases)} pairs: {flagged:.0f}% flagged, {located:.0f}% at that word")


@app.command()
def speed(corpora: Path, count: int = 40) -> None:
    """Pairs a second on the first pairs of each language of XL-WA dev, after a warm-up."""
    pairs = [p for x in XL_WA_LANGUAGES for p in read_xl_wa(corpora / "xl-wa", x, "dev")[:count]]
    peer = load_simalign(as_released=True, model=MULTILINGUAL_BERT)
    systems = {
        "SimAlign": lambda own: [peer(p.source.words, p.target.words) for p in own],
        "multilingual": linker("ours", None),
    }
    rates = []
    for name, link in systems.items():
        link([GoldPair(GoldText(["Good", "day"]), GoldText(["Guten", "Tag"], lang="de"))])
        start = time.perf_counter()
        link(pairs)
        rates.append(len(pairs) / (time.perf_counter() - start))
        print(f"{name}: {rates[-1]:.1f} pairs a second ({rates[-1] / rates[0]:.1f}x)")


if __name__ == "__main__":
    app()
