"""Which sentences correspond, by the real models."""

import random

import pytest
import spacy
from helpers import needs_sm, pipeline

from spacy_phrasealign import Alignment

CLAUSES = [
    "The Hirer shall collect the vehicle from the depot before noon.",
    "The Owner shall keep the vehicle insured against theft and fire.",
    "The Hirer may cancel this Agreement on 3 May 2031 by giving two weeks' notice.",
    "The Hirer shall pay a cleaning fee of £90 a month from 1 June 2030.",
    "The Owner shall replace worn tyres at its own cost.",
    "The Hirer shall not take the vehicle abroad.",
    "The Hirer shall report any accident to the Owner within one day.",
    "Scots law governs this Agreement.",
]


def changes(alignment):
    return [
        (edit.op, *(span and span.text for span in (edit.source, edit.target)))
        for edit in alignment.edits()
        if edit.op != "keep" or edit.moved
    ]


def groups(alignment):
    return [[[span.text for span in side] for side in group] for group in alignment.sentences]


@pytest.mark.parametrize("lost, gained", [(2, 3), (0, 5), (1, 4), (6, 3), (5, 6)])
@pytest.mark.parametrize("around", [1, 6])
def test_unrelated_clauses_in_one_place_stay_apart(either, lost, gained, around):
    kept = [own for n, own in enumerate(CLAUSES) if n not in (lost, gained)][:around]
    old, new = (" ".join([*kept[:1], CLAUSES[n], *kept[1:]]) for n in (lost, gained))
    alignment = either.align(old, new)
    assert changes(alignment) == [
        ("delete", CLAUSES[lost], None),
        ("insert", None, CLAUSES[gained]),
    ]
    assert groups(alignment) == [[[own], [own]] for own in kept]


def test_the_verdict_judges_only_what_corresponds(check):
    old, new = (" ".join([CLAUSES[0], CLAUSES[n], CLAUSES[7]]) for n in (2, 3))
    found = [(c.kind, (c.source or c.target).text) for c in check(old, new).verdict.changes]
    assert sorted(found) == [("added", CLAUSES[3]), ("dropped", CLAUSES[2])]


@pytest.mark.parametrize(
    "number, revised",
    [
        (5, "The vehicle must not be taken out of the country by the Hirer."),
        (6, "Any crash must be notified to the Owner by the Hirer within 24 hours."),
        (7, "French law governs this Agreement, and the courts of Paris decide all disputes."),
        (3, "The Hirer shall pay a parking fee of £120 a year from 9 July 2032."),
    ],
)
def test_a_reworded_clause_is_a_version_of_the_old_one(either, number, revised):
    old = " ".join(CLAUSES)
    alignment = either.align(old, old.replace(CLAUSES[number], revised))
    assert groups(alignment)[number] == [[CLAUSES[number]], [revised]]


@pytest.mark.parametrize(
    "old, new",
    [
        ("Price: 100", "Price: 250"),
        ("| Basic | $10 |", "| Basic | $15 |"),
        ("Due in May.", "Due in June."),
    ],
)
def test_a_short_line_with_another_value_is_a_version(aligner, old, new):
    found = changes(
        aligner.align(*(f"Terms of hire\n\n{line}\n\nSign below." for line in (old, new)))
    )
    assert [edit[0] for edit in found] == ["replace"]


def test_two_single_sentences_are_a_pair_because_they_were_given_as_one(aligner):
    assert groups(aligner.align(CLAUSES[2], CLAUSES[3])) == [[[CLAUSES[2]], [CLAUSES[3]]]]


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
@pytest.mark.parametrize("line", ["Unit {} was checked and found in order.", "All is well."])
def test_dropping_one_of_many_alike_is_one_delete(aligner, line, gap):
    lines = [line.format(n) for n in range(30)]
    for n in (0, 13, 29):
        found = changes(aligner.align(gap.join(lines), gap.join(lines[:n] + lines[n + 1 :])))
        assert found == [("delete", lines[n], None)]


@pytest.mark.parametrize("gap", [" ", "\n\n"])
@pytest.mark.parametrize("seed", range(3))
def test_four_moved_sentences_are_four_moves(aligner, gap, seed):
    old = [f"Gate {n} opens at {n + 5} and takes {3 * n} cars." for n in range(32)] + CLAUSES
    rng = random.Random(seed)
    rng.shuffle(old)
    moved, new = [old[n] for n in (2, 12, 22, 32)], list(old)
    for own, place in zip(moved, (28, 38, 8, 18), strict=True):
        new.remove(own)
        new.insert(new.index(old[place]), own)
    found = changes(aligner.align(gap.join(old), gap.join(new)))
    assert found == [("keep", own, own) for own in moved]


def test_the_groups_are_stored_and_not_worked_out_again(aligner):
    data = aligner.align(" ".join(CLAUSES[:3]), " ".join(CLAUSES[1:4])).to_json()
    assert data["sentences"] == [[[1], [0]], [[2], [1]]]
    loaded = Alignment.from_json(data | {"sentences": [[[0, 1], [2]]]}, aligner.vocab)
    assert groups(loaded) == [[CLAUSES[:2], CLAUSES[3:4]]]


@needs_sm
def test_a_parsers_sentence_ends_with_its_block():

    aligner = spacy.load("en_core_web_sm").add_pipe("phrase_aligner", config={"preset": "fast"})
    old = "Opening hours\n\nWe open at nine.\n\n- Bread costs 3 euros\n- Cake costs 5 euros"
    assert [len(own) for own in aligner.align(old, old.replace("5", "6")).sentences] == [2] * 4


@pytest.mark.parametrize("preset", ["fast", "pooled"])
def test_other_presets_decide_alike(preset):
    old = " ".join(CLAUSES[:3] + CLAUSES[4:])
    new = old.replace(CLAUSES[2], CLAUSES[3]).replace("replace worn", "change old")
    found = groups(pipeline(preset=preset)[1].align(old, new))
    assert [left for left, _ in found] == [[own] for own in CLAUSES[:2] + CLAUSES[4:]]


def test_a_single_sentence_is_paired_with_the_whole_other_text(aligner):
    old = "Mercer built the bridge in Perth. A flood swept most of it away in 1814."
    alignment = aligner.align(old, "Mercer died in 1814.")
    linked = {alignment.source[i].text for i, _ in alignment.links}
    assert linked >= {"Mercer", "1814"}


def test_a_brief_passage_that_is_reworded_throughout_corresponds(aligner):
    old, new = "I was worn out. I went to bed.", "I felt exhausted. So I turned in."
    assert [tuple(map(len, group)) for group in groups(aligner.align(old, new))] == [(1, 1)] * 2
