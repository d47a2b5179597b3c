"""CoNLL: a word a line, with its tags in the last columns."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy.training.iob_utils import biluo_to_iob

from ...errors import FormatError
from ..pairs.lines import Line, LineFile
from ..pairs.records import DAMAGED
from .record import ENTITIES, Label, Record, spaced

_TAG = re.compile(r"([O0])|([BILUES])[-_](\S.*)", re.IGNORECASE)
_COMMENT = re.compile(r"#\s*([\w.]+)\s*[=:]\s*(.*)")
_DOCUMENT = "-DOCSTART-"
_HEADERS = frozenset("tag tags label labels ner ner_tag ner_tags".split())
_IOBES = {"E": "L", "S": "U"}
_NO_WORD = "_"
_SAMPLE = 50
_CHUNKS = frozenset("NP VP PP ADVP ADJP SBAR PRT CONJP INTJ LST UCP NC VC PC".split())
_MIN_TAGGED = 0.9  # of the cells in a further column of tags


class _Column(NamedTuple):
    """`at` counts from the right, where -1 is the last."""

    at: int
    scheme: str
    group: str


def read_conll(path: Path, encoding: str | None, labelled: bool = True) -> Iterator[Record]:
    file = LineFile(path, encoding)
    columns = _columns(file) if labelled else [_Column(-1, "IOB2", ENTITIES)]
    word_of = _word_reader(file)
    for comments, rows in _sentences(file):
        text, tokens = spaced(map(word_of, rows))
        labels, faults = list[Label](), list[tuple[str, str]]()
        for at, scheme, group in columns:
            spans, more = _spans(rows, at, scheme)
            labels += [
                Label(tokens[a][0], tokens[b - 1][1], name, group, {}) for a, b, name in spans
            ]
            faults += more
        named = filter(None, map(_COMMENT.fullmatch, comments))
        fields = {match[1]: match[2] for match in named if match[1] != "text"}
        gap = "\t" if "\t" in rows[0].text else " "
        style: dict[str, Any] = {"scheme": columns[-1].scheme, "comments": comments, "gap": gap}
        if len(columns) > 1:
            style["columns"] = {column.group: column.scheme for column in columns}
        problem = "; ".join(why for why, _ in faults)
        line = rows[0].number
        broken = tuple(name for _, name in faults)
        yield Record(line, text, tokens, labels, fields, style, problem, broken)


def is_conll(path: Path, encoding: str | None) -> bool:
    rows = [row for _, own in islice(_sentences(LineFile(path, encoding)), _SAMPLE) for row in own]
    return 2 * sum(map(bool, map(_tag, rows))) >= len(rows)


def by_column(record: Record) -> dict[str, set[tuple[int, int, str]]]:
    """The spans of each column of tags. Unless the source had several, all share one."""
    columns = {group: set[tuple[int, int, str]]() for group in _schemes(record)}
    for label in record.labels:
        columns.get(label.group, columns[ENTITIES]).add(label[:3])
    return columns


def document_start(record: Record) -> bytes:
    """What must stay of a record that is left out."""
    gap = record.style.get("gap")
    return f"{_DOCUMENT}{gap}O\n\n".encode() * (_DOCUMENT in record.style.get("comments", ()))


def conll_bytes(record: Record) -> bytes:
    """The columns, the comments and the separator are the source's, if that was CoNLL."""
    assert record.tokens is not None
    tokens = [(a, b) for a, b in record.tokens if record.text[a:b].strip()]
    columns = [["_".join(record.text[a:b].split()) for a, b in tokens] or [_NO_WORD]]
    for spans, scheme in zip(by_column(record).values(), _schemes(record).values(), strict=True):
        tags = ["O"] * len(tokens)
        for start, end, name in spans:
            inside = range(bisect_left(tokens, (start,)), bisect_left(tokens, (end,)))
            prefixes = "U" if len(inside) == 1 else "B" + "I" * (len(inside) - 2) + "L"
            for n, prefix in zip(inside, prefixes, strict=True):
                tags[n] = f"{prefix}-{'_'.join(name.split())}"
        columns.append(_in_scheme(tags, scheme) or ["O"])
    gap = record.style.get("gap", "\t")
    rows = map(gap.join, zip(*columns, strict=True))
    return "\n".join([*_comments(record, gap), *rows, "", ""]).encode("utf-8", "replace")


def _schemes(record: Record) -> dict[str, str]:
    return record.style.get("columns") or {ENTITIES: record.style.get("scheme", "IOB2")}


def _comments(record: Record, gap: str) -> Iterator[str]:
    written = {"text": record.text, **record.fields}
    for comment in record.style.get("comments", ()):
        match = _COMMENT.fullmatch(comment)
        if match and match[1] in written:
            yield f"# {match[1]} = {' '.join(str(written.pop(match[1])).split())}"
        else:
            yield f"{_DOCUMENT}{gap}O\n" if comment == _DOCUMENT else comment
    written.pop("text", None)
    if any(comment != _DOCUMENT for comment in record.style.get("comments", ())):
        # Never the first of a file's comments: `spacy convert` cannot read any.
        yield from (" ".join(f"# {key} = {value}".split()) for key, value in written.items())


def _in_scheme(biluo: list[str], scheme: str) -> list[str]:
    if scheme == "BILUO":
        return biluo
    if scheme == "IOBES":
        return [{"L": "E", "U": "S"}.get(tag[0], tag[0]) + tag[1:] for tag in biluo]
    tags = biluo_to_iob(biluo)
    if scheme == "IOB2":
        return tags
    return [
        "I" + tag[1:] if tag[0] == "B" and before[1:] != tag[1:] else tag
        for before, tag in zip(["O", *tags], tags, strict=False)
    ]


@lru_cache(maxsize=1024)  # a sentence's lines are looked at once for each column
def _cells(line: Line) -> list[str]:
    """With tabs, a word or a label may hold a space."""
    text = line.text.strip(" \t")
    cells = re.split(r" *\t[ \t]*" if "\t" in text else " +", text)
    return cells if len(cells) > 1 else re.split(r"(?<=.)[,;](?=[^,;]+$)", cells[0])


def _cell(line: Line, at: int) -> str:
    """Nothing for the first, which is the word."""
    cells = _cells(line)
    return cells[at] if len(cells) > -at else ""


def _tag(line: Line, at: int = -1) -> tuple[str, str] | None:
    """Its prefix in BILUO's letters, and its label."""
    if not (match := _TAG.fullmatch(_cell(line, at))):
        return None
    prefix = (match[2] or "O").upper()
    return _IOBES.get(prefix, prefix), match[3] or ""


def _sentences(file: Iterable[Line]) -> Iterator[tuple[list[str], list[Line]]]:
    """Each with the comments, and the mark of a document's start, that stand above it."""
    above: list[str] = []
    for filled, lines in groupby(file, lambda line: bool(line.text.strip())):
        rows: list[Line] = []
        for line in lines if filled else ():
            text = line.text.strip()
            is_comment = text[0] == "#" and (
                not _tag(line) or (text[:2] == "# " and bool(_COMMENT.fullmatch(text)))
            )
            if text.upper().startswith(_DOCUMENT):
                yield from [(above, rows)] * bool(rows)
                above, rows = [*above * (not rows), _DOCUMENT], []
            elif is_comment and not rows:
                above.append(text)
            elif not (line.number == 1 and _cells(line)[-1].lower() in _HEADERS):
                rows.append(line)
        if rows:
            yield above, rows
            above = []


def _word_reader(file: LineFile) -> Callable[[Line], str]:
    """Past a column that counts the words, and past WikiANN's "en:" before each."""
    sample = [rows for _, rows in islice(_sentences(file), _SAMPLE)]
    counted = all(
        len(cells := _cells(row)) > 2 and cells[0] in (str(n), str(n + 1))
        for rows in sample
        for n, row in enumerate(rows)
    )
    prefixes = {_cells(row)[0][:3] for rows in sample for row in rows}
    prefix = prefixes.pop() if len(prefixes) == 1 else ""
    prefix = prefix if re.fullmatch("[a-z]{2}:", prefix) else ""
    return lambda row: _cells(row)[: 1 + counted][-1].removeprefix(prefix) or _NO_WORD


def _columns(file: LineFile) -> list[_Column]:
    """From the left. CoNLL-2003's chunks are none: like parts of speech, they are syntax."""
    seen: dict[int, Counter[str]] = {-1: Counter()}
    names: dict[int, set[str]] = {}
    for _, rows in _sentences(file):
        for at in range(-1, -max(2, *(len(_cells(row)) for row in rows)), -1):
            seen.setdefault(at, Counter()).update(_prefixes(rows, at))
            names.setdefault(at, set()).update(tag[1] for row in rows if (tag := _tag(row, at)))
    lines = sum(seen[-1].values()) - seen[-1]["IOBES"]
    if seen[-1]["?"] > lines / 2:
        raise FormatError(
            f"{file.name} is not CoNLL: most lines do not end in a tag such as O or B-PER. Put the "
            "word in the first column and the tag in the last."
        )
    kinds = {at: own - {""} for at, own in names.items()}
    further = [
        at
        for at, own in sorted(seen.items())[:-1]
        if own.total() - own["IOBES"] - own["?"] >= _MIN_TAGGED * lines
        and len(kinds[at] & _CHUNKS) < len(kinds[at] - _CHUNKS)
    ]
    # The entities come first, as in GermEval. A column that tags most words is of phrases.
    main = next((at for at in further if lines - seen[at]["O"] <= max(lines / 2, _SAMPLE)), -1)
    return [
        _Column(at, _scheme(seen[at]), ENTITIES if at == main else f"tags_{number}")
        for number, at in enumerate([*further, -1], 1)
    ]


def _prefixes(rows: list[Line], at: int) -> Iterator[str]:
    before = ""
    for line in rows:
        prefix, name = _tag(line, at) or ("?", "")
        yield "bare I" if prefix == "I" and name != before else prefix
        yield from ["IOBES"] * (_cell(line, at)[:1].upper() in _IOBES and prefix != "?")
        before = name


def _scheme(seen: Counter[str]) -> str:
    """A stray tag of another scheme is a fault, so the majority decides."""
    if seen["U"] + seen["L"] > seen["B"] / 2:
        return "IOBES" if seen["IOBES"] else "BILUO"
    return "IOB1" if seen["bare I"] > seen["B"] else "IOB2"


def _spans(
    rows: list[Line], at: int, scheme: str
) -> tuple[list[tuple[int, int, str]], list[tuple[str, str]]]:
    """The whole spans, and for each broken one what is wrong and its label."""
    runs: list[tuple[int, str, str]] = []  # the start, the prefixes, the label
    faults = []
    for n, line in enumerate(rows):
        tag = _tag(line, at)
        if line.damaged or tag is None:
            no_tag = f"{_cell(line, at) or line.text.strip()!r} is no tag. Write O, or as in B-PER"
            why = DAMAGED if line.damaged else no_tag
            faults.append((f"at line {line.number}, {why}", "?"))
        elif tag[0] != "O":
            start, prefixes, name = runs[-1] if runs else (-2, "", "")
            goes_on = (start + len(prefixes), name) == (n, tag[1]) and prefixes[-1] in "BI"
            if goes_on and tag[0] in "IL":
                runs[-1] = start, prefixes + tag[0], name
            else:
                runs.append((n, *tag))
    spans, valid = [], {"IOB1": "[BI]I*", "IOB2": "BI*"}.get(scheme, "U|BI*L")
    for start, prefixes, name in runs:
        if re.fullmatch(valid, prefixes):
            spans.append((start, start + len(prefixes), name))
        else:
            tags = " ".join(_cell(row, at) for row in rows[start : start + len(prefixes)])
            faults.append((f"at line {rows[start].number}, {tags} is no whole {scheme} span", name))
    return spans, faults
