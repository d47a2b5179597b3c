"""Names and their short forms: "Utd" for "United", and "WHO" for all three of its words."""

from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz.distance import LCSseq

from ..text.analysed import AnalysedText
from ..text.ranges import Link

_MIN_LETTERS = 3
_MAX_SHARE = 0.5  # of the letters: "Austria" is not short for "Australia"


def abbreviated(
    text: AnalysedText, name: Sequence[int], other: AnalysedText, tokens: Iterable[int]
) -> Iterator[Link]:
    """The words of a name with those tokens of the other text that spell or shorten them."""
    own, theirs = _capitalised(text, name), _capitalised(other, sorted(tokens))
    for token, written in theirs.items():
        is_acronym = len(own) > 1 and written == _initials(own.values())
        yield from ((word, token) for word in own if is_acronym or _shortens(own[word], written))
    for word, acronym in own.items():
        for start in range(len(theirs) - len(acronym) + 1) if len(acronym) > 1 else ():
            run = list(theirs)[start : start + len(acronym)]
            if (
                run[-1] - run[0] < 2 * len(run)
                and _initials(map(theirs.__getitem__, run)) == acronym
            ):
                yield from ((word, token) for token in run)


def _capitalised(text: AnalysedText, tokens: Iterable[int]) -> dict[int, str]:
    written = {token: text.doc[token].text.replace(".", "") for token in tokens}
    return {token: word for token, word in written.items() if word[:1].isupper()}


def _initials(words: Iterable[str]) -> str:
    return "".join(word[0] for word in words)


def _shortens(one: str, other: str) -> bool:
    """One is the other's start, or some of its letters with the first and the last."""
    short, long = sorted((one.casefold(), other.casefold()), key=len)
    if len(short) < _MIN_LETTERS or len(short) > _MAX_SHARE * len(long) or not long.isalpha():
        return short == long
    if long.startswith(short):
        return True
    ends = (short[0], short[-1]) == (long[0], long[-1])
    return ends and LCSseq.similarity(short, long) == len(short)
