"""Work out, from its first lines, how a file of pairs is laid out. Ambiguity is an error."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
# The sample may end inside a cell.
_QUOTED_CELL = re.compile(r'(?:^|(?<=\t)) *"((?:[^"]|"")*)(?:" *(?=\t|$)|\Z)', re.MULTILINE)
_CHOOSE_COLUMNS = (
    "Choose two with --source-column and --target-column, by name or by number from 1."
)


@dataclass(frozen=True)
class Hints:
    """What the user said about the file. None means: find out."""

    format: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    quotes: bool | None = None
    columns: tuple[str, str] | None = None
    encoding: str | None = None
    keep_empty: bool = False  # lines that are empty in both of two parallel files


@dataclass(frozen=True)
class Layout:
    delimiter: str
    quotes: bool | None
    header: Record | None
    names: list[str]
    texts: tuple[int, int]
    width: int  # the cells in a row, with any empty ones at its end


def text_columns(names: Sequence[str], hints: Hints) -> tuple[int, int] | None:
    """Where the source and the target are among these names, whatever their case and spacing."""
    keys = [_key(name) for name in names]
    known = [list(map(_key, hints.columns))] if hints.columns else _NAMES
    found = [wanted for wanted in known if all(key in keys for key in wanted)]
    if len(found) > 1 or any(keys.count(key) > 1 for wanted in found for key in wanted):
        raise FormatError(f"Several of {list(names)!r:.120} may be the texts. {_CHOOSE_COLUMNS}")
    return (keys.index(found[0][0]), keys.index(found[0][1])) if found else None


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
    strong = [d for d in delimiters if d in ("\t", BARS) and _share(tables[d]) >= 0.5]
    if len(strong) > 1:
        raise FormatError("It has both tabs and |||. Name the separator with --delimiter.")
    numbered = hints.columns is not None and all(map(str.isdecimal, hints.columns))
    naming = replace(hints, columns=None) if numbered else hints
    headers = ((d, _named_header(tables[d], naming)) for d in strong or delimiters)
    delimiter, header = next(((d, found) for d, found in headers if found), (None, None))
    if hints.columns and not numbered and not header:
        raise FormatError(
            f"No header has the columns {hints.columns[0]!r} and {hints.columns[1]!r}. Check "
            "--source-column and --target-column, or give them as numbers from 1."
        )
    delimiter = delimiter or given or (strong[0] if strong else _choose_delimiter(tables, sample))
    records = [r for r in tables[delimiter] if r.cells[1:] and r.line >= (header or r).line]
    if not records:
        raise FormatError("No row has two cells. Check --delimiter and --format.")
    usual = Counter(sorted(len(record.cells) for record in records)).most_common(1)[0][0]
    width = max(usual, len(header.cells)) if header else usual
    filled = max(2, *(filled_width(r.cells) for r in records if len(r.cells) == width))
    if header and not numbered and filled > len(header.cells):  # as R writes row names
        raise FormatError(
            f"The header has {len(header.cells)} cells, and most rows have {filled}. Name every "
            "column, or give --source-column and --target-column as numbers from 1."
        )
    if numbered:
        texts = _numbered_columns(hints, filled)
    else:
        texts = (header and text_columns(header.cells, hints)) or _wordy_columns(records, filled)
    header = header or _other_header(records, texts, hints)
    names = _names([*(header.cells if header else ()), *[""] * filled][:filled])
    return Layout(delimiter, quoting[delimiter], header, names, texts, width)


def _named_header(records: Sequence[Record], hints: Hints) -> Record | None:
    for number, record in enumerate(records[:_MAX_TITLE_ROWS] if hints.header is not False else ()):
        if any(cell.endswith((".", "!")) for cell in record.cells[:2]) and len(record.cells) == 2:
            continue
        if texts := text_columns(record.cells, hints):
            # Below other full rows, "old" and "new" are as likely to be a pair of words.
            plain = _key(record.cells[texts[0]]) == "source" or hints.header or hints.columns
            full = filled_width(record.cells)
            if not plain and any(filled_width(above.cells) >= full for above in records[:number]):
                raise _may_be_header(record)
            return record
    return None


def _other_header(records: Sequence[Record], texts: tuple[int, int], hints: Hints) -> Record | None:
    """The first row with both texts, if the user says so. A title has only one."""
    full = [r for r in records if len(r.cells) > max(texts) and all(r.cells[n] for n in texts)]
    if hints.header is None and full[1:] and _looks_like_header(full, texts):
        raise _may_be_header(full[0])
    return (full or records)[0] if hints.header else None


def _may_be_header(record: Record) -> FormatError:
    return FormatError(
        f"Line {record.line} may be a header: {record.cells!r:.80}. Say which it is, with "
        "--header or --no-header."
    )


def filled_width(cells: Sequence[str]) -> int:
    return max((number for number, cell in enumerate(cells, 1) if cell), default=0)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _names(cells: Sequence[str]) -> list[str]:
    """Distinct lower-case names. A column without one is named by its number."""
    names: list[str] = []
    for number, cell in enumerate(cells, 1):
        name = cell.lower() or "column"
        names.append(f"{name}_{number}" if name in names or not cell else name)
    return names


def _uses_quotes(sample: Sequence[Line], delimiter: str, hints: Hints) -> bool | None:
    """Tab-separated files come both ways. None leaves it to each row."""
    if len(delimiter) > 1 or hints.quotes is not None:
        return len(delimiter) == 1 and bool(hints.quotes)
    if delimiter != "\t":
        return True
    text = "\n".join(line.text for line in sample)
    quoted, rest = _QUOTED_CELL.findall(text), _QUOTED_CELL.sub("", text)
    reasons = '["\t\n]' if "," in rest else '["\t\n,]'
    needed = sum(bool(re.search(reasons, cell)) for cell in quoted)
    bare = sum('"' in line for line in rest.split("\n"))
    all_quoted = bool(quoted) and not re.search(r"[^\W\d] +\w", rest)
    return True if needed > bare or all_quoted else False if bare > needed else None


def _share(records: Sequence[Record]) -> float:
    """The share of rows that have the usual number of cells, two or more."""
    widths = Counter(len(r.cells) for r in records if r.cells[1:] and not r.problem)
    return max(widths.values(), default=0) / max(len(records), 1)


def _choose_delimiter(tables: dict[str, list[Record]], sample: Sequence[Line]) -> str:
    fitting = [delimiter for delimiter, records in tables.items() if _share(records) >= 0.5]
    # In prose a space follows a comma, and a digit follows the one in 1,000.
    text = re.sub(r"(?<=\d),(?=\d)", "", "\n".join(line.text for line in sample))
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
    whole = [record for record in records if len(record.cells) >= width]
    words = [fmean(_words(record.cells[n]) for record in whole) for n in range(width)]
    wordy = [n for n in range(width) if width == 2 or words[n] >= 1.5]
    fewer, more = min(words[n] for n in wordy or [0]), max(words)
    lopsided = more >= 2.5 * fewer if width > 2 else fewer < 0.3 < 1.5 < more
    if len(wordy) != 2 or lopsided:
        raise FormatError(
            f"No header says which of the {width} columns are `source` and `target`. "
            + _CHOOSE_COLUMNS
        )
    return wordy[0], wordy[1]


def _looks_like_header(records: Sequence[Record], texts: tuple[int, int]) -> bool:
    first = [records[0].cells[n] for n in texts]
    later = fmean(_words(record.cells[n]) for record in records[1:] for n in texts)
    longest = max(map(_words, first))
    labels = longest <= 3 and not any(cell.endswith(tuple('.!?"')) for cell in first)
    return labels and later > longest + max(1, longest - 1)
