"""The edits that are made again and again, such as a rename."""

from collections.abc import Sequence

from ...text.analysed import AnalysedText, Texts
from ...text.ranges import Range
from .lines import Atom, Line
from .wording import wording

_MIN_SENTENCES = 3
_MAX_WORDS = 6
_FITTINGS = "'s", "'", ",", ".", '"'


def recurring_edits(texts: Texts, lines: Sequence[Line]) -> dict[str, list[tuple[Line, Atom]]]:
    """Each by its title, with the places where it is made."""
    found: dict[tuple[str, ...], list[tuple[Line, Atom]]] = {}
    titles: dict[tuple[str, ...], str] = {}
    for line in lines:
        for atom in line.atoms:
            if atom.mark.look != "kept" and (edit := _edit(texts, line, atom)):
                key = edit[0].casefold(), edit[1].casefold()
                titles.setdefault(key, _title(*edit))
                found.setdefault(key, []).append((line, atom))
    return {
        titles[key]: own
        for key, own in found.items()
        if len({line for line, _ in own}) >= _MIN_SENTENCES
    }


def _edit(texts: Texts, line: Line, atom: Atom) -> tuple[str, str] | None:
    """None for what recurs only by chance: a number of an item or in a cell, or a small word."""
    old, new = map(_term, texts, atom.mark.ranges)
    text = texts[atom.side]
    if atom.is_number or old == new or max(len(old.split()), len(new.split())) > _MAX_WORDS:
        return None
    if atom.column is not None and not any(map(str.isalpha, old + new)):
        return None
    is_in_place = bool(line.moves) and any(map(text.is_content, text.words_in(atom.tokens)))
    return (old, new) if (old and new) or is_in_place else None


def _term(text: AnalysedText, tokens: Range | None) -> str:
    """Without what only fits it into its sentence."""
    idle = {*text.words.lexicon.articles, *_FITTINGS}
    telling = [token for token in text.words_in(tokens or (0, 0)) if text.folded[token] not in idle]
    return wording(text, (telling[0], telling[-1] + 1)) if telling else ""


def _title(old: str, new: str) -> str:
    if old and new:
        return f'"{old}" -> "{new}"'
    return f'"{old}" dropped' if old else f'"{new}" added'
