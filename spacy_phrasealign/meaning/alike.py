"""Figures that two languages write alike, such as a telephone number, but read differently."""

import re
from collections.abc import Iterator, Sequence

from ..lang.values import DASH, Characters, Value

_GROUP = r"[A-Za-z]*\d[\dA-Za-z]*"
_FIGURES = re.compile(
    rf"(?<![\dA-Za-z])(?:\+|{DASH})?\(?{_GROUP}(?:(?:[,.:/]|\)? ?(?:{DASH} ?)?\(?){_GROUP})*+"
)
# As written, "1.234" is another amount in German than in English.
_AMOUNT = re.compile(r"\W*\d{1,3}[.,]\d{3}(?:[.,]\d+)?[A-Za-z]*")


def written_alike(
    texts: Sequence[str], values: Sequence[Sequence[Value]]
) -> Iterator[tuple[Characters, Characters]]:
    """Not those that both read as the same values, since their units are yet to be compared."""
    waiting: dict[str, list[Characters]] = {}
    for key, place in reversed(list(_figures(texts[1]))):
        waiting.setdefault(key, []).append(place)
    for key, place in _figures(texts[0]):
        if waiting.get(key):
            places = place, waiting[key].pop()
            old, new = (
                [value for value in own if overlaps(value, at)]
                for own, at in zip(values, places, strict=True)
            )
            is_whole = all(
                start <= value.characters[0] and value.characters[1] <= end
                for own, (start, end) in zip((old, new), places, strict=True)
                for value in own
            )
            if is_whole and [own.fields for own in old] != [own.fields for own in new]:
                yield places


def overlaps(value: Value, place: Characters) -> bool:
    return value.characters[0] < place[1] and place[0] < value.characters[1]


def _figures(text: str) -> Iterator[tuple[str, Characters]]:
    """Each country groups the digits of an international number in its own way."""
    for match in _FIGURES.finditer(text):
        if not _AMOUNT.fullmatch(match[0]):
            is_dialled = re.fullmatch(rf"\+(?:[ ()]*{DASH}? ?\d){{8,}}", match[0])
            yield re.sub(r"[^+\d]", "", match[0]) if is_dialled else match[0], match.span()
