"""A pair's whole way: analyse, group, score, decode, relate."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span
from spacy.util import minibatch

from ..alignment import Alignment
from ..alignment.analysed import AnalysedText
from ..alignment.draft import Draft
from ..comparing.assembly import Assembly
from ..comparing.blocks import Found, Taken, block_of
from ..comparing.groups import group
from ..models.types import Block

_BLOCKS_AT_ONCE = 128


class Stages(NamedTuple):
    """What an aligner brings. `solves`: whether its answers are `optimal` or not."""

    analyse: Callable[[Sequence[Doc | Span]], Sequence[AnalysedText]]
    score: Callable[[list[Block]], Sequence[Any]]
    decode: Callable[[Block, Any, Taken], Found]
    relate: Callable[[Sequence[Draft]], list[Alignment]]
    solves: bool = False


def run_stages(docs: Sequence[Doc | Span], stages: Stages) -> list[Alignment]:
    """Align the first text with the second, the third with the fourth, and so on."""
    return stages.relate(drafts_of(docs, stages))


def drafts_of(docs: Sequence[Doc | Span], stages: Stages) -> list[Draft]:
    texts = stages.analyse(docs)
    pairs = [Assembly(*pair, stages.solves) for pair in zip(texts[::2], texts[1::2], strict=True)]
    blocks = ((pair, block_of(pair.texts, g)) for pair in pairs for g in group(*pair.texts))
    for batch in minibatch(blocks, _BLOCKS_AT_ONCE):
        scored = stages.score([block for _, block in batch])
        for (pair, block), scores in zip(batch, scored, strict=True):
            pair.add(block, stages.decode(block, scores, pair.taken(block)))
    return [pair.draft for pair in pairs]
