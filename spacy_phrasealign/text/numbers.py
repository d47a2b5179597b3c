"""The numbers of sections and items: how they are written, and whether they count."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..lang.lexicon import by_word

# The words that stand before a number, such as "Sec.", each with the one that it is a form of.
LABELS = by_word("labels")
LABEL = "|".join(sorted(map(re.escape, LABELS), key=len, reverse=True))

_PART = re.compile(r"\d{1,3}(?!\d)|[A-Za-z]+")
_NUMBER = re.compile(
    rf"(?:(?P<label>(?i:{LABEL}))\.?(?![A-Za-z])\s*)?(?P<open>\(?)"
    r"(?P<parts>(?:\d+|[A-Za-z]|[ivxl]+|[IVXL]+)(?:\.\d+)*)(?P<close>\)?)[.:]?"
)
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_MAX_STEP = 2  # a clause may have been struck without renumbering


class Number(NamedTuple):
    """Numbers of one list have one `style`. "Article 2.1" has a `label` and two `parts`."""

    label: str
    parts: tuple[str, ...]
    values: tuple[int, ...]
    style: str

    @property
    def is_of_clause(self) -> bool:
        """Whether the paragraphs that follow go on with it, as they do not with an item (a)."""
        return self.label not in ("table", "figure") and bool(self.label or self.style[-1] == "1")

    def follows(self, other: "Number") -> bool:
        return (
            self.style == other.style
            and self.values[:-1] == other.values[:-1]
            and 0 < self.values[-1] - other.values[-1] <= _MAX_STEP
        )

    def opens_part_after(self, other: "Number") -> bool:
        """As 3.1 does after 3 and after 2.4."""
        *section, last = self.values
        before = list(other.values[: len(section)])
        if not section or last > 1 or len(before) < len(section):
            return False
        return section in (before, [*before[:-1], before[-1] + 1])


def parts_of(number: str) -> tuple[str, ...]:
    """("2", "1", "a") of "2.1(a)"."""
    return tuple(part.lstrip("0") or "0" for part in _PART.findall(number))


def read_numbers(written: Sequence[str]) -> list[Number | None]:
    """A text's numbers, in order, since only that tells whether "(i)" comes after "(h)"."""
    found: list[Number | None] = []
    latest: dict[str, Number] = {}
    for own in written:
        readings = _readings(own)
        going_on = (n for n in readings if n.style in latest and n.follows(latest[n.style]))
        number = next(going_on, readings[0] if readings else None)
        found.append(number)
        if number:
            latest[number.style] = number
    return found


def in_sequence(numbers: Sequence[Number | None]) -> set[int]:
    """Those that start a list, or count on from or to another. Any other is a price or a year."""
    fitting: set[int] = set()
    earlier: dict[str, dict[tuple[int, ...], int]] = {}  # by style, then values, the latest last
    for n, number in enumerate(numbers):
        if number is None:
            continue
        *section, last = number.values
        if set(number.values) == {1}:
            fitting.add(n)
        alike = earlier.setdefault(number.style, {})
        rivals = [alike.get((*section, last - step)) for step in range(1, _MAX_STEP + 1)]
        rivals += [next(reversed(own.values())) for own in earlier.values() if own]
        for m in rivals:
            other = None if m is None else numbers[m]
            if (
                m is not None
                and other
                and (number.follows(other) or number.opens_part_after(other))
            ):
                fitting.update((m, n))
        alike.pop(number.values, None)
        alike[number.values] = n
    return fitting


def _readings(written: str) -> list[Number]:
    """The likelier first."""
    if not (match := _NUMBER.fullmatch(written)):
        return []
    label, (first, *rest) = (
        LABELS.get((match["label"] or "").lower(), ""),
        match["parts"].split("."),
    )
    kinds = {"1": int(first[:9])} if first.isdecimal() else {}
    if set(first.lower()) <= _ROMAN.keys():
        kinds["I" if first.isupper() else "i"] = _roman(first.lower())
    if first.isalpha() and len(first) == 1:
        kinds["A" if first.isupper() else "a"] = ord(first.lower()) - ord("a") + 1
    shape = f"{label}{match['open']}{match['close']}{'.' * len(rest)}"
    return [
        Number(label, parts_of(match["parts"]), (value, *(int(n[:9]) for n in rest)), shape + kind)
        for kind, value in kinds.items()
    ]


def _roman(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))
