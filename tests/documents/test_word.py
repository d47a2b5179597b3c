"""What the text of a Word file is, for each thing that such a file can hold."""

import re

import pytest
from documents import word_files as files
from documents.word_files import (
    cell,
    control,
    drawing,
    entry,
    equation,
    field,
    math,
    paragraph,
    picture,
    run,
    section,
    shape,
    structure,
    style,
    table,
    vml,
    word,
)

from spacy_phrasealign.errors import FormatError, LimitError
from spacy_phrasealign.formats.documents import elements
from spacy_phrasealign.formats.documents.reader import read_versions
from spacy_phrasealign.text.notation import UNREAD

STRIKE, VANISH, WHITE = "<w:strike/>", "<w:vanish/>", '<w:color w:val="FFFFFF"/>'
NAVY = '<w:shd w:val="clear" w:fill="000080"/>'
RAISED = '<w:vertAlign w:val="superscript"/>'
PAGE, PAGES = field("PAGE", "2"), field("NUMPAGES", "9")
CHOICES = '<w:listEntry w:val="weekly"/><w:listEntry w:val="yearly"/>'
STYLES = (
    style("Gone", "character", f"<w:rPr>{STRIKE}</w:rPr>")
    + style("Heir", "character", '<w:basedOn w:val="Gone"/>')
    + style("Void", "paragraph", f"<w:rPr>{STRIKE}</w:rPr>")
    + style("Part", "paragraph", '<w:pPr><w:outlineLvl w:val="1"/></w:pPr>')
    + style(
        "Dark", "table", f'<w:tblStylePr w:type="firstRow"><w:tcPr>{NAVY}</w:tcPr></w:tblStylePr>'
    )
)


@pytest.fixture
def read(tmp_path):
    def document(data):
        (tmp_path / "a.docx").write_bytes(data)
        return read_versions([tmp_path / "a.docx"])[0]

    return document


@pytest.fixture
def lines(read):
    """Those that are not empty, with the letters of fingerprints left out."""

    def of(body, **parts):
        text = UNREAD.sub(r"⟦\1⟧", read(word(body, **parts)).text)
        return [line for line in text.split("\n") if line and not line.startswith("|---")]

    return of


@pytest.mark.parametrize(
    "pieces, expected",
    [
        (
            [run("no", STRIKE), run("t", STRIKE + "<w:b/>"), " ", run("so", STRIKE)],
            "⟦struck out: not so⟧",
        ),
        ([run("not", "<w:dstrike/>")], "⟦struck out: not⟧"),
        ([run("not", '<w:rStyle w:val="Heir"/>')], "⟦struck out: not⟧"),
        ([run("not", '<w:rStyle w:val="Heir"/><w:strike w:val="0"/>')], "not"),
        (["is ", run("not ", VANISH), "due"], "is ⟦hidden: not⟧ due"),
        (["not", run(" ", VANISH), "able"], "notable"),
        (["not", run(" ", WHITE), "able"], "not able"),
        ([run("not", WHITE)], "⟦hidden: not⟧"),
        ([run("not", WHITE + NAVY)], "not"),
        ([run("not", '<w:color w:val="000080"/>' + NAVY)], "⟦hidden: not⟧"),
        ([run("not", '<w:highlight w:val="black"/>')], "⟦hidden: not⟧"),
        ([run("not", '<w:sz w:val="2"/>')], "⟦hidden: not⟧"),
        ([run("not", '<w:caps/><w:i/><w:color w:val="FF0000"/>')], "not"),
        (["10", run("1", RAISED), run("2", RAISED)], "10¹²"),
        (["m", run("2", '<w:position w:val="6"/>')], "m²"),
        ([run("m", '<w:rFonts w:ascii="Symbol"/>'), "g"], "μg"),
        (['<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>'], "≥"),
        (['<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>'], "☑"),
        (['<w:r><w:sym w:font="Webdings" w:char="F061"/></w:r>'], "⟦symbol⟧"),
        (["a", '<w:r><w:br w:type="page"/></w:r>', "b"], "a b"),
        (["a", "<w:r><w:softHyphen/><w:lastRenderedPageBreak/></w:r>", "b"], "ab"),
        (
            [f'<w:hyperlink r:id="site">{run("the ")}{run("terms")}</w:hyperlink>'],
            "the terms (https://a.example)",
        ),
        ([f'<w:hyperlink r:id="site">{run("a.example")}</w:hyperlink>'], "a.example"),
        (
            [field('HYPERLINK "https://a.example" \\l "fees"', "terms")],
            "terms (https://a.example#fees)",
        ),
        (
            ["see ", field("REF fees \\h", "Clause 4"), " on page ", field("PAGEREF fees", "7")],
            "see Clause 4 on page",
        ),
        ([field("<w:r><w:instrText>IF </w:instrText></w:r>" + field("REF a", "1"), "yes")], "yes"),
        ([field("PAGE", "Pay $90")], "Pay $90"),
        (["a", field('XE "index entry"')], "a"),
        ([field("MACROBUTTON NoMacro Your name")], "Your name"),
        ([field('SYMBOL 163 \\f "Symbol"')], "≤"),
        ([field("EQ \\f(1,2)")], "⟦field: EQ \\f(1,2)⟧"),
        ([field("FORMTEXT", "Ann", '<w:textInput><w:default w:val="Bob"/></w:textInput>')], "Ann"),
        ([field("FORMDROPDOWN", None, f"<w:ddList>{CHOICES}</w:ddList>")], "weekly"),
        (
            [field("FORMDROPDOWN", None, f'<w:ddList><w:result w:val="1"/>{CHOICES}</w:ddList>')],
            "yearly",
        ),
        ([field("FORMCHECKBOX", None, "<w:checkBox><w:checked/></w:checkBox>")], "☒"),
        ([field("FORMCHECKBOX", None, '<w:checkBox><w:default w:val="0"/></w:checkBox>')], "☐"),
        ([control('<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>', "☒")], "☒"),
        ([control('<w:alias w:val="Name"/><w:text/>', "Ann")], "Ann"),
        (
            [
                f"<w:r><w:ruby><w:rt>{run('き')}</w:rt><w:rubyBase>{run('木')}</w:rubyBase></w:ruby></w:r>"
            ],
            "木 (き)",
        ),
        ([equation(structure("rad", deg="", e="x + 1"))], "√(x+1)"),
        ([equation(structure("rad", deg="3", e="x"), math("+1"))], "√[3](x)+1"),
        ([equation(structure("f", num="a", den=structure("sSup", e="x", sup="2")))], "(a)/(x^(2))"),
        (
            [equation(structure("sSup", e=structure("f", num="a", den="b"), sup="2"))],
            "{(a)/(b)}^(2)",
        ),
        (
            [equation(structure("nary", '<m:chr m:val="∑"/>', sub="i", sup="n", e="x"))],
            "∑_(i)^(n)(x)",
        ),
        ([equation(structure("d", '<m:begChr m:val="["/>', e="0,1"))], "[0,1)"),
        ([equation(structure("novel", e="x"))], "⟦element⟧"),
        ([f"<x:box>{run('Pay')}</x:box>"], "⟦element⟧ Pay"),
        (["a", f"<w:del>{run('b')}</w:del><w:ins>{run('c')}</w:ins>"], "ac"),
    ],
)
def test_a_paragraph(lines, pieces, expected):
    site = "hyperlink", "https://a.example", None
    assert lines(paragraph(*pieces), styles=STYLES, site=site) == [expected]


def test_two_styles_that_strike_cancel_each_other(lines):
    body = paragraph(
        "a ", run("b", '<w:rStyle w:val="Gone"/>'), properties='<w:pStyle w:val="Void"/>'
    )
    assert lines(body, styles=STYLES) == ["⟦struck out: a⟧ b"]


def test_white_text_is_seen_only_where_a_table_is_shaded(lines):
    white = cell(paragraph(run("a", WHITE)))
    body = table([white, "b"], [white, "c"], properties='<w:tblStyle w:val="Dark"/>')
    assert lines(body, styles=STYLES) == ["| a | b |", "| ⟦hidden: a⟧ | c |"]


def test_code_keeps_its_indentation(lines):
    body = "".join(paragraph(own, properties='<w:pStyle w:val="Code"/>') for own in ("a:", "  b"))
    assert lines(body, styles=style("Code", "paragraph", "")) == ["```", "a:", "  b", "```"]


def test_a_drop_cap_belongs_to_its_word(lines):
    first = paragraph(
        run("T", '<w:position w:val="-9"/>'), properties='<w:framePr w:dropCap="drop"/>'
    )
    assert lines(first + paragraph("he end")) == ["The end"]


def test_a_link_within_the_file_shows_its_target_unless_it_names_it(lines):
    target = paragraph(
        '<w:bookmarkStart w:name="a"/>', "Fees", properties='<w:pStyle w:val="Part"/>'
    )
    links = [f'<w:hyperlink w:anchor="a">{run(text)}</w:hyperlink>' for text in ("here", "Fees")]
    body = target + "".join(map(paragraph, links))
    assert lines(body, styles=STYLES) == ["## Fees", "here (#Fees)", "Fees"]


@pytest.mark.parametrize("page", [run("12"), field("PAGEREF a", "12")])
def test_a_table_of_contents_has_no_page_numbers(lines, page):
    listed = run("Plan 2") + "<w:r><w:tab/></w:r>" + page
    assert lines(paragraph(field("TOC \\o", listed))) == ["Plan 2"]


def test_a_bound_control_shows_its_data(read):
    properties = '<w:dataBinding w:xpath="/deal[1]/price[1]" w:storeItemID="{A}"/><w:text/>'
    data = "customXml", "item.xml", "<deal><price>$90</price></deal>"
    found = files.members(paragraph(control(properties, "$30")), data=data)
    assert read(files.zipped(found)).text == "$30\n"  # the data is not yet the store it names
    found["word/_rels/item.xml.rels"] = files.relationships([("a", "customXmlProps", "id.xml")])
    found["word/id.xml"] = '<datastoreItem itemID="{A}"/>'
    assert read(files.zipped(found)).text == "$90\n"


@pytest.mark.parametrize(
    "rule, expected",
    [
        ('<w:numFmt w:val="lowerLetter"/><w:lvlText w:val="(%1)"/>', "(a) Pay"),
        (f'<w:lvlText w:val="%1."/><w:rPr>{VANISH}</w:rPr>', "⟦hidden: 1.⟧ Pay"),
        ('<w:numFmt w:val="bullet"/><w:lvlText w:val="o"/>', "- Pay"),
        ('<w:numFmt w:val="bullet"/><w:lvlText w:val="☒"/>', "- ☒ Pay"),
    ],
)
def test_the_label_of_an_item(lines, rule, expected):
    numbering = (
        f'<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:start w:val="1"/>{rule}</w:lvl>'
        '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'
    )
    item = paragraph("Pay", properties='<w:numPr><w:numId w:val="1"/></w:numPr>')
    assert lines(item, numbering=numbering) == [expected]


@pytest.mark.parametrize(
    "row, expected",
    [
        ([cell("x", '<w:gridSpan w:val="2"/>'), "y"], ["| x | ⇠ | y |"]),
        (
            ["x", cell("y", '<w:hMerge w:val="restart"/>'), cell("", "<w:hMerge/>")],
            ["| x | y | ⇠ |"],
        ),
        ([cell("", "<w:vMerge/>"), "x", cell("y", "<w:vMerge/>")], ["| ⇡ | x | ⇡ ⟦hidden: y⟧ |"]),
        (['<w:trPr><w:gridBefore w:val="1"/></w:trPr>', "x"], ["|  | x |  |"]),
        (["<w:trPr><w:del/></w:trPr>", "x", "y", "z"], []),
        (["x", cell("y", "<w:cellDel/>"), "z"], ["| x | ⇠ | z |"]),
        (
            [control("", cell("x")), cell(table(["1", "2"], ["3", "4"]))],
            ["| x | [1 ¦ 2] [3 ¦ 4] |  |"],
        ),
    ],
)
def test_a_row_has_a_cell_for_each_column(lines, row, expected):
    assert lines(table(["a", "b", "c"], row)) == ["| a | b | c |", *expected]


def test_two_tables_stay_apart(read):
    blocks = read(word(table(["a", "b"]) + paragraph() + table(["c", "d"]))).blocks
    assert [block.row for block in blocks if block.kind == "row"] == [0, 0]


def test_a_table_of_one_column_is_a_frame(lines):
    assert lines(table([cell(paragraph("a") + paragraph("b"))], ["c"])) == ["a", "b", "c"]


def test_what_stands_apart_follows_the_body(read):
    marks = files.note_mark("endnote"), " or", files.note_mark("footnote", 7)
    body = paragraph("Pay now", *marks, " pay ", files.comment_on("now"))
    data = word(
        body + section(header1="default", footer1="default"),
        footnotes=entry("footnote", "In cash.", 7) + entry("footnote", "Unused.", 8),
        endnotes=entry("endnote", "Today."),
        comments=entry("comment", "Why?"),
        header1=paragraph("Terms", files.watermark("DRAFT")),
        footer1=paragraph("Secret"),
    )
    document = read(data)
    assert document.text.strip().split("\n\n") == [
        "Pay now^(i) or¹ pay now",
        "1. In cash.",
        "i. Today.",
        'Comment: Why? (on "now", occurrence 2)',
        "Header: Terms",
        "Footer: Secret",
        "Watermark: DRAFT",
    ]
    assert [block.kind for block in document.blocks[1:]] == ["note"] * 6
    assert document.notes == []


@pytest.mark.parametrize(
    "pieces, expected",
    [
        (["Page ", PAGE, " of ", PAGES], []),
        (["Seite ", PAGE, " von ", PAGES], []),
        (["- ", PAGE, " -"], []),
        (["[", PAGE, "]"], []),
        ([drawing("wps", shape("ellipse", PAGE))], []),
        (["Terms | Page ", PAGE, "/", PAGES], ["Footer: Terms"]),
        (["Terms (v2) ", PAGE, " -5%"], ["Footer: Terms (v2) -5%"]),
        (["3000"], ["Footer: 3000"]),
    ],
)
def test_a_footer_has_no_page_number(lines, pieces, expected):
    assert lines(section(footer1="default"), footer1=paragraph(*pieces)) == expected


def test_only_headers_that_word_shows_are_read_and_each_once(lines):
    parts = {
        f"header{n}": paragraph(text) for n, text in enumerate(["All", "First", "Even", "All"])
    }
    first = paragraph(properties=section(header0="default", header1="first", header2="even"))
    assert lines(first + section(header3="default"), **parts) == ["Header: All"]
    shown = lines(first + section("<w:titlePg/>"), settings="<w:evenAndOddHeaders/>", **parts)
    assert shown == ["Header: All", "Header: Even", "Header: First"]


def test_shapes_follow_their_paragraph_and_are_read_once(lines):
    oval = vml(
        f"<v:oval><v:textbox><w:txbxContent>{paragraph('b')}</w:txbxContent></v:textbox></v:oval>"
    )
    both = (
        f'<mc:AlternateContent><mc:Choice Requires="wps">{drawing("wps", shape("rect", "b"))}'
        f"</mc:Choice><mc:Fallback>{oval}</mc:Fallback></mc:AlternateContent>"
    )
    assert lines(paragraph("a", both, "c")) == lines(paragraph("ac", oval)) == ["ac", "b"]


def test_a_group_is_read_from_left_to_right(lines):
    group = shape("rect", "b", left=9) + shape("rightArrow", left=5) + shape("rect", "a")
    assert lines(paragraph(drawing("wpg", f"<wpg:wgp>{group}</wpg:wgp>"))) == ["⟦shape⟧", "a", "b"]


def test_smart_art_is_a_nested_list(lines):
    found = lines(
        paragraph(files.DIAGRAM), diagram=files.diagram(("Ann", 0), ("Bob", 1), ("Cy", 0))
    )
    assert found == ["⟦diagram⟧", "- Ann", "  - Bob", "- Cy"]


@pytest.mark.parametrize(
    "name, content, expected",
    [
        ("a.html", b"<meta charset=cp1252><p>Pay \x8030", "Pay €30"),
        ("a.txt", "Pay €30".encode("utf-16"), "Pay €30"),
        ("a.mht", b"MIME-Version: 1.0\nContent-Type: text/html\n\n<p>Pay 30", "Pay 30"),
        ("a.docx", word(paragraph("Pay 30")), "Pay 30"),
        ("a.rtf", rb"{\rtf1 Pay 30}", "⟦embedded file⟧"),
    ],
    ids="html text mht docx rtf".split(),
)
def test_a_file_within_the_body(lines, name, content, expected):
    assert lines('<w:altChunk r:id="chunk"/>', chunk=("aFChunk", name, content)) == [expected]


def test_a_fingerprint_depends_on_content_alone(read):
    def text(*pieces, **parts):
        return read(word(paragraph(*pieces), **parts)).text

    grey = files.image(99)
    plain = text(picture(), image=grey)
    assert plain == text(picture("other", size=500), other=files.image(99, "b.png"))
    assert plain == text(vml('<v:shape><v:imagedata r:id="image"/></v:shape>'), image=grey)
    assert plain != text(picture(crop='l="10000"'), image=grey)
    assert plain != text(picture(turn='flipH="1"'), image=grey)
    assert text(files.CHART, chart=files.chart(5)) == text(files.CHART, chart=files.chart(5, 2))
    books = [text(files.OBJECT, workbook=files.workbook(5, year)) for year in (2020, 2024)]
    assert books[0] == books[1] and books[0].startswith("⟦object ")
    small, large = (text(drawing("wps", shape("star5", size=size))) for size in (10, 20))
    assert small == large != text(drawing("wps", shape("star5", fill="FF0000")))


def test_a_strict_file_with_other_names_for_its_parts(read):
    body = paragraph("Pay ", equation(math("x")), picture()) + section(header1="default")
    usual = files.members(body, header1=paragraph("Terms"), image=files.image(9))

    def strict(text):
        spaces = r"schemas.openxmlformats.org/(wordprocessingml|drawingml|officeDocument)/2006"
        return re.sub(spaces, r"purl.oclc.org/ooxml/\1", text).replace("word/doc", "Text/doc")

    changed = {
        name.replace("word/", "Text/"): strict(own) if isinstance(own, str) else own
        for name, own in usual.items()
    }
    assert read(files.zipped(changed)).text == read(files.zipped(usual)).text


def test_a_paragraph_whose_end_is_deleted_runs_on(read):
    document = read(word(paragraph("a ", properties="<w:rPr><w:del/></w:rPr>") + paragraph("b")))
    assert document.text == "a b\n"
    assert "all of them accepted" in document.notes[0]


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"word/document.xml": files.xml("x:workbook", "")}, "no Word document"),
        ({"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}, "DOCTYPE"),
        ({"word/header1.xml": None}, "header1.xml is missing"),
        ({"word/header1.xml": "<w:hdr"}, ""),
    ],
)
def test_a_damaged_file_is_refused(read, changes, cause):
    parts = files.members(section(header1="default"), header1=paragraph("a")) | changes
    with pytest.raises(FormatError, match=f"a.docx is damaged.*{cause}.*save it again"):
        read(files.zipped({name: own for name, own in parts.items() if own}))


def test_a_file_within_counts_towards_the_limit(read, monkeypatch):
    inner = word(paragraph("a" * 5000))
    monkeypatch.setattr(elements, "MAX_UNPACKED_BYTES", len(inner) + 4000)
    with pytest.raises(LimitError):
        read(word('<w:altChunk r:id="chunk"/>', chunk=("aFChunk", "a.docx", inner)))
