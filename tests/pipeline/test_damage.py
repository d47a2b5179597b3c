"""Stored models that were damaged, and saves that fail."""

import errno
import re
import shutil
from pathlib import Path

import pytest
import spacy
import srsly
import torch
from helpers import ROOT

from spacy_phrasealign import weights
from spacy_phrasealign.errors import FormatError, OutputError

OLD = ROOT / "tests" / "pipeline" / "stored" / "v1-pipeline"
DAMAGE = {
    "zeroed": lambda data: data[:-20] + bytes(20),
    "cut": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
}


@pytest.fixture(scope="module")
def small():
    return spacy.load(OLD).get_pipe("phrase_aligner")


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize("name", ["cfg", "model.safetensors", "parser.bin", "encoder.bin"])
def test_a_damaged_file_is_named(small, tmp_path, name, damage):
    small.to_disk(tmp_path)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(FormatError, match=re.escape(f"{tmp_path / name} is damaged")):
        small.from_disk(tmp_path)


@pytest.mark.parametrize("name", ["model.safetensors", "parser.bin", "encoder.bin"])
def test_a_cut_file_of_version_1_is_named_too(small, tmp_path, name):
    shutil.copytree(OLD / "phrase_aligner", tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_bytes(DAMAGE["cut"]((tmp_path / name).read_bytes()))
    with pytest.raises(FormatError, match=f"{name} is damaged"):
        small.from_disk(tmp_path)


def test_cut_bytes(small):
    with pytest.raises(FormatError, match="damaged"):
        small.from_bytes(small.to_bytes()[:-5])


@pytest.mark.parametrize(
    "path", sorted(weights.FOLDER.glob("*.safetensors")), ids=lambda path: path.name
)
def test_every_bundled_file_has_a_checksum(path, tmp_path, monkeypatch):
    data = weights.read_weights(path)
    monkeypatch.setattr(weights, "FOLDER", tmp_path)
    (tmp_path / path.name).write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    with pytest.raises(FormatError, match=f"{path.name} is damaged"):
        weights.read_weights(tmp_path / path.name)


def test_the_checksum_covers_the_description():
    data = weights.dump_weights(torch.nn.Linear(2, 2), {"threshold": 0.5})
    assert weights.load_weights(data)[1] == {"format_version": 3, "threshold": 0.5}
    with pytest.raises(FormatError, match="checksum"):
        weights.load_weights(data.replace(b"0.5", b"0.7"))


def test_a_save_that_fails_leaves_the_old_files(small, tmp_path, monkeypatch):
    shutil.copytree(OLD / "phrase_aligner", tmp_path, dirs_exist_ok=True)
    before, write, calls = {f: f.read_bytes() for f in tmp_path.iterdir()}, Path.write_bytes, []

    def filling_up(path, data):
        calls.extend([path] * (path.parent == tmp_path))
        if len(calls) == 2:
            write(path, data[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", filling_up)
    with pytest.raises(OutputError, match="No space"):
        small.to_disk(tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_an_earlier_components_checker_does_not_stay(small, tmp_path):
    (tmp_path / "checker.bin").write_bytes(b"another model")
    small.to_disk(tmp_path)
    assert not (tmp_path / "checker.bin").exists()


@pytest.mark.parametrize("name", ["model.safetensors", "parser.bin", "encoder.bin"])
def test_a_missing_file_is_named(small, tmp_path, name):
    small.to_disk(tmp_path)
    (tmp_path / name).unlink()
    with pytest.raises(FormatError, match=f"{name} is missing"):
        small.from_disk(tmp_path)


def test_a_missing_file_of_version_1_gets_a_warning(small, tmp_path):
    shutil.copytree(OLD / "phrase_aligner", tmp_path, dirs_exist_ok=True)
    (tmp_path / "parser.bin").unlink()
    with pytest.warns(UserWarning, match="parser.bin is missing"):
        small.from_disk(tmp_path)


def test_a_stored_part_that_the_config_does_not_ask_for_gets_a_warning(small, tmp_path, recwarn):
    with pytest.warns(UserWarning, match="parser.bin is not loaded.*'tiny-parser'.*'bundled'"):
        spacy.load(OLD, config={"components.phrase_aligner.parser": "bundled"})
    small.to_disk(tmp_path)
    cfg = srsly.read_json(tmp_path / "cfg")
    cfg["parts"]["model_relation.safetensors"] = "relation"
    srsly.write_json(tmp_path / "cfg", cfg)
    (tmp_path / "model_relation.safetensors").write_bytes(b"a head")
    with pytest.warns(UserWarning, match="model_relation.safetensors is not loaded"):
        small.from_disk(tmp_path)
    small.from_disk(tmp_path, exclude=["model_relation"])
    assert not [warning for warning in recwarn if "not loaded" in str(warning.message)]
