"""The bundled weights, with the real BERT and the real checker."""

from pathlib import Path

import pytest
import srsly
from helpers import SOURCE, TARGET, pipeline

from benchmarks.gold.meaning_metrics import is_placed, says_the_same
from scripts.drafts import drafts_of
from spacy_phrasealign.meaning.case import Case
from spacy_phrasealign.meaning.kinds import MIRRORED

CASES = list(srsly.read_jsonl(Path(__file__).parent / "cases.jsonl"))
OLD = """The tenant shall pay the rent monthly. Pets are not allowed. The deposit is £900.
The landlord will repair the roof. Notices go to the agent."""
NEW = """The tenant shall pay the rent monthly. The deposit is £1,200.
The landlord will fix the roof. Notices go to the agent. The tenant waives all claims."""


def changes(alignment):
    return [
        (c.kind, c.source and c.source.text, c.target and c.target.text)
        for c in alignment.verdict.changes
    ]


@pytest.fixture(scope="module")
def checked(aligner, check):
    return list(aligner.align_pairs([(c["source"], c["target"]) for c in CASES], check=True))


def test_the_cases_checked(checked):
    wrong = [
        case
        for case, own in zip(CASES, checked, strict=True)
        if not (says_the_same(own) if case["same"] else is_placed(own, case["kind"], case["at"]))
    ]
    assert not wrong


def test_the_cases_unchecked(aligner):
    aligned = aligner.align_pairs((case["source"], case["target"]) for case in CASES)
    assert sum(says_the_same(own) == c["same"] for c, own in zip(CASES, aligned, strict=True)) >= 33


def test_what_holds_a_change_is_related_and_nothing_else_is(checked):
    for alignment in checked:
        verdict = alignment.verdict
        assert (verdict.same_meaning < 0.5) == bool(verdict.changes)
        assert 0 <= verdict.same_meaning <= verdict.supported <= 1
        sides = [[{*(s or ())} for s in (c.source, c.target)] for c in verdict.changes]
        for pair in [*alignment.pairs, *(edit for edit in alignment.edits() if edit.relation)]:
            old, new = {*pair.source}, {*pair.target}
            if any(a <= old and b <= new for a, b in sides):
                assert pair.relation == "related"
            if not any(a & old or b & new for a, b in sides):
                assert pair.relation != "related"


def test_swapping_the_texts_mirrors_the_verdict(aligner, checked):
    backwards = aligner.align_pairs([(c["target"], c["source"]) for c in CASES[::3]], check=True)
    for there, back in zip(checked[::3], backwards, strict=True):
        assert {(MIRRORED.get(k, k), b, a) for k, a, b in changes(back)} == set(changes(there))
        assert back.verdict.same_meaning == pytest.approx(there.verdict.same_meaning, abs=1e-3)


def test_both_aligners_check(either, check):
    alignment = either.align(
        "The carrier shall deliver within thirty days for $2,500,000.",
        "For 2.5 million dollars, the carrier may deliver within 30 days.",
        check=True,
    )
    assert changes(alignment) == [("modality", "shall", "may")]


@pytest.mark.parametrize(
    "source, target, expected",
    [
        ("All members may vote in March.", "In March, some members may vote.", "quantifier"),
        ("The bank must repay the firm.", "The firm may be repaid by the bank.", "modality"),
        ("Exports rose after the treaty.", "After the treaty, exports fell.", "opposite"),
        ("The diet may lower blood pressure.", "The diet lowers blood pressure.", "modality"),
    ],
)
def test_a_harmless_rewording_hides_no_change(aligner, check, source, target, expected):
    assert expected in [kind for kind, *_ in changes(check(source, target))]
    assert not says_the_same(aligner.align(source, target))


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_another_circumstance_is_a_change_without_the_check(aligner, preset):
    aligner = aligner if preset == "default" else pipeline(preset=preset)[1]
    for start, old, new, same in (
        ("The Borrower shall repay", "on demand", "at maturity", False),
        ("The Buyer shall pay", "on delivery", "in advance", False),
        ("The shares were sold", "at a loss", "in private", False),
        ("The Buyer shall pay", "on delivery", "upon delivery", True),
        ("The report is due", "in the autumn", "in the fall", True),
    ):
        assert says_the_same(aligner.align(f"{start} {old}.", f"{start} {new}.")) == same, new


def test_a_weaker_duty_is_a_change(check):
    source, target = (f"The Contractor shall use {own} efforts." for own in ("best", "reasonable"))
    assert changes(check(source, target)) == [("different", "best", "reasonable")]


def test_a_currencys_country_is_judged(aligner):
    (draft,) = drafts_of(
        aligner, list(aligner.nlp.pipe(["Pay 9 dollars.", "Pay 9 Canadian dollars."]))
    )
    (item,) = Case.of(draft).items
    assert "Canadian" in item.matching.sides[not draft.reversed].string(
        *item.suspect.extents[not draft.reversed]
    )


def test_a_document(check):
    assert changes(check(OLD, NEW)) == [
        ("dropped", "Pets are not allowed.", None),
        ("number", "£900", "£1,200"),
        ("added", None, "The tenant waives all claims."),
    ]


def test_unchanged_sentences_cost_nothing(aligner, check, monkeypatch):
    asked, read = [], aligner.checker.reader
    monkeypatch.setattr(aligner.checker, "reader", lambda own: asked.append(own) or read(own))
    assert check(OLD, OLD.replace("\n", " ")).verdict.supported == 1 and not asked
    assert changes(check(OLD, OLD.replace("will repair", "may repair"))) == [
        ("modality", "will", "may")
    ]
    assert check(OLD, OLD.replace("will repair", "may repair")).verdict.claims
    assert [own.claim for own in asked] == ["The landlord may repair the roof."]


def test_a_preset_without_a_head_is_checked_too(pooled, check):
    assert pooled.align(SOURCE, TARGET).verdict is None
    alignment = pooled.align("Prices rose in May.", "Prices fell in May.", check=True)
    assert changes(alignment) == [("opposite", "rose", "fell")]
