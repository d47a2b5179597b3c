"""What only two versions of a PDF together can show, and what they must not make up."""

import pytest
from documents.pdf_files import annotation, page, paragraphs, pdf, read, text

from spacy_phrasealign.formats.documents.reader import read_versions

INTRO = text(50, 600, "The terms follow.")
WORDS = (
    "The buyer pays for all of the goods within thirty days after the seller has sent them to the "
    "depot that is named in the order and has told the buyer so by post or by any other means."
).split()


@pytest.fixture
def both(tmp_path):
    """The paragraphs of two versions, each given as its pages."""

    def of(old, new, **options):
        paths = [pdf(tmp_path / f"{n}.pdf", *own, **options) for n, own in enumerate([old, new])]
        return [paragraphs(own) for own in read_versions(paths)]

    return of


def line(*points):
    return " l ".join(f"{x} {y}" for x, y in points).replace(" l ", " m ", 1) + " l S "


LABELS = text(50, 400, "In") + text(50, 380, "Out")
CHARTS = {
    "a bar": lambda n: f"90 300 20 {n} re S",
    "equal bars": lambda n: f"90 300 20 {n} re S 130 300 20 {n} re S",
    "a histogram": lambda n: f"90 300 40 30 re S 130 300 40 {n} re S 170 300 40 20 re S",
    "an upright line": lambda n: line((90, 300), (90, 300 + n)),
    "lines on an axis": lambda n: (
        line((50, 300), (250, 300)) + line((90, 300), (90, 340)) + line((160, 300), (160, 300 + n))
    ),
    "labelled lines": lambda n: LABELS + line((90, 403), (130, 403)) + f"90 382 {n} 2 re f",
    "level lines": lambda n: line((90, 400), (130, 400)) + line((90, 380), (90 + n, 380)),
    "a timeline": lambda n: line((50, 300), (120, 300)) + line((120, 270 + n), (200, 270 + n)),
    "a limit": lambda n: (
        line((50, 400), (50, 300), (250, 300)) + line((50, 300 + n), (250, 300 + n))
    ),
    "a limit on two axes": lambda n: (
        line((50, 400), (50, 300))
        + line((50, 300), (250, 300))
        + line((50, 300 + n), (250, 300 + n))
    ),
    "steps": lambda n: line((50, 300), (50 + n, 300), (50 + n, 340), (200, 340)),
}


@pytest.mark.parametrize("chart", CHARTS)
def test_a_chart_of_a_few_straight_lines(both, chart):
    old, new = both(*([INTRO + CHARTS[chart](n)] for n in (50, 70)))
    assert old != new


@pytest.mark.parametrize(
    "rules",
    [
        lambda n: LABELS + line((90, 399), (130, 399)) + line((90, 379), (90 + n, 379)),
        lambda n: LABELS + line((45, 370), (45, 360 + n)),
        lambda n: line((50, 400), (250 + n, 400)) + line((50, 380), (250 + n, 380)),
        lambda n: f"50 300 {200 + n} 40 re S",
    ],
    ids=["blanks", "a quotation's border", "rules", "a frame"],
)
def test_other_straight_lines_are_layout(both, rules):
    old, new = both(*([INTRO + rules(n)] for n in (50, 70)))
    assert old == new


def numbered(start, count=2, word=""):
    return [
        text(50, 500, f"We sell {'abcdefghijkl'[n]}.") + text(250, 40, f"{word}{start + n}")
        for n in range(count)
    ]


def footers(version):
    return [own.removeprefix("Footer: ") for own in version if own.startswith("Footer")]


@pytest.mark.parametrize(
    "old, new, expected",
    [
        (numbered(3000), numbered(3000), [["3000", "3001"]] * 2),
        (numbered(30), numbered(90), [["30", "31"], ["90", "91"]]),
        (numbered(1), numbered(90), [[], ["90", "91"]]),
        (numbered(30, 12), numbered(90, 12), [["30"], ["90"]]),
        (numbered(30), numbered(30, 3), [[], []]),
        (numbered(30, 3), numbered(31), [[], []]),
        (numbered(30, word="Page "), numbered(90, word="Page "), [[], []]),
    ],
)
def test_a_lone_number_that_rises_by_one(both, old, new, expected):
    assert list(map(footers, both(old, new))) == expected


def wrapped(per_line):
    lines = [" ".join(WORDS[n : n + per_line]) for n in range(0, len(WORDS), per_line)]
    return "".join(text(50, 600 - 12 * n, own) for n, own in enumerate(lines))


def height_of(word, per_line):
    return 608 - 12 * (WORDS.index(word) // per_line)


@pytest.mark.parametrize("word, moved", [("thirty", False), ("post", True)])
def test_a_sticky_note_in_another_layout(both, word, moved):
    def version(word, per_line):
        y = height_of(word, per_line)
        return [page(wrapped(per_line), annotation("Text", (9, y - 9, 20, y), "/Contents(No)"))]

    old, new = both(version("thirty", 8), version(word, 12))
    assert (old[-1] != new[-1]) == moved == ("beside" in new[-1])


@pytest.mark.parametrize("form", ["/Dest%s", "/A<</S/GoTo/D%s>>"])
@pytest.mark.parametrize("title, moved", [("Fees", False), ("Term", True)])
def test_a_link_within_the_file_is_told_by_what_it_points_at(both, form, title, moved):
    def start(number, y):
        target = f"[{3 + 2 * number} 0 R/XYZ 50 {y + 10} 0]"
        return page(INTRO, annotation("Link", (73, 597, 104, 610), form % target))

    old = [start(1, 700), text(50, 700, "Fees") + text(50, 500, "Term")]
    new = [start(1 + (title == "Term"), 400), text(50, 400, "Fees"), text(50, 400, "Term")]
    links = [[own for own in version if own.startswith("Link")] for version in both(old, new)]
    assert links == [[f"Link: “terms” leads to “{own}”"] * moved for own in ("Fees", title)]


def test_a_named_destination(both):
    names = "/Names<</Dests<</Names[(a)[3 0 R/FitH 510](b)<</D[3 0 R/FitH 410]>>]>>>>"
    content = INTRO + text(50, 500, "Fees") + text(50, 400, "Term")
    old, new = (page(content, annotation("Link", (73, 597, 104, 610), f"/Dest({n})")) for n in "ab")
    assert [own[-1][-6:] for own in both([old], [new], catalog=names)] == ["“Fees”", "“Term”"]


def test_a_header_over_other_text_in_another_layout(both):
    def version(per_page, headed):
        lines = [f"We sell {own}." for own in WORDS[:24]]
        return [
            "".join(text(50, 500 - 30 * n, own) for n, own in enumerate(lines[at : at + per_page]))
            + text(50, 770, "Draft" if at in headed else "Final")
            for at in range(0, 24, per_page)
        ]

    old, same = both(version(4, range(12)), version(3, range(12)))
    assert old == same
    old, new = both(version(4, range(12)), version(3, range(12, 24)))
    assert sorted(old) != sorted(new)


def table(rows, top, ruled=False, lefts=(50, 150, 250)):
    return "".join(
        text(x + 5, top - 20 * n - 14, cell) + f"{x} {top - 20 * n - 20} 100 20 re S " * ruled
        for n, cells in enumerate(rows)
        for x, cell in zip(lefts, cells, strict=False)
    )


FEES, DAYS = [["Item", "Fee"], ["Rent", "100"]], [["Depot", "Days"], ["York", "5"]]


@pytest.mark.parametrize("ruled", [False, True])
def test_two_tables_stay_apart(both, ruled):
    two = [table(FEES, 500, ruled) + table(DAYS, 420, ruled)]
    old, new = both([table(FEES + DAYS, 500, ruled)], two)
    assert [own.count("|---|---|") for own in (old, new)] == [1, 2]
    old, new = both(two, [table(FEES, 240, ruled), table(DAYS, 600, ruled)])
    assert old == new


def test_a_table_ends_before_one_with_other_columns_and_before_a_list(tmp_path):
    wide = [["Item", "Fee", "Term"], ["Rent", "100", "now"]]
    content = table(wide, 500) + table(DAYS, 460, lefts=(50, 200))
    content += text(100, 410, "1. We sell.") + text(100, 395, "2. You pay.")
    assert [
        own for own in paragraphs(read(pdf(tmp_path / "a.pdf", content))) if "--" not in own
    ] == [
        *(f"| {' | '.join(cells)} |" for cells in wide + DAYS),
        "1. We sell.",
        "2. You pay.",
    ]


def test_columns_that_are_close_or_have_centred_headers(tmp_path):
    content = text(100, 500, "Item") + text(200, 500, "Fee") + text(228, 500, "Term")
    content += text(50, 485, "Rent") + text(200, 485, "100") + text(228, 485, "now")
    found = paragraphs(read(pdf(tmp_path / "a.pdf", content)))
    assert found[::2] == ["| Item | Fee | Term |", "| Rent | 100 | now |"]


def test_a_footnote_in_the_size_of_the_text(tmp_path):
    first = text(50, 500, "We sell.") + text(98, 504, "1", size=6)
    first += text(50, 304, "1", size=6) + text(58, 300, "In cash.")
    found = paragraphs(read(pdf(tmp_path / "a.pdf", first, text(50, 500, "You pay."))))
    assert found == ["We sell.¹", "You pay.", "1. In cash."]


def test_words_after_a_list_belong_to_its_last_item_by_their_indent(both):
    flush, indented, further = (
        [text(50, 500, "1. We sell.") + text(x, 470, "Only if asked.")] for x in (50, 68, 74)
    )
    old, new = both(flush, indented)
    assert old[-1].endswith("is not indented") and new[-1].endswith("under an item of level 1")
    old, new = both(indented, further)
    assert old == new


@pytest.mark.parametrize("broken, same", [(True, True), (False, False)])
def test_a_word_that_a_narrow_cell_breaks(both, broken, same):
    rest = text(155, 482, "e") if broken else text(185, 492, "e")
    narrow = table([["Item", ""], ["Rent", "100"]], 500, True) + text(155, 492, "Pric") + rest
    old, new = both([table([["Item", "Price"], ["Rent", "100"]], 500, True)], [narrow])
    assert (old == new) == same


def test_the_lower_of_two_numbers_that_rise_by_one(both):
    old, new = (
        [own + text(450, 770, 70 + n) for n, own in enumerate(numbered(k))] for k in (30, 40)
    )
    assert list(map(footers, both(old, new))) == [["30", "31"], ["40", "41"]]


def test_a_named_destination_that_moved_a_little(tmp_path):
    content = INTRO + text(50, 500, "Fees") + text(50, 400, "Term")
    linking = page(content, annotation("Link", (73, 597, 104, 610), "/Dest(a)"))
    paths = [
        pdf(tmp_path / f"{y}.pdf", linking, catalog=f"/Dests<</a[3 0 R/FitH {y}]>>")
        for y in (510, 410)
    ]
    assert [paragraphs(own)[-1][-6:] for own in read_versions(paths)] == ["“Fees”", "“Term”"]


def test_the_colour_of_an_empty_cell(both):
    def version(left, width=100):
        plan = table([["Task", "May", "June"], ["Build", "", ""]], 500, True)
        return [f"q 1 0 0 rg {left} 460 {width} 20 re f Q {plan}"]

    old, new = both(version(150), version(250))
    assert [old[-1], new[-1]] == [f"Shading: “Build” has #FF0000 in place {n}" for n in (2, 3)]
    old, new = both(version(50, 300), version(50))
    assert old == new


def test_a_drawing_within_a_sentence_is_no_part_of_the_figure_below(both):
    sentence = text(50, 500, "Done") + "80 500 60 8 re f " + text(144, 500, "so far.")
    old, new = both(*([sentence + line((50, y), (90, y - 40), (150, y))] for y in (485, 400)))
    assert old == new
