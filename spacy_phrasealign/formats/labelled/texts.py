"""Texts without spans: one a line, or in a table beside their ids."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path

from ...errors import FormatError
from ...text.markup import tags_in
from ..pairs.lines import Line, LineFile
from ..pairs.records import DAMAGED, read_records
from .record import ID_KEYS, TEXT_KEYS, Record

_SAMPLE_LINES = 200


def read_texts(path: Path, encoding: str | None) -> Iterator[Record]:
    """An empty line gives an empty text, unless the texts have ids."""
    file = LineFile(path, encoding)
    sample = [line for line in islice(file, _SAMPLE_LINES) if line.text.strip()]
    suffix = path.suffix.lower()
    options = [(own, *_shape(sample, own)) for own in ("\t;," if suffix == ".csv" else "\t")]
    delimiter, width, rows = max(options, key=lambda own: (own[1] > 1, own[2]))
    if suffix in (".csv", ".tsv") or (width > 1 and rows >= max(len(sample) - 1, 2)):
        return _table(file, delimiter, width)
    return (Record(line.number, _text(file, line), None, [], {}, {}) for line in file)


def read_tagged(path: Path, encoding: str | None) -> Iterator[Record]:
    """Sources whose only labels are their inline tags."""
    for record in read_texts(path, encoding):
        if record.text:
            yield record._replace(style={"lines": not record.fields})


def has_tags(path: Path, encoding: str | None) -> bool:
    return any(tags_in([line.text])[0] for line in LineFile(path, encoding))


def _text(file: LineFile, line: Line) -> str:
    if line.damaged:
        raise FormatError(f"{file.name}, line {line.number}: {DAMAGED}.")
    return line.text.strip()


def _shape(sample: list[Line], delimiter: str) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it."""
    widths = Counter(len(row.cells) for row in read_records(sample, delimiter, delimiter != "\t"))
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def _table(file: LineFile, delimiter: str, width: int) -> Iterator[Record]:
    tabbed = delimiter == "\t"
    rows = read_records(file, delimiter, None if tabbed else True, width if tabbed else None)
    # A title, or Excel's "sep=;".
    rows = dropwhile(
        lambda row: width > 1 and not any(row.cells[1:]) and _is_title(row.cells[0]), rows
    )
    head = list(islice(rows, 1))
    names = [cell for row in head for cell in row.cells]
    if column := _text_column(names):
        head = []
    else:
        names, column = ["id", "text"][-min(2, width) :], "text"
    previous = 0
    for line, cells, problem in chain(head, rows):
        if problem or any(cells[len(names) :]):
            remedy = "Give an id and a text, or a header with `id` and `text`, and quote each text"
            raise FormatError(
                f"{file.name}, line {line}: {problem or f'it has {len(cells)} cells. {remedy}'}."
            )
        if width == 1 and previous:
            yield from (Record(n, "", None, [], {}, {}) for n in range(previous + 1, line))
        previous = line + "".join(cells).count("\n")
        fields = dict(zip(names, [*cells, *[""] * len(names)], strict=False))
        text = fields.pop(column)
        others = {k: v for k, v in fields.items() if k and k.lower() not in TEXT_KEYS}
        yield Record(line, text, None, [], others, {})


def _is_title(cell: str) -> bool:
    """Not the id of an empty text."""
    return not any(map(str.isdigit, cell)) or " " in cell


def _text_column(names: list[str]) -> str | None:
    """If these are a header: the likeliest name, or the one other column beside an id."""
    others = [name for name in names if name and name.lower() not in ID_KEYS]
    known = (name for wanted in TEXT_KEYS for name in others if name.lower() == wanted)
    return next(known, others[0] if len(others) == 1 < len(list(filter(None, names))) else None)
