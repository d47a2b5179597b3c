"""What the tests of the page share."""

import io
from difflib import SequenceMatcher

import pdfplumber
import pytest
from helpers import find

from spacy_phrasealign import Alignment
from spacy_phrasealign.alignment.rows import Chances, Difference, Parts

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def checked(alignment, *changes):
    """With a verdict of these (kind, old words, new words), whatever the checker would say."""

    def tokens(doc, text):
        return (find(doc, text).start, find(doc, text).end) if text else (0, 0)

    differences = [
        Difference((tokens(alignment.source, old), tokens(alignment.target, new)), kind, 0.9)
        for kind, old, new in changes
    ]
    parts = alignment.texts, alignment.index.pairs, alignment.index.links
    chances = Chances(0.1 if changes else 0.9, 0.9)
    return Alignment(Parts(*parts, differences=differences, chances=chances))


def linked_alike(source, target):
    """Two Docs with their equal words linked, whatever a model would say."""
    words = [[token for token in doc if not token.is_space] for doc in (source, target)]
    matcher = SequenceMatcher(None, *([token.text for token in own] for own in words), False)
    links = [
        (words[0][a + n].i, words[1][b + n].i)
        for a, b, size in matcher.get_matching_blocks()
        for n in range(size)
    ]
    return Alignment.from_links(source, target, links)


def window(width, height=700):
    return {"viewport": {"width": width, "height": height}}


def lit(tab):
    return tab.locator(".unit.lit").all_text_contents()


def in_view(tab, locator):
    box, window = locator.bounding_box(), tab.viewport_size
    return all(
        0 <= box[start] <= window[size] - box[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def unit(tab, text):
    return tab.locator(".unit").get_by_text(text, exact=True)


def seen(tab, text):
    """The last place where this text shows, which side by side is in the new version."""
    return tab.locator(".layout").get_by_text(text).locator("visible=true").last


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click(tab, locator):
    """As a hand does. A locator's own click first scrolls, which would hide a jump."""
    tab.mouse.click(*middle(locator))


def press_control(tab, name):
    click(tab, tab.locator("header").get_by_text(name, exact=True))


def scroll_to(locator, top):
    locator.evaluate("(node, top) => scrollBy(0, node.getBoundingClientRect().top - top)", top)


def printed(tab):
    """For each page on paper, its words with their places."""
    # Playwright hands Firefox inches, where it expects centimetres.
    scale = 2.54 if tab.context.browser.browser_type.name == "firefox" else 1
    paper = tab.pdf(width=f"{210 * scale}mm", height=f"{297 * scale}mm")
    with pdfplumber.open(io.BytesIO(paper)) as pdf:
        return [page.extract_words(x_tolerance=1) for page in pdf.pages]
