"""Which sentences of a long text a short one draws on."""

from collections import Counter
from collections.abc import Iterable

from ..text.analysed import Texts, same_language
from ..text.ranges import Link, Range
from ..text.search import Search
from .unchanged import Division

# In words that changed: from here on, and at this many times the other side's, a text is searched.
_MIN_SEARCHED, _MIN_RATIO = 800, 5
_WORDS_FOR_EACH = 120


def narrowed(texts: Texts, division: Division) -> Division:
    """Of a source that dwarfs its summary, the models read only what may have a partner."""
    sizes = list(map(_size, division.rest))
    long = int(sizes[1] > sizes[0])
    is_lopsided = sizes[long] >= max(_MIN_SEARCHED, _MIN_RATIO * sizes[1 - long])
    if not (is_lopsided and all(sizes) and same_language(texts)):
        return division
    search, words = Search(texts[long], division.rest[long]), texts[1 - long].words.folded
    wanted = {
        number
        for start, end in division.rest[1 - long]
        for number in search.find(words[start:end], _WORDS_FOR_EACH, _WORDS_FOR_EACH).passage
    }
    kept = [search.parts[number] for number in sorted(wanted)]
    return division._replace(rest=(division.rest[0], kept) if long else (kept, division.rest[1]))


def _size(units: Iterable[Range]) -> int:
    return sum(end - start for start, end in units)


def evidence_for(texts: Texts, links: Iterable[Link]) -> dict[int, list[int]]:
    """For each target sentence, the source's that its content is linked to, by their numbers.

    This is for two languages, between which no search by words can work. A summary's sentence
    need be a version of none of the source's, so every link counts.
    """
    source, target = texts
    votes: dict[int, Counter[int]] = {}
    for number, j in sorted({(source.sentence_at(i), j) for i, j in links if target.is_content(j)}):
        votes.setdefault(target.sentence_at(j), Counter())[number] += 1
    return {
        number: sorted([n for n, count in own.items() if count > 1] or own)
        for number, own in votes.items()
    }
