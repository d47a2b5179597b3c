"""Each bundled file's card names a command that runs, and that writes the file.

test_on_a_gpu.py has a step of the parsers, the scorers, the distillation and the small networks.
"""

import re
import shlex

import pytest
import spacy
import torch
import typer
from helpers import ROOT
from spacy.util import load_config
from weasel.util import load_project_config

from benchmarks.gold.summaries import JudgedText
from scripts import translation_judge, verifier
from scripts.__main__ import app
from scripts.install import FINISHED
from scripts.joint_data import train_joint
from scripts.translation_lessons import RIGHT, WRONG
from spacy_phrasealign.corpora.formats import read_pairs, write_docbin
from spacy_phrasealign.errors import ModelError
from spacy_phrasealign.weights import FOLDER, load_weights

PACKAGE = FOLDER.parent
PROJECT = load_project_config(ROOT)
COMMANDS = {command["name"]: command for command in PROJECT["commands"]}


def run(*arguments):
    app(list(map(str, arguments)), standalone_mode=False)


def is_like_the_bundled(path, name):
    new, bundled = (load_weights(p.read_bytes()) for p in (path, FOLDER / f"{name}.safetensors"))
    is_finite = all(tensor.isfinite().all() for tensor in new[0].values())
    return is_finite and new[0].keys() == bundled[0].keys() and new[1]["kind"] == bundled[1]["kind"]


@pytest.mark.parametrize("file", sorted(PACKAGE.rglob("*.safetensors")), ids=lambda file: file.stem)
def test_the_command_on_its_card_writes_it(file):
    cards = [card.read_text("utf-8") for card in file.parent.glob("*.md")]
    (card,) = (own for own in cards if file.name in own.splitlines()[0].split())
    name, options = re.search(r"\*\*Command:\*\* `spacy project run ([\w-]+)(.*?)`", card).groups()
    assert set(re.findall(r"--vars\.(\w+)", options)) <= PROJECT["vars"].keys()
    written = f"training/{FINISHED[f'{file.parent.name}/{file.stem}']}.safetensors"
    steps = PROJECT["workflows"].get(name, [name])
    outputs = [output for step in steps for output in COMMANDS[step].get("outputs", ())]
    assert any(written == own or written.startswith(f"{own}/") for own in outputs)


@pytest.mark.parametrize("workflow", PROJECT["workflows"])
def test_a_step_needs_only_what_is_there_or_was_written_before(workflow):
    written = [PROJECT["vars"]["spade"]]
    for step in map(COMMANDS.get, PROJECT["workflows"][workflow]):
        for needed in step.get("deps", ()):
            is_source = not needed.startswith(("training/", "corpus/")) and (ROOT / needed).exists()
            assert is_source or any(f"{needed}/".startswith(f"{own}/") for own in written), needed
        written += step.get("outputs", ())


def test_every_step_has_the_arguments_that_its_program_takes():
    steps, checked = typer.main.get_command(app).commands, 0
    for line in (line for command in COMMANDS.values() for line in command["script"]):
        words = [word.strip('"') for word in shlex.split(line)]
        if words[2] == "scripts":
            name, *arguments = words[5:] if words[3] == "--gpu-id" else words[3:]
            checked += bool(steps[name].make_context(name, arguments))
        elif words[2:4] == ["spacy", "train"]:
            values = {key[2:]: "0" for key in words if re.match(r"--\w+\.", key)}
            config = load_config(ROOT / words[4])
            assert all(key.split(".")[1] in config[key.split(".")[0]] for key in values), line
    assert checked > 50


def test_the_verifier(aligner, monkeypatch, tmp_path):
    try:
        reader = aligner.checker.reader.model()
    except ModelError as error:
        pytest.skip(f"the reader cannot be downloaded: {error}")
    texts = [
        JudgedText(f"{name} sold a car.", f"{name} sold a {thing}.", thing == "vehicle", None)
        for name in ("Ann", "Bob", "Eve", "Joe")
        for thing in ("vehicle", "house")
    ]
    monkeypatch.setattr(verifier, "read_claim_lessons", lambda _: {"written": texts})
    monkeypatch.setattr(verifier.CachedReader, "model", lambda _: reader)
    run("train-verifier", tmp_path, tmp_path / "weights", "--cache", tmp_path / "cache")
    assert is_like_the_bundled(tmp_path / "weights", "verifier")


def test_the_multilingual_judge(monkeypatch, tmp_path):
    def row(number):
        same = number % 3 > 0
        passage = {"names": ["a", "cosine"], "labels": torch.full((4,), RIGHT if same else WRONG)}
        passage |= {"features": torch.randn(4, 2) + same, "states": torch.randn(4, 8)}
        return {
            "passages": [passage],
            "family": number,
            "same": same,
            "corpus": "wmt",
            "is_decided": False,
        }

    torch.save(list(map(row, range(24))), tmp_path / "lessons.pt")
    monkeypatch.setattr(translation_judge.Checker, "fingerprint", "not downloaded")
    run("train-translations", tmp_path, tmp_path / "weights")
    assert is_like_the_bundled(tmp_path / "weights", "multilingual-judge")


def test_the_joint_weights(monkeypatch, tmp_path):
    def train(config, output, overrides):
        nlp = spacy.training.initialize.init_nlp(load_config(config, overrides))
        nlp.update(
            list(spacy.training.Corpus(overrides["paths.train"])(nlp)), sgd=nlp.create_optimizer()
        )
        output.write_bytes(nlp.get_pipe("joint_aligner").model.dump())

    pairs = read_pairs(ROOT / "assets/sample-train.txt")[:2]
    for text in (text for pair in pairs for text in (pair.source, pair.target)):
        text.arcs = [(0, "ROOT")] + [(0, "dep")] * (len(text.words) - 1)
    for name in ("train", "dev"):
        write_docbin(pairs, tmp_path / f"possible/{name}.spacy")
    monkeypatch.setattr(f"{train_joint.__module__}.spacy_train", train)  # which would save BERT
    run(
        "train-joint",
        ROOT / "configs/joint.cfg",
        tmp_path,
        tmp_path,
        "--links",
        FOLDER / "default.safetensors",
    )
    assert is_like_the_bundled(tmp_path / "neural-arcs", "joint")
    assert is_like_the_bundled(tmp_path / "neural-phrases", "joint-phrases")
