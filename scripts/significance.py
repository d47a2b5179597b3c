"""Intervals over seeds, and randomised tests of a difference."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import stats


def seed_interval(scores: Sequence[float]) -> float | None:
    """Half the width of the mean's 95% interval (Student's t), or None for a single run."""
    if len(scores) < 2:
        return None
    return float(stats.t.ppf(0.975, len(scores) - 1) * stats.sem(scores))


def randomised_test(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The paper's test: the two-sided p of the difference between two sets of runs' means."""
    if min(len(first), len(second)) < 2:
        return None
    result = stats.permutation_test(
        (first, second), lambda a, b, axis: a.mean(axis) - b.mean(axis), rng=0
    )
    return float(result.pvalue)


def paired_randomised_test(
    first: np.ndarray, second: np.ndarray, metric: Callable[[np.ndarray], float], rounds: int = 2000
) -> float:
    """The two-sided p from swapping two systems' rows of counts, one row a test pair."""
    a, b = first.sum(0), second.sum(0)
    observed = abs(metric(a) - metric(b))
    shifts = np.random.default_rng(0).integers(2, size=(rounds, len(first))) @ (second - first)
    as_large = sum(
        abs(metric(a + shift) - metric(b - shift)) >= observed - 1e-12 for shift in shifts
    )
    return (as_large + 1) / (rounds + 1)
