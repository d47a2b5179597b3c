import csv
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import duckdb
import psutil
import pytest
from helpers import COMMAND, many_pairs

from spacy_phrasealign.bulk import on_ray
from spacy_phrasealign.bulk.on_ray import pool_size
from spacy_phrasealign.bulk.outputs import JsonLines
from spacy_phrasealign.bulk.work import Task
from spacy_phrasealign.errors import ModelError, PhraseAlignError
from spacy_phrasealign.formats.pairs.reader import Row

PAIRS = """We bought a car.\tWe purchased a car.
They bought the house.\tThey purchased a house.
She purchased 5 books.\tShe bought 7 books.
"""


def read_table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


@pytest.fixture
def mine(run, tmp_path):
    def mine(*options):
        result = run("mine", "-", "-o", tmp_path / "out.tsv", "--force", *options, input=PAIRS)
        assert result.exit_code == 0, result.exception
        return {(r["phrase"], r["paraphrase"]): r for r in read_table(tmp_path / "out.tsv")}

    return mine


def test_the_table(mine):
    table = mine()
    (pair, top), *_ = table.items()
    assert pair == ("bought", "purchased") and top["count"] == "2"
    assert 0.8 < float(top["mean_score"]) <= 1
    assert (top["example_row"], top["example_paraphrase"]) == ("1", "We purchased a car.")
    assert table["bought a car", "purchased a car"]["phrase_label"] == "VP"
    assert not {("5", "7"), ("the house", "a house"), ("a car", "a car")} & table.keys()


def test_filters(mine):
    assert [row["count"] for row in mine("--symmetric", "--min-count", 3).values()] == ["3"]
    assert {("5 books", "7 books"), ("the house", "a house")} <= set(mine("--related", "--trivial"))
    assert {row["phrase_label"] for row in mine("--label", "vp").values()} == {"VP"}
    assert {len(phrase.split()) for phrase, _ in mine("--min-words", 3, "--max-words", 3)} == {3}
    assert mine("--min-score", 1) == {}


def test_parquet_holds_the_same(run, mine, tmp_path):
    run("mine", "-", "-o", tmp_path / "out.parquet", input=PAIRS)
    rows = duckdb.read_parquet(str(tmp_path / "out.parquet")).fetchall()
    assert [list(map(str, row)) for row in rows] == [list(row.values()) for row in mine().values()]


def workers_of(process):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * ("ray::MapWorker" in " ".join(child.cmdline()))
    return found


def test_ray_gives_the_local_table_though_a_worker_is_killed(run, tmp_path):
    pytest.importorskip("ray.data", reason="the ray extra is not installed")
    pairs, progress = many_pairs(tmp_path, 400), tmp_path / "ray.tsv.progress"
    command = [COMMAND, "mine", "--ray", pairs, "-o", tmp_path / "ray.tsv", "--workers", "2"]
    with subprocess.Popen(command, env=os.environ | {"RAY_USAGE_STATS_ENABLED": "0"}) as process:
        try:
            deadline = time.monotonic() + 300
            while process.poll() is None and not progress.exists() and time.monotonic() < deadline:
                time.sleep(0.02)
            workers_of(process)[0].kill()
            assert '"rows": 400' not in progress.read_text()
            assert process.wait(400) == 0
        finally:
            process.terminate()
    run("mine", pairs, "-o", tmp_path / "local.tsv")
    on_ray, local = (read_table(tmp_path / name) for name in ("ray.tsv", "local.tsv"))
    scores = [[float(row.pop("mean_score")) for row in table] for table in (on_ray, local)]
    assert on_ray == local and len(local) > 5
    assert scores[0] == pytest.approx(scores[1], abs=0.0011)


def test_mine_needs_no_symlink_whatever_the_folders_name(run, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "symlink", None)
    (output := tmp_path / "[a] count=1" / "out[1].tsv").parent.mkdir()
    assert run("mine", "-", "-o", output, input=PAIRS).exit_code == 0
    assert read_table(output)[0]["count"] == "2"


def test_ray_takes_gpus_only_when_asked(caplog):
    machine = {"CPU": 8.0, "GPU": 1.0}
    assert pool_size(machine, None, 100, on_gpus=False) == 8 and "--gpu-id" in caplog.text
    assert pool_size(machine, 4, 100, on_gpus=True) == 1
    assert [pool_size(machine, *limits, on_gpus=False) for limits in [(3, 100), (9, 2)]] == [3, 2]
    with pytest.raises(PhraseAlignError, match="no GPU"):
        pool_size({"CPU": 8.0}, None, 100, on_gpus=True)


def test_a_worker_reads_paths_as_the_command_does_and_reports_a_failure(tmp_path, monkeypatch):
    pyarrow = pytest.importorskip("pyarrow")
    monkeypatch.chdir(tmp_path.parent)
    (tmp_path / "model").write_text("the model is damaged")

    def load():
        raise ModelError(Path("model").read_text())

    shards = on_ray._write_shards([Row(1, 1, "a", "b", {})], tmp_path)
    found = on_ray.Worker(load, Task(JsonLines()), str(tmp_path))(pyarrow.table({"item": shards}))
    assert found.to_pylist() == [{"failure": "the model is damaged"}]


def test_a_shard_that_kills_every_worker_is_given_up(tmp_path):
    pyarrow = pytest.importorskip("pyarrow")
    block = pyarrow.table({"item": on_ray._write_shards([Row(1, 7, "a", "b", {})], tmp_path)})
    worker = on_ray.Worker(sys.exit, Task(JsonLines()), os.getcwd())
    for _ in range(4):
        with pytest.raises(SystemExit):
            worker(block)
    assert "4 workers died on lines 7 to 7" in str(worker(block)["failure"][0])
