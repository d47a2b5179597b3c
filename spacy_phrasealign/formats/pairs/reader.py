"""The rows of a table, of JSONL, of a catalog of translations, or of two parallel files."""

import json
import logging
import math
from collections import deque
from collections.abc import Iterator
from itertools import chain, dropwhile, islice, tee, zip_longest
from pathlib import Path
from typing import Any

from ...errors import FormatError, LimitError
from .catalogs import catalog_format, declared_encoding, read_catalog
from .layout import Hints, Layout, filled_width, find_layout, is_jsonl, text_columns
from .lines import Line, LineFile, too_long
from .records import DAMAGED, read_records
from .row import Row

logger = logging.getLogger(__name__)

_SAMPLE_LINES = 200
_LONG = 6_000_000  # such a line cannot be aligned, and would be slow to find a layout by


def _bad(line: int, problem: str) -> Row:
    return Row(0, line, "", "", {}, problem)


class PairFile:
    """Opening it finds the layout. `columns` names the further ones; for JSONL it is None.

    languages: the source's and the target's, as far as the file names them.
    """

    def __init__(self, path: Path, targets: Path | None = None, hints: Hints | None = None):
        hints = hints or Hints()
        self.file = LineFile(path, hints.encoding or declared_encoding(path))
        self.languages: tuple[str, str] = "", ""
        self.name, self.count, self._total = self.file.name, 0, 0
        self.columns: list[str] | None = []
        if targets is not None:
            files = self.file, LineFile(targets, hints.encoding)
            if all(file.size is not None for file in files):  # a pipe cannot be read twice
                deque(_parallel_rows(*files, hints), 0)  # unequal files are refused at once
            self._rows = _parallel_rows(*files, hints)
            return
        lines: Iterator[Line] = islice(self.file, hints.skip_lines, None)
        head = list(islice(dropwhile(lambda line: not line.text.strip(), lines), _SAMPLE_LINES))
        if not head:
            raise FormatError(f"{self.name} is empty. Give a file with a pair on each line.")
        if format := catalog_format(path, head, hints):
            catalog = read_catalog(format, chain(head, lines), self.name)
            self.languages, self._rows = catalog.languages, iter(catalog.rows)
            self.columns, self._total = list(catalog.rows[0].columns), len(catalog.rows)
            return
        lines, ahead = tee(lines)
        try:
            sample = [line for line in head if len(line.text) <= _LONG]
            if not any(line.text.strip() for line in sample):
                raise too_long(head[0].number, _LONG)
            if is_jsonl(sample, hints):
                self.columns, self._rows = None, _json_rows(chain(head, lines), hints)
                return
            layout = find_layout(sample, ahead, hints)
        except (FormatError, LimitError) as error:
            raise type(error)(f"{self.name}: {error}") from error
        if layout.start > sample[0].number + sample[0].text.strip('"').startswith("sep="):
            logger.warning("What is above line %d is taken for a title.", layout.start)
        self.columns = [name for n, name in enumerate(layout.names) if n not in layout.texts]
        rows = (x for x in chain(head, lines) if x.number >= layout.start or len(x.text) > _LONG)
        self._rows = _table_rows(rows, layout, hints)

    def progress(self, done: int, all_read: bool) -> tuple[int, int | None]:
        """Until all rows are read, the position in the file tells how far a run is."""
        if self._total:
            return done, self._total
        return (done, self.count) if all_read else (self.file.position, self.file.size)

    def __iter__(self) -> Iterator[Row]:
        for row in self._rows:
            self.count += 1
            yield row._replace(number=self.count)


def _table_rows(lines: Iterator[Line], layout: Layout, hints: Hints) -> Iterator[Row]:
    header, names = layout.header, layout.names
    width = None if hints.quotes else layout.width
    labels = header and [cell.lower() for cell in header.cells]
    for line, cells, problem in read_records(lines, layout.delimiter, layout.quotes, width):
        if labels and [cell.lower() for cell in cells] == labels:  # joined files repeat it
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


def _json_rows(lines: Iterator[Line], hints: Hints) -> Iterator[Row]:
    for line in (line for line in lines if line.text.strip()):
        try:
            yield _bad(line.number, DAMAGED) if line.damaged else _json_row(line, hints)
        except FormatError:
            raise  # its keys are ambiguous, and so will the next line's be
        except (ValueError, RecursionError) as error:
            yield _bad(line.number, f"it is not one JSON object ({error}). Write one on each line")


def _json_row(line: Line, hints: Hints) -> Row:
    record = parse_json(line.text)
    if isinstance(record, list) and len(record) == 2:
        record = dict(zip(hints.columns or ("source", "target"), record, strict=True))
    keys = list(record) if isinstance(record, dict) else []
    texts = [record.pop(keys[n], None) for n in text_columns(keys, hints) or ()]
    if not texts or not all(isinstance(text, str) for text in texts):
        names = " and ".join(hints.columns or ("source", "target"))
        remedy = "Name other keys with --source-column and --target-column"
        return _bad(line.number, f"it lacks the strings {names}. {remedy}")
    return Row(0, line.number, texts[0], texts[1], record)


def parse_json(text: str) -> Any:
    return json.loads(text, strict=False, parse_constant=lambda _: None, parse_float=_finite)


def _finite(number: str) -> float | str:
    """1e999 would be written as Infinity, which is not JSON."""
    return float(number) if math.isfinite(float(number)) else number


def _parallel_rows(sources: LineFile, targets: LineFile, hints: Hints) -> Iterator[Row]:
    rows = islice(zip_longest(sources, targets), hints.skip_lines + bool(hints.header), None)
    for source, target in rows:
        empty = not any(line and line.text.strip() for line in (source, target))
        if empty and not (hints.keep_empty and source and target):
            continue
        if source is None or target is None:
            deque(rows, 0)  # to count the lines
            raise FormatError(
                f"{sources.name} and {targets.name} differ in length ({sources.count} and "
                f"{targets.count} lines). They need one text on each line, in the same order."
            )
        if source.damaged or target.damaged:
            yield _bad(source.number, DAMAGED)
        else:
            yield Row(0, source.number, source.text.strip(), target.text.strip(), {})
