"""How two English words are akin, by the table that wordnet.md describes."""

import zlib
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from .lexicon import Kinship, Senses

TABLE = Path(__file__).parent / "wordnet.safetensors"

_ENDINGS = "s: es: ies:y men:man ed: ed:e ied:y ing: ing:e er: er:e ier:y est: est:e iest:y"
_BASES = [tuple(rule.split(":")) for rule in _ENDINGS.split()]

_Numbers = frozenset[int]


class _Entry(NamedTuple):
    senses: _Numbers
    firsts: _Numbers  # the commonest for each part of speech
    parents: _Numbers
    first_parents: _Numbers
    grandparents: _Numbers
    near: _Numbers
    opposites: _Numbers


def key_of(phrase: str) -> int:
    return zlib.crc32(phrase.encode("utf-8", "replace"))


def kinship(old: str, new: str) -> Kinship:
    """For two words, or phrases joined by underscores."""
    a, b = _entry(old), _entry(new)
    if not (a.senses and b.senses):
        return Kinship()
    return Kinship(
        known=True,
        synonyms=bool(a.senses & b.senses),
        common_synonyms=bool(a.firsts & b.senses or a.senses & b.firsts),
        near=bool(a.near & b.senses or a.senses & b.near),
        loosely_near=bool(a.near & b.near),
        opposites=bool(a.opposites & b.senses),
        loose_opposites=bool(
            _pointed("opposites", a.near) & (b.senses | b.near) or a.opposites & b.near
        ),
        broader=bool(a.parents & b.senses),
        narrower=bool(a.senses & b.parents),
        much_broader=bool(a.grandparents & b.firsts),
        much_narrower=bool(a.firsts & b.grandparents),
        siblings=bool(a.parents & b.parents),
        common_siblings=bool(a.first_parents & b.first_parents),
        cousins=bool(a.grandparents & (b.parents | b.grandparents) or a.parents & b.grandparents),
    )


def senses_of(word: str) -> Senses:
    entry = _entry(word)
    return Senses(entry.senses, entry.near | entry.first_parents, entry.opposites)


@cache
def _table() -> dict[str, memoryview]:
    from safetensors.numpy import load_file

    return {name: array.data for name, array in load_file(TABLE).items()}


def _pointed(name: str, rows: Iterable[int]) -> _Numbers:
    table = _table()
    starts, items = table[f"{name}_starts"], table[name]
    return frozenset([item for row in rows for item in items[starts[row] : starts[row + 1]]])


@lru_cache(maxsize=20_000)
def _entry(phrase: str) -> _Entry:
    keys, (word, joint, rest) = _table()["keys"], phrase.partition("_")
    bases = [word.removesuffix(end) + own for end, own in _BASES if word.endswith(end)]
    rows = []
    for form in (word, *(base for base in bases if len(base) > 2)):
        key = key_of(form + joint + rest)
        if (row := bisect_left(keys, key)) < len(keys) and keys[row] == key:
            rows.append(row)
    firsts = _pointed("firsts", rows)
    senses = firsts | _pointed("others", rows)
    parents, first_parents = _pointed("parents", senses), _pointed("parents", firsts)
    grandparents = _pointed("parents", first_parents)
    near, opposites = _pointed("near", senses), _pointed("opposites", senses)
    return _Entry(senses, firsts, parents, first_parents, grandparents, near, opposites)
