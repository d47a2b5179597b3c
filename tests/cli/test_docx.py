import json
import shutil
import subprocess

import pytest
from documents import word_files as files
from documents.word_files import entry, paragraph

from spacy_phrasealign.cli.choice import Choice
from spacy_phrasealign.formats.documents.word.markup import W
from spacy_phrasealign.formats.tracked import writer

docx = pytest.importorskip("docx", reason="the word extra is not installed")
comparison = pytest.importorskip("spacy_phrasealign.formats.tracked.comparison")

MARKDOWN = """# Lease

## 1. Rent

The rent is due within {} days of the invoice.

- Water is included.

| Room | Fee |
|---|---|
| Attic | €{} |
| Cellar | €20 |
"""


@pytest.fixture
def track(run, tmp_path):
    def track(old, new, *options, suffix=".docx"):
        paths = [tmp_path / f"{name}{suffix}" for name in ("old", "new")]
        for path, content in zip(paths, (old, new), strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return run("diff", *paths, "--docx", tmp_path / "out.docx", *options)

    return track


@pytest.fixture
def written(tmp_path):
    return lambda: docx.Document(tmp_path / "out.docx")


def marked(nodes):
    """The text, with [-deletions-] and {+insertions+}."""
    forms = {W + "del": "[-{}-]", W + "ins": "{{+{}+}}"}
    texts = (own for own in nodes if own.tag in (W + "t", W + "delText") and own.text)
    return "".join(
        forms.get(own.getparent().getparent().tag, "{}").format(own.text) for own in texts
    )


def comments(document):
    """What each says, and the text that it is on."""
    nodes = list(document.element.iter())
    at = {(own.tag, own.get(W + "id")): n for n, own in enumerate(nodes)}
    found = {}
    for own in document.comments:
        start, end = (
            at[f"{W}commentRange{edge}", str(own.comment_id)] for edge in ("Start", "End")
        )
        found[own.text] = marked(nodes[start:end])
    return found


def on(document, words):
    (text,) = (text for says, text in comments(document).items() if words in says)
    return text


def lease(days, deposit, notice, *more):
    body = [
        paragraph("Lease"),
        paragraph(files.run(f"The rent is due within {days} days of the invoice.", "<w:b/>")),
        *more,
        paragraph(files.comment_on("Either party may end the lease."), files.note_mark("footnote")),
    ]
    return files.word(
        "".join(body) + files.section(header1="default"),
        header1=paragraph(f"The deposit is €{deposit}."),
        footnotes=entry("footnote", f"The notice is {notice} weeks."),
        comments=entry("comment", "Ask the landlord."),
    )


def test_word_files_get_tracked_changes_with_a_comment_at_each(track, written, check):
    gone = (
        "The landlord repairs the roof, the windows and the heating at his own cost, without delay."
    )
    result = track(lease(28, 500, 4, paragraph(gone)), lease(60, 900, 6), "--check")
    assert (result.exit_code, result.stdout) == (0, "") and "Note" not in result.stderr
    document = written()
    rent = document.paragraphs[1]._p
    assert marked(rent.iter()) == "The rent is due within [-28-]{+60+} days of the invoice."
    assert all(own.getparent().find(f"{W}rPr/{W}b") is not None for own in rent.iter(W + "t"))
    assert "[-500-]{+900+}" in marked(document.sections[0].header._element.iter()).replace("€", "")
    assert on(document, "Changed (number): 28 days → 60 days") == "[-28-]{+60+}"
    assert on(document, "The landlord repairs the roof, the …") == f"[-{gone}-]"
    assert on(document, "€500 → €900") == "Lease"
    assert on(document, "4 weeks → 6 weeks") == ""  # the footnote's mark
    assert on(document, "Ask the landlord.") == "Either party may end the lease."
    assert {own.author for own in document.comments if "Ask" not in own.text} == {"phrasealign"}
    assert {own.get(W + "author") for own in document.element.iter(W + "ins")} == {"phrasealign"}


def test_other_inputs_become_a_plain_document(track, written, check, tmp_path):
    options = "--check", "--json", "--html", tmp_path / "out.html"
    result = track(MARKDOWN.format(28, 50), MARKDOWN.format(60, 75), *options, suffix=".md")
    assert json.loads(result.stdout) and (tmp_path / "out.html").exists()
    document = written()
    styles = [own.style.name for own in document.paragraphs]
    assert styles[:4] == ["Heading 1", "Heading 2", "Normal", "List Bullet"]
    assert len(document.tables[0].rows) == 3
    assert not {"#", "|", "*"} & set(marked(document.element.iter()) + "".join(comments(document)))
    assert on(document, "1. Rent\nChanged (number): 28 days → 60 days") == "[-28-]{+60+}"
    assert "75+}" in on(document, "Attic\nChanged (number): Fee: €50 → €75")


def test_an_edit_that_recurs_says_its_count(track, written, check):
    text = "1. Rent is due in {0} days.\n2. Repairs take {0} days.\n3. Keys come after {0} days.\n"
    track(text.format(10), text.format(30), "--check", suffix=".txt")
    found = comments(written())
    assert [says[:2] for says in found] == ["1.", "2.", "3."]
    assert all(says.endswith("The same edit is made 3 times.") for says in found)


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
def test_pandoc_gets_both_versions_back(track, tmp_path):
    old, new = "We sell pens.\n\nYou pay\nin cash.\n", "You pay by card.\n\nWe ship on Monday.\n"
    track(old, new, suffix=".txt")
    for changes, text in (("reject", old), ("accept", new)):
        command = ["pandoc", f"--track-changes={changes}", "--to=plain", tmp_path / "out.docx"]
        assert subprocess.check_output(command, text=True).split() == text.split()


def test_control_characters_are_spelt_out(track, written):
    result = track("Press it.", "Press \x1b or \uffff.", "--encoding", "utf-8", suffix=".txt")
    assert "control characters" in result.stderr
    assert r"\x1b or \uffff" in marked(written().element.iter())


def test_a_changed_picture_shows_in_a_plain_document(track, written):
    track("See ⟦picture bcdfbcdfbcdf⟧", "See ⟦picture ghjkghjkghjk⟧", suffix=".txt")
    assert marked(written().element.iter()) == "See [picture [-1]-]{+2]+}"


def test_earlier_changes_are_taken_as_accepted(track, written):
    earlier = f'<w:ins w:id="1" w:author="Ann">{files.run("in cash")}</w:ins>'
    track(files.word(paragraph("Pay ", earlier)), files.word(paragraph("Pay in gold")))
    assert marked(written().element.iter()) == "Pay in [-cash-]{+gold+}"


def test_a_file_without_a_section_keeps_its_last_paragraph(track, written):
    kept = paragraph("We sell pens.")
    track(files.word(kept + paragraph("No refunds.")), files.word(kept + files.section()))
    assert marked(written().element.iter()) == "We sell pens.[-No refunds.-]"


def test_a_changed_control_is_cut_loose_from_the_old_data(track, written):
    bound = '<w:dataBinding w:xpath="/a" w:storeItemID="{1}"/><w:text/>'
    track(*(files.word(paragraph(files.control(bound, name))) for name in ("Acme", "Globex")))
    assert not list(written().element.iter(W + "dataBinding"))


def test_what_is_not_tracked_is_named(track, written, monkeypatch):
    monkeypatch.setattr(comparison, "_run", lambda old, new: new)
    result = track(lease(28, 500, 4), lease(28, 900, 4))
    assert "Not tracked" in result.stderr and "€500" in result.stderr
    assert on(written(), "Not tracked\nThe old version has") == "Lease"


@pytest.mark.parametrize("side, action", [(0, "accepting"), (1, "rejecting")])
def test_a_wrong_file_is_never_written(track, tmp_path, monkeypatch, side, action):
    monkeypatch.setattr(comparison, "_run", lambda *versions: versions[side])
    (tmp_path / "out.docx").write_text("earlier")
    result = track(lease(28, 500, 4), lease(60, 500, 4), "--force", "--exit-code")
    assert result.exit_code == 2 and f"{action} them would give" in result.stderr
    assert (tmp_path / "out.docx").read_text() == "earlier"


def test_refusals_come_before_any_model(track, tmp_path, monkeypatch):
    def refusal(*options):
        return track("a", "b", "--exit-code", *options, suffix=".txt").stderr

    monkeypatch.delattr(Choice, "load")
    assert "is the input too" in refusal("--force", "--docx", tmp_path / "old.txt")
    assert "same file" in refusal("--html", tmp_path / "out.docx")
    monkeypatch.setattr(writer, "find_spec", lambda name: name != "python_redlines_docxodus")
    assert "pip install 'spacy-phrasealign[word]'" in refusal()
    (tmp_path / "out.docx").touch()
    assert "--force" in refusal()
