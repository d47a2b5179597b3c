"""Counterparts in two pieces, as "schalten … aus" is for "switch off"."""

from collections.abc import Collection, Sequence
from statistics import fmean

from ..forms import is_punctuation
from ..text.analysed import AnalysedText
from ..text.ranges import Range, runs_of
from .stretches import Evidence


def two_pieces(
    evidence: Evidence, tokens: Range, whole: Range | None, taken: Collection[int]
) -> tuple[list[Range], float] | None:
    """The main piece and the other, with their score, if the span's links fall into just two.

    whole: its counterpart in one stretch, if it has one. taken: the tokens of other labels.
    """
    source, target, index = evidence.own, evidence.other, evidence.index
    words = source.words_in(tokens)
    if not words or _is_name(source, words):
        return None
    partners = {word: set(index.partners(evidence.side, word)) for word in words}
    linked = index.links_at[1 - evidence.side]
    own = {
        token
        for token in set().union(*partners.values())
        if _surest(evidence, token) in partners and not is_punctuation(target.folded[token])
    }

    def goes_on(run: list[int], token: int) -> bool:
        is_inside = whole is not None and whole[0] <= run[-1] and token < whole[1]
        return is_inside or not any(word in linked for word in range(run[-1] + 1, token))

    runs = [run for run in runs_of(sorted(own), goes_on) if not _are_articles(evidence, run)]
    if len(runs) != 2 or len({target.sentence_at(run[0]) for run in runs}) > 1:
        return None
    pieces = [(run[0], run[-1] + 1) for run in runs]
    if whole:
        rest = [piece for piece in pieces if piece[1] <= whole[0] or whole[1] <= piece[0]]
        if len(rest) != 1 or not _adds_to(evidence, partners, whole, rest[0]):
            return None
        pieces = [whole, *rest]
    elif any(source.is_content(word) and not partners[word] for word in words):
        return None  # a part of it is gone
    if any(token in taken for piece in pieces for token in range(*piece)):
        return None
    scores = [evidence.backward[token][_surest(evidence, token)] for run in runs for token in run]
    return pieces, fmean(scores)


def _is_name(text: AnalysedText, words: Sequence[int]) -> bool:
    """A name in two places is two mentions. A sentence's first word has its capital anyway."""
    opening = text.sentences[text.sentence_at(words[0])][0]
    return any(text.doc[word].text[0].isupper() for word in {words[0], words[-1]} - {opening})


def _surest(evidence: Evidence, token: int) -> int:
    scores = evidence.backward[token]
    return max(scores, key=scores.__getitem__)


def _are_articles(evidence: Evidence, run: Sequence[int]) -> bool:
    text = evidence.other
    return all(text.folded[token] in text.words.lexicon.articles for token in run)


def _adds_to(evidence: Evidence, partners: dict[int, set[int]], whole: Range, piece: Range) -> bool:
    """If it alone stands for one of the span's words, or is a particle that closes its clause."""
    text = evidence.other
    near, far = set(range(*whole)), set(range(*piece))
    if any(own & far and not own & near for own in partners.values()):
        return True
    following = text.words_in((piece[1], text.sentences[text.sentence_at(piece[0])][1]))[:1]
    closes = all(is_punctuation(text.folded[token]) for token in following)
    is_repeat = {text.folded.get(token) for token in far} & {text.folded.get(t) for t in near}
    return whole < piece and closes and not is_repeat
