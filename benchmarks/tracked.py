"""Tracked changes: whether pandoc gets both versions back, and LibreOffice opens the file.

Usage: python benchmarks/tracked.py CORPORA [--check] [--keep FOLDER]
"""

import csv
import re
import subprocess
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from spacy_phrasealign.cli.choice import Choice
from spacy_phrasealign.errors import PhraseAlignError
from spacy_phrasealign.formats.documents.reader import read_versions
from spacy_phrasealign.formats.tracked.writer import write_tracked
from spacy_phrasealign.pipeline.batches import structured, text_in


def words(path: Path, changes: str, *options: str) -> list[str]:
    command = ["pandoc", f"--track-changes={changes}", "--to=plain", "--wrap=none", *options, path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return re.findall(r"\w+", done.stdout)


def outcome_of(path: Path, old: Path, new: Path, scratch: Path) -> str:
    """pandoc 2 leaves out every tracked equation. Those pairs are counted apart."""

    def comes_back(*options: str) -> bool:
        return all(
            words(path, changes, *options) == words(version, "accept", *options)
            for changes, version in (("reject", old), ("accept", new))
        )

    if comes_back():
        return "both versions"
    (without := scratch / "without.lua").write_text("function Math() return {} end")
    return "both versions but for equations" if comes_back(f"--lua-filter={without}") else "wrong"


def opened(paths: list[Path], folder: Path) -> int:
    """How many of them LibreOffice makes a PDF of."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, *paths]
    subprocess.run(command, capture_output=True, check=True)
    return sum((folder / f"{path.stem}.pdf").exists() for path in paths)


def main(corpora: Path, check: bool = False, keep: Path | None = None) -> None:
    """CORPORA has docx/pairs.tsv, whose columns `old` and `new` name files beside it."""
    with (corpora / "docx" / "pairs.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    aligner, outcomes, written = Choice().load(), Counter(), []
    with TemporaryDirectory() as scratch:
        for number, row in enumerate(rows, 1):
            old, new = (corpora / "docx" / row[side] for side in ("old", "new"))
            path = (keep or Path(scratch)) / f"{number}.docx"
            try:
                pair = (
                    structured(aligner, text_in(None, own.text, aligner.nlp), own.blocks)
                    for own in read_versions([old, new])
                )
                alignment = aligner.align(*pair, annotate=False, check=check)
                notes = write_tracked(path, alignment, (old, new))
            except PhraseAlignError as error:
                outcome, notes = "refused", [str(error)]
            else:
                written.append(path)
                outcome = outcome_of(path, old, new, Path(scratch))
            outcomes[outcome] += 1
            if notes or outcome != "both versions":
                print(number, old.name, new.name, outcome, *notes, sep="\t", flush=True)
        print(f"Of {len(rows)} pairs:", ", ".join(f"{n} {what}" for what, n in outcomes.items()))
        print(f"LibreOffice opens {opened(written, Path(scratch))} of {len(written)} files.")


if __name__ == "__main__":
    typer.run(main)
