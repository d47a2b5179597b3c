"""The list: one entry for each clause, in the document's own terms."""

import random

import pytest

from spacy_phrasealign.render.review.entries import entries_of
from spacy_phrasealign.render.review.terminal import review_lines

LEASE = """# Lease

## 1. Rent

1.1 Amount. The tenant pays £900 a month. Payment is due within 28 days.

1.2 The tenant shall:

(a) keep the shop clean; and

(b) insure the shop for £5,000.

## 2. Keys

The Supplier keeps a key. The Supplier may enter by day.

## 3. Law

English law applies. The Supplier pays its own costs.
"""
FEES = (
    "# Fees\n\n| Plan | Setup | Monthly |\n|---|---|---|\n| Basic | $5 | $10 |\n| Pro | $9 | $40 |"
)


def shown(alignment):
    return "\n".join(line.plain for line in review_lines(alignment))


def outline(alignment):
    return [(entry.state, entry.place) for entry in entries_of(alignment)]


def test_a_clause_is_one_entry_under_its_number_with_its_units(check):
    new = LEASE.replace("£900", "£950").replace("28", "60").replace("5,000", "8,000")
    alignment = check(LEASE, new.replace("clean", "clean and safe"))
    assert outline(alignment) == [("changed", "1.1 Amount"), ("changed", "1. Rent › 1.2")]
    text = shown(alignment)
    assert "number: £900 -> £950\n    number: 28 days -> 60 days" in text
    assert "Payment is due within [!28 -> 60!] days." in text and "#" not in text


def test_a_new_section_is_one_entry_and_what_it_renumbers_is_cleared(check):
    section = "## 2. Pets\n\n2.1 No dogs are allowed.\n\n2.2 Cats cost £20 a year.\n\n## 3. Keys"
    alignment = check(LEASE, LEASE.replace("## 3.", "## 4.").replace("## 2. Keys", section))
    assert outline(alignment) == [("changed", "2. Pets"), ("cleared", "Renumbered, 2 times")]
    assert entries_of(alignment)[1].places == ["3. Keys (was 2)", "4. Law (was 3)"]
    assert "{+2.2 Cats cost £20 a year.+}" in shown(alignment)


def test_a_rename_is_one_entry_with_its_count(check):
    (entry,) = entries_of(check(LEASE, LEASE.replace("Supplier", "Landlord")))
    assert (entry.place, entry.times) == ('"Supplier" -> "Landlord", 3 times', 3)
    assert entry.places == ["2. Keys", "3. Law"] and len(entry.findings) == 3


def test_a_number_that_recurs_shows_each_of_its_sentences(check):
    old = "You pay in 30 days.\n\nWe deliver goods within 30 days.\n\nClaims lapse after 30 days."
    (entry,) = entries_of(check(old, old.replace("30", "60")))
    assert entry.times == len(entry.text) == 3


def test_changes_come_before_doubts_and_much_that_is_cleared_is_folded(check):
    old = "\n\n".join(f"{n}. We send {n}0 {what}." for n, what in enumerate("ABCDEF", 1))
    new = old.replace("60", "61").replace("10 A", "10 A (*)")
    for digits, word in (("20", "twenty"), ("30", "thirty"), ("40", "forty"), ("50", "fifty")):
        new = new.replace(digits, word)
    alignment = check(old + " It binds its Affiliates.", new + " It binds its affiliates.")
    states = [state for state, _ in outline(alignment)]
    assert states == sorted(states, key=["changed", "unsure", "cleared"].index)
    assert "Cleared as the same" in shown(alignment) and "forty" not in shown(alignment)


def test_a_row_is_named_by_its_first_cell_and_a_value_by_its_column(check):
    text = shown(alignment := check(FEES, FEES.replace("$40", "$45")))
    assert outline(alignment) == [("changed", "Fees › Pro")]
    assert "Monthly: $40 -> $45" in text and "Plan: Pro; Setup: $9; Monthly: [!$40 -> $45!]" in text


@pytest.mark.parametrize("step", [1, -1])
def test_a_column_or_a_whole_table_is_one_entry_without_markdown(check, step):
    wider = FEES.replace("Monthly |", "Monthly | Tax |").replace("---|\n", "---|---|\n")
    wider = wider.replace("$10 |", "$10 | 5% |").replace("$40 |", "$40 | 7% |")
    alignment = check(*(FEES, wider)[::step])
    assert outline(alignment) == [("changed", 'Fees › column "Tax"')]
    assert "5%" in shown(alignment) and "7%" in shown(alignment) and "|" not in shown(alignment)
    alignment = check(*(LEASE, LEASE + "\n" + FEES)[::step])
    assert outline(alignment) == [("changed", "Fees")]
    assert "$40" in shown(alignment) and not {"|", "#"} & set(shown(alignment))


def test_a_picture_is_named_and_its_fingerprint_is_not(check):
    text = shown(check(*(f"See it.\n\n⟦picture {letter * 12}⟧" for letter in "bc")))
    assert "picture, which cannot be read, differs" in text and "bbb" not in text


@pytest.mark.parametrize("seed", range(6))
def test_every_finding_is_in_one_entry_and_every_new_word_is_shown(check, seed):
    rng, blocks = random.Random(seed), (LEASE + "\n" + FEES).split("\n\n")
    old = "\n\n".join(blocks)
    blocks.insert(rng.randrange(len(blocks)), blocks.pop(rng.randrange(len(blocks))))
    for n in rng.sample(range(len(blocks)), 4):
        words = blocks[n].split(" ")
        first, second = sorted(rng.sample(range(len(words)), 2))
        words[first], words[second] = words[second], f"{words[first]} zebra{n}"
        blocks[n] = " ".join(words)
    alignment = check(old, "\n\n".join(blocks))
    entries = entries_of(alignment)
    assert sum(len(entry.findings) for entry in entries) == len(alignment.verdict.listed)
    text = "".join(run.new for entry in entries for runs in entry.text for run in runs)
    assert text.count("zebra") >= 4


@pytest.mark.parametrize(
    "old, new, expected",
    [
        (
            "Room   Guest   Nights\nLoft   Ida     2\nDen    Leo     3",
            "Room  Guest  Nights\nDen   Leo    4\nLoft  Ida    2",
            "Room: Den; Guest: Leo; Nights: [!3 -> 4!]",
        ),
        (FEES.replace("$9", "(90)"), FEES.replace("$9", "90"), "Setup: (90) -> 90"),
        ("| Flat | Rent |\n|-|-|\n| 4 | 50 |", "| Flat | Rent |\n|-|-|\n| 4 | 60 |", "\nFlat 4 ("),
        (
            LEASE.replace("£5,000.", "£5,000,\n\nif it is asked to."),
            LEASE.replace("£5,000.", "£5,000, if it is asked to."),
            '"if it is asked to." was after the list, and is within an item',
        ),
    ],
)
def test_an_entry_says_what_happened(check, old, new, expected):
    assert expected in shown(check(old, new))
