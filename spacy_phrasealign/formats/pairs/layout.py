"""Work out, from its first lines, how a file of pairs is laid out. Ambiguity is an error."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import chain, dropwhile, takewhile
from statistics import fmean, mode
from typing import NamedTuple

from ...errors import FormatError
from .lines import Line
from .records import Record, read_records

BARS = "|||"
MAX_TITLE_ROWS = 10
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?')
_NAMES = (
    "source target, sourcetext targettext, sourcesentence targetsentence, src tgt, src trg, "
    "text1 text2, texta textb, sentence1 sentence2, sent1 sent2, s1 s2, question1 question2, "
    "old new, before after, original revised, original paraphrase, original simplified, "
    "complex simple, text paraphrase, sentence paraphrase, premise hypothesis"
)
_COLUMN_WORD = re.compile("(in|out)put|source|target|text|sentence|phrase|version|column|_")
_SENTENCE = re.compile(r"[.!?…。][\"'”’)]*$")
# A quoted cell between these delimiters. The sample may end inside one.
_QUOTED = r'(?m)(?:^|(?<=[{0}])) *"((?:[^"]++|"")*+)(?:" *(?=[{0}]|$)|\Z)'
_CHOOSE = "Choose two with --source-column and --target-column, by name or by number from 1."


class Hints(NamedTuple):
    """What the user said about the file. None means: find out."""

    format: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    quotes: bool | None = None
    columns: tuple[str, str] | None = None
    encoding: str | None = None
    keep_empty: bool = False  # lines that are empty in both of two parallel files
    skip_lines: int = 0


class Layout(NamedTuple):
    delimiter: str
    quotes: bool | None
    header: Record | None
    start: int  # the line of the header or of the first row. Above it is a title
    names: list[str]
    texts: tuple[int, int]
    width: int  # the cells in a row, with any empty ones at its end


def text_columns(names: Sequence[str], hints: Hints) -> tuple[int, int] | None:
    """Where the source and the target are among these names, whatever their case and spacing."""
    keys = [_key(name) for name in names]
    known = [list(map(_key, hints.columns))] if hints.columns else map(str.split, _NAMES.split(","))
    found = [wanted for wanted in known if all(key in keys for key in wanted)]
    if len(found) > 1 or any(keys.count(key) > 1 for wanted in found for key in wanted):
        raise FormatError(f"Several of {list(names)!r:.120} may be the texts. {_CHOOSE}")
    return (keys.index(found[0][0]), keys.index(found[0][1])) if found else None


def is_jsonl(sample: Sequence[Line], hints: Hints) -> bool:
    if hints.format is not None or hints.delimiter is not None:
        return hints.format == "jsonl"
    texts = [line.text.strip() for line in sample if line.text.strip()]
    if texts[0] in ("[", "{") or texts[0].startswith("[{"):
        raise FormatError("This is one JSON document. Write one object a line: `jq -c '.[]'`.")
    return 2 * sum(bool(re.match(r'[{\[]\s*"(.*[}\]]$|\w+"\s*:)', t)) for t in texts) >= len(texts)


def find_layout(sample: Sequence[Line], rest: Iterator[Line], hints: Hints) -> Layout:
    """`rest` is a tee of the later lines, which are read as far as the sample's cells reach."""
    given = hints.delimiter or {"tsv": "\t", "bars": BARS}.get(hints.format or "")
    if excel_hint := SEPARATOR_LINE.fullmatch(sample[0].text):
        given, sample = given or excel_hint[1], sample[1:] or sample
    delimiters = [given] if given else [",", ";"] if hints.format else ["\t", BARS, ",", ";", "|"]
    text, tables = "\n".join(line.text for line in sample), {}
    quoting = {delimiter: uses_quotes(text, delimiter, hints) for delimiter in delimiters}
    for d in delimiters:
        read = read_records(chain(sample, copy(rest)), d, quoting[d], None if hints.quotes else 0)
        tables[d] = list(takewhile(lambda record: record.line <= sample[-1].number, read))
    numbers = [int(column) - 1 for column in hints.columns or () if column.isdecimal()]
    naming = hints._replace(columns=None) if len(numbers) == 2 else hints
    headers = ((d, _named_header(tables[d], naming, bool(given))) for d in delimiters)
    delimiter, header = next(((d, found) for d, found in headers if found), (None, None))
    if naming.columns and not header:
        raise FormatError(f"No header has the columns {naming.columns!r}. {_CHOOSE}")
    delimiter = delimiter or given or _choose_delimiter(tables, text)
    records = [r for r in tables[delimiter] if r.cells[1:] and r.line >= (header or r).line]
    if not records:
        raise FormatError("No row has two cells. Check --delimiter and --format.")
    width = max(mode(sorted(len(r.cells) for r in records)), len(header.cells) if header else 0)
    filled = max(2, *(filled_width(r.cells) for r in records if len(r.cells) == width))
    if len(numbers) == 2:
        texts = numbers[0], numbers[1]
        if not 0 <= min(texts) <= max(texts) < filled:
            raise FormatError(f"--source-column and --target-column must be from 1 to {filled}.")
    elif header and filled > len(header.cells):  # as R writes row names
        raise FormatError(f"The header names {len(header.cells)} of {filled} columns. {_CHOOSE}")
    else:
        texts = (header and text_columns(header.cells, hints)) or _wordy_columns(records, filled)
    start = header or _first_row(tables[delimiter], texts, hints)
    header = header or (start if hints.header else None)
    names = _names([*(header.cells if header else ()), *[""] * filled][:filled])
    return Layout(delimiter, quoting[delimiter], header, start.line, names, texts, width)


def _named_header(records: Sequence[Record], hints: Hints, sure: bool) -> Record | None:
    """Unless the delimiter is `sure`, it must split the rows below too."""
    for number, record in enumerate(records[:MAX_TITLE_ROWS] if hints.header is not False else ()):
        prose = len(record.cells) == 2 and any(cell.endswith((".", "!")) for cell in record.cells)
        fits = sure or regular_share(records[number:]) >= 0.5
        if fits and not prose and (texts := text_columns(record.cells, hints)):
            # Below other full rows, "old" and "new" are as likely to be a pair of words.
            plain = _key(record.cells[texts[0]]) == "source" or hints.header or hints.columns
            full = filled_width(record.cells)
            if not plain and any(filled_width(above.cells) >= full for above in records[:number]):
                raise _may_be_header(record)
            return record
    return None


def _first_row(records: Sequence[Record], texts: tuple[int, int], hints: Hints) -> Record:
    """Where no header names the texts. A title has one cell, and is no sentence."""
    rows = [record for record in records if len(record.cells) > max(texts)]
    if hints.header is not None:
        full = (row for row in rows if hints.header and all(row.cells[n] for n in texts))
        return next(full, records[0])
    below = dropwhile(lambda r: not any(r.cells[1:]) and not _SENTENCE.search(r.cells[0]), records)
    first = next(below, records[0])
    later = [row.cells[n] for row in rows if row.line > first.line for n in texts]
    if first in rows and later and _unlike([first.cells[n] for n in texts], later):
        raise _may_be_header(first)
    return first


def _unlike(first: Sequence[str], later: Sequence[str]) -> bool:
    """Whether these two cells are labels, which name columns or differ in kind from the rest."""
    longest = max(map(_words, first))
    if not first[1] or longest > 5 or any(map(_SENTENCE.search, first)):
        return not first[1] and all(later)
    named = all(_COLUMN_WORD.search(cell.lower()) for cell in first)
    capitals = all(cell[:1].isupper() for cell in first) and not any(x[:1].isupper() for x in later)
    longer = fmean(map(_words, later)) > longest + max(1, longest - 1)
    sentences = fmean(bool(_SENTENCE.search(cell)) for cell in later) >= 0.75
    return sentences or (longest <= 3 and longer) or (longest <= 2 and (named or capitals))


def _may_be_header(record: Record) -> FormatError:
    return FormatError(
        f"Line {record.line} may be a header or a title: {record.cells!r:.80}. Say which, with "
        f"--header or --skip-lines {record.line}; or if it is a pair, with --no-header."
    )


def filled_width(cells: Sequence[str]) -> int:
    return max((number for number, cell in enumerate(cells, 1) if cell), default=0)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name[:200].casefold())


def _names(cells: Sequence[str]) -> list[str]:
    """Distinct lower-case names. A column without one is named by its number."""
    names: list[str] = []
    for number, cell in enumerate(cells, 1):
        name = cell.lower() or "column"
        names.append(f"{name}_{number}" if name in names or not cell else name)
    return names


def uses_quotes(text: str, delimiter: str, hints: Hints) -> bool | None:
    """Tab-separated files come both ways. None leaves it to each row."""
    if delimiter != "\t" or hints.quotes is not None:
        return len(delimiter) == 1 and hints.quotes is not False
    quoted, rest = re.findall(_QUOTED.format("\t"), text), re.sub(_QUOTED.format("\t"), "", text)
    reasons = '["\t\n]' if "," in rest else '["\t\n,]'
    needed = sum(bool(re.search(reasons, cell)) for cell in quoted if {"\t", "\n"} - {*cell})
    bare = sum('"' in line for line in rest.split("\n"))
    all_quoted = bool(quoted) and not re.search(r"[^\W\d] +\w", rest)
    return True if needed > bare or all_quoted else False if bare > needed else None


def regular_share(records: Sequence[Record]) -> float:
    """The share of rows that have the usual number of cells, two or more."""
    widths = [len(record.cells) for record in records if record.cells[1:] and not record.problem]
    return widths.count(mode(widths)) / len(records) if widths else 0


def _choose_delimiter(tables: dict[str, list[Record]], text: str) -> str:
    shares = {d: share for d, records in tables.items() if (share := regular_share(records)) >= 0.5}
    strong = [d for d in shares if d in ("\t", BARS)]
    least = max((shares[d] for d in strong), default=0.5)
    # In prose a space follows a comma, and a digit follows the one in 1,000.
    prose = re.sub(r"(?<=\d),(?=\d)", "", text)
    rivals = (d for d in shares if shares[d] >= least and d in (",;" if strong else ",;|"))
    tight = [
        d
        for d in rivals
        if len(re.findall(rf"\S\{d}\S", prose)) >= least * len(tables[d])
        or any("\n" in cell for cell in tables[d][-1].cells)  # the sample ends within a cell
    ]
    likely = [d for d in strong if not tight or d in re.sub(_QUOTED.format(",;"), "", text)] + tight
    if len(likely) == 1:
        return likely[0]
    raise FormatError(
        f"It is not clear whether {' or '.join(map(repr, likely or shares))} separates the texts "
        "or is a part of them. Name the separator with --delimiter."
        if shares
        else "No tab, comma, semicolon or ||| separates two texts. Name the separator with "
        "--delimiter, or give a second file with the targets."
    )


def _words(cell: str) -> int:
    return sum(any(map(str.isalpha, word)) for word in cell[:1000].split())


def _wordy_columns(records: Sequence[Record], width: int) -> tuple[int, int]:
    whole = [record for record in records if len(record.cells) >= width]
    words = [fmean(_words(record.cells[n]) for record in whole) for n in range(width)]
    wordy = [n for n in range(width) if width == 2 or words[n] >= 1.5]
    fewer, more = min(words[n] for n in wordy or [0]), max(words)
    lopsided = more >= 2.5 * fewer if width > 2 else fewer < 0.3 < 1.5 < more
    if len(wordy) != 2 or lopsided:
        raise FormatError(f"No header says which of the {width} columns are the texts. {_CHOOSE}")
    return wordy[0], wordy[1]
