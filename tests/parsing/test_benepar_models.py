"""The published benepar weights are not used: these checkpoints are built in their layout."""

import shutil
from unittest import mock

import pytest
import spacy
import torch
import transformers
from benepar.nkutil import HParams
from benepar.parse_chart import ChartParser
from helpers import BERT, SOURCE, TARGET, pipeline
from huggingface_hub import hf_hub_download

from spacy_phrasealign.errors import FormatError, ModelError
from spacy_phrasealign.networks.parsing.benepar_models import BeneparParser
from spacy_phrasealign.text.tree import find_crossing
from spacy_phrasealign.text.words import Segment

SETTINGS = {
    "tag_vocab": {"NN": 0},
    "label_vocab": {"": 0, "NP": 1, "S::VP": 2},
    "char_vocab": {},
    "hparams": {
        "use_chars_lstm": False, "use_pretrained": True, "use_encoder": True, "predict_tags": True,
        "d_model": 16, "num_layers": 1, "num_heads": 2, "d_kv": 4, "d_ff": 16, "d_tag_hidden": 8,
        "d_label_hidden": 8, "encoder_max_len": 64, "tag_loss_scale": 1, "relu_dropout": 0,
        "morpho_emb_dropout": 0, "residual_dropout": 0, "attention_dropout": 0,
    },
}  # fmt: skip


@pytest.fixture(scope="module", params=["bert", "t5"])
def exported(request, tmp_path_factory):
    """The folder, and the model as benepar's own constructor builds it."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "t5":
        shutil.copy(hf_hub_download("google-t5/t5-small", "spiece.model"), folder)
        config = transformers.T5Config(d_model=16, d_kv=4, d_ff=16, num_layers=1, num_heads=2)
        wrap = lambda self, ids: [*ids, self.eos_token_id]  # noqa: E731
    else:
        transformers.AutoTokenizer.from_pretrained(BERT).save_pretrained(folder)
        config = transformers.BertConfig(
            hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16
        )
        wrap = lambda self, ids: [self.cls_token_id, *ids, self.sep_token_id]  # noqa: E731
    config.benepar = SETTINGS
    config.save_pretrained(folder)
    hparams = HParams(**SETTINGS["hparams"], force_root_constituent=True)
    torch.manual_seed(0)
    # The method as transformers 4 had it, so that stock benepar is the oracle.
    base = transformers.PreTrainedTokenizerBase
    with mock.patch.object(base, "build_inputs_with_special_tokens", wrap, create=True):
        stock = ChartParser(**SETTINGS | {"hparams": hparams}, pretrained_model_path=str(folder))
    state = stock.state_dict()
    if request.param == "bert":
        state["pretrained_model.embeddings.position_ids"] = torch.arange(512)[None]
    torch.save(state, folder / "benepar_model.bin")
    return folder, stock


@pytest.mark.filterwarnings("ignore:.*arg_constraints")
def test_trees_equal_stock_benepars(exported):
    folder, stock = exported
    words = tuple("The scientists developed antivirus vaccines quickly".split())
    example = mock.Mock(words=words, space_after=[True] * 5 + [False], tree=None)
    (chart,) = stock.parse([example], return_compressed=True)
    labels = list(SETTINGS["label_vocab"])
    expected = [
        (start, end, part)
        for start, end, label in zip(chart.starts, chart.ends, chart.labels, strict=True)
        for part in labels[label].split("::")
        if label
    ]
    assert BeneparParser(str(folder))([Segment(words, (True,) * 6)], []) == [expected]


def test_text_past_the_models_limits_is_parsed_in_parts(exported):
    words = ("\u0301", "a1/" * 500, *["qzxqzxqzxqzx"] * 118)
    (brackets,) = BeneparParser(str(exported[0]))([Segment(words, (True,) * 120)], [])
    assert {i for start, end, _ in brackets for i in range(start, end)} == set(range(120))
    assert not find_crossing(brackets)


def test_a_saved_pipeline_needs_the_folder_no_longer(exported, tmp_path):
    folder = shutil.copytree(exported[0], tmp_path / "parser")
    nlp, aligner = pipeline(parser=str(folder))
    assert aligner.align(SOURCE + "\n", TARGET).pairs
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(folder)
    docs = [n(SOURCE) for n in (nlp, spacy.load(tmp_path / "saved"))]
    first, second = ([(s.start, s.end, s.label_) for s in doc.spans["phrases"]] for doc in docs)
    assert first == second and {label for *_, label in first} <= {"NP", "S", "VP"}


def test_a_missing_model_gives_the_download_command():
    with pytest.raises(ModelError, match=r"benepar\.download\('benepar_absent'\)"):
        pipeline(parser="benepar_absent")[0]("A text.")


def test_a_checkpoint_with_code_in_it_is_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    torch.save({"hook": shutil.which}, tmp_path / "benepar_model.bin")
    with pytest.raises(FormatError, match="not safe"):
        BeneparParser(str(tmp_path))([Segment(("a",), (False,))], [])
