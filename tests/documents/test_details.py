"""What is written of Word files and web pages only where two versions differ in it."""

from pathlib import Path

import pytest
from documents import word_files as files
from documents.word_files import paragraph, run, section, word

from spacy_phrasealign.formats.documents.reader import read_versions
from spacy_phrasealign.text.notation import UNREAD

REMOTE = "<link rel=stylesheet href=https://cdn.example/a.css>"


@pytest.fixture
def both(tmp_path):
    """The texts of two versions, in the folders site/old and site/new."""

    def of(old, new, name="a.html"):
        paths = [tmp_path / "site" / folder / name for folder in ("old", "new")]
        for path, content in zip(paths, (old, new), strict=True):
            write(path, content)
        return [own.text for own in read_versions(paths)]

    return of


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def in_sections(first, second, kind="header", cut=1):
    texts = "Terms", "Fees", "Annex"
    body = "".join(paragraph(own, properties=first * (n == cut)) for n, own in enumerate(texts, 1))
    return word(body + second, **{f"{kind}1": paragraph("Draft"), f"{kind}2": paragraph()})


@pytest.mark.parametrize("kind", ["header", "footer"])
def test_a_header_or_footer_in_another_section(both, kind):
    draft, empty = (section(**{f"{kind}{n}": "default"}) for n in (1, 2))
    old, new = both(in_sections(draft, empty, kind), in_sections(empty, draft, kind), "a.docx")
    assert old.endswith("“Draft” stands on every page from the start, on no page from “Fees”\n")
    assert new.endswith("“Draft” stands on no page from the start, on every page from “Fees”\n")
    old, new = both(in_sections(draft, empty, kind), in_sections(draft, empty, kind, 2), "a.docx")
    assert old != new


def test_a_header_on_the_first_page_alone_but_not_a_mere_break(both):
    draft = section(header1="default")
    old, new = both(in_sections("", draft), in_sections(draft, section()), "a.docx")
    assert old == new
    first = section("<w:titlePg/>", header1="first")
    old, new = both(in_sections("", draft), in_sections("", first), "a.docx")
    assert old != new and "on the first page" in new


def test_a_link_that_names_its_target_and_leads_elsewhere(both):
    def version(number, anchor):
        body = paragraph(
            f'<w:hyperlink w:anchor="{anchor}">{run(f"Clause {number}")}</w:hyperlink>'
        )
        marks = (paragraph(f'<w:bookmarkStart w:name="{own}"/>', own) for own in ("Fees", "Term"))
        return word(body + "".join(marks))

    old, new = both(version(1, "Fees"), version(1, "Term"), "a.docx")
    assert old.endswith("Link: “Clause” leads to “Fees”\n") and new.endswith("to “Term”\n")
    assert "Link" not in "".join(both(version(1, "Fees"), version(2, "Fees"), "a.docx"))


def test_the_first_of_two_bookmarks_with_one_name_counts(both):
    body = paragraph(f'<w:hyperlink w:anchor="a">{run("here")}</w:hyperlink>')
    body += "".join(paragraph('<w:bookmarkStart w:name="a"/>', own) for own in ("Fees", "End"))
    assert both(word(body), word(body), "a.docx")[0].startswith("here (#Fees)")


def test_the_values_of_a_chart(both):
    def store(tag, *values):
        points = (f'<c:pt idx="{n}"><c:v>{own}</c:v></c:pt>' for n, own in enumerate(values))
        return f"<c:{tag}><c:strRef><c:strCache>{''.join(points)}</c:strCache></c:strRef></c:{tag}>"

    def version(amount, kind="barChart", layout=""):
        series = "".join(
            f"<c:ser>{store('tx', name)}{store('cat', 'May', 'June')}{store('val', 1, own)}</c:ser>"
            for name, own in [("In", amount), ("Out", 2)]
        )
        words = "<a:p><a:r><a:t>Sales</a:t></a:r></a:p>"
        title = f"<c:title><c:tx><c:rich>{words}</c:rich></c:tx></c:title>"
        content = files.xml("c:chartSpace", f"{title}<c:{kind}>{series}{layout}</c:{kind}>")
        return word(paragraph(files.CHART), chart=("chart", "chart.xml", content))

    old, new = both(version(30), version(90), "a.docx")
    assert UNREAD.sub(r"\1", old) == (
        "chart\n\nSales\n\n|  | In | Out |\n|---|---|---|\n| May | 1 | 1 |\n| June | 30 | 2 |\n"
    )
    assert new == old.replace("30", "90")
    assert both(version(30), version(30, "pieChart"), "a.docx")[1] != old
    layout = '<c:dLblPos val="outEnd"/><c:gapWidth val="50"/>'
    assert both(version(30), version(30, layout=layout), "a.docx")[1] == old


@pytest.mark.parametrize(
    "old, new",
    [
        ("<p class=a>Pay", "<p class=b>Pay"),
        ("<p>Pay", "<p id=b>Pay"),
        ("<p>Do not pay", "<p>Do <span class=b>not</span> pay"),
        ("<p class=a>Yes<p>Yes", "<p>Yes<p class=a>Yes"),
        ("<p>a</p><p>b</p>", "<div class=b><p>a</p><p>b</p></div>"),
        ("<i class=tick></i>Paid", "<i class=cross></i>Paid"),
    ],
)
def test_a_class_counts_only_if_a_style_sheet_cannot_be_read(both, old, new):
    assert len(set(both(old, new))) == 1
    assert len(set(both(REMOTE + old, REMOTE + new))) == 2


def test_classes_that_stay_are_not_written(both):
    old, new = "<p class='a b'>Pay 30<p>Now", "<p class='b a'>Pay 90<p><b>Now</b><p class=c>New"
    assert "Style:" not in "".join(both(REMOTE + old, REMOTE + new))


def test_an_anchor_that_moved(both):
    old, new = (
        f"<a href=#x>See</a><h1 {a}>Fees</h1><h1 {b}>Term" for a, b in [("id=x", ""), ("", "id=x")]
    )
    assert [own[-7:] for own in both(old, new)] == ["“Fees”\n", "“Term”\n"]


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.html", "<img src='art/a%20b.png?v=1'>"),
        ("a.html", "<img srcset='x.png 1x, art/a%20b.png 2x'>"),
        ("a.html", "<p style='background:url(art/a%20b.png)'>a"),
        ("a.html", "<link rel=stylesheet href=art/a.css><p>a"),
        ("a.md", "![Map](art/a%20b.png)"),
    ],
)
def test_a_picture_that_changes_under_its_address(both, tmp_path, name, content):
    write(tmp_path / "site/new/art/a.css", "p { background: url('a b.png') }")
    write(tmp_path / "site/new/art/a b.png", "red")
    assert len(set(both(content, content, name))) == 1  # as in git's temporary folder
    write(tmp_path / "site/old/art/a b.png", "red")
    assert "File:" not in "".join(both(content, content, name))
    write(tmp_path / "site/old/art/a b.png", "blue")
    assert len(set(both(content, content, name))) == 2


def test_only_sheets_and_pictures_in_or_under_the_folder_are_opened(both, tmp_path, monkeypatch):
    allowed = ["near.css", "near.png", "under/low.css", "under/low.png"]
    refused = ["../up.css", "../up.png", "../beside/a.png", "notes.txt", "film.mp4"]
    for name in [*allowed, *refused, "unlinked.css"]:
        write(tmp_path / "site/new" / name, "")
    up = tmp_path / "site/up.css"
    (tmp_path / "site/new/alias.css").symlink_to(up)
    (tmp_path / "site/new/alias.png").symlink_to(tmp_path / "site/new/notes.txt")
    refused += ["%2e%2e/up.css", "alias.css", "alias.png", up, up.as_uri(), "a%00.css", "."]
    refused += ["a" * 999 + ".css", "https://cdn.example/unlinked.css", "//unlinked.css"]
    html = "".join(
        f"<link rel=stylesheet href='{own}'><style>@import '{own}';</style><img src='{own}'>"
        for own in allowed + refused
    )
    opened, original = set(), Path.open

    def recording(path, *arguments, **options):
        opened.add(path.name)
        return original(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", recording)
    monkeypatch.setattr("socket.socket", lambda *_: pytest.fail("an address was fetched"))
    both(html, html)
    assert opened == {"a.html", "near.css", "near.png", "low.css", "low.png"}


def test_a_file_that_is_not_opened_is_named(tmp_path):
    paths = [tmp_path / "old/a.html", tmp_path / "new/a.html"]
    for path in paths:
        write(path, "<video src=a.mp4></video><img src=../a.png><img src=https://x.example/a.png>")
    for version in read_versions(paths):
        (note,) = version.notes
        assert note.startswith("Only the address is compared of a.mp4, ../a.png: ")


def test_a_picture_that_one_version_has_lost(both, tmp_path):
    for name in ("old/a.png", "old/b.png", "new/a.png"):
        write(tmp_path / "site" / name, "red")
    assert both(*["<img src=a.png><img src=b.png>"] * 2)[1].endswith("“b.png” is missing\n")


@pytest.mark.parametrize("titles", [("Annex 1", "Annex 2"), ("Fees", "Fees")])
def test_targets_that_read_alike(both, titles):
    def page(place):
        marks = (f"<h1 {'id=x' * (n == place)}>{own}</h1>" for n, own in enumerate(titles))
        return "<a href=#x>See</a>" + "".join(marks)

    def document(place):
        mark = '<w:bookmarkStart w:name="x"/>'
        link = paragraph(f'<w:hyperlink w:anchor="x">{run("Clause 1")}</w:hyperlink>')
        return word(link + "".join(paragraph(mark * (n == place), t) for n, t in enumerate(titles)))

    assert len(set(both(page(0), page(1)))) == 2
    assert len(set(both(document(0), document(1), "a.docx"))) == 2
    assert len(set(both(document(0), document(None), "a.docx"))) == 2


def test_an_anchor_on_a_section_or_on_its_heading(both):
    forms = "<div id=x><h1>Late fees</h1><p>Pay", "<div><h1 id=x><b>Late</b> fees</h1><p>Pay"
    assert len(set(both(*(f"<a href=#x>See</a>{own}" for own in forms)))) == 1


def test_a_header_that_moves_between_sections_that_start_alike(both):
    def version(cut):
        draft, empty = (section(**{f"header{n}": "default"}) for n in (1, 2))
        body = "".join(paragraph("Annex", properties=draft * (n == cut)) for n in range(3))
        return word(body + empty, header1=paragraph("Draft"), header2=paragraph())

    assert len(set(both(version(0), version(1), "a.docx"))) == 2


def test_words_after_a_list_belong_to_its_last_item_by_their_indent(both):
    rule = '<w:lvlText w:val="%1."/><w:pPr><w:ind w:left="720" w:hanging="360"/></w:pPr>'
    numbering = (
        f'<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0">{rule}</w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'
    )

    def version(indent):
        item = paragraph("Pay", properties='<w:numPr><w:numId w:val="1"/></w:numPr>')
        tail = paragraph("if asked.", properties=f'<w:ind w:left="{indent}"/>')
        return word(item + tail, numbering=numbering)

    old, new = both(version(0), version(720), "a.docx")
    assert old.endswith("is not indented\n") and new.endswith("under an item of level 1\n")
    assert len(set(both(version(720), version(800), "a.docx"))) == 1


def test_the_colour_of_an_empty_cell(both):
    def page(*red):
        cells = (f"<td {'bgcolor=red' * (n in red)}>{'Build' * (n == 0)}" for n in range(3))
        return "<table><tr>" + "".join(cells)

    def document(*red):
        fill = '<w:shd w:val="clear" w:fill="FF0000"/>'
        cells = [files.cell(paragraph("Build" * (n == 0)), fill * (n in red)) for n in range(3)]
        return word(f"<w:tbl><w:tr>{''.join(cells)}</w:tr></w:tbl>")

    for version, name in [(page, "a.html"), (document, "a.docx")]:
        assert both(version(1), version(2), name)[1].endswith(" in place 3\n")
        assert len(set(both(version(), version(2), name))) == 2
        assert len(set(both(version(), version(0, 1, 2), name))) == 1


def test_a_bar_that_is_an_empty_box(both):
    old, new = (f"Sales<div style='background:red;width:{n}%'></div>" for n in (30, 90))
    assert both(old, new)[1].endswith("has red width 90% in place 1\n")


def test_the_colours_of_cells_are_exchanged_but_a_stripe_is_layout(both):
    def page(*colours):
        return "<table><tr><td bgcolor={}>Oak<td bgcolor={}>Elm".format(*colours)

    assert len(set(both(page("red", "lime"), page("lime", "red"), "a.html"))) == 2
    assert len(set(both(page("silver", "silver"), page("aqua", "aqua"), "a.html"))) == 1
