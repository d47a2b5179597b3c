"""Corpora in which people said whether a source backs a summary or an answer."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import srsly

from .judged import QAGS_DEV, Characters, read_qags


class JudgedText(NamedTuple):
    """unbacked: the characters of the text that nothing backs, or None if that is not known.

    original: a backed text, of which this one is an edited version.
    """

    source: str
    text: str
    backed: bool
    unbacked: tuple[Characters, ...] | None = None
    original: str = ""


def read_summedits(corpora: Path, domain: str) -> list[JudgedText]:
    return [
        JudgedText(row["doc"], row["summary"], row["label"] == 1, None, row["original_summary"])
        for row in srsly.read_json(corpora / f"summedits/{domain}.json")
    ]


def read_ragtruth(corpora: Path, dev: bool) -> list[JudgedText]:
    """The source is what the writer saw: the question, and then the passages."""
    rows = list(srsly.read_jsonl(corpora / "ragtruth/qa.jsonl"))
    half = len(rows) // 2
    return [answer for row in (rows[:half] if dev else rows[half:]) for answer in _answers(row)]


def _answers(row: dict) -> Iterator[JudgedText]:
    source = "{question}\n\n{passages}".format(**row["source"])
    for own in row["responses"]:
        places = tuple((label["start"], label["end"]) for label in own["labels"])
        yield JudgedText(source, own["response"], not places, places)


def read_qags_sentences(corpora: Path, dev: bool) -> list[JudgedText]:
    summaries = read_qags(corpora / "qags/mturk_cnndm.jsonl")
    return [
        JudgedText(article, sentence, backed)
        for article, sentences in (summaries[:QAGS_DEV] if dev else summaries[QAGS_DEV:])
        for sentence, backed in sentences
    ]
