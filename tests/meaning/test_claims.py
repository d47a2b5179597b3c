"""`Verdict.claims`, with the real reader and the bundled weights."""

import json
import pickle

import pytest
import srsly
import torch
from spacy.tokens import DocBin

from spacy_phrasealign import Alignment
from spacy_phrasealign.errors import FormatError
from spacy_phrasealign.networks.encoding import deberta
from spacy_phrasealign.networks.encoding.reader import Question, Reader
from spacy_phrasealign.text.notation import marked, unread

FILLER = " ".join(f"Stall {n} of the fair sold {n + 20} jars of honey." for n in range(150))
SOURCE = (
    "The council met on Monday. After a long debate, it approved a new library in the old town. "
    "Building starts in May, and will cost 4 million euros."
)
SUMMARY = (
    "Here is a summary:\n\nThe council approved a library. Building will cost 9 million euros."
)


def plain(alignment):
    return [
        (c.span.text, c.supported, [s.text for s in c.evidence], [s.text for s in c.unsupported])
        for c in alignment.verdict.claims
    ]


@pytest.fixture(scope="module")
def summarised(check):
    return check(SOURCE, SUMMARY)


def test_each_sentence_has_its_chance_evidence_and_failing_words(summarised):
    lead_in, true, false = plain(summarised)
    assert lead_in == ("Here is a summary:", 1, [], [])
    assert true[1] > 0.5 and "new library" in " ".join(true[2]) and not true[3]
    assert false[1] < 0.5 and "4 million" in false[2][0] and false[3] == ["9 million"]
    assert summarised.verdict.supported <= false[1]


def test_claims_survive_storage(summarised, aligner):
    data = DocBin(store_user_data=True, docs=[summarised.target]).to_bytes()
    (doc,) = DocBin().from_bytes(data).get_docs(aligner.vocab)
    stored = json.loads(json.dumps(summarised.to_json()))
    from_json = Alignment.from_json(stored, aligner.vocab)
    for copy in (from_json, doc._.alignment, pickle.loads(pickle.dumps(summarised))):
        assert plain(copy) == plain(summarised)
    stored["verdict"]["claims"][1]["evidence"][0]["end"] = 999
    with pytest.raises(FormatError, match="a claim lies outside"):
        Alignment.from_json(stored, aligner.vocab)
    del stored["verdict"]["claims"]  # as in version 3
    assert Alignment.from_json(stored, aligner.vocab).verdict.claims == []


def test_claims_are_read_once_and_only_when_asked_for(aligner, check, monkeypatch):
    asked, read = [], aligner.checker.reader
    monkeypatch.setattr(aligner.checker, "reader", lambda own: asked.append(own) or read(own))
    alignment = check(SOURCE, "Building will cost 9 million euros.")
    assert alignment.verdict.listed and repr(alignment.verdict) and alignment._repr_html_()
    assert alignment.pairs and alignment.edits() and not asked
    stored = alignment.to_json()["verdict"]
    assert stored["supported"] == alignment.verdict.supported < 0.5 and stored["claims"]
    assert len(asked) == 1


def test_claims_are_stored_though_a_doc_was_retokenized_first(check):
    expected, alignment = (check("The old mayor won.", "The old mayor lost.") for _ in range(2))
    for doc in (alignment.source, alignment.target):
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[:3])
    assert alignment.to_json()["verdict"] == expected.to_json()["verdict"]


def test_a_run_of_characters_is_not_read_but_compared(aligner, check, monkeypatch):
    asked, read = [], aligner.checker.reader
    monkeypatch.setattr(aligner.checker, "reader", lambda own: asked.append(own) or read(own))
    key = "x7q" * 700
    source = f"The key is {key}a, and the door is red."
    assert plain(check(source, "The door is red."))[0][1] > 0.5
    (claim,) = plain(check(source, f"The key is {key}b."))
    assert claim[1] < 0.5 and f"{key}b" in claim[3][-1]
    assert max(len(own.passage + own.claim) for own in asked) < 200


@pytest.mark.parametrize(
    "target, is_backed",
    [
        ("The bridge is more than 400 metres long.", True),
        ("The bridge is more than 500 metres long.", False),
        ("The bridge is more than 400 metres high.", False),
    ],
)
def test_a_bound_follows_from_a_value(check, target, is_backed):
    assert (check("The bridge is 412 metres long.", target).verdict.supported > 0.5) == is_backed


def test_a_long_source_is_not_encoded_whole(check):
    source = f"{FILLER} In the evening, the mayor opened the new bridge over the river."
    alignment = check(source, "The mayor opened a bridge.")
    assert len(alignment.texts[0].vectors) < 20 and alignment.links
    assert alignment.verdict.same_meaning < 0.5 < alignment.verdict.supported


def test_an_error_at_the_end_of_a_very_long_sentence_is_found(check):
    listing = "The shop sells " + ", ".join(["red apples", "green pears", "ripe plums"] * 16)
    (claim,) = plain(check(f"{listing} and tea.", f"{listing} and stolen guns."))
    assert claim[1] < 0.5 and "guns" in claim[3][-1]


def test_what_nothing_could_read_is_not_backed(check):
    picture = unread("picture", b"a chart")
    assert plain(check(f"Sales rose. {picture}", picture))[0][1] > 0.5
    assert plain(check("Sales rose, as the picture shows.", f"Sales rose {picture}."))[0][1] < 0.5
    assert plain(check("", "Sales rose."))[0][1:] == (0, [], ["Sales rose"])


def test_what_the_source_struck_out_backs_nothing(check):
    struck = marked("struck out", "Dogs are fine. Parking is free. So is tea.")
    assert check(f"The flat is small. {struck}", "Parking is free.").verdict.supported < 0.5


def test_a_row_under_other_columns_is_not_backed(check):
    table = "| Plan | {} | {} |\n|---|---|---|\n| Basic | 5 | 20 |\n| Pro | 9 | 90 |"
    assert (
        check(table.format("Seats", "Price"), table.format("Price", "Seats")).verdict.supported
        < 0.5
    )


def test_a_used_reader_is_saved_with_the_component(aligner, check, monkeypatch):
    question = Question("Ann won the race.", "Ann won.", [(0, 3)])
    expected = aligner.checker.reader(question).logits
    files = srsly.msgpack_loads(aligner.to_bytes(exclude=["encoder", "checker"]))
    monkeypatch.delattr(Reader, "_downloaded")
    (loaded := Reader()).from_bytes(files["reader.bin"])
    assert loaded(question).logits.equal(expected)


def test_the_reader_refuses_what_is_too_long_or_damaged(aligner, check):
    assert aligner.checker.reader(Question("x1 " * 2000, "It is.", [(0, 2)])) is None
    (reader := Reader()).from_bytes(b"nonsense")
    with pytest.raises(FormatError, match="reader.bin"):
        reader(Question("It is.", "It is.", []))


def test_our_deberta_answers_as_transformers_does(aligner, check):
    tokenizer, stock = aligner.checker.model()
    ours = deberta.Deberta(stock.config.to_dict(), stock.state_dict(), stock.device)
    # The longer one is past the distances that it tells apart.
    rows = [tokenizer(SOURCE * repeats, SUMMARY)["input_ids"] for repeats in (1, 5)]
    with torch.no_grad():
        *_, last = ours.states(rows)
        for ids, own in zip(rows, last.split(list(map(len, rows))), strict=True):
            assert torch.allclose(ours.logits(own), stock(torch.tensor([ids])).logits[0], atol=1e-3)


BAGGAGE = "You may bring:\n- Books\n- Food\n\nYou may not bring:\n- Knives\n- Fireworks"
SHOPS = "# Leeds\n\nThe shop opens at {}.\n\n# York\n\nThe shop opens at {}."
ANSWERS = "Is lunch included? {}. Can I park there? {}."
STOCK = "| Item | Ordered | Delivered |\n|---|---|---|\n| Chairs | 70 | 45 |\n| Desks | 12 | 9 |"


@pytest.mark.parametrize(
    "source, true, false",
    [
        (BAGGAGE, "You may bring:\n- Food", "You may bring:\n- Knives"),
        (SHOPS.format(8, 9), "# York\n\nThe shop opens at 9.", SHOPS.format(9, 8)),
        (ANSWERS.format("Yes", "No"), "Can I park there? No.", ANSWERS.format("No", "Yes")),
        ("Lunch is included in the price.", "Lunch is included.", "Is lunch included? No."),
        (
            "The ticket includes lunch and a map. It does not include parking.",
            "The ticket includes:\n- Lunch\n- A map",
            "The ticket includes:\n- Lunch\n- Parking",
        ),
        ("☐ Sign the form\n\n☒ Pay the fee", "☒ Pay the fee", "☒ Sign the form\n\n☐ Pay the fee"),
        (STOCK, "45 chairs were delivered.", "70 chairs were delivered."),
    ],
)
def test_words_are_backed_only_with_what_they_hang_on(check, source, true, false):
    assert check(source, true).verdict.supported > 0.5 > check(source, false).verdict.supported


def test_the_rule_of_a_table_is_no_claim_and_no_evidence(check):
    claims = plain(check(STOCK, STOCK.replace("45", "46") + "\n\nTwelve desks were ordered."))
    assert claims[1] == ("|---|---|---|", 1.0, [], [])
    assert not any("---" in evidence for claim in claims for evidence in claim[2])
