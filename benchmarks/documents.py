"""Whole documents: accuracy, growth of time and memory, and memory over a long stream.

Usage: python benchmarks/documents.py {accuracy,scaling,stream} --help
"""

import multiprocessing
import random
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice, product
from pathlib import Path

import psutil
import typer

from spacy_phrasealign.cli.choice import Choice
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.corpora.gold import GoldPair, GoldText
from spacy_phrasealign.lang import ENGLISH
from spacy_phrasealign.pipeline.gold import gold_docs

app = typer.Typer(add_completion=False)
MEGABYTE = 2**20


def distinct_pairs(pairs: list[GoldPair], count: int, rng: random.Random) -> list[GoldPair]:
    """MTRef has several translations of one sentence, which would make the gold ambiguous."""
    chosen: list[tuple[GoldPair, set[str]]] = []
    for pair in rng.sample(pairs, len(pairs)):
        words = {
            w
            for w in map(str.lower, pair.source.words + pair.target.words)
            if ENGLISH.is_content(w)
        }
        if pair.links and all(
            len(words & seen) < 0.5 * min(len(words), len(seen)) for _, seen in chosen
        ):
            chosen.append((pair, words))
    return [pair for pair, _ in chosen[:count]]


def build_documents(pairs: list[GoldPair], rng: random.Random) -> tuple[GoldPair, list[GoldPair]]:
    """One pair of documents, and the pairs in it that have both their sentences.

    A tenth of the sentences on each side have no partner, a tenth are merged with the next,
    and the target is shuffled in runs of five.
    """
    missing = [rng.choices([None, 0, 1], [8, 1, 1])[0] for _ in pairs]
    runs = [range(len(pairs))[n : n + 5] for n in range(0, len(pairs), 5)]
    orders = range(len(pairs)), [n for run in rng.sample(runs, len(runs)) for n in run]
    texts, starts = ([], []), ({}, {})
    for side, order in enumerate(orders):
        for n in (n for n in order if missing[n] != side):
            if texts[side][-1:] == ["."] and rng.random() < 0.1:
                texts[side][-1:] = [";"]
            starts[side][n] = len(texts[side])
            texts[side].extend((pairs[n].source, pairs[n].target)[side].words)
    whole = [n for n in range(len(pairs)) if missing[n] is None]
    links = {(starts[0][n] + i, starts[1][n] + j): "sure" for n in whole for i, j in pairs[n].links}
    return GoldPair(GoldText(texts[0]), GoldText(texts[1]), links), [pairs[n] for n in whole]


def describe(name: str, found: list[set], gold: list[set]) -> None:
    hits = sum(len(a & b) for a, b in zip(found, gold, strict=True))
    precision, recall = (100 * hits / sum(map(len, sets)) for sets in (found, gold))
    f1 = 2 * precision * recall / (precision + recall)
    print(f"{name:12} P {precision:.1f}  R {recall:.1f}  F1 {f1:.1f}")


@app.command()
def accuracy(
    corpora: list[Path], sentences: int = 300, seed: int = 0, cache: Path | None = None
) -> None:
    """Word F1, over all links, of whole documents and of their true pairs one by one."""
    rng = random.Random(seed)
    pool = [pair for path in corpora for pair in read_pairs(path) if pair.kind == "links"]
    # A ninth more, since each side lacks a tenth.
    pairs = distinct_pairs(pool, sentences * 10 // 9, rng)
    documents, true_pairs = build_documents(pairs, rng)
    aligner = Choice().load()
    aligner.initialize(cache=cache)
    print(f"{len(pairs)} pairs, {len(true_pairs)} with both sentences")
    for name, golds in (("documents", [documents]), ("one by one", true_pairs)):
        found = [set(a.links) for a in aligner.align_pairs(gold_docs(aligner, golds))]
        describe(name, found, [set(gold.links) for gold in golds])


def measure(corpus: Path, words: int) -> tuple[float, float, float]:
    """Seconds from raw text to edits, memory before, and peak memory, in a fresh process."""
    texts, pairs = ([], []), read_pairs(corpus)
    for pair in pairs * (1 + words // sum(len(pair.target.words) for pair in pairs)):
        if min(map(len, texts)) < words:
            texts[0].extend(pair.source.words)
            texts[1].extend(pair.target.words)
    aligner = Choice().load()
    aligner.align(*(" ".join(text[-200:]) for text in texts))
    before, start = psutil.Process().memory_info().rss, time.perf_counter()
    aligner.align(*(" ".join(text[:words]) for text in texts)).edits()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return time.perf_counter() - start, before / MEGABYTE, peak / MEGABYTE


@app.command()
def scaling(corpus: Path, words: int = 50_000) -> None:
    """Align a corpus's sources with its targets as two texts: a tenth of `words`, then all."""
    rows = []
    for size in (words // 10, words):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            seconds, before, peak = pool.submit(measure, corpus, size).result()
        print(f"{size:,} words a side: {seconds:.1f} s, peak {peak:.0f} MB, {before:.0f} MB before")
        rows.append((seconds, peak, peak - before))
    ratios = [large / small for small, large in zip(*rows, strict=True)]
    print(
        "10x the text: {:.1f}x the time, {:.1f}x the peak, {:.1f}x the added memory".format(*ratios)
    )


@app.command()
def stream(pairs: int = 20_000) -> None:
    """Resident memory while short raw pairs stream through `align_pairs`."""
    aligner = Choice().load()
    nouns = "cats dogs owls bees cows goats foxes hens mice rats seals bears deer ducks".split()
    verbs = "chase follow watch fear avoid like hear see bite ignore".split()
    texts = (f"{a} {verb} {b}" for verb, a, b in cycle(product(verbs, nouns, nouns)))
    results = aligner.align_pairs(("cats chase mice", text) for text in islice(texts, pairs))
    for done, alignment in enumerate(results, 1):
        alignment.edits()
        if done % (pairs // 5) == 0:
            print(f"{done:,} pairs: {psutil.Process().memory_info().rss / MEGABYTE:.0f} MB")


if __name__ == "__main__":
    app()
