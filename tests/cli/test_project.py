import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import spacy
import srsly
from helpers import ROOT
from spacy.cli import app as spacy_app
from spacy.tokens import DocBin, Span
from typer.testing import CliRunner

from spacy_phrasealign import project_labels
from spacy_phrasealign.bulk import journal, work
from spacy_phrasealign.errors import OutputError

CASES = Path(__file__).parent / "project_cases"  # model-labelled
KEEP = "--keep-incomplete"
CONLL = """-DOCSTART- -X- O

# id = a
Google NNP B-ORG
opened VBD O
an DT O
office NN O
in IN O
New NNP B-LOC
York NNP I-LOC
on IN O
Monday NNP B-DATE
. . O

# id = b
Anna NNP B-PER
bought VBD O
two CD B-COUNT
cars NNS O
. . O
"""
TARGETS = "In New York, Google has launched an office.\nAnna purchased three cars.\n"
CARRIED = [[("New York", "LOC"), ("Google", "ORG")], [("Anna", "PER"), ("three", "COUNT")]]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "in.conll").write_text(CONLL)
    (tmp_path / "new.txt").write_text(TARGETS)
    return tmp_path / "in.conll", tmp_path / "new.txt"


def spans_in(path):
    return [
        [(row["text"][span["start"] : span["end"]], span["label"]) for span in row["spans"]]
        for row in srsly.read_jsonl(path)
    ]


def test_conll_in_and_out_with_the_counts(run, files, tmp_path):
    result = run("project", *files, "-o", tmp_path / "out.conll", KEEP)
    assert result.exit_code == 0
    assert (tmp_path / "out.conll").read_text().split("\n\n")[::2] == [
        "-DOCSTART- O",
        "# id = b\nAnna B-PER\npurchased O\nthree B-COUNT\ncars O\n. O",
    ]
    rows = [line.split() for line in result.stderr.splitlines()]
    assert ["DATE", "0", "0", "1"] in rows and ["total", "3", "1", "1"] in rows


def test_given_tokens_keep_their_places_whatever_the_spacing(run, files, tmp_path):
    files[1].write_text("In  New York ,\tGoogle has an office .\nAnna  got two cars .\n")
    run("project", *files, "-o", tmp_path / "out.jsonl", "--tokenized", KEEP)
    assert spans_in(tmp_path / "out.jsonl") == [CARRIED[0], [("Anna", "PER"), ("two", "COUNT")]]


def test_a_like_name_is_changed_and_a_short_form_is_not(aligner, tmp_path):
    records = [
        {"text": "They flew to India.", "label": [[13, 18, "LOC"]]},
        {"text": "Manchester United won.", "label": [[0, 17, "ORG"]]},
    ]
    srsly.write_jsonl(tmp_path / "in.jsonl", records)
    (tmp_path / "new.txt").write_text("They flew to Indonesia.\nMan Utd won.\n")
    files = (tmp_path / name for name in ("in.jsonl", "new.txt", "out.spacy"))
    assert set(project_labels(*files, aligner).spans) == {("LOC", "changed"), ("ORG", "carried")}


def test_the_function_does_the_same(aligner, files, tmp_path):
    tally = project_labels(*files, tmp_path / "out.jsonl", aligner, keep_incomplete=True)
    assert spans_in(tmp_path / "out.jsonl") == CARRIED
    assert (tally.written, tally.spans["COUNT", "changed"], tally.problems) == (2, 1, [])


def test_a_checked_change_is_not_carried(run, check, files, tmp_path):
    run("project", *files, "-o", tmp_path / "out.jsonl", "--check", KEEP)
    assert spans_in(tmp_path / "out.jsonl") == [CARRIED[0], [("Anna", "PER")]]


@pytest.mark.parametrize("options", [[], ["--only-complete"]])
def test_texts_that_lost_a_label_are_left_out(run, files, tmp_path, options):
    result = run("project", *files, "-o", tmp_path / "out.jsonl", *options)
    assert spans_in(tmp_path / "out.jsonl") == CARRIED[1:] and "left out 1" in result.stderr
    run("project", *files, "-o", tmp_path / "none.jsonl", "--min-score", "1", KEEP)
    assert spans_in(tmp_path / "none.jsonl") == [[], []]


def test_the_report_has_the_least_sure_first_and_keeps_text_as_text(run, files, tmp_path):
    files[1].write_text("=" + TARGETS.replace("office", "<b>office"))
    for name in ("report.csv", "report.html"):
        run("project", *files, "-o", tmp_path / "out.jsonl", "--report", tmp_path / name, "--force")
    rows = list(csv.DictReader((tmp_path / "report.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["label"], row["outcome"]) for row in (rows[0], rows[-1])] == [
        ("DATE", "lost"),
        ("COUNT", "changed"),
    ]
    assert rows[0]["target"].startswith("'=") and rows[0]["id"] == "a"
    assert "&lt;b&gt;office" in (tmp_path / "report.html").read_text()


def test_several_targets_are_matched_by_id(run, files, tmp_path):
    (tmp_path / "new.csv").write_text(
        'ID;Text;by\nb;Anna got two cars.;x\nb;"Two cars; Anna\'s.";y\n'
    )
    result = run("project", files[0], tmp_path / "new.csv", "-o", tmp_path / "out.jsonl")
    rows = list(srsly.read_jsonl(tmp_path / "out.jsonl"))
    assert [(row["id"], row["by"]) for row in rows] == [("b", "x"), ("b", "y")]
    assert spans_in(tmp_path / "out.jsonl")[0] == [("Anna", "PER"), ("two", "COUNT")]
    assert result.exit_code == 0


def test_a_fault_is_reported_by_its_line_and_shifts_nothing(run, tmp_path):
    spans = [{"start": 0, "end": 2, "label": "CUT"}, {"start": 12, "end": 16, "label": "CITY"}]
    records = [
        {"text": "Anna visited Rome.", "spans": spans[:1]},
        {"text": "Tom went to Oslo.", "spans": spans[1:]},
    ]
    srsly.write_jsonl(tmp_path / "in.jsonl", [records[1], *records, records[1]])
    (tmp_path / "new.txt").write_text(
        "Tom drove to Oslo.\nAnna saw Rome.\n\nOslo is where Tom went.\n"
    )
    inputs = tmp_path / "in.jsonl", tmp_path / "new.txt"
    result = run("project", *inputs, "-o", tmp_path / "o.jsonl", KEEP)
    assert spans_in(tmp_path / "o.jsonl") == [[("Oslo", "CITY")], [], [], [("Oslo", "CITY")]]
    assert "line 2: CUT at 0:2" in result.stderr and "line 3: its target is empty" in result.stderr
    assert result.exit_code == 1


def test_a_docbin_keeps_groups_ids_and_fields(run, nlp, files, tmp_path):
    doc = nlp("Google opened an office in New York.")
    doc.ents = [Span(doc, 0, 1, "ORG", kb_id="Q95", span_id="g")]
    doc.spans["sc"] = [Span(doc, 2, 7, "SITE"), Span(doc, 5, 7, "LOC"), Span(doc, 5, 7, "CITY")]
    doc.cats, doc.user_data["id"] = {"news": 1.0}, 7
    DocBin(store_user_data=True, docs=[doc]).to_disk(tmp_path / "in.spacy")
    files[1].write_text("Google  has launched an office in New York City.")
    arguments = "project", tmp_path / "in.spacy", files[1], "-o"
    assert run(*arguments, tmp_path / "out.spacy").exit_code == 0
    (new,) = DocBin(store_user_data=True).from_disk(tmp_path / "out.spacy").get_docs(nlp.vocab)
    assert new.text == files[1].read_text() and list(new.spans) == ["sc"]
    assert [(e.text, e.label_, e.kb_id_, e.id_) for e in new.ents] == [
        ("Google", "ORG", "Q95", "g")
    ]
    assert sorted(span.label_ for span in new.spans["sc"]) == ["CITY", "LOC", "SITE"]
    assert (new.cats, new.user_data) == ({"news": 1.0}, {"id": 7})
    assert "CoNLL cannot hold" in str(run(*arguments, tmp_path / "out.conll").exception)


def test_a_run_that_was_cut_off_resumes_with_the_whole_count(run, files, tmp_path, monkeypatch):
    append, output = journal.Journal.append, tmp_path / "out.jsonl"

    def fail_on_the_second(self, data, results):
        if self.state["rows"]:
            raise OSError(28, "No space left on device")
        append(self, data, results)

    monkeypatch.setattr(work, "_BATCH_ROWS", 1)
    with monkeypatch.context() as patch:
        patch.setattr(journal.Journal, "append", fail_on_the_second)
        assert "--resume" in str(run("project", *files, "-o", output).exception)
    # As the first release wrote them: other settings would keep its runs from resuming.
    state = json.loads(Path(f"{output}.progress").read_text())
    assert "Projected(format='jsonl', min_score=0.0, overlapping=False) tok" in state["settings"]
    with pytest.raises(OutputError, match="unfinished"):
        project_labels(*files, output)
    (report := tmp_path / "report.csv").write_text("mine")
    refused = run("project", *files, "-o", output, "--resume", "--report", report)
    assert "--force" in str(refused.exception) and report.read_text() == "mine"
    result = run("project", *files, "-o", output, "--resume", KEEP)
    assert spans_in(output) == CARRIED and "Wrote 2 text(s)" in result.stderr


def test_a_ray_worker_does_the_same(aligner, files, tmp_path):
    pyarrow = pytest.importorskip("pyarrow")
    from spacy_phrasealign.bulk import carrying, on_ray, projecting
    from spacy_phrasealign.formats.labelled.pairing import LabelledPairs

    pairs = LabelledPairs(*files)
    task = carrying.Carrying(projecting.Projected.to(tmp_path / "o.jsonl", pairs, 0, False, None))
    worker = on_ray.Worker(lambda: aligner, srsly.pickle_loads(srsly.pickle_dumps(task)), ".")
    found = worker(pyarrow.table({"item": on_ray._write_shards(pairs, tmp_path)})).to_pylist()
    assert [work.Result(**row) for row in found] == task.run(aligner, list(pairs))


def test_the_recipe_from_conll_to_a_trained_pipeline(tmp_path, run, monkeypatch):
    page = (ROOT / "docs" / "labels.md").read_text("utf-8")
    recipe = page.split("## From a CoNLL file to a trained model")[1].split("```")[1]
    (tmp_path / "assets").symlink_to(ROOT / "assets")
    monkeypatch.chdir(tmp_path)
    for line in recipe.removeprefix("sh").replace("\\\n", "").strip().splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "phrasealign":
            assert run(*arguments).exit_code == 0
        else:
            result = CliRunner().invoke(spacy_app, arguments)
            assert result.exit_code == 0, result.output
    trained = spacy.load(tmp_path / "model" / "model-last")
    entities = trained("In Paris, Google has launched an office.").ents
    assert [(ent.text, ent.label_) for ent in entities] == [("Paris", "LOC"), ("Google", "ORG")]


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda case: case.name)
def test_no_label_vanishes_in_silence(request, run, monkeypatch, tmp_path, case):
    expected = json.loads((case / "expected.json").read_text("utf-8"))
    if "--target-lang" in expected["command"]:
        request.getfixturevalue("translating")
    monkeypatch.chdir(shutil.copytree(case, tmp_path / "case"))
    result = run(*expected["command"])
    assert result.exit_code in ((0, 1) if expected["exit"] is None else (expected["exit"],))
    written = Path(expected["read"]).read_text("utf-8")
    assert written and [own for own in expected["must_show"] if own not in written] == []
    assert [own for own in expected["must_not_show"] if own in written] == []


def test_the_function_overwrites_nothing_unasked(aligner, files, tmp_path):
    output, report = tmp_path / "out.jsonl", tmp_path / "report.csv"
    for mine in (output, report):
        mine.write_text("mine")
        with pytest.raises(OutputError, match="force=True"):
            project_labels(*files, output, aligner, report=report)
        assert mine.read_text() == "mine"
        mine.unlink()
    with pytest.raises(OutputError, match="the input too"):
        project_labels(*files, files[0], aligner, force=True)
    output.write_text("mine")
    assert project_labels(*files, output, aligner, force=True).left_out == 1


def test_relations_get_the_targets_offsets_or_are_counted(run, nlp, tmp_path):
    words = "Anna Lee works for Google in Oslo".split()
    spans = [[0, 8, "PER"], [19, 25, "ORG"]]
    relations = [{"head": 1, "child": child, "label": "AT"} for child in (4, 6)]
    rows = [
        {"text": " ".join(words), "tokens": words, "spans": spans, "relations": own}
        for own in (relations[:1], relations)
    ]
    srsly.write_jsonl(tmp_path / "in.jsonl", rows)
    (tmp_path / "new.txt").write_text("Google employs Anna Lee in Oslo\n" * 2)
    result = run("project", tmp_path / "in.jsonl", tmp_path / "new.txt", "-o", tmp_path / "o.spacy")
    (doc,) = DocBin(store_user_data=True).from_disk(tmp_path / "o.spacy").get_docs(nlp.vocab)
    (relation,) = doc.user_data["relations"]
    assert (doc[relation["head"]].text, doc[relation["child"]].text) == ("Lee", "Google")
    assert relation["head_span"] == {"start": 15, "end": 23, "label": "PER"}
    assert ["AT", "(relation)", "2", "0", "1"] in [row.split() for row in result.stderr.split("\n")]


def test_each_column_of_tags_is_carried(run, nlp, tmp_path):
    rows = "1 Real B-ORG O", "2 Madrid I-ORG B-LOC", "3 won O O"
    (tmp_path / "in.tsv").write_text("\n".join(rows).replace(" ", "\t"))
    (tmp_path / "new.txt").write_text("Today Real Madrid won")
    for name in ("o.conll", "o.spacy"):
        run("project", tmp_path / "in.tsv", tmp_path / "new.txt", "-o", tmp_path / name)
    written = (tmp_path / "o.conll").read_text().split()
    assert written == "Today O O Real B-ORG O Madrid I-ORG B-LOC won O O".split()
    (doc,) = DocBin().from_disk(tmp_path / "o.spacy").get_docs(nlp.vocab)
    assert (doc.ents[0].text, doc.spans["tags_2"][0].text) == ("Real Madrid", "Madrid")


def test_tags_are_carried_and_each_text_keeps_its_line(run, tmp_path):
    (tmp_path / "in.txt").write_text(
        "Press <b>Save</b> now.\n\nTom met <i>the mayor of Oslo</i>.\nNo tags.\nHit <b>Save</b>.\n"
    )
    (tmp_path / "new.txt").write_text("Now press Save.\n\nTom met.\nNone.\nHit <b>Save.\n")
    inputs = tmp_path / "in.txt", tmp_path / "new.txt"
    result = run("project", *inputs, "-o", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == "Now press <b>Save</b>.\n\n\nNone.\n\n"
    assert "left out 2" in result.stderr
    run("project", *inputs, "-o", tmp_path / "out.txt", "--no-tags", "--force")
    assert (tmp_path / "out.txt").read_text() == inputs[1].read_text()


def test_spans_and_tags_are_carried_together(run, files, tmp_path):
    spans = [{"start": 3, "end": 7, "label": "PER"}, {"start": 23, "end": 27, "label": "LOC"}]
    srsly.write_jsonl(
        tmp_path / "in.jsonl", [{"text": "<b>Anna</b> flew to <i>Oslo</i>.", "spans": spans}]
    )
    files[1].write_text("Oslo is where Anna flew.")
    inputs = tmp_path / "in.jsonl", files[1]
    run("project", *inputs, "-o", tmp_path / "o.jsonl")
    (row,) = srsly.read_jsonl(tmp_path / "o.jsonl")
    assert row["text"] == "<i>Oslo</i> is where <b>Anna</b> flew."
    assert spans_in(tmp_path / "o.jsonl") == [[("Oslo", "LOC"), ("Anna", "PER")]]
    assert run("project", *inputs, "-o", tmp_path / "o.spacy").exit_code == 0
    assert "only inline tags" in str(run("project", *inputs, "-o", tmp_path / "o.txt").exception)


def test_tags_nest_in_a_translation(multilingual, tmp_path):
    pairs = {
        "Press <b>Save</b>": "Klicken Sie auf <b>Speichern</b>",
        'Read <a href="{url}">the <i>new</i> guide</a>.<br>Then log in.': (
            'Lesen Sie <a href="{url}">die <i>neue</i> Anleitung</a>.<br> Melden Sie sich dann an.'
        ),
    }
    files = [tmp_path / f"{name}.txt" for name in ("tagged", "plain", "carried")]
    files[0].write_text("\n".join(pairs))
    files[1].write_text(re.sub("<.*?>", "", "\n".join(pairs.values())))
    project_labels(*files, multilingual, target_lang="de")
    assert files[2].read_text().splitlines() == list(pairs.values())


def test_a_label_in_two_pieces(multilingual, nlp, tmp_path):
    inputs = [CASES / "label-on-split-verb" / name for name in ("labelled.jsonl", "targets.txt")]
    for name in ("o.jsonl", "o.spacy"):
        tally = project_labels(*inputs, tmp_path / name, multilingual, target_lang="de")
    assert tally.spans == {("ACTION", "carried"): 1}
    assert spans_in(tmp_path / "o.jsonl") == [[("schalten", "ACTION"), ("aus", "ACTION")]]
    (row,) = srsly.read_jsonl(tmp_path / "o.jsonl")
    (doc,) = DocBin(store_user_data=True).from_disk(tmp_path / "o.spacy").get_docs(nlp.vocab)
    (stored,) = doc.user_data["spacy_phrasealign.pieces"]
    assert row["spans"][1]["pieces"] == list(map(list, stored)) == [[6, 14], [43, 46]]
