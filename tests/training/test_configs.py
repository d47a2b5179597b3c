import pytest
from helpers import MINILM, ROOT
from spacy.cli.debug_config import debug_config
from thinc.api import Config

from spacy_phrasealign.corpora.treebank import read_treebank
from spacy_phrasealign.encoding.encoder import Encoder
from spacy_phrasealign.parsing.bundled import load_network
from spacy_phrasealign.training.experiments import PAPER_MODELS
from spacy_phrasealign.training.parser import score_parser, train_parser

CONFIGS = ROOT / "configs"


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.cfg")), ids=lambda path: path.stem)
def test_spacy_debug_config_passes(path, capsys):
    debug_config(path)
    assert "Config is valid" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["cls", "pooling"])
def test_the_papers_configs_are_what_the_workflows_train(name):
    trained = Config().from_disk(CONFIGS / "simmatrix.cfg", overrides=PAPER_MODELS[name])
    assert trained == Config().from_disk(CONFIGS / f"{name}.cfg")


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
