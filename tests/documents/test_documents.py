"""The converters, on files that LibreOffice wrote: see make_files.py."""

import re
import zipfile
from pathlib import Path

import pytest

from spacy_phrasealign.errors import FormatError, LimitError
from spacy_phrasealign.formats.documents import reader
from spacy_phrasealign.formats.documents.reader import read_versions

FILES = Path(__file__).parent / "files"


def read(path, **options):
    return read_versions([path], **options)[0]


def docx(path, body):
    with zipfile.ZipFile(FILES / "clauses.docx") as model, zipfile.ZipFile(path, "w", 8) as archive:
        for name in model.namelist():
            data = model.read(name).decode()
            archive.writestr(name, re.sub("(?s)(?<=<w:body>).*(?=</w:body>)", body, data))
    return path


@pytest.mark.parametrize("suffix", [".docx", ".pdf"])
def test_a_contract_is_the_same_text_in_every_format(suffix):
    documents = read_versions([FILES / f"old{suffix}", FILES / f"new{suffix}"])
    for name, document in zip(("old.md", "new.md"), documents, strict=True):
        written = (FILES / name).read_text("utf-8").replace("<sup>6</sup>", "⁶")
        assert read(FILES / name).text == written
        assert document.text == f"{written}\nHeader: Supply Agreement, {name[:3]} draft\n"
        assert not document.notes


def test_word_has_its_numbering_and_notes_and_tracked_changes_accepted():
    document = read(FILES / "clauses.docx")
    assert [line for line in document.text.split("\n") if line] == [
        "Article I Payment",
        "  1. The buyer pays within sixty days:",
        "    (a) by transfer; or",
        "    (b) in cash.¹",
        "  2. Interest is due.",
        "Article II Law",
        "  1. English law applies.",
        "1. Coins are refused.",
        'Comment: Is it? (after "Interest is due.")',
    ]
    assert "all of them accepted" in document.notes[0]


def test_word_keeps_cross_references_and_formulas(tmp_path):
    math = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
    body = (
        '<w:p><w:fldSimple w:instr="REF a"><w:r><w:t>Clause 4: </w:t></w:r></w:fldSimple>'
        f"<m:oMath {math}><m:r><m:t>x=2</m:t></m:r></m:oMath></w:p>"
    )
    assert read(docx(tmp_path / "a.docx", body)).text == "Clause 4: x=2\n"


def test_a_copy_of_a_markdown_file_is_markdown(tmp_path):
    (tmp_path / "old.md.orig").write_bytes((FILES / "old.md").read_bytes())
    copy, original = read_versions([tmp_path / "old.md.orig", FILES / "old.md"])
    assert copy == original


@pytest.mark.parametrize(
    "name, written, expected",
    [
        ("a.html", "<title>T</title><style>p{}</style>A <b>b</b>\n c", "A b c"),
        ("a.html", "<ol type=a start=2><li>x<li>y<ul><li>z</ul></ol>", "b. x\n\nc. y\n\n  - z"),
        ("a.htm", "H<sub>2</sub>O, 2<sup>n</sup>, 1<sup>st</sup>", "H₂O, 2^(n), 1st"),
        ("a.html", "<table><tr><td>a|b<td><p>c<p>d</table>", "| a\\|b | c d |\n|---|---|"),
        (
            "a.html",
            "<p>a<br>b<p hidden>c</p><s>d</s> &amp; é",
            "a\n\nb\n\n⟦hidden: c⟧\n\n⟦struck out: d⟧ & é",
        ),
        (
            "a.md",
            "Top\n===\n* *one*\n  two\n* [3](http://x.org)",
            "# Top\n\n- one two\n- 3 (http://x.org)",
        ),
        ("a.md", "--- \nkey: 1 \n--- \n\n    a  =  b", "```\nkey: 1\n```\n\n```\na  =  b\n```"),
        ("a.md", "Put <your name> in `<b>`.", "Put <your name> in <b>."),
    ],
)
def test_markup(tmp_path, name, written, expected):
    (tmp_path / name).write_text(written, "utf-8")
    assert read(tmp_path / name).text == expected + "\n"
    assert read(tmp_path / name, raw=True).text == written


def test_a_lone_script_tag_hides_no_markdown(tmp_path):
    (tmp_path / "a.md").write_text("Run it as: tool <script> now\n\nIt is free.\n")
    assert read(tmp_path / "a.md").text == "Run it as: tool <script> now\n\nIt is free.\n"


def test_the_first_bytes_overrule_the_suffix(tmp_path):
    (tmp_path / "draft").write_bytes((FILES / "clauses.docx").read_bytes())
    assert read(tmp_path / "draft").text.startswith("Article I")


def test_without_the_extra(monkeypatch):
    monkeypatch.setattr(reader, "find_spec", lambda name: None)
    with pytest.raises(FormatError, match=r"pip install 'spacy-phrasealign\[documents\]'"):
        read(FILES / "old.pdf")
    document = read(FILES / "old.md")
    assert "<sup>" in document.text and "[documents]" in document.notes[0]


def cut(name):
    return lambda path: path.write_bytes((FILES / name).read_bytes()[:5000])


@pytest.mark.parametrize(
    "name, make, error, message",
    [
        ("a.docx", lambda p: p.write_bytes(b"\xd0\xcf\x11\xe0" * 9), FormatError, "encrypted"),
        (
            "a.doc",
            lambda p: p.write_bytes(b"\xd0\xcf\x11\xe0" * 9),
            FormatError,
            "Save it as .docx",
        ),
        ("a.docx", cut("old.docx"), FormatError, "damaged"),
        ("a.docx", lambda p: docx(p, "<w:p>"), FormatError, "damaged"),
        ("a.html", lambda p: p.write_text("<div>" * 5000 + "a"), FormatError, "damaged"),
        ("a.docx", lambda p: docx(p, " " * 51_000_000), LimitError, "50 MB"),
        ("a.txt", lambda p: p.write_text("word " * 600_000), LimitError, "3,000,000 characters"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, name, make, error, message):
    make(tmp_path / name)
    with pytest.raises(error, match=f"{name} .*{message}"):
        read(tmp_path / name)
