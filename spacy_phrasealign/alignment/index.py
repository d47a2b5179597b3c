"""Pairs and links, indexed from either side. Side 0 is the source, and 1 the target."""

from collections.abc import Sequence

from ..text.analysed import Texts, same_language
from ..text.markup import is_markup
from ..text.ranges import Range
from ..text.spelling import same_spelling
from .rows import LinkRow, PairRow


class AlignmentIndex:
    def __init__(self, texts: Texts, pairs: Sequence[PairRow], links: Sequence[LinkRow]):
        self.texts, self.pairs, self.links = texts, pairs, links
        # Of a unary chain, the innermost pair stays.
        self.pair_at = [{pair.ranges[side]: pair for pair in pairs} for side in (0, 1)]
        self.links_at: list[dict[int, list[LinkRow]]] = [{}, {}]
        for link in links:
            for side in (0, 1):
                self.links_at[side].setdefault(link.tokens[side], []).append(link)

    def partners(self, side: int, token: int) -> list[int]:
        return [link.tokens[1 - side] for link in self.links_at[side].get(token, ())]

    def same_words(self, ranges: Sequence[Range]) -> bool:
        """Case aside, and hyphens at a line's end."""
        source, target = (text.words for text in self.texts)
        left, right = source.word_range(*ranges[0]), target.word_range(*ranges[1])
        if not same_language(self.texts):
            # Only names and marks are: "die" is two words, and "1.234" two numbers.
            forms = source.forms[slice(*left)]
            small = source.lexicon.function_words, target.lexicon.function_words
            return forms == target.forms[slice(*right)] and all(
                (form[0].isupper() and not any(form.casefold() in own for own in small))
                or form.isdecimal()
                or is_markup(form)
                or not any(map(str.isalnum, form))
                for form in forms
            )
        if source.folded[slice(*left)] == target.folded[slice(*right)]:
            return True
        if (source.wrapped or target.wrapped) and source.unspaced(*left) == target.unspaced(*right):
            return True
        return bool(source.broken or target.broken) and same_spelling(
            source.spelling(*left), target.spelling(*right)
        )
