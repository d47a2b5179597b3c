"""The splits of every alignment corpus, and the mix that the default model is trained on."""

import random
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..corpora.formats import read_pairs
from ..corpora.gold import GoldPair
from .unrelated import unrelated_pairs
from .variants import LAYOUTS, Variants, joined, negated, swapped, with_itself

Corpora = dict[str, list[GoldPair]]

EDINBURGH_DEV = 90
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


def read_splits(folder: Path) -> tuple[Corpora, Corpora, Corpora]:
    """Train, dev and test pairs, by corpus."""

    def multimwa(name: str) -> list[GoldPair]:
        return read_pairs(folder / "multimwa" / f"{name}.tsv")

    def jacana(sure: str, wider: str) -> list[GoldPair]:
        return read_pairs(folder / sure, links=folder / wider)

    def edinburgh(split: str) -> list[GoldPair]:
        return jacana(f"edinburgh/gold.{split}.sure.json", f"edinburgh/gold.{split}.sure+poss.json")

    train: Corpora = {}
    dev: Corpora = {}
    test = {name: multimwa(f"{name}-test") for name in ("mtref", "wiki", "arxiv")}
    test["edinburgh"] = edinburgh("test")
    mtref = multimwa("mtref-train")
    dev["mtref"], spare = hold_out(multimwa("mtref-dev"), 300)
    spare = without_sentences_of(test["mtref"], spare)
    train["mtref"] = without_sentences_of(test["edinburgh"], mtref + spare)
    dev["wiki"], train["wiki"] = multimwa("wiki-dev"), multimwa("wiki-train")
    dev["edinburgh"], train["edinburgh"] = hold_out(edinburgh("train"), EDINBURGH_DEV)
    rte = jacana("msr-rte/RTE2_dev_M.align.json", "msr-rte/RTE2_dev_M.align.sure+poss.json")
    test["rte"], rte = hold_out(rte, 150)
    dev["rte"], train["rte"] = hold_out(rte, 90)
    for genre in ("headlines", "images"):
        name = f"ists-{genre}"
        test[name] = read_pairs(folder / f"ists/test/STSint.testinput.{genre}.wa")
        pairs = read_pairs(folder / f"ists/train/STSint.input.{genre}.wa")
        dev[name], train[name] = hold_out(pairs, 120)
    train["ists-answers-students"] = read_pairs(
        folder / "ists/train/STSint.input.answers-students.wa"
    )
    for split in (dev, test):
        pool = split["mtref"] + split["edinburgh"] + split["rte"]
        for name, same_topic in (("unrelated", False), ("same-topic", True)):
            split[name] = unrelated_pairs(
                pool, len(pool) // 3, random.Random(0), same_topic=same_topic
            )
    for name in ("mtref", "edinburgh", "rte", "ists-headlines"):
        test[f"{name}-unseen"] = unseen(test[name], train)
    variants = Variants(seed=1)
    dev["variants"] = [variants(pair) for pair in dev["mtref"][:150]]
    for split in (train, dev, test):
        for name, pairs in split.items():
            split[name] = [replace(pair, corpus=name) for pair in pairs]
    return train, dev, test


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


def _reordered_and_repeated(short: list[GoldPair], rng: random.Random) -> list[GoldPair]:
    """Cases that only neighbours or position can settle."""
    copies = [with_itself(pair.target) for pair in rng.sample(short, min(len(short), 150))]
    reordered = list(filter(None, (swapped(pair, rng) for pair in short + copies)))
    reordered = rng.sample(reordered, min(len(reordered), 130))
    return reordered + [joined(pair, pair, "straight") for pair in short[:20] + copies[:15]]


def _longest(pair: GoldPair) -> int:
    return max(len(pair.source.words), len(pair.target.words))


def _sentences(pair: GoldPair) -> set[str]:
    return {
        "".join(filter(str.isalnum, "".join(text.words).lower()))
        for text in (pair.source, pair.target)
    }


def without_sentences_of(others: Iterable[GoldPair], pairs: list[GoldPair]) -> list[GoldPair]:
    taken = {sentence for pair in others for sentence in _sentences(pair)}
    return [pair for pair in pairs if taken.isdisjoint(_sentences(pair))]


def unseen(pairs: list[GoldPair], train: Corpora) -> list[GoldPair]:
    """The pairs that share no sentence with any training corpus, case and punctuation aside."""
    return without_sentences_of((pair for own in train.values() for pair in own), pairs)


def hold_out(pairs: list[GoldPair], count: int) -> tuple[list[GoldPair], list[GoldPair]]:
    """`count` pairs at random, and the rest. Pairs with the same source stay together."""
    sources = list(dict.fromkeys(tuple(pair.source.words) for pair in pairs))
    rank = {source: n for n, source in enumerate(random.Random(0).sample(sources, len(sources)))}
    ordered = sorted(pairs, key=lambda pair: rank[tuple(pair.source.words)])
    while count < len(ordered) and ordered[count].source.words == ordered[count - 1].source.words:
        count += 1
    return ordered[:count], ordered[count:]
