"""What is known of a suspect, apart from its word vectors: spelling, lexicon and shape."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from ..lang.lexicon import Kinship, Lexicon
from .matches import Matching, is_silent
from .suspects import Suspect

CLASSES = ("modality", "quantifier", "opposite", "different")

_MAX_WORDS_COMPARED = 3


class Lexical(NamedTuple):
    """How the words of the two sides of a suspect compare, whatever their sentence."""

    kinship: Kinship
    listed: tuple[bool, bool]  # as contrasts, and as synonyms
    classes: tuple[bool, ...]  # for each of CLASSES: on the one side, the other, agreeing, not
    affix: bool
    odd_negations: bool
    shape: tuple[float, ...]

    def class_flags(self, kind: str) -> tuple[bool, ...]:
        start = 4 * CLASSES.index(kind)
        return self.classes[start : start + 4]


# Stored heads read a row as it is laid out, so its columns must stay.
N_FEATURES = 115


def lexical(matching: Matching, suspect: Suspect) -> Lexical:
    old, new = matching.spelt(([], []) if suspect.form == "swap" else suspect.words)
    return _compared(old, new, matching.lexicon)


def features(matching: Matching, suspects: Sequence[Suspect]) -> list[list[float]]:
    """A row for each suspect. Those of one passage bear on each other."""
    found = [lexical(matching, suspect) for suspect in suspects]
    negations = matching.lexicon.negations
    odd = sum(word in negations for side in matching.sides for word in side.words) % 2
    opposed = [is_opposite(own) for own in found]
    rows = []
    for suspect, own, is_opposed in zip(suspects, found, opposed, strict=True):
        near = [
            n for n, other in enumerate(suspects) if other is not suspect and _near(suspect, other)
        ]
        forms = [suspect.form == "replacement", not suspect.words[1], not suspect.words[0]]
        rows.append([
            *own.kinship, *own.listed, *own.classes, *_doubts(matching, suspect),
            *forms, suspect.form == "swap", own.affix, own.odd_negations, *own.shape,
            odd, sum(opposed) > is_opposed, any(opposed[n] for n in near),
            *(any(suspects[n].form == form for n in near) for form in ("replacement", "swap")),
            *_in_context(matching, suspect), *_order(matching, suspect),
        ])  # fmt: skip
    return rows


def is_opposite(found: Lexical) -> bool:
    return found.affix or found.kinship.opposites or found.class_flags("opposite")[3]


def is_name(matching: Matching, side: int, words: Iterable[int]) -> bool:
    """Whether each content word has a capital, for which the start of a sentence is no reason."""
    wording, lexicon = matching.sides[side], matching.lexicon
    content = content_words(matching, side, words)
    if not content or any(wording.written[n] == wording.written[n].lower() for n in content):
        return False
    if content == [0] and wording.written[0].istitle():
        word = [wording.words[0]]
        return not (lexicon.kinship(word, word).known or lexicon.memberships(word))
    return True


def content_words(matching: Matching, side: int, words: Iterable[int]) -> list[int]:
    """An acronym is one, even if it is spelt as a small word is: "US", "WHO"."""
    own = matching.sides[side]
    return [
        n
        for n in words
        if own.text.is_content(own.tokens[n])
        or (own.written[n][1:].isupper() and not own.string(max(0, n - 1), n + 2).isupper())
    ]


def _near(one: Suspect, other: Suspect) -> bool:
    return any(
        a and b and a[0] <= b[-1] + 2 and b[0] <= a[-1] + 2
        for a, b in zip(one.words, other.words, strict=True)
    )


@lru_cache(maxsize=20_000)
def _compared(old: tuple[str, ...], new: tuple[str, ...], lexicon: Lexicon) -> Lexical:
    content = [[word for word in side if lexicon.is_content(word)] for side in (old, new)]
    heads = [
        (own or list(side))[-_MAX_WORDS_COMPARED:]
        for own, side in zip(content, (old, new), strict=True)
    ]
    couples = list(product(*heads))
    options = [
        {side, *((word,) for word in own)} for side, own in zip((old, new), heads, strict=True)
    ]
    kin = [lexicon.kinship(a, b) for a, b in product(*options)] if couples else []
    members = [lexicon.memberships(side) for side in (old, new)]
    classes: list[bool] = []
    for kind in CLASSES:
        left, right = ({m[1:] for m in own if m.kind == kind} for own in members)
        scales = {scale for scale, _ in left} & {scale for scale, _ in right}
        agree = bool(left & right)
        classes += [bool(left), bool(right), agree, bool(scales) and not agree]
    denials = [sum(word in lexicon.negations for word in side) for side in (old, new)]
    letters = ["".join(filter(str.isalnum, "".join(side))) for side in (old, new)]
    digits = [re.findall(r"\d+", " ".join(side)) for side in (old, new)]
    lemmas = [set(map(lexicon.lemma, own)) for own in heads] if couples else [set(), set()]
    shape = (
        *(math.log1p(len(side)) / 2 for side in (old, new, *content)),
        *(not own for own in content), *map(bool, denials), *map(bool, digits),
        all(digits) and digits[0] != digits[1],
        *_spelling(letters, content),
        len(lemmas[0] & lemmas[1]) / max(1, len(lemmas[0] | lemmas[1])),
    )  # fmt: skip
    contrasts = any(b in lexicon.contrasts(a) for a, b in couples)
    listed = contrasts, any(b in lexicon.synonyms(a) for a, b in couples)
    affix = any(lexicon.denies(a, b) or lexicon.denies(b, a) for a, b in (*couples, letters))
    kinship = Kinship(*map(any, zip(*kin, strict=True)))
    return Lexical(kinship, listed, tuple(classes), affix, sum(denials) % 2 == 1, shape)


def _spelling(letters: list[str], content: list[list[str]]) -> tuple[float, ...]:
    short, long = sorted(letters, key=len)
    if not short:
        return (0.0,) * 5
    grams = [{f" {own} "[n : n + 2] for n in range(len(own) + 1)} for own in letters]
    initials = {"".join(word[0] for word in own) for own in content if len(own) > 1}
    rest = iter(long)
    return (
        short == long,
        len(grams[0] & grams[1]) / len(grams[0] | grams[1]),
        long.startswith(short),
        short[0] == long[0] and all(letter in rest for letter in short),
        short in initials or short.removesuffix("s") in initials,
    )


def _doubts(matching: Matching, suspect: Suspect) -> tuple[float, ...]:
    links = matching.passage.links
    pairs = product(*suspect.words) if suspect.form == "replacement" else ()
    doubts = [own[1] for own in map(links.get, pairs) if own and own[1] is not None]
    return (1.0, max(doubts), min(doubts)) if doubts else (0.0, 0.0, 0.0)


def _in_context(matching: Matching, suspect: Suspect) -> list[float]:
    row: list[float] = []
    for side, own in enumerate(suspect.words):
        if not own or suspect.form == "swap":
            row += [0.0] * 7
            continue
        words, other = matching.sides[side].words, matching.sides[1 - side].words
        chosen = set(own)
        scores = [s for link, (s, _) in matching.passage.links.items() if link[side] in chosen]
        before, after = words[max(0, own[0] - 1) : own[0]], words[own[-1] + 1 : own[-1] + 2]
        row += [
            max(scores, default=0.0),
            is_name(matching, side, own),
            any(number in matching.values[side] for number in own),
            sum(words[number] in other for number in own) / len(own),
            all(map(is_silent, before)),
            all(map(is_silent, after)),
            before == ["("],
        ]
    return row


def _order(matching: Matching, suspect: Suspect) -> list[float]:
    """Did two like things change places, and around what? Or did a phrase move as a whole?"""
    if suspect.form != "swap":
        return [0.0] * 38
    lexicon, runs = matching.lexicon, suspect.runs
    first, last, fit = runs[suspect.exchanged[0]], runs[suspect.exchanged[1]], suspect.exchanged[2]
    old, new = (side.words for side in matching.sides)
    middle = old[first[0][-1] + 1 : last[0][0]]
    between = [middle, new[last[1][-1] + 1 : first[1][0]]]
    exchanged = (last[1][0], first[1][-1]) == (suspect.words[1][0], suspect.words[1][-1])
    stretches = [
        side[max(0, a - 1) : b + 1]
        for side, (a, b) in zip((old, new), suspect.extents, strict=True)
    ]
    ends = [[old[n] for n in run[0]] for run in (first, last)]
    small = [not any(map(lexicon.is_content, own)) for own in ends]
    names = [is_name(matching, 0, run[0]) for run in (first, last)]
    values = [any(n in matching.values[0] for n in run[0]) for run in (first, last)]
    sizes, joining = sorted(map(len, ends)), lexicon.coordinators | lexicon.articles
    tails = old[suspect.words[0][-1] + 1 :], new[suspect.words[1][-1] + 1 :]
    same = sum(old[run[0][0]] == new[run[1][0]] for run in runs) / len(runs)
    written = matching.sides[0].written[first[0][-1] + 1 : last[0][0]]
    plain = sum(word.islower() and word not in joining for word in written)
    listed = [_is_listed(matching, side, run[side]) for run in (first, last) for side in (0, 1)]
    marked = [sum(word in lexicon.role_markers for word in own) for own in stretches]
    return [
        len(runs) == 2, len(runs) == 3, math.log(len(runs)) / 2, exchanged, same,
        *(math.log1p(size) / 2 for size in (*sizes, len(middle), len(suspect.words[0]))),
        *(bool(own) and all(w in joining or is_silent(w) for w in own) for own in between),
        *(any(w in lexicon.coordinators and not is_silent(w) for w in own) for own in between),
        between[0] == between[1], any(map(lexicon.is_content, middle)),
        all(small), any(small), all(names), any(names), all(values), any(values),
        any(not lexicon.is_content(own[0]) for own in ends),
        any(lexicon.negations.issuperset(own) for own in ends) or moves_negation(matching, suspect),
        marked[0] != marked[1], ("by" in stretches[0]) != ("by" in stretches[1]),
        sorted(stretches[0][1:-1]) == sorted(stretches[1][1:-1]),
        min(own[0] for own in suspect.words) <= 1,
        any(all(map(is_silent, rest)) for rest in tails),
        stretches[0].count(",") != stretches[1].count(","),
        fit / 4, fit == 4, fit == 3, min(listed), sum(listed) / 4,
        math.log1p(plain) / 2, not plain,
        any(lexicon.kinship(ends[0][-1:], ends[1][-1:])[1:]), ends[0][-1][-2:] == ends[1][-1][-2:],
    ]  # fmt: skip


def _is_listed(matching: Matching, side: int, run: list[int]) -> bool:
    """Whether it stands beside a comma or an "and", as the items of a list do."""
    words, lexicon = matching.sides[side].words, matching.lexicon
    before = [word for word in words[max(0, run[0] - 2) : run[0]] if word not in lexicon.articles]
    return not lexicon.coordinators.isdisjoint(before[-1:] + words[run[-1] + 1 : run[-1] + 2])


def moves_negation(matching: Matching, suspect: Suspect) -> bool:
    words, negations = matching.sides[0].words, matching.lexicon.negations
    return any(all(words[n] in negations for n in run[0]) for run in suspect.runs)
