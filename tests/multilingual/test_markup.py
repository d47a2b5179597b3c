"""Placeholders, tags, sentences left as they were, and wrapped lines."""

import json

import pytest

from spacy_phrasealign.pipeline.batches import texts_in

PRESS = "Press <b>Save</b> to keep the draft."
PARCEL = "Hello {name}, your parcel is ready."
MUSEUM = "Children under six enter free of charge."


@pytest.fixture(scope="module")
def aligned(multilingual):
    return lambda old, new, languages=(None, "de"), **options: multilingual.align(
        *texts_in(languages, (old, new), multilingual.nlp), **options
    )


def changes(alignment):
    return [
        (
            own.kind,
            *(text.span(at).text for text, at in zip(alignment.texts, own.ranges, strict=True)),
        )
        for own in alignment.relations.differences
        if own.is_change
    ]


def test_marks_are_single_tokens_and_linked_to_their_copies(aligned):
    found = aligned("<b>%(n)d</b> files in {dir}", "In {dir}: <b>%(n)d</b> Dateien")
    linked = {(found.source[i].text, found.target[j].text) for i, j in found.links}
    assert linked >= {(own, own) for own in ("<b>", "%(n)d", "</b>", "{dir}")}
    assert changes(found) == []


@pytest.mark.parametrize(
    "source, target, expected",
    [
        (PARCEL, "Hallo, Ihr Paket ist bereit.", [("{name}", "")]),
        (PARCEL, "Hallo {Name}, Ihr Paket ist bereit.", [("{name}", "{Name}")]),
        (PRESS, "Klicken Sie auf <b>Speichern, um den Entwurf zu behalten.", [("</b>", "")]),
        ("Press <b>Save</b>", "</b>Speichern<b> drücken", [("<b>", "<b>"), ("</b>", "</b>")]),
        ("%s has %d files", "%2$d Dateien hat %1$s", []),
        ('<a title="Home">Start</a>', '<a title="Anfang">Beginn</a>', []),
    ],
)
def test_markup_is_checked_exactly(aligned, source, target, expected):
    assert [own[1:] for own in changes(aligned(source, target)) if own[0] == "markup"] == expected


def test_arguments_without_numbers_keep_their_order(aligned):
    assert changes(aligned("%s has %d files", "%d Dateien hat %s"))[0][0] == "markup"


def test_docs_in_their_own_tokens_are_checked_too(across):
    found = across(f"en: {PRESS}", "de: Klicken Sie auf <b>Speichern, um den Entwurf zu behalten.")
    assert [own[0] for own in changes(found)] == ["markup"]


def test_the_verdict_has_them(aligned):
    for target, kinds in (("Hallo {name}, ", []), ("Hallo, ", ["markup"])):
        verdict = aligned(PARCEL, f"{target}Ihr Paket ist bereit.", check=True).verdict
        assert [change.kind for change in verdict.changes] == kinds


def test_a_sentence_left_as_it_was(aligned):
    texts = f"The museum opens at nine. {MUSEUM}", f"El museo abre a las nueve. {MUSEUM}"
    assert changes(aligned(*texts, (None, "es"))) == [("untranslated", MUSEUM, MUSEUM)]
    for source, target in (("Object Pascal format", "Object-Pascal-Format"), ("Linux", "Linux")):
        assert changes(aligned(source, target)) == []
    assert changes(aligned("Water is warm.", "Water is warm.", (None, "nl"))) == []


@pytest.mark.parametrize(
    "language, text",
    [
        ("zh", "会议将于2024年在北京举行，请准时参加。"),
        ("ja", "会議は来週の月曜日に東京で開催されます。"),
    ],
)
def test_a_line_break_anywhere_is_no_change(aligned, language, text):
    pytest.importorskip("sudachipy")
    for cut in range(2, len(text), 3):
        found = aligned(text, f"{text[:cut]}\n{text[cut:]}", (language, language))
        assert found.relations.differences == [], cut


def test_a_catalog_gives_its_language_and_its_ids(translating, tmp_path):
    (tmp_path / "de.po").write_text(
        'msgid ""\nmsgstr "Language: de_AT\\n"\n\n'
        'msgctxt "mail"\nmsgid "Hello {name}"\nmsgstr "Hallo"\n\nmsgid "Save"\nmsgstr "Sichern"\n'
    )
    assert translating("file", tmp_path / "de.po", "--to", "findings").stdout.splitlines()[0] == (
        f"{tmp_path / 'de.po'}:5: mail|Hello {{name}}: markup “{{name}}” -> nothing"
    )
    rows = list(map(json.loads, translating("file", tmp_path / "de.po").stdout.splitlines()))
    assert (rows[1]["id"], rows[1]["target_lang"]) == ("Save", "de")
