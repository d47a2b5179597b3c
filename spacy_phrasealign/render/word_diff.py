"""The new text with its changes marked, like `git diff --word-diff`."""

from collections.abc import Iterator

from rich.text import Text
from spacy.tokens import Span

from ..alignment import Alignment, Edit
from ..forms import plain_form
from .plain import one_line, spelt_out

LEGEND = "[-dropped-] {+added+} [~reworded -> so~] [!changed -> so!] [>1 moved away>] {<1 to here<}"


def word_diff(alignment: Alignment) -> Text:
    edits = alignment.edits()
    moves = _moves(edits)
    numbers = {id(edit): number for number, move in enumerate(moves, 1) for edit in move}
    # What left the source stands before the next stretch that stayed in place.
    left_before: dict[int | None, list[Text]] = {}
    waiting: list[Text] = []
    for edit in edits:
        move = moves[numbers[id(edit)] - 1] if edit.moved else None
        if edit.op == "delete":
            waiting.append(Text(f"[-{_text(edit.source)}-]", "red"))
        elif move and edit is move[0]:
            whole = alignment.source[_span(edit.source).start : _span(move[-1].source).end]
            waiting.append(Text(f"[>{numbers[id(edit)]} {_shortened(whole)}>]", "dim cyan"))
        elif edit.source is not None and not move:
            left_before[id(edit)], waiting = waiting, []
    in_order = sorted(
        (e for e in edits if e.target is not None), key=lambda e: _span(e.target).start
    )
    text, position, result = alignment.target.text, 0, Text()
    if in_order:
        position = _span(in_order[0].target).start_char
    for edit in in_order:
        target = _span(edit.target)
        gap, position = spelt_out(text[position : target.start_char]), target.end_char
        for gone in left_before.get(id(edit), ()):
            result.append(" " if result else "").append_text(gone)
            gap = gap or " " * (target.start == 0)
        result.append(gap)
        move = moves[numbers[id(edit)] - 1] if edit.moved else []
        result.append(f"{{<{numbers[id(edit)]} " if move and edit is move[0] else "", "cyan")
        result.append_text(_marked(edit))
        result.append("<}" if move and edit is move[-1] else "", "cyan")
    return Text(" ").join([result, *waiting] if result else waiting)


def _span(span: Span | None) -> Span:
    assert span is not None
    return span


def _text(span: Span | None) -> str:
    return spelt_out(_span(span).text)


def _shortened(span: Span) -> str:
    return one_line(span.text if len(span) <= 8 else f"{span[:4].text} ... {span[-3:].text}")


def _marked(edit: Edit) -> Text:
    if edit.op == "insert":
        return Text(f"{{+{_text(edit.target)}+}}", "green")
    if edit.op == "keep":
        return _kept(_span(edit.source), _span(edit.target), "cyan" if edit.moved else "")
    mark, style = ("!", "bold magenta") if edit.relation == "related" else ("~", "yellow")
    return Text(f"[{mark}{_text(edit.source)} -> {_text(edit.target)}{mark}]", style)


def _kept(source: Span, target: Span, style: str) -> Text:
    """Words that the aligner takes as the same can still differ, as "us" and "US" do."""
    before = iter(token.text for token in source if plain_form(token.text))
    result = Text(style=style)
    for token in target:
        old, new = next(before) if plain_form(token.text) else token.text, token.text
        if old[:1].lower() + old[1:] == new[:1].lower() + new[1:]:
            result.append(spelt_out(new))
        else:
            result.append(spelt_out(f"[~{old} -> {new}~]"), "yellow")
        result.append(token.whitespace_ if token.i < target.end - 1 else "")
    return result


def _moves(edits: list[Edit]) -> list[list[Edit]]:
    """Moved edits, joined where they are neighbours in both texts."""
    paired = [edit for edit in edits if edit.relation]
    by_target = sorted(paired, key=lambda edit: _span(edit.target).start)
    rank = {id(edit): number for number, edit in enumerate(by_target)}

    def runs() -> Iterator[list[Edit]]:
        run: list[Edit] = []
        for edit in paired:
            if run and not (edit.moved and rank[id(edit)] == rank[id(run[-1])] + 1):
                yield run
                run = []
            run += [edit] * edit.moved
        if run:
            yield run

    return list(runs())
