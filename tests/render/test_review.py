"""Reviewing a contract on the page, in headless Chromium."""

import re

import pytest
from helpers import ROOT

from render.browsing import checked, in_view, lit, unit
from spacy_phrasealign.formats.documents.reader import read_versions
from spacy_phrasealign.render.html import page, page_start, section

FILES = ROOT / "tests" / "documents" / "files"
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True}
NOTICES = "Notices are sent by post to the registered office of the party."


@pytest.fixture(scope="module")
def alignment(aligner):
    old, new = read_versions([FILES / "old.md", FILES / "new.md"])
    return aligner.align(old.text, new.text)


@pytest.fixture(scope="module")
def contract(alignment):
    changes = ("number", "120", "150"), ("dropped", "This duty lasts for five years", None)
    return page(checked(alignment, *changes))


def test_the_changes_of_meaning_lead_and_link_to_their_places(show, contract):
    tab = show(contract)
    assert tab.locator(".verdict b").inner_text() == "The meaning changed in 2 places."
    assert tab.locator(".changes .kind").all_inner_texts() == ["number", "dropped"]
    assert tab.locator(".changes .where").all_inner_texts() == [
        "3. Charges › Delivery",
        "6. Confidentiality",
    ]
    tab.locator(".changes a").first.click()
    assert [text.lstrip("$") for text in lit(tab)] == ["120", "150"]
    assert in_view(tab, tab.locator(".lit").last)
    assert tab.locator(".unit:has([data-kind=number])").inner_text().endswith("150")


def test_each_section_has_its_own_verdict_and_a_swap_is_marked(show, aligner):
    same = aligner.align("We bought it.", "We purchased it.")
    swap = aligner.align("Ann pays Bob.", "Ann pays Bob.")
    sections = section(checked(same), "a"), section(checked(swap, ("swap", "Ann", "Ann")), "b")
    tab = show(page_start("Two") + "".join(sections))
    assert tab.locator(".verdict b").all_inner_texts() == [
        "No change of meaning was found.",
        "The meaning changed in 1 place.",
    ]
    assert tab.locator(".meaning").all_inner_texts() == ["Ann", "Ann"]
    assert tab.locator("#position").inner_text() == "2 changes"


def test_headings_lists_and_tables_keep_their_shape(show, contract):
    new = show(contract).locator(".side:nth-child(2)")
    assert new.locator("h3, h4").all_text_contents()[:2] == ["Supply Agreement", "1. Definitions"]
    assert new.locator("ul .added").all_inner_texts() == [
        "Shop means any outlet that the Customer runs."
    ]
    assert list(map(str.strip, new.locator("th").all_text_contents())) == [
        "Service",
        "Unit",
        "Price",
    ]
    assert new.locator("td .added").all_inner_texts() == ["Returns", "pallet", "$35"]
    assert not re.search("[#|]|--", "".join(new.all_text_contents()))


def test_a_phone_has_one_column_with_old_above_new(show, contract):
    tab = show(contract, **PHONE)
    old, new = (
        tab.locator(".side", has_text=text).bounding_box() for text in ("thirty", "30 days")
    )
    assert old["x"] == new["x"] and old["y"] + old["height"] <= new["y"] and old["width"] > 350
    assert tab.locator(".side:visible", has_text="Depot means").count() == 1
    assert tab.evaluate("document.documentElement.scrollWidth") == 390


def test_case_a_superscript_and_a_space_are_marked_and_kept(show, aligner):
    text = "They wrote to {}. All is well. It holds {} cells. We pay {} now. No more."
    tab = show(page(aligner.align(text.format("us", "10⁶", "5 %"), text.format("US", "106", "5%"))))
    tab.get_by_text("Changes only").click()
    marked = tab.locator("main :is(.form, .changed):visible").all_inner_texts()
    assert marked == ["us", "US", "10⁶", "106", "5 %", "5%"]
    assert tab.locator(".side p:visible").count() == 6


def test_next_and_previous_by_button_and_key(show, contract):
    tab = show(contract)
    total = int(tab.locator("#position").inner_text().removesuffix(" changes"))
    assert tab.locator(".count").inner_text().startswith(f"{total} changes: ")
    assert tab.locator(".unit[tabindex='0']").count() == total
    tab.get_by_label("Next change").click()
    for number in range(1, total + 1):
        assert tab.locator("#position").inner_text() == f"{number} of {total}"
        assert in_view(tab, tab.locator(".lit").first)
        tab.keyboard.press("n")
    tab.keyboard.press("n")
    assert lit(tab) == ["shall", "may"]
    tab.keyboard.press("p")
    tab.get_by_label("Previous change").click()
    assert tab.locator("#position").inner_text() == f"{total} of {total}"


@pytest.mark.parametrize("touch", [False, True])
def test_a_click_or_a_tap_holds_the_pair_until_escape(show, contract, touch):
    tab = show(contract, **(PHONE if touch else {}))
    getattr(unit(tab, "tell"), "tap" if touch else "click")()
    unit(tab, "shall").hover()
    assert lit(tab) == ["tell", "inform"]
    tab.keyboard.press("Escape")
    assert lit(tab) == [] and tab.locator("#tip").is_hidden()


def test_the_tooltip_stays_inside_and_uses_the_legends_words(show, contract):
    tab = show(contract, **PHONE)
    legend = tab.locator("#legend span").all_inner_texts()
    for node in tab.locator(".unit[tabindex='0']").all():
        node.evaluate("node => (node.scrollIntoView({block: 'end'}), node.focus())")
        assert in_view(tab, tab.locator("#tip"))
        assert tab.locator("#tip b").inner_text().split(" · ")[0] in legend


@pytest.mark.parametrize("control, leeway", [("Clauses", 1), ("Unfold all", 1), ("Redline", 120)])
def test_a_control_keeps_the_place(show, contract, control, leeway):
    tab = show(contract)
    heading = tab.locator("h4:visible", has_text="3. Charges").last
    heading.evaluate("node => scrollBy(0, node.getBoundingClientRect().top - 100)")
    before, button = heading.bounding_box()["y"], tab.get_by_text(control).bounding_box()
    tab.mouse.click(button["x"] + 5, button["y"] + 5)
    assert tab.evaluate("scrollY") > 500 and abs(heading.bounding_box()["y"] - before) <= leeway


def test_after_back_the_controls_and_the_content_agree(browser, contract, tmp_path):
    (tmp_path / "page.html").write_text(contract, "utf-8")
    tab = browser.new_page()
    tab.goto((tmp_path / "page.html").as_uri())
    tab.get_by_text("Clauses").click()
    tab.get_by_text("Changes only").click()
    tab.goto("about:blank")
    tab.go_back()
    assert tab.get_by_label("Clauses").is_checked() and tab.locator(".unit.phrase").count() > 0
    assert tab.get_by_label("Changes only").is_checked()
    assert tab.locator(".unchanged:visible").count() == 0
    tab.close()


def test_both_ends_of_a_move_are_marked_and_linked(show, contract):
    tab = show(contract, viewport={"width": 1000, "height": 260})
    ends = tab.locator("main .moved")
    assert ends.all_inner_texts() == [NOTICES, NOTICES]
    for here, there, name in ((ends.first, ends.last, "new"), (ends.last, ends.first, "old")):
        tab.locator(f".badge[aria-label='Move 1: go to its {name} place']").click()
        assert in_view(tab, there) and not in_view(tab, here)


def test_what_did_not_change_is_quiet_and_folded(show, contract):
    tab = show(contract)
    tints = "all => all.map(node => getComputedStyle(node).backgroundColor)"
    quiet = tab.locator(".unit, .kept:not(.moved, .meaning), .row.unchanged p")
    assert set(quiet.evaluate_all(tints)) == {"rgba(0, 0, 0, 0)"}
    folded = tab.get_by_text("Neither party is liable").first
    assert not folded.is_visible() and tab.get_by_text("3. Charges").last.is_visible()
    tab.locator(".fold", has_text="Neither party").get_by_role("button").click()
    assert folded.is_visible()


def test_print_is_a_whole_redline_without_controls(show, contract, alignment):
    tab = show(contract)
    tab.get_by_text("Changes only").click()
    tab.emulate_media(media="print")
    tab.locator(".redline").wait_for()
    assert tab.locator(":is(button, label, .columns):visible").count() == 0
    assert "The Carrier shall may deliver" in tab.locator(".redline").inner_text()
    assert tab.locator(".redline tr", has_text="Returns").locator("td").count() == 3
    tab.locator(".old").evaluate_all("all => all.forEach(node => node.remove())")
    words = re.compile(r"\w+").findall
    assert words(tab.locator(".redline").inner_text()) == words(alignment.target.text)


def test_a_paragraph_that_no_model_read_is_marked(show, aligner):
    old = read_versions([FILES / "old.md"])[0].text
    tab = show(page(aligner.align(old, old.replace(NOTICES, ""))))
    assert tab.locator("main .unit .dropped").all_inner_texts() == [NOTICES]
