"""A pair's whole way: analyse, group, score, decode, relate."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span
from spacy.util import minibatch

from ..alignment import Alignment
from ..alignment.analysed import AnalysedText
from ..alignment.draft import Draft
from ..analysis.deferred import deferred, read_together
from ..comparing.assembly import Assembly
from ..comparing.blocks import Found, Taken, block_of
from ..comparing.copies import pairs_of_copies
from ..comparing.groups import group
from ..comparing.unchanged import divide
from ..models.types import Block

_BLOCKS_AT_ONCE = 128


class Stages(NamedTuple):
    """What an aligner brings. `solves`: its answers are `optimal` or not. `arcs`: it pairs arcs."""

    analyse: Callable[[Sequence[Doc | Span]], Sequence[AnalysedText]]
    score: Callable[[list[Block]], Sequence[Any]]
    decode: Callable[[Block, Any, Taken], Found]
    relate: Callable[[Sequence[Draft]], list[Alignment]]
    solves: bool = False
    arcs: bool = False


def run_stages(docs: Sequence[Doc | Span], stages: Stages) -> list[Alignment]:
    """Align the first text with the second, the third with the fourth, and so on."""
    pairs = _assemble(docs, stages)
    alignments = stages.relate([pair.draft for pair in pairs])
    for pair, alignment in zip(pairs, alignments, strict=True):
        if pair.copies:
            alignment.add_pairs_later(partial(pairs_of_copies, alignment, pair.copies))
    return alignments


def drafts_of(docs: Sequence[Doc | Span], stages: Stages) -> list[Draft]:
    return [pair.draft for pair in _assemble(docs, stages)]


def _assemble(docs: Sequence[Doc | Span], stages: Stages) -> list[Assembly]:
    with deferred():
        texts = stages.analyse(docs)
    divisions = list(map(divide, texts[::2], texts[1::2]))
    changed = (division.changed(side) for division in divisions for side in (0, 1))
    texts = read_together(list(zip(texts, changed, strict=True)))
    pairs = [
        Assembly(source, target, division, stages.solves, stages.arcs)
        for source, target, division in zip(texts[::2], texts[1::2], divisions, strict=True)
    ]
    blocks = (
        (pair, block_of(pair.texts, own))
        for pair in pairs
        for own in group(pair.texts[0], pair.texts[1], pair.division)
    )
    for batch in minibatch(blocks, _BLOCKS_AT_ONCE):
        scored = stages.score([block for _, block in batch])
        for (pair, block), scores in zip(batch, scored, strict=True):
            pair.add(block, stages.decode(block, scores, pair.taken(block)))
    for pair in pairs:
        pair.finish()
    return pairs
