"""A plain BERT's forward pass on the CPU, straight from its weights.

Importing transformers' model classes takes longer than all else at the start, and they pad.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from torch.nn import functional

from ...devices import linear

_OLD_NAMES = {"gamma": "weight", "beta": "bias"}
_LAYER = re.compile(r"encoder\.layer\.(\d+)\.")


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    usual = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
    return config.get("model_type") == "bert" and all(
        config.get(k, v) == v for k, v in usual.items()
    )


def mapped_weights(file: Path, depth: int | None) -> dict[str, torch.Tensor]:
    """By `BertModel`'s names. They stay in the file, so that unused embeddings take no memory."""
    found = {}
    with safe_open(file, "pt") as stored:
        for key in stored.keys():  # noqa: SIM118  (it is no dict)
            *path, last = key.removeprefix("bert.").split(".")
            name = ".".join([*path, _OLD_NAMES.get(last, last)])
            layer = _LAYER.match(name)
            if (layer and (depth is None or int(layer[1]) < depth)) or (
                name.startswith("embeddings.") and last != "position_ids"
            ):
                found[name] = stored.get_tensor(key).float()
    return found


class Bert:
    device = torch.device("cpu")

    def __init__(
        self, tokenizer: Any, config: Mapping[str, Any], weights: Mapping[str, torch.Tensor]
    ):
        self.tokenizer, self.weights = tokenizer, weights
        self.max_pieces, self.width = weights["embeddings.position_embeddings.weight"].shape
        self.heads, self.epsilon = (
            config["num_attention_heads"],
            config.get("layer_norm_eps", 1e-12),
        )
        self.depth = len({match[1] for match in map(_LAYER.match, weights) if match})

    def __call__(self, rows: Sequence[list[int]], layers: Sequence[int]) -> Sequence[torch.Tensor]:
        """(pieces, layers, width) for each row. It is quickest with rows of one length together."""
        lengths = list(map(len, rows))
        x, wanted = self.embedded(rows), self.from_the_start(layers)
        kept = x.new_empty(len(x), len(layers), x.shape[1])
        for number, state in enumerate(self._states(x, lengths)):
            for place in np.flatnonzero(np.equal(wanted, number)):
                kept[:, place] = state
        return kept.split(lengths)

    def from_the_start(self, layers: Sequence[int]) -> list[int]:
        """Layer 0 is the embeddings, and a negative one counts from the end."""
        return [range(self.depth + 1)[layer] for layer in layers]

    def embedded(self, rows: Sequence[list[int]]) -> torch.Tensor:
        words, kinds, places = (
            self.weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "token_type", "position")
        )
        positions = np.concatenate([np.arange(len(row)) for row in rows])
        summed = words[np.concatenate(rows)].add_(kinds[0]).add_(places[positions])
        return self._normed("embeddings", summed)

    def linear(self, name: str, inputs: torch.Tensor) -> torch.Tensor:
        return linear(inputs, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _states(self, x: torch.Tensor, lengths: list[int]) -> Iterator[torch.Tensor]:
        """One at a time, so that those which are not wanted take no memory."""
        yield x
        for number in range(self.depth):
            x = self._layer(f"encoder.layer.{number}", x, lengths)
            yield x

    def _layer(self, name: str, x: torch.Tensor, lengths: list[int]) -> torch.Tensor:
        projected = [
            self.linear(f"{name}.attention.self.{n}", x) for n in ("query", "key", "value")
        ]
        mixed, start = torch.empty_like(x), 0
        for length, same in groupby(lengths):
            count = len(list(same))
            query, key, value, out = (
                own[start : start + count * length]
                .view(count, length, self.heads, -1)
                .transpose(1, 2)
                for own in (*projected, mixed)
            )
            out.copy_(functional.scaled_dot_product_attention(query, key, value))
            start += count * length
        x = self._output(f"{name}.attention.output", mixed, x)
        inner = torch.ops.aten.gelu_(self.linear(f"{name}.intermediate.dense", x))
        return self._output(f"{name}.output", inner, x)

    def _output(self, name: str, inputs: torch.Tensor, residual: torch.Tensor) -> torch.Tensor:
        return self._normed(name, self.linear(f"{name}.dense", inputs).add_(residual))

    def _normed(self, name: str, x: torch.Tensor) -> torch.Tensor:
        weight, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(x, x.shape[-1:], weight, bias, self.epsilon)
