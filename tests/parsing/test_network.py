from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import CORPORA, needs_corpora

from scripts.parser import score_parser
from scripts.treebanks import mctb_trees
from spacy_phrasealign.networks.parsing.benepar_parts.nkutil import HParams
from spacy_phrasealign.networks.parsing.benepar_parts.parse_chart import ChartParser
from spacy_phrasealign.networks.parsing.bundled import load_network
from spacy_phrasealign.networks.parsing.chunks import to_chunks
from spacy_phrasealign.networks.parsing.cky import best_brackets
from spacy_phrasealign.text.tree import find_crossing
from spacy_phrasealign.weights import FOLDER


def test_cky_equals_brute_force():
    rng = np.random.default_rng(0)
    n = 4
    inner = [(a, b, "X") for a in range(n) for b in range(a + 1, n + 1) if b - a < n]
    sets = [c for k in range(len(inner)) for c in combinations(inner, k) if not find_crossing(c)]
    for _ in range(50):
        gains = rng.normal(size=(n, n)).astype(np.float32)
        root, *found = best_brackets(gains, np.ones((n, n), int), ["", "X"])
        best = max(sum(gains[a, b - 1] for a, b, _ in chosen) for chosen in sets)
        assert root == (0, n, "X")
        assert sum(gains[a, b - 1] for a, b, _ in found) == pytest.approx(best, abs=1e-5)


def test_scores_equal_those_of_benepars_own_forward_pass():
    network, _ = load_network((FOLDER / "parser.safetensors").read_bytes())
    words = torch.randn(6, network.config["input_width"])
    features = torch.nn.functional.pad(words, (0, 0, 1, 1))[None]
    fixed = {"use_chars_lstm": False, "use_pretrained": False, "predict_tags": False}
    hparams = HParams(
        **network.config["hparams"], **fixed, use_encoder=True, force_root_constituent=True
    )
    stock = ChartParser(None, {label: n for n, label in enumerate(network.labels)}, None, hparams)
    stock.project_pretrained = network.chart_parser.project_pretrained
    stock.eval().load_state_dict(network.chart_parser.state_dict())
    stock.pretrained_model = lambda *_, **__: SimpleNamespace(last_hidden_state=features)
    positions, mask = torch.arange(8)[None], torch.ones(1, 8, dtype=torch.bool)
    batch = {"input_ids": positions, "words_from_tokens": positions}
    with torch.no_grad():
        theirs, _ = stock(batch | {"attention_mask": mask, "valid_token_mask": mask})
        ours = network.score_spans(network.annotate([words]))
    torch.testing.assert_close(ours[0], theirs[0, *np.triu_indices(6), 1:], atol=1e-4, rtol=1e-4)


def test_a_plain_sentence(nlp):
    doc = nlp("The old dog slept in the barn.")
    assert [(span.label_, span.text) for span in doc.spans["phrases"]] == [
        ("S", "The old dog slept in the barn."),
        ("NP", "The old dog"),
        ("VP", "slept in the barn"),
        ("PP", "in the barn"),
        ("NP", "the barn"),
    ]


def test_chunks_join_verbs_and_prepositions():
    words = "The dog has slept in the barn .".split()
    brackets = [(0, 8, "S"), (0, 2, "NP"), (2, 7, "VP"), (3, 7, "VP"), (4, 7, "PP"), (5, 7, "NP")]
    assert to_chunks(words, brackets) == [(0, 8, "S"), (0, 2, "NP"), (2, 4, "VP"), (4, 7, "PP")]


@needs_corpora
def test_the_bundled_weights_parse_a_treebank(aligner):
    trees = mctb_trees(CORPORA, "dialogue")[::10]
    assert score_parser(aligner.analyzer.parser.network, trees, aligner.analyzer.encoder) > 0.8
