"""A DeBERTa-v3 classifier's forward pass, straight from its weights, without padding.

transformers projects the table of distances anew in every pass, and gathers each score from it.
Without that, and in bfloat16 where the CPU has it, a row takes well under half the time.
"""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from safetensors.torch import load_file
from torch.nn import functional

from ...devices import linear

FILES = "config.json", "tokenizer.json", "model.safetensors"


class Checkpoint(NamedTuple):
    """A model without transformers' classes, which take seconds to import."""

    config: Mapping[str, Any]
    tokenizer: Any
    weights: Mapping[str, torch.Tensor]

    @classmethod
    def of(cls, config: bytes, vocabulary: bytes, weights: Mapping[str, torch.Tensor]) -> Self:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_buffer(vocabulary)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # a literal "[SEP]" is text
        return cls(json.loads(config), tokenizer, weights)

    @classmethod
    def read(cls, folder: Path) -> Self:
        config, vocabulary, weights = (folder / name for name in FILES)
        return cls.of(config.read_bytes(), vocabulary.read_bytes(), load_file(weights))


def quickest_dtype(device: torch.device) -> torch.dtype:
    has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return torch.bfloat16 if device.type == "cpu" and has_bfloat16() else torch.float32


class Deberta:
    """Only the products are in `dtype`. The states between the layers have full precision."""

    def __init__(
        self,
        config: Mapping[str, Any],
        weights: Mapping[str, torch.Tensor],
        device: torch.device,
        dtype: torch.dtype = torch.float32,
    ):
        self.device, self.dtype = device, dtype
        self.heads, self.epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self.buckets, self.reach = config["position_buckets"], config["max_position_embeddings"]
        named = {name.removeprefix("deberta."): tensor for name, tensor in weights.items()}
        # These stay in the file, so that the unused ones take no memory.
        self.embeddings = named.pop("embeddings.word_embeddings.weight")
        self.weights = {
            name: tensor.to(device, torch.float32 if "LayerNorm" in name else self.dtype)
            for name, tensor in named.items()
        }
        self.layers = [f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])]
        distances = self._normed("encoder", self.weights["encoder.rel_embeddings.weight"].float())
        with torch.no_grad():
            self.distances = {
                (layer, part): self._projected(layer, part, distances)
                for layer in self.layers
                for part in ("query", "key")
            }

    def states(
        self, rows: Sequence[list[int]], added: torch.Tensor | float = 0.0
    ) -> Iterator[torch.Tensor]:
        """(the pieces of all rows, width), from the embeddings up, to which `added` is added."""
        ids = [piece for row in rows for piece in row]
        x = self._normed("embeddings", self.embeddings[ids].to(self.device, torch.float32)) + added
        lengths = list(map(len, rows))
        buckets = self._buckets(max(lengths))
        yield x
        for layer in self.layers:
            attended = self._attended(layer, x, lengths, buckets)
            x = self._output(f"{layer}.attention.output", attended, x)
            inner = functional.gelu(self._linear(f"{layer}.intermediate.dense", x))
            x = self._output(f"{layer}.output", inner, x)
            yield x

    def logits(self, last_state: torch.Tensor) -> torch.Tensor:
        pooled = functional.gelu(self._linear("pooler.dense", last_state[:1]))
        return self._linear("classifier", pooled)[0].float()

    def _buckets(self, length: int) -> torch.Tensor:
        """For each distance from 1 - length up. Far ones share a bucket."""
        distance, near = torch.arange(1 - length, length, device=self.device), self.buckets // 2
        far = (distance.abs().clamp(min=near) / near).log() / math.log((self.reach - 1) / near)
        far = ((far * (near - 1)).ceil().long() + near) * distance.sign()
        signed = torch.where(distance.abs() <= near, distance, far)
        return (signed + self.buckets).clamp(0, 2 * self.buckets - 1)

    def _attended(
        self, layer: str, x: torch.Tensor, lengths: list[int], buckets: torch.Tensor
    ) -> torch.Tensor:
        x = x.to(self.dtype)
        parts = (self._projected(layer, own, x) for own in ("query", "key", "value"))
        far_keys = self.distances[layer, "key"].index_select(1, buckets.flip(0))
        far_queries = self.distances[layer, "query"].index_select(1, buckets)
        mixed, middle = [], len(buckets) // 2
        for query, key, value in zip(*(own.split(lengths, 1) for own in parts), strict=True):
            near = slice(middle - query.shape[1] + 1, middle + query.shape[1])
            by_query, by_key = query @ far_keys[:, near].mT, key @ far_queries[:, near].mT
            scores = _by_place(by_key).mT.contiguous().add_(_by_place(by_query))
            scores += query @ key.mT
            weights = scores.mul_((3 * query.shape[-1]) ** -0.5).softmax(-1)
            mixed.append((weights @ value).transpose(0, 1))
        return torch.cat(mixed).flatten(1)

    def _projected(self, layer: str, part: str, x: torch.Tensor) -> torch.Tensor:
        """(heads, pieces, width of a head)."""
        projected = self._linear(f"{layer}.attention.self.{part}_proj", x)
        return projected.unflatten(1, (self.heads, -1)).transpose(0, 1).contiguous()

    def _linear(self, name: str, x: torch.Tensor) -> torch.Tensor:
        weight, bias = (self.weights[f"{name}.{part}"] for part in ("weight", "bias"))
        return linear(x.to(self.dtype), weight, bias)

    def _output(self, name: str, inputs: torch.Tensor, residual: torch.Tensor) -> torch.Tensor:
        return self._normed(name, residual + self._linear(f"{name}.dense", inputs))

    def _normed(self, name: str, x: torch.Tensor) -> torch.Tensor:
        weight, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(x, x.shape[-1:], weight, bias, self.epsilon)


def _by_place(scores: torch.Tensor) -> torch.Tensor:
    """From (heads, pieces, distances) to (heads, pieces, pieces), by shifting each row."""
    heads, length, width = scores.shape
    return scores.as_strided((heads, length, length), (length * width, width - 1, 1), length - 1)
