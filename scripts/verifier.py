"""Train the verifier's heads on the frozen reader, and calibrate them on whole texts."""

import logging
import random
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import spacy
import torch
from spacy.util import minibatch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from benchmarks.gold.meaning_metrics import area_under_curve, balanced_accuracy
from benchmarks.gold.readings import CachedReader
from benchmarks.gold.summaries import JudgedText
from spacy_phrasealign.meaning.questions import Asked, Marks, ask, claimed_words
from spacy_phrasealign.networks.encoding.reader import Reading
from spacy_phrasealign.networks.encoding.verifier import (
    KIND,
    Head,
    Inputs,
    Verifier,
    line_inputs,
    log_sum_exp,
    with_readers_answer,
)
from spacy_phrasealign.text.analysed import AnalysedText
from spacy_phrasealign.text.search import Search
from spacy_phrasealign.weights import dump_weights

from .claim_lessons import read_claim_lessons

logger = logging.getLogger(__name__)

_FOLDS = 5  # each head leaves one out, by source
_EPOCHS, _BATCH_BAGS, _WARM_UP_STEPS = 3, 32, 20
_DROPOUT, _SMOOTHING = 0.3, 0.02
_WEIGHTS = {"qags": 2.0, "revisions": 0.5, "vitaminc": 0.5}
_CALIBRATED_ON = "written", "summedits", "ragtruth"
_UNKNOWN = -1.0


class Text(NamedTuple):
    """`claims` are numbers of readings. `inside` tells which of their words are in `unbacked`."""

    corpus: str
    fold: int
    gold: JudgedText
    claims: list[int]
    inside: list[torch.Tensor]


class Bag(NamedTuple):
    """Claims that are all backed, or of which at least one fails; and their words' labels."""

    claims: tuple[int, ...]
    fails: bool
    words: torch.Tensor
    weight: float


def train_verifier(
    corpora: Path, output: Path, cache: Path = Path("cache/readings.sqlite")
) -> None:
    """Nearly all the time goes into the reader, whose answers are kept in `cache`."""
    torch.manual_seed(0)
    texts, questions = _asked(corpora)
    reader = CachedReader(cache)
    readings = [reading for own in questions if (reading := reader(own.question))]
    verifier = _untrained(readings)
    inputs = [
        own._replace(states=own.states.bfloat16())
        for reading, asked in zip(readings, questions, strict=True)
        for own in [verifier.inputs(reading, asked.marks)]
    ]
    scored: list[tuple[Text, torch.Tensor]] = []
    for fold, head in enumerate(verifier.heads):
        assert isinstance(head, Head)
        bags = {bag[:2]: bag for text in texts if text.fold != fold for bag in _bags(text)}
        _fit(head, list(bags.values()), inputs)
        scored += [(t, _weakest(head, t, inputs)) for t in texts if t.fold == fold and t.claims]
    _calibrate(verifier.line, [own for own in scored if own[0].corpus in _CALIBRATED_ON])
    _log_outcomes(verifier.line, scored, inputs)
    output.write_bytes(dump_weights(verifier, {"kind": KIND, "network": verifier.sizes}, half=True))


def _asked(corpora: Path) -> tuple[list[Text], list[Asked]]:
    nlp, texts, questions, numbers = spacy.blank("en"), [], list[Asked](), dict[str, int]()
    search_of = lru_cache(1)(lambda source: Search(AnalysedText.of(nlp(source))))
    for corpus, lessons in read_claim_lessons(corpora).items():
        for gold in lessons:
            search, target = search_of(gold.source), AnalysedText.of(nlp(gold.text))
            copies = set(map(search.text.written, search.text.sentences))
            sentences = (own for own in target.sentences if target.written(own) not in copies)
            # Versions of one source start alike, and must share a fold.
            text = Text(corpus, zlib.crc32(gold.source[:30].encode()) % _FOLDS, gold, [], [])
            for words in (own for sentence in sentences for own in claimed_words(target, sentence)):
                asked = ask(search, target, words)
                text.claims.append(numbers.setdefault(repr(asked), len(numbers)))
                questions += [asked] * (len(numbers) > len(questions))
                places, wrong = target.offsets[asked.tokens], gold.unbacked or ()
                inside = [any(a < end and start < b for a, b in wrong) for start, end in places]
                text.inside.append(torch.tensor(inside).float())
            texts.append(text)
    return texts, questions


def _bags(text: Text) -> Iterator[Bag]:
    """Where only the edits are known, or nothing, any one of those words may be to blame."""
    weight, claims = (
        _WEIGHTS.get(text.corpus, 1.0),
        dict(zip(text.claims, text.inside, strict=True)),
    )
    if text.gold.unbacked is None and not text.gold.backed:
        claims = {number: torch.ones_like(words) for number, words in claims.items()}
    is_exact = text.gold.unbacked is not None and not text.gold.original
    open_ones = {n: words for n, words in claims.items() if words.any() and not is_exact}
    for number, words in claims.items():
        if number not in open_ones:
            yield Bag((number,), bool(words.any()), words, weight)
    if open_ones:
        yield Bag(tuple(open_ones), True, _UNKNOWN * torch.cat([*open_ones.values()]), weight)


@torch.no_grad()
def _untrained(readings: Sequence[Reading]) -> Verifier:
    sample = torch.cat([own.states[1:] for own in readings[::6]]).float()
    verifier = Verifier(sample.shape[-1], len(Marks._fields), _FOLDS)
    verifier.centre.copy_(sample.mean(0).flatten())
    verifier.spread.copy_(sample.std(0).flatten() + 0.05)
    return verifier


def _joined(inputs: Sequence[Inputs], numbers: Sequence[int]) -> Inputs:
    return Inputs(*map(torch.cat, zip(*(inputs[n] for n in numbers), strict=True)))


def _fit(head: Head, bags: list[Bag], inputs: Sequence[Inputs]) -> None:
    with torch.no_grad():  # at first a claim fails as its words do, and those seldom
        head.project.weight.mul_(0.3)
        head.word.bias.fill_(-3)
        head.claim.weight.copy_(torch.tensor([0.7, 0, 0, 0, 0]))
        head.claim.bias.zero_()
    groups: list[dict[str, Any]] = [
        {"params": [head.project.weight], "lr": 3e-4, "weight_decay": 3.0},
        {"params": [own for own in head.parameters() if own is not head.project.weight]},
    ]
    optimizer = torch.optim.AdamW(groups, lr=4e-3, weight_decay=0.02, fused=True)
    steps, rng = _EPOCHS * (len(bags) // _BATCH_BAGS + 1), random.Random(0)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
    )
    for _ in range(_EPOCHS):
        for batch in minibatch(rng.sample(bags, len(bags)), _BATCH_BAGS):
            _loss(head, batch, _joined(inputs, [n for bag in batch for n in bag.claims])).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()


def _loss(head: Head, bags: Sequence[Bag], inputs: Inputs) -> torch.Tensor:
    claims, words = head(inputs, _DROPOUT)
    counts = torch.tensor([len(bag.claims) for bag in bags])
    weights = torch.tensor([bag.weight for bag in bags])
    fails = torch.tensor([1 - _SMOOTHING if bag.fails else _SMOOTHING for bag in bags])
    labels = torch.cat([bag.words for bag in bags])
    shares = (weights.repeat_interleave(counts) / inputs.sizes.sqrt()).repeat_interleave(
        inputs.sizes
    )
    of_words = cross_entropy(words, labels.relu(), shares * (labels != _UNKNOWN), reduction="sum")
    return cross_entropy(log_sum_exp(claims, counts), fails, weights) + of_words / len(bags)


@torch.no_grad()
def _weakest(head: Head, text: Text, inputs: Sequence[Inputs]) -> torch.Tensor:
    own = _joined(inputs, text.claims)
    return line_inputs(float(with_readers_answer(head(own)[0], own).max()), len(text.claims))


def _calibrate(line: torch.nn.Linear, scored: Sequence[tuple[Text, torch.Tensor]]) -> None:
    """Each corpus weighs the same, and in it each label, so that 0.5 is the place to cut."""
    kinds = [(text.corpus, text.gold.backed) for text, _ in scored]
    weights = torch.tensor([1 / kinds.count(kind) for kind in kinds])
    rows, fails = torch.stack([row for _, row in scored]), torch.tensor([1.0 - b for _, b in kinds])
    optimizer = torch.optim.LBFGS(line.parameters(), max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = cross_entropy(line(rows)[:, 0], fails, weights, reduction="sum")
        total.backward()
        return total

    optimizer.step(loss)
    logger.info("calibration: weights %s, bias %.2f", line.weight.tolist(), line.bias.item())


@torch.no_grad()
def _log_outcomes(
    line: torch.nn.Linear, scored: Sequence[tuple[Text, torch.Tensor]], inputs: Sequence[Inputs]
) -> None:
    for corpus in dict.fromkeys(text.corpus for text, _ in scored):
        texts, rows = zip(*(own for own in scored if own[0].corpus == corpus), strict=True)
        gold = [text.gold.backed for text in texts]
        ours = (-line(torch.stack(rows))).sigmoid()[:, 0].tolist()
        plain = [min(float(inputs[n].logits.softmax(1)[0, 0]) for n in t.claims) for t in texts]
        for name, chances in (("held out", ours), ("plain NLI", plain)):
            area = area_under_curve(chances, gold)
            accuracy = balanced_accuracy([chance >= 0.5 for chance in chances], gold)
            logger.info("%s, %s: AUC %.3f, balanced accuracy %.3f", corpus, name, area, accuracy)
