"""Corpora in which people said whether the meaning is the same: PAWS, ETPC and QAGS."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

Characters = tuple[int, int]

_MAX_SUBSTITUTED_WORDS = 6
QAGS_DEV = 100


class Place(NamedTuple):
    """Characters of the source and of the target, and whether they mean the same."""

    characters: tuple[Characters, Characters]
    same: bool


class JudgedPair(NamedTuple):
    """`same` is for the two whole texts, and None where that is not known.

    is_complete: whether every edit outside the `places` is harmless.
    """

    source: str
    target: str
    same: bool | None = None
    places: tuple[Place, ...] = ()
    is_complete: bool = False


class Summary(NamedTuple):
    """An article, and each sentence of its summary with whether the article backs it."""

    article: str
    sentences: list[tuple[str, bool]]


def _rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("utf-8").rstrip("\n").split("\n")[1:]]


def read_paws(path: Path) -> list[JudgedPair]:
    return [JudgedPair(source, target, label == "1") for _, source, target, label in _rows(path)]


def read_etpc(folder: Path) -> dict[str, list[JudgedPair]]:
    """MRPC's "train" and "val" pairs, with each substitution that can be placed."""
    rows = {split: _rows(folder / f"msr-para-{split}.tsv") for split in ("train", "val")}
    texts = [row[3:5] for own in rows.values() for row in own]
    places: list[list[Place]] = [[] for _ in texts]
    for number, phrases, same in _substitutions(folder):
        if number < len(texts):
            old, new = map(_only_place, phrases, texts[number])
            places[number] += [Place((old, new), same)] if old and new else []
    pairs = [JudgedPair(a, b, None, tuple(own)) for (a, b), own in zip(texts, places, strict=True)]
    return {"train": pairs[: len(rows["train"])], "val": pairs[len(rows["train"]) :]}


def _substitutions(folder: Path) -> Iterator[tuple[int, list[str], bool]]:
    for path in sorted(folder.glob("textual_np_*.xml")):
        for relation in ElementTree.parse(path).getroot():
            fields = {child.tag: (child.text or "").strip() for child in relation}
            phrases = [fields["s1_text"], fields["s2_text"]]
            wanted = re.search("(?i)substitution|modal verb", fields["type_name"])
            short = all(0 < len(phrase.split()) <= _MAX_SUBSTITUTED_WORDS for phrase in phrases)
            if wanted and short and phrases[0].lower() != phrases[1].lower():
                yield int(fields["pair_id"]) - 1, phrases, fields["sense_preserving"] == "yes"


def _only_place(tokenized: str, text: str) -> Characters | None:
    pattern = r"\s*".join(map(re.escape, tokenized.split()))
    found = list(re.finditer(rf"(?<!\w){pattern}(?!\w)", text))
    return found[0].span() if len(found) == 1 else None


def read_qags(path: Path) -> list[Summary]:
    """A sentence is backed if two of its three votes say so."""
    return [
        Summary(
            record["article"],
            [
                (own["sentence"], sum(vote["response"] == "yes" for vote in own["responses"]) >= 2)
                for own in record["summary_sentences"]
            ],
        )
        for record in map(json.loads, path.read_text("utf-8").strip().split("\n"))
    ]
