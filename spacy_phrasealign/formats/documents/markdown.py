"""Markdown as HTML, with nothing lost that its author would take for text."""

import re
from collections.abc import Callable, Sequence
from html import escape
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

_FRONT_MATTER = re.compile(
    r"\A(---|\+\+\+) *\n(?P<fields>(?:#.*\n)*[\w\"'\[](?s:.*?))\n(\1|\.\.\.) *(\n|\Z)"
)
_SWALLOWING = "script style title textarea template noscript iframe select xmp plaintext".split()
_NEED_NO_END = "br hr wbr p li dd dt td th tr tbody thead option rt rp".split()
_MAX_NESTING = 200
_LETTER = re.compile(r"\(?([a-z]|[ivx]+)[.)]\s")
_CLOSED = re.compile(r"([.:;]|[;,] (and|or))\s*$")
_TAG = re.compile(r"<([A-Za-z][\w-]*)([^<>]*)>")


class _Parser(MarkdownIt):
    """Nothing is opened from here, so every address stays as it is written."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


def as_html(text: str) -> str:
    """Raises ValueError for Markdown that cannot be read in full."""
    front = _FRONT_MATTER.match(text)
    html = _rendered(text[front.end() :] if front else text)
    closed = set(re.findall(r"</([\w-]+)", html.lower()))

    def shown(tag: re.Match[str]) -> str:
        """A browser would hide a placeholder such as <your name>, and all after a lone <script>."""
        name, attributes = tag[1].lower(), tag[2]
        stands_alone = name in _NEED_NO_END or "=" in attributes or attributes.endswith("/")
        is_markup = name in closed or (stands_alone and name not in _SWALLOWING)
        return tag[0] if is_markup else escape(tag[0])

    return (f"<pre>{escape(front['fields'])}</pre>" if front else "") + _TAG.sub(shown, html)


def _rendered(text: str) -> str:
    parser = _parser()
    env: dict[str, Any] = {}
    tokens = parser.parse(text, env)
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):  # the parser drops what is deeper
        raise ValueError("its lists or quotations are nested too deeply")
    for inline in (token.children or [] for token in tokens):
        _break_before_lettered_items(inline)
    return parser.renderer.render(tokens, parser.options, env)


def _break_before_lettered_items(inline: Sequence[Token]) -> None:
    """Markdown has no such lists, but contracts are written with them, an item to a line."""
    written = ""
    for token, following in pairwise(inline):
        if (
            token.type == "softbreak"
            and _LETTER.match(following.content)
            and _CLOSED.search(written)
        ):
            token.type = "hardbreak"
        written = written[-9:] + token.content if token.type == "text" else written


def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"maxNesting": _MAX_NESTING}).enable(["table", "strikethrough"])
    parser.use(tasklists_plugin)
    # Left in place, a footnote that nothing refers to is kept.
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    # In a formula, * and _ are no emphasis. Prices are no formula.
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False)
    rules: dict[str, Callable[[Token, Any], str]] = {
        "footnote_ref": lambda token, env: f"<sup>{_footnote_label(token, env)}</sup>",
        "footnote_reference_open": lambda token, env: (
            f'<aside data-note="{_footnote_label(token, env)}.">'
        ),
        "footnote_reference_close": lambda token, env: "</aside>",
        "math_inline": lambda token, env: f"${escape(token.content)}$",
        "math_block": lambda token, env: f"<p>$$ {escape(token.content)} $$</p>",
    }

    def render(_: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
        return rules[tokens[index].type](tokens[index], env)

    for name in rules:
        parser.add_render_rule(name, render)
    return parser


def _footnote_label(token: Token, env: Any) -> str:
    """Footnotes count in the order of their first mention. One without any keeps its name."""
    index = env["footnotes"]["refs"][":" + token.meta["label"]]
    return str(index + 1) if index >= 0 else escape(f"[{token.meta['label']}]")
