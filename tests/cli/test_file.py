import csv
import errno
import json
import subprocess
import time

import pytest
from helpers import COMMAND, many_pairs
from spacy.tokens import DocBin

from spacy_phrasealign import Alignment
from spacy_phrasealign.bulk import journal, work
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.weights import load_weights

PAIRS = """id,source,target,note
7,We  bought a car.,We purchased a car.,=1+1
8,@Ann left.,-Ann went.,
"""


@pytest.fixture
def pairs(tmp_path):
    (tmp_path / "pairs.csv").write_text(PAIRS)
    return tmp_path / "pairs.csv"


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_jsonl_has_ids_columns_and_offsets(run, pairs, nlp):
    first, second = map(json.loads, run("file", "-", input=PAIRS).stdout.splitlines())
    assert (first["id"], first["columns"], second["row"]) == ("7", {"note": "=1+1"}, 2)
    (edit,) = (edit for edit in first["edits"] if edit["op"] == "replace")
    assert first["source"][edit["source"]["start_char"] : edit["source"]["end_char"]] == "bought"
    assert len(Alignment.from_json(first, nlp.vocab).pairs) == len(first["pairs"]) > 3


@pytest.mark.parametrize("suffix, delimiter", [("csv", ","), ("tsv", "\t")])
def test_a_table_has_no_formula(run, pairs, suffix, delimiter):
    output = pairs.with_name(f"out.{suffix}")
    assert run("file", pairs, "-o", output).exit_code == 0
    rows = list(csv.DictReader(output.read_text("utf-8-sig").splitlines(), delimiter=delimiter))
    assert ("bought", "purchased") in [(row["source_phrase"], row["target_phrase"]) for row in rows]
    assert rows[0]["note"] == "'=1+1"
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())


def test_pharaoh_links_count_the_tokens_that_they_come_with(run, pairs):
    output = pairs.with_name("out.pharaoh")
    run("file", pairs, "-o", output)
    assert list(read_pairs(output)[0].links) == [(n, n) for n in range(5)]
    lines = "i can't buy it ||| i can't purchase it\nbad\nyes it is ||| yes it is\n"
    result = run("file", "-", "--to", "pharaoh", "--tokenized", input=lines)
    assert result.stdout == "0-0 1-1 2-2 3-3\n\n0-0 1-1 2-2\n"


def test_a_docbin(run, pairs, nlp):
    output = pairs.with_name("out.spacy")
    run("file", pairs, "-o", output)
    source, target, *rest = DocBin().from_disk(output).get_docs(nlp.vocab)
    assert source[2:3]._.aligned_span.text == "purchased" == target[1].text and len(rest) == 2
    assert source.user_data["spacy_phrasealign.row"]["id"] == "7"
    assert {path.name for path in pairs.parent.iterdir()} == {"pairs.csv", "out.spacy"}


def test_bad_rows_are_reported_and_the_rest_go_on(run, tmp_path):
    rows = ['{"source": "A cat.", "target": "A cat."}', "{", r'{"source": "\ud800", "target": ""}']
    (tmp_path / "in").write_text("\n".join([*rows, rows[0]]))
    result = run("file", tmp_path / "in", "-o", tmp_path / "out.jsonl")
    assert result.exit_code == 1 and "line 2: " in result.stderr and "line 3: " in result.stderr
    assert [record["row"] for record in records(tmp_path / "out.jsonl")] == [1, 4]


def test_nothing_is_overwritten_unasked(run, pairs):
    output = pairs.with_name("out.jsonl")
    output.write_text("mine")
    assert "--force" in str(run("file", pairs, "-o", output).exception)
    run("file", pairs, "-o", output, "--resume")
    assert run("file", pairs, "-o", output, "--force", "--parser", "absent").exit_code == 1
    assert output.read_text() == "mine"
    assert "the input too" in str(run("file", pairs, "-o", pairs, "--force").exception)
    assert run("file", pairs, "-o", output, "--force").exit_code == 0 and len(records(output)) == 2


def test_kill_and_resume(run, tmp_path):
    pairs, output = many_pairs(tmp_path, 300), tmp_path / "out.jsonl"
    with subprocess.Popen([COMMAND, "file", pairs, "-o", output]) as process:
        while process.poll() is None and not (output.exists() and output.stat().st_size):
            time.sleep(0.02)
        time.sleep(0.1)
        process.kill()
    assert 0 < output.read_text().count("\n") < 300
    with output.open("a") as file:
        file.write('{"torn": ')
    assert "--resume" in str(run("file", pairs, "-o", output).exception)
    assert run("file", pairs, "-o", output, "--resume").exit_code == 0
    run("file", pairs, "-o", tmp_path / "clean.jsonl")
    resumed, clean = (
        [(r["row"], r["source"], r["links"]) for r in records(path)]
        for path in (output, tmp_path / "clean.jsonl")
    )
    assert resumed == clean and len(clean) == 300


@pytest.mark.parametrize("command, name", [("file", "out.csv"), ("mine", "out.tsv")])
@pytest.mark.parametrize("fails_at", [4, 5, 6, 7])
def test_a_full_disk_and_resume(run, tmp_path, monkeypatch, command, name, fails_at):
    pairs, output, clean = many_pairs(tmp_path, 6), tmp_path / name, tmp_path / f"clean-{name}"
    monkeypatch.setattr(work, "_BATCH_ROWS", 2)
    run(command, pairs, "-o", clean)
    write, calls = journal._write, []

    def filling_up(file, data):
        calls.append(data)
        write(file, data[: len(data) // 2] if len(calls) == fails_at else data)
        if len(calls) == fails_at:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(journal, "_write", filling_up)
    assert "--resume" in str(run(command, pairs, "-o", output).exception)
    resume = command, pairs, "-o", output, "--resume"
    assert "other options" in str(run(*resume, "--tokenized").exception)
    assert run(*resume).exit_code == 0 and output.read_bytes() == clean.read_bytes()


def test_resume_refuses_another_input(run, pairs, monkeypatch):
    output = pairs.with_name("out.spacy")
    with monkeypatch.context() as patch:
        patch.setattr("spacy_phrasealign.bulk.outputs.Docs.finish", None)
        run("file", pairs, "-o", output)
    pairs.write_text(PAIRS.replace("car", "bus"))
    assert "same input" in str(run("file", pairs, "-o", output, "--resume").exception)


RELEASED_SETTINGS = (
    "Choice(aligner=None, preset=None, parser=None, model=None, no_arcs=False, threshold=None, "
    "gpu_id=-1) {} tokenized=False"
)
RELEASED_OUTPUTS = [
    ("file", "out.jsonl", "JsonLines()"),
    ("file", "out.tsv", r"Table(delimiter='\t', columns=('id', 'note'))"),
    ("file", "out.pharaoh", "Pharaoh(tokenized=False)"),
    ("file", "out.html", "Page(title='pairs.csv')"),
    ("file", "out.spacy", "Docs()"),
    (
        "mine",
        "out.csv",
        "ParaphraseTable(delimiter=',', min_count=1, min_score=0.8, min_words=1, max_words=8, "
        "labels=(), related=False, trivial=False, symmetric=False)",
    ),
]


@pytest.mark.parametrize("command, name, settings", RELEASED_OUTPUTS)
def test_a_run_begun_at_format_version_1_resumes(run, pairs, command, name, settings):
    output, done = pairs.with_name(name), b"" if command == "mine" or "spacy" in name else b"done\n"
    state = {"format_version": 1, "settings": RELEASED_SETTINGS.format(settings), "rows": 1}
    state |= {"bad_rows": 0, "bytes": len(done), "checksum": 18570843354284}
    pairs.with_name(f"{name}.progress").write_text(json.dumps(state))
    output.write_bytes(done + b"torn")
    assert "Aligned 2 pair" in run(command, pairs, "-o", output, "--resume").stderr
    written = output.read_bytes()
    assert written.startswith(done) and b"torn" not in written and b"We  bought" not in written


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "[]",
        lambda text: '{"format_version": 1}',
        lambda text: "\0" * len(text),
        lambda text: text.replace('"rows": 0', '"rows": "0"'),
        lambda text: text.replace('"bad_rows": 0', '"bad_rows": 8'),
    ],
)
def test_a_damaged_progress_file_is_named(run, pairs, monkeypatch, damage):
    output, progress = pairs.with_name("out.jsonl"), pairs.with_name("out.jsonl.progress")
    with monkeypatch.context() as patch:
        patch.setattr(journal.Journal, "append", None)
        run("file", pairs, "-o", output)
    progress.write_text(damage(progress.read_text()))
    assert f"{progress} is damaged" in str(run("file", pairs, "-o", output, "--resume").exception)


@pytest.mark.parametrize("command, name, _", RELEASED_OUTPUTS)
def test_the_old_output_stays_until_the_new_one_is_whole(run, pairs, monkeypatch, command, name, _):
    (output := pairs.with_name(name)).write_text("old")
    append = journal.Journal.append

    def filling_up(self, data, results):
        append(self, data, results)
        if results:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(journal.Journal, "append", filling_up)
        assert "--resume" in str(run(command, pairs, "-o", output, "--force").exception)
    assert output.read_text() == "old"
    assert run(command, pairs, "-o", output, "--resume").exit_code == 0
    assert output.stat().st_size > 50 and set(pairs.parent.iterdir()) == {pairs, output}


def test_a_giant_cell_is_one_bad_row(run, pairs):
    pairs.write_text(PAIRS + '9,"' + "It was long, and dull.\n" * 140_000 + '",Dull.,\n')
    result = run("file", pairs)
    assert len(result.stdout.splitlines()) == 2 and result.exit_code == 1
    assert "line 4: This text has 3,219,999 characters" in result.stderr


def test_json_has_no_infinity(run):
    line = run("file", "-", input='{"source": "A cat.", "target": "A cat.", "n": -1e999}').stdout
    assert json.loads(line, parse_constant=pytest.fail)["columns"] == {"n": "-1e999"}


def test_damaged_weights_are_not_blamed_on_the_rows(run, pairs, aligner, monkeypatch):
    monkeypatch.setattr(aligner, "prepare", lambda texts: load_weights(b"cut"))
    result = run("file", pairs)
    assert "damaged" in str(result.exception) and "line 2" not in result.stderr
