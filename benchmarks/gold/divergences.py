"""Translations of which people said whether they keep the meaning: REFreSD and WMT21's."""

from pathlib import Path
from typing import NamedTuple

from spacy_phrasealign.files import read_lines

# Of the German file's 7,878 rows. The others are for reporting.
_CRITICAL_FITTED = 6000


class Translation(NamedTuple):
    """`votes`: for each word between spaces, how many of three people marked it as differing."""

    english: str
    other: str
    language: str
    same: bool
    votes: tuple[list[int], ...] = ()


def read_refresd(corpora: Path, split: str) -> list[Translation]:
    """Without the unrelated pairs.

    The file is sorted by label, so every pair of "dev", its first half, differs in meaning.
    """
    rows = [line.split("\t") for line in read_lines(corpora / "refresd/half.tsv")[1:]]
    middle = len(rows) // 2
    return [
        Translation(english, french, "fr", label == "equivalent", tuple(map(_numbers, votes)))
        for label, degree, english, french, *votes in (
            rows[:middle] if split == "dev" else rows[middle:]
        )
        if degree != "unrelated"
    ]


def read_critical_errors(corpora: Path, language: str, split: str) -> list[Translation]:
    """Only German has a "train". A pair counts as the same if it has no critical error."""
    name = f"en{language}_majority_{'train' if language == 'de' else 'dev'}.tsv"
    rows = [line.split("\t") for line in read_lines(corpora / "wmt21-ced" / name)]
    fitted = _CRITICAL_FITTED if language == "de" else 0
    return [
        Translation(english, other, language, label == "NOT")
        for _, english, other, _, label in (rows[:fitted] if split == "train" else rows[fitted:])
    ]


def _numbers(text: str) -> list[int]:
    return list(map(int, text.split()))
