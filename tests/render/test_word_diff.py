"""The marks, on links that are given, so that no model decides what is tested."""

import re

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_phrasealign import Alignment
from spacy_phrasealign.render.marks import count_line, marks_of
from spacy_phrasealign.render.view_data import view_data
from spacy_phrasealign.render.word_diff import word_diff

NLP = spacy.blank("en")


def aligned(old, new):
    """Each word is linked to the first free one that is the same."""
    source, target = NLP(old), NLP(new)
    words = Alignment.from_links(source, target, []).texts
    free, links = dict(words[1].folded), []
    for i, word in words[0].folded.items():
        if (j := next((j for j in free if free[j] == word), None)) is not None:
            links.append((i, j))
            del free[j]
    return Alignment.from_links(source, target, links)


@pytest.mark.parametrize(
    "old, new, expected",
    [
        ("Pay the Company now", "Pay the company now", "Pay the [~Company -> company~] now"),
        ("About 10⁶ cells", "About 106 cells", "About [~10⁶ -> 106~] cells"),
        ("Pay 5 % now", "Pay 5% now", "Pay [~5 % -> 5%~] now"),
        ("Pay 5 euros", "Pay 5\xa0euros", "Pay [~5 euros -> 5\\xa0euros~]"),
        ("Firms pay", "Large firms pay", "{+Large+} firms pay"),
        ("we pay the\nfirm now", "we pay\nthe firm now", "we pay\nthe firm now"),
        ("| a | b |", "| a   | b   |", "| a   | b   |"),
        ("One.\nTwo!\nThree?", "One.\nThree?", "One.\n[-Two!-]\nThree?"),
        ("One.\n\nTwo!", "Two!", "[-One.-]\n\nTwo!"),
        ("One.\n\nTwo!", "One.", "One.\n\n[-Two!-]"),
        ("One.\n\nSo two!", "One.\n\ntwo!", "One.\n\n[-So-] two!"),
    ],
)
def test_marks(old, new, expected):
    assert word_diff(aligned(old, new)).plain == expected


def test_words_dropped_inside_a_move_are_printed_once():
    old = "Ships carry very cheap coal! Trains run late on most winter days here."
    new = "Trains run late on most winter days here. Ships carry coal!"
    alignment = aligned(old, new)
    assert word_diff(alignment).plain == (
        "[>1 Ships carry coal!>] Trains run late on most winter days here. "
        "{<1 Ships carry [-very cheap-] coal!<}"
    )
    assert count_line(marks_of(alignment)) == "2 changes: 1 dropped, 1 moved."


def test_context_counts_the_lines_of_the_new_text():
    lines = [f"w{n}" for n in range(1, 21)]
    new = [*lines[:2], *lines[4:14], "fresh", *lines[14:]]
    alignment = aligned("\n".join(lines), "\n".join(new))
    assert word_diff(alignment, 1).plain.split("\n") == [
        *("@@ line 2 @@", "w2", "[-w3", "w4-]", "w5"),
        *("@@ line 12 @@", "w14", "{+fresh+}", "w15"),
    ]
    assert word_diff(alignment, 0).plain == "@@ line 3 @@\n[-w3\nw4-]\n@@ line 13 @@\n{+fresh+}"
    assert word_diff(aligned("same", "same"), 3).plain == ""


WORDS = st.sampled_from("cats dogs run eat fish the of . , | # 1.".split())
TEXTS = st.lists(st.tuples(WORDS, st.sampled_from([" ", " ", "\n", "\n\n"])), max_size=14).map(
    lambda parts: "".join(map("".join, parts))
)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_every_word_is_shown_once(old, new):
    alignment = aligned(old, new)
    marked = word_diff(alignment).plain
    present = re.sub(
        r"(?s)\[-.*?-\]|\[>.*?>\]|\[[~?!].*? -> |[~?!]\]|\{\+|\+\}|\{<\d+|<\}", " ", marked
    )
    assert "".join(present.split()) == "".join(new.split())
    dropped = " ".join(re.findall(r"(?s)\[-(.*?)-\]", marked))
    assert sorted(dropped.split()) == sorted(
        word
        for edit in alignment.edits()
        if edit.op == "delete"
        for word in edit.source.text.split()
    )
    data = view_data(alignment)
    for side, lines in enumerate(data["lines"]):
        rows = [data["groups"][n]["lines"][side] for n, sides in data["rows"] if side in sides]
        assert sorted(n for row in rows for n in row) == list(range(len(lines)))
