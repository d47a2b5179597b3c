"""What `phrasealign project` writes: the labelled targets, the counts, and the report."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import spacy

from ..alignment import Alignment
from ..errors import OutputError
from ..files import replacing
from ..formats.labelled.conll import conll_bytes, document_start
from ..formats.labelled.docbin import write_docbin
from ..formats.labelled.jsonl import jsonl_bytes
from ..formats.labelled.pairing import FORMATS, LabelledPairs
from ..formats.labelled.record import Record
from ..formats.pairs.reader import Row
from ..pipeline.base import Aligner
from ..render.table import table_bytes, table_page
from .carrying import Carried, Carrying, carry
from .journal import Journal
from .outputs import Output
from .work import row_batches

logger = logging.getLogger(__name__)

REPORTS = {".tsv": "\t", ".csv": ",", ".html": None}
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
class Projected(Output):
    """`tally` is filled in at the end, and so also covers what an earlier run did."""

    format: str
    min_score: float
    overlapping: bool
    only_complete: bool = field(repr=False)
    report: Path | None = field(repr=False)
    tally: Tally = field(default_factory=Tally, repr=False)
    spooled = True

    @classmethod
    def to(
        cls,
        path: Path,
        pairs: LabelledPairs,
        min_score: float,
        only_complete: bool,
        report: Path | None,
    ) -> "Projected":
        if (format := FORMATS.get(path.suffix.lower())) is None:
            raise OutputError(f"End the output {path} in .conll, .jsonl or .spacy.")
        if report and report.suffix.lower() not in REPORTS:
            raise OutputError(f"End the report {report} in one of {list(REPORTS)}.")
        if format == "conll" and pairs.overlap:
            raise OutputError(
                f"{pairs.name}, line {pairs.overlap}: labels overlap, which CoNLL cannot hold. "
                "Write .jsonl or .spacy."
            )
        if format == "spacy" and pairs.loose_overlap:
            remedy = "so all go to doc.spans['sc'], and none to doc.ents"
            logger.warning(
                "%s, line %d: labels overlap, %s.", pairs.name, pairs.loose_overlap, remedy
            )
        for own in filter(None, (path, report)):
            if not own.parent.is_dir():
                raise OutputError(f"There is no folder {own.parent}. Make it first.")
        return cls(format, min_score, bool(pairs.loose_overlap), only_complete, report)

    def encode(self, row: Row, alignment: Alignment) -> bytes:
        return carry(row, alignment, self.min_score).to_line()

    def finish(self, spool: Path, output: Path) -> None:
        doubts: list[list[Any]] = []
        records = self._records(spool, doubts)
        if self.format == "spacy":
            write_docbin((record for record, kept in records if kept), output, self.overlapping)
        else:
            write = conll_bytes if self.format == "conll" else jsonl_bytes
            with output.open("wb") as file:
                for record, kept in records:
                    if kept or self.format == "conll":
                        file.write(write(record) if kept else document_start(record))
        if self.report:
            rows = [_COLUMNS, *sorted(doubts, key=lambda cells: cells[_COLUMNS.index("score")])]
            delimiter = REPORTS[self.report.suffix.lower()]
            with replacing(self.report) as new:
                new.write_bytes(
                    table_bytes(rows, delimiter, first=True)
                    if delimiter
                    else table_page("Doubtful labels, the least sure first", rows)
                )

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
    only_complete: bool = False,
    check: bool = False,
    report: str | Path | None = None,
    encoding: str | None = None,
) -> Tally:
    """The work of `phrasealign project`, with its options. An existing `output` is replaced."""
    pairs = LabelledPairs(Path(labelled), Path(targets), encoding)
    for path in (Path(own) for own in (output, report) if own and Path(own).exists()):
        if path.samefile(labelled) or path.samefile(targets):
            raise OutputError(f"{path} is the input too. Choose another output.")
    writer = Projected.to(
        Path(output), pairs, min_score, only_complete, Path(report) if report else None
    )
    if aligner is None:
        preset = "default" if {source_lang, target_lang} <= {None, "en"} else "multilingual"
        aligner = spacy.blank("en").add_pipe("phrase_aligner", config={"preset": preset})  # type: ignore[assignment]
    assert aligner is not None
    if {source_lang, target_lang} - {None, aligner.nlp.lang} and not aligner.analyzer.multilingual:
        raise ValueError("This aligner knows only English. Add it with preset='multilingual'.")
    task = Carrying(writer, None, tokenized, check, (source_lang, target_lang))
    journal = Journal(Path(output), writer, "project_labels()")
    with journal.locked(), journal.appending():
        for results in (task.run(aligner, batch) for batch in row_batches(pairs)):
            journal.append(b"".join(result.data for result in results), results)
            writer.tally.problems += [f"line {r.line}: {r.problem}" for r in results if r.problem]
    return writer.tally
