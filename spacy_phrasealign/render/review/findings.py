"""A change or a doubt, in words that can be read without the text around it."""

import re
from typing import NamedTuple

from ...alignment import Alignment
from ...alignment.rows import Difference
from ...text.analysed import AnalysedText
from ...text.notation import UNREAD
from ...text.numbers import LABELS
from ...text.outline import ROOT
from ...text.ranges import Range
from ...text.tables import column_under
from .clauses import Names
from .wording import wording

_MAX_QUOTED_WORDS = 12
_UNREAD = "which cannot be read"


class Finding(NamedTuple):
    """`kind` ends in "?" for a doubt."""

    difference: Difference
    kind: str
    says: str

    @property
    def is_unread(self) -> bool:
        return _UNREAD in self.says


def findings_of(alignment: Alignment) -> list[Finding]:
    """Those of the verdict. Without one, those that the marks in the text would not tell of."""
    names = list(map(Names, alignment.texts))
    return [
        Finding(own, own.kind + "?" * (not own.is_change), _says(names, own))
        for own in alignment.relations.differences or ()
        if alignment.verdict or own.kind in ("placement", "reference")
    ]


def _says(names: list[Names], found: Difference) -> str:
    sides = [(own, at) for own, at in zip(names, found.ranges, strict=True) if at[0] < at[1]]
    if not sides:
        return ""
    last, tokens = sides[-1]
    if what := _unread_at(last.text, tokens):
        return f"{what}, {_UNREAD}, {'differs' if len(sides) > 1 else f'is {found.kind}'}"
    if len(sides) == 1 and column_under(last.text, tokens):
        return f'column "{wording(last.text, tokens)}"'
    quoted = [wording(own.text, _with_unit(own.text, at, found)) for own, at in sides]
    if found.kind == "placement" and (joined := _left_or_joined_a_list(sides)):
        return joined
    if found.kind == "placement":
        (old, before), (new, after) = (_home(*side) for side in sides)
        what = f'"{_opening(quoted[-1])}"'
        if before == after:
            return f"{what} stands at another place in the order"
        return f"{what} was {old}, and is {new}"
    if found.kind == "reference" and quoted[0] == quoted[-1]:
        if found.is_change:
            return f"{quoted[0]} no longer points where it did"
        return f'"{quoted[0]}" follows another sentence, and may stand for something else'
    if found.kind in ("added", "dropped") and len(sides) > 1 and quoted[0] == quoted[1]:
        now = "now" if found.kind == "dropped" else "no longer"
        return f'"{_opening(quoted[0])}" is {now} struck out or hidden'
    column = _column(last, tokens)
    return f"{column}: " * bool(column) + " -> ".join(quoted)


def _left_or_joined_a_list(sides: list[tuple[Names, Range]]) -> str:
    ends = [(names.outline, names.text.block_of(at[1] - 1)) for names, at in sides]
    for side, (outline, block) in enumerate(ends):
        (other, inside), kinds = (
            ends[-1 - side],
            [own.kind for own in outline.blocks[block - 1 : block + 1]],
        )
        words = outline.written(block)
        is_within = (
            other.blocks[inside].kind == "item"
            and len(other.written(inside).split()) > len(words.split()) + 1
        )
        if kinds == ["item", "paragraph"] and is_within:
            places = ["after the list", "within an item"][:: -1 if side else 1]
            return f'"{_opening(words)}" was {places[0]}, and is {places[1]}'
    return ""


def _unread_at(text: AnalysedText, tokens: Range) -> str:
    block, (start, end) = text.outline.blocks[text.block_of(tokens[0])], text.characters(tokens)
    found = UNREAD.finditer(text.outline.text, block.start, block.end)
    return next((own[1] for own in found if own.start() <= start and end <= own.end()), "")


def _with_unit(text: AnalysedText, tokens: Range, found: Difference) -> Range:
    """Such as "28 days" for "28", and "section 4(a)" for "4(a"."""
    (start, end), (first, last) = tokens, text.sentences[text.sentence_at(tokens[0])]
    following = text.doc[end] if end < last else None
    if found.kind == "reference" and found.is_change:
        is_named = start > first and text.doc[start - 1].text.lower() in LABELS
        is_open = following and following.text == ")" and "(" in text.span(tokens).text
        return start - is_named, end + bool(is_open)
    if found.kind not in ("number", "unit", "date"):
        return tokens
    (shift, stop), (a, b) = text.characters((first, last)), text.characters(tokens)
    for value in text.words.lexicon.values(text.outline.text[shift:stop]):
        x, y = (shift + edge for edge in value.characters)
        a, b = (min(a, x), max(b, y)) if a < y and x < b else (a, b)
    if (text.outline.text[a - 1 : a], text.outline.text[b : b + 1]) == ("(", ")"):  # maybe a loss
        a, b = a - 1, b + 1
    if text.tokens_at((a, b)) != tokens:
        return text.tokens_at((a, b))
    is_bare = all(token.like_num for token in text.span(tokens)) and found.kind == "number"
    is_cell = text.outline.blocks[text.block_of(start)].cells
    is_counted = following and following.is_alpha and following.is_lower and text.is_content(end)
    return start, end + bool(is_bare and is_counted and not is_cell)


def _column(names: Names, tokens: Range) -> str:
    block, (start, end) = names.text.block_of(tokens[0]), names.text.characters(tokens)
    cells = enumerate(names.outline.blocks[block].cells)
    return next((names.headers(block)[n] for n, (a, b) in cells if a <= start and end <= b), "")


def _home(names: Names, tokens: Range) -> tuple[str, str]:
    """Where it stands, in a phrase; and what that is called, whatever its number."""
    if column := _column(names, tokens):
        return f'in column "{column}"', column
    outline, text, block = names.outline, names.text, names.text.block_of(tokens[0])
    own = outline.blocks[block]
    if own.kind == "note":
        return "in a note", "note"
    opens = text.characters(text.sentences[text.sentence_at(tokens[0])])[0] == own.start
    outer = outline.parents[block] if opens or own.kind != "item" else block
    if outer == ROOT:
        return "under nothing", ""
    called = outline.written(outer).removeprefix(outline.blocks[outer].number or "- ").strip()
    is_named = outline.blocks[outer].number or outline.blocks[outer].kind in ("heading", "row")
    return f'under "{names.place(outer) if is_named else _opening(called)}"', called


def _opening(quoted: str) -> str:
    """Enough to find it by. It stops at no number, so that none seems to be a whole amount."""
    words = quoted.split()
    if len(words) <= _MAX_QUOTED_WORDS:
        return quoted
    return re.sub(r"(\s+\S*\d\S*)+$", "", " ".join(words[:_MAX_QUOTED_WORDS])) + " …"
