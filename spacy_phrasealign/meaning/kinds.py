"""Name the kind of a change. Whether there is one is for the networks to say."""

from ..alignment.rows import Kind
from .evidence import content_words, is_name, is_opposite, lexical, moves_negation
from .matches import Matching
from .suspects import Suspect

_MAX_SMALL_WORDS = 3
MIRRORED: dict[Kind, Kind] = {"added": "dropped", "broader": "narrower"}
MIRRORED |= {second: first for first, second in MIRRORED.items()}


def kind_of(matching: Matching, suspect: Suspect) -> Kind:
    """From the passage's first side to its second."""
    if suspect.conflict:
        return suspect.conflict
    if not all(side.text.words.lexicon.is_english for side in matching.sides):
        return _of_any_language(matching, suspect)
    if suspect.form == "swap":
        return "negation" if moves_negation(matching, suspect) else "swap"
    return _of_small_words(matching, suspect) or _of_content(matching, suspect)


def _of_any_language(matching: Matching, suspect: Suspect) -> Kind:
    lexicons = [side.text.words.lexicon for side in matching.sides]
    sides = zip(lexicons, matching.spelt(suspect.words), strict=True)
    old, new = (lexicon.negations.isdisjoint(words) for lexicon, words in sides)
    if old != new and all(lexicon.negations for lexicon in lexicons):
        return "negation"
    return "different" if all(suspect.words) else "dropped" if suspect.words[0] else "added"


def _of_small_words(matching: Matching, suspect: Suspect) -> Kind | None:
    found, lexicon = lexical(matching, suspect), matching.lexicon
    sides = matching.spelt(suspect.words)
    # A word that is only inflected otherwise, as in "may lower" and "lowers", is not the change.
    shared = set.intersection(*(set(map(lexicon.lemma, own)) for own in sides))
    small = all(
        lexicon.is_small(word) for word in sides[0] + sides[1] if lexicon.lemma(word) not in shared
    )
    if max(map(len, suspect.words)) > _MAX_SMALL_WORDS and not small:
        return None
    flags = {kind: found.class_flags(kind) for kind in ("modality", "quantifier", "opposite")}
    if found.odd_negations and not flags["quantifier"][3] and (small or all(suspect.words)):
        return "negation"
    if flags["opposite"][3]:
        return "opposite"
    for kind in ("modality", "quantifier"):
        old, new, agree, differ = flags[kind]
        if differ or (
            small and (old or new) and not agree and not found.class_flags("different")[3]
        ):
            return "modality" if kind == "modality" else "quantifier"
    return None


def _of_content(matching: Matching, suspect: Suspect) -> Kind:
    if suspect.form == "gap":
        return "dropped" if suspect.words[0] else "added"
    found = lexical(matching, suspect)
    content = [content_words(matching, side, suspect.words[side]) for side in (0, 1)]
    values = [own.get(n) for own, ns in zip(matching.values, content, strict=True) for n in ns]
    if all(content) and all(values):
        return min(value.kind for value in values if value)
    if all(is_name(matching, side, content[side]) for side in (0, 1)) and not is_opposite(found):
        return "name"
    if max(map(len, content)) > 1:  # a dictionary knows single words
        return "different"
    kin = found.kinship
    if is_opposite(found) or (found.listed[0] and (kin.loose_opposites or not kin.cousins)):
        return "opposite"
    broader, narrower = kin.broader or kin.much_broader, kin.narrower or kin.much_narrower
    if broader != narrower and not kin.common_siblings:
        return "broader" if broader else "narrower"
    return "different"
