"""Phrases read off a dependency parse, in Universal Dependencies or another scheme."""

from collections.abc import Iterator, Sequence

from spacy.tokens import Token

from ...text.tree import Bracket

_LABELS = {"VERB": "VP", "AUX": "VP", "ADP": "PP", "ADJ": "ADJP", "ADV": "ADVP"}
_SUBJECTS = frozenset("nsubj nsubjpass csubj expl sb ep".split())
_NAME_PARTS = frozenset("flat fixed compound pnc nmc".split())
# What hangs on a phrase's head without being a part of the phrase, and the label with it.
_OUTSIDE = {"case": "PP", "mark": "SBAR", "cc": "", "punct": ""}


def phrases_of(words: Sequence[Token]) -> list[Bracket]:
    """The brackets of a segment, outer first. A word whose head lies outside it is a root."""
    numbers = {word.i: number for number, word in enumerate(words)}
    heads = [numbers.get(word.head.i, number) for number, word in enumerate(words)]
    # For each head, the dependent through which each word below it hangs on it.
    through: list[dict[int, int]] = [{number: number} for number in range(len(words))]
    for number in range(len(words)):
        child = number
        while number not in through[heads[child]]:
            through[heads[child]][number] = child
            child = heads[child]
    found = {(0, len(words)): "S"}
    for head, below in enumerate(through):
        for start, end, label in _around(words, head, below):
            if end - start > 1:
                found.setdefault((start, end), label)
    return [(a, b, found[a, b]) for a, b in sorted(found, key=lambda own: (own[0], -own[1]))]


def _around(words: Sequence[Token], head: int, below: dict[int, int]) -> Iterator[Bracket]:
    """A head's phrases, each within the one before. What hangs on it from afar is in none."""
    roles = {n: words[child].dep_.split(":")[0] for n, child in below.items() if n != head}

    def stretch(wanted: set[str], start: int, end: int) -> tuple[int, int]:
        first, last = head, head + 1
        while first > start and roles.get(first - 1) in wanted:
            first -= 1
        while last < end and roles.get(last) in wanted:
            last += 1
        return first, last

    def without(unwanted: set[str], start: int, end: int) -> tuple[int, int]:
        while roles.get(start) in unwanted:
            start += 1
        while roles.get(end - 1) in unwanted:
            end -= 1
        return start, end

    label = _LABELS.get(words[head].pos_, "NP")
    start, end = without({"punct", "cc"}, *stretch(set(roles.values()), 0, len(words)))
    if marker := _OUTSIDE.get(roles.get(start, "")) or _OUTSIDE.get(roles.get(end - 1, "")):
        yield start, end, marker
        start, end = without(set(_OUTSIDE), start, end)
    if subjects := [n for n in range(start, head) if roles[n] in _SUBJECTS]:
        yield start, end, "S"
        start, end = without({"punct"}, subjects[-1] + 1, end)
    yield start, end, label
    yield *stretch(set(_NAME_PARTS), start, end), label
