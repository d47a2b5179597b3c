"""How well `relation` and the verdict tell a change of meaning, beside the plain NLI model.

Usage: python benchmarks/meaning.py revisions|ists|etpc|paws|speed CORPORA [--preset fast]
       python benchmarks/meaning.py negations LICENCE.txt
       python benchmarks/meaning.py cases tests/meaning/cases.jsonl
"""

import json
import random
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import typer
from gold.changes import read_re3, read_terms
from gold.judged import read_etpc, read_paws
from gold.meaning_metrics import (
    area_under_curve,
    balanced_accuracy,
    is_cleared,
    is_located,
    is_placed,
    raises_alarm,
    says_the_same,
)
from gold.splits import read_splits
from spacy.util import minibatch

from spacy_phrasealign import Alignment
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.networks.encoding.checker import CONTRADICTED, ENTAILED

app = typer.Typer(add_completion=False)


def load(preset: str) -> Any:
    return spacy.blank("en").add_pipe("phrase_aligner", config={"preset": preset})


def both_modes(aligner: Any, pairs: Sequence[Any]) -> Iterator[tuple[Alignment, Alignment]]:
    """Unchecked and checked, from one pass of the encoder."""
    for batch in minibatch(pairs, 128):
        docs = [tuple(map(aligner.nlp.make_doc, pair[:2])) for pair in batch]
        modes = (aligner.align_pairs(docs, check=check, annotate=False) for check in (False, True))
        yield from zip(*modes, strict=True)


def nli_same(aligner: Any, pairs: Sequence[Any]) -> np.ndarray:
    """The chance of entailment, in the direction where it is less."""
    return aligner.checker.both_ways([pair[:2] for pair in pairs])[:, :, ENTAILED].min(1)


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
def revisions(corpora: Path, preset: str = "default", dev: bool = False) -> None:
    """The plain NLI model lists as many of the changed pairs as ours does, knowing the labels."""
    aligner = load(preset)
    sets = {"Re3-Sci val": read_re3(corpora), "Terms": read_terms(corpora, "test")}
    for name, pairs in ({"GitHub's terms": read_terms(corpora, "dev")} if dev else sets).items():
        unchecked, checked = zip(*both_modes(aligner, pairs), strict=True)
        same, plain = np.array([pair.same for pair in pairs]), nli_same(aligner, pairs)
        ours = np.array([own.verdict.same_meaning for own in checked])
        cleared = {"checked": np.array(list(map(is_cleared, checked)))}
        cleared["unchecked"] = np.array(list(map(is_cleared, unchecked)))
        missed = cleared["checked"][~same].mean()
        cleared["plain NLI"] = plain > np.quantile(plain[~same], 1 - missed)
        areas = (100 * area_under_curve(own.tolist(), same.tolist()) for own in (ours, plain))
        print(f"{name}, {(~same).sum()} changed and {same.sum()} harmless pairs")
        print("  AUC {:.1f}, of plain NLI {:.1f}".format(*areas))
        for system, own in cleared.items():
            print(f"  {system}: listed {1 - own[~same].mean():.1%}, cleared {own[same].mean():.1%}")
        sure = ours < 0.5
        print(f"  with a sure change: {sure[~same].mean():.1%}; harmless {sure[same].mean():.1%}")
        places = zip(checked, pairs, strict=True)
        if found := [is_located(own, at) for own, pair in places for at, _ in pair.places]:
            print(f"  located: {np.mean(found):.1%} of {len(found)} places")


@app.command()
def negations(path: Path, preset: str = "default", limit: int = 100) -> None:
    """Each paragraph of a licence loses one "not", or gains one."""
    pairs = []
    for text in (" ".join(own.split()) for own in path.read_text("utf-8").split("\n\n")):
        for match in re.finditer(r"(?i)\b(?:(not )|(?:may|must|shall|will|is|are) (?!no))", text):
            kept = text[: match.start()] if match[1] else text[: match.end()] + "not "
            pairs.append((text, kept + text[match.end() :]))
    pairs = random.Random(0).sample(pairs, min(limit, len(pairs)))
    verdicts = [own.verdict for own in load(preset).align_pairs(pairs, check=True)]
    listed, sure = (sum(bool(getattr(own, n)) for own in verdicts) for n in ("listed", "changes"))
    print(f"Of {len(pairs)} mutations, {listed} are listed, and {sure} as a sure change")


@app.command()
def ists(corpora: Path, preset: str = "default") -> None:
    """The relations of differently worded chunks, without a check, by what people called them."""
    aligner, found = load(preset), Counter[tuple[str, str]]()
    pairs = [p for name, own in read_splits(corpora)[2].items() if "ists" in name for p in own]
    docs = ([text.to_doc(aligner.vocab) for text in (p.source, p.target)] for p in pairs)
    for pair, alignment in zip(pairs, aligner.align_pairs(docs), strict=True):
        found.update((own.relation, alignment.relations.of(own[:2])) for own in pair.phrases)
    for gold in ("paraphrase", "related"):
        counts = {own: found[gold, own] for own in ("paraphrase", "unsure", "related")}
        shares = ", ".join(f"{own} {n / sum(counts.values()):.1%}" for own, n in counts.items())
        print(f"{sum(counts.values())} chunks labelled {gold}: {shares}")


@app.command()
def etpc(corpora: Path, preset: str = "default") -> None:
    """The plain NLI model is given each substitution, and applies it to the source."""
    aligner = load(preset)
    pairs = [pair for pair in read_etpc(corpora / "etpc")["val"] if pair.places]
    rows, edits = [], []
    for pair, modes in zip(pairs, both_modes(aligner, pairs), strict=True):
        for ((a, b), (c, d)), same in pair.places:
            rows.append([*(not raises_alarm(own, ((a, b), (c, d))) for own in modes), same])
            edits.append((pair.source, pair.source[:a] + pair.target[c:d] + pair.source[b:]))
    *ours, gold = zip(*rows, strict=True)
    plain = aligner.checker.both_ways(edits)[:, :, CONTRADICTED].max(1) < 0.5
    report("ETPC val", [*ours, plain.tolist()], gold)


@app.command()
def paws(corpora: Path, preset: str = "default", limit: int | None = None) -> None:
    aligner, pairs = load(preset), read_paws(corpora / "paws/test.tsv")[:limit]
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
def cases(path: Path, preset: str = "default") -> None:
    aligner = load(preset)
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
    aligner = load(preset)
    runs = {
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
