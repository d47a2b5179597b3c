"""A link model that is too slow to ship: an NLI encoder that reads both texts, fine-tuned."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from spacy.util import minibatch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from ..corpora.gold import GoldPair
from ..devices import current_device
from ..encoding.checker import Checker
from ..encoding.pieces import split_into_pieces
from ..models.batch import BlockBatch
from ..models.default import LinkPhraseScorer
from ..models.types import Block, Side
from ..pipeline.phrase_aligner import PhraseAligner
from ..weights import dump_weights, load_weights, read_weights
from ..words import Segment
from .fitting import CHECKED_ON, Item, endless_batches, fit, items_of, link_f1, precision, rate_at
from .mixture import read_splits
from .unrelated import unrelated_pairs

TEACHER = "teacher"  # the kind of its weights

_ENCODER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_LAYERS = (0, 4, 6, 8)
_WIKI_PAIRS, _UNRELATED, _MAX_WORDS = 400, 120, 100
_BATCH_WORDS = 400
# The convolutions start from nothing, and their first gradients would only harm the encoder.
_FROZEN_SHARE = 0.2
_ENCODER_RATE = 7e-5


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer, classifier = Checker(_ENCODER).model()
        self.encoder: Any = classifier.base_model
        del self.encoder.encoder.layer[max(_LAYERS) :]
        self.encoder.embeddings.requires_grad_(False)
        self.scorer = LinkPhraseScorer(
            len(_LAYERS), self.encoder.config.hidden_size, 128, 64, 5, 2, 0
        )
        self.to(current_device())

    def read(self, blocks: Sequence[Block]) -> list[Block]:
        """The blocks with this encoder's word vectors."""
        segments = [Segment(s.words, (True,) * len(s.words)) for block in blocks for s in block]
        pieces = split_into_pieces(self.tokenizer, segments)
        couples = list(zip(pieces[::2], pieces[1::2], strict=True))
        opening, closing = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        rows = [torch.tensor([opening, *a.ids, closing, *b.ids, closing]) for a, b in couples]
        ids = pad_sequence(rows, True, self.tokenizer.pad_token_id).to(current_device())
        output = self.encoder(ids, ids != self.tokenizer.pad_token_id, output_hidden_states=True)
        states = torch.stack([output.hidden_states[layer] for layer in _LAYERS], 2)
        return [
            Block(
                Side(source.words, a.pool(own[1:][: len(a.ids)]), source.tree),
                Side(target.words, b.pool(own[len(a.ids) + 2 :][: len(b.ids)]), target.tree),
            )
            for (source, target), (a, b), own in zip(blocks, couples, states, strict=True)
        ]

    @torch.no_grad()
    def links(self, items: Sequence[Item]) -> list[np.ndarray]:
        """For each item, the chance of each link."""
        found = {}
        for numbers in minibatch(sorted(range(len(items)), key=lambda n: sum(items[n].shape)), 16):
            batch = BlockBatch.of(self.read([items[n].block for n in numbers]), current_device())
            for n, own in zip(
                numbers, self.scorer.links(batch).links.float().sigmoid().cpu(), strict=True
            ):
                found[n] = own[tuple(map(slice, items[n].shape))].numpy()
        return [found[n] for n in range(len(items))]

    @staticmethod
    def items_of(pairs: Sequence[GoldPair], cache: Path | None) -> list[Item]:
        aligner = PhraseAligner(spacy.blank("en"), preset="fast")  # for the words alone
        aligner.initialize(cache=cache)
        return items_of(aligner, pairs)

    @classmethod
    def from_file(cls, path: Path) -> "Teacher":
        teacher = cls()
        teacher.load_state_dict(load_weights(read_weights(path), TEACHER)[0])
        return teacher.eval()


def train_teacher(
    corpora: Path,
    output: Path,
    without: str = "",
    steps: int = 2000,
    bfloat16: bool = False,
    cache: Path | None = None,
) -> None:
    """Fine-tune the teacher on the gold links. --without omits a corpus."""
    torch.manual_seed(0)
    train, dev, _ = read_splits(corpora)
    train.pop(without, None)
    items = [
        item._replace(targets=item.targets._replace(pair_weight=0.0))
        for item in Teacher.items_of(_teachers_mix(train), cache)
    ]
    checked_on = {name: Teacher.items_of(dev[name], cache) for name in CHECKED_ON}
    teacher, batches = Teacher(), endless_batches(items, _BATCH_WORDS, seed=0)
    with torch.no_grad():
        sample = teacher.read([item.block for item in items[:64]])
        teacher.scorer.adapt_to(torch.cat([side.vectors for block in sample for side in block]))
    frozen = int(steps * _FROZEN_SHARE)
    optimizer = torch.optim.AdamW(teacher.encoder.encoder.parameters(), fused=True)

    def add_gradients(step: int) -> float:
        blocks, targets = zip(*next(batches), strict=True)
        with torch.set_grad_enabled(step >= frozen):
            read = teacher.read(blocks)
        loss = torch.stack(list(teacher.scorer.losses(read, targets, 0.2))).sum()
        loss.backward()
        if step >= frozen:
            optimizer.param_groups[0]["lr"] = _ENCODER_RATE * rate_at(step - frozen, steps - frozen)
            nn.utils.clip_grad_norm_(teacher.encoder.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
        return loss.item()

    def checkpoint(_: nn.Module) -> dict[str, float]:
        output.write_bytes(dump_weights(teacher, {"kind": TEACHER}))
        with precision(bfloat16):
            return {name: link_f1(teacher.links(own), own) for name, own in checked_on.items()}

    output.parent.mkdir(parents=True, exist_ok=True)
    fit(teacher.scorer, add_gradients, checkpoint, steps, 0.003, average=False, bfloat16=bfloat16)


def _teachers_mix(train: dict[str, list[GoldPair]]) -> list[GoldPair]:
    """No variants: it only ever labels real text."""
    rng = random.Random(0)
    train = train | {"wiki": rng.sample(train["wiki"], _WIKI_PAIRS)}
    mix = [pair for pairs in train.values() for pair in pairs]
    mix = [pair for pair in mix if len(pair.source.words) + len(pair.target.words) <= _MAX_WORDS]
    mix += unrelated_pairs(mix, _UNRELATED, rng, same_topic=True)
    return rng.sample(mix, len(mix))
