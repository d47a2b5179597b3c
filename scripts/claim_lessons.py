"""What the verifier learns from: texts that a source backs or not, and where they fail."""

import json
import random
import re
import zipfile
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

import srsly

from benchmarks.gold.changes import NOWHERE, placed
from benchmarks.gold.judged import Characters
from benchmarks.gold.summaries import (
    JudgedText,
    read_qags_sentences,
    read_ragtruth,
    read_summedits,
)

ASSETS = Path(__file__).parents[1] / "assets"

_CHOICE = re.compile(r"\{(.*?)\}")
_VERSIONS = 3  # of a written sentence: as many backed ones, and one more that is not
_EDITS_OF_A_SUMMARY = 20
_REVISIONS, _VITAMINC_CASES = 2000, 400


def read_claim_lessons(corpora: Path) -> dict[str, list[JudgedText]]:
    return {
        "written": [own for path in sorted(ASSETS.glob("summaries/*")) for own in written(path)],
        "summedits": [
            own for name in ("sales_call", "sales_email") for own in _summedits(corpora, name)
        ],
        "ragtruth": read_ragtruth(corpora, dev=True),
        "qags": read_qags_sentences(corpora, dev=True),
        "revisions": random.Random(0).sample(list(_revisions()), _REVISIONS),
        "vitaminc": list(_vitaminc(corpora)),
    }


def written(path: Path) -> Iterator[JudgedText]:
    """assets/README.md describes the notation."""
    for entry in path.read_text("utf-8").strip().split("\n\n"):
        source, summary = entry.split("\n=>\n")
        for sentence in summary.split("\n"):
            rng, parts = random.Random(sentence), _CHOICE.split(sentence)
            choices = [part.split("|") if n % 2 else [part] for n, part in enumerate(parts)]
            errors = [(n, own) for n, some in enumerate(choices) for own in some if own[:1] == "!"]
            rng.shuffle(errors)
            for error in [*[None] * _VERSIONS, *errors[: _VERSIONS + 1]]:
                yield _version(source, choices, error, rng)


def _version(
    source: str, choices: list[list[str]], error: tuple[int, str] | None, rng: random.Random
) -> JudgedText:
    chosen = [rng.choice([own for own in some if own[:1] != "!"]) for some in choices]
    if error is None:
        return JudgedText(source, "".join(chosen), True, ())
    number, words = error[0], error[1][1:]
    chosen[number], start = words, len("".join(chosen[:number]))
    return JudgedText(source, "".join(chosen), False, ((start, start + len(words)),))


def _summedits(corpora: Path, domain: str) -> Iterator[JudgedText]:
    """An edited summary that is not backed fails somewhere in its edits."""
    rows = sorted(read_summedits(corpora, domain), key=lambda row: row.source)
    for source, same in groupby(rows, lambda row: row.source):
        versions = list(same)
        for row in random.Random(source).sample(versions, min(len(versions), _EDITS_OF_A_SUMMARY)):
            yield row._replace(unbacked=() if row.backed else edited(row.original, row.text))


def edited(old: str, new: str) -> tuple[Characters, ...]:
    """The new words, and those on both sides of a deletion."""
    before, after = (list(re.finditer(r"\w+|\S", text)) for text in (old, new))
    matcher = SequenceMatcher(None, [m[0] for m in before], [m[0] for m in after], autojunk=False)
    changed = ((c, d) for op, _, _, c, d in matcher.get_opcodes() if op != "equal")
    runs = (after[c:d] or after[max(c - 1, 0) : d + 1] for c, d in changed)
    return tuple((run[0].start(), run[-1].end()) for run in runs)


def _revisions() -> Iterator[JudgedText]:
    """The judge's, without those whose change only drops words: they may still be backed."""
    for path in sorted(ASSETS.glob("sentences/*.jsonl")):
        for row in srsly.read_jsonl(path):
            for revision in row["revisions"]:
                pair = placed(row["old"], revision["new"], revision["at"])
                places = tuple(own.characters[1] for own in pair.places)
                shortens = any(
                    set(b.split()) <= set(a.split()) for a, b in revision["at"] if a and b
                )
                if NOWHERE not in places and not shortens:
                    yield JudgedText(pair.source, pair.target, not places, places)


def _vitaminc(corpora: Path) -> Iterator[JudgedText]:
    """Whole cases, so that each claim comes with evidence that backs it and some that does not."""
    with zipfile.ZipFile(corpora / "vitaminc/vitaminc_real.zip") as archive:
        rows = map(json.loads, archive.read("vitaminc_real/test.jsonl").splitlines())
    cases: Sequence[list] = [list(own) for _, own in groupby(rows, lambda row: row["case_id"])]
    for case in random.Random(0).sample(cases, _VITAMINC_CASES):
        for row in case:
            source, claim = _untokenized(row["evidence"]), _untokenized(row["claim"])
            is_backed = row["label"] == "SUPPORTS"
            source = f"{_untokenized(row['page'].split(' -LRB-')[0])}: {source}"
            yield JudgedText(source, claim, is_backed, () if is_backed else None)


def _untokenized(text: str) -> str:
    text = re.sub(r"``|''", "", text.replace("\ufffd", " "))
    return re.sub(r" (?=[,.;:%)]|'s|n't)|(?<=[($]) ", "", " ".join(text.split()))
