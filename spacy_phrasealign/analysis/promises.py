"""A span group that is in `doc.spans` already, and is made when it is first read."""

from collections import UserDict
from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import ReferenceType, ref

from spacy.tokens import Doc


class _Promise(NamedTuple):
    doc: ReferenceType[Doc]
    keep: Callable[[Doc], Any]


class _Groups(UserDict):
    """Stands in for the plain `data` of `doc.spans`, which is itself a UserDict."""

    def __getitem__(self, key: str) -> Any:
        if isinstance(value := self.data[key], _Promise) and (doc := value.doc()) is not None:
            value.keep(doc)
        return self.data[key]

    def __repr__(self) -> str:
        return repr(dict(self))


def promise(doc: Doc, key: str, keep: Callable[[Doc], Any]) -> None:
    """`keep` must set `doc.spans[key]`."""
    groups: Any = doc.spans
    if not isinstance(groups.data, _Groups):
        groups.data = _Groups(groups.data)
    groups.data[key] = _Promise(ref(doc), keep)


def is_promised(doc: Doc, key: str) -> bool:
    groups: Any = doc.spans.data
    return isinstance(groups, _Groups) and isinstance(groups.data.get(key), _Promise)
