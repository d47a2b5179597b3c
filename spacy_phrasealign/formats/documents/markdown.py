"""Markdown as HTML, with nothing lost that its author would take for text."""

import re
from html import escape

from lxml.html.defs import tags
from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A--- *\n(\w.*?)\n--- *\n", re.DOTALL)
_SWALLOWING = "script style title textarea head template noscript iframe".split()
_TAG = re.compile(r"</?([A-Za-z][\w-]*)[^<>]*>")


def as_html(text: str) -> str:
    parser = MarkdownIt("commonmark", {"maxNesting": 200}).enable(["table", "strikethrough"])
    html = parser.render(_FRONT_MATTER.sub(r"```\n\1\n```\n", text))
    # A browser would hide a placeholder such as <your name>, and all after a lone <script>.
    lowered = html.lower()
    markup = tags - {name for name in _SWALLOWING if f"</{name}" not in lowered}
    return _TAG.sub(lambda tag: tag[0] if tag[1].lower() in markup else escape(tag[0]), html)
