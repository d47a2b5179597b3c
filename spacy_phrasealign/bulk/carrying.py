"""Carry a record's labels to its target, and say what became of each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..alignment import Alignment
from ..alignment.abbreviations import abbreviated
from ..alignment.pieces import two_pieces
from ..formats.labelled.docbin import doc_of
from ..formats.labelled.record import ENTITIES, Label, Record, split_at_spaces
from ..formats.labelled.relations import name_of, relations_in, renewed_relations
from ..formats.pairs.reader import Row
from ..pipeline.base import Aligner
from ..pipeline.batches import texts_in
from ..text.limits import check_characters
from ..text.ranges import Range, touch
from ..text.vocabs import vocab_for
from .outcomes import Carried, Fate, Outcome
from .outputs import Output
from .tags import Tags
from .work import Result, Task, checksum

# A name may lose or gain a word, or change its role, and still be that name.
_HARMLESS = frozenset({"added", "dropped", "swap"})


class _Counterpart(NamedTuple):
    """`pieces` are tokens, and the main one is first. `change` is the kind of change, if any."""

    pieces: list[Range]
    score: float
    change: str


class Labelled(Output):
    """A line for each row, from which `finish` is to write the file."""

    min_score: float
    tags: bool
    spooled = True

    def encode(self, row: Row, alignment: Alignment) -> bytes:
        return carry(row, alignment, self.min_score, self.tags).to_line()


class Carrying(Task):
    """A fault in a row's labels is reported, and its target still gets the others."""

    def _done(self, row: Row, alignment: Alignment) -> Result:
        source, _ = records_of(row)
        faults = [source.problem] * bool(source.problem) + [
            f"{label.name} at {label.start}:{label.end} ({source.text[label.start : label.end]!r}) "
            'starts or ends within a token. Correct its offsets, or list the tokens as "tokens"'
            for label, aligned in zip(source.labels, self._tags(row).source.labels, strict=True)
            if not alignment.source.char_span(aligned.start, aligned.end)
        ]
        faults += ["its target is empty"] * (not row.target.strip())
        return super()._done(row, alignment)._replace(problem="; ".join(faults))

    def _failed(self, row: Row, problem: str) -> Result:
        source, target = records_of(row)
        record = _labelled(source, split_at_spaces(target), [])
        lost = [Outcome.lost(x.name, source.text[x.start : x.end], problem) for x in source.labels]
        lost += [*_broken(source), *self._tags(row).lost(problem), *_of_relations(record)]
        carried = Carried(row.number, source.text, record, lost)
        return Result(row.line, carried.to_line(), problem, checksum(row))

    def _texts(self, aligner: Aligner, row: Row) -> Sequence[str | Doc]:
        tags, texts = self._tags(row), list[str | Doc]()
        for record, language in zip((tags.source, records_of(row)[1]), self.languages, strict=True):
            check_characters(record.text)
            record = split_at_spaces(record) if self.tokenized else record
            vocab = vocab_for(language or "", aligner.vocab)
            texts.append(record.text if record.tokens is None else doc_of(record, vocab))
        borders = {at for label in tags.source.labels for at in label[:2]}
        return texts_in(self.languages, texts, aligner.nlp, borders, tags.cuts)

    def _tags(self, row: Row) -> Tags:
        assert isinstance(self.output, Labelled)
        return Tags(*records_of(row), wanted=self.output.tags)


def records_of(row: Row) -> tuple[Record, Record]:
    source, target = (Record.from_plain(row.columns[side]) for side in ("source", "target"))
    return source, target


def carry(row: Row, alignment: Alignment, min_score: float, with_tags: bool) -> Carried:
    source, target = records_of(row)
    tags = Tags(source, target, with_tags)
    spans = [alignment.source.char_span(label.start, label.end) for label in tags.source.labels]
    labels, outcomes = list[Label](), _broken(source)
    projected = _projected(alignment, source.labels, spans)
    for label, span, found in zip(source.labels, spans, projected, strict=True):
        written = source.text[label.start : label.end]
        if found is None:
            why = "no counterpart" if span else "it cuts a token"
            outcomes.append(Outcome.lost(label.name, written, why))
            continue
        fate: Fate = "lost" if found.score < min_score else "changed" if found.change else "carried"
        kept = fate == "carried" or (fate == "changed" and alignment.verdict is None)
        reason = "its score is too low" if fate == "lost" else found.change
        places = list(map(alignment.texts[1].characters, found.pieces))
        theirs = " … ".join(target.text[start:end] for start, end in sorted(places))
        outcomes.append(Outcome(label.name, fate, kept, found.score, written, theirs, reason))
        labels += _at(label, places) if kept else ()
    tokens = [(token.idx, token.idx + len(token)) for token in alignment.target]
    labels.sort(key=lambda own: own[:2])
    record = _labelled(source, target._replace(tokens=tokens), labels)
    record, of_tags = tags.put_in(record, alignment, min_score)
    return Carried(row.number, source.text, record, [*outcomes, *of_tags, *_of_relations(record)])


def _at(label: Label, places: Sequence[Range]) -> Iterator[Label]:
    """Only the main piece has the id and the old offsets, by which relations name it."""
    pieces = {"_pieces": sorted(places)} if places[1:] else {}
    main = {"_was": list(label[:2])} | label.fields | pieces
    other = {key: value for key, value in main.items() if key not in ("id", "_was")}
    for (start, end), fields in zip(places, (main, other), strict=False):
        yield label._replace(start=start, end=end, fields=fields)


def _labelled(source: Record, target: Record, labels: list[Label]) -> Record:
    """The target's own fields win, but the id keeps the source's type."""
    own = {k: v for k, v in target.fields.items() if str(source.fields.get(k)) != str(v)}
    return Record(
        source.line, target.text, target.tokens, labels, source.fields | own, source.style
    )


def _broken(source: Record) -> list[Outcome]:
    return [Outcome.lost(name, "", "broken or rejected in the input") for name in source.broken]


def _of_relations(record: Record) -> list[Outcome]:
    reason = "one of its ends is no label that was carried"
    return [
        Outcome.carried(name_of(old)) if new else Outcome.lost(name_of(old), "", reason)
        for old, new in zip(relations_in(record.fields), renewed_relations(record), strict=True)
    ]


def _projected(
    alignment: Alignment, labels: Sequence[Label], spans: Sequence[Span | None]
) -> list[_Counterpart | None]:
    """Labels that overlap may overlap again, so they go in layers, the entities first."""
    layers: list[tuple[set[int], dict[Range, Span]]] = []
    in_order = sorted(zip(labels, spans, strict=True), key=lambda own: own[0].group != ENTITIES)
    for key, span in {(s.start, s.end): s for _, s in in_order if s}.items():
        layer = next((own for own in layers if own[0].isdisjoint(range(*key))), None)
        if layer is None:
            layers.append(layer := (set(), {}))
        layer[0].update(range(*key))
        layer[1][key] = span
    found = {
        key: counterpart
        for _, layer in layers
        for key, counterpart in zip(layer, counterparts(alignment, [*layer.values()]), strict=True)
    }
    return [found[span.start, span.end] if span else None for span in spans]


def counterparts(alignment: Alignment, spans: Sequence[Span]) -> Iterator[_Counterpart | None]:
    """Of spans that do not overlap. No two of their pieces do."""
    pairs = alignment.project_spans(spans)
    taken = {token.i for pair in pairs if pair for token in pair.target}
    for span, pair in zip(spans, pairs, strict=True):
        whole = (pair.target.start, pair.target.end) if pair else None
        taken.difference_update(range(*whole) if whole else ())
        found = two_pieces(alignment.evidence, (span.start, span.end), whole, taken)
        if not found and pair and whole:
            found = [whole], pair.score
        taken.update(token for piece in (found[0] if found else ()) for token in range(*piece))
        yield found and _Counterpart(*found, _change(alignment, span, found[0]))


def _change(alignment: Alignment, span: Span, pieces: Sequence[Range]) -> str:
    """The kind of change in its value, or nothing."""
    differences, (source, target) = alignment.relations.differences, alignment.texts
    own, theirs = range(span.start, span.end), range(*pieces[0])
    spelt = {token for _, token in abbreviated(source, own, target, theirs)}
    # "Man Utd" and "WHO" are the same names, but "Niger" is no short form of "Nigeria".
    if spelt.issuperset(theirs) and max(len(own), len(theirs)) > 1:
        return ""
    places = [((span.start, span.end), piece) for piece in pieces]
    kinds = (
        found.kind
        for place in places
        if alignment.relations.of(place) == "related"
        for found in differences or ()
        if found.is_change and found.kind not in _HARMLESS and touch(found.ranges, place)
    )
    return next(kinds, "")
