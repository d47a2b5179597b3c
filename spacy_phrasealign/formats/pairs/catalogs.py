"""The files that translators work in: gettext's .po, and XLIFF. Each is read whole."""

import codecs
import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...errors import FormatError
from .layout import Hints
from .lines import Line
from .records import DAMAGED
from .row import Catalog

logger = logging.getLogger(__name__)

CATALOGS = {".po": "po", ".pot": "po"}  # by suffix
CATALOGS |= dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"), "xliff")
_OPENINGS = {
    "po": re.compile(r'(?:\s*+#.*)*+\s*+msg(?:id|ctxt)\s+"'),
    "xliff": re.compile(r"(?s)\s*+(?:<[?!].*?>\s*+)*+<(?:\w+:)?xliff\b"),
}
_DECLARATION = re.compile(
    rb"""^<\?xml[^>]*encoding=["']([\w-]+)|^"Content-Type:.*charset=([\w-]+)""", re.MULTILINE
)
_HEAD_BYTES = 1 << 16


def declared_encoding(path: Path) -> str | None:
    """A catalog's, unless it is one of Unicode's, which the bytes show better."""
    if path.suffix.lower() not in CATALOGS or not path.is_file():
        return None
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(codecs.BOM_UTF8) or not (found := _DECLARATION.search(head)):
        return None
    try:
        name = codecs.lookup((found[1] or found[2]).decode()).name
    except LookupError:  # a template has "charset=CHARSET"
        return None
    return None if name.startswith(("utf", "ascii")) else name


def catalog_format(path: Path, head: Sequence[Line], hints: Hints) -> str | None:
    if hints.format or hints.delimiter:
        return hints.format if hints.format in _OPENINGS else None
    text = "\n".join(line.text[:_HEAD_BYTES] for line in head)
    found = (format for format, opening in _OPENINGS.items() if opening.match(text))
    return next(found, CATALOGS.get(path.suffix.lower()))


def read_catalog(format: str, lines: Iterable[Line], name: str) -> Catalog:
    """It has at least one row."""
    from .po import read_po
    from .xliff import read_xliff

    texts: list[str] = []
    for line in lines:
        if line.damaged:
            raise FormatError(f"{name}, line {line.number}: {DAMAGED}.")
        texts += [""] * (line.number - 1 - len(texts)) + [line.text]
    try:
        catalog = read_po(texts) if format == "po" else read_xliff(texts)
    except FormatError as error:
        raise FormatError(f"{name}, {error}") from error
    if not catalog.rows:
        raise FormatError(f"{name} holds no translation. Give a file that has been translated.")
    for reason, numbers in catalog.left_out.items():
        listed = ", ".join(map(str, numbers[:10])) + ", …" * (len(numbers) > 10)
        logger.warning("%s: left out %d %s (line %s).", name, len(numbers), reason, listed)
    return catalog
