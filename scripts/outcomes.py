"""What is listed and what is cleared among the held-out lessons, and where a doubt begins."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logit

from benchmarks.gold.meaning_metrics import area_under_curve, balanced_accuracy

from .answers import Sheet
from .lessons import REAL_DEV

logger = logging.getLogger(__name__)

Scored = Mapping[str, Sequence[tuple[Sheet, np.ndarray]]]  # with each item's chance of a change


def chances_of(scored: Sequence[tuple[Sheet, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """The chance of a change, and whether there is one: of pairs, or else of labelled places."""
    rows: list[tuple[float, float]]
    rows = [(own.max(initial=s.certain), not s.same) for s, own in scored if s.same is not None]
    rows = rows or [(own[bag.items].max(), bag.changed) for s, own in scored for bag in s.bags]
    chances, changed = np.array(rows, float).reshape(-1, 2).T
    return chances, changed > 0


def fit_slope(scored: Scored) -> float:
    """On the logits. Training leaves them surer than real revisions bear out."""
    chances, changed = chances_of([x for n in REAL_DEV for x in scored[n] if not x[0].certain])
    against = logit(chances.clip(1e-6, 1 - 1e-6)) * (1 - 2 * changed)
    best = minimize_scalar(lambda slope: np.logaddexp(0, slope * against).sum(), bounds=(0.1, 2))
    return round(float(best.x), 3)


def choose_doubt(scored: Scored, listed: float) -> float:
    """The highest threshold at which that share of the changes in real revisions is listed."""
    chances, changed = chances_of([own for name in REAL_DEV for own in scored[name]])
    return round(float(np.quantile(chances[changed], 1 - listed).clip(0.01, 0.4)), 3)


def log_outcomes(scored: Scored, doubt: float) -> None:
    logger.info("with doubts from %.3f:", doubt)
    for name, own in scored.items():
        chances, changed = chances_of(own)
        if 0 < changed.sum() < len(changed):
            figures = (
                area_under_curve(chances.tolist(), changed.tolist()),
                balanced_accuracy((chances > 0.5).tolist(), changed.tolist()),
                (chances[changed] >= doubt).mean(),
                (chances[~changed] < doubt).mean(),
            )
            line = "  %s, %d: AUC %.1f, accuracy %.1f, listed %.1f, cleared %.1f"
            logger.info(line, name, len(changed), *(100 * figure for figure in figures))
