"""What an int8 encoder would gain and cost, with a scale for each token and each weight row.

Usage: python benchmarks/int8.py CORPORA/multimwa/mtref-dev.tsv
"""

import time
from pathlib import Path

import numpy as np
import spacy
import torch
import typer
from torch import nn

from spacy_phrasealign import Alignment
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.evaluation.counts import count_pair
from spacy_phrasealign.evaluation.metrics import compute_metrics
from spacy_phrasealign.training.gold import gold_docs

# Seven bits for the activations: without VNNI, the CPU's sums of eight-bit products overflow.
LEVELS = 127
SINGLES = 50


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear):
        super().__init__()
        weight = linear.weight.detach()
        scales = weight.abs().amax(1) / 127
        rounded = torch.quantize_per_channel(
            weight, scales.double(), torch.zeros(len(weight), dtype=torch.long), 0, torch.qint8
        )
        self.packed = torch.ops.quantized.linear_prepack(rounded, None)
        self.bias, self.row_sums = linear.bias.detach(), rounded.dequantize().sum(1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        low, high = x.amin(-1, keepdim=True), x.amax(-1, keepdim=True)
        step = ((high - low) / LEVELS).clamp(min=1e-9)
        multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        product = multiply((x - low).div_(step), 1.0, 0, self.packed)
        return product.mul_(step).addcmul_(low, self.row_sums).add_(self.bias)


def quantize(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, Int8Linear(child))
        else:
            quantize(child)


def drift(batched: Alignment, alone: Alignment) -> float:
    """The largest change in a link's score. A link that comes or goes is not counted."""
    first, second = (dict(zip(a.links, a.link_scores, strict=True)) for a in (batched, alone))
    return max((abs(first[link] - second[link]) for link in first.keys() & second), default=0)


def main(corpus: Path, limit: int = 400) -> None:
    pairs = read_pairs(corpus)[:limit]
    for name in ("float32", "int8"):
        aligner = spacy.blank("en").add_pipe("phrase_aligner")
        aligner.align("It loads the models.", "The models are loaded.")
        if name == "int8":
            quantize(aligner.model.encoder.backbone.model().transformer.encoder)
        start = time.perf_counter()
        found = list(aligner.align_pairs(gold_docs(aligner, pairs)))
        taken = time.perf_counter() - start
        scores = compute_metrics(list(map(count_pair, found, pairs)))
        alone = (aligner.align(*next(gold_docs(aligner, [pair]))) for pair in pairs[:SINGLES])
        print(
            f"{name:8} word F1 {100 * scores['word_f']:.2f}, {len(pairs) / taken:.1f} pairs a "
            f"second; batch-mates move a score by {np.max(list(map(drift, found, alone))):.1g}"
        )


if __name__ == "__main__":
    typer.run(main)
