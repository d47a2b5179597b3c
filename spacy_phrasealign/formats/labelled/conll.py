"""CoNLL: a word a line, with its tag in the last column."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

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


def read_conll(path: Path, encoding: str | None, labelled: bool = True) -> Iterator[Record]:
    file = LineFile(path, encoding)
    scheme, word_of = _scheme_of(file) if labelled else "IOB2", _word_reader(file)
    for comments, rows in _sentences(file):
        text, tokens = spaced(map(word_of, rows))
        spans, faults = _spans(rows, scheme)
        labels = [Label(tokens[a][0], tokens[b - 1][1], name, ENTITIES, {}) for a, b, name in spans]
        named = filter(None, map(_COMMENT.fullmatch, comments))
        fields = {match[1]: match[2] for match in named if match[1] != "text"}
        gap = "\t" if "\t" in rows[0].text else " "
        style = {"scheme": scheme, "comments": comments, "gap": gap}
        problem = "; ".join(why for why, _ in faults)
        line = rows[0].number
        broken = tuple(name for _, name in faults)
        yield Record(line, text, tokens, labels, fields, style, problem, broken)


def document_start(record: Record) -> bytes:
    """What must stay of a record that is left out."""
    gap = record.style.get("gap")
    return f"{_DOCUMENT}{gap}O\n\n".encode() * (_DOCUMENT in record.style.get("comments", ()))


def conll_bytes(record: Record) -> bytes:
    """The scheme, the comments and the separator are the source's, if that was CoNLL."""
    assert record.tokens is not None
    tokens = [(a, b) for a, b in record.tokens if record.text[a:b].strip()]
    tags = ["O"] * len(tokens)
    for start, end, name in {label[:3] for label in record.labels}:
        inside = range(bisect_left(tokens, (start,)), bisect_left(tokens, (end,)))
        prefixes = "U" if len(inside) == 1 else "B" + "I" * (len(inside) - 2) + "L"
        for n, prefix in zip(inside, prefixes, strict=True):
            tags[n] = f"{prefix}-{'_'.join(name.split())}"
    gap = record.style.get("gap", "\t")
    words = ["_".join(record.text[a:b].split()) for a, b in tokens] or [_NO_WORD]
    tags = _in_scheme(tags, record.style.get("scheme", "IOB2")) or ["O"]
    rows = [word + gap + tag for word, tag in zip(words, tags, strict=True)]
    return "\n".join([*_comments(record, gap), *rows, "", ""]).encode("utf-8", "replace")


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


def _cells(line: Line) -> list[str]:
    """With tabs, a word or a label may hold a space."""
    text = line.text.strip(" \t")
    cells = re.split(r" *\t[ \t]*" if "\t" in text else " +", text)
    return cells if len(cells) > 1 else re.split(r"(?<=.)[,;](?=[^,;]+$)", cells[0])


def _tag(line: Line) -> tuple[str, str] | None:
    """Its prefix in BILUO's letters, and its label."""
    cells = _cells(line)
    if not (match := _TAG.fullmatch(cells[-1]) if len(cells) > 1 else None):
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


def _scheme_of(file: LineFile) -> str:
    """A stray tag of another scheme is a fault, so the majority decides."""
    seen: Counter[str] = Counter()
    for _, rows in _sentences(file):
        before = ""
        for line in rows:
            prefix, name = _tag(line) or ("?", "")
            seen["bare I" if prefix == "I" and name != before else prefix] += 1
            seen["IOBES"] += _cells(line)[-1][:1].upper() in _IOBES and prefix != "?"
            before = name
    if seen["?"] > seen.total() / 2:
        raise FormatError(
            f"{file.name} is not CoNLL: most lines do not end in a tag such as O or B-PER. Put the "
            "word in the first column and the tag in the last."
        )
    if seen["U"] + seen["L"] > seen["B"] / 2:
        return "IOBES" if seen["IOBES"] else "BILUO"
    return "IOB1" if seen["bare I"] > seen["B"] else "IOB2"


def _spans(
    rows: list[Line], scheme: str
) -> tuple[list[tuple[int, int, str]], list[tuple[str, str]]]:
    """The whole spans, and for each broken one what is wrong and its label."""
    runs: list[tuple[int, str, str]] = []  # the start, the prefixes, the label
    faults = []
    for n, line in enumerate(rows):
        tag = _tag(line)
        if line.damaged or tag is None:
            no_tag = f"{_cells(line)[-1]!r} is no tag. Write O, or as in B-PER"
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
            tags = " ".join(_cells(row)[-1] for row in rows[start : start + len(prefixes)])
            faults.append((f"at line {rows[start].number}, {tags} is no whole {scheme} span", name))
    return spans, faults
