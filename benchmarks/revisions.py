"""Real revisions: the borders of edits, which sentences correspond, and what unchanged text costs.

Usage: python benchmarks/revisions.py {edits,sentences,unchanged} CORPORA
"""

import subprocess
import sys
import time
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import spacy
import typer

from spacy_phrasealign.alignment.rows import Ranges
from spacy_phrasealign.corpora.revisions import Revision, read_arxivedits, read_plaba
from spacy_phrasealign.evaluation.revisions import (
    Tally,
    edit_ranges,
    joined,
    tally_edits,
    tally_sentences,
)
from spacy_phrasealign.pipeline.phrase_aligner import PhraseAligner
from spacy_phrasealign.training.edits import align_revisions

app = typer.Typer(add_completion=False)
PLABA_TEST = 60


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


@app.command()
def sentences(corpora: Path, preset: str = "default", dev: bool = False) -> None:
    """On PLABA's last abstracts; with --dev, on as many before them."""
    rewrites = read_plaba(corpora / "plaba/data.json")
    rewrites = rewrites[-2 * PLABA_TEST : -PLABA_TEST] if dev else rewrites[-PLABA_TEST:]
    aligner = PhraseAligner(spacy.blank("en"), preset=preset)
    alignments = aligner.align_pairs((tuple(map(joined, own)) for own in rewrites), batch_size=8)
    pairs = zip(alignments, rewrites, strict=True)
    print(preset, Tally.total(tally_sentences(alignment, *own) for alignment, own in pairs))


@app.command()
def unchanged(corpora: Path, words: int = 5000, runs: int = 3) -> None:
    """`phrasealign diff` on a long text with two words changed, and on one sentence, in turn."""
    paragraphs = [joined(own.source) for own in read_plaba(corpora / "plaba/data.json")]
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
