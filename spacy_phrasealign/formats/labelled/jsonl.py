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
from .record import ENTITIES, TEXT_KEYS, Label, Record, plain_number

_SOURCE_KEYS = ["text", "data", *TEXT_KEYS]
_TARGET_KEYS = [key + plural for key in TEXT_KEYS for plural in ("", "s")]
_TAG_KEYS = "ner_tags tags labels ner slots".split()
_LABEL_KEYS = "spans entities ents labels label annotations".split()
_OFFSET_KEYS = [("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char")]
_NAME_KEYS = "label", "type", "tag"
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
    starts, ends = ({own[side]: n for n, own in enumerate(record.tokens or ())} for side in (0, 1))
    labels = [_written(label, record.text, style["keys"], starts, ends) for label in record.labels]
    data: dict[str, Any] = {style["text"]: record.text, style["labels"]: labels}
    data = {key: value for key, value in record.fields.items() if key == "id"} | data
    if style.get("tokens") or "keys" not in record.style:
        text = record.text
        data["tokens"] = [
            {"text": text[a:b], "start": a, "end": b, "id": n, "ws": text[b : b + 1] == " "}
            for n, (a, b) in enumerate(record.tokens or ())
        ]
    data |= {key: value for key, value in record.fields.items() if key not in data}
    if isinstance(data.get("relations"), list):
        data["relations"] = list(_relations(data["relations"], record.labels, labels))
    return json.dumps(data, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"


def _key(data: dict[str, Any], wanted: list[str] | tuple[str, ...]) -> Iterator[str]:
    return (key for name in wanted for key in data if key.strip().lower() == name)


def _object(line: Line, text_keys: list[str]) -> tuple[dict[str, Any], str, list[str]]:
    """Its fields, and apart from them the key of its text, and that text or those texts."""
    if line.damaged:
        raise ValueError(DAMAGED)
    data = parse_json(line.text)
    data = {"text": data} if isinstance(data, str) else data if isinstance(data, dict) else {}
    key = next(_key(data, text_keys), "")
    texts: list[Any] = data[key] if isinstance(data.get(key), list) else [data.get(key)]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError('it has no string "text"')
    fields = {name: own for name, own in data.items() if name not in _STALE and name != key}
    return fields, key, [_SURROGATE.sub("\ufffd", text) for text in texts]


def _span_keys(fields: dict[str, Any]) -> list[str]:
    """doccano's "label" holds strings, and no spans, when whole texts are classified."""
    lists = (key for key in _key(fields, _LABEL_KEYS) if isinstance(fields[key], list))
    return [key for key in lists if all(isinstance(item, list | dict) for item in fields[key])]


def _targets(line: Line, number: int) -> Iterator[Record]:
    fields, key, texts = _object(line, _TARGET_KEYS)
    given = fields.pop("tokens", None)
    for old in [*_span_keys(fields), *_key(fields, TEXT_KEYS), "relations"]:
        fields.pop(old, None)
    for text in texts:
        record = Record(line.number, text, _tokens(given, text), [], fields, {"text": key})
        several = len(texts) != 1 and record.source_id is None
        yield record._replace(fields=fields | {"source_id": number}) if several else record


def _source(line: Line) -> Record:
    fields, text_key, texts = _object(line, _SOURCE_KEYS)
    given, keys = fields.pop("tokens", None), _span_keys(fields)
    tags = (fields[key] for key in _key(fields, _TAG_KEYS) if key not in keys)
    if given and any(isinstance(own, list) and len(own) == len(given) > 1 for own in tags):
        raise ValueError("it has a tag for each token, and no offsets, which only CoNLL can have")
    if len(texts) != 1:
        raise ValueError('its "text" is a list')
    key = max(keys, key=lambda own: bool(fields[own]), default="spans")
    items = [item for own in keys for item in fields.pop(own)]
    style = {"text": text_key, "labels": key, "keys": _PRODIGY["keys"], "tokens": bool(given)}
    labels: dict[tuple, Label] = {}
    broken, faults = [], []
    for item in items:
        label, style["keys"] = _label(item)
        if own := _trimmed(label, texts[0]):
            labels.setdefault(own[:4], own)
        else:
            broken.append(label.name)
            faults.append(f"{label.name} at {label.start}:{label.end} holds no word of the text")
    if fields.get("answer") in ("reject", "ignore"):  # Prodigy's: these labels are not right
        labels, broken = {}, [*broken, *(own.name for own in labels.values())] or ["?"]
    tokens, problem = _tokens(given, texts[0]), "; ".join(faults)
    return Record(
        line.number, texts[0], tokens, [*labels.values()], fields, style, problem, (*broken,)
    )


def _label(item: Any) -> tuple[Label, list[str] | None]:
    """Also the keys of its start, end and label, unless it is a list."""
    if isinstance(item, list) and len(item) >= 3:
        return Label(
            item[0], item[1], str(item[2]), ENTITIES, {"more": item[3:]} if item[3:] else {}
        ), None
    fields = dict(item) if isinstance(item, dict) else {}
    offsets = (keys for own in _OFFSET_KEYS if len(keys := list(_key(fields, own))) == 2)
    keys = [*next(offsets, ()), *list(_key(fields, _NAME_KEYS))[:1]]
    if len(keys) < 3:
        raise ValueError(f"the span {json.dumps(item):.60} lacks its start, end or label")
    start, end, name = (fields[key] for key in keys)
    group = str(fields.pop("group", ENTITIES))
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


def _tokens(given: Any, text: str) -> list[tuple[int, int]] | None:
    """Prodigy's, or plain strings. None unless they are those of the text."""
    tokens, end = [], 0
    for token in given if isinstance(given, list) else ():
        word = token.get("text") if isinstance(token, dict) else token
        if (
            not isinstance(word, str)
            or (start := text.find(word, end)) < 0
            or text[end:start].strip()
        ):
            return None
        end = start + len(word)
        tokens += [(start, end)] * bool(word.strip())
    return tokens if tokens and not text[end:].strip() else None


def _written(
    label: Label, text: str, keys: list[str] | None, starts: dict[int, int], ends: dict[int, int]
) -> Any:
    if keys is None:
        return [*label[:3], *label.fields.get("more", ())]
    fresh = {
        "text": text[label.start : label.end],
        "token_start": starts.get(label.start),
        "token_end": ends.get(label.end),
    }
    fields = {key: fresh.get(key, value) for key, value in label.fields.items() if key != "_was"}
    group = {"group": label.group} if label.group else {}
    return dict(zip(keys, label[:3], strict=True)) | fields | group


def _relations(relations: list[Any], labels: list[Label], written: list[Any]) -> Iterator[Any]:
    """Those whose two spans were carried: doccano names them by id, and Prodigy by offsets."""
    ids = [label.fields.get("id") for label in labels]
    moved = {
        tuple(label.fields.get("_was", ())): own for label, own in zip(labels, written, strict=True)
    }
    for relation in relations:
        if not isinstance(relation, dict):
            continue
        if "head_span" in relation:
            spans = (relation.get(f"{end}_span") or {} for end in ("head", "child"))
            head, child = (moved.get((span.get("start"), span.get("end"))) for span in spans)
            if head and child:
                tokens = {"head": head.get("token_end"), "child": child.get("token_end")}
                yield relation | tokens | {"head_span": head, "child_span": child}
        elif all(relation.get(end, ...) in ids for end in ("from_id", "to_id")):
            yield relation
