"""CSV and TSV files as tables, and source files as lines of code."""

import os
import threading

import pytest

from spacy_phrasealign.errors import LimitError
from spacy_phrasealign.formats.documents.reader import read_versions

CSV = 'item,debit,credit\n"rent, May",500,\nfood,,"1,5"\n'
TABLE = "| item | debit | credit |\n|---|---|---|\n| rent, May | 500 |  |\n| food |  | 1,5 |\n"


@pytest.fixture
def read(tmp_path):
    def documents(content, *names, **options):
        for name in names:
            (tmp_path / name).write_bytes(content.encode())
        return read_versions([tmp_path / name for name in names], **options)

    return documents


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.csv", CSV),
        ("A.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv.orig", CSV.replace("\n", ",,\n\n,,,\n")),
        ("a.csv", CSV.replace(", May", ",\nMay")),
        ("a.csv", 'item, debit, credit\n"rent, May", 500\nfood, , "1,5"'),
        ("a.csv", "item;debit;credit\nrent, May;500;\nfood;;1,5\n"),
        ("a.csv", "sep=:\nitem:debit:credit\nrent, May:500:\nfood::1,5\n"),
        ("a.csv", "item\tdebit\tcredit\nrent, May\t500\t\nfood\t\t1,5\n"),
        ("a.tsv", "item\tdebit\tcredit\nrent, May\t500\t\nfood\t\t1,5\n"),
        ("a.tab", '"item"\t"debit"\t"credit"\n"rent, May"\t"500"\t""\n"food"\t""\t"1,5"\n'),
    ],
)
def test_a_table_as_people_save_it(read, name, content):
    assert read(content, name)[0].text == TABLE
    assert "|" not in read(content, name, raw=True)[0].text


def test_each_cell_is_in_its_column(read):
    (document,) = read(CSV, "a.csv")
    rows = [block for block in document.blocks if block.kind == "row"]
    assert [block.row for block in rows] == [0, 1, 2]
    assert [document.text[start:end] for start, end in rows[2].cells] == ["food", "", "1,5"]


@pytest.mark.parametrize("title", ["Costs\n", "Costs,,\n,,\n", "Costs\n\n"])
def test_a_title_is_no_header(read, title):
    assert read(title + CSV, "a.csv")[0].text == "Costs\n\n" + TABLE


@pytest.mark.parametrize(
    "name, content, last",
    [
        ("a.csv", 'a,b\n"open,1\nc,2\n', '| "open | 1 |\n| c | 2 |\n'),
        ("a.tsv", 'a\tb\n"No," he said.\t5" nail\n', '| "No," he said. | 5" nail |\n'),
        ("a.csv", "a,b\n1,2,3\n", "| 1 | 2 | 3 |\n"),
        ("a.csv", "name\nAnn\n", "| Ann |\n"),
        ("a.csv", "", ""),
    ],
)
def test_an_irregular_table_loses_nothing(read, name, content, last):
    assert read(content, name)[0].text.endswith(last)


def test_a_copy_and_a_pipe_are_tables_too(read, tmp_path):
    assert [own.text for own in read(CSV, "copy", "a.csv")] == [TABLE, TABLE]
    if hasattr(os, "mkfifo"):
        os.mkfifo(pipe := tmp_path / "pipe")
        threading.Thread(target=pipe.write_text, args=[CSV], daemon=True).start()
        assert read_versions([pipe, tmp_path / "a.csv"])[0].text == TABLE


def test_too_many_cells(read):
    with pytest.raises(LimitError, match="a.csv has more than 2,500,000 cells"):
        read("a," * 2000 + "\n" + "b,c\n" * 2000, "a.csv")


@pytest.mark.parametrize("name", ["a.yaml", "a.py", "a.json.bak", "Makefile"])
def test_source_keeps_its_lines_and_their_indents(read, name):
    content = "# users\nusers:  \n\n  guest:\n\tadmin: true"
    (document,) = read(content, name)
    assert document.text == content
    assert [(b.kind, b.level, content[b.start : b.end]) for b in document.blocks] == [
        ("code", 0, "# users"),
        ("code", 0, "users:"),
        ("code", 2, "guest:"),
        ("code", 4, "admin: true"),
    ]


@pytest.mark.parametrize("name", ["a.txt", "a.tex", "a.rst"])
def test_prose_is_no_source(read, name):
    assert read("a,b\n  c,d\n", name)[0].blocks == ()
