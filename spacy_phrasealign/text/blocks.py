"""The structure of a text, as data."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from .ranges import Range

# A "rule" lies under a table's header or a heading, and a "fence" around code.
# A "note" stands apart from the body: a footnote, a comment, a running header.
Kind = Literal["paragraph", "heading", "item", "row", "code", "rule", "fence", "note"]

# Where in `user_data` a reader leaves the blocks of the Doc that it made.
BLOCKS_KEY = "spacy_phrasealign.blocks"


class Block(NamedTuple):
    """A paragraph, or a line that stands alone. Offsets count characters.

    level: a heading's rank or an item's depth, both from 1; or how far code is indented.
        A fence has the depth of the list that it stands in.
        A paragraph has 0, or within an item or under another line the depth of an item there.
    number: of an item, a heading or a note, as it is written. An item without one has a bullet.
    headings: those that it stands under, outermost first.
    row, cells: a row's number in its table, from 0, and its cell in each column.
    """

    kind: Kind
    start: int
    end: int
    level: int = 0
    number: str = ""
    headings: Sequence[str] = ()
    row: int | None = None
    cells: Sequence[Range] = ()
