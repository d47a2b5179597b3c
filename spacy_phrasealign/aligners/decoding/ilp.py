"""The joint phrase and arc ILP of Thadani, Martin and White (2012), solved by HiGHS.

A phrase edit is a row of (source start, source end, target start, target end), in words. A
deletion has an empty target range, and an insertion an empty source range. An arc is named
by its dependent, and NONE stands for the missing side of a deleted or inserted arc.
"""

import time
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

NONE = -1


class Problem(NamedTuple):
    """`edits` must hold the deletion or insertion of every single word.

    heads: each source and each target word's head, or NONE.
    arc_scores: (source words + 1, target words + 1), so that NONE indexes the last of each.
    """

    edits: np.ndarray
    edit_scores: np.ndarray
    heads: tuple[np.ndarray, np.ndarray]
    arc_scores: np.ndarray


class Edits(NamedTuple):
    """A solution."""

    phrases: np.ndarray  # the chosen rows of `Problem.edits`
    arcs: np.ndarray  # rows of (source arc, target arc)
    optimal: bool

    def links(self, shape: tuple[int, ...]) -> np.ndarray:
        linked = np.zeros(shape, bool)
        linked[covered_pairs(self.phrases)[1:]] = True
        return linked


def sizes_of(edits: np.ndarray) -> np.ndarray:
    """(edits, 2): the number of words on each side."""
    return edits[:, 1::2] - edits[:, ::2]


def covered_pairs(edits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each word pair that an edit covers: the edit's number, the source and target word."""
    sizes = sizes_of(edits)
    number, offset = _enumerate(sizes.prod(1))
    down, across = np.divmod(offset, sizes[number, 1])
    return number, edits[number, 0] + down, edits[number, 2] + across


def gains_of(problem: Problem) -> np.ndarray:
    """What each edit scores above deleting and inserting its words one by one."""
    edits, sizes = problem.edits, sizes_of(problem.edits)
    gains = problem.edit_scores.astype(np.float64)
    for side, heads in enumerate(problem.heads):
        alone = (sizes[:, side] == 1) & (sizes[:, 1 - side] == 0)
        scores = np.zeros(len(heads) + 1)
        scores[edits[alone, 2 * side + 1]] = problem.edit_scores[alone]
        before = scores.cumsum()
        gains -= before[edits[:, 2 * side + 1]] - before[edits[:, 2 * side]]
    return gains


def best_candidates(problem: Problem, count: int) -> np.ndarray:
    """A mask: each word keeps its best one-word edits, and the best longer ones that it starts."""
    sizes = sizes_of(problem.edits)
    kept = sizes.min(1) == 0
    ranked = np.flatnonzero(~kept)
    ranked = ranked[np.argsort(-gains_of(problem)[ranked], kind="stable")]
    for start in (0, 2):
        groups = 2 * problem.edits[ranked, start] + (sizes[ranked].max(1) > 1)
        _, rank = _enumerate(np.bincount(groups))
        kept[ranked[np.argsort(groups, kind="stable")[rank < count]]] = True
    return kept


def solve(problem: Problem, time_limit: float = np.inf) -> Edits:
    """The best edits. Past `time_limit` seconds, the best that were found."""
    deadline = time.monotonic() + time_limit
    program = _Program(problem)
    # The relaxation is mostly integral, and far quicker than starting branch and bound.
    for integral in (False, True):
        result = milp(
            -program.scores,
            constraints=program.constraints,
            integrality=np.full(len(program.scores), integral),
            bounds=Bounds(0, 1),
            options={"time_limit": max(deadline - time.monotonic(), 0.0), "mip_rel_gap": 0.0},
        )
        feasible = result.x is not None and (result.success or integral)
        if feasible and np.abs(result.x - result.x.round()).max() < 1e-5:
            return program.solution(result.x > 0.5, bool(result.success))
    return _greedy(problem, program.arcs)


def _enumerate(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For counts [2, 3]: the owners [0, 0, 1, 1, 1] and the offsets [0, 1, 0, 1, 2]."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (counts.cumsum() - counts)[owners]


class _Program:
    """The variables are the phrase edits y, the arc edits z and the word pairs x, in order."""

    def __init__(self, problem: Problem):
        edits, heads = problem.edits, problem.heads
        n, m = map(len, heads)
        covering, rows, columns = covered_pairs(edits)
        possible = np.zeros((n + 1, m + 1), bool)
        possible[rows, columns] = True
        paired = np.argwhere(possible[:n, :m] & possible[np.ix_(*heads)])
        deleted, inserted = (np.flatnonzero(side != NONE) for side in heads)
        gone = np.stack([deleted, np.full_like(deleted, NONE)], 1)
        new = np.stack([np.full_like(inserted, NONE), inserted], 1)
        self.edits, self.arcs = edits, np.vstack([paired, gone, new])
        z = len(edits) + np.arange(len(self.arcs))
        x = len(edits) + len(z) + possible.cumsum().reshape(possible.shape) - 1
        self.scores = np.concatenate(
            [problem.edit_scores, problem.arc_scores[*self.arcs.T], np.zeros(possible.sum())]
        )
        self._terms: list[np.ndarray] = []
        self._bounds: list[np.ndarray] = []

        for side in (0, 1):  # every word is in one phrase edit, and every arc in one arc edit
            number, offset = _enumerate(sizes_of(edits)[:, side])
            self._add((1, 1), (edits[number, 2 * side] + offset, number, 1))
            present = self.arcs[:, side] != NONE
            self._add((1, 1), (self.arcs[present, side], z[present], 1))
        # A word pair is on exactly when an active phrase edit covers it.
        self._add((0, 0), (x[possible], x[possible], -1), (x[rows, columns], covering, 1))
        self._tie_arcs_to_words(problem, paired, z[: len(paired)], x)

        row, column, value = np.hstack(self._terms)
        bounds = np.vstack(self._bounds)
        matrix = coo_array((value, (row, column)), (len(bounds), len(self.scores)), float)
        self.constraints = LinearConstraint(matrix, *bounds.T)

    def solution(self, active: np.ndarray, optimal: bool) -> Edits:
        y, z, _ = np.split(active, np.cumsum([len(self.edits), len(self.arcs)]))
        return Edits(self.edits[y], self.arcs[z], optimal)

    def _tie_arcs_to_words(
        self, problem: Problem, paired: np.ndarray, z: np.ndarray, x: np.ndarray
    ) -> None:
        above = problem.heads[0][paired[:, 0]], problem.heads[1][paired[:, 1]]
        self._add((-np.inf, 0), (z, z, 1), (z, x[*paired.T], -1))
        for side in (0, 1):
            # An arc has one partner, so all its candidates under one head share a bound.
            keys = paired[:, side] * x.size + above[1 - side]
            distinct, first = np.unique(keys, return_index=True)
            self._add((-np.inf, 0), (keys, z, 1), (distinct, x[above][first], -1))
        # The converse, where both edits are one word to one word.
        single = np.flatnonzero((sizes_of(problem.edits) == 1).all(1))
        y = np.full(x.shape, NONE)
        y[*problem.edits[single, ::2].T] = single
        both = (y[*paired.T] != NONE) & (y[above] != NONE)
        z = z[both]
        self._add((-np.inf, 1), (z, z, -1), (z, y[*paired.T][both], 1), (z, y[above][both], 1))

    def _add(self, bounds: tuple[float, float], *terms: tuple[np.ndarray, np.ndarray, int]) -> None:
        """One constraint for each distinct key. A term is (keys, variables, coefficient)."""
        keys, rows = np.unique(np.concatenate([term[0] for term in terms]), return_inverse=True)
        variables = np.concatenate([term[1] for term in terms])
        values = np.concatenate([np.full(len(term[1]), term[2]) for term in terms])
        self._terms.append(np.stack([rows + sum(map(len, self._bounds)), variables, values]))
        self._bounds.append(np.tile(bounds, (len(keys), 1)))


def _greedy(problem: Problem, candidate_arcs: np.ndarray) -> Edits:
    """A feasible answer, for when the solver has none at its time limit."""
    free = [np.ones(len(side), bool) for side in problem.heads]
    chosen = []
    for number in np.argsort(-gains_of(problem), kind="stable").tolist():
        a, b, c, d = problem.edits[number]
        if free[0][a:b].all() and free[1][c:d].all():
            free[0][a:b] = free[1][c:d] = False
            chosen.append(number)
    edits = problem.edits[sorted(chosen)]
    single = {(a, c) for a, b, c, d in edits.tolist() if b - a == d - c == 1}
    source, target = problem.heads
    paired = sorted((i, j) for i, j in single if (source[i], target[j]) in single)
    used = {(i, NONE) for i, _ in paired} | {(NONE, j) for _, j in paired}
    alone = [arc for arc in map(tuple, candidate_arcs.tolist()) if NONE in arc and arc not in used]
    return Edits(edits, np.array(paired + alone, np.int64).reshape(-1, 2), False)
