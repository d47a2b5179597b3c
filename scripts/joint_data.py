"""The Edinburgh corpus with its dependency parses, for the joint aligner."""

from dataclasses import replace
from itertools import product
from pathlib import Path

from spacy.cli.train import train as spacy_train

from benchmarks.gold.splits import EDINBURGH_DEV, hold_out
from spacy_phrasealign.corpora.formats import read_pairs, write_docbin
from spacy_phrasealign.corpora.gold import GoldPair

from .mst import with_parses


def parsed_splits(corpora: Path, possible: bool) -> dict[str, list[GoldPair]]:
    """Train, dev and test, with the sure links and maybe the possible. Dev is the default's."""
    folder = corpora / "edinburgh"

    def read(split: str) -> list[GoldPair]:
        wider = folder / f"gold.{split}.sure+poss.json" if possible else None
        pairs = read_pairs(folder / f"gold.{split}.sure.json", links=wider)
        pairs = with_parses(pairs, folder / f"edinburgh.{split}.mst.gz")
        return [replace(pair, corpus="edinburgh") for pair in pairs]

    dev, train = hold_out(read("train"), EDINBURGH_DEV)
    return {"train": train, "dev": dev, "test": read("test")}


def convert_joint(corpora: Path, output: Path) -> None:
    """Write Edinburgh with its parses, for the sure links and for the possible ones too."""
    for links in ("sure", "possible"):
        for name, pairs in parsed_splits(corpora, links == "possible").items():
            write_docbin(pairs, output / links / f"{name}.spacy")


def train_joint(config: Path, corpus: Path, output: Path, links: str = "", cache: str = "") -> None:
    """Train the classic aligners, or with the weights of a held-out link model the neural ones."""
    features, golds = ("neural", ["possible"]) if links else ("classic", ["sure", "possible"])
    for gold, name in product(golds, ("phrases", "arcs")):
        values: dict = {f"paths.{s}": str(corpus / gold / f"{s}.spacy") for s in ("train", "dev")}
        values |= {"paths.cache": cache or None, "paths.held_out_links": links or None}
        values["components.joint_aligner.arcs"] = name == "arcs"
        values["components.joint_aligner.model.features"] = features
        folder = f"{features}-{name}" if links else f"{features}-{name}-{gold}"
        spacy_train(config, output / folder, overrides=values)
