"""A text with its labels, whatever file it came from. All of it is plain data."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

ENTITIES = ""  # the group of a label that is in none


class Label(NamedTuple):
    """`start` and `end` count characters. `fields` are all else, such as `kb_id`."""

    start: int
    end: int
    name: str
    group: str
    fields: dict[str, Any]


class Record(NamedTuple):
    """`fields` are the user's own, and `style` is how the file wrote it, for writing it alike.

    tokens: each one's start and end, if the file says.
    broken: the names of labels that could not be read, which `problem` explains.
    """

    line: int
    text: str
    tokens: list[tuple[int, int]] | None
    labels: list[Label]
    fields: dict[str, Any]
    style: dict[str, Any]
    problem: str = ""
    broken: tuple[str, ...] = ()

    @classmethod
    def from_plain(cls, data: list[Any]) -> "Record":
        record = cls(*data)
        return record._replace(labels=[Label(*label) for label in record.labels])

    @property
    def id(self) -> str | None:
        found = (value for key, value in self.fields.items() if key.lower() in ("id", "sent_id"))
        return next((str(value).strip() for value in found if value is not None), None)

    @property
    def overlaps(self) -> bool:
        """The same label in two groups is one."""
        return overlap({label[:3] for label in self.labels})


def overlap(ranges: Iterable[tuple]) -> bool:
    return any(first[1] > second[0] for first, second in pairwise(sorted(ranges)))


def spaced(words: Iterable[str]) -> tuple[str, list[tuple[int, int]]]:
    """Words as a text, and as its tokens."""
    text, tokens = "", []
    for word in words:
        text += " " * bool(tokens) + word
        tokens.append((len(text) - len(word), len(text)))
    return text, tokens
