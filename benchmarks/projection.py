"""How well labels are carried, for docs/results.md.

Usage: python benchmarks/projection.py entities CORPORA [--system simalign] [--split dev]
       python benchmarks/projection.py derived CORPORA [--preset multilingual]
       python benchmarks/projection.py pieces CORPORA [--split dev]
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import spacy
import typer
from gold.parallel import XL_WA_LANGUAGES, read_xl_wa
from gold.splits import read_splits
from peers import MULTILINGUAL_BERT, load_simalign
from spacy.tokens import Doc, Span

from spacy_phrasealign import Alignment
from spacy_phrasealign.bulk.carrying import counterparts
from spacy_phrasealign.corpora.gold import GoldPair
from spacy_phrasealign.formats.labelled.conll import read_conll
from spacy_phrasealign.formats.labelled.docbin import doc_of
from spacy_phrasealign.pipeline.gold import gold_docs
from spacy_phrasealign.text.ranges import runs_of
from spacy_phrasealign.text.vocabs import vocab_for

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
SPLITS = {"dev": slice(-500), "test": slice(-500, None)}
PARSERS = {"en": "en_core_web_sm", "de": "de_core_news_sm"}
PARSERS |= {"es": "es_core_news_md", "it": "it_core_news_md"}
MAX_WORDS = 6

Labels = set[tuple[int, int, str]]


def load(preset: str, cache: Path | None) -> Any:
    aligner = spacy.blank("en").add_pipe("phrase_aligner", config={"preset": preset})
    aligner.initialize(cache=cache)
    return aligner


def hull(links: Iterable[tuple[int, int]], start: int, end: int) -> tuple[int, int] | None:
    partners = [j for i, j in links if start <= i < end]
    return (min(partners), max(partners) + 1) if partners else None


def by_hull(links: Sequence[tuple[int, int]], labels: Labels) -> Labels:
    return {(*own, name) for start, end, name in labels if (own := hull(links, start, end))}


def by_projection(alignment: Alignment, labels: Labels) -> Labels:
    pairs = alignment.project_spans(Span(alignment.source, *own) for own in sorted(labels))
    return {(p.target.start, p.target.end, p.target.label_) for p in pairs if p}


def by_command(alignment: Alignment, labels: Labels) -> Labels:
    """Each piece counts as a span."""
    spans = [Span(alignment.source, *own) for own in sorted(labels)]
    found = zip(spans, counterparts(alignment, spans), strict=True)
    return {(*piece, span.label_) for span, own in found if own for piece in own.pieces}


def read_entities(
    corpora: Path, language: str, split: str, trees: str
) -> Iterator[tuple[Doc, Labels]]:
    """`trees` is "bundled", "dependencies" or "none"."""
    nlp = spacy.load(PARSERS[language], exclude=["ner"]) if trees == "dependencies" else None
    vocab = nlp.vocab if nlp else vocab_for(language, spacy.blank("en").vocab)
    path = corpora / "europarl-ner" / f"{language}-europarl.test.conll02"
    for record in list(read_conll(path, None))[SPLITS[split]]:
        doc = doc_of(record, vocab)
        if trees == "none":
            doc.spans["phrases"] = []
        if nlp:
            for token in doc:
                token.is_sent_start = token.i == 0
            doc = nlp(doc)
        spans = (doc.char_span(*label[:3]) for label in record.labels)
        yield doc, {(span.start, span.end, span.label_) for span in spans if span}


@app.command()
def entities(
    corpora: Path,
    system: str = "ours",
    split: str = "test",
    trees: str = "bundled",
    cache: Path | None = None,
) -> None:
    """Span F1 on Europarl, from English."""
    peer = load_simalign(model=MULTILINGUAL_BERT) if system == "simalign" else None
    aligner = load("multilingual", cache)
    sources, labels = zip(*read_entities(corpora, "en", split, trees), strict=True)
    for language in ("de", "es", "it"):
        targets, gold = zip(*read_entities(corpora, language, split, trees), strict=True)
        # A sentence without labels has nothing to carry. Its target's labels are still missed.
        cases = [case for case in zip(sources, targets, labels, gold, strict=True) if case[2]]
        if peer:
            links = [peer([t.text for t in old], [t.text for t in new]) for old, new, *_ in cases]
            found = {}
        else:
            aligned = list(aligner.align_pairs(case[:2] for case in cases))
            links = [alignment.links for alignment in aligned]
            ways = {"project_spans": by_projection, "phrasealign project": by_command}
            found = {
                name: list(map(way, aligned, (c[2] for c in cases))) for name, way in ways.items()
            }
        found["the hull of the links"] = list(map(by_hull, links, (case[2] for case in cases)))
        for name, own in found.items():
            right = sum(len(spans & case[3]) for spans, case in zip(own, cases, strict=True))
            total = sum(map(len, own)) + sum(map(len, gold))
            print(f"{language}, {name}: span F1 {200 * right / total:.1f}", flush=True)


def derived_spans(pair: GoldPair) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Short spans between linked content words, whose gold links keep to one other stretch."""
    words, linked = pair.source.words, {i for i, _ in pair.links}
    edges = [i for i in sorted(linked) if len(words[i]) > 3 or words[i].isdecimal()]
    for start, last in ((a, b) for a in edges for b in edges if 0 <= b - a < MAX_WORDS):
        first, end = hull(pair.links, start, last + 1) or (0, 0)
        if all(start <= i <= last for i, j in pair.links if first <= j < end):
            yield (start, last + 1), (first, end)


@app.command()
def derived(
    corpora: Path, preset: str = "default", split: str = "test", cache: Path | None = None
) -> None:
    """The share of spans, derived from gold links, that `project` carries exactly."""
    aligner, splits = load(preset, cache), read_splits(corpora)[1 + (split == "test")]
    sets = {name: splits[name] for name in ("mtref", "edinburgh")}
    if preset == "multilingual":
        sets = {
            "XL-WA": [p for x in XL_WA_LANGUAGES for p in read_xl_wa(corpora / "xl-wa", x, split)]
        }
    for name, pairs in sets.items():
        right = hulls = total = 0
        for alignment, pair in zip(
            aligner.align_pairs(gold_docs(aligner, pairs)), pairs, strict=True
        ):
            for (start, end), gold in derived_spans(pair):
                found = alignment.project(alignment.source[start:end])
                right += bool(found) and (found.target.start, found.target.end) == gold
                hulls, total = hulls + (hull(alignment.links, start, end) == gold), total + 1
        print(f"{name}, {total} spans: project {right / total:.1%}, hull {hulls / total:.1%}")


def gold_pieces(pair: GoldPair, start: int, end: int) -> list[tuple[int, int]]:
    """The runs of a span's partners between other linked words. None if they share a partner."""
    own, others = ({j for i, j in pair.links if (start <= i < end) == x} for x in (True, False))
    runs = runs_of(sorted(own), lambda run, word: others.isdisjoint(range(run[-1], word)))
    return [] if own & others else [(run[0], run[-1] + 1) for run in runs]


@app.command()
def pieces(corpora: Path, language: str = "nl", split: str = "test") -> None:
    """Spans of one or two linked words in XL-WA, by how many pieces their gold links give."""
    aligner, pairs = load("multilingual", None), read_xl_wa(corpora / "xl-wa", language, split)
    totals, right = Counter[int](), Counter[int]()
    for alignment, pair in zip(aligner.align_pairs(gold_docs(aligner, pairs)), pairs, strict=True):
        linked = {i for i, _ in pair.links if alignment.source[i].is_alpha}
        starts = filter(alignment.texts[0].is_content, linked)
        for start, end in ((a, a + n) for a in starts for n in (1, 2) if a + n - 1 in linked):
            gold = gold_pieces(pair, start, end)
            (found,) = counterparts(alignment, [alignment.source[start:end]])
            totals[len(gold)] += 1
            right[len(gold)] += bool(found) and sorted(found.pieces) == gold
    for count in (1, 2):
        print(f"{count} piece(s): {right[count] / totals[count]:.1%} of {totals[count]} are exact")


if __name__ == "__main__":
    app()
