"""Two versions of a text, with the sentences that truly correspond."""

import random
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import spacy

from spacy_phrasealign.formats.documents.reader import read_versions
from spacy_phrasealign.text.ranges import Link
from spacy_phrasealign.text.words import Words

from .revisions import read_plaba

PLABA_SPLITS = {"train": slice(400), "dev": slice(400, -60), "test": slice(-60, None)}
ARGREWRITE_GROUPS = {"train": "A", "test": "B"}  # no writer is in both
CONTRACTS = {
    "train": ["github-terms-of-service", "github-corporate-terms-of-service"],
    "dev": ["github-general-privacy-statement"],
    "test": ["basecamp-terms", "basecamp-privacy", "commonpaper-csa"],
}

_MIN_CLAUSE_WORDS = 6
_LABEL = re.compile(r"(?:[-#]+\s+|\(?(?:\d+(?:\.\d+)+\.?|\w{1,3}[.)])\s+)*")


class Versions(NamedTuple):
    """Each text is its parts, put together as they are. `couples` join parts by their numbers."""

    source: list[str]
    target: list[str]
    couples: set[Link]

    @property
    def texts(self) -> tuple[str, str]:
        return "".join(self.source), "".join(self.target)


class Clause(NamedTuple):
    """A sentence, with the number or bullet before it and the space after it."""

    label: str
    text: str
    gap: str

    def saying(self, text: str) -> str:
        return self.label + text + self.gap


def of_slots(slots: Sequence[tuple[str, str, bool]]) -> Versions:
    """From each place's old and new part, either of which may be empty, and if they correspond."""
    found = Versions([], [], set())
    for old, new, correspond in slots:
        if old and new and correspond:
            found.couples.add((len(found.source), len(found.target)))
        found.source.extend([old] * bool(old))
        found.target.extend([new] * bool(new))
    return found


def read_abstracts(corpora: Path, split: str) -> list[Versions]:
    return [
        of_slots(
            [(old and old + " ", new and new + " ", True) for old, new in zip(*own, strict=True)]
        )
        for own in read_plaba(corpora / "plaba/data.json")[PLABA_SPLITS[split]]
    ]


def read_essays(corpora: Path, split: str) -> list[Versions]:
    """ArgRewrite's drafts."""
    from openpyxl import load_workbook

    essays = []
    for path in sorted((corpora / "argrewrite" / ARGREWRITE_GROUPS[split]).glob("*/Annot*.xlsx")):
        with warnings.catch_warnings(action="ignore"):  # of styles
            old, new = (list(sheet.values)[1:] for sheet in load_workbook(path))
        couples = {(i, int(j) - 1) for i, row in enumerate(old) for j in re.findall(r"\d+", row[2])}
        source, target = ([row[1].strip() + " " for row in rows] for rows in (old, new))
        essays.append(Versions(source, target, couples))
    return essays


def contract_files(corpora: Path, split: str) -> list[Path]:
    """The latest version of each."""
    return [max((corpora / "terms" / name).glob("*.md")) for name in CONTRACTS[split]]


def read_clauses(path: Path) -> list[Clause]:
    doc = spacy.blank("en")(read_versions([path])[0].text)
    words, text, clauses = Words.of(doc), doc.text, []
    starts = [doc[words.tokens[bound]].idx for bound in words.sentence_bounds[:-1]]
    for part in (text[start:end] for start, end in pairwise([*starts, len(text)])):
        label = match[0] if (match := _LABEL.match(part.rstrip())) else ""
        clauses.append(Clause(label, part[len(label) :].rstrip(), part[len(part.rstrip()) :]))
    return clauses


def whole_sentences(clauses: Sequence[Clause]) -> list[int]:
    """Those that could stand anywhere, and stand only once."""
    texts = [clause.text for clause in clauses]
    return [
        n
        for n, text in enumerate(texts)
        if len(text.split()) >= _MIN_CLAUSE_WORDS and text[0].isupper() and text[-1] == "."
        if texts.count(text) == 1
    ]


def exchanges(clauses: Sequence[Clause], rng: random.Random) -> Iterator[Versions]:
    """It loses a sentence and gains another of its own: in turn at that place, and elsewhere."""
    whole = whole_sentences(clauses)
    while True:
        for in_place in (True, False):
            lost, gained = rng.sample(whole, 2)
            slots = [(own.saying(own.text), own.saying(own.text), True) for own in clauses]
            slots[lost] = slots[lost][0], clauses[lost].saying(clauses[gained].text), False
            for n, sides in ({gained: ()} if in_place else {lost: (0,), gained: (1,)}).items():
                gap = clauses[n].gap if "\n" in clauses[n].gap else ""  # its paragraph still ends
                old, new = (slots[n][0] if side in sides else gap for side in (0, 1))
                slots[n] = old, new, False
            yield of_slots(slots)
