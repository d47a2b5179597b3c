import pytest
import srsly
import typer
from helpers import MINILM, ROOT, pipeline
from spacy.cli.debug_config import debug_config
from spacy.training import Example
from thinc.api import Config

from scripts.callbacks import start_from
from scripts.install import FINISHED, install
from scripts.parser import score_parser, train_parser
from scripts.penn import read_treebank
from spacy_phrasealign.aligners.phrase.model import Thresholds
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.errors import FormatError
from spacy_phrasealign.networks.encoding.encoder import Encoder
from spacy_phrasealign.networks.parsing.bundled import load_network
from spacy_phrasealign.weights import FOLDER

CONFIGS = ROOT / "configs"


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.cfg")), ids=lambda path: path.stem)
def test_spacy_debug_config_passes(path, capsys):
    debug_config(path)
    assert "Config is valid" in capsys.readouterr().out


def test_a_workflow_or_the_manual_reads_every_config():
    readers = (ROOT / "project.yml").read_text() + "configs/finetune.cfg"
    assert [path.name for path in CONFIGS.iterdir() if f"configs/{path.name}" not in readers] == []


def test_a_preset_is_trained_from_weights_that_are_not_bundled(tmp_path):
    nlp, aligner = pipeline(preset="fast")
    aligner.model.load_bundled()
    aligner.model.trained_thresholds = Thresholds(0.11, 0.22)
    aligner.analyzer.parser.network.config["labels"][1] = "MINE"
    (tmp_path / "scorer").write_bytes(aligner.model.dump())
    (tmp_path / "parser").write_bytes(aligner.analyzer.parser.to_bytes())
    nlp, aligner = pipeline(preset="fast")
    start_from(str(tmp_path / "parser"), str(tmp_path / "scorer"), disguise=True)(nlp)
    assert aligner.model.thresholds == (0.11, 0.22)
    assert aligner.analyzer.parser.network.labels[1] == "MINE"
    doc = read_pairs(ROOT / "assets/sample-train.txt")[0].to_doc(nlp.vocab)
    assert nlp.update([Example(doc, doc)], drop=0.9)["phrase_aligner"] > 0


def test_one_command_installs_what_is_finished_and_whole(tmp_path):
    training, package = tmp_path / "training", tmp_path / "package"
    for folder in (training, package / "weights"):
        folder.mkdir(parents=True)
    data = (FOLDER / "edits.safetensors").read_bytes()
    (training / "edits.safetensors").write_bytes(data)
    (training / "sentences.safetensors").write_bytes(data[:-9])
    with pytest.raises(FormatError, match="sentences.safetensors is damaged"):
        install(None, training, package)
    with pytest.raises(typer.BadParameter, match="Run the workflow first"):
        install(["default"], training, package)
    assert not list(package.rglob("*.*"))
    install(["edits"], training, package)
    assert [path.read_bytes() for path in package.rglob("*.*")] == [data]
    assert all((FOLDER.parent / f"{name}.safetensors").is_file() for name in FINISHED)


def test_no_workflow_writes_into_the_package():
    for command in srsly.read_yaml(ROOT / "project.yml")["commands"]:
        written = [*command.get("outputs", ()), *command["script"]]
        read = "label-rewordings spacy_phrasealign/"
        assert all("spacy_phrasealign/" not in line.replace(read, "") for line in written)


def test_the_parser_learns_a_few_trees_and_is_written(tmp_path):
    (tmp_path / "trees").write_text(
        "(S (NP (DT The) (NN dog)) (VP (VBD bit) (NP (DT a) (NN man))))"
        "(S (NP (NNS Prices)) (VP (VBD rose) (PP (IN in) (NP (NNP May)))))"
    )
    trees, encoder = list(read_treebank(tmp_path / "trees")), Encoder(MINILM, [0, 2])
    settings = Config().from_disk(CONFIGS / "fast-parser.cfg")["fit"]
    settings["hparams"] |= {"d_model": 32, "d_ff": 32, "d_kv": 4, "num_layers": 1}
    settings |= {"epochs": 2, "learn_rate": 0.02, "batch_words": 14}
    assert train_parser(trees * 150, trees, encoder, tmp_path / "weights", **settings) == 1
    assert score_parser(load_network((tmp_path / "weights").read_bytes())[0], trees, encoder) == 1
