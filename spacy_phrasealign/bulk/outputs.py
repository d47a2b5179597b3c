"""The formats that `phrasealign file` writes. docs/formats.md describes them."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path

from spacy.tokens import DocBin

from ..alignment import Alignment
from ..pairfiles.reader import Row
from ..pipeline.extensions import annotate_docs
from ..render.html import page_start, section
from ..render.table import table_bytes

_TABLE_COLUMNS = """source_phrase target_phrase score relation source_label target_label
    source_start_char source_end_char target_start_char target_end_char""".split()


class Output:
    """Each row becomes bytes that are appended to a file. That is what makes a run resumable."""

    placeholder = b""  # stands for a bad row
    spooled = False  # whether those bytes are only the input to `finish`

    def header(self) -> bytes:
        return b""

    def encode(self, row: Row, alignment: Alignment) -> bytes:
        raise NotImplementedError

    def finish(self, spool: Path, output: Path) -> None:
        raise NotImplementedError


def _identity(row: Row) -> dict:
    columns = dict(row.columns)
    key = next((key for key in columns if key.lower() == "id"), None)
    return {"row": row.number, "id": key and columns.pop(key), "columns": columns}


@dataclass(frozen=True)
class JsonLines(Output):
    def encode(self, row: Row, alignment: Alignment) -> bytes:
        record = _identity(row) | alignment.to_json()
        record["edits"] = [
            {"op": edit.op, "relation": edit.relation, "moved": edit.moved}
            | {
                name: span
                and {"text": span.text, "start_char": span.start_char, "end_char": span.end_char}
                for name, span in (("source", edit.source), ("target", edit.target))
            }
            for edit in alignment.edits()
        ]
        return json.dumps(record).encode() + b"\n"


@dataclass(frozen=True)
class Table(Output):
    """A row for each phrase pair, and for each stretch that has no counterpart."""

    delimiter: str
    columns: tuple[str, ...] | None

    def header(self) -> bytes:
        own = ["row", *_TABLE_COLUMNS]
        kept = ("id", "columns") if self.columns is None else self.columns
        names = [f"input_{name}" if name in own else name for name in kept]
        return table_bytes([["row", *names, *_TABLE_COLUMNS]], self.delimiter, first=True)

    def encode(self, row: Row, alignment: Alignment) -> bytes:
        if self.columns is None:
            identity = _identity(row)
            kept = [identity["id"], json.dumps(identity["columns"], ensure_ascii=False)]
        else:
            kept = [row.columns[name] for name in self.columns]
        found: list[tuple] = [
            (p.source, p.target, round(p.score, 3), p.relation) for p in alignment.pairs
        ]
        found += [(span, None, None, "dropped") for span in alignment.unaligned_source]
        found += [(None, span, None, "added") for span in alignment.unaligned_target]
        rows = []
        for *spans, score, relation in found or [(None,) * 4]:
            texts, labels = ([s and getattr(s, name) for s in spans] for name in ("text", "label_"))
            offsets = [s and getattr(s, name) for s in spans for name in ("start_char", "end_char")]
            rows.append([row.number, *kept, *texts, score, relation, *labels, *offsets])
        return table_bytes(rows, self.delimiter)


@dataclass(frozen=True)
class Pharaoh(Output):
    """Links alone for tokenized input. Otherwise our tokens come too: the links count them."""

    tokenized: bool
    placeholder = b"\n"

    def encode(self, row: Row, alignment: Alignment) -> bytes:
        if self.tokenized:
            return " ".join(f"{i}-{j}" for i, j in alignment.links).encode() + b"\n"
        source, target = ({t: n for n, t in enumerate(text.folded)} for text in alignment.texts)
        fields = [
            " ".join("_".join(form.split()).replace("|||", "¦¦¦") for form in text.words.forms)
            for text in alignment.texts
        ]
        fields.append(" ".join(f"{source[i]}-{target[j]}" for i, j in alignment.links))
        return " ||| ".join(fields).encode() + b"\n"


@dataclass(frozen=True)
class Docs(Output):
    """A DocBin of each source, then its target."""

    spooled = True

    def encode(self, row: Row, alignment: Alignment) -> bytes:
        annotate_docs(alignment)
        docs = [alignment.source, alignment.target]
        for doc in docs:
            doc.user_data["spacy_phrasealign.row"] = _identity(row)
        return base64.b64encode(DocBin(store_user_data=True, docs=docs).to_bytes()) + b"\n"

    def finish(self, spool: Path, output: Path) -> None:
        merged = DocBin(store_user_data=True)
        with spool.open("rb") as lines:
            for line in lines:
                merged.merge(DocBin(store_user_data=True).from_bytes(base64.b64decode(line)))
        merged.to_disk(output)


@dataclass(frozen=True)
class Page(Output):
    title: str

    def header(self) -> bytes:
        return page_start(self.title).encode()

    def encode(self, row: Row, alignment: Alignment) -> bytes:
        given = _identity(row)["id"]
        return section(alignment, f"Row {row.number}" if given is None else str(given)).encode()
