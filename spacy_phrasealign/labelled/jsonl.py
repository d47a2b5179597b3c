"""JSONL with character offsets, as Prodigy, doccano and spaCy's examples write it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import FormatError
from ..pairfiles.lines import Line, LineFile
from ..pairfiles.reader import parse_json
from ..pairfiles.records import DAMAGED
from .record import ENTITIES, Label, Record

_TEXT_KEYS = "text data sentence content paraphrase translation target".split()
_LABEL_KEYS = "spans entities ents labels label annotations".split()
_OFFSET_KEYS = [("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char")]
_NAME_KEYS = "label", "type", "tag"
# They describe the source's text. With its hashes, Prodigy would take the target for a repeat.
_STALE = frozenset({"_input_hash", "_task_hash"})
_PRODIGY = {"text": "text", "labels": "spans", "keys": ["start", "end", "label"]}


def read_jsonl(path: Path, encoding: str | None) -> Iterator[Record]:
    """A list in the place of the text gives a record for each of its strings."""
    file = LineFile(path, encoding)
    for line in (line for line in file if line.text.strip()):
        try:
            yield from _records(line)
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
    data = {style["text"]: record.text, style["labels"]: labels}
    data = {key: value for key, value in record.fields.items() if key == "id"} | data
    if style.get("tokens") or "keys" not in record.style:
        data["tokens"] = [
            {
                "text": record.text[a:b],
                "start": a,
                "end": b,
                "id": n,
                "ws": record.text[b : b + 1] == " ",
            }
            for n, (a, b) in enumerate(record.tokens or ())
        ]
    data |= {key: value for key, value in record.fields.items() if key not in data}
    if isinstance(data.get("relations"), list):
        data["relations"] = list(_relations(data["relations"], record.labels, labels))
    return json.dumps(data, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"


def _key(data: dict[str, Any], wanted: list[str] | tuple[str, ...]) -> Iterator[str]:
    return (key for name in wanted for key in data if key.strip().lower() == name)


def _records(line: Line) -> Iterator[Record]:
    if line.damaged:
        raise ValueError(DAMAGED)
    data = parse_json(line.text)
    data = {"text": data} if isinstance(data, str) else data
    keys = (
        [*_key(data, _TEXT_KEYS), *_key(data, [f"{k}s" for k in _TEXT_KEYS])]
        if isinstance(data, dict)
        else []
    )
    texts = data.pop(keys[0]) if keys else None
    texts = texts if isinstance(texts, list) else [texts]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError('it has no string "text"')
    # doccano's "label" holds strings, and no spans, when whole texts are classified.
    lists = (key for key in _key(data, _LABEL_KEYS) if isinstance(data[key], list))
    found = [key for key in lists if not any(isinstance(item, str) for item in data[key])]
    key = max(found, key=lambda own: bool(data[own]), default="spans")
    items, given = data.pop(key, None) or [], data.pop("tokens", None)
    style = {"text": keys[0], "labels": key, "keys": _PRODIGY["keys"], "tokens": bool(given)}
    fields = {key: value for key, value in data.items() if key not in _STALE}
    for text in texts:
        labels, broken, faults = [], [], []
        for item in items:
            label, style["keys"] = _label(item)
            if (
                isinstance(label.start, int)
                and isinstance(label.end, int)
                and (own := _trimmed(label, text))
            ):
                labels.append(own)
            else:
                broken.append(label.name)
                faults.append(
                    f"{label.name} at {label.start}:{label.end} holds no word of the text"
                )
        tokens = _tokens(given, text)
        yield Record(
            line.number, text, tokens, labels, fields, style, "; ".join(faults), tuple(broken)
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
