"""What is worked out once, and kept."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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


@contextmanager
def collecting_once() -> Iterator[None]:
    """Keep Python's collector from walking all that the imports left, time and again.

    It would free nothing: a batch's objects live until it is done. The last one's go here.
    """
    if not gc.isenabled():
        yield
        return
    gc.collect(1)
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
