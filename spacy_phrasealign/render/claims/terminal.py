"""The claims as a table for a terminal. Users' text never reaches it as control codes."""

import math
import re
from bisect import bisect_right

from rich.table import Table
from rich.text import Text
from spacy.tokens import Span

from ...alignment import Alignment, Claim, Verdict
from ...text.notation import FINGERPRINT
from ..marks import counted
from ..plain import one_line

_STYLES = {"backed": "green", "not backed": "bold red", "no claim": "dim"}


def state_of(claim: Claim) -> str:
    if claim.supported < 0.5:
        return "not backed"
    return "no claim" if claim.supported == 1 and not claim.evidence else "backed"


def chance_shown(chance: float) -> str:
    """Rounded down, so that what is under 0.5 stays so."""
    return f"{math.floor(100 * chance + 1e-9) / 100:.2f}"


def claims_headline(verdict: Verdict) -> str:
    states = [state for state in map(state_of, verdict.claims) if state != "no claim"]
    if not states:
        return "The text claims nothing."
    if failing := states.count("not backed"):
        return f"The source does not back {failing:,} of {counted(len(states), 'sentence')}."
    return "The source backs every sentence."


def claims_table(alignment: Alignment) -> Table:
    assert alignment.verdict is not None
    table = Table(box=None, pad_edge=False, show_header=False)
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, justify="right")
    table.add_column(overflow="fold")
    breaks = [match.end() for match in re.finditer("\n", alignment.source.text)]
    for claim in alignment.verdict.claims:
        state = state_of(claim)
        chance = "" if state == "no claim" else chance_shown(claim.supported)
        if table.row_count:
            table.add_row()
        table.add_row(chance, Text(state, _STYLES[state]), _marked(claim))
        for span in claim.evidence:
            line = bisect_right(breaks, span.start_char) + 1
            table.add_row("", f"line {line}", Text(_shown(span)), style="dim")
    return table


def _marked(claim: Claim) -> Text:
    """Brackets show the words that nothing backs where there is no colour."""
    doc, done, marked = claim.span.doc, claim.span.start, Text()
    for span in claim.unsupported:
        marked.append(one_line(doc[done : span.start].text_with_ws if done < span.start else ""))
        marked.append(f"[[{_shown(span)}]]", _STYLES["not backed"])
        marked.append(span[-1].whitespace_)
        done = span.end
    return marked.append(_shown(doc[done : claim.span.end]))


def _shown(span: Span) -> str:
    return one_line(re.sub(f" {FINGERPRINT.pattern}", "", span.text))
