"""Relations between labels. doccano names their ends by id, and Prodigy by offsets or by tokens."""

from collections.abc import Sequence
from typing import Any

from ...text.ranges import Range
from .record import Label, Record, plain_number

_ENDS = "head", "child"


def relations_in(fields: dict[str, Any]) -> list[Any]:
    return own if isinstance(own := fields.get("relations"), list) else []


def name_of(relation: Any) -> str:
    own = relation if isinstance(relation, dict) else {}
    return f"{own.get('label') or own.get('type') or '?'} (relation)"


def with_spans(
    fields: dict[str, Any], labels: Sequence[Label], tokens: Sequence[Range]
) -> dict[str, Any]:
    """Ends that are only the number of a token get that token's span too.

    tokens: as the file counts them, blank ones included.
    """
    are_counted = tokens or any("token_end" in label.fields for label in labels)

    def completed(relation: Any) -> Any:
        for end in _ENDS if isinstance(relation, dict) else ():
            number = plain_number(relation.get(end))
            if number.isdecimal() and not relation.get(f"{end}_span"):
                relation = relation | {f"{end}_span": _span_at(int(number), labels, tokens)}
        return relation

    relations = relations_in(fields) if are_counted else []
    return fields | {"relations": list(map(completed, relations))} if relations else fields


def renewed_fields(record: Record) -> dict[str, Any]:
    """A target's, with the relations that it can have."""
    if not relations_in(record.fields):
        return record.fields
    return record.fields | {"relations": list(filter(None, renewed_relations(record)))}


def renewed_relations(record: Record) -> list[dict[str, Any] | None]:
    """Each as it is in this target, or None unless both of its ends were carried."""
    ids = {plain_number(label.fields["id"]) for label in record.labels if "id" in label.fields}
    moved = {str(label.fields.get("_was")): label for label in record.labels}

    def renewed(relation: Any) -> dict[str, Any] | None:
        if not isinstance(relation, dict):
            return None
        if not any(f"{end}_span" in relation for end in _ENDS):
            keys = ("from_id", "to_id") if "from_id" in relation else _ENDS
            return relation if ids >= {plain_number(relation.get(key)) for key in keys} else None
        for end in _ENDS:
            span = own if isinstance(own := relation.get(f"{end}_span"), dict) else {}
            if not (label := moved.get(str([span.get("start"), span.get("end")]))):
                return None
            fresh = {"start": label.start, "end": label.end} | record.place_of(label)
            span = {key: fresh.get(key, value) for key, value in span.items()}
            relation = relation | {end: fresh["token_end"], f"{end}_span": span}
        return relation

    return list(map(renewed, relations_in(record.fields)))


def _span_at(token: int, labels: Sequence[Label], tokens: Sequence[Range]) -> dict[str, Any]:
    """Of the labels on it, the one that ends soonest: Prodigy names a span by its last token."""

    def has_it(label: Label) -> bool:
        first, last = (label.fields.get(key) for key in ("token_start", "token_end"))
        if isinstance(first, int) and isinstance(last, int):
            return first <= token <= last
        return token < len(tokens) and label.start <= tokens[token][0] < label.end

    label = min(filter(has_it, labels), key=lambda own: (own.end, -own.start), default=None)
    if label is None:
        return {}
    start, end = label.fields.get("_was", label[:2])
    return {"start": start, "end": end, "label": label.name}
