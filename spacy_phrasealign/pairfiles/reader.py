"""The rows of a table, of JSONL, or of two parallel files."""

import json
import logging
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import FormatError
from .layout import Hints, Layout, filled_width, find_layout, is_jsonl, text_columns
from .lines import Line, LineFile
from .records import DAMAGED, read_records

logger = logging.getLogger(__name__)

_SAMPLE_LINES = 200


class Row(NamedTuple):
    """`number` counts the rows from 1, bad ones too. `line` is where the row starts in its file."""

    number: int
    line: int
    source: str
    target: str
    columns: dict[str, Any]
    problem: str = ""


def _bad(line: int, problem: str) -> Row:
    return Row(0, line, "", "", {}, problem)


class PairFile:
    """Opening it finds the layout. `columns` names the further ones; for JSONL it is None."""

    def __init__(self, path: Path, targets: Path | None = None, hints: Hints | None = None):
        hints = hints or Hints()
        self.file = LineFile(path, hints.encoding)
        self.count = 0
        self.columns: list[str] | None = []
        if targets is not None:
            self._rows = _parallel_rows(self.file, LineFile(targets, hints.encoding), hints)
            return
        lines = iter(self.file)
        first = next((line for line in lines if line.text.strip()), None)
        if first is None:
            raise FormatError(f"{self.file.name} is empty. Give a file with a pair on each line.")
        sample = [first, *islice(lines, _SAMPLE_LINES)]
        try:
            if is_jsonl(sample, hints):
                self.columns, self._rows = None, _json_rows(chain(sample, lines), hints)
                return
            layout = find_layout(sample, hints)
        except FormatError as error:
            raise FormatError(f"{self.file.name}: {error}") from error
        if layout.header and layout.header.line > first.number:
            logger.warning(
                "The header is line %d; what is above it is left out.", layout.header.line
            )
        self.columns = [name for n, name in enumerate(layout.names) if n not in layout.texts]
        excel_hint = first.text.strip('"').startswith("sep=")
        self._rows = _table_rows(chain(sample[excel_hint:], lines), layout)

    def __iter__(self) -> Iterator[Row]:
        for row in self._rows:
            self.count += 1
            yield row._replace(number=self.count)


def _table_rows(lines: Iterator[Line], layout: Layout) -> Iterator[Row]:
    header, names = layout.header, layout.names
    for line, cells, problem in read_records(lines, layout.delimiter, layout.quotes):
        if header and (line <= header.line or _same_names(cells, header.cells)):
            continue
        # A stray comma pushes an empty last cell out; a stray tab at the end is harmless.
        surplus = filled_width(cells) > len(names) or (
            len(cells) > layout.width > max(layout.texts) + 1 and layout.delimiter != "\t"
        )
        if not problem and (surplus or len(cells) <= max(layout.texts)):
            problem = (
                f"it has {len(cells)} cell(s), not {len(names)}. Put {layout.delimiter!r} "
                "between the texts, and quotes around a text that contains it"
            )
        if problem:
            yield _bad(line, problem)
            continue
        cells += [""] * len(names)
        columns = {name: cells[n] for n, name in enumerate(names) if n not in layout.texts}
        yield Row(0, line, cells[layout.texts[0]], cells[layout.texts[1]], columns)


def _same_names(cells: list[str], header: list[str]) -> bool:
    """Files that were joined repeat their header."""
    return [cell.lower() for cell in cells] == [cell.lower() for cell in header]


def _json_rows(lines: Iterator[Line], hints: Hints) -> Iterator[Row]:
    for line in (line for line in lines if line.text.strip()):
        try:
            yield _bad(line.number, DAMAGED) if line.damaged else _json_row(line, hints)
        except FormatError:
            raise  # its keys are ambiguous, and so will the next line's be
        except (ValueError, RecursionError) as error:
            yield _bad(line.number, f"it is not one JSON object ({error}). Write one on each line")


def _json_row(line: Line, hints: Hints) -> Row:
    record = json.loads(line.text, strict=False, parse_constant=lambda _: None)
    if isinstance(record, list) and len(record) == 2:
        record = dict(zip(hints.columns or ("source", "target"), record, strict=True))
    keys = list(record) if isinstance(record, dict) else []
    texts = [record.pop(keys[n], None) for n in text_columns(keys, hints) or ()]
    if not texts or not all(isinstance(text, str) for text in texts):
        names = " and ".join(hints.columns or ("source", "target"))
        remedy = "Name other keys with --source-column and --target-column"
        return _bad(line.number, f"it lacks the strings {names}. {remedy}")
    return Row(0, line.number, texts[0], texts[1], record)


def _parallel_rows(sources: LineFile, targets: LineFile, hints: Hints) -> Iterator[Row]:
    def mismatch(detail: str) -> FormatError:
        return FormatError(
            f"{sources.name} and {targets.name} differ in length ({detail}). Parallel files "
            "need one text on each line, in the same order."
        )

    if sources.size is not None and targets.size is not None:  # a pipe cannot be read twice
        spans = [
            (
                sum(1 for _ in file),
                max((line.number for line in file if line.text.strip()), default=0),
            )
            for file in (sources, targets)
        ]
        if max(last for _, last in spans) > min(count for count, _ in spans):
            raise mismatch(f"{spans[0][1]} and {spans[1][1]} lines")

    def rows() -> Iterator[Row]:
        for source, target in islice(zip_longest(sources, targets), bool(hints.header), None):
            empty = not any(line and line.text.strip() for line in (source, target))
            if empty and not (hints.keep_empty and source and target):
                continue
            if source is None or target is None:
                raise mismatch(f"only one has a line {(source or target).number}")
            if source.damaged or target.damaged:
                yield _bad(source.number, DAMAGED)
            else:
                yield Row(0, source.number, source.text.strip(), target.text.strip(), {})

    return rows()
