"""JSONL with character offsets, as Prodigy, doccano and spaCy's examples write it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import FormatError
from ..pairs.lines import Line, LineFile
from ..pairs.reader import parse_json
from ..pairs.records import DAMAGED
from .places import Place, keys_among, put, span_keys, take_places
from .record import ENTITIES, TEXT_KEYS, Label, Record, plain_number
from .relations import renewed_fields, with_spans

_SOURCE_KEYS = ["text", "data", *TEXT_KEYS]
_TARGET_KEYS = [key + plural for key in TEXT_KEYS for plural in ("", "s")]
_TAG_KEYS = "ner_tags tags labels ner slots".split()
# They describe the source's text. With its hashes, Prodigy would take the target for a repeat.
_STALE = frozenset({"_input_hash", "_task_hash", "sents"})
_SURROGATE = re.compile("[\ud800-\udfff]")  # half of an emoji, which no Doc can hold
_PRODIGY: dict[str, Any] = {"text": "text", "labels": "spans", "keys": ["start", "end", "label"]}


def read_jsonl(path: Path, encoding: str | None, labelled: bool = True) -> Iterator[Record]:
    """A list in the place of the text gives a record for each of its strings."""
    file = LineFile(path, encoding)
    for number, line in enumerate((line for line in file if line.text.strip()), 1):
        try:
            yield from [_source(line)] if labelled else _targets(line, number)
        except (ValueError, RecursionError) as error:
            raise FormatError(
                f"{file.name}, line {line.number}: {error}. Write one JSON object on each line, "
                'as in {"text": "...", "spans": [{"start": 0, "end": 3, "label": "PER"}]}.'
            ) from error


def jsonl_bytes(record: Record) -> bytes:
    """With the source's keys, if that was JSONL."""
    style = record.style if "keys" in record.style else _PRODIGY
    fields, places = renewed_fields(record), style.get("places", {})
    data = {key: value for key, value in fields.items() if key == "id"}
    data[style["text"]] = record.text
    lists = [(style["labels"], None, style["keys"])] * bool(style["labels"])
    lists += [(path, group, keys) for group, (path, keys) in places.items()]
    for path, group, keys in lists:
        path = [path] if isinstance(path, str) else path
        own = (x for x in record.labels if (x.group if x.group in places else None) == group)
        data.setdefault(path[0], fields.get(path[0]))
        put(data, path, [_written(label, record, keys, with_group=not group) for label in own])
    if style.get("tokens") or "keys" not in record.style:
        text = record.text
        data["tokens"] = [
            {"text": text[a:b], "start": a, "end": b, "id": n, "ws": text[b : b + 1] == " "}
            for n, (a, b) in enumerate(record.tokens or ())
        ]
    data |= {key: value for key, value in fields.items() if key not in data}
    return json.dumps(data, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"


def _object(line: Line, text_keys: list[str]) -> tuple[dict[str, Any], str, list[str]]:
    """Its fields, and apart from them the key of its text, and that text or those texts."""
    if line.damaged:
        raise ValueError(DAMAGED)
    data = parse_json(line.text)
    data = {"text": data} if isinstance(data, str) else data if isinstance(data, dict) else {}
    key = next(keys_among(data, text_keys), "")
    texts: list[Any] = data[key] if isinstance(data.get(key), list) else [data.get(key)]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError('it has no string "text"')
    fields = {name: own for name, own in data.items() if name not in _STALE and name != key}
    return fields, key, [_SURROGATE.sub("\ufffd", text) for text in texts]


def _targets(line: Line, number: int) -> Iterator[Record]:
    fields, key, texts = _object(line, _TARGET_KEYS)
    given = fields.pop("tokens", None)
    for old in [*keys_among(fields, TEXT_KEYS), "relations"]:
        fields.pop(old, None)
    take_places(fields, line.text)  # they may be the original's, so no length rules them out
    for text in texts:
        record = Record(line.number, text, _words(given, text), [], fields, {"text": key})
        several = len(texts) != 1 and record.source_id is None
        yield record._replace(fields=fields | {"source_id": number}) if several else record


def _source(line: Line) -> Record:
    fields, text_key, texts = _object(line, _SOURCE_KEYS)
    if len(texts) != 1:
        raise ValueError('its "text" is a list')
    text, given = texts[0], fields.pop("tokens", None)
    for tags in (fields[key] for key in keys_among(fields, _TAG_KEYS)) if given else ():
        is_flat = isinstance(tags, list) and not any(isinstance(x, list | dict) for x in tags)
        if is_flat and isinstance(given, list) and len(tags) == len(given) > 1:
            raise ValueError("it has a tag for each token, and no offsets. Save it as CoNLL")
    places = take_places(fields, text)
    style = _style(text_key, places, has_tokens=bool(given))
    labels, faults = _labels(places, text, style)
    broken, problem = [name for name, _ in faults], "; ".join(why for _, why in faults)
    fields = with_spans(fields, labels, _tokens(given, text))
    if fields.get("answer") in ("reject", "ignore"):  # Prodigy's: these labels are not right
        labels, broken = [], [*broken, *(own.name for own in labels)] or ["?"]
    return Record(
        line.number, text, _words(given, text), labels, fields, style, problem, (*broken,)
    )


def _style(text_key: str, places: list[Place], has_tokens: bool) -> dict[str, Any]:
    usual = [place for place in places if place.is_usual and place.items is not None]
    path = max(usual, key=lambda place: bool(place.items)).path if usual else ["spans"]
    key = path if path[1:] else path[0]
    style = {"text": text_key, "labels": key, "keys": _PRODIGY["keys"], "tokens": has_tokens}
    # With all its labels under other keys, a row does not say that it has no entities.
    is_silent = not usual and any(place.items for place in places)
    return style | {"labels": None, "entities": False} if is_silent else style


def _labels(
    places: list[Place], text: str, style: dict[str, Any]
) -> tuple[list[Label], list[tuple[str, str]]]:
    """Also each broken one's name and fault. `style` learns how each place writes them."""
    labels: dict[tuple, Label] = {}
    remedy = 'Write them as in "spans": [{"start": 0, "end": 3, "label": "PER"}]'
    unread = (place.name for place in places if place.items is None)
    faults = [("?", f'the labels under "{name}" cannot be read. {remedy}') for name in unread]
    for place, item in ((own, item) for own in places for item in own.items or ()):
        if not isinstance(item, list | dict):
            why = f'"{place.name}" holds {json.dumps(item):.40}, which is no span. Remove it'
            faults.append(("?", why))
            continue
        label, keys = _label(item)
        if place.is_usual:
            style["keys"] = keys
        else:
            style.setdefault("places", {})[place.name] = place.path, keys
            label = label._replace(group=place.name)
        if own := _trimmed(label, text):
            labels.setdefault(own[:4], own)
        else:
            why = f"{label.name} at {label.start}:{label.end} holds no word of the text"
            faults.append((label.name, why))
    return list(labels.values()), faults


def _label(item: list[Any] | dict[str, Any]) -> tuple[Label, list[str] | None]:
    """Also the keys of its start, end and label, unless it is a list."""
    if isinstance(item, list) and len(item) >= 3:
        return Label(
            item[0], item[1], str(item[2]), ENTITIES, {"more": item[3:]} if item[3:] else {}
        ), None
    fields = dict(item) if isinstance(item, dict) else {}
    if len(keys := span_keys(fields)) < 3:
        raise ValueError(f"the span {json.dumps(item):.60} lacks its start, end or label")
    start, end, name = (fields[key] for key in keys)
    group = str(fields.pop("group", ENTITIES))
    if isinstance(fields.get("pieces"), list) and [start, end] in fields["pieces"]:
        del fields["pieces"]  # an earlier run wrote these offsets
    fields = {key: value for key, value in fields.items() if key not in keys}
    return Label(start, end, str(name), group, fields | {"_was": [start, end]}), keys


def _trimmed(label: Label, text: str) -> Label | None:
    """A double click takes the space after a word too."""
    offsets = [plain_number(offset) for offset in label[:2]]
    if not all(map(str.isdecimal, offsets)):
        return None
    label = label._replace(start=int(offsets[0]), end=int(offsets[1]))
    written = text[label.start : label.end]
    if not (0 <= label.start < label.end <= len(text) and written.strip()):
        return None
    start = label.end - len(written.lstrip())
    return label._replace(start=start, end=start + len(written.strip()))


def _words(given: Any, text: str) -> list[tuple[int, int]] | None:
    return [(start, end) for start, end in _tokens(given, text) if text[start:end].strip()] or None


def _tokens(given: Any, text: str) -> list[tuple[int, int]]:
    """Prodigy's, or plain strings. None at all unless they are those of the text."""
    tokens, end = [], 0
    for token in given if isinstance(given, list) else ():
        word = token.get("text") if isinstance(token, dict) else token
        if (
            not isinstance(word, str)
            or (start := text.find(word, end)) < 0
            or text[end:start].strip()
        ):
            return []
        end = start + len(word)
        tokens.append((start, end))
    return [] if text[end:].strip() else tokens


def _written(label: Label, record: Record, keys: list[str] | None, with_group: bool) -> Any:
    if keys is None:
        return [*label[:3], *label.fields.get("more", ())]
    fresh = record.place_of(label)
    fields = {key: fresh.get(key, value) for key, value in label.fields.items() if key != "_was"}
    if "_pieces" in fields:
        fields["pieces"] = fields.pop("_pieces")
    group = {"group": label.group} if label.group and with_group else {}
    return dict(zip(keys, label[:3], strict=True)) | fields | group
