"""Tables, notes and translations on the page and on paper."""

import re

import pytest
import spacy

from render.browsing import (
    checked,
    in_both_browsers,
    in_view,
    linked_alike,
    press_control,
    printed,
    seen,
    window,
)
from spacy_phrasealign import Alignment
from spacy_phrasealign.formats.documents.elements import Element, note, row, written
from spacy_phrasealign.render.html import page
from spacy_phrasealign.render.marks import count_line
from spacy_phrasealign.render.translation import count_of, marks_to_review
from spacy_phrasealign.text.blocks import BLOCKS_KEY

LAYOUTS = "Side by side", "Redline"
# Each amount in a table that lies on more than one line, or sticks out of its cell.
BROKEN_AMOUNTS = """() => [...document.querySelectorAll("td")].flatMap((cell) => {
  const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  const broken = [];
  while (walker.nextNode()) {
    if (!/\\d/.test(walker.currentNode.data)) continue;
    const range = new Range();
    range.selectNodeContents(walker.currentNode);
    const boxes = [...range.getClientRects()];
    const sticksOut = boxes.some((box) => box.right > cell.getBoundingClientRect().right);
    if (boxes.length > 1 || sticksOut) broken.push(walker.currentNode.data);
  }
  return broken;
})"""
HEADER_ABOVE = """(node) => {
  const { left, right } = node.getBoundingClientRect();
  return [...document.querySelectorAll("th")].findLast((header) => {
    const box = header.getBoundingClientRect();
    return box.left <= left && right <= box.right && header.checkVisibility();
  })?.textContent.trim();
}"""


@pytest.fixture(scope="module")
def fees(hosting):
    return page(hosting)


@pytest.fixture(scope="module")
def page_of(nlp):
    """The page for two lists of a reader's elements. A string is a row, with ; between cells."""

    def read(elements):
        document = written(row(own.split(";")) if isinstance(own, str) else own for own in elements)
        doc = nlp.make_doc(document.text)
        doc.user_data[BLOCKS_KEY] = document.blocks
        return doc

    return lambda old, new: page(linked_alike(read(old), read(new)))


@pytest.fixture(scope="module")
def translation(nlp):
    """The first two words change places, as they do in Arabic, and a sentence is missing."""
    english = nlp.make_doc("Carriers deliver goods within 30 days. Notices go by post. Rest well.")
    arabic = spacy.blank("ar")("يسلم الناقلون البضائع خلال 30 ساعة. ترسل الإشعارات عبر البريد.")
    links = [(0, 1), (1, 0), (2, 2), (3, 3), (4, 4), (5, 5), (6, 6)]
    links += [(7, 8), (8, 7), (9, 9), (10, 10), (11, 11)]
    return Alignment.from_links(english, arabic, links)


def headers_above(tab, values):
    return {value: seen(tab, value).evaluate(HEADER_ABOVE) for value in values}


def shown_text(tab):
    return tab.locator(".layout:visible").inner_text()


@in_both_browsers
def test_amounts_stay_whole_and_only_the_table_scrolls(show, fees):
    tab = show(fees)
    press_control(tab, "Unfold all")
    for layout in LAYOUTS:
        tab.get_by_text(layout).click()
        for width in (320, 390, 740, 1920, 1280):
            tab.set_viewport_size(window(width)["viewport"])
            tab.evaluate("new Promise(requestAnimationFrame)")
            assert tab.evaluate(BROKEN_AMOUNTS) == [], (layout, width)
            assert tab.evaluate("document.documentElement.scrollWidth") <= width


@in_both_browsers
def test_a_step_scrolls_a_table_to_the_change_with_its_header(show, fees):
    tab = show(fees, **window(390))
    amount = seen(tab, "$1,450,000.00")
    amount.evaluate("node => scrollBy(0, node.getBoundingClientRect().top - 1)")
    assert not in_view(tab, amount)
    for _ in range(2):
        tab.keyboard.press("n")
        if amount.evaluate("node => Boolean(node.closest('.lit'))"):
            break
    assert in_view(tab, amount) and amount.evaluate(HEADER_ABOVE) == "Yearly cap"


@in_both_browsers
def test_merged_and_empty_cells_keep_each_value_under_its_header(show, fees):
    tab = show(fees)
    headers = {"$875.00": "Monthly fee", "$975.00": "Monthly fee", "$410.00": "Monthly fee"}
    headers |= {"$910.00": "Setup fee", "$99.00": "Monthly fee", "$2,000.00": "Setup fee"}
    for layout in LAYOUTS:
        press_control(tab, layout)
        assert headers_above(tab, headers) == headers
        assert not re.search("[⇠⇡|#]|--", shown_text(tab))
        merged = tab.locator("td:visible", has_text="Charities").last
        assert merged.get_attribute("colspan") == "3"


@in_both_browsers
def test_a_changed_table_keeps_its_header_and_the_name_of_a_merged_row(show, fees):
    tab = show(fees)
    assert tab.get_by_text("$1,245.00").last.is_hidden() and seen(tab, "Monthly fee").is_visible()
    first = tab.locator("tr:visible", has_text="$495.00").last.locator("td").first
    assert first.evaluate("node => getComputedStyle(node, '::before').content") != "none"
    assert first.get_attribute("data-above") == "Team"
    press_control(tab, "Changes only")
    for layout in LAYOUTS:
        press_control(tab, layout)
        assert seen(tab, "$975.00").evaluate(HEADER_ABOVE) == "Monthly fee"


@in_both_browsers
def test_a_column_that_came_or_went_has_a_place_of_its_own(show, page_of):
    old = ["Code;Tier;Credit;Uptime", "G1;Gold;ten;always", "S1;Silver;five;mostly"]
    new = ["Tier;Uptime;Cap", "Gold;always;high", "Silver;mostly;low"]
    tab = show(page_of(old, new))
    headers = {"S1": "Code", "Silver": "Tier", "five": "Credit", "mostly": "Uptime", "low": "Cap"}
    for layout in LAYOUTS:
        press_control(tab, layout)
        assert headers_above(tab, headers) == headers
        assert not re.search("[|]|--", shown_text(tab))
    assert [own.split() for own in tab.locator(".redline tr").all_inner_texts()] == [
        ["Code", "Tier", "Credit", "Uptime", "Cap"],
        ["G1", "Gold", "ten", "always", "high"],
        ["S1", "Silver", "five", "mostly", "low"],
    ]


@in_both_browsers
def test_a_change_of_markup_alone_is_named_and_never_spelt(show, page_of):
    def version(level, *rows):
        return [Element("heading", "Costs", level), "Cost;Host;Guest", *rows]

    old = version(1, "Insurance;yes;", "Power;both;⇠", "Water;a|b;no")
    tab = show(page_of(old, version(2, "Insurance;;yes", "Power;both;", "Water;a|b;no")))
    for layout in LAYOUTS:
        press_control(tab, layout)
        signs = tab.locator(".sign:visible").all_inner_texts()
        assert {"heading 2", "empty", "merged left"} <= set(signs)
        assert "a|b" in shown_text(tab)
        assert not re.search("[⇠⇡|#]", shown_text(tab).replace("a|b", ""))
    assert tab.locator(".redline .old", has_text="yes").evaluate(HEADER_ABOVE) == "Host"


def test_the_trees_of_a_row_show_no_borders(show, page_of):
    tab = show(page_of(["Cost;Host", "Power;yes"], ["Cost;Host", "Power;no"]))
    tab.get_by_text("Trees").last.click()
    words = tab.locator("svg .word").all_text_contents()
    assert "Power" in words and "|" not in words


@in_both_browsers
def test_print_repeats_a_tables_header_and_keeps_its_amounts_whole(show, page_of):
    header = ";".join(f"Year{n}" for n in range(8))
    rows = [";".join(f"$1,{line:03},{n}00.00" for n in range(8)) for line in range(70)]
    pages = printed(show(page_of([header, *rows], [header, *rows[:-1]])))
    assert len(pages) > 1
    assert all("Year7" in [word["text"] for word in words] for words in pages)
    amounts = {word["text"] for words in pages for word in words}
    assert amounts >= {amount for own in rows for amount in own.split(";")}


@in_both_browsers
def test_notes_stand_apart_from_the_body(show, page_of):
    def version(days):
        notes = note("1.", f"That is {days} days."), note("Header:", "Draft")
        return [Element("paragraph", "We pay soon."), *notes]

    tab = show(page_of(version("ten"), version("twenty")))
    for layout in LAYOUTS:
        press_control(tab, layout)
        notes = tab.get_by_role("complementary", name="Notes").inner_text()
        assert "twenty" in notes and "Header: Draft" in notes and "We pay" not in notes


def test_a_translations_own_words_and_order_are_no_changes(translation):
    marks = marks_to_review(translation)
    assert not any(mark.move or mark.look in ("reworded", "form") for mark in marks)
    assert count_line(marks) == "1 change: 1 dropped."
    assert count_of(translation, marks).endswith("was not checked.")
    judged = checked(translation, ("dropped", "Rest well", None))
    assert count_of(judged, marks_to_review(judged)) == count_line(marks_to_review(judged))


@in_both_browsers
def test_two_languages_are_printed_side_by_side(show, translation):
    tab = show(page(translation))
    assert tab.locator("main :is(.reworded, .unsure, .moved)").count() == 0
    assert tab.get_by_text("Redline").is_hidden() and "not checked" in tab.inner_text(".summary")
    (words,) = printed(tab)
    english = [word for word in words if word["text"] in ("Carriers", "goods", "Notices")]
    arabic = [word for word in words if re.search("[\u0600-\u06ff\ufb50-\ufeff]", word["text"])]
    assert len(english) == 3
    assert max(word["x1"] for word in english) < min(word["x0"] for word in arabic)


@in_both_browsers
def test_on_a_phone_the_tip_spares_the_partner_and_runs_as_its_language_does(show, translation):
    tab = show(page(translation), **window(390))
    for phrase in ("Notices", "الإشعارات"):
        tab.locator(".unit", has_text=phrase).click()
        tip = tab.locator("#tip").bounding_box()
        boxes = [node.bounding_box() for node in tab.locator(".lit").all()]
        assert len(boxes) == 2 and in_view(tab, tab.locator("#tip"))
        for box in boxes:
            assert any(
                box[at] + box[size] <= tip[at] or tip[at] + tip[size] <= box[at]
                for at, size in (("x", "width"), ("y", "height"))
            )
        arabic = tab.locator("#tip").get_by_text("الإشعارات")
        assert arabic.evaluate("node => getComputedStyle(node).direction") == "rtl"
        tab.keyboard.press("Escape")
