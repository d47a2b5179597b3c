"""Word pieces: which belong to which word, and windows over too many of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ...text.words import Segment

_MAX_WORD_CHARACTERS = 200


@dataclass(frozen=True)
class Pieces:
    """A segment's piece ids, without special tokens. Word i has `ids[first[i]:last[i]]`."""

    ids: list[int]
    first: np.ndarray
    last: np.ndarray

    @property
    def of_words(self) -> np.ndarray:
        """(words, pieces): whether the piece belongs to the word."""
        positions = np.arange(len(self.ids))
        return (self.first[:, None] <= positions) & (positions < self.last[:, None])

    def pool(self, vectors: torch.Tensor) -> torch.Tensor:
        """Average piece vectors (pieces, ...) into word vectors (words, ...)."""
        weights = torch.from_numpy(self.of_words / (self.last - self.first)[:, None]).to(vectors)
        return (weights @ vectors.flatten(1)).unflatten(1, vectors.shape[1:])


def split_into_pieces(tokenizer: Any, segments: Sequence[Segment]) -> list[Pieces]:
    """Tokenize segments as running text. Every word gets at least one piece."""
    if not segments:
        return []
    segments = [own._replace(words=tuple(map(_ends_of, own.words))) for own in segments]
    texts, all_starts = zip(*(segment.text_and_starts() for segment in segments), strict=True)
    encoded = tokenizer(
        list(texts),
        add_special_tokens=False,
        return_offsets_mapping=True,
        split_special_tokens=True,  # a literal "[SEP]" is text
        verbose=False,
    )
    result = []
    for segment, starts, ids, offsets in zip(
        segments, all_starts, encoded["input_ids"], encoded["offset_mapping"], strict=True
    ):
        ends = np.add(starts, [len(word) for word in segment.words])
        offsets = np.array(offsets, dtype=np.int64).reshape(-1, 2)
        first = np.searchsorted(offsets[:, 1], starts, side="right")
        last = np.searchsorted(offsets[:, 0], ends, side="left")
        # The tokenizer drops some characters outright, a lone accent for one.
        dropped = last <= first
        if dropped.any():
            first[dropped], last[dropped] = len(ids), len(ids) + 1
            ids = [*ids, tokenizer.unk_token_id]
        result.append(Pieces(ids, first, last))
    return result


def _ends_of(word: str) -> str:
    """A ruled line is one word, with a piece for each mark. More of them make no better vector."""
    return word if len(word) <= _MAX_WORD_CHARACTERS else word[:16] + word[-16:]


def piece_windows(length: int, size: int) -> Iterator[tuple[slice, slice]]:
    """Overlapping windows over pieces, each with the part of it that is kept."""
    margin = size // 8
    done = 0
    while done < length:
        start = max(0, done - margin)
        end = min(length, start + size)
        kept = end if end == length else end - margin
        yield slice(start, end), slice(done - start, kept - start)
        done = kept
