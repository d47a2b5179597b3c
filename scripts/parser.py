"""Train the bundled parser on frozen word vectors, with a cross-entropy for each span."""

import logging
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from spacy_phrasealign.devices import batches_by_size
from spacy_phrasealign.networks.encoding.encoder import Encoder
from spacy_phrasealign.networks.parsing.network import ParserNetwork
from spacy_phrasealign.text.tree import Bracket
from spacy_phrasealign.text.words import Segment, window_starts
from spacy_phrasealign.weights import dump_weights

from .brackets import bracket_counts, bracket_f1
from .penn import GoldTree
from .treebanks import segment_of

logger = logging.getLogger(__name__)

_IGNORED = -100
_MIN_CHAIN_COUNT = 15


def train_parser(
    train: Sequence[GoldTree],
    dev: Sequence[GoldTree],
    encoder: Encoder,
    output: Path,
    *,
    hparams: Mapping[str, Any],
    epochs: int,
    learn_rate: float,
    batch_words: int,
    seed: int,
) -> float:
    """Write the epoch that is best on `dev` to `output`, and return its bracket F1."""
    rng = random.Random(seed)
    torch.manual_seed(seed)
    vectors = encoder.encode_segments([segment_of(tree) for tree in train])
    counts = Counter(chain for tree in train for chain in _chains(tree).values())
    labels = ["", *sorted(c for c, n in counts.items() if n >= _MIN_CHAIN_COUNT or "::" not in c)]
    label_ids = {label: index for index, label in enumerate(labels)}
    tag_ids = {tag: i for i, tag in enumerate(sorted({tag for t in train for tag in t.tags}))}

    device = vectors[0].device
    network = ParserNetwork(labels, vectors[0][0].numel(), hparams)
    _initialize(network)
    tagger = nn.Linear(hparams["d_model"], len(tag_ids))  # an aid to training, not kept
    trained = nn.ModuleList([network, tagger]).to(device)
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.995))
    optimizer = torch.optim.AdamW(
        trained.parameters(), learn_rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True
    )
    plan = [_shuffled_batches(train, batch_words, rng) for _ in range(epochs)]
    steps = sum(map(len, plan))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 200, 1.0, 1.5 * (1 - step / steps))
    )
    best = -1.0
    for epoch, batches in enumerate(plan, 1):
        for batch in batches:
            annotations = network.annotate([vectors[i] for i in batch])
            scores = nn.functional.pad(network.score_spans(annotations), (1, 0))
            spans = _span_targets([train[i] for i in batch], label_ids)
            tags = [torch.tensor([tag_ids[tag] for tag in train[i].tags]) for i in batch]
            loss = _summed_loss(scores, spans) + 0.3 * _summed_loss(
                tagger(annotations[:, 1:-1]), pad_sequence(tags, True, _IGNORED)
            )
            optimizer.zero_grad()
            (loss / batch_words).backward()
            nn.utils.clip_grad_norm_(trained.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            averaged.update_parameters(network)
        candidate: Any = averaged.module.eval()
        score = score_parser(candidate, dev, encoder)
        logger.info("epoch %d: dev bracket F1 %.2f", epoch, 100 * score)
        if score > best:
            best = score
            info = {"network": network.config, "encoder": encoder.description}
            output.parent.mkdir(parents=True, exist_ok=True)
            output.write_bytes(dump_weights(candidate, info, half=True))
    return best


def score_parser(network: ParserNetwork, trees: Sequence[GoldTree], encoder: Encoder) -> float:
    """Bracket F1. A long sentence is parsed in windows, as it is in a pipeline."""
    windows = [
        (number, start, Segment(whole.words[start:end], whole.spaces[start:end]))
        for number, whole in enumerate(map(segment_of, trees))
        for size in [len(whole.words)]
        for start, end in pairwise([*window_starts(whole.words, 0, size), size])
    ]
    predicted: list[list[Bracket]] = [[] for _ in trees]
    parsed = network.parse(encoder.encode_segments([segment for _, _, segment in windows]))
    for (number, shift, _), brackets in zip(windows, parsed, strict=True):
        predicted[number] += [(a + shift, b + shift, label) for a, b, label in brackets]
    return bracket_f1(
        bracket_counts(brackets, tree.brackets, tree.tags)
        for brackets, tree in zip(predicted, trees, strict=True)
    )


@torch.no_grad()
def _initialize(network: ParserNetwork) -> None:
    # Sinusoids, so that positions past the longest training sentence still make sense.
    table = network.chart_parser.add_timing.timing_table
    rates = 300.0 ** -torch.linspace(0, 1, table.shape[1] // 2) * 2
    angles = torch.arange(len(table))[:, None] * rates
    table.copy_(torch.cat([angles.sin(), angles.cos()], -1) * 0.7)
    network.chart_parser.f_label[-1].bias.fill_(-6.0)  # few spans are constituents


def _chains(tree: GoldTree) -> dict[tuple[int, int], str]:
    chains: dict[tuple[int, int], list[str]] = {}
    for start, end, label in tree.brackets:
        chains.setdefault((start, end), []).append(label)
    return {extent: "::".join(labels) for extent, labels in chains.items()}


def _span_targets(trees: Sequence[GoldTree], label_ids: Mapping[str, int]) -> torch.Tensor:
    n = max(len(tree.words) for tree in trees)
    charts = np.zeros((len(trees), n, n), dtype=np.int64)
    for chart, tree in zip(charts, trees, strict=True):
        chart[:, len(tree.words) :] = _IGNORED
        for (start, end), chain in _chains(tree).items():
            outermost = label_ids.get(chain.split("::")[0], _IGNORED)
            chart[start, end - 1] = label_ids.get(chain, outermost)
    first, last = np.triu_indices(n)
    return torch.from_numpy(charts[:, first, last])


def _summed_loss(scores: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    return nn.functional.cross_entropy(
        scores.flatten(0, 1), targets.flatten().to(scores.device), reduction="sum"
    )


def _shuffled_batches(
    trees: Sequence[GoldTree], budget: int, rng: random.Random
) -> list[list[int]]:
    order = rng.sample(range(len(trees)), len(trees))
    sizes = [len(trees[i].words) + 2 for i in order]
    batches = [[order[i] for i in batch] for batch in batches_by_size(sizes, budget)]
    rng.shuffle(batches)
    return batches
