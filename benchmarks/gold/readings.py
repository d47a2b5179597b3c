"""The claims' reader is frozen, so what it gave once can be kept."""

from collections.abc import Sequence
from pathlib import Path

import torch

from spacy_phrasealign.networks.encoding.cache import once_each
from spacy_phrasealign.networks.encoding.reader import LAYERS, READER, Question, Reader, Reading


class CachedReader(Reader):
    """`cache` is an SQLite file."""

    def __init__(self, cache: Path):
        super().__init__()
        self.cache = cache

    def __call__(self, question: Question) -> Reading | None:
        item = question.passage, question.claim, tuple(question.words)
        (rows,) = once_each([item], self._rows, self.cache, f"{READER} {LAYERS}")
        if not len(rows):
            return None
        states = rows[:, 3:].unflatten(1, (len(LAYERS), -1))
        return Reading(states, rows[0, :3].float(), rows[1:, 0].bool())

    def _rows(self, items: Sequence[tuple]) -> list[torch.Tensor]:
        return [packed(Reader.__call__(self, Question(*item))) for item in items]


def packed(reading: Reading | None) -> torch.Tensor:
    """Before the states stand the logits, or whether the word is known."""
    if reading is None:
        return torch.zeros(0)
    front = torch.cat([reading.logits[None].cpu(), reading.is_known[:, None].expand(-1, 3)])
    return torch.cat([front.half(), reading.states.flatten(1).cpu()], 1)
