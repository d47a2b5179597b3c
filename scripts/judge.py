"""Tune the default checker to judge every edit of a marked passage in one pass."""

import logging
import random
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from scipy.special import expit, logit
from spacy.util import minibatch
from torch import nn
from torch.nn.functional import linear

from spacy_phrasealign.alignment.rows import UNSURE
from spacy_phrasealign.devices import batches_by_size
from spacy_phrasealign.files import replacing
from spacy_phrasealign.meaning.marks import MARKS
from spacy_phrasealign.networks.encoding.checker import Checker
from spacy_phrasealign.networks.encoding.judge import KIND, Judge, Marked, Pieces, pieces_of
from spacy_phrasealign.networks.encoding.low_rank import LowRankChange
from spacy_phrasealign.networks.scoring.relation import Bag, bag_loss
from spacy_phrasealign.weights import dump_weights

from .answers import Sheet, Sheets, read_sheets
from .fitting import Precision, computing_in
from .lessons import DEV, JUDGE_SHARES
from .outcomes import choose_doubt, fit_slope, log_outcomes

logger = logging.getLogger(__name__)

_RANK = 32
_BATCH_PIECES = 1024
_RATE, _HEAD_RATE = 5e-4, 1e-3
_WARM_UP = 0.04  # of the steps
_CHECKPOINTS = 6
# Of the changes in the real revisions of dev.
_LISTED = 0.98


class Row(NamedTuple):
    """A window, with each item's pieces."""

    pieces: Pieces
    places: list[tuple[int, list[int]]]
    sheet: Sheet


class Tuned(nn.Module):
    """The judge with the low-rank change that is being trained."""

    def __init__(self, checker: Checker, precision: Precision):
        super().__init__()
        self.tokenizer, module = checker.checkpoint().tokenizer, checker.model()[1]
        self.precision, self.parts = precision, (module.base_model.requires_grad_(False),)
        self.layers = {
            name: layer.to(getattr(torch, precision))
            for name, layer in module.base_model.encoder.named_modules()
            if isinstance(layer, nn.Linear)
        }
        shapes = [layer.weight.shape for layer in self.layers.values()]
        self.down = nn.ParameterList(torch.randn(_RANK, n) * n**-0.5 for _, n in shapes)
        self.up = nn.ParameterList(torch.zeros(n, _RANK) for n, _ in shapes)
        for number, layer in enumerate(self.layers.values()):
            layer.register_forward_hook(partial(self._add_change, number))
        self.judge = Judge(module.config.hidden_size, len(MARKS))
        nn.init.constant_(self.judge.output.bias, -2.5)
        self.to(module.device)

    def forward(self, rows: Sequence[Row]) -> list[dict[int, torch.Tensor]]:
        """For each row, the logits of its items."""
        with computing_in(self.precision):
            logits = self.judge(self._last_states([row.pieces for row in rows])).float()
        return [
            {n: own[pieces, int(row.sheet.is_swap[n])].logsumexp(0) for n, pieces in row.places}
            for row, own in zip(rows, logits, strict=True)
        ]

    def _last_states(self, rows: Sequence[Pieces]) -> torch.Tensor:
        base, length = self.parts[0], max(len(row.ids) for row in rows)
        ids, marks, mask = (
            torch.tensor([own + [0] * (length - len(own)) for own in column], device=base.device)
            for column in zip(*((r.ids, r.marks, [1] * len(r.ids)) for r in rows), strict=True)
        )
        states = base.embeddings(ids, mask=mask)
        return base.encoder(states + self.judge.embed(marks).to(states), mask, False)[0].float()

    def _add_change(self, number: int, _: nn.Module, inputs: Any, output: Any) -> torch.Tensor:
        return output + linear(linear(inputs[0], self.down[number]), self.up[number])

    def rows(self, sheet: Sheet, mirrored: bool = False) -> Iterator[Row]:
        for marked, places in zip(sheet.windows, sheet.places, strict=True):
            total, shift = sum(map(len, marked.words)), len(marked.words[0]) * mirrored
            shown = Marked(marked.words[::-1], marked.marks[::-1]) if mirrored else marked
            pieces = pieces_of(self.tokenizer, shown)
            owners = [-1 if word < 0 else (word + shift) % total for word in pieces.owners]
            found = [(n, [p for p, w in enumerate(owners) if w in own]) for n, own in places]
            yield Row(pieces, [place for place in found if place[1]], sheet)

    @torch.no_grad()
    def scores(self, sheets: Sequence[Sheet]) -> list[np.ndarray]:
        found = {id(sheet): np.zeros(len(sheet.is_swap)) for sheet in sheets}
        rows = [row for sheet in sheets for row in self.rows(sheet)]
        for batch in batches_by_size([len(row.pieces.ids) for row in rows], 2 * _BATCH_PIECES):
            for number, logits in zip(batch, self([rows[n] for n in batch]), strict=True):
                for item, own in logits.items():
                    found[id(rows[number].sheet)][item] += float(own.exp())
        return [odds / (1 + odds) for odds in found.values()]

    def change(self) -> LowRankChange:
        tensors: dict[str, torch.Tensor] = {}
        for name, up, down in zip(self.layers, self.up, self.down, strict=True):
            tensors |= {f"{name}.up": up.half(), f"{name}.down": down.half()}
        return LowRankChange(tensors)


def train_judge(
    sheets: Path, checkpoint: Path, epochs: int = 2, precision: Precision = "float32"
) -> None:
    """Train on what `prepare-meaning` wrote. `finish-judge` makes the weights of the checkpoint."""
    torch.manual_seed(0)
    tuned, lessons, rng = Tuned(Checker(), precision), read_sheets(sheets), random.Random(0)
    batches = [batch for _ in range(epochs) for batch in _epoch(tuned, lessons, rng)]
    changing = [{"params": [*tuned.up, *tuned.down], "lr": _RATE}]
    groups: Any = [*changing, {"params": tuned.judge.parameters(), "lr": _HEAD_RATE}]
    optimizer, steps = torch.optim.AdamW(groups, weight_decay=0.05, fused=True), len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
    )
    logger.info("%d steps on %d pairs", steps, sum(map(len, batches)))
    total = 0.0
    for step, batch in enumerate(batches, 1):
        loss = _loss(batch, tuned(batch))
        loss.backward()
        nn.utils.clip_grad_norm_(tuned.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        total += loss.item()
        if step % 100 == 0:
            logger.info("step %d: loss %.3f", step, total / 100)
            total = 0.0
        if step * _CHECKPOINTS % steps < _CHECKPOINTS:
            with replacing(checkpoint) as written:
                save_file(tuned.state_dict(), written)
            log_outcomes(_dev_scores(tuned, lessons), 0.1)


def finish_judge(
    sheets: Path,
    checkpoint: Path,
    output: Path,
    precision: Precision = "float32",
) -> None:
    """Calibrate on dev, choose where a doubt begins, and write the weights."""
    tuned = trained_judge(checkpoint, precision)
    dev = _dev_scores(tuned, read_sheets(sheets))
    slope = fit_slope(dev)
    dev = {name: [(s, expit(slope * logit(p))) for s, p in own] for name, own in dev.items()}
    log_outcomes(dev, doubt := choose_doubt(dev, _LISTED))
    checker = Checker().fingerprint
    info: dict[str, Any] = {"kind": KIND, "network": tuned.judge.sizes, "checker": checker}
    info |= {"slope": slope, "doubt": doubt}
    output.write_bytes(dump_weights(tuned.judge, info, extra=tuned.change().tensors))


def trained_judge(checkpoint: Path, precision: Precision) -> Tuned:
    tuned = Tuned(Checker(), precision)
    tuned.load_state_dict(load_file(checkpoint))
    return tuned


def _dev_scores(tuned: Tuned, lessons: Sheets) -> dict[str, list[tuple[Sheet, np.ndarray]]]:
    return {
        name: [
            (sheet, np.maximum(scores, UNSURE * sheet.needs_a_person))
            for sheet, scores in zip(own, tuned.scores(own), strict=True)
        ]
        for name, own in lessons.items()
        if name.endswith(DEV)
    }


def _epoch(tuned: Tuned, lessons: Sheets, rng: random.Random) -> list[list[Row]]:
    """Each pair in either order. A share of 2 is every pair twice."""
    chosen = []
    for name, share in JUDGE_SHARES.items():
        usable = [sheet for sheet in lessons[name] if sheet.bags and len(sheet.windows) == 1]
        chosen += usable * int(share) + rng.sample(usable, int(share % 1 * len(usable)))
    rng.shuffle(chosen)
    batches = []
    for pool in minibatch(chosen, 1024):
        rows = [row for sheet in pool for row in tuned.rows(sheet, rng.random() < 0.5)]
        sizes = [len(row.pieces.ids) for row in rows]
        batches += [[rows[n] for n in own] for own in batches_by_size(sizes, _BATCH_PIECES)]
    rng.shuffle(batches)
    return batches


def _loss(rows: Sequence[Row], logits: Sequence[dict[int, torch.Tensor]]) -> torch.Tensor:
    bags: list[Bag] = []
    chosen = []
    for row, own in zip(rows, logits, strict=True):
        for bag in row.sheet.bags:
            if items := [n for n in bag.items if n in own]:
                bags.append(bag._replace(items=items))
                chosen += [own[n] for n in items]
    return bag_loss(torch.stack(chosen), bags) / len(rows)
