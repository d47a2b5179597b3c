"""`--check` on files of pairs, with the real checker."""

import csv
import json
import pickle

import pytest
import spacy
import torch
from spacy.tokens import DocBin

from spacy_phrasealign.bulk.outputs import JsonLines
from spacy_phrasealign.bulk.work import Task
from spacy_phrasealign.formats.pairs.reader import Row

PAIRS = (
    "We bought 5 cars .\tWe purchased 7 cars .\nThey fixed the roof .\tThey repaired the roof .\n"
)


@pytest.fixture
def written(run, check, tmp_path):
    def written(command, name, *options):
        result = run(command, "-", "-o", tmp_path / name, "--force", *options, input=PAIRS)
        assert result.exit_code == 0, (result.exception, result.stderr)
        return tmp_path / name

    return written


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def test_jsonl(written):
    lines = written("file", "out.jsonl", "--check").read_text().splitlines()
    changed, same = (json.loads(line)["verdict"] for line in lines)
    assert [(c["kind"], c["target"]["text"]) for c in changed["changes"]] == [("number", "7")]
    assert changed["same_meaning"] < 0.5 < same["same_meaning"] and not same["changes"]


def test_a_table_has_each_change_once(written):
    rows = table(written("file", "out.tsv", "--check"))
    assert [row["change"] for row in rows if row["change"]] == ["number"]
    assert {float(row["same_meaning"]) > 0.5 for row in rows} == {False, True}
    claims = [(r["relation"], r["target_phrase"]) for r in rows if r["row"] == "1"][-3:]
    assert [own[0] for own in claims] == ["claim", "evidence", "unsupported"]
    assert claims[-1][1] == "7"


def test_pharaoh(written):
    links = written("file", "out.pharaoh", "--check", "--tokenized").read_text()
    assert links == "0=0 1=1 2~2 3=3 4=4\n0=0 1=1 2=2 3=3 4=4\n"


def test_a_docbin(written):
    stored = DocBin().from_disk(written("file", "out.spacy", "--check"))
    docs = stored.get_docs(spacy.blank("en").vocab)
    assert [len(doc._.alignment.verdict.changes) for doc in docs] == [1, 1, 0, 0]


def test_mine_keeps_only_rewordings_that_hold(written):
    plain, checked = (
        {row["phrase"] for row in table(written("mine", "out.tsv", *options))}
        for options in ([], ["--check"])
    )
    assert {"bought", "fixed"} <= plain and "fixed" in checked and "bought" not in checked


def test_a_task_takes_the_check_to_a_worker(aligner, check):
    task = pickle.loads(pickle.dumps(Task(JsonLines(), check=True)))
    (result,) = task.run(aligner, [Row(1, 1, "It is 5 m.", "It is 7 m.", {})])
    assert json.loads(result.data)["verdict"]["changes"][0]["score"] == 1


@pytest.mark.parametrize("odds, status", [(0.0, 0), (0.9, 1)])
def test_only_what_is_cleared_passes(run, aligner, check, tmp_path, monkeypatch, odds, status):
    def judge(texts, _):
        return [torch.full((sum(map(len, own.words)), 2), odds / 2) for own in texts]

    monkeypatch.setattr(aligner.checker, "judge", judge)
    for name, verb in (("old", "close"), ("new", "suspend")):
        (tmp_path / name).write_text(f"We may {verb} the account.")
    result = run("diff", tmp_path / "old", tmp_path / "new", "--check", "--exit-code")
    assert result.exit_code == status == ("may have changed" in result.stdout)
