"""Choose a reader, and write what it reads as a DocBin."""

import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ..errors import FormatError
from ..files import replacing
from .enju import read_enju
from .gold import GoldPair, Link
from .ists import read_ists
from .jacana import read_jacana
from .multimwa import read_multimwa
from .pharaoh import USUAL, Style, parse_links, read_link_lines, read_pharaoh

logger = logging.getLogger(__name__)

_BY_SUFFIX = {".spacy": "docbin", ".tsv": "multimwa", ".json": "jacana", ".wa": "ists"}


def read_docbin(path: Path) -> list[GoldPair]:
    try:
        docs = DocBin().from_disk(path).get_docs(Vocab())
    except (OSError, ValueError) as error:
        raise FormatError(f"Cannot read {path} as a DocBin: {error}") from error
    return [GoldPair.from_doc(doc) for doc in docs]


def write_docbin(pairs: Iterable[GoldPair], path: Path) -> None:
    vocab = Vocab()
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as new:
        DocBin(["ORTH"], docs=(pair.to_doc(vocab) for pair in pairs)).to_disk(new)


def read_pairs(
    path: Path, format: str | None = None, links: Path | None = None, style: Style = USUAL
) -> list[GoldPair]:
    """Read labelled pairs. Without `format` the suffix decides, and Pharaoh is the fallback."""
    format = format or _BY_SUFFIX.get(path.suffix.lower(), "enju" if path.is_dir() else "pharaoh")
    readers: dict[str, Callable[[], Iterable[GoldPair]]] = {
        "pharaoh": lambda: read_pharaoh(path, links, style),
        "jacana": lambda: read_jacana(path, links, style),
        "multimwa": lambda: read_multimwa(path, style),
        "ists": lambda: read_ists(path, style.encoding),
        "docbin": lambda: read_docbin(path),
        "enju": lambda: read_enju(path, style.encoding),
    }
    numbered = format in ("pharaoh", "jacana", "multimwa")
    if format not in readers:
        raise FormatError(f"Unknown format {format!r}. Choose from {list(readers)}.")
    if links is not None and format not in ("pharaoh", "jacana"):
        raise FormatError(f"The {format} format holds its own links. Leave out --links.")
    if style.first and not numbered:
        raise FormatError(f"The {format} format counts in its own way. Leave out --one-based.")
    if not (pairs := list(readers[format]())):
        raise FormatError(f"{path} holds no pairs in the {format} format. Check --format.")
    if numbered and not style.first:
        _warn_if_from_one([pair.links for pair in pairs], links or path, "--one-based")
    return pairs


def read_predictions(path: Path, pairs: Sequence[GoldPair], first: int = 0) -> list[list[Link]]:
    """Another aligner's links for these pairs: Pharaoh lines, or Jacana's JSON."""
    if path.suffix.lower() == ".json":
        theirs = read_jacana(path, None, Style(first=first))
        lines = [" ".join(f"{i + first}-{j + first}" for i, j in pair.links) for pair in theirs]
        if len(lines) != len(pairs):
            raise FormatError(f"{path} has {len(lines)} pairs, and the gold {len(pairs)}.")
    else:
        lines = read_link_lines(path, len(pairs))
    found = []
    for number, (line, pair) in enumerate(zip(lines, pairs, strict=True), 1):
        sizes = len(pair.source.words), len(pair.target.words)
        found.append(list(parse_links(line, *sizes, f"{path}, pair {number}", first)))
    if not first:
        _warn_if_from_one(found, path, "--one-based-predictions")
    return found


def _warn_if_from_one(links: Iterable[Iterable[Link]], path: Path, flag: str) -> None:
    if min((min(link) for own in links for link in own), default=0) > 0:
        logger.warning("No link in %s has a token 0. If they count from 1, give %s.", path, flag)
