"""What every scorer takes and gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import torch

from ...lang import ENGLISH, Lexicon
from ...text.tree import Tree


@dataclass(frozen=True, eq=False)
class Side:
    """One text of a pair: its case-folded words, their vectors (words, layers, width), its tree."""

    words: tuple[str, ...]
    vectors: torch.Tensor
    tree: Tree
    lexicon: Lexicon = ENGLISH

    @cached_property
    def membership(self) -> np.ndarray:
        """(nodes, words): whether the node covers the word."""
        positions = np.arange(len(self.words))
        return (self.tree.starts[:, None] <= positions) & (positions < self.tree.ends[:, None])


AnySide = TypeVar("AnySide", bound=Side, covariant=True)


class Block(NamedTuple, Generic[AnySide]):
    """Two sentences, or small groups of them, all of whose nodes are compared."""

    source: AnySide
    target: AnySide


class PairStates(NamedTuple):
    """A block's token vectors (tokens, width), and which words they belong to (words, tokens)."""

    source: torch.Tensor
    target: torch.Tensor
    source_words: np.ndarray
    target_words: np.ndarray
    first: torch.Tensor | None  # the vector of [CLS]


class Scores(NamedTuple):
    """A block's scores from 0 to 1. A scorer gives None for what it does not predict.

    pairs, tightness: (source nodes, target nodes).
    links, related_links: (source words, target words).
    Where pairs of equal score compete for a node, the decoder prefers the tighter one.
    """

    pairs: np.ndarray
    tightness: np.ndarray | None = None
    links: np.ndarray | None = None
    related_links: np.ndarray | None = None


class Targets(NamedTuple):
    """What a scorer learns: 1, 0, or UNKNOWN. `pairs` may hold shares of annotators."""

    pairs: np.ndarray
    related_pairs: np.ndarray
    links: np.ndarray
    related_links: np.ndarray
    pair_weight: float = 1.0


UNKNOWN = -1
UNTRAINED = (
    "This aligner's model has no weights. Train it with `spacy train`, or leave `model` out of "
    "its config to use the bundled ones."
)


def no_backprop(_: object) -> None:
    raise NotImplementedError("An aligner's model has its own loss: use the component's update().")


class Scorer(torch.nn.Module):
    """Base class of the networks that score blocks."""

    def adapt_to(self, vectors: torch.Tensor) -> None:
        """Take note of a sample of word vectors, before training from scratch."""

    def score(self, blocks: Sequence[Block]) -> list[Scores]:
        raise NotImplementedError

    def losses(
        self, blocks: Sequence[Block], targets: Sequence[Targets], dropout: float
    ) -> Iterator[torch.Tensor]:
        """The loss, in parts that are backpropagated one by one to bound memory."""
        raise NotImplementedError
