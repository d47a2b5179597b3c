"""The page, in headless Chromium."""

import spacy
from helpers import SOURCE, TARGET, needs_sm

from spacy_phrasealign import Alignment
from spacy_phrasealign.render.html import page


def lit(tab):
    return tab.locator(".unit.lit").all_text_contents()


def style(tab, selector, name, pseudo=None):
    script = "(node, [name, pseudo]) => getComputedStyle(node, pseudo)[name]"
    return tab.locator(selector).evaluate_all(
        f"(all, x) => all.map(n => ({script})(n, x))", [name, pseudo]
    )


def test_hover_and_focus_light_the_partner_in_the_same_colour(show, aligner):
    tab = show(page(aligner.align(SOURCE, TARGET)))
    tab.locator(".unit", has_text="developed").hover()
    assert lit(tab) == ["developed", "created"]
    assert len(set(style(tab, ".lit > span", "backgroundColor"))) == 1
    assert tab.locator("#tip b").text_content().startswith("reworded · score ")
    tab.locator(".unit", has_text="teamwork").last.focus()
    assert lit(tab) == ["teamwork", "teamwork"] and "moved" in tab.locator("#tip").text_content()


def test_every_level_shows_the_whole_texts_in_larger_phrases(show, aligner):
    tab, counts = show(page(aligner.align(SOURCE, TARGET))), []
    for level in ("Words", "Phrases", "Long phrases", "Clauses"):
        tab.get_by_text(level, exact=True).click()
        assert tab.locator(".side p").all_text_contents() == [SOURCE, TARGET]
        counts.append(tab.locator(".unit").count())
    assert counts == sorted(counts, reverse=True) and counts[0] > counts[1] > counts[3] == 2


def test_the_trees_open_with_their_links(show, aligner):
    alignment = aligner.align(SOURCE, TARGET)
    tab = show(page(alignment))
    tab.get_by_text("Trees", exact=True).click()
    assert tab.locator("svg .link").count() == len(alignment.links)
    tab.locator("svg .word", has_text="developed").hover()
    assert tab.locator("svg g.lit").all_text_contents() == ["developed", "created"]


def test_changes_differ_without_colour(show, aligner):
    texts = "On Monday the firm bought 5 old trucks.", "The firm purchased 7 trucks on Monday too."
    tab = show(page(aligner.align(*texts)))
    marks = ("textDecorationLine", "textDecorationStyle", "fontStyle")
    kinds = ("kept:not(.moved)", "reworded", "changed", "moved", "added", "dropped")
    looks = {tuple(style(tab, f"main .{kind}", mark)[0] for mark in marks) for kind in kinds}
    assert len(looks) == len(kinds)


def test_text_stays_text(show, aligner):
    text = "See </script><script>alert(1)</script> <!-- </noscript><img src=x> $title \x1b[2J now."
    alignment = aligner.align(text, text)
    tab = show(page(alignment, text, (text, text)))
    tab.get_by_text("Trees", exact=True).first.click()
    shown = text.replace("\x1b", "\\x1b")
    assert tab.locator("h1, .names .side").all_text_contents() == [shown] * 3
    assert "".join(tab.locator(".side:first-child p").all_text_contents()) == shown
    assert tab.locator("img").count() == 0


def test_a_notebook_shows_it_in_a_frame(show, aligner):
    tab = show(aligner.align('We "bought" it.', "We purchased it.")._repr_html_())
    assert tab.frame_locator("iframe").locator(".side p").first.text_content() == 'We "bought" it.'


def test_a_long_document_has_a_row_for_each_sentence_and_a_filter(show, nlp):
    source, target = (
        nlp.make_doc(" ".join(f"Room {n} is {word if n == 250 else 'free'}." for n in range(300)))
        for word in ("shut", "closed")
    )
    tab = show(page(Alignment.from_links(source, target, [(i, i) for i in range(len(source))])))
    assert tab.locator(".row:not(.names)").count() == 300
    tab.get_by_text("Changes only").click()
    assert tab.locator(".side p:visible").all_inner_texts() == [
        "Room 250 is shut.",
        "Room 250 is closed.",
    ]


def test_empty_texts(show, aligner):
    tab = show(page(aligner.align("", "New.")))
    tab.get_by_text("Trees", exact=True).click()
    assert tab.locator("main .added").all_text_contents() == ["New."]


@needs_sm
def test_the_joint_aligners_arcs_are_drawn_and_light_together(show):
    joint = spacy.load("en_core_web_sm").add_pipe("joint_aligner")
    alignment = joint.align("We bought a plant in Leeds.", "We purchased a factory in Leeds.")
    tab = show(page(alignment))
    tab.get_by_text("Trees", exact=True).click()
    words = [token.text for token in (*alignment.source, *alignment.target)]
    assert tab.locator("svg .word").all_text_contents() == words
    assert tab.locator("svg .arc.paired").count() == 2 * len(alignment.arcs) > 0
    tab.locator(".arc text", has_text="dobj").first.hover()
    assert tab.locator(".arc.lit").all_text_contents() == ["dobj", "dobj"]


def test_a_change_of_markup_alone_is_shown_in_both_layouts(show, nlp):
    source, target = nlp.make_doc("\u200b Hello\n\n- Terms"), nlp.make_doc("Hello\n\nTerms")
    tab = show(page(Alignment.from_links(source, target, [(1, 0), (4, 2)])))
    assert tab.locator(".columns .dropped").last.inner_text() == "-"
    tab.get_by_text("Redline").click()
    assert tab.locator(".redline .dropped").last.inner_text() == "-"
