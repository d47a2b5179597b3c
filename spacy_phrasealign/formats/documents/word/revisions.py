"""Accepts the tracked changes in a part."""

from lxml import etree

from .markup import LAYOUT, M, Node, W, integer, remove, replace, tags, value

_GONE = tags(W, "del moveFrom cellDel")
_ADDED = tags(W, "ins moveTo cellIns")
_FORMER_PROPERTIES = tags(
    W,
    """numberingChange pPrChange rPrChange sectPrChange tblGridChange tblPrChange tblPrExChange
    tcPrChange trPrChange""",
)
_CONTAINERS = tags(W, "body comment endnote footnote ftr hdr tc txbxContent")


def accept_all(root: Node) -> bool:
    """Says whether there were any."""
    changes = list(root.iter(*_GONE, *_ADDED, *_FORMER_PROPERTIES, W + "cellMerge"))
    if not changes:
        return False
    etree.strip_elements(root, *_FORMER_PROPERTIES)
    for merge in list(root.iter(W + "cellMerge")):
        merge.tag = W + "vMerge"
        merge.set(W + "val", "continue" if merge.get(W + "vMerge") == "cont" else "restart")
    etree.strip_tags(root, *_ADDED)
    without_end = []
    for mark in list(root.iter(*_GONE)):
        parent = mark.getparent()
        owner = parent.getparent()
        remove(mark)
        if parent.tag == W + "trPr":
            remove(owner)
        elif parent.tag == W + "tcPr":
            _remove_cell(owner)
        elif parent.tag == W + "rPr" and owner.tag == W + "pPr":
            without_end.append(owner.getparent())
        elif M + "ctrlPr" in (parent.tag, None if owner is None else owner.tag):
            _remove_structure(next(parent.iterancestors(M + "ctrlPr"), parent).getparent())
    for paragraph in without_end:
        _run_on(paragraph)
    return True


def _remove_cell(cell: Node) -> None:
    """Its neighbour takes over its columns, so that the other cells stay under their headers."""
    neighbours = *cell.itersiblings(W + "tc", preceding=True), *cell.itersiblings(W + "tc")
    if neighbours:
        columns = sum(integer(value(own, "tcPr", "gridSpan"), 1) for own in (cell, neighbours[0]))
        _child(_child(neighbours[0], "tcPr"), "gridSpan").set(W + "val", str(columns))
    remove(cell)


def _child(parent: Node, name: str) -> Node:
    found = parent.find(W + name)
    return etree.SubElement(parent, W + name) if found is None else found


def _remove_structure(properties: Node) -> None:
    """A deleted root sign, say, leaves what stood under it."""
    if properties.tag.endswith("Pr"):
        structure = properties.getparent()
        arguments = (child for child in structure if child is not properties)
        replace(structure, [child for argument in arguments for child in argument])


def _run_on(paragraph: Node) -> None:
    """A paragraph whose end was deleted becomes the start of the next."""
    content = [child for child in paragraph if child.tag != W + "pPr"]
    following = _next_block(paragraph)
    if following is not None and following.tag == W + "p":
        start = int(following.find(W + "pPr") is not None)
        following[start:start] = content
        remove(paragraph)
    elif all(child.tag in LAYOUT for child in content):
        remove(paragraph)


def _next_block(node: Node | None) -> Node | None:
    while node is not None and node.tag not in _CONTAINERS:
        for sibling in node.itersiblings():
            for block in sibling.iter(W + "p", W + "tbl", W + "altChunk"):
                return block
        node = node.getparent()
    return None
