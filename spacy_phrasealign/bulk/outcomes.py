"""What became of a record's labels on the way to its target."""

import json
from typing import Literal, NamedTuple

from ..formats.labelled.record import Record

Fate = Literal["carried", "changed", "lost"]


class Outcome(NamedTuple):
    """`kept`: whether the output has the label. `target` is the best guess, even for a lost one."""

    name: str
    fate: Fate
    kept: bool
    score: float
    source: str
    target: str
    reason: str

    @classmethod
    def lost(cls, name: str, source: str, reason: str) -> "Outcome":
        return cls(name, "lost", False, 0.0, source, "", reason)

    @classmethod
    def carried(cls, name: str, source: str = "", target: str = "", score: float = 1) -> "Outcome":
        return cls(name, "carried", True, score, source, target, "")


class Carried(NamedTuple):
    """A row's result. `record` is the target with the labels that it got."""

    row: int
    source: str
    record: Record
    outcomes: list[Outcome]

    @classmethod
    def from_line(cls, line: bytes) -> "Carried":
        row, source, record, outcomes = json.loads(line)
        return cls(row, source, Record.from_plain(record), [Outcome(*own) for own in outcomes])

    def to_line(self) -> bytes:
        return json.dumps(self).encode() + b"\n"
