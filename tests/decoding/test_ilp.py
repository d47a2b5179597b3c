from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from spacy_phrasealign.aligners.decoding import ilp
from spacy_phrasealign.aligners.decoding.ilp import NONE, Problem, best_candidates, solve
from spacy_phrasealign.aligners.joint.edit_features import all_edits


def random_problem(seed, most_words=4):
    rng = np.random.default_rng(seed)
    n, m = rng.integers(1, most_words + 1, 2)
    heads = []
    for size in (n, m):
        order = rng.permutation(size)
        own = np.full(size, NONE)
        for rank in range(1, size):
            own[order[rank]] = order[rng.integers(rank)] if rng.random() < 0.9 else NONE
        heads.append(own)
    edits = all_edits(n, m, int(rng.integers(1, 4)))
    arc_scores = rng.normal(size=(n + 1, m + 1)) * 2
    return Problem(edits, rng.normal(size=len(edits)), tuple(heads), arc_scores)


def covers(problem, chosen=(), used=frozenset()):
    """Every set of phrase edits that has each word once."""
    words = [(side, w) for side in (0, 1) for w in range(len(problem.heads[side]))]
    first = next((word for word in words if word not in used), None)
    if first is None:
        yield chosen
        return
    for number, (a, b, c, d) in enumerate(problem.edits.tolist()):
        own = {(0, w) for w in range(a, b)} | {(1, w) for w in range(c, d)}
        if first in own and not own & used:
            yield from covers(problem, (*chosen, number), used | own)


def allowed_and_forced(problem, rows):
    linked = {cell for a, b, c, d in rows for cell in product(range(a, b), range(c, d))}
    single = {(a, c) for a, b, c, d in rows if b - a == d - c == 1}
    source, target = problem.heads
    return ({(i, j) for i, j in x if (source[i], target[j]) in x} for x in (linked, single))


def with_the_rest_alone(problem, paired):
    arcs = list(paired)
    for side, heads in enumerate(problem.heads):
        free = set(np.flatnonzero(heads != NONE)) - {arc[side] for arc in paired}
        arcs += [(NONE, w) if side else (w, NONE) for w in free]
    return arcs


def exhaustive_optimum(problem):
    best = -np.inf
    for chosen in covers(problem):
        allowed, forced = allowed_and_forced(problem, problem.edits[list(chosen)].tolist())
        matchings = [[]]
        for i, j in allowed:
            matchings += [[*m, (i, j)] for m in matchings if all(i != a and j != b for a, b in m)]
        for paired in (m for m in matchings if forced <= set(m)):
            arcs = sum(problem.arc_scores[arc] for arc in with_the_rest_alone(problem, paired))
            best = max(best, problem.edit_scores[list(chosen)].sum() + arcs)
    return best


def check_constraints(problem, solution):
    rows = solution.phrases.tolist()
    for side, heads in enumerate(problem.heads):
        words = [w for row in rows for w in range(*row[2 * side : 2 * side + 2])]
        assert sorted(words) == list(range(len(heads)))
        arcs = sorted(w for w in solution.arcs[:, side] if w != NONE)
        assert arcs == np.flatnonzero(heads != NONE).tolist()
    allowed, forced = allowed_and_forced(problem, rows)
    assert forced <= {(i, j) for i, j in solution.arcs if NONE not in (i, j)} <= allowed


@pytest.mark.parametrize("seed", range(60))
def test_the_optimum_is_that_of_exhaustive_search(seed):
    problem = random_problem(seed)
    solution = solve(problem)
    check_constraints(problem, solution)
    chosen = (problem.edits[:, None] == solution.phrases).all(2).any(1)
    score = problem.edit_scores[chosen].sum() + problem.arc_scores[*solution.arcs.T].sum()
    assert solution.optimal and score == pytest.approx(exhaustive_optimum(problem), abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_a_pruned_problem_keeps_the_best_and_is_feasible(seed):
    whole = random_problem(seed, 12)
    kept = best_candidates(whole, 1)
    paired = ilp.sizes_of(whole.edits).min(1) > 0
    assert kept[np.where(paired, ilp.gains_of(whole), -np.inf).argmax()]
    assert (kept & paired).sum() <= 2 * sum(map(len, whole.heads))
    problem = whole._replace(edits=whole.edits[kept], edit_scores=whole.edit_scores[kept])
    check_constraints(problem, solve(problem))


@pytest.mark.parametrize("seed", [4, 5, 7])
def test_with_no_time_the_answer_is_feasible_and_not_proven(seed):
    problem = random_problem(seed, 20)
    solution = solve(problem, time_limit=1e-9)
    check_constraints(problem, solution)
    assert not solution.optimal


def test_at_the_time_limit_the_solvers_own_best_is_returned(monkeypatch):
    problem, milp = random_problem(4, 8), ilp.milp
    best = solve(problem)

    def interrupted(*args, **kwargs):
        return SimpleNamespace(x=milp(*args, **kwargs).x, success=False)

    monkeypatch.setattr(ilp, "milp", interrupted)
    solution = solve(problem)
    assert solution.phrases.tolist() == best.phrases.tolist() and not solution.optimal
