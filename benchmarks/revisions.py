"""Real revisions: the borders of edits, which sentences correspond, and what unchanged text costs.

Usage: python benchmarks/revisions.py {edits,sentences,exchanges,unchanged} CORPORA
"""

import random
import re
import subprocess
import sys
import time
from difflib import SequenceMatcher
from itertools import islice, product
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import spacy
import typer
from gold import versions
from gold.revision_metrics import (
    Tally,
    connected,
    edit_ranges,
    left_alone,
    tally_edits,
    tally_sentences,
)
from gold.revisions import Revision, align_revisions, read_arxivedits, read_plaba

from spacy_phrasealign.pipeline.phrase_aligner import PhraseAligner
from spacy_phrasealign.text.ranges import Link, Ranges

app = typer.Typer(add_completion=False)
# The best on ArgRewrite's training drafts.
MIN_OVERLAP = 0.5
LICENCES = Path("/usr/share/common-licenses")


def difflib_edits(revision: Revision) -> set[Ranges]:
    opcodes = SequenceMatcher(None, revision.source, revision.target, autojunk=False).get_opcodes()
    return {
        ((a, b) if a < b else (0, 0), (c, d) if c < d else (0, 0))
        for tag, a, b, c, d in opcodes
        if tag != "equal"
    }


@app.command()
def edits(corpora: Path, preset: str = "default") -> None:
    revisions = read_arxivedits(corpora / "arxivedits/dev.json")
    alignments = align_revisions(PhraseAligner(spacy.blank("en"), preset=preset), revisions)
    systems = {
        preset: [edit_ranges(alignment.edits()) for alignment in alignments],
        "difflib": map(difflib_edits, revisions),
    }
    for name, found in systems.items():
        print(name, Tally.total(map(tally_edits, found, (own.alternatives for own in revisions))))


def by_overlap(gold: versions.Versions) -> set[Link]:
    """The baseline: one to one, best first, by the share of words in common."""
    old, new = ([set(re.findall(r"\w+", part.lower())) for part in own] for own in gold[:2])
    ranked = sorted(
        (-2 * len(old[i] & new[j]) / max(len(old[i]) + len(new[j]), 1), abs(i - j), i, j)
        for i, j in product(range(len(old)), range(len(new)))
    )
    found: dict[int, int] = {}
    for overlap, _, i, j in ranked:
        if -overlap >= MIN_OVERLAP and i not in found and j not in found.values():
            found[i] = j
    return set(found.items())


def couples_by(preset: str, golds: list[versions.Versions]) -> dict[str, list[set[Link]]]:
    aligner = spacy.blank("en").add_pipe("phrase_aligner", config={"preset": preset})
    alignments = aligner.align_pairs((own.texts for own in golds), batch_size=8)
    return {
        preset: list(map(connected, alignments, golds)),
        "overlap": list(map(by_overlap, golds)),
    }


@app.command()
def sentences(corpora: Path, preset: str = "default", dev: bool = False) -> None:
    """On ArgRewrite's and PLABA's test splits. --dev takes the former's training drafts."""
    essays = versions.read_essays(corpora, "train" if dev else "test")
    abstracts = versions.read_abstracts(corpora, "dev" if dev else "test")
    for corpus, golds in (("ArgRewrite", essays), ("PLABA", abstracts)):
        for name, found in couples_by(preset, golds).items():
            pairs = list(zip(found, golds, strict=True))
            for kind, identical in (("all couples", True), ("revised couples", False)):
                tally = Tally.total(tally_sentences(*own, identical) for own in pairs)
                print(f"{corpus}, {name}, {kind}: {tally}")
            alone = [flag for own in pairs for flag in left_alone(*own)]
            print(f"{corpus}, {name}: {100 * fmean(alone):.1f}% of {len(alone)} stay alone")


@app.command()
def exchanges(corpora: Path, preset: str = "default", dev: bool = False, trials: int = 200) -> None:
    """A contract or licence loses a sentence and gains another of its own. Do they stay apart?"""
    files = versions.contract_files(corpora, "dev" if dev else "test")
    files += [] if dev else [LICENCES / name for name in ("GPL-3", "MPL-2.0")]
    rng, each = random.Random(0), trials // len(files)
    clauses = map(versions.read_clauses, files)
    golds = [gold for own in clauses for gold in islice(versions.exchanges(own, rng), each)]
    for name, found in couples_by(preset, golds).items():
        apart = [all(left_alone(*own)) for own in zip(found, golds, strict=True)]
        print(f"{name}: {100 * fmean(apart):.1f}% of {len(apart)} apart")


@app.command()
def unchanged(corpora: Path, words: int = 5000, runs: int = 3) -> None:
    """`phrasealign diff` on a long text with two words changed, and on one sentence, in turn."""
    paragraphs = [" ".join(own.source) for own in read_plaba(corpora / "plaba/data.json")]
    long = " ".join("\n\n".join(paragraphs).split(" ")[:words])
    texts = {"one sentence": "We studied patients with cramps.", f"{words:,} words": long}
    seconds: dict[str, list[float]] = {name: [] for name in texts}
    with TemporaryDirectory() as folder:
        old, new = Path(folder, "old.txt"), Path(folder, "new.txt")
        for name, text in [*texts.items()] * runs:
            old.write_text(text, "utf-8")
            changed = text.replace(" patients ", " people ", 1)
            new.write_text(" without ".join(changed.rsplit(" with ", 1)), "utf-8")
            start = time.perf_counter()
            command = [sys.executable, "-m", "spacy_phrasealign", "diff", old, new]
            subprocess.run(command, check=True, capture_output=True)
            seconds[name].append(time.perf_counter() - start)
    base = median(seconds["one sentence"])
    for name, own in seconds.items():
        print(f"{name}: {median(own):.1f} s, {median(own) / base:.2f}x")


if __name__ == "__main__":
    app()
