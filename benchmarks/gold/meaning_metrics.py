"""Metrics for verdicts and relations. docs/results.md defines them."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from scipy.stats import mannwhitneyu
from spacy.tokens import Span

from spacy_phrasealign.alignment import Alignment

from .judged import Characters

_NO_ALARM = ("added", "dropped", "broader", "narrower")


def balanced_accuracy(found: Sequence[bool], gold: Sequence[bool]) -> float:
    """The mean of the recalls on both labels."""
    return fmean(
        fmean(a == b for a, b in zip(found, gold, strict=True) if b == label) for label in set(gold)
    )


def area_under_curve(scores: Sequence[float], gold: Sequence[bool]) -> float:
    yes, no = ([s for s, g in zip(scores, gold, strict=True) if g == own] for own in (True, False))
    return float(mannwhitneyu(yes, no).statistic) / len(yes) / len(no)


def character_f1(
    found: Iterable[Iterable[Characters]], gold: Iterable[Iterable[Characters]]
) -> float:
    """Summed over the texts."""
    ours, theirs = (
        {(n, at) for n, places in enumerate(texts) for place in places for at in range(*place)}
        for texts in (found, gold)
    )
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def says_the_same(alignment: Alignment) -> bool:
    """By the verdict, or without one by the relation of the two whole texts."""
    if alignment.verdict is not None:
        return alignment.verdict.same_meaning >= 0.5
    return alignment.relations.of([text.extent for text in alignment.texts]) != "related"


def is_cleared(alignment: Alignment) -> bool:
    """Whether it has neither a change nor a doubt."""
    if alignment.verdict is not None:
        return not alignment.verdict.listed
    relation = alignment.relations.of([text.extent for text in alignment.texts])
    return relation in ("identical", "paraphrase")


def is_located(alignment: Alignment, place: Sequence[Characters]) -> bool:
    assert alignment.verdict is not None
    return _touch(((own.source, own.target) for own in alignment.verdict.listed), place)


def raises_alarm(alignment: Alignment, place: Sequence[Characters]) -> bool:
    """Whether a change, or without a verdict a `related` edit, touches either phrase."""
    marked: Iterable[tuple[Span | None, Span | None]]
    if alignment.verdict is not None:
        marked = [
            (c.source, c.target) for c in alignment.verdict.changes if c.kind not in _NO_ALARM
        ]
    else:
        marked = [(e.source, e.target) for e in alignment.edits() if e.relation == "related"]
    return _touch(marked, place)


def _touch(marked: Iterable[tuple[Span | None, Span | None]], place: Sequence[Characters]) -> bool:
    return any(
        span is not None and span.start_char < end and start < span.end_char
        for spans in marked
        for span, (start, end) in zip(spans, place, strict=True)
    )


def is_placed(alignment: Alignment, kind: str, words: Sequence[str | None]) -> bool:
    """Whether a change of that kind has these words in its source and its target."""
    return any(
        change.kind == kind
        and all(
            span is None if own is None else span is not None and own in span.text
            for span, own in zip((change.source, change.target), words, strict=True)
        )
        for change in (alignment.verdict.changes if alignment.verdict else ())
    )
