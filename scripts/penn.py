"""Penn-bracket treebanks, brought to one style: that of the original Penn Treebank."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_phrasealign.corpora.pharaoh import unescape
from spacy_phrasealign.errors import FormatError
from spacy_phrasealign.files import read_text

_NOT_TEXT = frozenset({"-NONE-", "CODE", "SU"})
_PHRASE_LABELS = frozenset(
    "ADJP ADVP CONJP FRAG INTJ LST NAC NP NX PP PRN PRT QP RRC S SBAR SBARQ SINV SQ UCP VP "
    "WHADJP WHADVP WHNP WHPP X".split()
)


@dataclass
class GoldTree:
    """A sentence with its brackets (start, end, label), outer first."""

    words: list[str]
    tags: list[str]
    brackets: list[tuple[int, int, str]]


def read_treebank(path: Path, *, join_hyphens: bool = False) -> Iterator[GoldTree]:
    """Read trees without traces, function tags, or labels foreign to the Penn Treebank.

    `join_hyphens` makes one word of "well - known", as the older treebanks have it.
    """
    for root in _read_nodes(path):
        tree = GoldTree([], [], [])
        _flatten(_join_hyphens(root) if join_hyphens else root, tree)
        tree.brackets = [b for b in dict.fromkeys(tree.brackets) if b[0] < b[1]]
        if tree.words:
            yield tree


def _read_nodes(path: Path) -> Iterator[Any]:
    import nltk

    text = read_text(path)
    try:
        trees = nltk.SExprTokenizer(strict=False).tokenize(text)  # it passes over a surplus ")"
        yield from (nltk.Tree.fromstring(t, leaf_pattern=r"[^\s()]+") for t in trees if t[0] == "(")
    except ValueError as error:
        raise FormatError(f"{path} has a broken tree: {error}") from error


def _word(node: Any) -> str | None:
    return node[-1] if len(node) and isinstance(node[-1], str) else None


def _join_hyphens(node: Any) -> Any:
    if _word(node) is not None:
        return node
    joined: list[Any] = []
    for child in map(_join_hyphens, node):
        if len(joined) > 1 and _word(joined[-1]) == "-" and joined[-1].label() == "HYPH":
            left, right = _only_word(joined[-2]), _only_word(child)
            if left and right:
                joined[-2:] = [type(node)("JJ", [f"{left}-{right}"])]
                continue
        joined.append(child)
    if len(joined) == 1 < len(node) and not node.label().startswith(("NP", "ADJP-PRD")):
        return joined[0]
    return type(node)(node.label(), joined)


def _only_word(node: Any) -> str | None:
    while len(node) == 1 and _word(node) is None:
        node = node[0]
    return None if node.label() in _NOT_TEXT else _word(node)


def _flatten(node: Any, tree: GoldTree) -> None:
    if node.label() in _NOT_TEXT:
        return
    if (word := _word(node)) is not None:
        tree.words.append(unescape(word))
        tree.tags.append(node.label())
        return
    start, position = len(tree.words), len(tree.brackets)
    for child in node:
        _flatten(child, tree)
    label = re.split("[-=]", node.label())[0]
    if label in _PHRASE_LABELS:
        tree.brackets.insert(position, (start, len(tree.words), label))
