"""Puts remarks into a Word file as comments."""

import io
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import count

import docx
from docx.oxml import OxmlElement

from ...render.word.plain import shown
from ...render.word.remarks import Remark
from ...text.outline import Outline
from ..documents.word.markup import Node, W, integer
from .parts import AUTHOR, ONLY_IN
from .places import TEXTS, Places

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_FIRST_NEW_ID = 10**7  # of changes that are cut in two: above those in any other part


def with_comments(
    file: bytes, remarks: Sequence[Remark], outlines: Sequence[Outline]
) -> tuple[bytes, set[str]]:
    """Also gives their ids. `outlines`: the two texts whose characters the remarks count."""
    if not remarks:
        return file, set()
    document = docx.Document(io.BytesIO(file))
    if document.element.body.find(f".//{W}p") is None:
        document.add_paragraph()
    places = Places(document.part, outlines)
    placed = sorted((places.of(own.characters), n) for n, own in enumerate(remarks))
    edges: list[tuple[int, bool, int]] = []
    for (start, end), n in placed:
        comment = document.comments.add_comment(author=AUTHOR, initials="PA")
        first, *others = map(shown, filter(None, [remarks[n].title, *remarks[n].lines]))
        comment.paragraphs[0].add_run(first).bold = bool(remarks[n].title) or None
        for line in others:
            comment.add_paragraph()._p.add_r().text = line
        edges += (start, True, comment.comment_id), (end, False, comment.comment_id)
    taken = (integer(own.get(W + "id")) for own in document.element.iter())
    identifiers = count(max(_FIRST_NEW_ID, *taken) + 1)
    # From the end, since cutting a text leaves its start where it was.
    for place, opens, comment_id in sorted(edges, reverse=True):
        mark = _mark("commentRangeStart" if opens else "commentRangeEnd", comment_id)
        leaf = bisect_right(places.starts, place if opens else place - 1) - 1
        _insert(mark, places.leaves[leaf], place - places.starts[leaf])
        _lift(mark, identifiers)
        if not opens:
            _refer(mark, comment_id)
    result = io.BytesIO()
    document.save(result)
    return result.getvalue(), {str(edge[2]) for edge in edges}


def _mark(name: str, comment_id: int) -> Node:
    return OxmlElement(f"w:{name}", {W + "id": str(comment_id)})


def _insert(mark: Node, leaf: Node, offset: int) -> None:
    if leaf.tag == W + "p":
        leaf.insert(len(leaf) if offset else int(leaf.find(W + "pPr") is not None), mark)
    elif not offset:
        leaf.addprevious(mark)
    else:
        if leaf.tag in TEXTS and offset < len(leaf.text):
            leaf.set(_SPACE, "preserve")
            leaf.addnext(rest := deepcopy(leaf))
            leaf.text, rest.text = leaf.text[:offset], leaf.text[offset:]
        leaf.addnext(mark)


def _lift(mark: Node, identifiers: Iterator[int]) -> None:
    """Out of its run and its tracked change, so that the comment outlasts a decision on that."""
    while (parent := mark.getparent()).tag in (W + "r", *ONLY_IN[0], *ONLY_IN[1]):
        if all(own.tag == W + "rPr" for own in mark.itersiblings(preceding=True)):
            parent.addprevious(mark)
            continue
        if after := list(mark.itersiblings()):
            rest = parent.makeelement(parent.tag, parent.attrib)
            rest.extend([*map(deepcopy, parent.iterchildren(W + "rPr")), *after])
            for change in (rest, *rest.iterfind(f"{W}rPr/{W}rPrChange")):
                if change.get(W + "id") is not None:
                    change.set(W + "id", str(next(identifiers)))
            parent.addnext(rest)
        parent.addnext(mark)


def _refer(end: Node, comment_id: int) -> None:
    """After any link or content control, since some of those may hold nothing but text."""
    while end.getparent().tag != W + "p":
        end = end.getparent()
    end.addnext(run := OxmlElement("w:r"))
    run.append(_mark("commentReference", comment_id))
