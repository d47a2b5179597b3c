"""Work out, from its first lines, how a file of pairs is laid out. Ambiguity is an error."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ..errors import FormatError
from .lines import Line
from .records import Record, read_records

BARS = "|||"
_MAX_TITLE_ROWS = 10
_NAMES = [
    names.split()
    for names in (
        "source target, sourcetext targettext, sourcesentence targetsentence, src tgt, src trg, "
        "text1 text2, texta textb, sentence1 sentence2, sent1 sent2, s1 s2, question1 question2, "
        "old new, before after, original revised, original paraphrase, original simplified, "
        "complex simple, text paraphrase, sentence paraphrase, premise hypothesis"
    ).split(",")
]
_QUOTED_CELL = re.compile(r'(?:^|(?<=\t)) *"(?:[^"]|"")*" *(?=\t|$)', re.MULTILINE)


@dataclass(frozen=True)
class Hints:
    """What the user said about the file. None means: find out."""

    format: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    quotes: bool | None = None
    columns: tuple[str, str] | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Layout:
    delimiter: str
    quotes: bool
    header: Record | None
    names: list[str]
    texts: tuple[int, int]


def text_columns(names: Sequence[str], hints: Hints) -> tuple[int, int] | None:
    """Where the source and the target are among these names, whatever their case and spacing."""
    keys = [_key(name) for name in names]
    for wanted in [list(map(_key, hints.columns))] if hints.columns else _NAMES:
        if all(key in keys for key in wanted):
            if repeated := [key for key in wanted if keys.count(key) > 1]:
                raise FormatError(
                    f"Two columns are named {repeated[0]!r}. Choose by number, with "
                    "--source-column and --target-column."
                )
            return keys.index(wanted[0]), keys.index(wanted[1])
    return None


def is_jsonl(sample: Sequence[Line], hints: Hints) -> bool:
    if hints.format is not None or hints.delimiter is not None:
        return hints.format == "jsonl"
    texts = [line.text.strip() for line in sample if line.text.strip()]
    if texts[0] in ("[", "{") or texts[0].startswith("[{"):
        raise FormatError(
            "This is one JSON document. Write one object a line, as `jq -c '.[]'` does."
        )
    return 2 * sum(bool(re.match(r'[{\[]\s*"(.*[}\]]$|\w+"\s*:)', t)) for t in texts) >= len(texts)


def find_layout(sample: Sequence[Line], hints: Hints) -> Layout:
    given = hints.delimiter or {"tsv": "\t", "bars": BARS}.get(hints.format or "")
    if (first := re.fullmatch(r'"?sep=(.)"?', sample[0].text)) and not given:  # Excel's hint
        given = first[1]
    sample = sample[1:] if first else sample
    delimiters = [given] if given else [",", ";"] if hints.format else ["\t", BARS, ",", ";", "|"]
    quoting = {delimiter: _uses_quotes(sample, delimiter, hints) for delimiter in delimiters}
    tables = {d: list(read_records(sample, d, quoting[d])) for d in delimiters}
    numbered = hints.columns is not None and all(map(str.isdecimal, hints.columns))
    for delimiter, records in tables.items() if hints.header is not False else ():
        for record in records[:_MAX_TITLE_ROWS]:
            if texts := text_columns(record.cells, Hints() if numbered else hints):
                names = _names(record.cells)
                texts = _numbered_columns(hints, len(names)) if numbered else texts
                return Layout(delimiter, quoting[delimiter], record, names, texts)
    if hints.columns and not numbered:
        raise FormatError(
            f"No header has the columns {hints.columns[0]!r} and {hints.columns[1]!r}. Check "
            "--source-column and --target-column, or give them as numbers from 1."
        )
    delimiter = given or _choose_delimiter(tables, sample)
    width = _usual_width(tables[delimiter])
    records = [record for record in tables[delimiter] if len(record.cells) >= width]
    texts = _numbered_columns(hints, width) if numbered else _wordy_columns(records, width)
    if hints.header is None and _looks_like_header(records, texts):
        raise FormatError(
            f"Line {records[0].line} may be a header: {records[0].cells!r:.80}. Say which it "
            "is, with --header or --no-header."
        )
    header = records[0] if hints.header else None
    names = _names(header.cells if header else [""] * width)
    return Layout(delimiter, quoting[delimiter], header, names, texts)


def filled_width(cells: Sequence[str]) -> int:
    return max((number for number, cell in enumerate(cells, 1) if cell), default=0)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _names(cells: Sequence[str]) -> list[str]:
    """Distinct lower-case names. A column without one is named by its number."""
    names: list[str] = []
    for number, cell in enumerate(cells[: filled_width(cells) or None], 1):
        name = cell.lower() or "column"
        names.append(f"{name}_{number}" if name in names or not cell else name)
    return names


def _uses_quotes(sample: Sequence[Line], delimiter: str, hints: Hints) -> bool:
    """Tab-separated files come both ways. A program that quotes leaves no quote bare."""
    if len(delimiter) > 1 or hints.quotes is not None:
        return len(delimiter) == 1 and bool(hints.quotes)
    rest = _QUOTED_CELL.sub("", "\n".join(line.text for line in sample))
    return delimiter != "\t" or not re.search('[^\t\n]"', rest)


def _usual_width(records: Sequence[Record]) -> int:
    widths = Counter(len(record.cells) for record in records if len(record.cells) > 1)
    if not widths:
        raise FormatError("No row has two cells. Check --delimiter and --format.")
    usual = min(widths, key=lambda width: (-widths[width], width))
    return max(2, *(filled_width(r.cells) for r in records if len(r.cells) == usual))


def _choose_delimiter(tables: dict[str, list[Record]], sample: Sequence[Line]) -> str:
    def share(delimiter: str) -> float:
        widths = Counter(len(r.cells) for r in tables[delimiter] if r.cells[1:] and not r.problem)
        return max(widths.values(), default=0) / max(len(tables[delimiter]), 1)

    fitting = [delimiter for delimiter in tables if share(delimiter) >= 0.5]
    if fitting and fitting[0] in ("\t", BARS):
        return fitting[0]
    # In prose a space follows a comma, and a digit follows the one in 1,000.
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", "\n".join(line.text for line in sample))
    tight = [d for d in fitting if 2 * len(re.findall(rf"\S\{d}\S", text)) >= len(tables[d])]
    if len(tight) == 1:
        return tight[0]
    if fitting:
        raise FormatError(
            f"It is not clear whether {' or '.join(map(repr, tight or fitting))} separates the "
            "texts or is a part of them. Name the separator with --delimiter."
        )
    raise FormatError(
        "No tab, comma, semicolon or ||| separates two texts. Name the separator with "
        "--delimiter, or give a second file with the targets."
    )


def _numbered_columns(hints: Hints, width: int) -> tuple[int, int]:
    source, target = (int(number) - 1 for number in hints.columns or ())
    if not (0 <= source < width and 0 <= target < width):
        raise FormatError(f"--source-column and --target-column must be from 1 to {width}.")
    return source, target


def _words(cell: str) -> int:
    return sum(any(map(str.isalpha, word)) for word in cell.split())


def _wordy_columns(records: Sequence[Record], width: int) -> tuple[int, int]:
    wordy = [n for n in range(width) if fmean(_words(r.cells[n]) for r in records) >= 1.5]
    if width > 2 and len(wordy) != 2:
        raise FormatError(
            f"There are {width} columns, and no header says `source` and `target`. Choose two "
            "with --source-column and --target-column, by name or by number from 1."
        )
    return (0, 1) if width == 2 else (wordy[0], wordy[1])


def _looks_like_header(records: Sequence[Record], texts: tuple[int, int]) -> bool:
    first = [records[0].cells[n] for n in texts]
    later = [_words(record.cells[n]) for record in records[1:] for n in texts]
    labels = all(cell and _words(cell) <= 2 and cell[-1] not in ".!?" for cell in first)
    return labels and bool(later) and fmean(later) > max(map(_words, first)) + 1
