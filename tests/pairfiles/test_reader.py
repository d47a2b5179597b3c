import csv
import io
import json
import sys
from pathlib import Path

import pytest

from spacy_phrasealign.errors import FormatError
from spacy_phrasealign.pairfiles.layout import Hints
from spacy_phrasealign.pairfiles.reader import PairFile

PAIRS = [
    ("We bought a car, at last.", "We finally purchased a car."),
    ('"Stop," she said; he did.', 'She told him to "stop".'),
    ("The café costs €1,000.", "It’s €1,000 for the café."),
]


def table(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


HEADED = [("source", "target"), *PAIRS]
CSV = table(HEADED)
RAW_TSV = "".join(f"{a}\t{b}\n" for a, b in PAIRS)
JSONL = "".join(json.dumps({"source": a, "target": b}, ensure_ascii=False) + "\n" for a, b in PAIRS)
FORMS = {
    "csv": CSV,
    "csv without a header": table(PAIRS),
    "all cells quoted": table(HEADED, quoting=csv.QUOTE_ALL),
    "raw tsv": RAW_TSV,
    "tsv with a header": "source\ttarget\n" + RAW_TSV,
    "tsv from a spreadsheet": table(HEADED, "\t"),
    "tsv with empty columns": RAW_TSV.replace("\n", "\t\t\n"),
    "semicolons": table(HEADED, ";"),
    "semicolons without a header": table(PAIRS, ";"),
    "excel's separator line": "sep=;\n" + table(PAIRS, ";"),
    "bars": "".join(f"{a} ||| {b}\n" for a, b in PAIRS),
    "jsonl": JSONL,
    "jsonl in capitals": JSONL.replace('"source"', '"Source"').replace('"target"', '"TARGET"'),
    "jsonl lists": "".join(json.dumps(pair) + "\n" for pair in PAIRS),
    "letter case": CSV.replace("source,target", " Source , TARGET "),
    "other names": CSV.replace("source,target", "Sentence 1,Sentence 2"),
    "columns swapped": table([row[::-1] for row in HEADED]),
    "title": "Exported in May, by hand\n\n" + CSV,
    "empty rows": "\n" + CSV.replace("\n", "\n\n,\n  \n"),
    "joined files": table(HEADED[:2]) + "\ufeff" + table([HEADED[0], *PAIRS[1:]]),
    "blanks at line ends": CSV.replace("\n", "  \n"),
    "no final line end": CSV.rstrip(),
}
SAVED = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.replace("\ufeff", "").encode("cp1252"),
}


@pytest.fixture
def read(tmp_path):
    def read(*contents, **hints):
        paths = [tmp_path / str(number) for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [
            row._replace(line=row.line if row.problem else 0)
            for row in PairFile(*paths, hints=Hints(**hints))
        ]

    return read


def test_the_clean_file(read):
    assert [(row.number, row.source, row.target) for row in read(CSV)] == [
        (number, *pair) for number, pair in enumerate(PAIRS, 1)
    ]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(read, form, saved):
    assert read(SAVED[saved](FORMS[form])) == read(CSV)


@pytest.mark.parametrize("saved", SAVED.values())
def test_parallel_files(read, saved):
    sources, targets = ("\n\n".join(side) for side in zip(*PAIRS, strict=True))
    assert read(saved(sources), saved(targets + "\n\n")) == read(CSV)


def test_standard_input(read, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode("utf-16"))))
    assert [row._replace(line=0) for row in PairFile(Path("-"))] == read(CSV)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_further_columns_and_quoted_line_breaks_are_kept(read, delimiter):
    rows = [("ID", "source", "Note", "target"), ("007", "One\ntwo.", "a\n\nb", "Three.")]
    (row,) = read(SAVED["crlf"](table(rows, delimiter)))
    assert row[2:5] == ("One\ntwo.", "Three.", {"id": "007", "note": "a\n\nb"})


def test_without_a_header_the_two_columns_of_text_are_found(read):
    rows = read(table([(f"n{n}", *pair, 0.5) for n, pair in enumerate(PAIRS)], "\t"))
    assert [row[2:4] for row in rows] == PAIRS
    assert rows[0].columns == {"column_1": "n0", "column_4": "0.5"}


@pytest.mark.parametrize("text", ['He said "hi".\nThen\nhe\nleft.', "Steps:\n1.\tMix.\n2.\tBake."])
def test_quoted_tsv_cells_past_the_sample(read, text):
    assert [row[2:4] for row in read(table([(text, text)] * 60, "\t"))] == [(text, text)] * 60


@pytest.mark.parametrize("text", ['" We won . "', '"Hello, Bob."', "They sold old, new, and used."])
def test_a_raw_tsv_keeps_its_text(read, text):
    assert read(f"Well, we won.\tWe did win.\n{text}\tWe won it.\n")[1].source == text


def test_a_stray_comma_before_an_empty_last_cell(read):
    rows = read("source,target,note\nA b.,C d.,\nWell, e f.,G h.,\nI j.,K l.,x\n")
    assert [bool(row.problem) for row in rows] == [False, True, False]


def test_windows_1252_that_shows_only_late(read):
    rows = read(("Plain text.\tMore text.\n" * 2000 + "A café.\tA bar.\n").encode("cp1252"))
    assert rows[-1].source == "A café." and len(rows) == 2001


@pytest.mark.parametrize(
    "content, flag, hints, first",
    [
        ("left\tright\n" + RAW_TSV, "--header", {"header": True}, PAIRS[0]),
        ("left\tright\n" + RAW_TSV, "--no-header", {"header": False}, ("left", "right")),
        ("a b\tc d\te f\n", "--source-column", {"columns": ("3", "1")}, ("e f", "a b")),
        ("x\ty\tz\n1\t2\t3\n", "--source-column", {"columns": ("Z", "x")}, ("3", "1")),
        ("Title\t\nin\tout\n" + RAW_TSV, "--header", {"header": True}, PAIRS[0]),
        ("big\tlarge\nold\tnew\n", "--no-header", {"header": False}, ("big", "large")),
        (
            "source,target,s1,s2\na,b,c,d\n",
            "--source-column",
            {"columns": ("s1", "s2")},
            ("c", "d"),
        ),
        (
            "1\tOnly one text.\n",
            "--source-column",
            {"columns": ("1", "2")},
            ("1", "Only one text."),
        ),
        ("1\ta b ||| c d\n", "--delimiter", {"delimiter": "|||"}, ("1\ta b", "c d")),
        ("a,b;c d\n", "--delimiter", {"delimiter": ";"}, ("a,b", "c d")),
        ("Yes, we did.\n", "--delimiter", {"delimiter": ","}, ("Yes", "we did.")),
        ("a b => c d\n", "--delimiter", {"delimiter": "=>"}, ("a b", "c d")),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_settles_it(read, content, flag, hints, first):
    with pytest.raises(FormatError, match=flag):
        read(content)
    assert read(content, **hints)[0][2:4] == first


@pytest.mark.parametrize(
    "contents, message",
    [
        (["\n \n"], "is empty"),
        ([b"PK\x03\x04..."], "Save the sheet as CSV"),
        (['[\n{"source": "a"}]'], "one object a line"),
        (["a\nb\nc\n", "a\nb\n"], "3 and 2 lines"),
    ],
)
def test_what_cannot_be_read_is_refused_at_once(read, contents, message):
    with pytest.raises(FormatError, match=message):
        read(*contents)


@pytest.mark.parametrize(
    "clean, bad, cause",
    [
        (CSV, b"one cell", "1 cell"),
        (CSV, b"one, two,three", "3 cell"),
        (CSV, b'"never closed,two', "quote"),
        (CSV, "é".encode() + b"\xff,two", "--encoding"),
        (JSONL, b'{"source": "a", ', "JSON"),
        (JSONL, b'{"source": "a", "target": null}', "lacks"),
    ],
)
def test_a_bad_row_spoils_no_other(read, clean, bad, cause):
    first, second, rest = clean.encode().split(b"\n", 2)
    rows = read(b"\n".join([first, second, bad, rest]))
    assert [row[2:4] for row in rows if not row.problem] == PAIRS
    assert [(row.line, cause in row.problem) for row in rows if row.problem] == [(3, True)]
