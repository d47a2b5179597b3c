"""The paper's protocol, with scores that stand in for training."""

from types import SimpleNamespace

import pytest
import srsly
from helpers import ROOT
from spacy.util import load_config
from typer.testing import CliRunner

from scripts import experiments
from scripts.__main__ import app
from scripts.experiments import MAIN, RATE, Experiment, grid_values

CONFIG = ROOT / "configs/simmatrix.cfg"
DEV_ALIF = {1e-5: 0.7, 3e-5: 0.9, 5e-5: 0.8}


@pytest.fixture
def trained(monkeypatch):
    """The seed and the rate of each run that was trained."""
    runs = []

    def train(config, folder, use_gpu, overrides):
        runs.append((overrides["system.seed"], overrides[RATE]))
        (folder / "model-best").mkdir(parents=True)
        (folder / experiments.CHECKPOINT).touch()

    def score(self, aligner):
        seed, rate = runs[-1]
        return {"seed": seed, MAIN: {"dev_curve": [{"alif": 0.1}, {"alif": DEV_ALIF[rate]}]}}

    monkeypatch.setattr(experiments, "train", train)
    monkeypatch.setattr(experiments.spacy, "load", lambda _: SimpleNamespace(get_pipe=str))
    monkeypatch.setattr(Experiment, "_score", score)
    return runs


def run(folder, seeds, rates):
    Experiment(folder, folder).run_trained("own", CONFIG, seeds, {RATE: rates})
    return srsly.read_json(folder / "own.json")


def test_later_seeds_have_exactly_the_rate_that_was_best_on_dev(trained, tmp_path):
    stored = run(tmp_path, 3, list(DEV_ALIF))
    assert trained == [(0, 1e-5), (0, 3e-5), (0, 5e-5), (1, 3e-5), (2, 3e-5)]
    assert [own["seed"] for own in stored["runs"]] == [0, 1, 2]
    assert [score for _, score in stored["grid"]] == pytest.approx(list(DEV_ALIF.values()))


def test_a_wider_experiment_repeats_no_run(trained, tmp_path):
    run(tmp_path, 2, [3e-5])
    trained.clear()
    run(tmp_path, 3, list(DEV_ALIF))
    assert trained == [(0, 1e-5), (0, 5e-5), (2, 3e-5)]


def test_a_rate_is_the_same_alone_and_in_a_grid():
    as_a_project_variable = str(srsly.json_loads("3e-5"))
    assert grid_values(as_a_project_variable) == grid_values("1e-5,3e-5")[1:] == [3e-5]


def test_a_given_number_of_steps_is_not_cut_short_by_the_patience(monkeypatch, tmp_path):
    given = {}
    monkeypatch.setattr(Experiment, "run_trained", lambda self, *_: given.update(self.overrides))
    arguments = ["experiment", CONFIG, tmp_path, tmp_path, "--steps", 2000]
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    training = load_config(CONFIG, given)["training"]
    assert (training["max_steps"], training["patience"]) == (2000, 0)
