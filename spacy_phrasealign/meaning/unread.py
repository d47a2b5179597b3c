"""What no score may clear."""

from .evidence import content_words, lexical
from .matches import Matching
from .suspects import Suspect

_SIGNS = frozenset("<>≤≥=≠≈~±+×÷")


def is_lone_negation(matching: Matching, suspect: Suspect) -> bool:
    """One side gained a negation, and nothing else changed there that could make up for it."""
    lexicon = matching.lexicon
    old, new = (
        {lexicon.lemma(word) for word in own if lexicon.is_content(word)} - lexicon.negations
        for own in matching.spelt(suspect.words)
    )
    counts = {sum(word in lexicon.negations for word in side.words) for side in matching.sides}
    is_bare = old == new or suspect.form == "gap"
    return is_bare and len(counts) > 1 and lexical(matching, suspect).odd_negations


def needs_reading(matching: Matching, suspect: Suspect) -> bool:
    """Two different names, or a negation, sign or content word that only one side has."""
    written = ["".join(own) for own in matching.spelt(suspect.words)]
    if suspect.form == "swap" or written[0].replace("-", "") == written[1].replace("-", ""):
        return False
    content = [content_words(matching, side, suspect.words[side]) for side in (0, 1)]
    found = lexical(matching, suspect)
    names = [_names(matching, side, content[side], found.kinship.synonyms) for side in (0, 1)]
    longer = int(len(content[1]) > len(content[0]))
    is_alone = not all(content) or not matching.links_at[longer].keys() >= {*content[longer]}
    signs = list(map(_SIGNS.intersection, written))
    return (
        (all(names) and names[0] != names[1])
        or (len(content[0]) != len(content[1]) and is_alone)
        or (signs[0] != signs[1] or found.odd_negations)
    )


def _names(matching: Matching, side: int, words: list[int], are_kin: bool) -> str:
    """Their letters. An address is one, and a sentence's first word may be."""
    own = matching.sides[side].written
    capitals = {n for n in words if own[n] != own[n].lower() and not (n == 0 and are_kin)}
    names = (own[n].lower() for n in words if n in capitals or "." in own[n].strip("."))
    return "".join(filter(str.isalnum, "".join(names)))
