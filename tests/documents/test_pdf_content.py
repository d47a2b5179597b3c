"""What a page of a PDF shows: its text however it is drawn, its annotations, and its pictures."""

import re
import zlib

import pytest
from documents.pdf_files import (
    annotation,
    appearance,
    page,
    paragraphs,
    pdf,
    picture,
    read,
    stream,
    text,
)

from spacy_phrasealign.formats.documents.reader import read_versions
from spacy_phrasealign.text.notation import UNREAD

BEFORE, AFTER = text(50, 500, "Pay "), text(92, 500, " now.")
SUM = text(74, 500, "300")
LINE = BEFORE + SUM + AFTER
SUM_BOX = 73, 497, 93, 510
FIELD = 100, 496, 200, 510


@pytest.fixture
def shown(tmp_path):
    """The paragraphs, without the letters of their fingerprints."""

    def of(*pages, **options):
        found = paragraphs(read(pdf(tmp_path / "a.pdf", *pages, **options)))
        return [UNREAD.sub(r"⟦\1⟧", line) for line in found]

    return of


@pytest.mark.parametrize(
    "content",
    [
        f"{BEFORE} q 1 g {SUM} Q {AFTER}",
        f"{BEFORE} q 0 0 0 0 k {SUM} Q {AFTER}",
        f"{BEFORE} q 3 Tr {SUM} Q {AFTER}",
        f"{BEFORE} q /Clear gs {SUM} Q {AFTER}",
        f"{BEFORE} q 0 0 9 9 re W n {SUM} Q {AFTER}",
        f"{BEFORE} /OC/Off BDC {SUM} EMC {AFTER}",
        f"{LINE} 73 497 20 13 re f",
        f"{LINE} 1 g 73 497 20 13 re f",
        f"73 497 20 13 re f {LINE}",
    ],
)
def test_hidden_text(shown, content):
    layers = {
        "objects": ["<</Type/OCG>>"],
        "resources": "/Properties<</Off 3 0 R>>",
        "catalog": "/OCProperties<</D<</OFF[3 0 R]>>>>",
    }
    assert shown(content, **layers) == ["Pay ⟦hidden: 300⟧ now."]


@pytest.mark.parametrize(
    "plain",
    [
        f"40 490 200 30 re f 1 g {LINE}",
        f"{LINE} /Marker gs 1 1 0 rg 73 497 20 13 re f",
        f"{LINE} 74 498.5 m 92 498.5 l S 40 480 300 40 re S 40 450 300 1 re f",
        LINE + "1 0 0 1 0.3 0 cm " + LINE,
        "0 1 -1 0 600 0 cm " + LINE,
        "-1 0 0 -1 600 800 cm " + LINE,
        page(LINE, entries="/Rotate 270"),
        page(LINE, annotation("Highlight", SUM_BOX, "/C[1 1 0]")),
        page(LINE, annotation("Link", SUM_BOX, "/Dest[3 0 R/Fit]")),
    ],
)
def test_emphasis_and_layout_are_no_text(shown, plain):
    assert shown(plain) == ["Pay 300 now."]


@pytest.mark.parametrize(
    "struck",
    [
        LINE + "74 503 m 92 503 l S",
        LINE + "74 502.5 18 0.6 re f",
        page(LINE, annotation("StrikeOut", SUM_BOX)),
    ],
)
def test_struck_text(shown, struck):
    assert shown(struck) == ["Pay ⟦struck out: 300⟧ now."]


def test_one_mark_spans_lines_and_pages(shown):
    first = text(50, 112, "We agree that the buyer pays for the") + "104 115 m 266 115 l S "
    first += text(50, 100, "goods that the seller has kindly and") + "50 103 m 266 103 l S"
    assert shown(first, text(50, 700, "duly sent.") + "50 703 m 74 703 l S") == [
        "We agree ⟦struck out: that the buyer pays for the goods that the seller has kindly and "
        "duly⟧ sent."
    ]


def test_what_is_written_over_covered_text_stands_in_its_place(shown):
    content = LINE + text(50, 470, "Thanks.") + "q 1 g 73 497 20 13 re f Q " + text(74, 500, "900")
    assert shown(content) == ["Pay ⟦hidden: 300⟧ 900 now.", "Thanks."]


def test_a_turned_label_is_read(shown):
    label = "BT/M 10 Tf 0 1 -1 0 30 300 Tm(Not valid)Tj ET"
    assert shown(LINE + label) == ["Pay 300 now.", "Not valid"]


def test_loose_accents(shown):
    content = r"BT/F 10 Tf 50 500 Td[(caf)-111(\302)444(e na)28(\310)305(\365ve, x^2)]TJ ET"
    assert shown(content) == ["café naïve, x^2"]


@pytest.mark.parametrize(
    "seen, expected",
    [
        (".םולש", "שלום."),
        (".םוי 30 ךות 1,250.50 םלש", "שלם 1,250.50 תוך 30 יום."),
        ("דבלב (ןוישר) Office 365 רובע", "עבור Office 365 (רשיון) בלבד"),
        ("דבלב )ןוישר( רובע", "עבור (רשיון) בלבד"),
        ("He said םלוע םולש to all of us.", "He said שלום עולם to all of us."),
        ("15 \ufee1\ufefc\ufeb3", "سلام 15"),
    ],
)
def test_right_to_left(shown, seen, expected):
    letters = "".join(f"<{code:02x}><{ord(own):04x}>" for code, own in enumerate(seen, 1))
    font = (
        "/R<</Type/Font/Subtype/TrueType/BaseFont/Any/ToUnicode 3 0 R"
        f"/FirstChar 1/Widths[{'500 ' * len(seen)}]>>"
    )
    content = f"BT/R 10 Tf 300 500 Td<{bytes(range(1, len(seen) + 1)).hex()}>Tj ET"
    meanings = stream(f"{len(seen)} beginbfchar {letters} endbfchar")
    assert shown(content, fonts=font, objects=[meanings]) == [expected]


def test_an_unknown_glyph_is_told_by_its_shape(tmp_path):
    font = (
        "/U<</Type/Font/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 0 900 900]"
        "/FirstChar 65/Widths[900]/Encoding<</Differences[65/g1]>>/CharProcs<</g1 3 0 R>>>>"
    )
    content = LINE + text(128, 500, "A", "U")
    paths = [
        pdf(tmp_path / f"{n}.pdf", content, fonts=font, objects=[stream(f"0 0 900 {n} re f")])
        for n in (90, 900)
    ]
    old, new = read_versions(paths)
    assert old.text != new.text and UNREAD.sub(r"\1", old.text) == "Pay 300 now. symbol\n"
    assert "1 unknown symbols" in old.notes[0]


@pytest.mark.parametrize(
    "entries, value",
    [
        ("/FT/Tx/V(90)", "90"),
        ("/FT/Tx/V<FEFF00E9>", "é"),
        ("/Parent<</FT/Tx/V(90)>>", "90"),
        ("/FT/Tx/V(15)/AP<</N 3 0 R>>", "15"),
        ("/FT/Tx/AP<</N 3 0 R>>", "15"),
        ("/FT/Tx/V(90)/AP<</N 3 0 R>>", "15 ⟦stored as: 90⟧"),
        ("/FT/Tx/V(90)/F 2", "⟦hidden: 90⟧"),
        ("/FT/Ch/Ff 131072/V(b)/Opt[[(a)(Ten)][(b)(Forty)]]", "Forty"),
        ("/FT/Ch/V(b)/Opt[(a)(b)]", "☒ b ☐ a"),
        ("/FT/Btn/V/Yes/AS/Yes", "☒"),
        ("/FT/Btn/V/Other/AS/Off", "☐"),
        ("/FT/Btn/V/Other/AP<</N<</Yes 3 0 R>>>>", "☐"),
        ("/FT/Sig/V<</Name(Ann)>>", "⟦signed: Ann⟧"),
    ],
)
def test_a_field_stands_beside_its_label(shown, entries, value):
    content = text(50, 500, "Sacks: _________________ in all.") + text(50, 450, "Thanks.")
    form = page(content, annotation("Widget", (90, 496, 195, 510), entries))
    found = shown(form, objects=[appearance(text(2, 4, "15"))])
    assert found == [f"Sacks: {value} in all.", "Thanks."]


def test_radio_buttons(shown):
    buttons = [
        annotation("Widget", (x, 498, x + 10, 508), f"/FT/Btn/Ff 32768/AS/{state}")
        for x, state in [(50, "Off"), (100, "No")]
    ]
    assert shown(page(text(64, 500, "Yes") + text(114, 500, "No"), *buttons)) == ["☐ Yes ☒ No"]


@pytest.mark.parametrize(
    "kind, box, entries, expected",
    [
        ("Link", SUM_BOX, "/A<</S/URI/URI(https://x.org/a)>>", ["Pay 300 (https://x.org/a) now."]),
        ("Link", SUM_BOX, "/A<</S/URI/URI(http://300/)>>", ["Pay 300 now."]),
        ("FreeText", (125, 496, 200, 510), "/Contents(Or not.)", ["Pay 300 now. Or not."]),
        ("FreeText", (50, 300, 200, 320), "/Contents(Or not.)", ["Pay 300 now.", "Or not."]),
        ("Text", SUM_BOX, "/Contents(Why?)", ["Pay 300 now.", "Comment: Why?"]),
        ("Highlight", SUM_BOX, "/Contents(Why?)", ["Pay 300 now.", "Comment: Why? (on “300”)"]),
        ("Stamp", FIELD, "/Name/Approved", ["Pay 300 now.", "⟦stamp: Approved⟧"]),
        ("Stamp", FIELD, "/AP<</N 3 0 R>>", ["Pay 300 now.", "⟦stamp: VOID⟧"]),
        ("Ink", (50, 300, 99, 350), "/InkList[[50 300 99 350]]", ["Pay 300 now.", "⟦ink⟧"]),
        ("Movie", (50, 300, 99, 350), "", ["Pay 300 now.", "⟦annotation⟧"]),
        ("FileAttachment", FIELD, "/FS<</EF<</F 3 0 R>>>>", ["Pay 300 now.", "⟦attachment⟧"]),
    ],
)
def test_annotations(shown, kind, box, entries, expected):
    annotated = page(LINE, annotation(kind, box, entries))
    assert shown(annotated, objects=[appearance(text(2, 4, "VOID"))]) == expected


def test_a_picture_is_the_same_however_it_is_stored(tmp_path):
    entries = "/Subtype/Image/Width 2/Height 2/ColorSpace/DeviceGray/BitsPerComponent 8"
    predicted = entries + "/DecodeParms<</Predictor 15/Columns 2>>"
    stored = [
        [stream(bytes([1, 2, 3, 4]), entries, None)],
        ["<<>>", stream(bytes([1, 2, 3, 4]), entries + "/Name/X", lambda d: zlib.compress(d, 1))],
        [stream(bytes([1, 1, 1, 2, 2, 2]), predicted)],
        [stream(bytes([1, 2, 3, 5]), entries)],
    ]
    *same, other = (
        read(
            pdf(
                tmp_path / "a.pdf",
                f"{LINE} 100 0 0 50 {50 + 7.3 * n} {300 - 11.7 * n} cm /P Do",
                objects=objects,
                resources=f"/XObject<</P {2 + len(objects)} 0 R>>",
            )
        ).text
        for n, objects in enumerate(stored)
    )
    assert len(set(same)) == 1 and other not in same and "⟦picture " in other


def test_a_drawing_is_the_same_wherever_it_lies(tmp_path):
    def chart(shift, height):
        bars = f"0 0 1 rg 50 300 30 40 re f 90 300 30 {height} re f 50 300 m 99 380 l S"
        return read(pdf(tmp_path / "a.pdf", f"{LINE} 1 0 0 1 {shift} {-shift} cm {bars}")).text

    assert chart(0, 60) == chart(33.33, 60) != chart(0, 61)


def test_a_scan_with_a_stamp_or_ocr_is_fingerprinted(tmp_path):
    for layer in (text(50, 700, "Filed today."), "3 Tr " + text(50, 700, "Filed today.")):
        paths = [pdf(tmp_path / f"{n}.pdf", picture(0, 0, [n], 600, 800) + layer) for n in (1, 2)]
        old, new = read_versions(paths)
        assert old.text != new.text and "only by fingerprint" in old.notes[0]
        assert re.fullmatch(r"Filed today\.\n\n⟦scanned page \w+⟧\n", old.text)


def test_the_symbol_font_has_greek_letters(shown):
    font = "/S<</Type/Font/Subtype/Type1/BaseFont/Symbol>>"
    assert shown(text(50, 500, "10 ") + text(68, 500, "m", "S"), fonts=font) == ["10 μ"]
