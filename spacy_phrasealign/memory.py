"""When memory is collected, and when it goes back to the system."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager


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


def give_back_memory() -> None:
    """glibc seldom reuses the holes that torch's aligned blocks leave, and keeps them resident."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
