"""`Doc._.alignment` and the Span and Token extensions, which all read one value on the Doc."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import srsly
from spacy.tokens import Doc, Span, Token

from ..alignment import Alignment, PhrasePair
from ..alignment.plain import SIDES, from_plain

_KEY = "spacy_phrasealign.alignment"
_PREDICTION = "spacy_phrasealign.prediction"


class _Held:
    """An alignment in `user_data`. Stored, copied or pickled, it turns into plain data.

    Its references run in a circle between the Docs, which the garbage collector frees.
    """

    def __init__(self, alignment: Alignment, sides: tuple[str, ...]):
        self.alignment, self.sides = alignment, sides

    def plain(self) -> dict[str, Any]:
        return self.alignment.to_json() | {"sides": list(self.sides)}

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.plain(),)


@srsly.msgpack_encoders("spacy_phrasealign")
def _encode_held(value: Any, chain: Callable[[Any], Any] | None = None) -> Any:
    if isinstance(value, _Held):
        return value.plain()
    return value if chain is None else chain(value)


def annotate_docs(alignment: Alignment) -> None:
    for doc in (alignment.source, alignment.target):
        sides = tuple(side for side in SIDES if getattr(alignment, side) is doc)
        doc.user_data[_KEY] = _Held(alignment, sides)


def set_prediction(doc: Doc, alignment: Alignment) -> None:
    """Keep the alignment of the two texts that an Example's Doc holds."""
    doc.user_data[_PREDICTION] = _Held(alignment, ())


def get_prediction(doc: Doc) -> Alignment:
    if (held := doc.user_data.get(_PREDICTION)) is None:
        raise ValueError("This Example has not been through the aligner: use nlp.evaluate().")
    return held.alignment if isinstance(held, _Held) else Alignment.from_json(held, doc.vocab)


def _doc_alignment(doc: Doc) -> Alignment | None:
    held = doc.user_data.get(_KEY)
    if isinstance(held, _Held):
        if getattr(held.alignment, held.sides[0]) is doc:
            return held.alignment
        held = held.plain()  # the user_data came from another Doc
    if not isinstance(held, Mapping) or held[held["sides"][0]] != doc.text:
        return None
    own = [doc if side in held["sides"] else None for side in SIDES]
    alignment = Alignment(from_plain(held, doc.vocab, own))
    doc.user_data[_KEY] = _Held(alignment, tuple(held["sides"]))
    return alignment


def _pair(span: Span) -> PhrasePair | None:
    alignment = _doc_alignment(span.doc)
    return alignment.project(span) if alignment else None


def _aligned_span(span: Span) -> Span | None:
    alignment = _doc_alignment(span.doc)
    return alignment.counterpart(span) if alignment else None


def _aligned_score(span: Span) -> float | None:
    return pair.score if (pair := _pair(span)) else None


def _aligned_relation(span: Span) -> str | None:
    return pair.relation if (pair := _pair(span)) else None


def _aligned_tokens(token: Token) -> list[Token]:
    alignment = _doc_alignment(token.doc)
    return alignment.linked_tokens(token) if alignment else []


_GETTERS: list[tuple[Any, str, Callable[[Any], Any]]] = [
    (Doc, "alignment", _doc_alignment),
    (Span, "aligned_span", _aligned_span),
    (Span, "aligned_score", _aligned_score),
    (Span, "aligned_relation", _aligned_relation),
    (Token, "aligned_tokens", _aligned_tokens),
]


def register_extensions() -> None:
    """Adding an aligner does this. Call it to read stored Docs without one."""
    for owner, name, getter in _GETTERS:
        if not owner.has_extension(name):
            owner.set_extension(name, getter=getter)
        elif owner.get_extension(name)[2] is not getter:
            warnings.warn(
                f"{owner.__name__}._.{name} belongs to other code and was left as it is. "
                "Use the Alignment that align() returns, or rename that extension.",
                stacklevel=2,
            )
