"""Reads a file back with all its changes rejected, and with all accepted."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ...errors import FormatError
from ...render.word.remarks import Remark
from ...text.notation import FINGERPRINT, UNREAD
from ...text.outline import Outline
from ...text.ranges import Range
from ..documents.word.document import read_docx
from ..documents.word.markup import Node, W, remove, tags
from .parts import Unfaithful, edited

_OPPOSITES = {"ins": "del", "moveTo": "moveFrom", "cellIns": "cellDel"}
_TURNED = {W + a: W + b for pair in _OPPOSITES.items() for a, b in (pair, pair[::-1])}
_TURNED[W + "delInstrText"] = W + "instrText"
_FORMER = tags(
    W, "pPrChange rPrChange sectPrChange tblPrChange tblPrExChange tcPrChange trPrChange"
)
# These stand among properties, and no record of the former ones repeats them.
_LASTING = tags(
    W, "cellDel cellIns del footerReference headerReference ins moveFrom moveTo rPr sectPr"
)
_COMMENT_MARKS = tags(W, "commentRangeStart commentRangeEnd commentReference")
_BESIDE_THE_TEXT = "Comment:", "Header:", "Footer:", "Watermark:"
# What the reader adds to the words: a link's address, and marks such as "hidden".
_ADDITIONS = re.compile(r" \((?:#[^()]*|\S*[@/]\S*)\)|⟦[\w ]+: |⟧")
_MAX_QUOTED = 80
_CONTEXT_WORDS = 3


class _Line(NamedTuple):
    """A block. `words`: the part of it that must come back."""

    text: str
    words: str
    characters: Range


class Proof:
    def __init__(self, versions: Sequence[bytes]):
        self.outlines = list(map(_read, versions))

    def untracked(self, file: bytes, ours: Collection[str] = ()) -> list[Remark]:
        """The differences beside the words that it does not track. Other words are an error.

        `ours`: the ids of comments that belong to neither version.
        """
        accepted = edited(file, partial(_drop_comments, ours)) if ours else file
        files = edited(accepted, _turn_back), accepted
        return [own for side in (0, 1) for own in self._compare(side, _read(files[side]))]

    def _compare(self, side: int, outline: Outline) -> Iterator[Remark]:
        wanted, found = _lines(self.outlines[side]), _lines(outline)
        version, action = (("old", "rejecting"), ("new", "accepting"))[side]
        words = [" ".join(line.words for line in own).split() for own in (wanted, found)]
        if words[0] != words[1]:
            right, wrong = _contrast(*words)
            raise Unfaithful(f"{action} them would give {wrong} where the {version} has {right}")
        texts = [[line.text for line in own] for own in (wanted, found)]
        for tag, a, b, c, d in SequenceMatcher(None, texts[0], texts[1]).get_opcodes():
            if tag != "equal":
                right, wrong = _contrast(
                    *(
                        " ".join(line.text for line in own).split()
                        for own in (wanted[a:b], found[c:d])
                    )
                )
                says = f"The {version} version has {right}, but {action} all changes gives {wrong}."
                if right == wrong:
                    says = f"The {version} version differs at {right}, and no change shows it."
                if b - a > 1:
                    says += f" This goes on for {b - a:,} paragraphs."
                at = wanted[min(a, len(wanted) - 1)].characters if wanted else None
                yield Remark("Not tracked", [says], (None, at) if side else (at, None))


def _read(file: bytes) -> Outline:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "version.docx")).write_bytes(file)
        try:
            document = read_docx(path)
        except FormatError as error:
            raise Unfaithful("the comparison gave a damaged file") from error
    return Outline(document.blocks, document.text)


def _lines(outline: Outline) -> list[_Line]:
    lines = []
    for n, block in enumerate(outline.blocks):
        if block.kind in ("rule", "fence"):
            continue
        cells = (outline.text[a:b].replace("\\|", "|") for a, b in block.cells)
        text = "; ".join(cells) or outline.written(n)
        label = block.number or "- " * (block.kind == "item")
        words = _ADDITIONS.sub("", UNREAD.sub("", text.removeprefix(label)))
        is_beside = block.kind == "note" and block.number in _BESIDE_THE_TEXT
        lines.append(_Line(text, "" if is_beside else words, (block.start, block.end)))
    return lines


def _contrast(*versions: list[str]) -> Iterator[str]:
    """Each quoted from a little before the first word that differs."""
    pairs = enumerate(zip(*versions, strict=False))
    first = next((n for n, (a, b) in pairs if a != b), min(map(len, versions)))
    for words in versions:
        text = " ".join(words[max(first - _CONTEXT_WORDS, 0) :][:_MAX_QUOTED])
        text = re.sub(f" {FINGERPRINT.pattern}", "", text)
        yield f'"{text[:_MAX_QUOTED]}{"…" * (len(text) > _MAX_QUOTED)}"' if text else "nothing"


def _drop_comments(identifiers: Collection[str], root: Node) -> None:
    for mark in list(root.iter(*_COMMENT_MARKS)):
        if mark.get(W + "id") in identifiers:
            remove(mark.getparent() if mark.tag == W + "commentReference" else mark)


def _turn_back(root: Node) -> None:
    """Makes each change its opposite, so that the reader, which accepts all, rejects them."""
    for change in list(root.iter(*_FORMER)):
        properties = change.getparent()
        former = [own for record in change for own in record if own.tag not in _LASTING]
        properties[:] = former + [own for own in properties if own.tag in _LASTING]
    for merge in root.iter(W + "cellMerge"):
        merge.set(W + "vMerge", merge.get(W + "vMergeOrig", "rest"))
    for node in list(root.iter(*_TURNED)):
        node.tag = _TURNED[node.tag]
