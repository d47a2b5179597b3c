"""A text with its labels, whatever file it came from. All of it is plain data."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

ENTITIES = ""  # the group of a label that is in none
# The likeliest first. Beside its paraphrase, a "text" is the original.
TEXT_KEYS = "paraphrase translation target text sentence data content".split()
ID_KEYS = "id sent_id sentence_id text_id source_id idx index doc_id".split()


class Label(NamedTuple):
    """`start` and `end` count characters. `fields` are all else, such as `kb_id`.

    Two fields are ours: `_was`, its offsets in the source, and `_pieces`, those of all its pieces.
    """

    start: int
    end: int
    name: str
    group: str
    fields: dict[str, Any]


class Record(NamedTuple):
    """`fields` are the user's own, and `style` is how the file wrote it, for writing it alike.

    tokens: each one's start and end, if the file says.
    broken: the names of labels that were rejected, or that `problem` says cannot be read.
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
        return self._first(ID_KEYS)

    @property
    def source_id(self) -> str | None:
        """Of a target, which may have an id of its own too."""
        return self._first(["source_id", *ID_KEYS])

    def place_of(self, label: Label) -> dict[str, Any]:
        """What Prodigy says of a span besides its offsets."""
        first, end = (bisect_left(self.tokens or [], at, key=itemgetter(0)) for at in label[:2])
        written = self.text[label.start : label.end]
        return {"text": written, "token_start": first, "token_end": end - 1}

    def _first(self, keys: list[str]) -> str | None:
        found = (value for own in keys for key, value in self.fields.items() if key.lower() == own)
        return next((plain_number(value) for value in found if value is not None), None)


def plain_number(value: Any) -> str:
    """As text. pandas and spreadsheets write 7 as 7.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", str(value).strip())


def overlap(ranges: Iterable[tuple]) -> bool:
    return any(first[1] > second[0] for first, second in pairwise(sorted(ranges)))


def spaced(words: Iterable[str]) -> tuple[str, list[tuple[int, int]]]:
    """Words as a text, and as its tokens."""
    words = list(words)
    ends = list(accumulate(len(word) + 1 for word in words))
    return " ".join(words), [
        (end - 1 - len(w), end - 1) for w, end in zip(words, ends, strict=True)
    ]


def split_at_spaces(record: Record) -> Record:
    """Unless it has tokens. A no-break space is part of its token."""
    found = [match.span() for match in re.finditer(r"[^ \t\r\n]+", record.text)]
    return record if record.tokens is not None else record._replace(tokens=found)
