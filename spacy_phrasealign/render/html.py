"""One self-contained page. Users' text goes in as JSON, and the scripts show it as text."""

import json
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from ..alignment import Alignment
from ..files import replacing
from .plain import one_line, spelt_out
from .view_data import view_data

_FOLDER = Path(__file__).parent
_SCRIPTS = (
    *("text.js", "markup.js", "tables.js", "layout.js", "trees.js", "columns.js", "redline.js"),
    *("summary.js", "pointer.js", "place.js", "view.js"),
)
_STYLES = "view.css", "summary.css"
_TITLE, _NAMES = "Alignment", ("Source", "Target")


def page_start(title: str) -> str:
    """All of a page but its sections. HTML needs no closing tags after them."""
    page, style, script = (
        "".join((_FOLDER / name).read_text("utf-8") for name in names)
        for names in (["view.html"], _STYLES, _SCRIPTS)
    )
    return Template(page).substitute(title=escape(one_line(title)), style=style, script=script)


def section(alignment: Alignment, heading: str = "", names: Sequence[str] = _NAMES) -> str:
    data = view_data(alignment) | {
        "heading": one_line(heading),
        "names": list(map(one_line, names)),
    }
    # With no "<" in it, no text can end the script element.
    payload = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    plain = "".join(
        f"<p>{escape(spelt_out(text.span(text.extent).text))}</p>" for text in alignment.texts
    )
    return f'<script type="application/json">{payload}</script>\n<noscript>{plain}</noscript>\n'


def page(alignment: Alignment, title: str = _TITLE, names: Sequence[str] = _NAMES) -> str:
    return page_start(title) + section(alignment, names=names)


def write_page(
    path: Path, alignment: Alignment, title: str = _TITLE, names: Sequence[str] = _NAMES
) -> None:
    with replacing(path) as temporary:
        temporary.write_text(page(alignment, title, names), "utf-8")


def notebook_frame(alignment: Alignment) -> str:
    """The page in a frame of its own, so that it and the notebook cannot restyle each other."""
    height = min(330 + 5 * max(len(text.folded) for text in alignment.texts), 700)
    return (
        f'<iframe title="Alignment" sandbox="allow-scripts" srcdoc="{escape(page(alignment))}" '
        f'style="width:100%;height:{height}px;border:0;resize:vertical"></iframe>'
    )
