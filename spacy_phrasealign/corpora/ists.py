"""Interpretable STS (SemEval-2016 task 2): `.wa` files, with their chunk files beside them."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from ..errors import FormatError
from ..files import read_lines, read_text
from ..text.tree import Bracket
from .gold import GoldPair, GoldPhrases, GoldText
from .pharaoh import split_tokens

_SENTENCE = re.compile(
    r"<source>(.*?)</source>\s*<translation>(.*?)</translation>\s*<alignment>(.*?)</alignment>",
    re.DOTALL,
)
_ALIGNMENT = re.compile(r"([0-9 ]+)<==>([0-9 ]+)//\s*(\w+)\s*//.*")

Group = tuple[list[int], list[int], str]


def read_ists(path: Path, encoding: str | None = None) -> Iterator[GoldPair]:
    """EQUI is a paraphrase, and every other aligned type is related."""
    text = read_text(path, encoding)
    sentences = _SENTENCE.findall(text)
    if len(sentences) != text.count("<sentence "):
        raise FormatError(f"{path}: a sentence lacks its source, translation or alignment.")
    chunk_lines = [_chunk_lines(path, side, len(sentences), encoding) for side in (1, 2)]
    for index, (*sides, alignment) in enumerate(sentences):
        where = f"{path}, sentence {index + 1}"
        source, target = (
            _chunked(side, lines[index], where)
            for side, lines in zip(sides, chunk_lines, strict=True)
        )
        pair = GoldPair(source, target, kind="chunks")
        for left, right, relation in _groups(alignment, source, target, where):
            pair.links |= dict.fromkeys(product(left, right), relation)
            pair.phrases += [
                GoldPhrases(a, b, relation)
                for a, b in product(_chunks_within(source, left), _chunks_within(target, right))
            ]
        yield pair


def _chunk_lines(path: Path, side: int, count: int, encoding: str | None) -> list[str]:
    chunk_path = path.with_suffix(f".sent{side}.chunk.txt")
    lines = [line for line in read_lines(chunk_path, encoding) if line.strip()]
    if len(lines) != count:
        raise FormatError(f"{chunk_path} has {len(lines)} lines, and {path} {count} sentences.")
    return lines


def _chunked(numbered_words: str, chunk_line: str, where: str) -> GoldText:
    words = re.findall(r"^\s*[0-9]+ ([^ \t\n]+)", numbered_words, re.MULTILINE)
    chunks: list[Bracket] = []
    end = 0
    for chunk in re.findall(r"[^\[\]]+", chunk_line):
        if size := len(split_tokens(chunk)):
            chunks.append((end, end + size, "CHUNK"))
            end += size
    if end != len(words):
        raise FormatError(f"{where}: {len(words)} words, but {end} in its chunks: {chunk_line}")
    return GoldText(words, tree=[(0, end, "S"), *chunks])


def _groups(alignment: str, source: GoldText, target: GoldText, where: str) -> Iterator[Group]:
    for line in filter(str.strip, alignment.split("\n")):
        if not (match := _ALIGNMENT.fullmatch(line)):
            raise FormatError(f"{where}: expected `1 2 <==> 3 // EQUI // ...`, found {line!r}.")
        left, right = ([int(n) - 1 for n in match[side].split() if int(n)] for side in (1, 2))
        if max(left, default=0) >= len(source.words) or max(right, default=0) >= len(target.words):
            raise FormatError(f"{where}: {line!r} points past the words, which count from 1.")
        if left and right and not match[3].startswith("NOALI"):
            yield left, right, "paraphrase" if match[3].startswith("EQUI") else "related"


def _chunks_within(text: GoldText, tokens: list[int]) -> list[tuple[int, int]]:
    return [
        (start, end)
        for start, end, label in text.tree or []
        if label == "CHUNK" and 2 * sum(start <= token < end for token in tokens) >= end - start
    ]
