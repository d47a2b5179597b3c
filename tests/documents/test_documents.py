"""The converters, on files that LibreOffice wrote: see make_files.py."""

import re
import zipfile
import zlib
from pathlib import Path

import pytest
from PIL import Image

from spacy_phrasealign.errors import FormatError, LimitError
from spacy_phrasealign.formats.documents import reader
from spacy_phrasealign.formats.documents.reader import read_versions

FILES = Path(__file__).parent / "files"


def read(path, **options):
    return read_versions([path], **options)[0]


def pdf(path, *pages, packed=zlib.compress):
    """A PDF whose pages are these lists of (x, y, text), or these bytes."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]>>".encode()]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for n, page in enumerate(pages):
        if not isinstance(page, bytes):
            page = "".join(f"BT/F 10 Tf {x} {y} Td({text})Tj ET " for x, y, text in page).encode()
        stream = packed(page)
        objects += [
            f"<</Type/Page/MediaBox[0 0 600 800]/Contents {4 + 2 * n} 0 R{font}>>".encode(),
            b"<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream" % (len(stream), stream),
        ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % item for item in enumerate(objects, 1))
    path.write_bytes(b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF\n")
    return path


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
        assert document.text == read(FILES / name).text == written
        (note,) = document.notes
        assert note.endswith(f'left out: "Supply Agreement, {name[:3]} draft".')


def test_a_pdf_against_plain_text_has_no_heading_marks(tmp_path):
    text = re.sub("#+ ", "", read(FILES / "old.md").text)
    (tmp_path / "old.txt").write_text(text, "utf-8")
    assert read_versions([tmp_path / "old.txt", FILES / "old.pdf"])[1].text == text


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
    ]
    assert "all of them accepted" in document.notes[0]


def test_word_keeps_cross_references_and_formulas(tmp_path):
    math = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
    body = (
        '<w:p><w:fldSimple w:instr="REF a"><w:r><w:t>Clause 4: </w:t></w:r></w:fldSimple>'
        f"<m:oMath {math}><m:r><m:t>x=2</m:t></m:r></m:oMath></w:p>"
    )
    assert read(docx(tmp_path / "a.docx", body)).text == "Clause 4: x=2\n"


def test_columns_hyphenation_and_a_table_without_rules(tmp_path):
    paragraphs = re.findall('"P">(.*)</text:p>', (FILES / "columns.fodt").read_text("utf-8"))
    table = "| Service | Price |\n|---|---|\n| Frozen storage with a yearly inspection | $19 |"
    text = read_versions([FILES / "columns.pdf", FILES / "old.md"])[0].text
    assert text == "\n\n".join([table, *paragraphs]).replace("\xad", "") + "\n"


def test_lines_that_only_look_alike_from_page_to_page_stay(tmp_path):
    pages = [
        [(50, 750 - 12 * n, f"Item {60 * page + n} is sold.") for n in range(60)]
        + [(290, 20, str(page + 1))]
        for page in range(3)
    ]
    text = read(pdf(tmp_path / "a.pdf", *pages)).text
    assert re.findall(r"\d+", text) == list(map(str, range(180)))


def test_a_version_of_one_page_learns_the_running_head_from_the_other(tmp_path):
    one, two = ([(50, 770, "Terms of sale"), (50, 700, text)] for text in ("We sell.", "You pay."))
    old, new = read_versions([pdf(tmp_path / "a.pdf", one), pdf(tmp_path / "b.pdf", one, two)])
    assert old.text == "We sell.\n" and new.text.split() == "We sell. You pay.".split()


def test_a_footnote_and_a_watermark_do_not_interrupt_a_sentence(tmp_path):
    first = (
        b"BT/F 10 Tf 50 400 Td(The buyer pays for all of the goods that the seller has)Tj ET "
        b"BT/F 8 Tf 50 300 Td(1 See the list.)Tj ET BT/F 60 Tf 1 1 -1 1 99 99 Tm(DRAFT)Tj ET"
    )
    document = read(pdf(tmp_path / "a.pdf", first, [(50, 700, "sent.")]))
    assert document.text.endswith("that the seller has sent.\n\n1 See the list.\n")
    assert "DRAFT" in document.running


def test_a_copy_of_a_markdown_file_is_markdown(tmp_path):
    (tmp_path / "old.md.orig").write_bytes((FILES / "old.md").read_bytes())
    copy, original = read_versions([tmp_path / "old.md.orig", FILES / "old.md"])
    assert copy == original


def test_a_page_without_text_is_named(tmp_path):
    path = pdf(tmp_path / "a.pdf", [(50, 700, "We sell.")], b"9 9 m 20 90 40 9 90 90 c S")
    assert read(path).notes == [f"{path} has pages without text, which are not compared: 2."]


@pytest.mark.parametrize(
    "name, written, expected",
    [
        ("a.html", "<title>T</title><style>p{}</style>A <b>b</b>\n c<script>d</script>", "A b c"),
        ("a.html", "<ol type=a start=2><li>x<li>y<ul><li>z</ul></ol>", "b. x\n\nc. y\n\n  - z"),
        ("a.htm", "H<sub>2</sub>O, 2<sup>n</sup>, 1<sup>st</sup>", "H₂O, 2^(n), 1st"),
        ("a.html", "<table><tr><td>a|b<td><p>c<p>d</table>", "| a\\|b | c d |\n|---|---|"),
        ("a.html", "<p>a<br>b<p hidden>c</p><s>d</s> &amp; é", "a\n\nb\n\n~~d~~ & é"),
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


def spoilt(data):
    return zlib.compress(data)[:-9] + bytes(9)


@pytest.mark.parametrize(
    "name, make, error, message",
    [
        ("a.pdf", lambda p: Image.new("L", (99, 99)).save(p), FormatError, "is scanned.*OCR"),
        (
            "a.pdf",
            lambda p: p.write_bytes((FILES / "locked.pdf").read_bytes()),
            FormatError,
            "encry",
        ),
        ("a.docx", lambda p: p.write_bytes(b"\xd0\xcf\x11\xe0" * 9), FormatError, "encrypted"),
        (
            "a.doc",
            lambda p: p.write_bytes(b"\xd0\xcf\x11\xe0" * 9),
            FormatError,
            "Save it as .docx",
        ),
        ("a.pdf", cut("old.pdf"), FormatError, "damaged"),
        ("a.docx", cut("old.docx"), FormatError, "damaged"),
        ("a.docx", lambda p: docx(p, "<w:p>"), FormatError, "damaged"),
        ("a.pdf", lambda p: pdf(p, [(9, 9, "We sell.")], packed=spoilt), FormatError, "damaged"),
        ("a.html", lambda p: p.write_text("<div>" * 5000 + "a"), FormatError, "damaged"),
        ("a.pdf", lambda p: pdf(p, b" " * 51_000_000), LimitError, "50 MB"),
        ("a.docx", lambda p: docx(p, " " * 51_000_000), LimitError, "50 MB"),
        ("a.pdf", lambda p: pdf(p, *[[]] * 1001), LimitError, "1,001 pages"),
        ("a.txt", lambda p: p.write_text("word " * 600_000), LimitError, "3,000,000 characters"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, name, make, error, message):
    make(tmp_path / name)
    with pytest.raises(error, match=f"{name} .*{message}"):
        read(tmp_path / name)
