"""Pronouns that follow another sentence than they did, and so may stand for something else."""

import re
from collections.abc import Iterator, Sequence

from ..alignment.rows import UNSURE, Difference
from ..lang.lexicon import WORDS
from ..text.analysed import AnalysedText
from ..text.ranges import single
from .counterparts import Counterparts

_PRONOUNS, _DOCUMENTS, _SUBORDINATORS = (
    frozenset(WORDS["references"][name].split())
    for name in ("pronouns", "documents", "subordinators")
)
_EMPTY_IT = re.compile(r"it (is|was|'s) (\w+ ){1,3}(that|to)\b")
_OBJECTS = frozenset("it him her them".split())


def stranded_pronouns(parts: Counterparts) -> Iterator[Difference]:
    texts, groups = parts.draft.texts, parts.draft.groups
    if not all(text.words.lexicon.is_english for text in texts):
        return
    owners = [{n: group for group in groups for n in group[side]} for side in (0, 1)]
    for group in groups:
        firsts = group[0][0], group[1][0]
        before = [owners[side].get(n - 1) for side, n in enumerate(firsts)]
        if not all(firsts) or (before[0] and before[0] is before[1]):
            continue
        # Each item of a list goes on from the lead-in, and a first sentence has only a title.
        kinds = {
            text.outline.blocks[blocks[n - 1 : n + 1][step]].kind
            for text, blocks, n in zip(texts, parts.blocks, firsts, strict=True)
            for step in (0, 1)
            if blocks[n - 1] != blocks[n]
        }
        old, new = map(_first_pronoun, texts, firsts)
        if kinds <= {"paragraph"} and old is not None and new is not None:
            yield Difference(single(old, new), "reference", UNSURE)


def _first_pronoun(text: AnalysedText, sentence: int) -> int | None:
    """The token of one that nothing in its own sentence is likely to stand behind."""
    tokens = text.words_in(text.sentences[sentence])
    words, has_noun = [text.folded[token] for token in tokens], False
    for n, word in enumerate(words):
        if word in (_OBJECTS if has_noun else _PRONOUNS) and _points_back(words[n : n + 6]):
            return tokens[n]
        if has_noun and word in _SUBORDINATORS:
            return None
        is_adverb = words[n + 1 : n + 2] == [","] and not n
        has_noun |= text.is_content(tokens[n]) and word.isalpha() and not is_adverb
    return None


def _points_back(words: Sequence[str]) -> bool:
    names_the_text = words[0] in ("this", "these") and not _DOCUMENTS.isdisjoint(words[1:4])
    return not (names_the_text or _EMPTY_IT.match(" ".join(words)))
