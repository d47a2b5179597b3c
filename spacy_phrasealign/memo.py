"""What is worked out once, and kept."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary


class DocMemo(WeakKeyDictionary):
    def __reduce__(self) -> tuple[type, tuple]:
        return DocMemo, ()  # a pickled pipeline takes no Docs along


def compiled(function: Callable[..., Any]) -> Any:
    """numba's machine code, which is kept on disk if there is a folder to write it to."""
    from numba import njit

    try:
        return njit(cache=True, nogil=True)(function)
    except RuntimeError:  # a read-only install, and no home folder
        return njit(nogil=True)(function)
