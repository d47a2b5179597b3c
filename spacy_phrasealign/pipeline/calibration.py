"""After training: make scores mean what they say, and choose the thresholds, on dev pairs."""

import logging
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import logit

from ..aligners.phrase.model import Thresholds
from ..corpora.counts import count_pair, right_pairs
from ..corpora.gold import GoldPair
from ..corpora.metrics import compute_metrics
from ..networks.scoring.default import LinkPhraseScorer
from .gold import gold_docs
from .phrase_aligner import PhraseAligner

logger = logging.getLogger(__name__)

_CANDIDATE_THRESHOLD = 0.2
_GRID = (0.25, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7)


def calibrate(aligner: PhraseAligner, pairs: Sequence[GoldPair]) -> None:
    """Platt scaling, fitted to the pairs and links that a low threshold lets through."""
    network = aligner.model.network
    pairs = [pair for pair in pairs if pair.kind == "links"]
    if not isinstance(network, LinkPhraseScorer) or not pairs:
        return
    network.calibration.copy_(torch.tensor([1.0, 0.0, 1.0, 0.0]))
    phrases: list[tuple[float, bool]] = []
    links: list[tuple[float, bool]] = []
    aligned = aligner.align_pairs(gold_docs(aligner, pairs), threshold=_CANDIDATE_THRESHOLD)
    for alignment, gold in zip(aligned, pairs, strict=True):
        allowed, _ = right_pairs(alignment, gold)
        phrases += [(row.score, row.ranges in allowed) for row in alignment.index.pairs]
        links += [(row.score, row.tokens in gold.links) for row in alignment.index.links]
    network.calibration.copy_(torch.cat([platt_line(phrases), platt_line(links)]))
    logger.info("slope and offset for pairs, then links: %s", network.calibration.tolist())


def tune_thresholds(
    aligner: PhraseAligner, pairs: Sequence[GoldPair], grid: Sequence[float] = _GRID
) -> dict[float, dict[str, dict[str, float]]]:
    """Store the thresholds with the best mean F1 over the corpora. Returns every score."""
    docs = list(gold_docs(aligner, pairs))
    curve = {}
    for threshold in grid:
        rows: dict[str, list] = {}
        for alignment, gold in zip(
            aligner.align_pairs(docs, threshold=threshold), pairs, strict=True
        ):
            rows.setdefault(gold.corpus, []).append(count_pair(alignment, gold))
        curve[threshold] = {corpus: compute_metrics(counts) for corpus, counts in rows.items()}

    def best(*names: str) -> float:
        found = [n for n in names if any(n in scores for scores in curve[grid[0]].values())]
        if not found:
            return grid[len(grid) // 2]
        return max(
            grid, key=lambda t: fmean(m[found[0]] for m in curve[t].values() if found[0] in m)
        )

    aligner.model.trained_thresholds = Thresholds(best("phrase_f", "chunk_f"), best("word_f"))
    logger.info("%s", aligner.model.trained_thresholds)
    return curve


def platt_line(samples: list[tuple[float, bool]]) -> torch.Tensor:
    """The slope and offset on the logit that best predict the outcomes."""
    scores, outcomes = np.array(samples, np.float64).reshape(-1, 2).T
    logits, unchanged = logit(scores.clip(1e-6, 1 - 1e-6)), np.array([1.0, 0.0])

    def loss(line: np.ndarray) -> float:
        misfit = np.logaddexp(0, (1 - 2 * outcomes) * (logits * line[0] + line[1])).sum()
        return misfit + 10 * np.square(line - unchanged).sum()  # for a tiny dev set

    return torch.from_numpy(minimize(loss, unchanged).x).float()
