"""Tell a tree that we made from the user's own, and whether it still fits its Doc."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from spacy.tokens import Doc, SpanGroup

from ..errors import FormatError
from .ranges import runs_of
from .tree import Bracket
from .vocabs import lasting_span
from .words import Words

STAMP_VERSION = 1
# For a part of a tree. It fits no Doc, so the Doc is parsed when it is next aligned.
PARTIAL = {"format_version": STAMP_VERSION, "tokenization": ""}

# `Doc.from_docs` and `Doc.to_json` drop a group's `attrs`, and keep its spans' `kb_id`.
_SEAL = "phrasealign:"
_SEAL_DIGITS = 3  # few, since every distinct seal stays in the vocab


def stamped_group(
    doc: Doc, key: str, words: Words, parser: str, brackets: Iterable[Bracket], whole: bool
) -> SpanGroup:
    """`brackets` are in words, outer first."""
    in_tokens = [(*words.token_range(start, end), label) for start, end, label in brackets]
    spans = [
        lasting_span(doc, (start, end), label, "" if number else _seal(tree))
        for tree in _trees(in_tokens)
        for number, (start, end, label) in enumerate(tree)
    ]
    attrs = _stamp(words, parser) if whole else PARTIAL | {"flat": True}
    return SpanGroup(doc, name=key, attrs=attrs, spans=spans)


def is_stamped(group: SpanGroup) -> bool:
    return "tokenization" in group.attrs


def is_outdated(group: SpanGroup, words: Words, parser: str) -> bool:
    """Never for the user's tree. Ours is outdated if it lost its stamp, or has flat sentences."""
    if not is_stamped(group) or group.attrs.get("flat"):
        return _is_sealed(group)
    FormatError.check_version("This tree has", group.attrs.get("format_version"), STAMP_VERSION)
    return not _stamp(words, parser).items() <= group.attrs.items()


def _stamp(words: Words, parser: str) -> dict[str, Any]:
    shape = repr((words.forms, words.tokens.tolist(), words.sentence_bounds))
    return {
        "format_version": STAMP_VERSION,
        "parser": parser,
        "tokenization": hashlib.sha256(shape.encode()).hexdigest()[:16],
    }


def _is_sealed(group: SpanGroup) -> bool:
    """Whether each sentence's tree is as we made it. One that was edited is the user's."""
    try:
        spans = list(group)
    except IndexError:  # retokenized: reading the tree will say so
        return False
    seals = [span.kb_id_ for span in spans if span.kb_id]
    brackets = [(span.start, span.end, span.label_) for span in spans if seals]
    return bool(seals) and seals == list(map(_seal, _trees(brackets)))


def _trees(brackets: Iterable[Bracket]) -> list[list[Bracket]]:
    return runs_of(brackets, lambda tree, bracket: bracket[0] < tree[0][1])


def _seal(tree: Sequence[Bracket]) -> str:
    shift = tree[0][0]
    shape = repr([(int(start - shift), int(end - shift), label) for start, end, label in tree])
    return _SEAL + hashlib.sha256(shape.encode()).hexdigest()[:_SEAL_DIGITS]
