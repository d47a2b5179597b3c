"""Edits as a reviewer reads them, from the real models."""

import json
import random
import textwrap
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pytest
from helpers import CORPORA, ROOT, needs_corpora

from benchmarks.gold.revision_metrics import (
    Tally,
    connected,
    edit_ranges,
    left_alone,
    tally_edits,
    tally_sentences,
)
from benchmarks.gold.revisions import Revision, align_revisions, read_arxivedits, read_plaba
from benchmarks.gold.versions import Versions
from scripts.edits import train_edits
from spacy_phrasealign import Alignment
from spacy_phrasealign.alignment.editing.lattice import Lattice
from spacy_phrasealign.alignment.editing.matching import Units
from spacy_phrasealign.alignment.editing.terms import TermPair
from spacy_phrasealign.alignment.edits import flat_edits
from spacy_phrasealign.corpora.formats import read_pairs

CASES = list(map(json.loads, Path(__file__).with_name("review.jsonl").read_text().splitlines()))
PROSE = (
    "The tenant keeps the flat in a well-kept state and pays the rent on the first day of each "
    "month. The landlord carries out all structural repairs within a reasonable time. Either "
    "party may end this agreement by written notice."
)
BROKEN = textwrap.fill(PROSE, 70).replace("structural", "struc-\ntural")
LINES = [
    "- Item {n} costs {m} dollars",
    "2024-01-01 12:00:{n:02} INFO request {n} done in {m} ms",
    "| part {n} | {m} |",
    "{n},widget,{m},in stock",
]


def changes(alignment):
    return [
        [edit.op, edit.source and edit.source.text, edit.target and edit.target.text]
        for edit in alignment.edits()
        if edit.op != "keep" or edit.moved
    ]


def rows(alignment, step=1):
    def place(span):
        return (span.start, span.end) if span else ()

    return sorted(
        ([place(edit.source), place(edit.target)][::step], edit.moved, str(edit.relation))
        for edit in alignment.edits()
    )


@pytest.fixture(scope="module")
def rewordings(aligner):
    """Single pairs, and texts of several whose sentences changed places."""
    gold, rng = read_pairs(ROOT / "assets" / "sample-train.txt"), random.Random(0)
    pairs = [(" ".join(pair.source.words), " ".join(pair.target.words)) for pair in gold]
    for _ in range(8):
        old, new = zip(*rng.sample(pairs[: len(gold)], 4), strict=True)
        pairs.append((" ".join(old), " ".join(rng.sample(new, 3))))
    return list(aligner.align_pairs(pairs))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_review_cases(aligner, case):
    assert changes(aligner.align(case["old"], case["new"])) == case["edits"]


@pytest.mark.parametrize(
    "old, new, expected",
    [
        ("We measured cell size.", "We measured the cell size.", [["insert", None, "the"]]),
        (
            "This follows from Proposition 2 above.",
            "This follows from Corollary 1 above.",
            [["replace", "Proposition 2", "Corollary 1"]],
        ),
        ("They sold it to the US.", "They sold it to the us.", [["replace", "US", "us"]]),
    ],
)
def test_borders(aligner, old, new, expected):
    assert changes(aligner.align(old, new)) == expected


@pytest.mark.parametrize("pattern", LINES)
def test_whole_lines_give_no_more_edits_than_a_line_diff(aligner, pattern):
    rng = random.Random(pattern)
    for _ in range(12):
        pool = [pattern.format(n=n, m=n * 7 % 11) for n in range(40)]
        old, spare = pool[:30], pool[30:]
        new = list(old)
        for _ in range(rng.randint(1, 4)):
            step, place = rng.choice(["delete", "insert", "move"]), rng.randrange(len(new))
            line = spare.pop() if step == "insert" else new.pop(place)
            if step != "delete":
                new.insert(rng.randrange(len(new)), line)
        opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        allowed = sum((a < b) + (c < d) for tag, a, b, c, d in opcodes if tag != "equal")
        assert len(changes(aligner.align("\n".join(old), "\n".join(new)))) <= allowed, new


def test_rewrapping_and_hyphenation_change_nothing(either):
    for new in (textwrap.fill(PROSE, 45), BROKEN, PROSE.replace("well-", "well-\n")):
        alignment = either.align(PROSE, new)
        assert changes(alignment) == []
        assert "related" not in {pair.relation for pair in alignment.pairs}
    assert changes(either.align(PROSE, BROKEN.replace("all", "no"))) == [["replace", "all", "no"]]


def test_hyphenation_changes_no_meaning(check):
    assert check(PROSE, BROKEN).verdict.same_meaning == 1
    found = check(PROSE, BROKEN.replace("all", "no")).verdict.changes
    assert [change.target.text for change in found] == ["no"]


def test_renumbering_changes_no_meaning(check):
    items = ["Rent is due monthly.", "Pets are not allowed.", "Notice must be in writing."]
    old, new = (
        "\n".join(f"{n}. {item}" for n, item in enumerate(own, 1)) for own in (items, items[1:])
    )
    found = check(old, new).verdict.changes
    assert [(change.kind, change.source.text) for change in found] == [
        ("dropped", "1. Rent is due monthly.")
    ]


@pytest.mark.parametrize(
    "line, old, new",
    [
        ("{} mg once a day.", "2.5", "7.5"),
        ("{} million people came.", "1.5", "2.5"),
        ("{} GET /index", "10.0.0.1", "10.0.0.2"),
    ],
)
def test_a_value_that_opens_a_line_is_no_items_number(check, line, old, new):
    texts = (f"1. Notes\n\n2. More notes\n\n{line.format(value)}" for value in (old, new))
    assert [change.kind for change in check(*texts).verdict.changes] == ["number"]


def test_a_move_carries_content(aligner):
    old, new = "On Monday, the board met in Rome.", "The board met in Rome, on Monday."
    moved = [edit.source.text for edit in aligner.align(old, new).edits() if edit.moved]
    assert any("Monday" in text for text in moved)
    old, new = "The board met, and voted for the plan.", "The board met and voted, for the plan."
    assert not any(edit.moved for edit in aligner.align(old, new).edits())


def test_swapping_the_texts_mirrors_the_edits(aligner, rewordings):
    swapped = aligner.align_pairs(((a.target, a.source) for a in rewordings), annotate=False)
    for alignment, mirror in zip(rewordings, swapped, strict=True):
        assert rows(alignment) == rows(mirror, -1)


def test_edits_agree_with_links_and_with_what_is_unaligned(rewordings):
    for alignment in rewordings:
        edits, (source, target) = alignment.edits(), alignment.texts
        dropped = [edit.source for edit in edits if edit.op == "delete"]
        added = sorted(edit.target for edit in edits if edit.op == "insert")
        assert (dropped, added) == (alignment.unaligned_source, alignment.unaligned_target)
        left, right = ({token.i for span in own for token in span} for own in (dropped, added))
        content = [
            (i, j) for i, j in alignment.links if source.is_content(i) and target.is_content(j)
        ]
        paired = [(i, j) for i, j in content if i not in left and j not in right]
        # Only the far part of a link to scattered words is left out: "walked", "went ... on foot".
        assert all(any(i == a or j == b for a, b in paired) for i, j in content)


def test_the_lattices_best_path_is_the_best_of_all(rewordings):
    rng, compared = np.random.default_rng(0), 0
    for alignment in rewordings:
        lattice = Lattice.of_all(Units(TermPair(alignment.relations)))
        if len(lattice.steps) < 150:
            scores, totals = rng.normal(size=len(lattice.edits)), {0: [0.0]}
            for start, end, edits in lattice.steps:
                gain = scores[list(edits)].sum()
                totals.setdefault(end, []).extend(total + gain for total in totals[start])
            best = sum(scores[lattice.edits.index(edit)] for edit in lattice.best(scores))
            assert best == pytest.approx(max(totals[lattice.last]))
            compared += 1
    assert compared > 3


def test_the_network_learns_either_way_to_draw_borders(nlp):
    old, new = "We saw big dogs today".split(), "We saw the large dogs today".split()
    docs = (nlp.make_doc(" ".join(words)) for words in (old, new))
    alignment = Alignment.from_links(*docs, [(0, 0), (1, 1), (2, 3), (3, 4), (4, 5)])
    ways = [{((2, 3), (2, 4))}, {((0, 0), (2, 3)), ((2, 3), (3, 4))}]
    for gold in ways:
        scorer = train_edits([alignment] * 32, [Revision(old, new, [gold])] * 32).scorer()
        assert edit_ranges(flat_edits(alignment.relations, scorer)) == gold


def test_revisions_are_aligned_on_their_own_tokens(aligner):
    old, new = ["We", "can't", "go"], ["We", "cannot", "go"]
    (alignment,) = align_revisions(aligner, [Revision(old, new, [])])
    assert [[t.text for t in doc] for doc in (alignment.source, alignment.target)] == [old, new]


def test_metrics(nlp):
    one, two = ((0, 1), (0, 1)), ((2, 3), (0, 0))
    assert tally_edits({one}, [{two}, {one, two}]) == Tally(1, 1, 2)
    docs = map(nlp.make_doc, ("Cats purr. Dogs bark. Tea cools.", "Cats purr. Tea cools."))
    alignment = Alignment.from_links(*docs, [(0, 0), (1, 1), (3, 3), (4, 4)])
    source, target = ["Cats purr. ", "Dogs bark. ", "Tea cools."], ["Cats purr. ", "Tea cools."]
    gold = Versions(source, target, {(0, 0), (2, 1)})
    found = connected(alignment, gold)
    assert tally_sentences(found, gold) == Tally(1, 2, 2) and left_alone(found, gold) == [False]
    assert tally_sentences(found, gold, identical=False) == Tally(0, 1, 0)


@needs_corpora
def test_the_corpora_have_their_published_sizes():
    assert len(read_arxivedits(CORPORA / "arxivedits/train.json")) == 600
    assert len(read_plaba(CORPORA / "plaba/data.json")) == 499
