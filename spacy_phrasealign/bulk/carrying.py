"""Carry a record's labels to its target, and say what became of each."""

import json
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from spacy.tokens import Doc, Span

from ..alignment import Alignment, PhrasePair
from ..alignment.abbreviations import abbreviated
from ..formats.labelled.docbin import doc_of
from ..formats.labelled.record import ENTITIES, Label, Record, split_at_spaces
from ..formats.pairs.reader import Row
from ..pipeline.base import Aligner
from ..text.ranges import touch
from ..text.vocabs import vocab_for
from .work import Result, Task, checksum

Fate = Literal["carried", "changed", "lost"]

# A name may lose or gain a word, or change its role, and still be that name.
_HARMLESS = frozenset({"added", "dropped", "swap"})


class Outcome(NamedTuple):
    """`kept`: whether the output has the label. `target` is the best guess, even for a lost one."""

    name: str
    fate: Fate
    kept: bool
    score: float
    source: str
    target: str
    reason: str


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


def records_of(row: Row) -> tuple[Record, Record]:
    source, target = (Record.from_plain(row.columns[side]) for side in ("source", "target"))
    return source, target


class Carrying(Task):
    """A fault in a row's labels is reported, and its target is written all the same."""

    def _done(self, row: Row, alignment: Alignment) -> Result:
        source, _ = records_of(row)
        faults = [source.problem] * bool(source.problem) + [
            f"{label.name} at {label.start}:{label.end} ({source.text[label.start : label.end]!r}) "
            'starts or ends within a token. Correct its offsets, or list the tokens as "tokens"'
            for label in source.labels
            if not alignment.source.char_span(label.start, label.end)
        ]
        faults += ["its target is empty"] * (not row.target.strip())
        return super()._done(row, alignment)._replace(problem="; ".join(faults))

    def _failed(self, row: Row, problem: str) -> Result:
        source, target = records_of(row)
        lost = [
            _lost(label.name, source.text[label.start : label.end], problem)
            for label in source.labels
        ]
        record = _labelled(source, split_at_spaces(target), [])
        carried = Carried(row.number, source.text, record, lost)
        return Result(row.line, carried.to_line(), problem, checksum(row))

    def _texts(self, aligner: Aligner, row: Row) -> Iterator[str | Doc]:
        for record, language in zip(records_of(row), self.languages, strict=True):
            record = split_at_spaces(record) if self.tokenized else record
            if record.tokens is None:
                yield self._text(aligner, record.text, language)
            else:
                yield doc_of(record, vocab_for(language or "", aligner.vocab))


def carry(row: Row, alignment: Alignment, min_score: float) -> Carried:
    source, target = records_of(row)
    spans = [alignment.source.char_span(label.start, label.end) for label in source.labels]
    labels: list[Label] = []
    outcomes = [_lost(name, "", "broken or rejected in the input") for name in source.broken]
    pairs = _projected(alignment, source.labels, spans)
    for label, span, pair in zip(source.labels, spans, pairs, strict=True):
        if pair is None:
            why = "no counterpart" if span else "it cuts a token"
            outcomes.append(_lost(label.name, source.text[label.start : label.end], why))
            continue
        kind = _change(alignment, pair)
        fate: Fate = "lost" if pair.score < min_score else "changed" if kind else "carried"
        kept = fate == "carried" or (fate == "changed" and alignment.verdict is None)
        reason = "its score is too low" if fate == "lost" else kind
        outcomes.append(
            Outcome(label.name, fate, kept, pair.score, pair.source.text, pair.target.text, reason)
        )
        labels += [label._replace(start=pair.target.start_char, end=pair.target.end_char)] * kept
    tokens = [(token.idx, token.idx + len(token)) for token in alignment.target]
    labels.sort(key=lambda own: own[:2])
    record = _labelled(source, target._replace(tokens=tokens), labels)
    return Carried(row.number, source.text, record, outcomes)


def _labelled(source: Record, target: Record, labels: list[Label]) -> Record:
    """The target's own fields win, but the id keeps the source's type."""
    own = {k: v for k, v in target.fields.items() if str(source.fields.get(k)) != str(v)}
    return Record(
        source.line, target.text, target.tokens, labels, source.fields | own, source.style
    )


def _lost(name: str, text: str, reason: str) -> Outcome:
    return Outcome(name, "lost", False, 0.0, text, "", reason)


def _projected(
    alignment: Alignment, labels: Sequence[Label], spans: Sequence[Span | None]
) -> list[PhrasePair | None]:
    """Labels that overlap may overlap again, so they go in layers, the entities first."""
    layers: list[tuple[set[int], dict[tuple[int, int], Span]]] = []
    in_order = sorted(zip(labels, spans, strict=True), key=lambda own: own[0].group != ENTITIES)
    for key, span in {(s.start, s.end): s for _, s in in_order if s}.items():
        layer = next((own for own in layers if own[0].isdisjoint(range(*key))), None)
        if layer is None:
            layers.append(layer := (set(), {}))
        layer[0].update(range(*key))
        layer[1][key] = span
    pairs = {
        key: pair
        for _, layer in layers
        for key, pair in zip(layer, alignment.project_spans(layer.values()), strict=True)
    }
    return [pairs[span.start, span.end] if span else None for span in spans]


def _change(alignment: Alignment, pair: PhrasePair) -> str:
    """The kind of change in its value, or nothing."""
    differences, (source, target) = alignment.relations.differences, alignment.texts
    own, theirs = (range(span.start, span.end) for span in (pair.source, pair.target))
    spelt = {token for _, token in abbreviated(source, own, target, theirs)}
    # "Man Utd" and "WHO" are the same names, but "Niger" is no short form of "Nigeria".
    shortened = spelt.issuperset(theirs) and max(len(own), len(theirs)) > 1
    if pair.relation != "related" or shortened:
        return ""
    place = (own.start, own.stop), (theirs.start, theirs.stop)
    kinds = (
        found.kind
        for found in differences or ()
        if found.is_change and found.kind not in _HARMLESS and touch(found.ranges, place)
    )
    return next(kinds, "")
