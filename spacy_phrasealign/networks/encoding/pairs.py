"""A transformer that a scorer runs for each pair, and may fine-tune."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from ...devices import current_device, to_device
from ...text.words import Segment
from ..scoring.types import Block, PairStates
from . import transformer
from .pieces import split_into_pieces
from .transformer import LOCK


def frozen_word_states(blocks: Sequence[Block], training: bool) -> list[PairStates]:
    """The vectors that each Doc has already, with words in the place of pieces."""
    states = []
    for block in blocks:
        old, new = (side.vectors[:, -1].float() for side in block)
        rows, columns = (np.eye(len(side.words), dtype=bool) for side in block)
        states.append(PairStates(old, new, rows, columns, None))
    return states


class PairEncoder:
    """Encodes `[CLS] source [SEP] target [SEP]` if `joint`, and otherwise each text alone."""

    token_types = False  # whether the target's pieces are of type 1

    def __init__(self, name: str, joint: bool, fine_tune: bool):
        self.name, self.joint, self.fine_tune = name, joint, fine_tune
        self.layer = transformer.new_transformer(name, None)

    def model(self) -> Any:
        if self.layer.transformer is None:
            transformer.load_pretrained(self.layer)
        self.layer.transformer.to(current_device())
        return self.layer

    @property
    def width(self) -> int:
        return int(self.model().transformer.config.hidden_size)

    def to_bytes(self) -> bytes:
        return transformer.to_bytes(self.model())

    def from_bytes(self, data: bytes) -> None:
        transformer.from_bytes(self.layer, data)

    def __call__(self, blocks: Sequence[Block], training: bool) -> list[PairStates]:
        with LOCK, torch.set_grad_enabled(training and self.fine_tune):
            tokenizer, module = self.model().tokenizer, self.layer.transformer
            module.train(training and self.fine_tune)
            segments = [Segment(s.words, (True,) * len(s.words)) for block in blocks for s in block]
            pieces = split_into_pieces(tokenizer, segments)
            limit = min(tokenizer.model_max_length, module.config.max_position_embeddings)
            rows = [
                (number, row)
                for number in range(len(blocks))
                for row in self._rows(pieces[2 * number].ids, pieces[2 * number + 1].ids, limit)
            ]
            hidden = self._run([row for _, row in rows])
        parts: list[tuple[list[torch.Tensor], ...]] = [([], [], []) for _ in blocks]
        for (number, (left, right)), states in zip(rows, hidden, strict=True):
            start = 2 + len(left) if left else 1
            parts[number][0].append(states[1 : 1 + len(left)])
            parts[number][1].append(states[start : start + len(right)])
            parts[number][2].append(states[:1])
        return [
            PairStates(torch.cat(s), torch.cat(t), a.of_words, b.of_words, torch.cat(first).mean(0))
            for (s, t, first), a, b in zip(parts, pieces[::2], pieces[1::2], strict=True)
        ]

    def _rows(self, source: list[int], target: list[int], limit: int) -> list[tuple[list, list]]:
        """A pair past the limit is cut into as many corresponding parts as it takes."""
        count = math.ceil((len(source) + len(target)) / (limit - 5))
        left, right = (
            [part.tolist() for part in np.array_split(x, count)] for x in (source, target)
        )
        if self.joint:
            return list(zip(left, right, strict=True))
        return [(part, []) for part in left] + [([], part) for part in right]

    def _run(self, rows: list[tuple[list, list]]) -> torch.Tensor:
        tokenizer, module = self.layer.tokenizer, self.layer.transformer
        ids, types = [], []
        for row in rows:
            texts = [[*text, tokenizer.sep_token_id] for text in row if text]
            ids.append(torch.tensor([tokenizer.cls_token_id, *(i for text in texts for i in text)]))
            types.append(torch.tensor([0, *(n for n, text in enumerate(texts) for _ in text)]))
        inputs = {
            "input_ids": pad_sequence(ids, True, tokenizer.pad_token_id),
            "attention_mask": pad_sequence([torch.ones_like(row) for row in ids], True),
        }
        if self.token_types and getattr(module.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = pad_sequence(types, True)
        return module(
            **{k: to_device(v, module.device) for k, v in inputs.items()}
        ).last_hidden_state
