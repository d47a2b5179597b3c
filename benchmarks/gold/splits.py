"""The training, dev and test pairs of every alignment corpus."""

import random
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.corpora.gold import GoldPair

from .unrelated import unrelated_pairs

Corpora = dict[str, list[GoldPair]]

EDINBURGH_DEV = 90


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
    for split in (train, dev, test):
        for name, pairs in split.items():
            split[name] = [replace(pair, corpus=name) for pair in pairs]
    return train, dev, test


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
