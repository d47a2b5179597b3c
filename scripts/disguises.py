"""Make one side of an English pair look like a translation, without encoding it again."""

import random

import numpy as np
import torch

from spacy_phrasealign.networks.scoring.types import UNKNOWN, Block, Side, Targets
from spacy_phrasealign.text.tree import Tree

_OTHER_SCRIPT = {ord("a") + n: ord("а") + n for n in range(26)}
_KEPT_NAMES = 0.15  # the share of long words that keep their spelling
_MAX_GLUED = 3


def disguised(block: Block, targets: Targets, chance: float) -> tuple[Block, Targets]:
    """Other spellings, longer words and another order, each by that chance."""
    if not all(side.lexicon.is_english for side in block):
        return block, targets
    axis = random.randrange(2)
    side = block[axis]
    words = tuple(map(_respelt, side.words)) if random.random() < chance else side.words
    groups = plain = [[n] for n in range(len(words))]
    groups = _glued(words) if random.random() < chance else groups
    groups = _shuffled(groups) if random.random() < chance / 2 else groups
    if groups == plain:
        side = Side(words, side.vectors, side.tree)
    else:
        side = _regrouped(words, side.vectors, groups)
        links = np.stack([targets.links.take(own, axis).max(axis) for own in groups], axis)
        nodes = [len(block[1 - axis].tree)] * 2
        nodes[axis] = len(side.tree)
        unknown = np.full(nodes, UNKNOWN, np.int8)
        targets = Targets(unknown, unknown, links, np.full_like(links, UNKNOWN), 0.0)
    return (Block(block.source, side) if axis else Block(side, block.target)), targets


def _respelt(word: str) -> str:
    kept = not word.isalpha() or (len(word) > 4 and random.random() < _KEPT_NAMES)
    return word if kept else word.translate(_OTHER_SCRIPT)


def _glued(words: tuple[str, ...]) -> list[list[int]]:
    """As compounds and case endings do. A short word most often joins the next."""
    groups, rate = [[0]], random.choice((0.1, 0.2, 0.4))
    for n in range(1, len(words)):
        fits = (words[n - 1] + words[n]).isalpha() and len(groups[-1]) < _MAX_GLUED
        if fits and random.random() < rate * (1.5 if len(words[n - 1]) <= 3 else 0.5):
            groups[-1].append(n)
        else:
            groups.append([n])
    return groups


def _shuffled(groups: list[list[int]]) -> list[list[int]]:
    """Short runs move some way. The last word, mostly a full stop, stays."""
    runs: list[tuple[float, list[list[int]]]] = []
    rest, reach = groups[:-1], random.choice((0.7, 1.5, 3))
    while rest:
        size = random.choice((1, 1, 2, 2, 3, 4))
        runs.append((len(runs) + random.gauss(0, reach), rest[:size]))
        rest = rest[size:]
    return [group for _, run in sorted(runs) for group in run] + groups[-1:]


def _regrouped(words: tuple[str, ...], vectors: torch.Tensor, groups: list[list[int]]) -> Side:
    shares = np.zeros((len(groups), len(words)), np.float32)
    for row, group in zip(shares, groups, strict=True):
        row[group] = [len(words[n]) ** 0.5 for n in group]  # about as pieces would weigh
    weights = torch.from_numpy(shares / shares.sum(1, keepdims=True)).to(vectors.device)
    means = (weights @ vectors.flatten(1).float()).unflatten(1, vectors.shape[1:])
    joined = tuple("".join(words[n] for n in group) for group in groups)
    return Side(joined, means.to(vectors.dtype), Tree.from_brackets(len(groups), []))
