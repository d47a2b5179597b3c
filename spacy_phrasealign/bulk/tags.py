"""Inline tags are labels too: the source is aligned without them, and the target gets them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..alignment import Alignment
from ..alignment.tagging import Placed, place_elements
from ..formats.labelled.record import Label, Record
from ..text.inline import Element, Retagged, Untagged
from ..text.markup import tags_in
from .outcomes import Outcome


class Tags:
    """`source` is the record as it is aligned, and `cuts` are where its tokens must part.

    A target that has tags keeps them, and gets none. In CoNLL, a tag is a word like any other.
    """

    def __init__(self, source: Record, target: Record, wanted: bool):
        self.source, self._target = source, target
        is_text = wanted and "scheme" not in source.style
        own, self._theirs = tags_in([source.text, target.text]) if is_text else ([], [])
        self._untagged = Untagged(source.text, own)
        self.cuts: list[int] = []
        if own and not self._theirs:
            self._set_aside()

    def _set_aside(self) -> None:
        source, untagged = self.source, self._untagged
        text, place = untagged.text, untagged.range_of
        tokens = source.tokens and [own for own in map(place, source.tokens) if own[0] < own[1]]
        labels = [_moved(label, *place(label[:2])) for label in source.labels]
        self.source = source._replace(text=text, tokens=tokens, labels=labels)
        self.cuts = [at for at in untagged.places.values() if not text[at - 1 : at + 1].isalnum()]

    def put_in(
        self, record: Record, alignment: Alignment, min_score: float
    ) -> tuple[Record, list[Outcome]]:
        """`record` is the labelled target."""
        elements = self._untagged.elements()
        if self._theirs or not elements:
            return record, list(self._compared(elements))
        placed = _sure(place_elements(alignment.evidence, elements), min_score)
        found = {own.element.opening: own for outer in placed for own in outer.descendants()}
        outcomes = [
            Outcome.carried(_name(own), self._text(own), record.text[at.start : at.end], at.score)
            if (at := found.get(own.opening))
            else Outcome.lost(_name(own), self._text(own), "no counterpart that is sure enough")
            for own in _all(elements)
        ]
        tagged = Retagged(record.text, [tag for own in placed for tag in own.tags()])
        labels = [_moved(label, *tagged.range_of(label[:2])) for label in record.labels]
        for label in labels:
            if pieces := label.fields.get("_pieces"):
                label.fields["_pieces"] = list(map(tagged.range_of, pieces))
        tokens = tagged.tokens(record.tokens or ())
        return record._replace(text=tagged.text, tokens=tokens, labels=labels), outcomes

    def lost(self, reason: str) -> list[Outcome]:
        elements = _all(self._untagged.elements())
        return [Outcome.lost(_name(own), self._text(own), reason) for own in elements]

    def _compared(self, elements: Sequence[Element]) -> Iterator[Outcome]:
        theirs = Counter(map(_key, _all(Untagged(self._target.text, self._theirs).elements())))
        for element in _all(elements):
            name, text = _name(element), self._text(element)
            theirs[_key(element)] -= 1
            if theirs[_key(element)] >= 0:
                yield Outcome.carried(name, text)
            else:
                yield Outcome.lost(name, text, "the target has tags, but not this one")

    def _text(self, element: Element) -> str:
        return self._untagged.text[element.start : element.end].strip()


def _all(elements: Sequence[Element]) -> list[Element]:
    return [own for element in elements for own in element.descendants()]


def _key(element: Element) -> tuple[str, bool]:
    return element.opening.key(translated=True), element.closing is None


def _name(element: Element) -> str:
    return f"<{element.opening.name.split()[0]}>"


def _moved(label: Label, start: int, end: int) -> Label:
    return label._replace(start=start, end=end, fields=dict(label.fields))


def _sure(placed: Sequence[Placed], min_score: float) -> list[Placed]:
    return [
        own._replace(children=_sure(own.children, min_score))
        for own in placed
        if own.score >= min_score
    ]
