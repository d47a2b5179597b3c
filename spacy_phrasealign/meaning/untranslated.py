"""Sentences of a translation that were left in the source's language."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from ..alignment.draft import Draft
from ..alignment.rows import UNSURE, Difference
from ..forms import UNSPACED
from ..lang import Lexicon
from ..text.analysed import same_language
from ..text.ranges import Range

# By characters, since two languages' tokenizers cut one sentence in two ways.
_WORD = re.compile(rf"(?=\w)[{UNSPACED}]|[^\W\d_{UNSPACED}]{{2,}}")
# Addresses, paths, options and what is set as code are the same in any language.
_LITERAL = re.compile(
    r"`[^`\n]*`|(?<![!-~])(?=[!-~]*?(?:\w[./@_=\\]+\w|://)|--?\w)[!-~]+", re.ASCII
)
_MIN_SHARE = 0.8  # of a sentence's words
_MIN_WORDS = 3
_LONGEST_NAME = 7  # words


class _Word(NamedTuple):
    written: str
    tokens: Range
    sentence: int


_Sentence = list[tuple[_Word | None, _Word]]  # the target's words, each after the one it copies


def untranslated(draft: Draft) -> Iterator[Difference]:
    """A change for a sentence. A doubt for a part of one, and for what may be a name or a loan."""
    for group in () if same_language(draft.texts) else draft.groups:
        old, new = (list(_words(draft, side, group[side])) for side in (0, 1))
        # With other capitals, as in "Layout-Name" for "Layout name", a translator has been at it.
        spelt = [[word.written for word in own] for own in (old, new)]
        runs = SequenceMatcher(None, spelt[0], spelt[1], autojunk=False).get_matching_blocks()
        originals = {b + n: old[a + n] for a, b, size in runs for n in range(size)}
        for _, own in groupby(enumerate(new), lambda item: item[1].sentence):
            sentence = [(originals.get(number), word) for number, word in own]
            found = _whole(draft, sentence) or _part(draft, sentence)
            if found and found.score:
                yield found


def _whole(draft: Draft, sentence: _Sentence) -> Difference | None:
    kept = [original for original, _ in sentence if original]
    others = {word.written.casefold() for original, word in sentence if not original}
    # Related languages share most words of "Het hotel in Berlin is warm", but not the small ones.
    if (
        len(kept) < _MIN_SHARE * len(sentence)
        or others & draft.texts[1].words.lexicon.function_words
    ):
        return None
    source, target = (text.sentences for text in draft.texts)
    extent = source[kept[0].sentence][0], source[kept[-1].sentence][1]
    lexicons = [text.words.lexicon for text in draft.texts]
    score = _score([word.written for word in kept], lexicons, is_all=len(target) == 1)
    return Difference((extent, target[sentence[0][1].sentence]), "untranslated", score)


def _part(draft: Draft, sentence: _Sentence) -> Difference | None:
    """The longest stretch that was copied, if it reads like a clause."""
    runs = groupby(sentence, lambda couple: couple[0] is not None)
    longest = max((list(run) for is_copied, run in runs if is_copied), key=len, default=[])
    old, new = [own for own, _ in longest if own], [own for _, own in longest]
    written, lexicons = [word.written for word in new], [own.words.lexicon for own in draft.texts]
    if len(new) <= _MIN_WORDS or _is_title(written, lexicons[0]) or _leaning(written, lexicons) < 1:
        return None
    return Difference((_extent(old), _extent(new)), "untranslated", UNSURE)


def _words(draft: Draft, side: int, sentences: Sequence[int]) -> Iterator[_Word]:
    text = draft.texts[side]
    for number in sentences:
        if text.words.blocks[text.block_of(text.sentences[number][0])].kind == "code":
            continue
        start, end = text.characters(text.sentences[number])
        prose = text.outline.text[start:end]
        for a, b, *_ in (mark for mark in draft.marks[side] if start <= mark.start < end):
            prose = prose[: a - start] + " " * (b - a) + prose[b - start :]
        prose = _LITERAL.sub(lambda literal: " " * len(literal[0]), prose)
        for word in _WORD.finditer(prose):
            yield _Word(word[0], text.tokens_at((start + word.start(), start + word.end())), number)


def _extent(words: Sequence[_Word]) -> Range:
    return words[0].tokens[0], words[-1].tokens[1]


def _score(words: Sequence[str], lexicons: Sequence[Lexicon], is_all: bool) -> float:
    """`is_all`: they are the whole text, as a button's label is, and no line in a list of names."""
    source, leaning = lexicons[0], _leaning(words, lexicons)
    folded = [word.casefold() for word in words]
    are_known = all(source.is_small(own) or source.kinship([own], [own]).known for own in folded)
    if leaning < 0:
        return 0.0  # the source quotes the target's language
    if len(words) > _LONGEST_NAME and leaning > 1:
        return 1.0
    if len(words) == 1 or _is_title(words, source):
        return UNSURE * (is_all and are_known and not all(map(str.isupper, words)))
    may_be_theirs = not lexicons[1].function_words.isdisjoint(folded)
    if len(words) >= _MIN_WORDS and (leaning or (are_known and not may_be_theirs)):
        return 1.0
    return UNSURE * (are_known or not source.is_english)


def _leaning(words: Sequence[str], lexicons: Sequence[Lexicon]) -> int:
    """How many more of them are small words of the source's language than of the target's."""
    own, other = (
        sum(word.casefold() in lexicon.function_words for word in words) for lexicon in lexicons
    )
    return own - other


def _is_title(words: Sequence[str], lexicon: Lexicon) -> bool:
    """Such as "The Lord of the Rings". A first word has its capital anyway."""
    content = [word for word in words[1:] if lexicon.is_content(word.casefold())]
    return bool(content) and all(word != word.lower() for word in content)
