"""Metrics from the counts of many pairs, with bootstrap intervals."""

from collections.abc import Sequence

import numpy as np

from .counts import Counts
from .phrases import alif

_SAMPLES = 1000


def compute_metrics(rows: Sequence[Counts]) -> dict[str, float]:
    return _from_totals({name: table.sum(0) for name, table in _tables(rows).items()})


def report(rows: Sequence[Counts]) -> dict[str, dict[str, float]]:
    """Each metric's `value`, and the `low` and `high` end of a 95% interval from resampling."""
    tables, rng = _tables(rows), np.random.default_rng(0)
    drawn: dict[str, list[float]] = {}
    for _ in range(_SAMPLES):
        times = np.bincount(rng.integers(len(rows), size=len(rows)), minlength=len(rows))
        for name, value in _from_totals({n: times @ t for n, t in tables.items()}).items():
            drawn.setdefault(name, []).append(value)
    scores = {}
    for name, value in compute_metrics(rows).items():
        low, high = np.quantile(drawn[name], [0.025, 0.975]).tolist()
        scores[name] = {"value": value, "low": low, "high": high}
    return scores


def _tables(rows: Sequence[Counts]) -> dict[str, np.ndarray]:
    zeros = {name: np.zeros_like(values) for row in rows for name, values in row.items()}
    return {name: np.stack([row.get(name, zero) for row in rows]) for name, zero in zeros.items()}


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def _prf(name: str, precision: float, recall: float) -> dict[str, float]:
    f1 = _ratio(2 * precision * recall, precision + recall)
    return {f"{name}_p": precision, f"{name}_r": recall, f"{name}_f": f1}


def _from_totals(totals: Counts) -> dict[str, float]:
    metrics: dict[str, float] = {}
    if "linked" in totals and not totals["linked"][2]:  # no gold links: unrelated pairs
        return {"words_linked": _ratio(*totals["linked"][:2])}
    for name in ("word", "sure", "dependency"):
        if name in totals:
            precision, recall, pairs = totals[name]
            metrics |= _prf(name, _ratio(precision, pairs), _ratio(recall, pairs))
    for name in ("phrase", "chunk"):
        if name in totals:
            metrics |= _prf(name, _ratio(*totals[name][:2]), _ratio(*totals[name][2:]))
    if "error" in totals:
        metrics["aer"] = 1 - _ratio(*totals["error"])
    if "alif" in totals:
        metrics |= alif(totals["alif"])
    if "relation" in totals:
        right, related, judged = totals["relation"]
        metrics["relation_accuracy"] = _ratio(right, judged)
        metrics["relation_majority"] = _ratio(max(related, judged - related), judged)
    for name in ("link", "phrase"):
        if (bins := totals.get(f"{name}_bins")) is not None:
            metrics[f"{name}_calibration_error"] = _ratio(np.abs(bins[:-1]).sum(), bins[-1])
    return metrics
