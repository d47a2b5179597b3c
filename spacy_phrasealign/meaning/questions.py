"""A sentence as it is put to an NLI model, with its evidence and what is known of each word."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..lang.bounds import Finding, check_values
from ..networks.encoding.reader import Question
from ..text.analysed import AnalysedText
from ..text.notation import FINGERPRINT, unread
from ..text.ranges import Range
from ..text.search import Found, Search, parts_of
from .matches import is_silent

_MAX_PASSAGE_WORDS = 280
_MAX_WORD_CHARACTERS = 200
_ITEM_NUMBER = re.compile(r"\d\d?\.")  # where the list was not seen as one
_RULE = re.compile(r"[-=_*~+#|:]+")
_SPEAKS_OF_SOURCE = re.compile(r"passages?|articles?|texts?|information|answer|question|context")


class Marks(NamedTuple):
    """What is known of a claim's word without reading. "Best" is the best sentence of evidence."""

    is_content: bool
    is_name: bool
    is_negation: bool
    is_number: bool
    speaks_of_source: bool
    in_best: bool
    in_passage: bool
    in_source: bool
    is_new: bool  # a content word that the source lacks, even by a synonym
    is_new_name: bool
    synonym_in_passage: bool
    synonym_in_source: bool
    near_in_passage: bool
    opposite_in_passage: bool
    follows_in_best: bool  # the word before it
    follows_in_passage: bool
    precedes_in_passage: bool
    follows_two_in_passage: bool
    value_follows: bool
    value_conflicts: bool
    value_is_missing: bool


class Asked(NamedTuple):
    """`tokens` and `marks` are for the question's words. `evidence` is in the source's tokens."""

    question: Question
    tokens: list[int]
    marks: list[Marks]
    evidence: list[Range]


class _Worded(NamedTuple):
    """Some words of a text by their positions, as one string, and each one's characters in it."""

    positions: list[int]
    string: str
    places: list[Range]

    @classmethod
    def of(cls, text: AnalysedText, positions: list[int]) -> "_Worded":
        words = text.words
        forms = [_as_read(text.doc[int(words.tokens[n])].text) for n in positions]
        spaced = [
            form + " " * (after != n + 1 or (words.spaces[n] and n not in words.broken))
            for form, (n, after) in zip(forms, pairwise([*positions, -1]), strict=True)
        ]
        starts = accumulate(map(len, spaced), initial=0)
        places = [(start, start + len(form)) for start, form in zip(starts, forms, strict=False)]
        return cls(positions, "".join(spaced).rstrip(), places)

    def within(self, characters: Range) -> list[int]:
        start, end = characters
        return [n for n, (a, b) in enumerate(self.places) if a < end and start < b]


def is_unreadable(word: str) -> bool:
    """What stands for a picture, or a key or other run of characters that is far past any word."""
    return len(word) > _MAX_WORD_CHARACTERS or bool(FINGERPRINT.search(word))


def _as_read(word: str) -> str:
    """Such a run would cost more than a page of prose, and all that counts is whether it recurs."""
    is_long = len(word) > _MAX_WORD_CHARACTERS
    return unread("word", word.encode("utf-8", "replace")) if is_long else word


def claimed_words(text: AnalysedText, sentence: Range) -> list[list[int]]:
    """The positions of a sentence's words, a very long one's in several parts.

    An item's number, a rule and such framing as "Here is a summary:" are left out.
    """
    words, found = text.words, []
    start, end = words.word_range(*sentence)
    goes_on = end < text.word_range[1] and end not in words.block_starts
    joined = "".join(words.forms[start:end])
    is_markup = start < end and words.block_at(start).kind in ("rule", "fence")
    if is_markup or _RULE.fullmatch(joined) or (goes_on and _ITEM_NUMBER.fullmatch(joined)):
        return []
    for part in parts_of(text, (min(words.markers.get(start, start), end), end)):
        whole = _Worded.of(text, list(range(*part)))
        framing = {n for own in words.lexicon.framing(whole.string) for n in whole.within(own)}
        kept = [position for n, position in enumerate(whole.positions) if n not in framing]
        telling = [position for position in kept if not is_silent(words.folded[position])]
        if telling:
            found.append([n for n in kept if n >= telling[0] or words.forms[n] not in ",:.*-•"])
    return found


def ask(search: Search, text: AnalysedText, positions: list[int]) -> Asked:
    source, size = search.text, len(positions)
    folded = [text.words.folded[position] for position in positions]
    found = search.find(folded, min(6 * size + 20, _MAX_PASSAGE_WORDS), 2 * size + 25)
    passage = _Worded.of(source, search.as_read(found.passage))
    claim, values = _Worded.of(text, positions), search.lexicon.values
    findings = list(
        check_values(passage.string, values(passage.string), claim.string, values(claim.string))
    )
    states = {n: own.state for own in findings for n in claim.within(own.characters)}
    restated = {n for own in findings if own.restated for n in claim.within(own.characters)}
    marks = list(_marks(search, found, passage, text, positions, states))
    for n in restated:
        marks[n] = _as_found(marks[n])
    evidence = [source.words.token_range(*search.parts[n]) for n in sorted(found.best)]
    question = Question(passage.string, *_restated(claim, findings))
    return Asked(question, text.words.tokens[positions].tolist(), marks, evidence)


def _restated(claim: _Worded, findings: Sequence[Finding]) -> tuple[str, list[Range]]:
    """With "412" for "more than 400". The model need only read whether it is said of the same."""
    string, places, limit = claim.string, claim.places, len(claim.string)
    for (start, end), _, words in sorted(findings, reverse=True):
        if words and end <= limit:
            string, limit = string[:start] + words + string[end:], start
            shift = len(words) - (end - start)
            places = [
                (a + shift if a >= end else min(a, start), b if b <= start else max(b, end) + shift)
                for a, b in places
            ]
    return string, places


def _as_found(marks: Marks) -> Marks:
    absent = dict.fromkeys(["is_new", "is_new_name", "opposite_in_passage"], False)
    return marks._replace(in_best=True, in_passage=True, in_source=True, **absent)


def _marks(
    search: Search,
    found: Found,
    passage: _Worded,
    text: AnalysedText,
    positions: list[int],
    states: Mapping[int, str],
) -> Iterator[Marks]:
    lexicon, source = search.lexicon, search.text.words.folded
    given = [source[position] for position in passage.positions]
    best = [source[position] for position in search.positions(found.best[:1])]
    in_best, in_passage = (_runs(list(map(search.key, own))) for own in (best, given))
    senses = {n for word in filter(lexicon.is_content, given) for n in lexicon.senses(word).own}
    words = [text.words.folded[position] for position in positions]
    keys = ["", "", *map(search.key, words), ""]
    for n, word in enumerate(words):
        earlier, before, key, after = keys[n : n + 4]
        form, is_content = text.words.forms[positions[n]], lexicon.is_content(word)
        own = lexicon.senses(word) if is_content else lexicon.senses("")
        is_name = is_content and form != form.lower() and n > 0
        is_known = search.has(key) or states.get(n) == "follows"
        has_synonym = any(map(search.has, own.own))
        yield Marks(
            is_content=is_content,
            is_name=is_name,
            is_negation=word in lexicon.negations,
            is_number=any(map(str.isdigit, word)),
            speaks_of_source=bool(_SPEAKS_OF_SOURCE.fullmatch(word)),
            in_best=(key,) in in_best,
            in_passage=(key,) in in_passage,
            in_source=is_known,
            is_new=is_content and not (is_known or has_synonym),
            is_new_name=is_name and not is_known,
            synonym_in_passage=not senses.isdisjoint(own.own),
            synonym_in_source=has_synonym,
            near_in_passage=not senses.isdisjoint(own.near),
            opposite_in_passage=(key,) not in in_passage
            and not (senses.isdisjoint(own.opposite) and lexicon.contrasts(word).isdisjoint(given)),
            follows_in_best=(before, key) in in_best,
            follows_in_passage=(before, key) in in_passage,
            precedes_in_passage=(key, after) in in_passage,
            follows_two_in_passage=(earlier, before, key) in in_passage,
            value_follows=states.get(n) == "follows",
            value_conflicts=states.get(n) == "conflicts",
            value_is_missing=states.get(n) == "missing",
        )


def _runs(keys: list[str]) -> set[tuple[str, ...]]:
    """Of one to three words."""
    return {tuple(keys[n : n + size]) for size in (1, 2, 3) for n in range(len(keys))}
