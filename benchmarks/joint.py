"""The joint aligner on Edinburgh's test pairs: the poster's table, and what the solver costs.

Usage: python benchmarks/joint.py {table,solver} --help
"""

import time
from itertools import combinations
from pathlib import Path
from statistics import fmean, median

import numpy as np
import spacy
import typer
from scipy.stats import wilcoxon

from spacy_phrasealign.aligners.joint import problems
from spacy_phrasealign.corpora.counts import Counts
from spacy_phrasealign.corpora.formats import read_pairs, read_predictions
from spacy_phrasealign.corpora.metrics import compute_metrics
from spacy_phrasealign.pipeline.gold import count_aligner, count_links

app = typer.Typer(add_completion=False)
COLUMNS = [(links, metric) for metric in ("word", "dependency") for links in ("sure", "possible")]
HEADINGS = "Tokens, sure | Tokens, sure+possible | Arcs, sure | Arcs, sure+possible |"


def pair_f1(rows: list[Counts], metric: str) -> np.ndarray:
    precision, recall, _ = np.array([row[metric] for row in rows]).T
    return 2 * precision * recall / (precision + recall).clip(min=1e-9)


@app.command()
def table(corpus: Path, trained: Path, meteor: Path, cache: Path | None = None) -> None:
    """Token and dependency F1, and Wilcoxon's signed-rank test on each pair's F1."""
    counts: dict[str, dict[str, list[Counts]]] = {}
    for links in ("sure", "possible"):
        pairs = read_pairs(corpus / links / "test.spacy")
        for name in ("phrases", "arcs"):
            aligner = spacy.load(trained / f"classic-{name}-{links}/model-last").pipeline[0][1]
            aligner.initialize(cache=cache)
            if links not in counts.setdefault("Meteor", {}):
                found = read_predictions(meteor, pairs)
                counts["Meteor"][links] = count_links(aligner, pairs, found)
            counts.setdefault(f"classic, {name}", {})[links] = count_aligner(aligner, pairs)
    classic = list(counts)
    for name, factory, config in [
        ("bundled, phrases", "joint_aligner", {"arcs": False}),
        ("bundled, arcs", "joint_aligner", {}),
        ("phrase_aligner", "phrase_aligner", {}),
    ]:
        aligner = spacy.blank("en").add_pipe(factory, config=config)
        aligner.initialize(cache=cache)
        counts[name] = {"possible": count_aligner(aligner, pairs)}
    print("| F1 |", HEADINGS, "\n" + "|---" * 5 + "|")
    for name, own in counts.items():
        cells = [
            f"{100 * compute_metrics(own[links])[f'{metric}_f']:.1f}" if links in own else ""
            for links, metric in COLUMNS
        ]
        print(f"| {name} |", " | ".join(cells), "|")
    for a, b in [*combinations(classic, 2), ("bundled, phrases", "bundled, arcs")]:
        cells = [
            f"{wilcoxon(*(pair_f1(counts[x][links], metric) for x in (a, b))).pvalue:.1g}"
            if links in counts[a]
            else ""
            for links, metric in COLUMNS
        ]
        print(f"| p: {a} against {b} |", " | ".join(cells), "|")


@app.command()
def solver(corpus: Path, cache: Path | None = None) -> None:
    """For each amount of pruning: token F1, the solver's time, and the share proven optimal."""
    pairs, solve = read_pairs(corpus), problems.solve
    runs: list[tuple[float, bool]] = []

    def timed(*args: object) -> object:
        start = time.perf_counter()
        solution = solve(*args)
        runs.append((time.perf_counter() - start, solution.optimal))
        return solution

    problems.solve = timed
    print(
        "| `candidates` | Token F1 | Median ms | Slowest ms | Proven optimal |\n" + "|---" * 5 + "|"
    )
    for candidates in (1, 3, None):
        aligner = spacy.blank("en").add_pipe("joint_aligner", config={"candidates": candidates})
        aligner.initialize(cache=cache)
        runs.clear()
        score = compute_metrics(count_aligner(aligner, pairs))["word_f"]
        seconds, optimal = zip(*runs, strict=True)
        print(
            f"| {candidates} | {100 * score:.2f} | {1000 * median(seconds):.1f} | "
            f"{1000 * max(seconds):.0f} | {fmean(optimal):.1%} |"
        )


if __name__ == "__main__":
    app()
