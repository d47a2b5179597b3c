"""The Edinburgh corpus with its dependency parses, for the joint aligner."""

from dataclasses import replace
from pathlib import Path

from ..corpora.formats import read_pairs
from ..corpora.gold import GoldPair
from ..corpora.mst import with_parses
from .mixture import EDINBURGH_DEV, hold_out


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
