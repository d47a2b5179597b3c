"""spaCy's DocBin: entities and span groups. A record's line is its Doc's number."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from ...errors import FormatError
from ...text.stamps import is_stamped
from ...text.tokens import doc_with_tokens
from .record import ENTITIES, Label, Record
from .relations import renewed_fields, with_spans

_OVERLAPPING = "sc"  # where spaCy's span categorizer looks
_PIECES_KEY = "spacy_phrasealign.pieces"


def read_docbin(path: Path, encoding: str | None = None) -> Iterator[Record]:
    try:
        docs = DocBin(store_user_data=True).from_disk(path).get_docs(Vocab())
    except Exception as error:  # zlib, msgpack and numpy each have their own
        raise FormatError(f"Cannot read {path} as a DocBin: {error}") from error
    for number, doc in enumerate(docs, 1):
        groups = {key: group for key, group in doc.spans.items() if not is_stamped(group)}
        spans = [(ENTITIES, doc.ents), *groups.items()]
        labels = [_label(span, key) for key, own in spans for span in own if span.text.strip()]
        own = {k: v for k, v in doc.user_data.items() if not str(k).startswith("spacy_phrasealign")}
        fields = {key: value for key, value in own.items() if isinstance(key, str)}
        # The key of an extension on the Doc. Those on its tokens and spans have offsets.
        extensions = {
            k[1]: v for k, v in own.items() if isinstance(k, tuple) and k[2:] == (None, None)
        }
        fields |= extensions | ({"cats": doc.cats} if doc.cats else {})
        style = {
            "groups": {key: group.attrs for key, group in groups.items()},
            "extensions": list(extensions),
            "entities": doc.has_annotation("ENT_IOB"),
        }
        tokens = [(token.idx, token.idx + len(token)) for token in doc if not token.is_space]
        fields = with_spans(fields, labels, [(t.idx, t.idx + len(t)) for t in doc])
        for key, value in fields.items():
            if isinstance(value, dict) and any(isinstance(own, tuple) for own in value):
                raise FormatError(
                    f"{path}, Doc {number}: {key!r} is keyed by pairs of tokens, which cannot be "
                    'carried. List them in user_data["relations"], with "head" and "child".'
                )
        yield Record(number, doc.text, tokens, labels, _plain(fields), _plain(style))


def doc_of(record: Record, vocab: Vocab) -> Doc:
    """The text in its tokens, with no labels."""
    assert record.tokens is not None
    return doc_with_tokens(vocab, record.text, record.tokens)


def write_docbin(records: Iterable[Record], path: Path, overlapping: bool) -> None:
    """`overlapping`: whether labels of no group overlap anywhere, and so cannot be entities."""
    vocab = Vocab()
    docs = (_labelled_doc(record, vocab, overlapping) for record in records)
    DocBin(store_user_data=True, docs=docs).to_disk(path)


def _plain(value: dict[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(value, default=lambda own: getattr(own, "tolist", own.__repr__)()))


def _label(span: Span, group: str) -> Label:
    named = span.id in span.vocab.strings  # type: ignore[operator]
    fields = {"kb_id": span.kb_id_, "id": span.id_ if named else span.id}
    start = span.end_char - len(span.text.lstrip())
    end = start + len(span.text.strip())
    return Label(start, end, span.label_, group, {key: own for key, own in fields.items() if own})


def _labelled_doc(record: Record, vocab: Vocab, overlapping: bool) -> Doc:
    doc, style = doc_of(record, vocab), record.style
    groups: dict[str, list[Span]] = {key: [] for key in style.get("groups", ())}
    loose = _OVERLAPPING if overlapping else ENTITIES
    groups |= {loose: groups.get(loose, [])} if style.get("entities", True) else {}
    for start, end, name, group, fields in record.labels:
        span = doc.char_span(start, end, name, kb_id=str(fields.get("kb_id") or ""))
        assert span is not None
        own = fields.get("id") or 0
        is_number = isinstance(own, int) and own >= 0 and "groups" in style
        span.id = own if is_number else vocab.strings.add(str(own or ""))
        groups.setdefault(group or loose, []).append(span)
    for key, spans in groups.items():
        if key == ENTITIES:
            doc.set_ents(spans)
        else:
            doc.spans[key] = spans
            doc.spans[key].attrs.update(style.get("groups", {}).get(key, ()))
    pieces = {str(own): own for label in record.labels if (own := label.fields.get("_pieces"))}
    if pieces:
        doc.user_data[_PIECES_KEY] = list(pieces.values())
    for key, value in renewed_fields(record).items():
        if key == "cats" and isinstance(value, dict):
            doc.cats = value
        else:
            stored: Any = ("._.", key, None, None) if key in style.get("extensions", ()) else key
            doc.user_data[stored] = value
    return doc
