"""What no score may clear."""

import re
from collections.abc import Iterator
from unicodedata import category

from ..lang.lexicon import WORDS
from ..text.notation import FINGERPRINT
from .evidence import content_words, lexical
from .matches import Matching
from .scope import shifts_scope
from .suspects import Suspect

_MAX_LABEL_WORDS = 3
# An address, a path, a product, or Markdown's marks for what is struck out.
_LITERAL = re.compile(r"~~|://|^www\.|\w@\w|\w[*/#]\w.*[./#]|\w\*\w|^[./#]+\w")

# In ASCII, since no space need set one off from Chinese or Japanese.
_ADDRESS = re.compile(r"(?<![\w.+/-])(?:\w++://|www\.|[\w.+-]++@|/\w++/)[\w./#?=&%~-]*\w", re.ASCII)
_LIMIT = re.compile(
    "|".join(
        f"(?<![a-z])(?P<{name}>{'|'.join(words.split()).replace('_', ' ')})(?![a-z])"
        for name, words in WORDS["limits"].items()
    ),
    re.IGNORECASE,
)


def is_unreadable(matching: Matching, suspect: Suspect) -> bool:
    """Code, and what stands for a picture or the like. The networks know prose."""
    spelt = (
        side.string(a, b) for side, (a, b) in zip(matching.sides, suspect.extents, strict=True)
    )
    return matching.passage.is_code or any(map(FINGERPRINT.search, spelt))


def needs_a_person(matching: Matching, suspect: Suspect) -> bool:
    """Even after a check: another name, address or sign, or a bare negation that came or went.

    And other words in a short cell, which has no sentence around it to judge them by.
    """
    if shifts_scope(matching, suspect):
        return True
    lexicon, found = matching.lexicon, lexical(matching, suspect)
    old, new = (
        {lexicon.lemma(word) for word in own if lexicon.is_content(word)} - lexicon.negations
        for own in matching.spelt(suspect.words)
    )
    is_label = all(len(side.words) <= _MAX_LABEL_WORDS for side in matching.sides)
    if len(set(_literals(matching, suspect))) > 1 or (
        matching.passage.is_cell and is_label and old != new
    ):
        return True
    if found.odd_negations and (old == new or suspect.form == "gap"):
        return len({sum(w in lexicon.negations for w in own.words) for own in matching.sides}) > 1
    short, long = sorted(_names(matching, suspect, with_first=False), key=len)
    return old != new and not long.startswith(short)  # as "Figure" does with "Fig."


def needs_reading(matching: Matching, suspect: Suspect) -> bool:
    """Two different names, or a negation or content word that only one side has."""
    if shifts_scope(matching, suspect):
        return True
    written = {"".join(own).replace("-", "") for own in matching.spelt(suspect.words)}
    if suspect.form == "swap" or len(written) == 1:
        return False
    content = [content_words(matching, side, suspect.words[side]) for side in (0, 1)]
    found, longer = lexical(matching, suspect), int(len(content[1]) > len(content[0]))
    old, new = _names(matching, suspect, with_first=not found.kinship.synonyms)
    is_alone = not all(content) or not matching.links_at[longer].keys() >= {*content[longer]}
    is_alone &= len(content[0]) != len(content[1])
    return is_alone or found.odd_negations or bool(old and new and old != new)


def needs_a_translator(matching: Matching, suspect: Suspect) -> bool:
    """An address or a path that the other side has nowhere, or a limit that it turns round.

    To the networks, "at least" and "höchstens" are much alike.
    """
    texts = [side.string() for side in matching.sides]
    limits = [{own.lastgroup for own in _LIMIT.finditer(text)} for text in texts]
    is_turned = all(limits) and limits[0].isdisjoint(limits[1])
    for side, (wording, words) in enumerate(zip(matching.sides, suspect.words, strict=True)):
        found = [own for own in _ADDRESS.finditer(texts[side]) if own[0] not in texts[1 - side]]
        found += _LIMIT.finditer(texts[side]) if is_turned else ()
        extents = ((wording.starts[n], wording.starts[n] + len(wording.written[n])) for n in words)
        if any(own.start() < end and start < own.end() for start, end in extents for own in found):
            return True
    return False


def _literals(matching: Matching, suspect: Suspect) -> Iterator[str]:
    """Each side's, whole. A tokenizer cuts "#fees" and "a/b.png" apart."""
    for side, (start, end) in zip(matching.sides, suspect.extents, strict=True):
        around = side.string(max(start - 1, 0), end + 1) if start < end else ""
        yield " ".join(
            own.strip("().,;") for own in around.split() if _LITERAL.search(own.strip("()"))
        )


def _names(matching: Matching, suspect: Suspect, with_first: bool) -> list[str]:
    """Each side's signs, addresses and words with a capital, which a first word has anyway."""
    found = []
    for side, own in enumerate(wording.written for wording in matching.sides):
        words = content_words(matching, side, suspect.words[side])
        capitals = {n for n in words if own[n] != own[n].lower() and (n or with_first)}
        names = "".join(own[n].lower() for n in words if n in capitals or "." in own[n].strip("."))
        signs = (char for n in words for char in own[n] if category(char) in ("Sm", "So"))
        found.append("".join([*signs, *filter(str.isalnum, names)]))
    return found
