"""What `phrasealign project` writes: the labelled targets, the counts, and the report."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import spacy

from ..errors import OutputError
from ..files import check_writable, is_unfinished, replacing
from ..formats.labelled.conll import conll_bytes, document_start
from ..formats.labelled.docbin import write_docbin
from ..formats.labelled.jsonl import jsonl_bytes
from ..formats.labelled.pairing import FORMATS, LabelledPairs
from ..formats.labelled.record import Record
from ..pipeline.base import Aligner
from ..render.table import table_bytes, table_page
from .carrying import Carrying, Labelled
from .journal import Journal
from .outcomes import Carried
from .work import row_batches

logger = logging.getLogger(__name__)

REPORTS = {".tsv": "\t", ".csv": ",", ".html": None}
_OUTPUTS = FORMATS | {".txt": "txt"}
_COLUMNS = "row line id label outcome score source_span target_span reason source target".split()
_DOUBTFUL = 0.8
_CONTEXT = 300  # characters


@dataclass
class Tally:
    """`spans` counts by label and outcome: "carried", "changed" or "lost"."""

    spans: Counter[tuple[str, str]] = field(default_factory=Counter)
    written: int = 0
    left_out: int = 0
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Projected(Labelled):
    """`tally` is filled in at the end, and so also covers what an earlier run did.

    by_line: whether each target is to stand on its source's line.
    """

    format: str
    min_score: float
    overlapping: bool
    only_complete: bool = field(repr=False)
    report: Path | None = field(repr=False)
    tags: bool = field(repr=False)
    by_line: bool = field(repr=False)
    tally: Tally = field(default_factory=Tally, repr=False)

    @classmethod
    def to(
        cls,
        path: Path,
        pairs: LabelledPairs,
        min_score: float,
        only_complete: bool,
        report: Path | None,
        tags: bool = True,
    ) -> "Projected":
        if (format := _OUTPUTS.get(path.suffix.lower())) is None:
            raise OutputError(f"End the output {path} in .conll, .jsonl, .spacy or .txt.")
        if report and report.suffix.lower() not in REPORTS:
            raise OutputError(f"End the report {report} in one of {list(REPORTS)}.")
        _check_fit(format, pairs)
        overlapping, by_line = bool(pairs.loose_overlap), not pairs.by_id
        return cls(format, min_score, overlapping, only_complete, report, tags, by_line)

    @property
    def settings(self) -> str:
        return f"{self}{' no-tags' * (not self.tags)}"

    def finish(self, spool: Path, output: Path) -> None:
        doubts: list[list[Any]] = []
        records = self._records(spool, doubts)
        if self.format == "spacy":
            write_docbin((record for record, kept in records if kept), output, self.overlapping)
        else:
            with output.open("wb") as file:
                file.writelines(self._written(records))
        if self.report:
            rows = [_COLUMNS, *sorted(doubts, key=lambda cells: cells[_COLUMNS.index("score")])]
            delimiter = REPORTS[self.report.suffix.lower()]
            with replacing(self.report) as new:
                new.write_bytes(
                    table_bytes(rows, delimiter, first=True)
                    if delimiter
                    else table_page("Doubtful labels, the least sure first", rows)
                )

    def _written(self, records: Iterator[tuple[Record, bool]]) -> Iterator[bytes]:
        line = 0
        for record, kept in records:
            if self.format == "conll":
                yield conll_bytes(record) if kept else document_start(record)
            elif self.format == "jsonl":
                yield jsonl_bytes(record) if kept else b""
            else:  # only its line tells which text it is, so none may move up
                gap = record.line - line - 1 if self.by_line and record.style.get("lines") else 0
                line, text = record.line, " ".join(record.text.splitlines()) * kept
                yield b"\n" * gap + text.encode("utf-8", "replace") + b"\n"

    def _records(self, spool: Path, doubts: list[list[Any]]) -> Iterator[tuple[Record, bool]]:
        tally = self.tally
        with spool.open("rb") as lines:
            for row, source, record, outcomes in map(Carried.from_line, lines):
                tally.spans.update((own.name, own.fate) for own in outcomes)
                for own in outcomes if self.report else ():
                    if own.fate != "carried" or own.score < _DOUBTFUL:
                        label = row, record.line, record.id, own.name, own.fate, round(own.score, 3)
                        around = _around(source, own.source), _around(record.text, own.target)
                        doubts.append([*label, own.source, own.target, own.reason, *around])
                complete = bool(record.text.strip()) and all(own.kept for own in outcomes)
                kept = complete or not self.only_complete
                tally.written, tally.left_out = tally.written + kept, tally.left_out + (not kept)
                yield record, kept


def _check_fit(format: str, pairs: LabelledPairs) -> None:
    """Refuses a format that cannot hold the labels, and tells what else it costs."""
    remedy = "Write .jsonl or .spacy"
    if format == "txt" and pairs.spans:
        raise OutputError(
            f"{pairs.name}, line {pairs.spans}: it has spans, and .txt holds only inline tags. "
            f"{remedy}."
        )
    if format == "conll" and pairs.overlap:
        raise OutputError(
            f"{pairs.name}, line {pairs.overlap}: labels overlap, which CoNLL cannot hold. "
            f"{remedy}."
        )
    if format == "conll" and pairs.relations:
        notice = f"CoNLL cannot hold relations, so they are left out. {remedy} to keep them"
        logger.warning("%s, line %d: %s.", pairs.name, pairs.relations, notice)
    if format == "spacy" and pairs.loose_overlap:
        notice = "so all go to doc.spans['sc'], and none to doc.ents"
        logger.warning("%s, line %d: labels overlap, %s.", pairs.name, pairs.loose_overlap, notice)


def _around(text: str, span: str) -> str:
    """A sentence whole, and of a document the part around the span's first mention."""
    start = max(0, text.find(span) - _CONTEXT)
    end = start + len(span) + 2 * _CONTEXT
    return "…" * bool(start) + text[start:end] + "…" * (end < len(text))


def project_labels(
    labelled: str | Path,
    targets: str | Path,
    output: str | Path,
    aligner: Aligner | None = None,
    *,
    source_lang: str | None = None,
    target_lang: str | None = None,
    tokenized: bool = False,
    min_score: float = 0.0,
    keep_incomplete: bool = False,
    only_complete: bool = True,
    tags: bool = True,
    check: bool = False,
    report: str | Path | None = None,
    encoding: str | None = None,
    force: bool = False,
) -> Tally:
    """The work of `phrasealign project`, with its options."""
    inputs, output = (Path(labelled), Path(targets)), Path(output)
    report = Path(report) if report else None
    for path in filter(None, (output, report)):
        check_writable(path, force, inputs, "force=True")
    if is_unfinished(output) and not force:
        raise OutputError(
            f"{output} is unfinished. Finish it with --resume, or give force=True to start again."
        )
    pairs = LabelledPairs(*inputs, encoding)
    writer = Projected.to(
        output, pairs, min_score, only_complete and not keep_incomplete, report, tags
    )
    if aligner is None:
        preset = "default" if {source_lang, target_lang} <= {None, "en"} else "multilingual"
        aligner = spacy.blank("en").add_pipe("phrase_aligner", config={"preset": preset})  # type: ignore[assignment]
    assert aligner is not None
    if {source_lang, target_lang} - {None, aligner.nlp.lang} and not aligner.analyzer.multilingual:
        raise ValueError("This aligner knows only English. Add it with preset='multilingual'.")
    task = Carrying(writer, None, tokenized, check, (source_lang, target_lang))
    journal = Journal(output, writer, "project_labels()")
    with journal.locked(), journal.appending():
        for results in (task.run(aligner, batch) for batch in row_batches(pairs)):
            journal.append(b"".join(result.data for result in results), results)
            writer.tally.problems += [f"line {r.line}: {r.problem}" for r in results if r.problem]
    return writer.tally
