"""A block as a problem for the ILP: to align it, to find its nearest gold, and to learn from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from ...errors import MissingParseError
from ...networks.scoring.types import Block, Scores
from ..blocks import Part
from ..decoding.ilp import NONE, Edits, Problem, best_candidates, sizes_of, solve
from .arc_features import Arcs, arc_features, category_of
from .edit_features import N_EDIT_FEATURES, Evidence, all_edits, edit_features, gather_evidence

_EDITS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Search:
    """max_length: words on a side of an edit. candidates: see `best_candidates`; None keeps all."""

    max_length: int
    candidates: int | None
    time_limit: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and value <= 0:
                raise ValueError(f"{name} must be above 0; got {value}.")


def check_parsed(doc: Doc) -> None:
    if len(doc) and not doc.has_annotation("DEP"):
        raise MissingParseError(
            f"The Doc {doc.text[:40]!r} has no dependency parse, which joint_aligner needs. Load "
            "a pipeline with a parser, such as en_core_web_sm, or set arcs=false in its config "
            "(--no-arcs on the command line)."
        )


def arcs_among(doc: Doc | None, tokens: np.ndarray) -> Arcs:
    """The arcs between these tokens, or none without a Doc."""
    if doc is None:
        return Arcs(np.full(len(tokens), NONE), np.zeros(len(tokens), np.int64))
    position = {token: word for word, token in enumerate(tokens.tolist())}
    heads = [NONE if (head := doc[i].head.i) == i else position.get(head, NONE) for i in position]
    return Arcs(np.array(heads), np.array([category_of(doc[i].dep_) for i in position]))


@dataclass(frozen=True, eq=False)
class EditTask:
    evidence: Evidence
    arcs: tuple[Arcs, Arcs]
    search: Search

    @classmethod
    def of(
        cls, block: Block[Part], scores: Scores | None, search: Search, arcs: bool
    ) -> "EditTask":
        """`scores` are the default model's, which the classic features do without."""
        source, target = (arcs_among(p.text.doc if arcs else None, p.tokens) for p in block)
        return cls(
            gather_evidence(block, scores.links if scores else None), (source, target), search
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.arcs[0].heads), len(self.arcs[1].heads)

    @cached_property
    def _arc_features(self) -> np.ndarray:
        return arc_features(*self.arcs)

    def problem(self, weights: np.ndarray) -> Problem:
        edits = all_edits(*self.shape, self.search.max_length)
        scores = [
            edit_features(self.evidence, edits[start : start + _EDITS_AT_ONCE])
            @ weights[:N_EDIT_FEATURES]
            for start in range(0, len(edits), _EDITS_AT_ONCE)
        ]
        heads = self.arcs[0].heads, self.arcs[1].heads
        arc_scores = self._arc_features @ weights[N_EDIT_FEATURES:]
        return Problem(edits, np.concatenate(scores), heads, arc_scores)

    def best(self, problem: Problem) -> Edits:
        if self.search.candidates is not None:
            problem = restricted(problem, best_candidates(problem, self.search.candidates))
        return solve(problem, self.search.time_limit)

    def features(self, edits: Edits) -> np.ndarray:
        phrases = edit_features(self.evidence, edits.phrases).sum(0)
        return np.concatenate([phrases, self._arc_features[*edits.arcs.T].sum(0)])

    def nearest(self, links: np.ndarray) -> Edits:
        """The edits whose word pairs differ least from `links`, with as many arc pairs as go."""
        edits = all_edits(*self.shape, self.search.max_length)
        # Ties go to the fewer links. Arcs weigh too little to buy a link.
        scores = box_sums(np.where(links, 1.0, -1.001), edits)
        arc_scores = np.pad(np.full(self.shape, 1e-5), (0, 1))
        problem = Problem(edits, scores, (self.arcs[0].heads, self.arcs[1].heads), arc_scores)
        return solve(restricted(problem, (scores > 0) | (sizes_of(edits).sum(1) == 1)))


def restricted(problem: Problem, kept: np.ndarray) -> Problem:
    return problem._replace(edits=problem.edits[kept], edit_scores=problem.edit_scores[kept])


def box_sums(cells: np.ndarray, edits: np.ndarray) -> np.ndarray:
    """The sum of the cells that each edit covers."""
    table = np.pad(cells.cumsum(0, np.float64).cumsum(1), (1, 0))
    a, b, c, d = edits.T
    return table[b, d] - table[a, d] - table[b, c] + table[a, c]
