"""Penn-bracket treebanks, brought to one style: that of the original Penn Treebank."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import FormatError

_TOKEN = re.compile(r"[()]|[^\s()]+")
_NOT_TEXT = frozenset({"-NONE-", "CODE", "SU"})
_PHRASE_LABELS = frozenset(
    "ADJP ADVP CONJP FRAG INTJ LST NAC NP NX PP PRN PRT QP RRC S SBAR SBARQ SINV SQ UCP VP "
    "WHADJP WHADVP WHNP WHPP X".split()
)
_ESCAPES = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
    "\\/": "/", "\\*": "*",
}  # fmt: skip


@dataclass
class Node:
    label: str
    children: list["Node"] = field(default_factory=list)
    word: str | None = None


@dataclass
class GoldTree:
    """A sentence with its brackets (start, end, label), outer first."""

    words: list[str]
    tags: list[str]
    brackets: list[tuple[int, int, str]]


def unescape(word: str) -> str:
    for escaped, char in _ESCAPES.items():
        word = word.replace(escaped, char).replace(escaped.lower(), char)
    return word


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


def _read_nodes(path: Path) -> Iterator[Node]:
    stack: list[Node] = []
    previous = ""
    for token in _TOKEN.findall(path.read_text(encoding="utf-8-sig", errors="replace")):
        if token == "(":
            stack.append(Node(""))
        elif stack and token == ")":
            node = stack.pop()
            if stack:
                stack[-1].children.append(node)
            else:
                yield node
        elif stack and previous == "(":
            stack[-1].label = token
        elif stack:
            stack[-1].word = token
        previous = token
    if stack:
        raise FormatError(f"{path}: the last tree lacks {len(stack)} closing bracket(s).")


def _join_hyphens(node: Node) -> Node:
    children = [_join_hyphens(child) for child in node.children]
    joined: list[Node] = []
    for child in children:
        if len(joined) > 1 and joined[-1].word == "-" and joined[-1].label == "HYPH":
            left, right = _only_word(joined[-2]), _only_word(child)
            if left and right:
                joined[-2:] = [Node("JJ", word=f"{left}-{right}")]
                continue
        joined.append(child)
    if len(joined) == 1 < len(children) and not node.label.startswith(("NP", "ADJP-PRD")):
        return joined[0]
    return Node(node.label, joined, node.word)


def _only_word(node: Node) -> str | None:
    while len(node.children) == 1:
        node = node.children[0]
    return None if node.label in _NOT_TEXT else node.word


def _flatten(node: Node, tree: GoldTree) -> None:
    if node.label in _NOT_TEXT:
        return
    if node.word is not None:
        tree.words.append(unescape(node.word))
        tree.tags.append(node.label)
        return
    start, position = len(tree.words), len(tree.brackets)
    for child in node.children:
        _flatten(child, tree)
    label = re.split("[-=]", node.label)[0]
    if label in _PHRASE_LABELS:
        tree.brackets.insert(position, (start, len(tree.words), label))
