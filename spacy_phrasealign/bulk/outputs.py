"""The formats that `phrasealign file` writes. docs/formats.md describes them."""

import base64
import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy.tokens import DocBin, Span

from ..alignment import Alignment, Verdict
from ..formats.pairs.reader import Row
from ..pipeline.extensions import annotate_docs
from ..render.html import page_start, section
from ..render.table import table_bytes
from ..text.ranges import single

_TABLE_COLUMNS = """source_phrase target_phrase score relation source_label target_label
    source_start_char source_end_char target_start_char target_end_char""".split()
_VERDICT_COLUMNS = ("change", "change_score", "same_meaning", "supported")
_SIGNS = {"related": "~", "unsure": "-"}


class Output:
    """Each row becomes bytes that are appended to a file. That is what makes a run resumable.

    A run's journal keeps its `settings`, and an unfinished run resumes only with the same.
    """

    placeholder = b""  # stands for a bad row
    spooled = False  # whether those bytes are only the input to `finish`

    @property
    def settings(self) -> str:
        return repr(self)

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


def _place(span: Span | None) -> Any:
    return span and {"text": span.text, "start_char": span.start_char, "end_char": span.end_char}


def record(alignment: Alignment) -> dict[str, Any]:
    """The alignment as plain data, with its edits."""
    edits = [
        {"op": edit.op, "relation": edit.relation, "moved": edit.moved}
        | {"source": _place(edit.source), "target": _place(edit.target)}
        for edit in alignment.edits()
    ]
    return alignment.to_json() | {"edits": edits}


@dataclass(frozen=True)
class JsonLines(Output):
    def encode(self, row: Row, alignment: Alignment) -> bytes:
        return json.dumps(_identity(row) | record(alignment), allow_nan=False).encode() + b"\n"


@dataclass(frozen=True)
class Table(Output):
    """A row for each phrase pair, each stretch that has no counterpart, each change and claim."""

    delimiter: str
    columns: tuple[str, ...] | None
    checked: bool = field(default=False, repr=False)

    def header(self) -> bytes:
        own = [*_TABLE_COLUMNS, *(_VERDICT_COLUMNS if self.checked else ())]
        kept = ("id", "columns") if self.columns is None else self.columns
        names = [f"input_{name}" if name in ("row", *own) else name for name in kept]
        return table_bytes([["row", *names, *own]], self.delimiter, first=True)

    def encode(self, row: Row, alignment: Alignment) -> bytes:
        if self.columns is None:
            identity = _identity(row)
            kept = [identity["id"], json.dumps(identity["columns"], ensure_ascii=False)]
        else:
            kept = [row.columns[name] for name in self.columns]
        found = [_cells(p.source, p.target, round(p.score, 3), p.relation) for p in alignment.pairs]
        found += [_cells(span, None, None, "dropped") for span in alignment.unaligned_source]
        found += [_cells(None, span, None, "added") for span in alignment.unaligned_target]
        if verdict := alignment.verdict:
            found = _with_verdict(found, verdict)
        rows = [[row.number, *kept, *cells] for cells in found or [_cells()]]
        return table_bytes(rows, self.delimiter)


def _cells(
    source: Span | None = None,
    target: Span | None = None,
    score: float | None = None,
    relation: str | None = None,
) -> list[Any]:
    spans = source, target
    texts, labels = ([s and getattr(s, name) for s in spans] for name in ("text", "label_"))
    offsets = [s and getattr(s, name) for s in spans for name in ("start_char", "end_char")]
    return [*texts, score, relation, *labels, *offsets]


def _with_verdict(rows: list[list[Any]], verdict: Verdict) -> list[list[Any]]:
    """Each change and doubt is on exactly one row: that of its very spans, or else a new one."""
    changes: dict[int, list[Any]] = {}
    at = {tuple(cells[-4:]): number for number, cells in enumerate(rows)}
    for change in verdict.listed:
        paired = "related" if change.score > 0.5 else "unsure"
        relation = "added" if not change.source else paired if change.target else "dropped"
        cells = _cells(change.source, change.target, None, relation)
        number = at.pop(tuple(cells[-4:]), len(rows))
        rows += [cells] if number == len(rows) else []
        changes[number] = [change.kind, round(change.score, 3)]
    for claim in verdict.claims:
        rows.append(_cells(None, claim.span, _rounded(claim.supported), "claim"))
        rows += [_cells(span, claim.span, None, "evidence") for span in claim.evidence]
        rows += [_cells(None, span, None, "unsupported") for span in claim.unsupported]
    chances = [_rounded(verdict.same_meaning), _rounded(verdict.supported)]
    return [
        [*cells, *changes.get(number, [None, None]), *chances]
        for number, cells in enumerate(rows or [_cells()])
    ]


def _rounded(chance: float) -> float:
    """Down, so that what is under 0.5 stays so."""
    return math.floor(1000 * chance) / 1000


@dataclass(frozen=True)
class Pharaoh(Output):
    """Links alone for tokenized input. Otherwise our tokens come too: the links count them."""

    tokenized: bool
    placeholder = b"\n"

    def encode(self, row: Row, alignment: Alignment) -> bytes:
        signs = dict.fromkeys(alignment.links, "-")
        for i, j in signs if alignment.verdict else ():
            signs[i, j] = _SIGNS.get(alignment.relations.of(single(i, j)), "=")
        if self.tokenized:
            return " ".join(f"{i}{sign}{j}" for (i, j), sign in signs.items()).encode() + b"\n"
        source, target = ({t: n for n, t in enumerate(text.folded)} for text in alignment.texts)
        fields = [
            " ".join("_".join(form.split()).replace("|||", "¦¦¦") for form in text.words.forms)
            for text in alignment.texts
        ]
        fields.append(" ".join(f"{source[i]}{sign}{target[j]}" for (i, j), sign in signs.items()))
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
