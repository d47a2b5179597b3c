"""The mix that the default model is trained on, and the pairs that it is checked on."""

import random
from dataclasses import replace

from benchmarks.gold.splits import Corpora
from benchmarks.gold.unrelated import unrelated_pairs
from spacy_phrasealign.corpora.gold import GoldPair

from .variants import LAYOUTS, Variants, joined, negated, swapped, with_itself

_MAX_WIKI_WORDS = 45
# How many pairs of each corpus go in: (as they are, as variants, at random, on one topic).
_SHARES = {
    "mtref": (None, 1500, 200, 300),
    "wiki": (1300, 200, 100, 100),
    "edinburgh": (None, 600, 120, 80),
    "rte": (None, 400, 80, 80),
    "ists-headlines": (None, 0, 150, 0),
    "ists-images": (None, 0, 0, 0),
    "ists-answers-students": (None, 0, 0, 0),
}
# Small corpora whose kinds of text no other has.
_SEEN_TWICE = ("rte", "ists-headlines")


def training_mix(train: Corpora, seed: int = 0) -> list[GoldPair]:
    """Paraphrases alone would teach a model to align everything, so much else is mixed in."""
    mix: list[GoldPair] = []
    for name, pairs in train.items():
        rng, variants = random.Random(f"{seed}{name}"), Variants(seed)
        plain, varied, at_random, on_topic = _SHARES[name]
        if name == "wiki":  # long and nearly identical: costly, and little to learn from
            pairs = [pair for pair in pairs if _longest(pair) <= _MAX_WIKI_WORDS]
        pairs = rng.sample(pairs, plain or len(pairs))
        rewritten = [variants(pair) for pair in pairs[:varied]]
        mix += pairs + rewritten
        for count, same_topic in ((at_random, False), (on_topic, True)):
            mix += unrelated_pairs(pairs, count, rng, same_topic=same_topic) if count else []
        short = [pair for pair in rewritten if _longest(pair) <= 12]
        mix += unrelated_pairs(short, len(short) // 2, rng, same_topic=False)
        whole = [p for p in pairs[:varied] if _longest(p) <= 20 and p.source.words[-1] == "."]
        mix += [
            joined(a, b, rng.choice(LAYOUTS)) for a, b in zip(whole[::2], whole[1::2], strict=False)
        ][:120]
        if varied:
            denials = [p for p in pairs if "not" in p.target.words and _longest(p) <= 25][:120]
            mix += filter(
                None, map(negated, denials + [p for p in pairs if _longest(p) <= 16][:120])
            )
            mix += _reordered_and_repeated([p for p in pairs + rewritten if _longest(p) <= 15], rng)
        mix += pairs if name in _SEEN_TWICE else []
    random.Random(seed).shuffle(mix)
    return mix


def dev_mix(dev: Corpora) -> list[GoldPair]:
    variants = Variants(seed=1)
    varied = [replace(variants(pair), corpus="variants") for pair in dev["mtref"][:150]]
    return [pair for pairs in dev.values() for pair in pairs[:300]] + varied


def _reordered_and_repeated(short: list[GoldPair], rng: random.Random) -> list[GoldPair]:
    """Cases that only neighbours or position can settle."""
    copies = [with_itself(pair.target) for pair in rng.sample(short, min(len(short), 150))]
    reordered = list(filter(None, (swapped(pair, rng) for pair in short + copies)))
    reordered = rng.sample(reordered, min(len(reordered), 130))
    return reordered + [joined(pair, pair, "straight") for pair in short[:20] + copies[:15]]


def _longest(pair: GoldPair) -> int:
    return max(len(pair.source.words), len(pair.target.words))
