"""Choose a reader, and write what it reads as a DocBin."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ..errors import FormatError
from .enju import read_enju
from .gold import GoldPair, Link
from .ists import read_ists
from .jacana import read_jacana
from .multimwa import read_multimwa
from .pharaoh import parse_links, read_link_lines, read_pharaoh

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
    DocBin(["ORTH"], docs=(pair.to_doc(vocab) for pair in pairs)).to_disk(path)


def read_pairs(path: Path, format: str | None = None, links: Path | None = None) -> list[GoldPair]:
    """Read labelled pairs. Without `format` the suffix decides, and Pharaoh is the fallback."""
    format = format or _BY_SUFFIX.get(path.suffix.lower(), "enju" if path.is_dir() else "pharaoh")
    two_files = {"pharaoh": read_pharaoh, "jacana": read_jacana}
    one_file = {
        "multimwa": read_multimwa,
        "ists": read_ists,
        "docbin": read_docbin,
        "enju": read_enju,
    }
    if format in two_files:
        pairs = list(two_files[format](path, links))
    elif format not in one_file:
        raise FormatError(f"Unknown format {format!r}. Choose from {[*two_files, *one_file]}.")
    elif links is not None:
        raise FormatError(f"The {format} format holds its own links. Leave out --links.")
    else:
        pairs = list(one_file[format](path))
    if not pairs:
        raise FormatError(f"{path} holds no pairs in the {format} format. Check --format.")
    return pairs


def read_predictions(path: Path, pairs: Sequence[GoldPair]) -> list[list[Link]]:
    """Another aligner's links for these pairs: Pharaoh lines, or Jacana's JSON."""
    if path.suffix.lower() == ".json":
        lines = [" ".join(f"{i}-{j}" for i, j in pair.links) for pair in read_jacana(path)]
        if len(lines) != len(pairs):
            raise FormatError(f"{path} has {len(lines)} pairs, and the gold {len(pairs)}.")
    else:
        lines = read_link_lines(path, len(pairs))
    return [
        list(parse_links(line, len(p.source.words), len(p.target.words), f"{path}, pair {number}"))
        for number, (line, p) in enumerate(zip(lines, pairs, strict=True), 1)
    ]
