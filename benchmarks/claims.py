"""How well `supported` and the claims tell what a source backs, beside the plain NLI model.

Usage: python benchmarks/claims.py accuracy summedits|ragtruth|qags CORPORA [--preset fast]
       python benchmarks/claims.py speed CORPORA
"""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import spacy
import srsly
import typer
from gold.meaning_metrics import area_under_curve, balanced_accuracy, character_f1
from gold.readings import CachedReader
from gold.summaries import JudgedText, read_qags_sentences, read_ragtruth, read_summedits

from spacy_phrasealign import Alignment
from spacy_phrasealign.meaning.questions import ask, claimed_words
from spacy_phrasealign.networks.encoding.checker import ENTAILED
from spacy_phrasealign.text.search import Search

app = typer.Typer(add_completion=False)

READERS = {
    "summedits": partial(read_summedits, domain="qmsumm"),
    "ragtruth": partial(read_ragtruth, dev=False),
    "qags": partial(read_qags_sentences, dev=False),
}
SOURCE_WORDS = 1_000, 10_000
ABSTRACTS_APART = 60


class Answer(NamedTuple):
    supported: float
    unsupported: list[tuple[int, int]]


def load(preset: str) -> Any:
    return spacy.blank("en").add_pipe("phrase_aligner", config={"preset": preset})


def ours(alignment: Alignment) -> Answer:
    verdict = alignment.verdict
    spans = (span for claim in verdict.claims for span in claim.unsupported)
    return Answer(verdict.supported, [(span.start_char, span.end_char) for span in spans])


def plain(alignment: Alignment, reader: Any) -> Answer:
    """The reader's own entailment, on our passages. It can only blame a whole sentence."""
    (source, target), chances = alignment.texts, {}
    search, copies = Search(source), set(map(source.written, source.sentences))
    for sentence in (own for own in target.sentences if target.written(own) not in copies):
        readings = (
            reader(ask(search, target, p).question) for p in claimed_words(target, sentence)
        )
        entailed = (float(own.logits.softmax(0)[ENTAILED]) for own in readings)
        chances[target.characters(sentence)] = min(entailed, default=1.0)
    failing = [place for place, chance in chances.items() if chance < 0.5]
    return Answer(min(chances.values(), default=1.0), failing)


def answers(aligner: Any, texts: Iterable[JudgedText]) -> Iterator[tuple[Answer, Answer]]:
    for source, same in groupby(texts, lambda own: own.source):
        doc = aligner.nlp.make_doc(source)
        pairs = [(doc, own.text) for own in same]
        for alignment in aligner.align_pairs(pairs, check=True, annotate=False):
            yield ours(alignment), plain(alignment, aligner.checker.reader)


@app.command()
def accuracy(
    corpus: Literal["summedits", "ragtruth", "qags"],
    corpora: Path,
    preset: str = "default",
    cache: Path = Path("cache/readings.sqlite"),
) -> None:
    """Both systems ask the reader the same questions, so its answers are kept in `cache`."""
    aligner = load(preset)
    aligner.checker.reader = CachedReader(cache)
    texts = sorted(READERS[corpus](corpora), key=lambda own: own.source)
    gold, places = [own.backed for own in texts], [own.unbacked for own in texts]
    print(f"{corpus}: {len(texts)} texts, {sum(gold)} of them backed")
    systems = zip(*answers(aligner, texts), strict=True)
    for name, found in zip(("supported", "plain NLI"), systems, strict=True):
        chances, blamed = zip(*found, strict=True)
        passed = [chance >= 0.5 for chance in chances]
        shares = [[p for p, g in zip(passed, gold, strict=True) if g == own] for own in (1, 0)]
        print(
            f"  {name}: AUC {100 * area_under_curve(chances, gold):.1f},",
            f"balanced accuracy {100 * balanced_accuracy(passed, gold):.1f}",
            "(passes {:.1%} of the backed, {:.1%} of the others)".format(
                *(sum(own) / len(own) for own in shares)
            ),
            "" if None in places else f"character F1 {100 * character_f1(blamed, places):.1f}",
        )


def first_words(sentences: Sequence[str], count: int) -> str:
    text = "\n\n".join(sentences)
    return text[: list(re.finditer(r"\S+", text))[count - 1].end()]


def seconds(aligner: Any, source: str, text: str) -> tuple[float, float]:
    """Of CPU time: for the check, and then for its claims."""
    start = time.process_time()
    verdict = aligner.align(source, text, check=True).verdict
    checked = time.process_time()
    assert verdict.claims
    return checked - start, time.process_time() - checked


@app.command()
def speed(corpora: Path, preset: str = "default", repeats: int = 5) -> None:
    """100 words of an abstract's plain-language version, against it and PLABA's next abstracts.

    Each repeat has other texts, so that no cache of words flatters the long source.
    """
    questions = srsly.read_json(corpora / "plaba/data.json").values()
    rows = [row for own in questions for row in own.values() if isinstance(row, dict)]
    abstracts = [" ".join(row["abstract"].values()) for row in rows]
    versions = [" ".join(row["translation1"].values()) for row in rows]
    aligner, spent = load(preset), {size: np.zeros(2) for size in SOURCE_WORDS}
    seconds(aligner, abstracts[-1], versions[-1])  # loads the models
    for first in range(0, repeats * ABSTRACTS_APART, ABSTRACTS_APART):
        summary = first_words(versions[first:], 100)
        for size in SOURCE_WORDS:
            spent[size] += seconds(aligner, first_words(abstracts[first:], size), summary)
    for size, own in spent.items():
        check, claims = own / repeats
        print(f"{size:,} words: {check:.2f} CPU seconds for the check, {claims:.2f} for its claims")
    short, long = map(sum, spent.values())
    print(f"The long source takes {long / short:.2f}x the time.")


if __name__ == "__main__":
    app()
