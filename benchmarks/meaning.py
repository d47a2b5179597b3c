"""How well `relation` and the verdict tell a change of meaning, beside the plain NLI model.

Usage: python benchmarks/meaning.py etpc|paws|qags|speed CORPORA [--preset fast] [--limit N]
       python benchmarks/meaning.py cases tests/meaning/cases.jsonl
"""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import typer
from gold.judged import QAGS_DEV, read_etpc, read_paws, read_qags
from gold.meaning_metrics import (
    area_under_curve,
    balanced_accuracy,
    is_placed,
    raises_alarm,
    says_the_same,
)
from spacy.util import minibatch

from spacy_phrasealign import Alignment
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.meaning.claims import both_ways
from spacy_phrasealign.networks.encoding.checker import CONTRADICTED, ENTAILED

app = typer.Typer(add_completion=False)


def load(preset: str, cache: Path | None) -> Any:
    """`cache` keeps what the frozen models give, so that the plain NLI model is run once."""
    aligner = spacy.blank("en").add_pipe("phrase_aligner", config={"preset": preset})
    aligner.initialize(cache=cache)
    aligner.checker.cache = cache
    return aligner


def both_modes(aligner: Any, pairs: Sequence[Any]) -> Iterator[tuple[Alignment, Alignment]]:
    """Unchecked and checked, from one pass of the encoder."""
    for batch in minibatch(pairs, 128):
        docs = [tuple(map(aligner.nlp.make_doc, pair[:2])) for pair in batch]
        modes = (aligner.align_pairs(docs, check=check, annotate=False) for check in (False, True))
        yield from zip(*modes, strict=True)


def nli_same(aligner: Any, pairs: Sequence[Any]) -> np.ndarray:
    """The chance of entailment, in the direction where it is less."""
    return both_ways(aligner.checker, [pair[:2] for pair in pairs])[:, :, ENTAILED].min(1)


def report(name: str, found: Sequence[Sequence[bool]], gold: Sequence[bool]) -> None:
    print(f"{name}, {len(gold)} items: balanced accuracy (right on the same, on changes)")
    for system, own in zip(("unchecked", "checked", "plain NLI"), found, strict=True):
        hits = np.equal(own, gold)
        recalls = [100 * hits[np.equal(gold, label)].mean() for label in (True, False)]
        print(
            "  {}: {:.1f} ({:.1f}, {:.1f})".format(
                system, 100 * balanced_accuracy(own, gold), *recalls
            )
        )


@app.command()
def etpc(corpora: Path, preset: str = "default", cache: Path | None = None) -> None:
    """The plain NLI model is given each substitution, and applies it to the source."""
    aligner = load(preset, cache)
    pairs = [pair for pair in read_etpc(corpora / "etpc")["val"] if pair.places]
    rows, edits = [], []
    for pair, modes in zip(pairs, both_modes(aligner, pairs), strict=True):
        for ((a, b), (c, d)), same in pair.places:
            rows.append([*(not raises_alarm(own, ((a, b), (c, d))) for own in modes), same])
            edits.append((pair.source, pair.source[:a] + pair.target[c:d] + pair.source[b:]))
    *ours, gold = zip(*rows, strict=True)
    plain = both_ways(aligner.checker, edits)[:, :, CONTRADICTED].max(1) < 0.5
    report("ETPC val", [*ours, plain.tolist()], gold)


@app.command()
def paws(
    corpora: Path, preset: str = "default", cache: Path | None = None, limit: int | None = None
) -> None:
    aligner, pairs = load(preset, cache), read_paws(corpora / "paws/test.tsv")[:limit]
    rows = [
        (says_the_same(unchecked), says_the_same(checked), checked.verdict.same_meaning)
        for unchecked, checked in both_modes(aligner, pairs)
    ]
    *ours, chances = map(np.array, zip(*rows, strict=True))
    gold = np.array([pair.same for pair in pairs])
    report("PAWS test", [*ours, nli_same(aligner, pairs) >= 0.5], gold)
    bins = np.minimum(chances * 5, 4).astype(int)
    for number in np.unique(bins):
        own = bins == number
        print(
            f"  {own.sum()} pairs: said {chances[own].mean():.2f}, the same {gold[own].mean():.2f}"
        )


@app.command()
def qags(
    corpora: Path, preset: str = "default", cache: Path | None = None, dev: bool = False
) -> None:
    """The plain NLI model reads each sentence of the article, and its best one counts."""
    aligner, summaries = load(preset, cache), read_qags(corpora / "qags/mturk_cnndm.jsonl")
    rows = []
    for article, sentences in summaries[:QAGS_DEV] if dev else summaries[QAGS_DEV:]:
        doc = aligner.nlp.make_doc(article)
        for sentence, backed in sentences:
            alignment = aligner.align(doc, sentence, check=True)
            source = alignment.texts[0]
            plain = aligner.checker([(source.span(own).text, sentence) for own in source.sentences])
            rows.append((alignment.verdict.supported, plain[:, ENTAILED].max(), backed))
    *systems, gold = zip(*rows, strict=True)
    ours, plain = (100 * area_under_curve(scores, gold) for scores in systems)
    print(f"QAGS, {len(gold)} sentences: AUC of supported {ours:.1f}, of plain NLI {plain:.1f}")


@app.command()
def cases(path: Path, preset: str = "default") -> None:
    aligner = load(preset, None)
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    pairs = [(row["source"], row["target"]) for row in rows]
    right: Counter[str] = Counter()
    for row, modes, plain in zip(
        rows, both_modes(aligner, pairs), nli_same(aligner, pairs), strict=True
    ):
        answers = [*map(says_the_same, modes), plain >= 0.5]
        hits = [answer == row["same"] for answer in answers]
        hits[1] &= row["same"] or is_placed(modes[1], row["kind"], row["at"])
        names = ("unchecked", "checked, with place and kind", "plain NLI")
        right.update(name for name, hit in zip(names, hits, strict=True) if hit)
        for name in (name for name, hit in zip(names[:2], hits, strict=False) if not hit):
            print(f"wrong, {name}: {row['source']} | {row['target']}")
    print(f"Right of {len(rows)}:", dict(right))


@app.command()
def speed(corpora: Path, preset: str = "default", limit: int | None = None) -> None:
    """Raw pairs, batch by batch in each mode in turn, so that a busy machine slows all alike."""
    gold = read_pairs(corpora / "multimwa/mtref-test.tsv")[:limit]
    pairs = [(" ".join(pair.source.words), " ".join(pair.target.words)) for pair in gold]
    aligner, headless = load(preset, None), load(preset, None)
    headless.model.drop_relation()
    runs = {
        "without the relation head": lambda batch: list(headless.align_pairs(batch)),
        "unchecked": lambda batch: list(aligner.align_pairs(batch)),
        "checked": lambda batch: list(aligner.align_pairs(batch, check=True)),
        "plain NLI, both ways": lambda batch: nli_same(aligner, batch),
    }
    spent: Counter[str] = Counter()
    for number, batch in enumerate(
        [[("It is 5 m or $5.", "It was 7 km or €5.")], *minibatch(pairs, 64)]
    ):
        for name, run in runs.items():
            start = time.perf_counter()
            run(batch)
            spent[name] += (time.perf_counter() - start) * (number > 0)  # the first loads models
    base = next(iter(spent.values()))
    for name, seconds in spent.items():
        print(f"{name}: {len(pairs) / seconds:.1f} pairs a second, {seconds / base:.2f}x")


if __name__ == "__main__":
    app()
