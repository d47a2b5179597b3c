"""Structure as data: inferred for plain text, and passed on by readers."""

import pytest
import spacy
from helpers import ROOT

from spacy_phrasealign.formats.documents.reader import read_versions
from spacy_phrasealign.lang import ENGLISH
from spacy_phrasealign.text.blocks import BLOCKS_KEY
from spacy_phrasealign.text.layout import infer_blocks
from spacy_phrasealign.text.words import Words

FILES = ROOT / "tests" / "documents" / "files"
blank = spacy.blank("en")


def outline(text, blocks=None):
    blocks = infer_blocks(text, ENGLISH) if blocks is None else blocks
    return [(b.kind, text[b.start : b.end], b.number, b.headings) for b in blocks]


def cells(text, blocks):
    return [(b.row, [text[a:z] for a, z in b.cells]) for b in blocks if b.kind == "row"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_markdown_has_its_kinds_numbers_and_heading_paths(ending):
    text = "# Terms\n\n## 2. Fees\n\n2.1 You pay\nmonthly.\n\n(a) In cash.\n\n## Law\n\n- Ours.\n"
    fees, law = ("Terms", "2. Fees"), ("Terms", "Law")
    assert outline(text.replace("\n", ending)) == [
        ("heading", "# Terms", "", ()),
        ("heading", "## 2. Fees", "2.", ("Terms",)),
        ("item", f"2.1 You pay{ending}monthly.", "2.1", fees),
        ("item", "(a) In cash.", "(a)", fees),
        ("heading", "## Law", "", ("Terms",)),
        ("item", "- Ours.", "", law),
    ]


def test_plain_titles_are_headings_and_a_signature_is_not():
    text = "LEASE\n\nIt is made today.\n\nRepairs\n-------\nWe mend it.\n\nAnn Lee\n\nBob Ray"
    assert [(kind, path) for kind, _, _, path in outline(text)] == [
        ("heading", ()),
        ("paragraph", ("LEASE",)),
        ("heading", ("LEASE",)),
        *((kind, ("LEASE", "Repairs")) for kind in ("rule", "paragraph", "paragraph", "paragraph")),
    ]


def test_cells_have_their_row_and_column():
    text = "| A | B |\n|---|---|\n| x \\| y |  |\n|1|2\n\n| New | table |"
    assert cells(text, infer_blocks(text, ENGLISH)) == [
        (0, ["A", "B"]), (1, ["x \\| y", ""]), (2, ["1", "2"]), (0, ["New", "table"]),
    ]  # fmt: skip


def test_each_line_of_code_is_a_block_with_its_indent():
    blocks = infer_blocks("```py\nif a:\n    # 1. b\n\n    c\n```\n", ENGLISH)
    assert [(block.kind, block.level) for block in blocks] == [
        ("fence", 0), ("code", 0), ("code", 4), ("code", 4), ("fence", 0),
    ]  # fmt: skip


@pytest.mark.parametrize("opening", ["2.5 mg", "2021.", "10.0.0.1 GET"])
def test_a_value_that_opens_a_line_is_no_number(opening):
    assert not any(b.number for b in infer_blocks(f"Notes\n\n{opening} is it.", ENGLISH))


@pytest.mark.parametrize("suffix", [".docx", ".pdf", ".md"])
def test_every_reader_gives_the_blocks_of_the_written_text(suffix):
    document = read_versions([FILES / f"old{suffix}", FILES / f"new{suffix}"])[0]
    inferred = infer_blocks(document.text, ENGLISH)
    assert {"heading", "item", "row"} <= {block.kind for block in document.blocks}
    body = [block for block in document.blocks if block.kind != "note"]  # only a reader knows those
    assert body == list(inferred[: len(inferred) - (suffix != ".md")])


def test_what_a_reader_knows_is_not_guessed_again(tmp_path):
    (tmp_path / "a.html").write_text("<h1>T</h1><p># of seats. Ten.<p>| Not. A row. |")
    (document,) = read_versions([tmp_path / "a.html"])
    assert [block.kind for block in document.blocks] == ["heading", "paragraph", "paragraph"]
    doc = blank(document.text)
    doc.user_data[BLOCKS_KEY] = document.blocks
    assert Words.of(doc).blocks == document.blocks != Words.of(blank(document.text)).blocks


def test_word_passes_on_a_number_that_no_pattern_would_find():
    (document,) = read_versions([FILES / "clauses.docx"])
    assert [block.number for block in document.blocks][:3] == ["Article I", "1.", "(a)"]
