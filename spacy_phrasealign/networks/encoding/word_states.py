"""What the multilingual checker makes of each word, when it reads a text after its counterpart."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import normalize

from ...devices import batch_scale, batches_by_size
from ...text.ranges import Range
from .checker import Checker
from .transformer import LOCK

LAYERS = 6, 8, 10, 12

_BATCH_PIECES = 768
_MAX_PIECES = 512


class Written(NamedTuple):
    """A text, and the characters of each of its words."""

    text: str
    words: Sequence[Range]

    def parts(self, count: int) -> Iterator["Written"]:
        for first, last in pairwise(len(self.words) * n // count for n in range(count + 1)):
            words = self.words[first:last]
            start, end = (words[0][0], words[-1][1]) if words else (0, 0)
            yield Written(self.text[start:end], [(a - start, b - start) for a, b in words])


class WordStates(NamedTuple):
    """A row for each word of a hypothesis.

    answers: (words, 3), the chances of entailment, neither and contradiction for the word's part.
    is_read: whether the word was reached, and the vocabulary has all its characters.
    states: (words, LAYERS x width).
    likeness: (words, LAYERS), its cosine with the premise's nearest piece.
    """

    answers: torch.Tensor
    is_read: torch.Tensor
    states: torch.Tensor
    likeness: torch.Tensor


Asked = Sequence[tuple[Written, Written]]  # premises and hypotheses


@torch.no_grad()
def read_words(checker: Checker, pairs: Asked) -> list[WordStates]:
    """A long pair is read in corresponding parts."""
    with LOCK:
        tokenizer, module = checker.model()
        parts = [(n, *own) for n, pair in enumerate(pairs) for own in _parts(tokenizer, *pair)]
        sizes, found = [len(row["input_ids"]) for *_, row in parts], {}
        for batch in batches_by_size(sizes, _BATCH_PIECES * batch_scale(module.device)):
            rows = [{"input_ids": parts[n][2]["input_ids"]} for n in batch]
            inputs = tokenizer.pad(rows, return_tensors="pt", verbose=False).to(module.device)
            output = module(**inputs, output_hidden_states=True)
            states = torch.stack([output.hidden_states[n].float() for n in LAYERS], 1).cpu()
            answers = output.logits.float().softmax(1).cpu()
            for n, own, answer in zip(batch, states, answers, strict=True):
                found[n] = _pooled(
                    *parts[n][1:], own[:, : sizes[n]], answer, tokenizer.unk_token_id
                )
    by_pair: list[list[WordStates]] = [[] for _ in pairs]
    for n, (pair, *_) in enumerate(parts):
        by_pair[pair].append(found[n])
    return [WordStates(*map(torch.cat, zip(*own, strict=True))) for own in by_pair]


def answers_alone(checker: Checker, pairs: Asked) -> list[WordStates]:
    """For any other NLI model, whose states would mean nothing to the judge."""
    answers = torch.from_numpy(checker([(old.text, new.text) for old, new in pairs]))
    return [
        WordStates(own.expand(n, -1), torch.ones(n).bool(), torch.zeros(n, 0), torch.zeros(n, 0))
        for own, n in zip(answers, (len(new.words) for _, new in pairs), strict=True)
    ]


def _parts(tokenizer: Any, premise: Written, hypothesis: Written) -> Iterator[tuple[Written, Any]]:
    # A lone surrogate is no text to a tokenizer, and a literal "[SEP]" is nothing but text.
    texts = [own.text.encode("utf-8", "replace").decode() or " " for own in (premise, hypothesis)]
    options = {"split_special_tokens": True, "return_offsets_mapping": True, "verbose": False}
    row = tokenizer(*texts, **options)
    count = math.ceil(len(row["input_ids"]) / _MAX_PIECES)
    if count == 1:
        yield hypothesis, row
    elif max(len(premise.words), len(hypothesis.words)) == 1:  # one endless word
        yield hypothesis, tokenizer(*texts, truncation=True, max_length=_MAX_PIECES, **options)
    else:
        for part in zip(premise.parts(count), hypothesis.parts(count), strict=True):
            yield from _parts(tokenizer, *part) if part[1].words else ()


def _pooled(
    hypothesis: Written, row: Any, pieces: torch.Tensor, answer: torch.Tensor, unknown: int
) -> WordStates:
    """`pieces`: (LAYERS, pieces, width)."""
    (starts, ends), words = np.array(row["offset_mapping"]).T, np.array(hypothesis.words)
    is_own = np.equal(row.sequence_ids(), 1)
    owned = (starts < words[:, 1:]) & (words[:, :1] < ends) & is_own
    is_reached = (ends * owned).max(1) >= words[:, 1]
    is_read = is_reached & ~(owned & np.equal(row["input_ids"], unknown)).any(1)
    states = torch.from_numpy(owned / owned.sum(1, keepdims=True).clip(1)).float() @ pieces
    centre = pieces.mean(1, keepdim=True)
    left, right = (normalize(own - centre, dim=-1) for own in (states, pieces[:, ~is_own]))
    return WordStates(
        answer.expand(len(words), -1),
        torch.from_numpy(is_read),
        states.transpose(0, 1).flatten(1).half(),
        (left @ right.mT).amax(2).T,
    )
