"""Where a row of JSONL keeps its labels. None may stay behind as a field, with its old offsets."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..pairs.reader import parse_json
from .record import plain_number

_ONLY_SPANS = "spans entities ents".split()
_LABEL_KEYS = [*_ONLY_SPANS, "labels", "label", "annotations"]
_OFFSET_KEYS = [
    ("start", "end"),
    ("start_offset", "end_offset"),
    ("start_char", "end_char"),
    ("begin", "end"),
]
_NAME_KEYS = "label", "type", "tag", "entity", "entity_group"
_REPEATS = "relations", "versions"  # Prodigy's hold copies of the spans
_TAG = re.compile(r"[BILUES]-\w")


class Place(NamedTuple):
    """`path`: the keys that lead to it. `items` is None if it holds labels that cannot be read."""

    path: list[str]
    items: list[Any] | None

    @property
    def is_usual(self) -> bool:
        """Such as "spans", or spaCy's "annotations": {"entities": ...}."""
        return all(key.strip().lower() in _LABEL_KEYS for key in self.path)

    @property
    def name(self) -> str:
        return ".".join(self.path).removeprefix("spans.")


def keys_among(data: dict[str, Any], wanted: Sequence[str]) -> Iterator[str]:
    return (key for name in wanted for key in data if key.strip().lower() == name)


def span_keys(item: dict[str, Any]) -> list[str]:
    """Those of its start, end and label, as far as it has them."""
    offsets = (keys for own in _OFFSET_KEYS if len(keys := list(keys_among(item, own))) == 2)
    return [*next(offsets, ()), *list(keys_among(item, _NAME_KEYS))[:1]]


def take_places(fields: dict[str, Any], text: str) -> list[Place]:
    """They leave `fields`. The usual keys come first."""
    places = list(_take(fields, [], text))
    if not any(place.items for place in places):  # beside spans, these only say the same again
        vague = [key for key, value in fields.items() if _names_labels(key, value)]
        places += [Place([key], None) for key in vague if fields.pop(key)]
    return places


def put(data: dict[str, Any], path: Sequence[str], items: list[Any]) -> None:
    for key in path[:-1]:
        inner = data.get(key)
        data[key] = data = dict(inner) if isinstance(inner, dict) else {}
    data[path[-1]] = items


def _take(holder: dict[str, Any], above: list[str], text: str) -> Iterator[Place]:
    for key in dict.fromkeys([*keys_among(holder, _LABEL_KEYS), *holder]):
        place, value = Place([*above, key], None), _unquoted(holder[key])
        name = key.strip().lower()
        if name in _REPEATS:
            continue
        value = [value] if _is_span(value, text) else value
        if isinstance(value, list) and _are_spans(value, place, text):
            del holder[key]
            yield place._replace(items=value)
        elif isinstance(value, dict) and (inner := list(_take(value, place.path, text))):
            holder[key] = value
            yield from inner
        elif _holds_spans(value, text) or (value and name == "spans" and not above):
            del holder[key]
            yield place


def _unquoted(value: Any) -> Any:
    """A round trip through CSV leaves a list as a string, in JSON or as Python prints it."""
    if not (isinstance(value, str) and re.match(r"\s*[\[{]", value)):
        return value
    for parse in (parse_json, ast.literal_eval):
        try:
            return _with_lists(parse(value.strip()))
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            continue
    return value


def _with_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _with_lists(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_with_lists, value))
    return value if isinstance(value, str | int | float | None) else repr(value)


def _are_spans(items: list[Any], place: Place, text: str) -> bool:
    """doccano's "label" holds strings, and no spans, when whole texts are classified."""
    if place.is_usual and (not items or any(isinstance(item, list | dict) for item in items)):
        return True
    return any(_is_span(item, text) for item in items)


def _is_span(item: Any, text: str) -> bool:
    if isinstance(item, dict):
        keys = [*span_keys(item), *keys_among(item, ["labels"])]
        item = [item[key] for key in keys[:2]] + keys[2:]
    if not (isinstance(item, list) and len(item) >= 3 and isinstance(item[2], str)):
        return False
    start, end = map(plain_number, item[:2])
    is_named = not item[2].isdecimal()
    return is_named and (start + end).isdecimal() and int(start or 0) < int(end or 0) <= len(text)


def _holds_spans(value: Any, text: str) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return _is_span(value, text) or any(_holds_spans(own, text) for own in inner)


def _names_labels(key: str, value: Any) -> bool:
    """Without offsets: "entities": ["Google"], a tag for each word, or a list that is cut off."""
    name = key.strip().lower()
    if name in _ONLY_SPANS:
        return bool(value)
    if isinstance(value, str):
        return name in _LABEL_KEYS and bool(re.match(r"\s*\[\s*[\[({]", value))
    if isinstance(value, dict):
        return name in _LABEL_KEYS and any(isinstance(own, list | dict) for own in value.values())
    tags = value if isinstance(value, list) else ()
    named = [tag for tag in tags if tag != "O"]
    return bool(named) and all(isinstance(tag, str) and _TAG.match(tag) for tag in named)
