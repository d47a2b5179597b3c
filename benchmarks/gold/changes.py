"""Revised sentences, each labelled as harmless or as a change of meaning."""

import csv
import json
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from os.path import commonprefix
from pathlib import Path

import srsly

from .judged import Characters, JudgedPair, Place

NOWHERE = (0, 0)
_RE3_SAME = {"Grammar": True, "Clarity": True, "Fact/Evidence": False, "Claim": False}
_ESSAY_HARMLESS = ("Word-Usage", "Conventions", "Organization")


def placed(old: str, new: str, at: Sequence[Sequence[str | None]]) -> JudgedPair:
    """`at` has the old and the new words of every change of meaning."""
    start = len(commonprefix([old, new]))
    places = (Place((_find(a, old, start), _find(b, new, start)), False) for a, b in at)
    return JudgedPair(old, new, not at, tuple(places), is_complete=True)


def _find(words: str | None, text: str, first_difference: int) -> Characters:
    if not words:
        return NOWHERE
    found = [match.span() for match in re.finditer(re.escape(words), text)]
    return next((own for own in found if own[1] >= first_difference), found[-1])


def read_terms(corpora: Path, split: str) -> list[JudgedPair]:
    """GitHub's are "dev". Basecamp's and Common Paper's are "test"."""
    return [
        placed(row["old"], row["new"], row["at"])._replace(same=not row["changed"])
        for row in srsly.read_jsonl(corpora / "terms/labelled.jsonl")
        if row["doc"].startswith("github") == (split == "dev")
    ]


def read_re3(corpora: Path) -> list[JudgedPair]:
    with (corpora / "re3-sci/val.csv").open(encoding="utf-8", newline="") as file:
        return [
            JudgedPair(row["text_tgt"], row["text_src"], _RE3_SAME[row["label"]])
            for row in csv.DictReader(file)
            if row["text_src"] and row["text_tgt"] and row["label"] in _RE3_SAME
        ]


def read_vitaminc(corpora: Path) -> list[JudgedPair]:
    """Two versions of a sentence of Wikipedia, of which a claim fits only one."""
    with zipfile.ZipFile(corpora / "vitaminc/vitaminc_real.zip") as archive:
        rows = map(json.loads, archive.read("vitaminc_real/test.jsonl").splitlines())
    versions: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for row in rows:
        text = row["evidence"].replace("\ufffd", " ")
        versions[row["case_id"], row["claim"]][row["label"]] = text
    couples = {tuple(sorted(own.values())) for own in versions.values() if len(own) == 2}
    return [JudgedPair(old, new, False) for old, new in sorted(couples) if old != new]


def read_essay_changes(corpora: Path) -> Iterator[JudgedPair]:
    """ArgRewrite's sentences that were revised into one sentence."""
    from openpyxl import load_workbook

    for path in sorted((corpora / "argrewrite").glob("*/*/Annot*.xlsx")):
        with warnings.catch_warnings(action="ignore"):  # of styles
            old, new = (list(sheet.values) for sheet in load_workbook(path))
        for _, text, partner, _, _, _, purposes, *_ in old[1:]:
            if purposes and partner.isdecimal() and new[int(partner)][2].isdecimal():
                same = all(own.startswith(_ESSAY_HARMLESS) for own in purposes.split(","))
                yield JudgedPair(text.strip(), new[int(partner)][1].strip(), same)


def read_intentions(path: Path) -> Iterator[JudgedPair]:
    """arXivEdits, where an edit of the intention `Content` is a change."""
    for row in srsly.read_json(path).values():
        texts = [row[f"sentence-{side}"].split() for side in (1, 2)]
        starts = [[0, *accumulate(len(word) + 1 for word in words)] for words in texts]
        places = []
        for edit in row["edits-combination-0"].values():
            ranges = (edit[f"sentence-{side}-token-indices"] for side in (1, 2))
            old, new = (
                (at[own[0]], at[own[1]] - 1) if own else NOWHERE
                for at, own in zip(starts, ranges, strict=True)
            )
            places += [Place((old, new), False)] * (edit["intention"] == "Content")
        source, target = map(" ".join, texts)
        yield JudgedPair(source, target, not places, tuple(places), is_complete=True)
