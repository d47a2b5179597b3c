import csv
import io
import json
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_phrasealign import files
from spacy_phrasealign.errors import FormatError, LimitError
from spacy_phrasealign.formats.pairs import lines, reader, records
from spacy_phrasealign.formats.pairs.layout import Hints
from spacy_phrasealign.formats.pairs.reader import PairFile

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
    "a title and no header": "Pairs of May\n\n" + RAW_TSV,
    "a spreadsheet's title and no header": "Pairs of May,\nDraft 2,\n" + table(PAIRS),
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
        (
            "Input\tOutput\nbig house\tlarge home\n",
            "--header",
            {"header": True},
            ("big house", "large home"),
        ),
        ("Vorher\tNachher\nbig\tlarge\n", "--header", {"header": True}, ("big", "large")),
        ("text_in\ttext_out\nbig\tlarge\n", "--header", {"header": True}, ("big", "large")),
        (
            "Exported in May, by hand\n" + table(PAIRS),
            "--skip-lines 1",
            {"skip_lines": 1},
            PAIRS[0],
        ),
        ("Made in May.\t\n" + RAW_TSV, "--skip-lines 1", {"skip_lines": 1}, PAIRS[0]),
        ("It is gone.\t\n" + RAW_TSV, "--no-header", {"header": False}, ("It is gone.", "")),
        (
            "One:\tgo.,Go.\nTwo:\tstop.,Stop.\n",
            "--delimiter",
            {"delimiter": ","},
            ("One:\tgo.", "Go."),
        ),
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
    rows = read(b"\n".join([first, second, bad, rest]), encoding="utf-8")
    assert [row[2:4] for row in rows if not row.problem] == PAIRS
    assert [(row.line, cause in row.problem) for row in rows if row.problem] == [(3, True)]


@pytest.mark.parametrize("opens", [0, 1])
@pytest.mark.parametrize("closes", [0, 1])
@pytest.mark.parametrize(
    "above", [[], [["source", "target"]], [["Hello there.", "Hi there."]] * 300]
)
def test_speech_that_runs_over_rows_loses_none(read, opens, closes, above):
    rows = [
        ["I will go.", "He will leave."],
        ["It is late.", "It is dark."],
        ["Bye now.", "So long."],
        ["It rained.", "Rain fell."],
    ]
    rows[0][opens], rows[2][closes] = f'"{rows[0][opens]}', f'{rows[2][closes]}"'
    found = read("".join("\t".join(row) + "\n" for row in above + rows))
    assert [list(row[2:4]) for row in found][-4:] == rows


def test_speech_is_one_cell_if_the_user_says_so(read, caplog):
    content = '"I go.\tHe goes.\nWe are done."\tWe finished.\n'
    assert len(read(content)) == 2 and "--quotes" in caplog.text
    assert [row.source for row in read(content, quotes=True)] == ["I go.\tHe goes.\nWe are done."]


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("mark", ["\t", " ||| "])
@pytest.mark.parametrize(
    "header, quoting", [(1, csv.QUOTE_MINIMAL), (1, csv.QUOTE_ALL), (0, csv.QUOTE_ALL)]
)
def test_a_csv_with_other_separators_in_its_cells(read, delimiter, mark, header, quoting):
    pairs = [(f"Step {n}:{mark}Open the door.", "Open the door first.") for n in range(3)]
    content = table(HEADED[:header] + pairs, delimiter, quoting=quoting)
    assert [row[2:4] for row in read(content)] == pairs


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("length", [100, 450])
@pytest.mark.parametrize("header", [0, 1])
def test_cells_of_many_lines(read, delimiter, length, header):
    cell = "\n".join(f"Line {n}, in part, was kept." for n in range(length))
    assert [row[2:4] for row in read(table(HEADED[:header] + [(cell, cell)] * 3, delimiter))] == [
        (cell, cell)
    ] * 3


WORDS = st.sampled_from(["we", "sold it", "a, b", 'said "no"', "x;y", "one\ntwo", "a\tb", "Zoë"])
TEXTS = st.lists(WORDS, min_size=2, max_size=4).map(lambda words: " ".join(words) + ".")


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=5), st.sampled_from(",;"))
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, pairs, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text(table([HEADED[0], *pairs], delimiter), "utf-8")
    assert [row[2:4] for row in PairFile(path)] == pairs


def test_a_giant_cell_stays_one_cell(read):
    cell = "It was long, and dull.\n" * 140_000 + "The end."
    assert [row[2:4] for row in read(CSV + table([(cell, "Dull.")]))] == [*PAIRS, (cell, "Dull.")]


@pytest.mark.parametrize("row", ["word " * 300 + ",x\n", '"' + "one, two\n" * 200 + '",x\n'])
def test_a_row_past_the_limit_is_refused(read, monkeypatch, row):
    for module in (lines, records):
        monkeypatch.setattr(module, "MAX_ROW", 1000)
    with pytest.raises(LimitError, match="line 5 is past the limit of 1,000"):
        read(CSV + row)


def test_no_layout_is_sought_in_an_overlong_line(read, monkeypatch):
    monkeypatch.setattr(reader, "_LONG", 100)
    line = "word " * 30 + "\tword\n"
    with pytest.raises(LimitError, match="line 1"):
        read(line + "\n")
    assert len(read(line + RAW_TSV)) == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "cp1252"])
def test_the_encoding_is_found_wherever_its_sample_ends(read, monkeypatch, encoding):
    for size in range(400, 520, 4):
        monkeypatch.setattr(files, "_SAMPLE_BYTES", size)
        assert [row[2:4] for row in read((RAW_TSV * 9).encode(encoding))] == PAIRS * 9


def test_a_number_too_large_for_json_stays_as_written(read):
    (row,) = read('{"source": "a", "target": "b", "big": 1e999, "none": NaN, "small": 0.5}')
    assert row.columns == {"big": "1e999", "none": None, "small": 0.5}
