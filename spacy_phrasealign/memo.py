"""Work that is remembered for as long as its Doc lives."""

from weakref import WeakKeyDictionary


class DocMemo(WeakKeyDictionary):
    def __reduce__(self) -> tuple[type, tuple]:
        return DocMemo, ()  # a pickled pipeline takes no Docs along
