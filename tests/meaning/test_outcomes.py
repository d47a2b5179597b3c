"""Changed, unsure or cleared: a doubt is never called the same."""

import pickle
import random
from pathlib import Path

import pytest
import spacy
import srsly
import torch
from helpers import ROOT, pipeline
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from benchmarks.gold.meaning_metrics import is_cleared
from spacy_phrasealign import Alignment
from spacy_phrasealign.alignment.rows import Chances, Difference, Parts
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.networks.encoding.checker import Checker
from spacy_phrasealign.render.marks import headline
from spacy_phrasealign.render.word_diff import word_diff

VERDICTS = list(srsly.read_jsonl(Path(__file__).parent / "verdicts.jsonl"))
CLAUSE = (
    "If the Licensee passes the Software to a reseller, agent or other intermediary for onward "
    "supply, the Licensee shall ensure that the intermediary is bound in writing by these terms, "
    "will keep records of each copy for as long as it is in use, and may inspect them on notice"
)


def listed(alignment):
    return [(str(own.source or ""), str(own.target or "")) for own in alignment.verdict.listed]


def whole(alignment):
    return alignment.relations.of([text.extent for text in alignment.texts])


@pytest.fixture(scope="module")
def doubtful(aligner):
    """A doubt and a change, whatever the weights say."""
    found = aligner.align("We may close the old account.", "We may suspend the new account.")
    differences = [
        Difference(((2, 3), (2, 3)), "different", 0.3),
        Difference(((4, 5), (4, 5)), "opposite", 0.9),
    ]
    chances = Chances(0.1, 0.1)
    return Alignment(Parts(found.texts, [], found.index.links, (), None, differences, chances))


def test_a_whole_is_as_bad_as_its_worst_part(doubtful):
    relations = [doubtful.relations.of([(0, end)] * 2) for end in (2, 3, 5)]
    assert relations == ["identical", "unsure", "related"]


def test_doubts_are_shown(doubtful):
    assert headline(doubtful.verdict) == "The meaning changed in 1 place, and may have in 1 more."
    assert word_diff(doubtful).plain == "We may [?close -> suspend?] the [!old -> new!] account."


def test_doubts_survive_storage(doubtful, nlp):
    data = doubtful.to_json()
    assert [own["target"]["text"] for own in data["verdict"]["doubts"]] == ["suspend"]
    for copy in (Alignment.from_json(data, nlp.vocab), pickle.loads(pickle.dumps(doubtful))):
        assert listed(copy) == [("old", "new"), ("close", "suspend")]
        assert [own.score for own in copy.verdict.doubts] == [0.3]


def test_an_unsure_relation_survives_a_docbin(pooled):
    alignment = pooled.align("We may close it.", "We may suspend it.")
    data = DocBin(store_user_data=True, docs=[alignment.target]).to_bytes()
    (doc,) = DocBin().from_bytes(data).get_docs(pooled.vocab)
    assert whole(doc._.alignment) == "unsure"


@pytest.mark.parametrize(
    "source, target",
    [
        ("The firm is based in the US.", "The firm is based in the UK."),
        ("She was born in Nigeria.", "She was born in Niger."),
        ("Austria signed the treaty.", "Australia signed the treaty."),
        ("We store and index your files.", "We store, sell and index your files."),
        ("He left the room.", "He quickly left the room."),
        ("The list is not complete.", "The list is complete."),
        ("Take it if the value is ≥5.", "Take it if the value is ≤5."),
    ],
)
def test_what_no_head_may_clear_unread(aligner, monkeypatch, source, target):
    relation = aligner.model.relation
    monkeypatch.setattr(relation, "logits", lambda items: torch.full((len(items),), -20.0))
    assert whole(aligner.align(source, target)) == "unsure"
    assert whole(aligner.align("They fixed the roof.", "They mended the roof.")) == "paraphrase"


def test_without_a_head_only_values_settle(pooled):
    for target, relation in (
        ("We pay within thirty days.", "paraphrase"),
        ("We pay within 60 days.", "related"),
        ("We settle within 30 days.", "unsure"),
    ):
        assert whole(pooled.align("We pay within 30 days.", target)) == relation


def test_bare_links_are_not_judged(nlp):
    source, target = nlp.make_doc("Prices rose"), nlp.make_doc("Prices fell")
    alignment = Alignment.from_links(source, target, [(0, 0), (1, 1)])
    assert [edit.relation for edit in alignment.edits()] == ["identical", "unsure"]


def test_the_verdict_cases(check):
    def holds(case):
        verdict = check(case["source"], case["target"]).verdict
        return not verdict.changes if case["want"] == "same" else bool(verdict.listed)

    assert len(VERDICTS) == 12 and sum(map(holds, VERDICTS)) >= 11


def test_a_harmless_edit_is_cleared(check):
    for source, target in (
        ("We will send you a email.", "We will send you an email."),
        ("You must notify us prior to the sale.", "You must notify us before the sale."),
        ("The results shows a clear trend.", "The results show a clear trend."),
    ):
        assert is_cleared(check(source, target)), target


def test_one_change_hides_no_other(check):
    source = "The agency may copy and translate the report."
    target = "The agency may copy, publish and translate the report, provided that it pays a fee."
    found = [new for _, new in listed(check(source, target))]
    assert any("publish" in own for own in found) and any("fee" in own for own in found)


def test_a_bare_negation_is_listed_whatever_the_judge_says(aligner, check, monkeypatch):
    def clears_all(texts, _):
        return [torch.zeros(sum(map(len, own.words)), 2) for own in texts]

    monkeypatch.setattr(aligner.checker, "judge", clears_all)
    assert is_cleared(check(CLAUSE, CLAUSE.replace("keep", "hold")))
    for verb in ("shall", "is", "will", "may"):
        denied = CLAUSE.replace(f" {verb} ", f" {verb} not ", 1)
        assert listed(check(CLAUSE, denied)) == [("", "not")]
        assert listed(check(denied, CLAUSE)) == [("not", "")]


@pytest.mark.parametrize("old, new", [("Contractor", "Subcontractor"), ("👍", "👎"), ("≥", "≤")])
def test_another_name_or_sign_is_not_cleared(check, old, new):
    assert not is_cleared(check(f"The {old} is liable.", f"The {new} is liable."))


def test_a_long_passage_is_read_to_its_end(aligner, check, monkeypatch):
    rng, words = random.Random(0), CLAUSE.replace(",", "").split()
    start = ", and ".join(" ".join(rng.sample(words, 12)) for _ in range(30))
    seen, judge = [], aligner.checker.judge
    monkeypatch.setattr(aligner.checker, "judge", lambda x, t: seen.extend(x) or judge(x, t))
    found = check(f"{start}, and the buyer pays.", f"{start}, and the seller pays.")
    assert listed(found) == [("buyer", "seller")]
    assert len(seen) == 1 and len(seen[0].words[0]) < 200


def test_what_the_judge_cannot_read_is_not_cleared(check):
    assert not is_cleared(check("Sign it 𓀀 today.", "Sign it 𓀁 today."))
    assert not is_cleared(check(f"Use the key {'a' * 2000}b.", f"Use the key {'a' * 2000}c."))


def test_a_copy_of_the_default_checker_is_tuned_too(aligner, check, monkeypatch):
    texts = "We may close the account.", "We may suspend the account."
    expected, copy = check(*texts).verdict.same_meaning, Checker("another name")
    copy._loaded = aligner.checker.model()
    monkeypatch.setattr(aligner, "checker", copy)
    assert check(*texts).verdict.same_meaning == expected


def test_the_check_keeps_to_what_was_taught(aligner, check):
    nlp, taught = pipeline()
    taught.checker = aligner.checker
    docs = [pair.to_doc(nlp.vocab) for pair in read_pairs(ROOT / "assets" / "terms-train.txt")]
    examples = [Example(Doc(nlp.vocab, [token.text for token in doc]), doc) for doc in docs]
    config = spacy.util.load_config(ROOT / "configs" / "finetune.cfg")["training"]
    optimizer = spacy.registry.resolve({"optimizer": config["optimizer"]})["optimizer"]
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    taught.model.relation.load(taught.model.relation.dump())
    differ = "Keep the guarantees.", "Keep the warranties."
    agree = "Ask the supplier.", "Ask the contractor."
    assert check(*agree).verdict.listed
    assert whole(taught.align(*differ)) == "related"
    assert taught.align(*differ, check=True).verdict.changes
    assert is_cleared(taught.align(*agree, check=True))
