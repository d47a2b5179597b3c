"""A pair's whole way: outline, set aside, read, propose, score, decode, match, judge."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from functools import partial
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..aligners.assembly import Assembly
from ..aligners.blocks import Found, Taken, block_of
from ..aligners.copies import pairs_of_copies
from ..alignment import Alignment
from ..alignment.draft import Draft
from ..alignment.rows import PairRow
from ..analysis.analyzer import Need
from ..networks.scoring.types import Block
from ..sentences.evidence import narrowed
from ..sentences.proposals import propose
from ..sentences.unchanged import divide
from ..text.analysed import AnalysedText, Texts, canonical_order
from ..text.ranges import Range, Ranges

_BLOCKS_AT_ONCE = 128
# Past this, a pair gives up vectors as it is scored. With the default, they are 6 KB a word.
_MAX_WORDS_KEPT = 40_000

Read = Callable[[Sequence[Need]], list[AnalysedText]]


class Stages(NamedTuple):
    """What an aligner brings.

    solves: its answers are `optimal` or not. arcs: it pairs arcs. checks: it gives a verdict.
    """

    outline: Callable[[Sequence[Doc | Span]], Sequence[AnalysedText]]
    read: Read
    release: Callable[[AnalysedText, Sequence[Range]], None]
    score: Callable[[list[Block]], Sequence[Any]]
    decode: Callable[[Block, Any, Taken], Found]
    judge: Callable[[Sequence[Draft]], list[Alignment]]
    solves: bool = False
    arcs: bool = False
    checks: bool = False


def run_stages(docs: Sequence[Doc | Span], stages: Stages) -> list[Alignment]:
    """Align the first text with the second, the third with the fourth, and so on."""
    pairs = assemble(docs, stages)
    for pair in pairs:
        pair.finish(stages.arcs, stages.checks)
    drafts = [pair.draft for pair in pairs]
    # A long sentence is judged and shown whole, though some of its windows were set aside.
    needs = [need for draft in drafts for need in _to_judge(draft)]
    for draft, texts in zip(drafts, _in_twos(stages.read(needs)), strict=True):
        draft.texts = texts
    alignments = stages.judge(drafts)
    for pair, alignment in zip(pairs, alignments, strict=True):
        if pair.copies or any(text.unparsed for text in pair.texts):
            alignment.parse_rest = partial(_parse_rest, stages.read, pair.copies)
    return alignments


def assemble(docs: Sequence[Doc | Span], stages: Stages) -> list[Assembly]:
    """All that the scorer finds, before it is decided which sentences correspond."""
    outlined = _in_twos(stages.outline(docs))
    orders = [canonical_order(*pair) for pair in outlined]
    ordered = [text for pair, order in zip(outlined, orders, strict=True) for text in pair[order]]
    divisions = [narrowed(pair, divide(pair)) for pair in _in_twos(ordered)]
    changed = (division.changed(side) for division in divisions for side in (0, 1))
    texts = _in_twos(stages.read(list(zip(ordered, changed, strict=True))))
    pairs = [Assembly(*own, stages.solves) for own in zip(texts, orders, divisions, strict=True)]
    todo = [(pair, own) for pair in pairs for own in propose(pair.texts, pair.division)]
    long = [p for p in pairs if sum(map(len, _all_vectors(p))) > _MAX_WORDS_KEPT]
    while todo:
        batch, todo = todo[:_BLOCKS_AT_ONCE], todo[_BLOCKS_AT_ONCE:]
        blocks = [block_of(pair.texts, own) for pair, own in batch]
        for (pair, _), block, scores in zip(batch, blocks, stages.score(blocks), strict=True):
            pair.add(block, stages.decode(block, scores, pair.taken(block)))
        for pair in long:
            for side, text in enumerate(pair.texts):
                stages.release(text, [r for p, own in todo if p is pair for r in own[side]])
    return pairs


def _all_vectors(pair: Assembly) -> Iterator[Sized]:
    return (own for text in pair.texts for own in text.vectors.values())


def _to_judge(draft: Draft) -> Iterator[Need]:
    groups = list(map(draft.sentences_of, filter(draft.is_reworded, draft.groups)))
    for side, text in enumerate(draft.texts):
        ranges = [text.words.word_range(*own) for group in groups for own in group[side]]
        yield _need(text, set(text.words.segments_in(ranges)).difference(text.vectors))


def _need(text: AnalysedText, segments: Iterable[int]) -> Need:
    bounds = text.words.segment_bounds
    return text, [(bounds[n], bounds[n + 1]) for n in sorted(segments)]


def _parse_rest(
    read: Read, copies: Sequence[Ranges], alignment: Alignment
) -> tuple[Texts, list[PairRow]]:
    source, target = read([_need(text, text.unparsed) for text in alignment.texts])
    return (source, target), list(pairs_of_copies(alignment, (source, target), copies))


def _in_twos(texts: Sequence[AnalysedText]) -> list[Texts]:
    return list(zip(texts[::2], texts[1::2], strict=True))
