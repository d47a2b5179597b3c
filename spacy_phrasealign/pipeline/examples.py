"""Prepare and score spaCy Examples, each of which holds a pair of texts in one Doc."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..aligners.blocks import Part, block_of
from ..corpora.counts import Counts, count_pair
from ..corpora.gold import GoldPair, split_texts
from ..corpora.metrics import compute_metrics
from ..networks.scoring.types import Block
from ..text.analysed import canonical_order
from ..text.limits import check_training_length
from .extensions import get_prediction

_HEADLINES = ("word_f", "phrase_f", "chunk_f", "alif", "relation_accuracy")


def of_pairs(examples: Iterable[Example]) -> list[Example]:
    """spaCy gives every component all Examples, also those that are meant for other pipes."""
    return [example for example in examples if split_texts(example.reference)]


def gold_texts(examples: Sequence[Example], spans_key: str) -> tuple[list[GoldPair], list[Doc]]:
    """The labels, and each pair's source and target in turn."""
    golds = [GoldPair.from_doc(example.reference, spans_key) for example in examples]
    return golds, [
        text.to_doc(example.reference.vocab, spans_key)
        for example, gold in zip(examples, golds, strict=True)
        for text in (gold.source, gold.target)
    ]


def training_items(
    aligner: Any, examples: Sequence[Example], make: Callable[[Block[Part], GoldPair], Any]
) -> list[Any]:
    """What `make` gives for each pair without an empty text. It is kept for later epochs."""
    known, examples = aligner._training_items, of_pairs(examples)
    new = [example for example in examples if example.reference not in known]
    golds, docs = gold_texts(new, aligner.analyzer.spans_key)
    texts = aligner.prepare(docs)
    for example, gold, *pair in zip(new, golds, texts[::2], texts[1::2], strict=True):
        sizes = [len(text.words) for text in pair]
        check_training_length(max(sizes))
        order = canonical_order(*pair)
        gold = gold.mirrored() if order.step < 0 else gold
        known[example.reference] = make(block_of(pair[order]), gold) if min(sizes) else None
    return [item for example in examples if (item := known[example.reference]) is not None]


def score_examples(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Each metric, averaged over the corpora. `align_score` is the mean of the F1 scores."""
    counts: dict[str, list[Counts]] = {}
    for example in of_pairs(examples):
        gold = GoldPair.from_doc(example.reference)
        counts.setdefault(gold.corpus, []).append(
            count_pair(get_prediction(example.predicted), gold)
        )
    per_corpus = {corpus: compute_metrics(rows) for corpus, rows in sorted(counts.items())}
    names = dict.fromkeys(name for metrics in per_corpus.values() for name in metrics)
    means = {name: fmean(m[name] for m in per_corpus.values() if name in m) for name in names}
    scores: dict[str, Any] = {
        f"align_{n}": means.get(n) for n in (*_HEADLINES, "dependency_f", *means)
    }
    headlines = [means[name] for name in _HEADLINES if name in means]
    scores["align_score"] = fmean(headlines or [0]) if counts else None
    return scores | {"align_per_corpus": per_corpus}
