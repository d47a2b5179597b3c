"""Paragraphs, tables, running lines and page numbers of PDFs, and the files that are refused."""

import re
import zlib
from pathlib import Path

import pytest
from documents.pdf_files import paragraphs, pdf, picture, read, text
from PIL import Image

from spacy_phrasealign.errors import FormatError, LimitError
from spacy_phrasealign.formats.documents.reader import read_versions

FILES = Path(__file__).parent / "files"
BODIES = ["We sell.", "You pay.", "We send.", "You sign."]


def test_a_pdf_against_plain_text_has_no_heading_marks(tmp_path):
    text = re.sub("#+ ", "", read(FILES / "old.md").text)
    (tmp_path / "old.txt").write_text(text, "utf-8")
    header = "\nHeader: Supply Agreement, old draft\n"
    assert read_versions([tmp_path / "old.txt", FILES / "old.pdf"])[1].text == text + header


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
    assert paragraphs(old) == ["We sell.", "Header: Terms of sale"]
    assert paragraphs(new) == ["We sell.", "You pay.", "Header: Terms of sale"]


def test_a_footnote_and_a_watermark_do_not_interrupt_a_sentence(tmp_path):
    first = (
        b"BT/F 10 Tf 50 400 Td(The buyer pays for all of the goods that the seller has)Tj ET "
        b"BT/F 8 Tf 50 300 Td(1 See the list.)Tj ET BT/F 60 Tf 1 1 -1 1 99 99 Tm(DRAFT)Tj ET"
    )
    document = read(pdf(tmp_path / "a.pdf", first, [(50, 700, "sent.")]))
    assert document.text.endswith(
        "that the seller has sent.\n\n1. See the list.\n\nWatermark: DRAFT\n"
    )


def test_a_page_without_text_is_named(tmp_path):
    path = pdf(tmp_path / "a.pdf", [(50, 700, "We sell.")], b"9 9 m 20 90 40 9 90 90 c S")
    (note,) = read(path).notes
    assert note.startswith(f"{path} has pages that are scanned or have no text: 2.")
    assert "⟦drawing " in read(path).text


def spoilt(data):
    return zlib.compress(data)[:-9] + bytes(9)


@pytest.mark.parametrize(
    "make, error, message",
    [
        (lambda p: Image.new("L", (99, 99)).save(p), FormatError, "is scanned.*OCR"),
        (lambda p: pdf(p, "9 9 m 20 90 40 9 90 90 c f"), FormatError, "shapes of its letters"),
        (lambda p: p.write_bytes((FILES / "locked.pdf").read_bytes()), FormatError, "encry"),
        (lambda p: p.write_bytes((FILES / "old.pdf").read_bytes()[:5000]), FormatError, "damaged"),
        (lambda p: pdf(p, [(9, 9, "We sell.")], packed=spoilt), FormatError, "damaged"),
        (lambda p: pdf(p, b" " * 51_000_000), LimitError, "50 MB"),
        (lambda p: pdf(p, *[[]] * 1001), LimitError, "1,001 pages"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, make, error, message):
    make(tmp_path / "a.pdf")
    with pytest.raises(error, match=f"a.pdf .*{message}"):
        read(tmp_path / "a.pdf")


def with_footers(path, footers):
    pages = zip(BODIES, footers, strict=False)
    return pdf(path, *[text(50, 500, body) + text(250, 40, foot) for body, foot in pages])


@pytest.mark.parametrize(
    "footers, kept",
    [
        (["1"], []),
        (["Page 1 of 1"], []),
        (["- 1 -", "- 2 -"], []),
        (["1/2", "2/2"], []),
        (["611", "612", "613"], []),
        (["i", "ii", "1", "2"], []),
        (["Terms, page 1 of 2", "Terms, page 2 of 2"], ["Footer: Terms"]),
        (["Terms | 1", "Terms | 2"], ["Footer: Terms"]),
        (["Version 7", "Version 7"], ["Footer: Version 7"]),
        (["3000", "3000"], ["Footer: 3000"]),
        (["Fee: 5%", "Fee: 9%", "Fee: 5%"], ["Footer: Fee: 5%", "Footer: Fee: 9%"]),
        (["1", "2", "700"], ["Footer: 700"]),
        (["3000"], ["3000"]),
        (["1/2026"], ["1/2026"]),
        (["30", "90"], ["30", "90"]),
        (["Invoice no. 1001", "Invoice no. 1002"], ["Invoice no. 1001", "Invoice no. 1002"]),
    ],
)
def test_a_page_number_is_only_what_counts_with_the_pages(tmp_path, footers, kept):
    found = paragraphs(read(with_footers(tmp_path / "a.pdf", footers)))
    assert [line for line in found if line not in BODIES] == kept


def test_it_shows_on_which_page_a_running_line_differs(tmp_path):
    old = with_footers(tmp_path / "a.pdf", ["Fee: 5%", "Fee: 5%", "Fee: 9%"])
    new = with_footers(tmp_path / "b.pdf", ["Fee: 5%", "Fee: 9%", "Fee: 9%"])
    assert [paragraphs(own)[-1] for own in read_versions([old, new])] == [
        "Footer: Fee: 9% (on page 3)",
        "Footer: Fee: 9% (on page 2, 3)",
    ]


def test_a_logo_counts_once(tmp_path):
    pages = [picture(450, 730, [1, 2]) + text(50, 500, body) for body in BODIES]
    old, new = read_versions([pdf(tmp_path / "a.pdf", *pages), pdf(tmp_path / "b.pdf", pages[0])])
    assert paragraphs(old)[:-1] == BODIES and paragraphs(old)[-1].startswith("Header: ⟦picture ")
    assert paragraphs(new) == [BODIES[0], paragraphs(old)[-1]]


def grid(rows, top=500):
    return "".join(
        text(55 + 100 * column, top - 20 * n - 14, cell)
        for n, cells in enumerate(rows)
        for column, cell in enumerate(cells)
        if cell
    )


@pytest.mark.parametrize("ruled", [False, True])
def test_each_column_has_its_cell(tmp_path, ruled):
    rows = [
        ["Item", "Debit", "Credit"],
        ["Rent", "100", ""],
        ["Gift", "", ""],
        ["Sale", "", "200"],
        ["", "", "300"],
    ]
    boxes = "".join(f"{x} {y} 100 20 re S " for x in (50, 150, 250) for y in range(400, 500, 20))
    found = paragraphs(read(pdf(tmp_path / "a.pdf", grid(rows) + boxes * ruled)))
    assert found[:1] + found[2:] == [f"| {' | '.join(cells)} |" for cells in rows]


def test_merged_cells(tmp_path):
    boxes = ["50 480 200 20", "250 460 100 40", "50 460 100 20", "150 460 100 20"]
    content = grid([["Wide", "", "Tall"], ["a", "b", ""]]) + " re S ".join([*boxes, ""])
    found = paragraphs(read(pdf(tmp_path / "a.pdf", content)))
    assert found == ["| Wide | ⇠ | Tall |", "|---|---|---|", "| a | b | ⇡ |"]


def test_a_table_keeps_its_columns_over_a_page_end(tmp_path):
    header, rows = ["Item", "Debit", "Credit"], [["Rent", "100", ""], ["Sale", "", "200"]]
    whole = pdf(tmp_path / "a.pdf", grid([header, *rows]))
    cut = pdf(tmp_path / "b.pdf", grid([header, rows[0]], 100), grid([header, rows[1]], 760))
    old, new = read_versions([whole, cut])
    assert old.text == new.text


def test_the_values_of_a_flattened_form_stand_by_their_labels(tmp_path):
    labels = text(50, 500, "Deposit:") + text(50, 470, "Penalty:") + text(50, 440, "Sign here.")
    found = paragraphs(read(pdf(tmp_path / "a.pdf", labels + text(110, 500, "900"))))
    assert found == ["Deposit: 900", "Penalty:", "Sign here."]


def test_a_picture_waits_for_the_end_of_the_sentence(tmp_path):
    start, end = "The buyer pays for all of the goods that the", "seller has sent."
    cut = text(50, 500, start) + picture(50, 440, [7]) + text(50, 425, end)
    whole = text(50, 500, start) + text(50, 488, end) + picture(90, 300, [7])
    old, new = read_versions([pdf(tmp_path / "a.pdf", cut), pdf(tmp_path / "b.pdf", whole)])
    assert old.text == new.text and paragraphs(old)[0] == f"{start} {end}"


def test_a_value_that_is_drawn_on_a_blank_takes_its_place(tmp_path):
    form = text(50, 500, "Pay __________ now and __________ later.") + text(50, 450, "Thanks.")
    found = [read(pdf(tmp_path / "a.pdf", form + text(x, 502, "900"))) for x in (85, 200)]
    assert [paragraphs(own)[0] for own in found] == [
        "Pay 900 now and __________ later.",
        "Pay __________ now and 900 later.",
    ]


def test_a_signature_belongs_to_its_label(tmp_path):
    form = text(50, 600, "Agreed.") + text(50, 500, "Buyer") + text(300, 500, "Seller")
    old, new = (read(pdf(tmp_path / "a.pdf", form + picture(x, 512, [1]))) for x in (50, 300))
    assert "Buyer ⟦picture" in old.text and "Seller ⟦picture" in new.text


def test_a_small_picture_alone_is_compared_by_fingerprint(tmp_path):
    document = read(pdf(tmp_path / "a.pdf", picture(50, 500, [1])))
    assert document.text.startswith("⟦picture ") and "only by fingerprint" in document.notes[0]
