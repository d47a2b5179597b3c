"""This checkout against a release, in turns, each time in a fresh process.

Usage: pip install --no-deps --target RELEASE git+file://$PWD@32ef73e pycld2
       python benchmarks/release.py RELEASE CORPORA GPL-3.txt
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
from speed import WARM_UP, in_fresh_process, processor, read_corpus, seconds, word_f1

HERE = Path(__file__).resolve().parent
# It uses only documented names, so that any release can run it.
ALIGN = f"""
import json, sys, time, spacy
from speed import peak_megabytes, spaced_links
aligner = spacy.blank("en").add_pipe("phrase_aligner", config={{"preset": sys.argv[1]}})
pairs = json.load(sys.stdin)
aligner.align(*{WARM_UP})
start = time.perf_counter()
alignments = list(aligner.align_pairs(pairs))
taken = time.perf_counter() - start
is_one = len(pairs) == 1
links = [list(spaced_links(own)) for own in alignments if not is_one]
is_one and alignments[0].edits()
json.dump([taken, peak_megabytes(), links], sys.stdout)
"""

Figures = dict[str, float]


def python(package: Path, *arguments: Any, given: str = "") -> str:
    path = {"PYTHONPATH": os.pathsep.join(map(str, (package.resolve(), HERE)))}
    command = [sys.executable, "-P", *map(str, arguments)]
    return subprocess.run(
        command, input=given, env=os.environ | path, check=True, capture_output=True, text=True
    ).stdout


def command_time(package: Path, *arguments: Any) -> float:
    return seconds(python, package, "-m", "spacy_phrasealign", *arguments)[0]


def raw_pairs(corpus: Path, preset: str, package: Path) -> Figures:
    pairs, gold = in_fresh_process(read_corpus, corpus)
    taken, _, links = json.loads(python(package, "-c", ALIGN, preset, given=json.dumps(pairs)))
    return {
        f"`{preset}`: raw pairs a second": len(pairs) / taken,
        f"`{preset}`: word F1": word_f1([map(tuple, own) for own in links], gold),
    }


def contract(folder: Path, package: Path) -> Figures:
    taken = command_time(package, "diff", "--check", folder / "1.1.md", folder / "2.0.md")
    return {"`diff --check` on the contract, s": taken}


def small_edit(licence: Path, package: Path) -> Figures:
    text = licence.read_text(encoding="utf-8")
    with TemporaryDirectory() as folder:
        new = Path(folder, "new.txt")
        changed = text.replace("three years", "five years").replace("30 days", "90 days")
        new.write_text(changed, encoding="utf-8")
        whole = command_time(package, "diff", licence, new)
    first = command_time(package, "text", *WARM_UP)
    return {"First answer, s": first, "`diff` on the GPL, in first answers": whole / first}


def long_text(corpus: Path, words: int, package: Path) -> Figures:
    pairs = in_fresh_process(read_corpus, corpus)[0]
    texts = [" ".join(" ".join(side).split()[:words]) for side in zip(*pairs, strict=True)]
    taken, peak, _ = json.loads(python(package, "-c", ALIGN, "default", given=json.dumps([texts])))
    return {f"{words:,} reworded words, s": taken, f"{words:,} reworded words, peak MB": peak}


def main(
    release: Path,
    corpora: Path,
    licence: Path,
    only: Annotated[list[str] | None, typer.Option(help="Such as fast, or contract.")] = None,
    split: str = "test",
    rounds: int = 3,
) -> None:
    pairs = corpora / f"multimwa/mtref-{split}.tsv"
    tasks: dict[str, tuple[Callable[[Path], Figures], int]] = {
        "default": (partial(raw_pairs, pairs, "default"), rounds),
        "fast": (partial(raw_pairs, pairs, "fast"), rounds),
        "contract": (partial(contract, corpora / "terms/commonpaper-csa"), rounds),
        "edit": (partial(small_edit, licence), 3 * rounds),
        "long": (partial(long_text, corpora / "multimwa/wiki-train.tsv", 50_000), 1),
    }
    packages = release, HERE.parent
    for package in packages:  # downloads and compiling are not to be timed
        command_time(package, "text", "--check", *WARM_UP)
    print(f"| {processor()} | Release | Now | Ratio |\n|---|---|---|---|")
    for task, count in map(tasks.__getitem__, only or tasks):
        runs = [list(map(task, packages)) for _ in range(count)]
        for name in runs[0][0]:
            old, new = (median(own[name] for own in side) for side in zip(*runs, strict=True))
            print(f"| {name} | {old:.2f} | {new:.2f} | {new / old:.2f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
