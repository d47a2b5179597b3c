"""Solve the ILP for each of a pair's blocks, and collect the edits into one Alignment."""

import numpy as np
from scipy.special import expit

from ..alignment import Alignment
from ..alignment.rows import PairRow, Relation
from ..decoding.ilp import NONE, Problem, covered_pairs, gains_of, sizes_of
from ..models.surface import known_differences, lost_negations
from ..models.types import Scores
from .assembly import Assembly
from .base import Prepared
from .blocks import PlacedBlock
from .edit_problems import EditTask, box_sums, restricted


class EditAssembly(Assembly):
    def __init__(self, source: Prepared, target: Prepared, swapped: bool):
        super().__init__(source, target, swapped)
        self._arcs: list[tuple[int, int]] = []
        self._optimal = True

    def add(
        self,
        placed: PlacedBlock,
        task: EditTask,
        weights: np.ndarray,
        scores: Scores | None,
        threshold: float | None,
    ) -> None:
        """`scores` are the default model's, which the classic features do without."""
        problem = task.problem(weights)
        confidence = _confidence(problem, weights, scores)
        refused = box_sums(self._taken(placed), problem.edits) > 0
        paired = sizes_of(problem.edits).min(1) > 0
        for side, placement in enumerate(placed.sides):  # a block's sentences may lie apart
            starts, ends = problem.edits[:, 2 * side], problem.edits[:, 2 * side + 1]
            refused |= paired & (
                placement.words[ends - 1] - placement.words[starts] >= ends - starts
            )
        if threshold is not None:
            refused |= (confidence <= threshold) & paired
            if scores is not None and scores.links is not None:
                refused |= box_sums(scores.links <= threshold, problem.edits) > 0
        edits = task.best(restricted(problem, ~refused))
        phrases = edits.phrases[sizes_of(edits.phrases).min(1) > 0]
        # All edits are in lexical order, so their numbers can be looked up.
        digits = (max(task.shape) + 1) ** np.arange(3, -1, -1)
        sure = confidence[np.searchsorted(problem.edits @ digits, phrases @ digits)]

        source, target = (side.words for side in placed.block)
        differs = known_differences(source, target)
        if scores is not None and scores.related_links is not None:
            differs |= scores.related_links > 0.5
        owner, rows, columns = covered_pairs(phrases)
        links = scores.links if scores else None
        link_scores = sure[owner] if links is None else links[rows, columns]
        related = differs[rows, columns] & np.array(
            [source[i] != target[j] for i, j in zip(rows, columns, strict=True)], bool
        )
        linked = np.stack([rows, columns], 1)
        related |= lost_negations(source, target, linked)
        self._add_links(placed, linked, link_scores, related)
        for number, (a, b, c, d) in enumerate(phrases.tolist()):
            relation: Relation = "related" if related[owner == number].any() else "paraphrase"
            relation = "identical" if source[a:b] == target[c:d] else relation
            self._add_pair(placed, ((a, b), (c, d)), float(sure[number]), relation)
        self._arcs += self._token_pairs(placed, edits.arcs[(edits.arcs != NONE).all(1)])
        self._optimal &= edits.optimal

    def alignment(self) -> Alignment:
        source, target = self._texts[self._order]
        return Alignment((source, target), self._pairs, self._links, self._arcs, self._optimal)

    def _add_pair(
        self,
        placed: PlacedBlock,
        words: tuple[tuple[int, int], ...],
        score: float,
        relation: Relation,
    ) -> None:
        ranges, labels = [], []
        for text, placement, (start, end) in zip(self._texts, placed.sides, words, strict=True):
            tree, own = placement.side.tree, placement.words
            nodes = np.flatnonzero((tree.starts == start) & (tree.ends == end))
            ranges.append(text.words.token_range(own[start], own[end - 1] + 1))
            labels.append(tree.labels[nodes[-1]] if len(nodes) else "")
        (s, t), (s_label, t_label) = ranges[self._order], labels[self._order]
        self._pairs.append(PairRow((s, t), (s_label, t_label), score, True, relation))


def _confidence(problem: Problem, weights: np.ndarray, scores: Scores | None) -> np.ndarray:
    """Each edit's mean link probability, or else its gain squashed into 0 to 1."""
    if scores is None or scores.links is None:
        return expit(gains_of(problem) / (weights.std() + 1e-9))
    area = sizes_of(problem.edits).prod(1).clip(min=1)
    return (box_sums(scores.links, problem.edits) / area).clip(0, 1)
