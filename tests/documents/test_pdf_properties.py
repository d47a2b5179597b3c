"""Whatever a reader sees changes a PDF's text, and nothing else does."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from documents.pdf_files import annotation, page, paragraphs, pdf, picture, stream, text

from spacy_phrasealign.formats.documents.reader import read_versions

FILES = Path(__file__).parent / "files"
PAGES = 3
WORDS = "buyer seller goods price order notice month depot claim party".split()
NUMBERS, FLAGS, COLUMNS = range(20, 99), (False, True), (1, 2)
ON_EACH_PAGE = {
    **dict.fromkeys("header body hidden turned typed comment stamp footnote".split(), WORDS),
    **dict.fromkeys("fee amount cell field link picture logo bar curve ink".split(), NUMBERS),
    **dict.fromkeys("struck covered ticked marked".split(), FLAGS),
    **dict.fromkeys("ruled unruled flattened".split(), COLUMNS),
}
RUNNING = "header", "fee", "logo", "marked"


def drawn_page(number, own):
    content = [
        picture(480, 750, [own["logo"]], 60, 30),
        text(50, 760, f"Terms of the {own['header']}"),
        text(50, 680, f"The {own['body']} is named in part {'ABC'[number]} of this contract."),
        text(50, 668, "See the list of prices."),
        "50 683 m 68 683 l S " * own["struck"],
        "73 665 20 11 re f " * own["covered"],
        f"q 1 g {text(50, 640, own['hidden'])} Q",
        text(50, 610, "Sacks:"),
        text(64, 580, "Send them by post."),
    ]
    for top, kind in (540, "ruled"), (480, "unruled"):
        content += [text(55 + 100 * n, top, name) for n, name in enumerate(["Item", "In", "Out"])]
        content += text(55, top - 16, "Rent"), text(55 + 100 * own[kind], top - 16, own["cell"])
    content += [f"{x} {y} 100 16 re S" for x in (50, 150, 250) for y in (536, 520)]
    content += [
        text(50, 420, "Deposit:"),
        text(50, 400, "Penalty:"),
        text(50, 380, "Both are final."),
        text(105, 440 - 20 * own["flattened"], "900"),
        picture(50, 290 + 5 * number, [own["picture"], number]),
        f"q 0 0 1 rg 200 250 20 40 re f 230 250 20 {own['bar']} re f Q",
        f"400 250 m 420 {250 + own['curve']} 440 250 460 300 c S",
        f"BT/M 10 Tf 0 1 -1 0 30 300 Tm({own['turned']})Tj ET",
        "q .8 g BT/F 60 Tf 1 1 -1 1 200 200 Tm(DRAFT)Tj ET Q" * own["marked"],
        text(50, 130, "Total due") + text(400, 130, own["amount"]),
        text(50, 100, f"{number + 1} Ask the {own['footnote']}.", size=8),
        text(50, 40, f"Late fee: {own['fee']} percent") + text(500, 40, number + 1),
    ]
    state = "Yes" if own["ticked"] else "Off"
    return page(
        " ".join(content),
        annotation("Widget", (95, 606, 200, 620), f"/FT/Tx/V({own['field']})"),
        annotation("Widget", (50, 578, 60, 588), f"/FT/Btn/AS/{state}"),
        annotation("Link", (97, 665, 123, 677), f"/A<</S/URI/URI(https://x.org/{own['link']})>>"),
        annotation("FreeText", (300, 200, 400, 215), f"/Contents({own['typed']})"),
        annotation("Text", (560, 680, 580, 700), f"/Contents({own['comment']})"),
        annotation("Stamp", (400, 560, 500, 600), f"/Name/{own['stamp']}"),
        annotation("Ink", (480, 300, 580, 400), f"/InkList[[480 300 500 {300 + own['ink']}]]"),
    )


def generated(path, pages, attached):
    return pdf(
        path,
        *(drawn_page(number, own) for number, own in enumerate(pages)),
        objects=[stream(attached)],
        catalog="/Names<</EmbeddedFiles<</Names[(a)<</F(a.txt)/EF<</F 3 0 R>>>>]>>>>",
    )


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("part", [*ON_EACH_PAGE, "attachment"])
def test_diff_tells_of_one_change_in_any_part(run, tmp_path, part, seed):
    chance = random.Random(f"{part} {seed}")
    pages = [{k: chance.choice(own) for k, own in ON_EACH_PAGE.items()} for _ in range(PAGES)]
    pages = [own | {name: pages[0][name] for name in RUNNING} for own in pages]
    old = generated(tmp_path / "old.pdf", pages, "one")
    if part in ON_EACH_PAGE:
        changed = chance.choice(pages)
        changed[part] = chance.choice([own for own in ON_EACH_PAGE[part] if own != changed[part]])
    new = generated(tmp_path / "new.pdf", pages, "one" if part in ON_EACH_PAGE else "two")
    assert run("diff", old, new, "--exit-code").exit_code == 1


def flat_odt(margin):
    """The contract of the other tests, with a header, footnotes, a link and struck words."""
    lines = re.findall(r"(?m)^(?:## .*|[A-Z].*)$", (FILES / "old.md").read_text("utf-8"))
    body = "".join(
        f'<text:p text:style-name="{"H" if line[0] == "#" else "P"}">{line.lstrip("# ")}</text:p>'
        for line in (re.sub("</?sup>", "", own) for own in lines)
    )
    footnote = (
        '<text:note text:note-class="footnote"><text:note-body><text:p text:style-name="N">'
        "A day on which banks are open for business in London, other than a Saturday or a Sunday, "
        "and 24 December too.</text:p></text:note-body></text:note>"
    )
    for words, written in [
        ("thirty days", "{}" + footnote),
        ("five years", "{}" + footnote),
        (
            "Such events include floods, fires and strikes by the workers of other companies.",
            '<text:span text:style-name="S">{}</text:span>',
        ),
        ("a record of the temperature", '<text:a xlink:href="https://x.org/a-b">{}</text:a>'),
    ]:
        body = body.replace(words, written.format(words))
    spaces = {"fo": "xsl-fo-compatible"} | {own: own for own in ("office", "style", "text")}
    names = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in spaces.items()
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {names} xmlns:xlink="http://www.w3.org/1999/xlink" office:version="1.3"
 office:mimetype="application/vnd.oasis.opendocument.text"><office:automatic-styles>
<style:style style:name="P" style:family="paragraph">
<style:paragraph-properties fo:margin-bottom="3mm"/></style:style>
<style:style style:name="H" style:family="paragraph">
<style:paragraph-properties fo:margin-bottom="3mm"/>
<style:text-properties fo:font-size="16pt"/></style:style>
<style:style style:name="N" style:family="paragraph">
<style:text-properties fo:font-size="10pt"/></style:style>
<style:style style:name="S" style:family="text">
<style:text-properties style:text-line-through-style="solid"/></style:style>
<style:page-layout style:name="L"><style:page-layout-properties fo:page-width="17cm"
 fo:page-height="20cm" fo:margin="{margin}mm"/>
<style:header-style><style:header-footer-properties fo:margin-bottom="5mm"/></style:header-style>
<style:footer-style><style:header-footer-properties fo:margin-top="5mm"/></style:footer-style>
</style:page-layout></office:automatic-styles><office:master-styles>
<style:master-page style:name="Standard" style:page-layout-name="L">
<style:header><text:p>Supply Agreement</text:p></style:header>
<style:footer><text:p>Page <text:page-number/> of <text:page-count/></text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>{body}</office:text></office:body></office:document>"""


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice's soffice")
def test_libreoffice_exports_the_same_text_with_any_margins(tmp_path):
    sources = [tmp_path / f"{margin}.fodt" for margin in (10, 19, 30)]
    for source in sources:
        source.write_text(flat_odt(source.stem), "utf-8")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path]
    subprocess.run([*command, *sources, FILES / "old.docx"], check=True, capture_output=True)
    old, again = read_versions([FILES / "old.pdf", tmp_path / "old.pdf"])
    assert old.text == again.text
    first, *others = (source.with_suffix(".pdf") for source in sources)
    for other in others:
        old, new = read_versions([first, other])
        assert old.text == new.text
        assert [line[:9] for line in paragraphs(new)[-3:]] == [
            "1. A day ",
            "2. A day ",
            "Header: S",
        ]
        assert new.text.count("⟦struck out: Such events") == new.text.count("x.org/a-b") == 1


def bars(height, painted):
    return f"q .7 g 50 300 40 80 re {painted} 100 300 40 {height} re {painted} Q "


def bar_code(widths):
    return "".join(f"{50 + 4 * n} 300 {width} 40 re f " for n, width in enumerate(widths))


BOXES = "50 500 10 10 re S 150 500 10 10 re S " + text(65, 501, "Yes") + text(165, 501, "No")
HEADER = text(50, 520, "Item") + text(200, 520, "In") + text(300, 520, "Out")
SUBTITLE = text(50, 505, "All of these are the fixed costs of it") + text(50, 490, "Rent")


@pytest.mark.parametrize(
    "drawn, old, new",
    [
        (lambda x: BOXES + f"{x} 500 m {x + 10} 510 l S", 50, 150),
        (lambda x: BOXES + text(x, 502, "X"), 52, 152),
        (lambda height: bars(height, "S"), 50, 150),
        (lambda height: bars(height, "f") + text(60, 305, "A") + text(110, 305, "B"), 50, 150),
        (bar_code, [1, 2, 3, 1, 2], [1, 3, 2, 1, 2]),
        (lambda minus: text(60, 500, "300") + minus, "", "54 503 4 .6 re f"),
        (lambda x: HEADER + SUBTITLE + text(x, 490, "100"), 200, 300),
        (lambda y: text(50, y, "First.") + text(50, 970 - y, "Second."), 500, 470),
        (
            lambda x: text(x, 500, "Ann") + text(74, 500, "pays") + text(154 - x, 500, "Bob"),
            50,
            104,
        ),
        (lambda words: text(50, 40, words), "Fees are on page 1", "Fees are on"),
    ],
)
def test_what_differs_only_in_its_place_or_shape(tmp_path, drawn, old, new):
    paths = [
        pdf(tmp_path / f"{n}.pdf", text(50, 600, "The terms follow.") + drawn(own))
        for n, own in enumerate([old, new])
    ]
    first, second = read_versions(paths)
    assert first.text != second.text


def test_a_comment_that_moved_quotes_its_line(tmp_path):
    content = text(50, 600, "We sell.") + text(50, 400, "You pay.")
    notes = [annotation("Text", (300, y, 320, y + 10), "/Contents(No)") for y in (600, 400)]
    paths = [pdf(tmp_path / f"{n}.pdf", page(content, own)) for n, own in enumerate(notes)]
    assert [paragraphs(own)[-1] for own in read_versions(paths)] == [
        "Comment: No (beside “We sell.”)",
        "Comment: No (beside “You pay.”)",
    ]
