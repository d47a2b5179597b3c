"""One self-contained page, on which a click on a phrase shows its source."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby, pairwise
from pathlib import Path
from string import Template

from ...alignment import Alignment, Claim
from ...files import replacing
from ...text.analysed import AnalysedText
from ...text.notation import FINGERPRINT
from ...text.ranges import Range
from ..plain import one_line, spelt_out
from .phrases import phrases_of
from .terminal import chance_shown, claims_headline, state_of

_FOLDER = Path(__file__).parent


def claims_page(alignment: Alignment, couples: Iterable[Alignment], names: Sequence[str]) -> str:
    """`couples` are the alignments of `couples_of`. `names`: the source's, and the text's."""
    verdict = alignment.verdict
    assert verdict is not None
    (source, target), phrases = alignment.texts, phrases_of(couples)
    behind = {token: old for old, new in phrases for token in range(*new)}
    evidence = [(span.start, span.end) for claim in verdict.claims for span in claim.evidence]
    page, style, script = (
        (_FOLDER / f"page.{suffix}").read_text("utf-8") for suffix in ("html", "css", "js")
    )
    return Template(page).substitute(
        source_name=escape(one_line(names[0])),
        text_name=escape(one_line(names[1])),
        headline=claims_headline(verdict),
        claims="".join(_claim(target, claim, behind) for claim in verdict.claims),
        source="".join(_source(source, [*evidence, *behind.values()])),
        style=style,
        script=script,
    )


def write_claims_page(
    path: Path, alignment: Alignment, couples: Iterable[Alignment], names: Sequence[str]
) -> None:
    with replacing(path) as temporary:
        temporary.write_text(claims_page(alignment, couples, names), "utf-8")


def _claim(text: AnalysedText, claim: Claim, behind: dict[int, Range]) -> str:
    failing = {token.i for span in claim.unsupported for token in span}
    parts = []
    for (place, fails), run in groupby(claim.span, lambda t: (behind.get(t.i), t.i in failing)):
        tokens = list(run)
        words = _shown(text.doc[tokens[0].i : tokens[-1].i + 1].text)
        words = f"<mark>{words}</mark>" if fails else words
        words = f'<a tabindex="0" data-source="{_listed([place])}">{words}</a>' if place else words
        parts.append(words + tokens[-1].whitespace_)
    state, evidence = state_of(claim), [(span.start, span.end) for span in claim.evidence]
    chance = "" if state == "no claim" else f" {chance_shown(claim.supported)}"
    return (
        f'<li class="{state.replace(" ", "-")}" tabindex="0" data-source="{_listed(evidence)}">'
        f"<b>{state}{chance}</b><p dir=auto>{''.join(parts)}</p></li>\n"
    )


def _source(text: AnalysedText, places: Sequence[Range]) -> Iterator[str]:
    """Cut at the edges of every place, each piece with the token that it starts at."""
    cuts = sorted({0, len(text.doc), *(edge for place in places for edge in place)})
    for start, end in pairwise(cuts):
        yield f'<span data-at="{start}">{_shown(text.doc[start:end].text_with_ws)}</span>'


def _listed(places: Iterable[Range]) -> str:
    return str(list(map(list, places)))


def _shown(text: str) -> str:
    return escape(spelt_out(re.sub(f" ?{FINGERPRINT.pattern}", "", text)))
