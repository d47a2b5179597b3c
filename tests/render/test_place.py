"""The reader's place on the page: controls keep it, and steps and links go where they say."""

from itertools import pairwise

import pytest
from playwright.sync_api import expect

from render.browsing import (
    checked,
    click,
    in_both_browsers,
    in_view,
    linked_alike,
    lit,
    middle,
    press_control,
    scroll_to,
    seen,
    window,
)
from spacy_phrasealign.render.html import notebook_frame, page

pytestmark = in_both_browsers


@pytest.fixture(scope="module")
def judged(hosting):
    return checked(hosting, ("number", "ten days", "five days"))


@pytest.fixture(scope="module")
def terms(judged):
    return page(judged)


def top(locator):
    return locator.bounding_box()["y"]


def link_to_the_audit(tab):
    return tab.locator(".summary a", has_text="five").first


def step_to(tab, words, key="n"):
    for _ in range(30):
        tab.keyboard.press(key)
        if words in "".join(lit(tab)):
            return
    pytest.fail(f"No step leads to {words!r}.")


def test_the_headers_controls_do_not_scroll_the_page(show, terms):
    tab = show(terms, **window(1280, 520))
    clause = seen(tab, "Planned maintenance")
    scroll_to(clause, 100)
    press_control(tab, "Changes only")
    assert tab.get_by_label("Changes only").is_checked() and abs(top(clause) - 100) < 20
    before = tab.evaluate("scrollY")
    tab.get_by_label("Previous change").focus()
    for key in ["Tab"] * 5 + ["Shift+Tab"] * 5:
        tab.keyboard.press(key)
        assert tab.locator("header :focus").count() == 1
        assert tab.evaluate("scrollY") == before


def test_after_a_click_on_a_control_the_arrow_keys_scroll(show, terms):
    tab = show(terms)
    press_control(tab, "Redline")
    tab.keyboard.press("ArrowDown")
    tab.wait_for_function("() => scrollY > 0")
    assert tab.get_by_label("Redline").is_checked()
    assert "of" not in tab.locator("#position").inner_text()
    tab.get_by_label("Redline").focus()
    tab.keyboard.press("ArrowLeft")
    tab.keyboard.press("ArrowRight")
    assert tab.get_by_label("Redline").is_checked() and tab.locator("header :focus").count() == 1


def test_the_other_layout_shows_the_same_place_of_an_unfolded_stretch(show, terms):
    tab = show(terms)
    tab.locator(".fold", has_text="Rack H3").get_by_role("button").click()
    scroll_to(seen(tab, "Rack H3"), 100)
    for layout in ("Redline", "Side by side"):
        press_control(tab, layout)
        assert abs(top(seen(tab, "Rack H3")) - 100) < 30


def test_unfold_all_and_the_layouts_keep_the_current_change(show, terms):
    tab = show(terms, **window(1280, 900))
    click(tab, link_to_the_audit(tab))
    step_to(tab, "975.00", "p")
    scroll_to(seen(tab, "975.00"), 700)  # so that the long fold is in the window, above it
    before, position = top(seen(tab, "975.00")), tab.locator("#position").inner_text()
    for control in ("Unfold all", "Redline", "Side by side"):
        press_control(tab, control)
        assert abs(top(seen(tab, "975.00")) - before) <= 3, control
        assert "975.00" in lit(tab)[-1] and tab.locator("#position").inner_text() == position
    assert seen(tab, "Rack H3").is_visible()


def test_a_short_redline_that_folds_a_heading_can_unfold_all(show, nlp):
    text = "It is {}.\n\n# The rest\n\nThree stay.\n\nFour stay."
    tab = show(page(linked_alike(*(nlp.make_doc(text.format(own)) for own in ("red", "blue")))))
    press_control(tab, "Redline")
    assert tab.locator(".redline").get_by_text("Four stay").is_hidden()
    press_control(tab, "Unfold all")
    assert tab.locator(".redline").get_by_text("Four stay").is_visible()


@pytest.mark.parametrize("layout", ["Side by side", "Redline"])
def test_a_change_in_a_clause_that_moved_down_is_shown_at_its_new_place(show, terms, layout):
    tab = show(terms, **window(1280, 520))
    press_control(tab, layout)
    link, five = link_to_the_audit(tab), seen(tab, "five")
    click(tab, link)
    assert in_view(tab, five) and not in_view(tab, link)
    tab.keyboard.press("n")
    tab.keyboard.press("p")
    assert in_view(tab, five)
    tab.evaluate("history.back()")
    expect(link).to_be_in_viewport()
    expect(link).to_be_focused()
    assert tab.get_by_label(layout).is_checked()


def test_steps_only_go_down_the_page(show, terms):
    tab, places = show(terms, **window(1280, 520)), []
    for _ in range(int(tab.locator("#position").inner_text().split()[0])):
        tab.keyboard.press("n")
        places.append(tab.evaluate("scrollY"))
    assert all(later > earlier - 30 for earlier, later in pairwise(places))


def test_a_link_and_back_work_in_a_notebooks_frame(show, judged):
    tab = show(f'{notebook_frame(judged)}<p style="height:2000px">')
    frame = tab.frame_locator("iframe")
    link = link_to_the_audit(frame)
    link.click()
    expect(seen(frame, "five")).to_be_in_viewport()
    expect(link).not_to_be_in_viewport()
    assert tab.evaluate("scrollY") == 0
    tab.evaluate("history.back()")
    expect(link).to_be_in_viewport()


def test_a_reload_keeps_what_was_unfolded_in_the_redline(show, terms):
    tab = show(terms)
    press_control(tab, "Redline")
    tab.locator(".redline .fold", has_text="Rack H3").get_by_role("button").click()
    tab.reload()
    assert tab.locator(".redline").get_by_text("Rack H3").is_visible()


def test_a_renumbered_clause_that_moved_up_has_a_mark_at_either_place(show, terms):
    tab = show(terms, **window(1280, 260))
    press_control(tab, "Redline")
    new, old = tab.locator(".passage", has_text="legal costs").all()
    assert old.inner_text().startswith("11. Each party")
    for here, there in ((new, old), (old, new)):
        assert here.locator(".badge").count() == 1
        here.locator(".badge").click()
        assert in_view(tab, there) and not in_view(tab, here)


def test_hovering_works_after_a_link_and_after_a_step(show, terms):
    tab = show(terms)
    click(tab, link_to_the_audit(tab))
    for _ in range(2):
        reached = lit(tab)
        tab.mouse.move(*middle(seen(tab, "1,450,000.00")))
        assert [text.lstrip("$") for text in lit(tab)] == ["1,250,000.00", "1,450,000.00"]
        assert tab.locator("#tip").is_visible()
        tab.mouse.move(3, 300)
        assert lit(tab) == reached != [] and tab.locator("#tip").is_hidden()
        tab.keyboard.press("n")


def test_enter_presses_a_step_button_again_and_again(show, terms):
    tab = show(terms)
    tab.get_by_label("Next change").focus()
    for key in ("Enter", "Enter", "Space", "Enter"):
        tab.keyboard.press(key)
    assert tab.locator("#position").inner_text().startswith("4 of ")


def test_the_narrowest_phone_does_not_scroll_sideways(show, terms):
    tab = show(terms, **window(320, 568))
    for layout in ("Side by side", "Redline"):
        press_control(tab, layout)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 320


def test_on_a_phone_held_sideways_the_header_scrolls_away(show, terms):
    tab = show(terms, **window(740, 360))
    assert tab.locator("header").bounding_box()["height"] < 120
    step_to(tab, "60")
    header = tab.locator("header").bounding_box()
    assert header["y"] + header["height"] <= 0 and in_view(tab, tab.get_by_label("Next change"))
