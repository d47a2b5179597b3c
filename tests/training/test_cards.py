"""Each bundled file's card names a command that runs, and that writes the file.

test_on_a_gpu.py has a step of the parsers, the scorers, the distillation and the small networks.
"""

import re
import shlex
from collections import Counter
from importlib import import_module

import pytest
import spacy
import torch
import typer
from helpers import ROOT, pipeline
from spacy.util import load_config, registry
from weasel.util import load_project_config

from benchmarks.gold.summaries import JudgedText
from scripts import translation_judge, translations, verifier
from scripts.__main__ import app
from scripts.install import FINISHED
from scripts.joint_data import train_joint
from scripts.translation_lessons import RIGHT, WRONG
from spacy_phrasealign.corpora.formats import read_pairs, write_docbin
from spacy_phrasealign.corpora.gold import GoldText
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


@pytest.mark.parametrize("options", [[], ["--complete"]], ids=["first round", "last round"])
def test_what_the_multilingual_scorer_learns_from(options, monkeypatch, tmp_path):
    """The fast preset stands in for the teacher, and English paraphrases for translations."""
    pairs = [pair for pair in read_pairs(ROOT / "assets/sample-train.txt") if pair.links]
    split = dict.fromkeys(translations._CORPORA, pairs)

    def lines(_, language, __):
        sides = (pair.source if language == "en" else pair.target for pair in pairs)
        return [GoldText(side.words, lang=language) for side in sides]

    monkeypatch.setattr(translations, "read_splits", lambda _: (split, split, split))
    monkeypatch.setattr(translations, "read_xl_wa", lambda *_: pairs[:1])
    monkeypatch.setattr(translations, "read_ntrex", lines)
    monkeypatch.setattr(spacy, "load", lambda _: pipeline(preset="fast")[0])
    for count in ("_VARIANTS", "_JOINED", "_UNRELATED", "_ON_ONE_TOPIC", "_LINES_APART"):
        monkeypatch.setattr(translations, count, 2)
    english, mixed = tmp_path / "english.spacy", tmp_path / "mixed.spacy"
    run("convert-multilingual", tmp_path, tmp_path)
    run("label-translations", "teacher", tmp_path, english, mixed, *options)
    assert all(read_pairs(tmp_path / f"{name}.spacy") for name in ("dev", "thresholds"))
    translated = [pair for pair in read_pairs(mixed) if pair.target.lang not in ("", "en")]
    assert len(read_pairs(mixed)) == len(read_pairs(english)) + len(translated)
    # Each line in two languages and two joined pairs have links. Four unrelated pairs have none.
    assert Counter(bool(pair.links) for pair in translated) == {True: 2 * len(pairs) + 2, False: 4}


def test_the_last_round_of_the_multilingual_scorer(multilingual, tmp_path):
    write_docbin(read_pairs(ROOT / "assets/sample-train.txt")[:2], corpus := tmp_path / "a.spacy")
    paths = {
        "paths.train": corpus,
        "paths.dev": corpus,
        "paths.parser": FOLDER / "multilingual-parser.safetensors",
        "paths.scorer": FOLDER / "multilingual.safetensors",
    }
    overrides = {name: str(path) for name, path in paths.items()}
    config = load_config(ROOT / "configs/multilingual-again.cfg", overrides)
    import_module("scripts.callbacks")  # as `spacy train --code` does
    nlp = spacy.training.initialize.init_nlp(config)
    model = nlp.get_pipe("phrase_aligner").model
    optimizer = registry.resolve({"own": config.interpolate()["training"]["optimizer"]})["own"]
    start = load_weights(model.dump())[0]
    for _ in range(2):  # the warm-up starts at 0
        nlp.update(list(spacy.training.Corpus(corpus)(nlp)), sgd=optimizer, drop=0.4)
        optimizer.step_schedules()
    (tmp_path / "weights").write_bytes(model.dump())
    assert is_like_the_bundled(tmp_path / "weights", "multilingual")
    assert any(not own.equal(start[name]) for name, own in load_weights(model.dump())[0].items())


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
