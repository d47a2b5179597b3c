"""Sections, references, tables and indents: what no sentence shows by itself."""

import textwrap

import pytest

from spacy_phrasealign.render.marks import count_line, marks_of

TERMS = "## {}. Parking\n\nThe club has two spaces.\n\n## {}. Keys\n\nMembers keep their keys safe."
BREACH = "\n\n## {}. Breach\n\nA breach of {} ends the membership."
GUESTS = "## 1. Guests\n\nVisitors sign the book at the door.\n\n"
PRICES = "| Plan | Seats | Fee |\n|---|---|---|\n| Basic | 5 | 10 |\n| Pro | 50 | 90 |"
LEDGER = "item\tdebit\tcredit\nrent\t500\t\nfood\t20\t"
COLUMNS = "Item    Debit    Credit\nRent    500\nFood    20"
STEPS = "{}. Back up the data.\n{}. Stop the server.\n{}. Delete the data."


def listed(alignment):
    return [
        (c.kind + "?" * (c.score < 0.5), c.source and c.source.text, c.target and c.target.text)
        for c in alignment.verdict.listed
    ]


def club(first, reference):
    return TERMS.format(first, first + 1) + BREACH.format(first + 2, reference)


@pytest.mark.parametrize(
    "old, new",
    [
        (club(1, "section 2"), club(4, "section 5")),
        (club(1, "Sections 1 and 2"), club(2, "Sections 2 and 3")),
        (club(1, "§§ 1–2"), club(2, "§§ 2–3")),
        (club(1, "section 2 of the Clubs Act"), club(4, "section 2 of the Clubs Act")),
        (STEPS.format(1, 2, 3), STEPS.format(4, 5, 6)),
        (STEPS.format(1, 2, 3), STEPS.format("a", "b", "c")),
        (
            "Article I\n\nWe sell.\n\nArticle II\n\nYou pay, as Article I says.",
            "Article III\n\nWe sell.\n\nArticle IV\n\nYou pay, as Article III says.",
        ),
        (STEPS.format("A", "B", "C"), STEPS.format("A", "B", "C").replace("\n", " ", 1)),
        ("# Included\n\n- Linen\n- Towels", "# Included\n\n- Towels\n- Linen"),
        (
            "# A\n\nWe sell pens.\n\n# B\n\nYou pay cash.",
            "# B\n\nYou pay cash.\n\n# A\n\nWe sell pens.",
        ),
        ("# Terms\n\n## Sale\n\nWe sell pens.", "## Terms\n\n### Sale\n\nWe sell pens."),
        (PRICES, "| Plan | Fee | Seats |\n|---|---|---|\n| Pro | 90 | 50 |\n| Basic | 10 | 5 |"),
        (PRICES, PRICES.replace("|---|---|---|", "| :--- | ---: | ---: |")),
        ("Take 1-2 tablets.\n\nThen rest.", "Take 1-\n2 tablets.\n\nThen rest."),
        ("Take 1–2 tablets.\n\nThen rest.", "Take 1–\n2 tablets.\n\nThen rest."),
        (
            "Bob wrote:\n\n    We sell pens.\n\n    You pay.",
            "Bob wrote:\n\nWe sell pens.\n\nYou pay.",
        ),
    ],
)
def test_what_changes_no_meaning(check, old, new):
    assert listed(check(old, new)) == []


@pytest.mark.parametrize(
    "old, new, expected",
    [
        (club(1, "section 2"), club(1, "section 1"), ("reference", "2", "1")),
        (club(1, "section 2"), club(2, "section 2"), ("reference", "2", "2")),
        (club(1, "section 2"), club(4, "section 2"), ("reference", "2", "2")),
        (
            club(1, "section 2 of the Clubs Act"),
            club(4, "section 5 of the Clubs Act"),
            ("number", "2", "5"),
        ),
        (
            "# Free\n\n- Linen\n- Transfers\n\n# Paid\n\n- Parking",
            "# Free\n\n- Linen\n\n# Paid\n\n- Parking\n- Transfers",
            ("placement?", "Transfers", "Transfers"),
        ),
        (
            "# Free\n\n- Linen\n- Transfers\n\n# Paid\n\n- Parking",
            "# Free\n\n- Linen\n\n# Paid\n\n- Transfers\n- Parking",
            ("placement?", "Transfers", "Transfers"),
        ),
        (
            "You may:\n\n- park\n- smoke\n\nYou may not:\n\n- camp",
            "You may:\n\n- park\n\nYou may not:\n\n- camp\n- smoke",
            ("placement?", "smoke", "smoke"),
        ),
        (
            "- Fruit\n  - Apples\n- Nuts",
            "- Fruit\n  - Apples\n  - Nuts",
            ("placement?", "Nuts", "Nuts"),
        ),
        (
            "1. Free. Linen is given. Meals are served.\n\n2. Paid. Cars are parked.",
            "1. Free. Linen is given.\n\n2. Paid. Cars are parked. Meals are served.",
            ("placement?", "Meals are served.", "Meals are served."),
        ),
        (
            "users:\n  guest:\n    admin: true",
            "users:\n  guest:\n  admin: true",
            ("placement?", "admin: true", "admin: true"),
        ),
        (
            "```\nif a:\n    b()\n    c()\n```",
            "```\nif a:\n    b()\nc()\n```",
            ("placement", "c()", "c()"),
        ),
        (LEDGER, LEDGER.replace("500\t", "\t500"), ("placement", "500", "500")),
        (
            COLUMNS.replace("500", "500      7"),
            COLUMNS.replace("500", "7        7"),
            ("number", "500", "7"),
        ),
        (COLUMNS, COLUMNS.replace("500", "         500"), ("placement", "500", "500")),
        (
            PRICES,
            "| Plan | Seats | Tax | Fee |\n|---|---|---|---|\n| Basic | 5 | 1 | 10 |\n"
            "| Pro | 50 | 9 | 90 |",
            ("added", None, "Tax"),
        ),
        (
            "| # | Item |\n|---|---|\n| 1 | Pens |\n| 2 | Ink |",
            "| # | Item |\n|---|---|\n| 1 | Clips |\n| 2 | Pens |\n| 3 | Ink |",
            ("added", None, "| 1 | Clips |"),
        ),
        (
            "Prices\n\n4.50 Coffee\n3.20 Tea",
            "Prices\n\n9.50 Coffee\n3.20 Tea",
            ("number", "4.50", "9.50"),
        ),
        (
            "The loss was:\n\n(500) in May\n(20) in June",
            "The loss was:\n\n(900) in May\n(20) in June",
            ("number", "500", "900"),
        ),
        (
            "We sell. The fee is waived.",
            "We sell. ⟦struck out: The fee is waived.⟧",
            ("dropped", "The fee is waived.", "The fee is waived."),
        ),
        ("It is ⟦hidden: not⟧ due.", "It is not due.", ("added", "not", "not")),
        (
            "The fee is price * quantity.",
            "The fee is price / quantity.",
            ("different?", "price * quantity", "price / quantity"),
        ),
        (
            "It binds its Affiliates.",
            "It binds its affiliates.",
            ("different?", "Affiliates", "affiliates"),
        ),
        (
            "See ⟦picture bcdfghjklmnp⟧.",
            "See ⟦picture pnmlkjhgfdcb⟧.",
            ("different?", "bcdfghjklmnp", "pnmlkjhgfdcb"),
        ),
    ],
)
def test_one_difference_and_its_place(check, old, new, expected):
    assert listed(check(old, new)) == [expected]
    kind, before, after = expected
    mirrored = {"added": "dropped", "dropped": "added"}.get(kind, kind)
    assert listed(check(new, old)) == [(mirrored, after, before)] or before == after == "2"


@pytest.mark.parametrize(
    "old, new, kind",
    [
        (
            STEPS.format(1, 2, 3),
            "1. Delete the data.\n2. Back up the data.\n3. Stop the server.",
            "placement?",
        ),
        (
            "Landlord\n\nAnn Lee\n\nTenant\n\nBob Ray",
            "Landlord\n\nBob Ray\n\nTenant\n\nAnn Lee",
            "placement?",
        ),
        (
            "| Year | Rent |\n|---|---|\n| 1 | 500 |\n| 2 | 600 |",
            "| Year | Rent |\n|---|---|\n| 1 | 600 |\n| 2 | 500 |",
            "number",
        ),
        (PRICES, PRICES.replace("Seats | Fee", "Fee | Seats"), "number"),
        ("The sum is (a + b) * c.", "The sum is a + (b * c).", "different?"),
        ("```\nx = f(a, b)\n```", "```\nx = f(a.b)\n```", "different?"),
        ("It binds us. The fee is waived.", "It binds us. ~~The fee is waived.~~", "different?"),
        ("Read the terms (#fees).", "Read the terms (#charges).", "different?"),
    ],
)
def test_what_is_never_cleared(check, old, new, kind):
    assert kind in {own for own, *_ in listed(check(old, new))}


@pytest.mark.parametrize("width", [45, 200])
def test_rewrapping_a_plain_contract_moves_nothing(aligner, width):
    old = (
        "1. Duties\n---------\n\n   A. Keep the notices.  Do not\n      hide them.\n"
        "   B. Name the authors.\n   C. Give the date.\n\n2. Law\n------\n\n   Ours applies."
    )
    new = "\n\n".join(textwrap.fill(" ".join(own.split()), width) for own in old.split("\n\n"))
    assert count_line(marks_of(aligner.align(old, new))) == "No changes."


@pytest.mark.parametrize("title, expected", [("Lease", []), ("Procedure", ["placement?"])])
def test_the_clauses_of_a_contract_may_change_their_order(check, title, expected):
    duties = [
        f"The tenant shall mend the {own}."
        for own in "roof door gate wall path lamp sink pump".split()
    ]
    old, new = (
        f"# {title}\n\n" + "\n\n".join(f"{n}. {own}" for n, own in enumerate(clauses, 1))
        for clauses in (duties, duties[1:] + duties[:1])
    )
    assert [kind for kind, *_ in listed(check(old, new))] == expected


def test_a_reference_follows_its_section_past_a_new_one(check):
    found = listed(check(club(1, "section 2"), GUESTS + club(2, "section 3")))
    assert {kind for kind, *_ in found} == {"added"}


def test_a_reference_to_a_nested_item_is_traced_by_its_whole_number(check):
    text = "1. Sale\n   1. We sell.\n{}2. Law\n   1. Section 1.{} survives."
    old = text.format("   2. You pay cash.\n", 2)
    more = "   2. Goods are sent by rail.\n   3. You pay cash.\n"
    assert [kind for kind, *_ in listed(check(old, text.format(more, 3)))] == ["added"]
    assert ("reference", "1.2", "1.2") in listed(check(old, text.format(more, 2)))


@pytest.mark.parametrize(
    "sentence, is_doubted",
    [
        ("He must insure the van.", True),
        ("The bank must repay him.", True),
        ("This Agreement is binding.", False),
        ("The bank pays if it can.", False),
    ],
)
def test_a_pronoun_after_an_inserted_sentence(check, sentence, is_doubted):
    first, inserted = "The owner keeps the keys.", "A driver may be hired for long trips."
    found = listed(check(f"{first} {sentence}", f"{first} {inserted} {sentence}"))
    assert [kind for kind, *_ in found] == ["added", *["reference?"] * is_doubted]


def test_cells_are_edits_of_their_own_and_a_new_column_relates_its_rows(aligner):
    old = "| Field | April | May |\n|---|---|---|\n| South | 7.3 | 8.4 |"
    alignment = aligner.align(old, old.replace("7.3 | 8.4", "6.9 | 7.3"))
    edits = [(e.source.text, e.target.text) for e in alignment.edits() if e.op != "keep"]
    assert edits == [("7.3", "6.9"), ("8.4", "7.3")]
    wider = "| Field | April | Tax | May |\n|---|---|---|---|\n| South | 7.3 | 1 | 8.4 |"
    alignment = aligner.align(old, wider)
    assert alignment.project(alignment.sentences[-1][0][0]).relation == "related"


BANS = "Members must not:\n\n{} smoke indoors; or\n\n{} bring dogs,{}without asking the warden."
SHIFTS = "| Day | Name |\n|---|---|\n| Monday | Ida |\n| | {} |\n| Friday | Leo |\n| | {} |"
GOODS = "The refund is for {}.\n\n| No | Goods |\n|---|---|\n| 1 | {} |\n| 2 | {} |\n| 3 | Ink |"
RULES = "| Rule | Port |\n|---|---|\n| {} | 25 |\n| {} | 25 |\n| log | 80 |"
RATES = "| Room | {} |\n|---|---|\n| Loft | {} |\n| Den | 7 |"
JAM = "# {}\n\n- Wash the plums.\n- {}.\n- {}."
SOUP = "Peel the beets. Then boil them. {}. {}."


@pytest.mark.parametrize(
    "text, old, new",
    [
        (BANS, ("(a)", "(b)", "\n\n"), ("(a)", "(b)", " ")),
        (BANS, ("1.", "2.", " "), ("1.", "2.", "\n\n")),
        (SHIFTS, ("Max", "Eva"), ("Eva", "Max")),
        (GOODS, ("item 2", "Pens", "Paper"), ("item 2", "Paper", "Pens")),
        (GOODS, ("row 1", "Pens", "Paper"), ("row 1", "Paper", "Pens")),
        (RULES, ("allow", "deny"), ("deny", "allow")),
        (RATES, ("Class", "***"), ("Class", "*")),
        (RATES, ("Version", "3.10"), ("Version", "3.1")),
        (JAM, ("Method", "Add sugar", "Boil hard"), ("Method", "Boil hard", "Add sugar")),
        (SOUP, ("Drain the pot", "Add the salt"), ("Add the salt", "Drain the pot")),
        ("Parking is free.{}\n\n* On Sundays.", ("",), ("*",)),
        ("A lesson costs $30{}\n\n* On Sundays.", ("*",), ("",)),
        ("{} and {} own 70% and 30% respectively.", ("Ida", "Leo"), ("Leo", "Ida")),
        ("Debts are paid in this order: {}, tax, {}.", ("rent", "wages"), ("wages", "rent")),
        ("The club shall expel members{} who have not paid.", ("",), (",",)),
        ("Guests may {}swim in the lake in July{}.", ("only ", ""), ("", " only")),
        ("Is tea free? {}. Is cake free? {}.", ("Yes", "No"), ("No", "Yes")),
        ("Who cooks?\n\n{} does.\n\nWho drives?\n\n{} does.", ("Ida", "Leo"), ("Leo", "Ida")),
        ("Each party shall bear {} costs.", ("the",), ("its",)),
        ("The warden may open the {} lockers.", ("member's",), ("members'",)),
    ],
)
def test_a_small_shift_is_not_cleared(check, text, old, new):
    assert listed(check(text.format(*old), text.format(*new)))


@pytest.mark.parametrize(
    "text, old, new",
    [
        (BANS, ("(a)", "(b)", "\n"), ("(a)", "(b)", " ")),
        (GOODS, ("item 2", "Pens", "Paper"), ("item 1", "Paper", "Pens")),
        (RATES, ("Price", "3.10"), ("Price", "3.1")),
        (
            JAM,
            ("Chores", "Feed the cat", "Mow the lawn"),
            ("Chores", "Mow the lawn", "Feed the cat"),
        ),
        ("Parking is {}.\n\nSo is tea.", ("free",), ("*free*",)),
    ],
)
def test_what_only_looks_like_such_a_shift(check, text, old, new):
    assert listed(check(text.format(*old), text.format(*new))) == []


def test_rows_are_told_apart_by_several_cells(check):
    rows = "| Drink | Size | Price |\n|---|---|---|\n| Tea | {} | {} |\n| Tea | {} | {} |"
    found = check(rows.format("Small", 2, "Large", 3), rows.format("Large", 2, "Small", 4))
    assert sorted(listed(found)) == [("number", "2", "4"), ("number", "3", "2")]
