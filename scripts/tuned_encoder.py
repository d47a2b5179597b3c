"""A preset's encoder with a low-rank change that is being trained."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from spacy_phrasealign.aligners.blocks import Part
from spacy_phrasealign.devices import current_device
from spacy_phrasealign.errors import ModelError
from spacy_phrasealign.networks.encoding.bert import Bert
from spacy_phrasealign.networks.encoding.low_rank import LowRankChange
from spacy_phrasealign.networks.encoding.pieces import split_into_pieces
from spacy_phrasealign.networks.encoding.transformer import AnyTransformer
from spacy_phrasealign.networks.scoring.types import Block
from spacy_phrasealign.text.analysed import outer_layers

_SCALE = 0.25  # of the change, so that the scorer's learning rate suits it too


class TunedEncoder(nn.Module):
    """The parser and the relation head read the same vectors, so what they see is held in place."""

    def __init__(self, aligner: Any, rank: int):
        super().__init__()
        if rank and aligner.model.encoder.change:
            raise ModelError("These weights change the encoder already. Leave --rank out.")
        self.layers = aligner.model.encoder.layers
        self.base = _unpadded(aligner.model.encoder.backbone.runner())
        shapes = {
            name.removesuffix(".weight"): weight.shape
            for name, weight in self.base.weights.items()
            if rank and name.startswith("encoder.") and weight.dim() == 2
        }
        self.names = list(shapes)
        self.down = nn.ParameterList(torch.randn(rank, n) * n**-0.5 for _, n in shapes.values())
        self.up = nn.ParameterList(torch.zeros(n, rank) for n, _ in shapes.values())
        parser, head = aligner.analyzer.parser.network, aligner.model.relation.network
        self.parser_reads = parser.chart_parser.project_pretrained.weight.detach()
        self.head_reads = head.project.weight.detach() / head.spread.flatten()
        self.to(current_device())

    def forward(self, blocks: Sequence[Block[Part]]) -> tuple[list[Block], torch.Tensor]:
        """The blocks with the changed vectors, and a loss for how far those have moved."""
        if not self.names:
            return list(blocks), torch.zeros(())
        sides = [side for block in blocks for side in block]
        new, old = self._encode(sides), torch.cat([side.vectors for side in sides]).float()
        drift = _drift(self.parser_reads, old, new)
        drift = drift + _drift(self.head_reads, outer_layers(old), outer_layers(new))
        vectors = new.split([len(side.words) for side in sides])
        changed = [replace(side, vectors=own) for side, own in zip(sides, vectors, strict=True)]
        return list(map(Block, changed[::2], changed[1::2])), drift

    def change(self) -> LowRankChange:
        tensors: dict[str, torch.Tensor] = {}
        for name, up, down in zip(self.names, self.up, self.down, strict=True):
            tensors |= {f"{name}.up": (up * _SCALE).half(), f"{name}.down": down.half()}
        return LowRankChange(tensors)

    def _encode(self, sides: Sequence[Part]) -> torch.Tensor:
        tokenizer, runner = self.base.tokenizer, copy(self.base)
        runner.linear = self._linear  # type: ignore[method-assign]
        pieces = split_into_pieces(tokenizer, [s for own in sides for s in own.text.words.segments])
        order = sorted(range(len(pieces)), key=lambda n: len(pieces[n].ids))
        rows = [[tokenizer.cls_token_id, *pieces[n].ids, tokenizer.sep_token_id] for n in order]
        states = dict(zip(order, runner(rows, self.layers), strict=True))
        return torch.cat([own.pool(states[n][1:-1]) for n, own in enumerate(pieces)])

    def _linear(self, name: str, inputs: torch.Tensor) -> torch.Tensor:
        n = self.names.index(name)
        change = functional.linear(functional.linear(inputs, self.down[n]), self.up[n])
        return self.base.linear(name, inputs).add(change, alpha=_SCALE)


def _unpadded(runner: Bert | AnyTransformer) -> Bert:
    """Also on a GPU: only our own forward pass can take the change layer by layer."""
    if isinstance(runner, Bert):
        return runner
    weights = {name: weight.detach() for name, weight in runner.weights.items()}
    return Bert(runner.tokenizer, runner.module.config.to_dict(), weights)


def _drift(reader: torch.Tensor, old: torch.Tensor, new: torch.Tensor) -> torch.Tensor:
    before, after = (functional.linear(own.flatten(1), reader).float() for own in (old, new))
    return functional.mse_loss(after, before) / before.var(0).mean()
