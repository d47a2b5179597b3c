"""A change or a doubt, in words that can be read without the text around it."""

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
from .lines import wording

VAGUE = "different", "added", "dropped", "broader", "narrower", "swap"

_MAX_QUOTED_WORDS = 12


class Finding(NamedTuple):
    """`kind` ends in "?" for a doubt."""

    difference: Difference
    kind: str
    says: str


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
        return f"{what}, which cannot be read, " + (
            "differs" if len(sides) > 1 else f"is {found.kind}"
        )
    if len(sides) == 1 and column_under(last.text, tokens):
        return f'column "{wording(last.text, tokens)}"'
    quoted = [wording(own.text, _with_unit(own.text, at, found)) for own, at in sides]
    if found.kind == "placement":
        old, new = (_home(*side) for side in sides)
        words = quoted[-1].split()
        what = f'"{quoted[-1]}"' if len(words) <= _MAX_QUOTED_WORDS else "the marked text"
        return (
            f"{what} was {old}, and is {new}"
            if old != new
            else "it stands at another place in the order"
        )
    if found.kind == "reference" and quoted[0] == quoted[-1]:
        if found.is_change:
            return f"{quoted[0]} no longer points where it did"
        return f'"{quoted[0]}" follows another sentence, and may stand for something else'
    column = _column(last, tokens)
    return f"{column}: " * bool(column) + " -> ".join(quoted)


def _unread_at(text: AnalysedText, tokens: Range) -> str:
    block, (start, end) = text.outline.blocks[text.block_of(tokens[0])], text.characters(tokens)
    found = UNREAD.finditer(text.outline.text, block.start, block.end)
    return next((own[1] for own in found if own.start() <= start and end <= own.end()), "")


def _with_unit(text: AnalysedText, tokens: Range, found: Difference) -> Range:
    """ "28 days" for "28", and "section 4" for "4"."""
    if found.kind not in ("number", "unit", "date", "reference"):
        return tokens
    start, end = tokens
    first, last = text.sentences[text.sentence_at(start)]
    if found.kind == "reference":
        is_named = found.is_change and start > first and text.doc[start - 1].text.lower() in LABELS
        return start - is_named, end + (
            end < last and text.doc[end].text == ")" and "(" in text.span(tokens).text
        )
    (shift, stop), (a, b) = text.characters((first, last)), text.characters(tokens)
    values = text.words.lexicon.values(text.outline.text[shift:stop])
    whole = [
        (x + shift, y + shift)
        for x, y in (v.characters for v in values)
        if a < y + shift and x + shift < b
    ]
    start, end = text.tokens_at(
        (min([a, *(x for x, _ in whole)]), max([b, *(y for _, y in whole)]))
    )
    is_bare = text.doc[start].like_num and text.doc[end - 1].like_num and found.kind == "number"
    is_counted = is_bare and end < last and text.doc[end].is_alpha and text.is_content(end)
    return start, end + (is_counted and not text.outline.blocks[text.block_of(start)].cells)


def _column(names: Names, tokens: Range) -> str:
    block, (start, end) = names.text.block_of(tokens[0]), names.text.characters(tokens)
    cells = enumerate(names.outline.blocks[block].cells)
    return next((names.headers(block)[n] for n, (a, b) in cells if a <= start and end <= b), "")


def _home(names: Names, tokens: Range) -> str:
    if column := _column(names, tokens):
        return f'in column "{column}"'
    outline, block = names.outline, names.text.block_of(tokens[0])
    own = outline.blocks[block]
    if own.kind == "note":
        return "in a note"
    opens = (
        names.text.sentences[names.text.sentence_at(tokens[0])][0]
        == names.text.tokens_at((own.start, own.end))[0]
    )
    outer = outline.parents[block] if opens or own.kind != "item" else block
    if outer == ROOT:
        return "under nothing"
    is_named = outline.blocks[outer].number or outline.blocks[outer].kind in ("heading", "row")
    words = outline.written(outer).removeprefix("- ").split()
    opening = " ".join(words[:_MAX_QUOTED_WORDS]) + " …" * (len(words) > _MAX_QUOTED_WORDS)
    return f'under "{names.place(outer) if is_named else opening}"'
