import csv
import shlex

import pytest
import spacy
import srsly
from helpers import ROOT
from spacy.cli import app as spacy_app
from spacy.tokens import DocBin, Span
from typer.testing import CliRunner

from spacy_phrasealign import project_labels
from spacy_phrasealign.bulk import journal, work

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
    result = run("project", *files, "-o", tmp_path / "out.conll")
    assert result.exit_code == 0
    assert (tmp_path / "out.conll").read_text().split("\n\n")[::2] == [
        "-DOCSTART- O",
        "# id = b\nAnna B-PER\npurchased O\nthree B-COUNT\ncars O\n. O",
    ]
    rows = [line.split() for line in result.stderr.splitlines()]
    assert ["DATE", "0", "0", "1"] in rows and ["total", "3", "1", "1"] in rows


def test_given_tokens_keep_their_places_whatever_the_spacing(run, files, tmp_path):
    files[1].write_text("In  New York ,\tGoogle has an office .\nAnna  got two cars .\n")
    run("project", *files, "-o", tmp_path / "out.jsonl", "--tokenized")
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
    tally = project_labels(*files, tmp_path / "out.jsonl", aligner)
    assert spans_in(tmp_path / "out.jsonl") == CARRIED
    assert (tally.written, tally.spans["COUNT", "changed"], tally.problems) == (2, 1, [])


def test_a_checked_change_is_not_carried(run, check, files, tmp_path):
    run("project", *files, "-o", tmp_path / "out.jsonl", "--check")
    assert spans_in(tmp_path / "out.jsonl") == [CARRIED[0], [("Anna", "PER")]]


def test_texts_that_lost_a_label_can_be_left_out(run, files, tmp_path):
    result = run("project", *files, "-o", tmp_path / "out.jsonl", "--only-complete")
    assert spans_in(tmp_path / "out.jsonl") == CARRIED[1:] and "left out 1" in result.stderr
    run("project", *files, "-o", tmp_path / "none.jsonl", "--min-score", "1")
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
    result = run("project", tmp_path / "in.jsonl", tmp_path / "new.txt", "-o", tmp_path / "o.jsonl")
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
    result = run("project", *files, "-o", output, "--resume")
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
