"""An experiment's scores as the paper's tables, and its Figure 4."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean, median_low
from typing import Any

import numpy as np
import srsly

from spacy_phrasealign.corpora import metrics
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.corpora.phrases import alif

from .ablations import PROBES
from .agreement import agreed_pairs, human_agreement, violation_counts
from .experiments import COMPLETED, DECODERS, MAIN, THRESHOLDS
from .significance import paired_randomised_test, randomised_test, seed_interval

_METRICS = ("alir", "alip", "alif")

Systems = Mapping[str, Sequence[Mapping[str, Any]]]


def write_report(results: Path, corpus: Path, curve_of: str) -> str:
    """Write report.md and lambda.png beside the results, and return the report."""
    stored: list[Any] = [srsly.read_json(path) for path in sorted(results.glob("*.json"))]
    systems = {item["name"]: item["runs"] for item in stored}
    parts = [_scores(systems), _grid(stored), _tests(systems), _rivals(systems)]
    parts.append(_corpus_figures(systems, corpus))
    report = "\n\n".join("\n".join(part) for part in parts) + "\n"
    (results / "report.md").write_text(report, encoding="utf-8")
    _draw_curve(systems[curve_of], curve_of, results / "lambda.png")
    return report


def _table(*headings: str) -> str:
    return _row(*headings) + "\n" + "|---" * len(headings) + "|"


def _row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def _scores(systems: Systems) -> Iterator[str]:
    yield _table("Model", "Decoder", "λ", "ALIR", "ALIP", "ALIF", "ALIF over test pairs")
    for name, runs in systems.items():
        for decoder in filter(runs[0].__contains__, (*DECODERS, COMPLETED, *PROBES)):
            threshold = median_low(run[decoder]["threshold"] for run in runs)
            cells = [f"{threshold if decoder == 'threshold' else (1 + threshold) / 2:.3g}"]
            for metric in _METRICS:
                scores = [100 * run[decoder]["test"][metric] for run in runs]
                half = seed_interval(scores)
                cells.append(f"{fmean(scores):.1f}" + ("" if half is None else f" ± {half:.1f}"))
            counts = np.mean([run[decoder]["test_counts"] for run in runs], 0)
            spread = metrics.report([{"alif": row} for row in counts])["alif"]
            yield _row(
                name, decoder, *cells, f"{100 * spread['low']:.1f}–{100 * spread['high']:.1f}"
            )


def _grid(stored: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    yield _table("Model", "Setting", "ALIF on dev")
    for system in stored:
        for setting, score in system.get("grid", ()):
            values = (f"{key.rpartition('.')[2]} {value:g}" for key, value in setting.items())
            yield _row(system["name"], ", ".join(values), f"{100 * score:.1f}")


def _rivals(systems: Systems) -> Iterator[str]:
    yield _table("Gold pairs found by", "With a rival", "Without")
    for name, runs in systems.items():
        counts = np.mean([run[MAIN]["rivals"] for run in runs], 0).reshape(2, 2)
        yield _row(name, *(f"{100 * hits / max(n, 1):.1f}% of {n:.0f}" for hits, n in counts))


def _tests(systems: Systems) -> Iterator[str]:
    yield _table(
        "With cted+post", "Against", "ALIF difference", "p over seeds", "p over test pairs"
    )
    for names in combinations(systems, 2):
        runs = [[run[MAIN] for run in systems[name]] for name in names]
        first, second = ([run["test"]["alif"] for run in own] for own in runs)
        a, b = (np.mean([run["test_counts"] for run in own], 0) for own in runs)
        p_values = (
            randomised_test(first, second),
            paired_randomised_test(a, b, lambda c: alif(c)["alif"]),
        )
        difference = f"{100 * (fmean(first) - fmean(second)):+.1f}"
        yield _row(*names, difference, *("" if p is None else f"{p:.3g}" for p in p_values))


def _corpus_figures(systems: Systems, corpus: Path) -> Iterator[str]:
    def rates(counts: np.ndarray) -> list[str]:
        return [f"{100 * part / max(whole, 1):.1f}%" for part, whole in counts.reshape(2, 2)]

    yield _table("Pairs of", "Non-monotonic", "Non-familiness", "Human ALIR / ALIP / ALIF")
    for split in ("train", "dev", "test"):
        pairs = read_pairs(corpus / f"{split}.spacy")
        counts = np.sum([violation_counts(agreed_pairs(pair), pair) for pair in pairs], 0)
        human = human_agreement(pairs)
        agreement = " / ".join(f"{100 * human[m]:.1f}" for m in _METRICS) if human else ""
        yield _row(f"gold, {split}", *rates(counts), agreement)
    for name, runs in systems.items():
        counts = np.sum([run[MAIN]["violations"] for run in runs], 0)
        yield _row(f"{name}, test", *rates(counts), "")


def _draw_curve(runs: Sequence[Mapping[str, Any]], name: str, path: Path) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise ImportError("The curve needs matplotlib: pip install matplotlib") from error

    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    lambdas = [(1 + threshold) / 2 for threshold in THRESHOLDS]
    for metric, colour, marker in (("alir", "#0072b2", "o"), ("alip", "#d55e00", "s")):
        for decoder, style, words in (("cted+post", "-", "with"), ("cted", "--", "without")):
            points = [[100 * p[metric] for p in run[decoder]["dev_curve"]] for run in runs]
            label = f"{metric.upper()} {words} post-processing"
            axes.plot(lambdas, np.mean(points, 0), style + marker, color=colour, ms=3, label=label)
    axes.set(title=f"{name} with CTED, dev pairs", xlabel="λ (1 − null cost)", ylabel="%")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)
