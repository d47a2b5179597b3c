import csv
import json
import pickle

import pytest
import spacy
from helpers import find, summary
from spacy.tokens import Doc, DocBin, Span
from typer.testing import CliRunner

from spacy_phrasealign import Alignment
from spacy_phrasealign.cli import app
from spacy_phrasealign.cli.choice import Choice
from spacy_phrasealign.errors import ModelError, NotEnglishWarning
from spacy_phrasealign.text.vocabs import vocab_for

ENGLISH = "en: The European Parliament approved the new budget yesterday."
GERMAN = "de: Gestern hat das Europäische Parlament den neuen Haushalt gebilligt."


def carried(alignment, text):
    span = find(alignment.source, text)._.aligned_span
    return span and span.text


@pytest.mark.parametrize(
    "translation, parliament, budget",
    [
        (GERMAN, "Europäische Parlament", "Haushalt"),
        (
            "ru: Вчера Европейский парламент утвердил новый бюджет.",
            "Европейский парламент",
            "бюджет",
        ),
        ("zh: 欧洲议会昨天批准了新预算。", "欧洲议会", "预算"),
        ("ar: وافق البرلمان الأوروبي على الميزانية الجديدة أمس.", "البرلمان الأوروبي", "الميزانية"),
    ],
)
def test_spans_are_carried_and_swapping_mirrors(across, translation, parliament, budget):
    alignment = across(ENGLISH, translation)
    assert carried(alignment, "European Parliament") == parliament
    assert carried(alignment, "budget") == budget
    pairs, links = summary(across(translation, ENGLISH))
    assert sorted((j, i) for i, j in links) == alignment.links
    assert sorted((c, d, a, b, r) for a, b, c, d, r in pairs) == sorted(summary(alignment)[0])


def test_a_distant_language_is_linked_throughout(multilingual):
    words = "納入 後 の トラブル が 続き 、 計画 は 大幅 に 遅れ た 。".split()
    japanese = Doc(vocab_for("ja", multilingual.vocab), words, [False] * len(words))
    alignment = multilingual.align(
        "The plan fell far behind as problems continued after delivery.", japanese
    )
    found = [carried(alignment, word) for word in ("plan", "problems", "delivery", "continued")]
    assert found == ["計画", "トラブル", "納入", "続き"]


def test_unrelated_sentences_get_no_links(across):
    assert not across("en: Glaciers carve deep valleys.", GERMAN).links


def test_the_same_string_is_not_the_same_word(across):
    alignment = across("en: The hotel in Berlin is warm.", "nl: Het hotel in Berlin is warm.")
    words = {p.source.text: p.relation for p in alignment.pairs if len(p.source) == 1}
    assert (words["hotel"], words["Berlin"]) == ("unsure", "identical")
    assert {edit.source.text for edit in alignment.edits() if edit.op == "keep"} <= {"Berlin", "."}
    assert (
        carried(across("en: They will die soon.", "de: Die Leute sterben bald."), "die")
        == "sterben"
    )


@pytest.mark.parametrize(
    "english, german, kinds",
    [
        ("1,234.5 euros", "1.234,5 Euro", []),
        ("1.234 euros", "1.234 Euro", ["number"]),
        ("$2,500,000", "2,5 Millionen US-Dollar", []),
        ("5 mg", "5 g", ["unit"]),
    ],
)
def test_values_are_read_by_each_sides_conventions(across, english, german, kinds):
    alignment = across(f"en: We need {english} today.", f"de: Wir brauchen heute {german}.")
    assert [own.kind for own in alignment.relations.differences if own.is_change] == kinds


def test_documents_with_a_split_a_move_and_a_drop(across):
    alignment = across(
        "en: The mayor, who was elected in May, opened the bridge. It rained all week. "
        "Prices rose sharply.",
        "es: Los precios subieron mucho. La alcaldesa fue elegida en mayo. "
        "Ella inauguró el puente.",
    )
    groups = [(old[0][0].text, [own[0].text for own in new]) for old, new in alignment.sentences]
    assert groups == [("The", ["La", "Ella"]), ("Prices", ["Los"])]
    assert "It rained all week." in [span.text for span in alignment.unaligned_source]


def test_it_is_stored_with_each_docs_language(across):
    alignment, vocab = across(ENGLISH, GERMAN), spacy.blank("fr").vocab
    data = DocBin(store_user_data=True, docs=[alignment.source]).to_bytes()
    (doc,) = DocBin().from_bytes(data).get_docs(vocab)
    stored = Alignment.from_json(json.loads(json.dumps(alignment.to_json())), vocab)
    for loaded in (stored, doc._.alignment, pickle.loads(pickle.dumps(alignment))):
        assert loaded.target.lang_ == "de" and loaded.to_json() == alignment.to_json()
        span = Span(loaded.source, 1, 3, "ORG", kb_id="Q8889")
        assert loaded.project(span).target.kb_id_ == "Q8889"


def test_a_dependency_parse_gives_the_tree(multilingual):
    words, heads = "Sie wohnt in der Stadt".split(), [1, 1, 4, 4, 1]
    deps, pos = "nsubj ROOT case det obl".split(), "PRON VERB ADP DET NOUN".split()
    doc = Doc(spacy.blank("de").vocab, words, heads=heads, deps=deps, pos=pos)
    multilingual.align("She lives in the city", doc)
    assert [(span.label_, span.start) for span in doc.spans["phrases"]] == [
        ("S", 0),
        ("VP", 1),
        ("PP", 2),
        ("NP", 3),
    ]


def test_text_that_is_not_in_its_docs_english_is_warned_of(multilingual):
    with pytest.warns(NotEnglishWarning, match=r"spacy.blank\('de'\)"):
        multilingual.align(ENGLISH[4:], GERMAN[4:])


def test_the_check_finds_a_negation(across, multilingual):
    try:
        multilingual.checker.model()
    except ModelError as error:
        pytest.skip(f"the multilingual checker cannot be downloaded: {error}")
    assert across(ENGLISH, GERMAN, check=True).verdict.same_meaning > 0.5
    verdict = across(ENGLISH, GERMAN.replace("geb", "nicht geb"), check=True).verdict
    assert [own.kind for own in verdict.changes] == ["negation"] and verdict.supported < 0.5
    (claim,) = verdict.claims
    assert claim.supported < 0.5 and claim.evidence and claim.unsupported


def test_an_english_checker_is_not_run_in_silence(
    across, multilingual, check, aligner, monkeypatch
):
    monkeypatch.setattr(multilingual, "checker", aligner.checker)
    with pytest.warns(NotEnglishWarning, match="not multilingual"):
        verdict = across(ENGLISH, GERMAN, check=True).verdict
    assert (verdict.same_meaning < 0.5) == bool(verdict.changes)


@pytest.fixture
def run(monkeypatch, multilingual):
    monkeypatch.setattr(Choice, "load", lambda *_: multilingual)
    return lambda *args: CliRunner().invoke(app, list(map(str, args)))


def test_mine_gives_a_bilingual_table(run, tmp_path):
    (tmp_path / "pairs.tsv").write_text(f"{ENGLISH[4:]}\t{GERMAN[4:]}\n")
    run("mine", tmp_path / "pairs.tsv", "-o", tmp_path / "table.csv", "--target-lang", "DE")
    rows = csv.reader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines())
    assert {("budget", "haushalt"), ("yesterday", "gestern")} <= {tuple(row[:2]) for row in rows}


def test_project_into_given_tokens_needs_no_tokenizer(run, tmp_path):
    (tmp_path / "in.conll").write_text("I O\nlove O\nBangkok B-LOC\n")
    (tmp_path / "new.txt").write_text("ฉัน รัก กรุงเทพ\n")
    files = tmp_path / "in.conll", tmp_path / "new.txt", "-o", tmp_path / "out.conll"
    run("project", *files, "--target-lang", "th", "--tokenized")
    assert (tmp_path / "out.conll").read_text() == "ฉัน O\nรัก O\nกรุงเทพ B-LOC\n\n"
