"""Enju's XML, and SPADE and ESPADA, which add three annotators' phrase pairs to it."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ..errors import FormatError
from ..files import read_text
from ..text.tree import Bracket
from .gold import NULL, GoldPair, GoldPhrases, GoldText
from .pharaoh import unescape

_ANNOTATORS = ("pa1", "pa2", "pa3")

Nodes = dict[str, tuple[tuple[int, int], ElementTree.Element]]


def read_enju(folder: Path, encoding: str | None = None) -> Iterator[GoldPair]:
    """The pairs `s-N.xml` and `t-N.xml` in a folder, with their gold trees.

    The words are the `tok` elements, so a full stop outside the tree is not among them.
    """
    if not folder.is_dir():
        raise FormatError(f"{folder} is not a folder. Name the one with s-N.xml and t-N.xml.")
    for name in sorted({path.name[2:] for path in folder.glob("[st]-*.xml")}):
        paths = folder / f"s-{name}", folder / f"t-{name}"
        (source, left), (target, right) = (_read_sentence(path, encoding) for path in paths)
        phrases = list(_labelled(left, right, paths[0]))
        phrases += [
            found._replace(source=found.target, target=found.source)
            for found in _labelled(right, left, paths[1])
        ]
        yield GoldPair(source, target, phrases=sorted(set(phrases)), kind="phrases")


def _read_sentence(path: Path, encoding: str | None) -> tuple[GoldText, Nodes]:
    try:
        root = ElementTree.fromstring(re.sub(r"^\s*<\?xml.*?\?>", "", read_text(path, encoding)))
    except ElementTree.ParseError as error:
        raise FormatError(f"{path} is not well-formed XML: {error}.") from error
    position = {token: number for number, token in enumerate(root.iter("tok"))}
    if not position:
        raise FormatError(f"{path} has no <tok> elements. Is it Enju's XML output?")
    nodes: Nodes = {}
    tree: list[Bracket] = []
    for node in root.iter("cons"):
        if covered := [position[token] for token in node.iter("tok")]:
            extent = covered[0], covered[-1] + 1
            nodes[node.get("id", "")] = extent, node
            tree.append((*extent, node.get("cat", "X")))
    words = [unescape((token.text or "").strip()) or "_" for token in position]
    return GoldText(words, tree=tree), nodes


def _labelled(own: Nodes, other: Nodes, path: Path) -> Iterator[GoldPhrases]:
    for name, (extent, node) in own.items():
        for annotator, attribute in enumerate(_ANNOTATORS):
            for partner in node.get(attribute, "").split():
                if partner != "-1" and partner not in other:
                    raise FormatError(
                        f"{path}: {attribute} of {name} names {partner!r}, which the other "
                        "sentence lacks. Check that the two files belong together."
                    )
                yield GoldPhrases(
                    extent, other[partner][0] if partner != "-1" else NULL, "", annotator
                )
