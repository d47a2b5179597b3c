"""Decode: solve a block's ILP for its phrase edits and arc edits."""

import numpy as np
from scipy.special import expit

from ...networks.scoring.types import Block, Scores
from ..blocks import Found, Part, Taken
from ..decoding.ilp import NONE, Problem, covered_pairs, gains_of, sizes_of
from .problems import EditTask, box_sums, restricted


def decode_edits(
    block: Block[Part],
    scores: Scores | None,
    taken: Taken,
    task: EditTask,
    weights: np.ndarray,
    threshold: float | None,
) -> Found:
    problem = task.problem(weights)
    confidence = _confidence(problem, weights, scores)
    links, related = (scores.links, scores.related_links) if scores else (None, None)
    refused = box_sums(taken.words, problem.edits) > 0
    paired = sizes_of(problem.edits).min(1) > 0
    for side, part in enumerate(block):  # a block's sentences may lie apart
        starts, ends = problem.edits[:, 2 * side], problem.edits[:, 2 * side + 1]
        refused |= paired & (part.positions[ends - 1] - part.positions[starts] >= ends - starts)
    if threshold is not None:
        refused |= (confidence <= threshold) & paired
        if links is not None:
            refused |= box_sums(links <= threshold, problem.edits) > 0
    edits = task.best(restricted(problem, ~refused))
    phrases = edits.phrases[sizes_of(edits.phrases).min(1) > 0]
    # All edits are in lexical order, so their numbers can be looked up.
    digits = (max(task.shape) + 1) ** np.arange(3, -1, -1)
    sure = confidence[np.searchsorted(problem.edits @ digits, phrases @ digits)]
    owner, rows, columns = covered_pairs(phrases)
    nodes = [[block.source.node_at(a, b), block.target.node_at(c, d)] for a, b, c, d in phrases]
    doubts = None if related is None else related[rows, columns]
    linked = np.stack([rows, columns], 1), sure[owner] if links is None else links[rows, columns]
    pairs = phrases, np.array(nodes, np.int64).reshape(-1, 2), sure, np.ones(len(phrases), bool)
    return Found(*pairs, *linked, doubts, edits.arcs[(edits.arcs != NONE).all(1)], edits.optimal)


def _confidence(problem: Problem, weights: np.ndarray, scores: Scores | None) -> np.ndarray:
    """Each edit's mean link probability, or else its gain squashed into 0 to 1."""
    if scores is None or scores.links is None:
        return expit(gains_of(problem) / (weights.std() + 1e-9))
    area = sizes_of(problem.edits).prod(1).clip(min=1)
    return (box_sums(scores.links, problem.edits) / area).clip(0, 1)
