"""Turn lessons into labelled suspects, with the checker's help where people gave no label."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.gold.judged import Characters, JudgedPair
from spacy_phrasealign.alignment.draft import Draft
from spacy_phrasealign.meaning.bags import Bag, bag_at
from spacy_phrasealign.meaning.case import Case, Item
from spacy_phrasealign.meaning.claims import both_ways, edit_claim, passage_claim
from spacy_phrasealign.meaning.model import plain_inputs, pooled_vectors
from spacy_phrasealign.meaning.verdict import passage_numbers
from spacy_phrasealign.networks.encoding.checker import CONTRADICTED, ENTAILED, Ask
from spacy_phrasealign.text.analysed import AnalysedText

FOLDS = 3
UNLABELLED = ("mtref", "plaba")

_WEIGHTS = {"etpc": 4.0, "mtref": 0.4, "plaba": 0.4}
# The share of pairs that the checker reads, and of their edits. The judge learns from these.
_READ = {"paws": (0.6, 0.6), "ists": (0.5, 1.0), "etpc": (1.0, 1.0)}
_READ |= dict.fromkeys(UNLABELLED, (1.0, 1.0))
_READ_OTHERWISE = (1.0, 0.4)


class Table(NamedTuple):
    """A row for each suspect. What the checker has not read is zero."""

    features: torch.Tensor
    is_swap: torch.Tensor
    vectors: torch.Tensor
    passages: torch.Tensor  # a number that the suspects of one passage share
    conflicts: torch.Tensor
    whole: torch.Tensor
    edits: torch.Tensor
    folds: torch.Tensor


class Answers(NamedTuple):
    table: Table
    bags: dict[str, list[Bag]]


def answers_for(
    name: str, pairs: Sequence[JudgedPair], drafts: Sequence[Draft], ask: Ask
) -> Answers:
    """For some pairs of the corpus `name`."""
    lessons = [(pair, Case.of(draft)) for pair, draft in zip(pairs, drafts, strict=True)]
    items: list[Item] = []
    read: list[int] = []
    folds, edited, given = [], [], []
    pair_share, edit_share = _READ.get(name, _READ_OTHERWISE)
    for pair, case in lessons:
        bags = list(_given_bags(pair, case))
        if not bags and name not in UNLABELLED:
            continue
        # By the text, so that it does not depend on the batch or on the preset.
        rng, start = random.Random(pair.source), len(items)
        folds += [rng.randrange(FOLDS)] * len(case.items)
        own = range(start, start + len(case.items))
        given += [bag._replace(items=[start + n for n in bag.items]) for bag in bags]
        labelled = {start + n for bag in bags for n in bag.items} or set(own)
        read += own if rng.random() < pair_share else []
        edited += (
            sorted(labelled) if read[-1:] == [own.stop - 1] and rng.random() < edit_share else []
        )
        items += case.items
    whole, edits = np.zeros((2, len(items), 2, 3), np.float32)
    whole[read] = both_ways(ask, [passage_claim(items[number].matching) for number in read])
    edits[edited] = both_ways(ask, [edit_claim(*items[number][:2]) for number in edited])
    if name in UNLABELLED:
        labels = map(_checker_label, items, whole, edits)
        given = [Bag([n], label) for n, label in enumerate(labels) if label is not None]
    elif name.endswith("?"):
        given = [own for bag in given for own in _confirmed(name, bag, whole[bag.items[0]])]
    table = Table(
        *plain_inputs(items),
        pooled_vectors(items).half().cpu(),
        *passage_numbers(items),
        *map(torch.tensor, (whole, edits, folds)),
    )
    return Answers(table, {name: [b._replace(weight=_WEIGHTS.get(name, 1.0)) for b in given]})


def joined(parts: Sequence[Answers]) -> Answers:
    bags: dict[str, list[Bag]] = {}
    tables, start = [], 0
    for table, by_corpus in parts:
        tables.append(table._replace(passages=table.passages + start))
        for name, own in by_corpus.items():
            shifted = (bag._replace(items=[start + n for n in bag.items]) for bag in own)
            bags.setdefault(name, []).extend(shifted)
        start += len(table.features)
    return Answers(Table(*map(torch.cat, zip(*tables, strict=True))), bags)


def _given_bags(pair: JudgedPair, case: Case) -> Iterator[Bag]:
    if pair.same is not None:
        yield from bag_at(case, None, not pair.same)
    for characters, same in pair.places:
        old, new = map(_tokens_at, case.draft.texts, characters)
        yield from bag_at(case, (old, new), not same)


def _tokens_at(text: AnalysedText, characters: Characters) -> tuple[int, int]:
    starts, ends = text.offsets.T
    return int((ends <= characters[0]).sum()), int((starts < characters[1]).sum())


def _confirmed(name: str, bag: Bag, whole: np.ndarray) -> list[Bag]:
    """A word that was put in by its commonest sense may have another in its sentence.

    A synonym of the wrong sense is a change. It teaches that no list has the last word.
    """
    entailed = whole[:, ENTAILED]
    if bag.changed:
        return [bag] if (entailed.min() if name == "parents?" else entailed.max()) < 0.3 else []
    if entailed.max() < 0.2:
        return [bag._replace(changed=True)]
    return [bag] if entailed.min() > 0.4 and entailed.max() > 0.8 else []


def _checker_label(item: Item, whole: np.ndarray, edit: np.ndarray) -> bool | None:
    """People wrote these pairs to say the same, so it takes strong evidence to find a change."""
    if item.suspect.form == "gap":
        from_the_other = 1 if item.suspect.words[0] else 0
        entailed = whole[from_the_other, ENTAILED], edit[from_the_other, ENTAILED]
        return False if max(entailed) > 0.7 else True if max(entailed) < 0.15 else None
    contradicted = whole[:, CONTRADICTED].max(), edit[:, CONTRADICTED].max()
    if min(contradicted) > 0.9:
        return True
    same = whole[:, ENTAILED].max() > 0.5 or edit[:, ENTAILED].max() > 0.8
    return False if same and min(contradicted) < 0.5 else None
