"""The files that a page shows, which can change while their addresses stay the same."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from ....text.notation import unread
from ..details import Detail
from .linked import PICTURES, is_local, linked_file

_MAX_NAMED = 3


def shown_files(
    addresses: Iterable[str], folders: Sequence[Path]
) -> tuple[list[Detail], list[str]]:
    """Their fingerprints, and a note on those without one. The first folder is this version's."""
    if len({own.resolve() for own in folders}) < 2:  # the versions share every file
        return [], []
    local = [own for own in dict.fromkeys(addresses) if is_local(own)]
    unopened = [own for own in local if not linked_file(own, folders, PICTURES)]
    # A version with no picture at all is a copy, and borrows them. Any other has lost one.
    if any(linked_file(own, folders[:1], PICTURES) for own in local):
        folders = folders[:1]
    details = [
        Detail("File:", own, _state(linked_file(own, folders, PICTURES)))
        for own in local
        if own not in unopened
    ]
    more = len(unopened) - _MAX_NAMED
    remark = (
        f"Only the address is compared of {', '.join(unopened[:_MAX_NAMED])}"
        + f" and {more} more" * (more > 0)
        + f": diff opens only the pictures and style sheets in or under {folders[0]}."
    )
    return details, [remark] * bool(unopened)


def _state(path: Path | None) -> str:
    if path is None:
        return "is missing"
    try:
        with path.open("rb") as file:
            return f"is {unread('picture', hashlib.file_digest(file, 'sha256').digest())}"
    except OSError as error:  # a browser, too, shows the page without it
        return f"cannot be read ({error.strerror})"
