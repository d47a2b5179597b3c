"""For `supported`: what is asked of each target sentence and its evidence."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch

from ..networks.encoding.checker import CONTRADICTED, ENTAILED, Checker, Claim
from ..networks.encoding.judge import Judge
from .case import Case
from .matches import is_silent
from .passages import Wording

N_INPUTS = 7
SentenceClaim = tuple[Claim, tuple[float, ...]]  # with how far the evidence covers its words


@torch.no_grad()
def backing(cases: Sequence[Case], checker: Checker, judge: Judge) -> dict[Case, float]:
    """The chance for each target's weakest sentence. One in which a value differs has none."""
    agreeing = (c for c in cases if all(own.kind in ("added", "dropped") for own in c.certain))
    asked = {case: list(sentence_claims(case)) for case in agreeing}
    inputs = support_inputs(checker, [claim for own in asked.values() for claim in own])
    chances = iter(judge.support(inputs.to(judge.marks))[:, 0].sigmoid().tolist())
    return {case: min([next(chances) for _ in own], default=1.0) for case, own in asked.items()}


def sentence_claims(case: Case) -> Iterator[SentenceClaim]:
    source, target = case.draft.texts
    linked = {j for _, j in case.draft.links}
    for number, evidence in case.draft.evidence.items():
        own = Wording(target, [target.sentences[number]])
        if all(map(is_silent, own.words)):
            continue
        premise = Wording(source, [source.sentences[n] for n in evidence])
        yield (premise.string(), own.string()), _coverage(premise, own, linked)


def _coverage(premise: Wording, sentence: Wording, linked: set[int]) -> tuple[float, ...]:
    known, lexicon = premise.text.lemmas(premise.sentences), sentence.text.words.lexicon
    content = filter(sentence.text.is_content, sentence.tokens)
    words = {token: sentence.text.folded[token] for token in content}
    new = [w for t, w in words.items() if t not in linked and lexicon.lemma(w) not in known]
    old_words, new_words = (
        [w for w in own.words if not is_silent(w)] for own in (premise, sentence)
    )
    old_pairs = set(pairwise(old_words))
    # Words that the source has, though never side by side, may be spliced from two statements.
    seams = sum(
        pair not in old_pairs and set(pair).issubset(old_words) for pair in pairwise(new_words)
    )
    return (
        len(new) / max(1, len(words)),
        float(np.log1p(len(new))),
        any(lexicon.number(word) is not None for word in new),
        float(np.log1p(seams)),
        len(premise.sentences) > 1,
    )


def support_inputs(checker: Checker, claims: Sequence[SentenceClaim]) -> torch.Tensor:
    answers = checker([claim for claim, _ in claims])
    chances = torch.from_numpy(answers)[:, [ENTAILED, CONTRADICTED]]
    features = torch.tensor([own for _, own in claims]).reshape(len(claims), N_INPUTS - 2)
    return torch.cat([chances.logit(1e-4) / 4, features.float()], 1)
