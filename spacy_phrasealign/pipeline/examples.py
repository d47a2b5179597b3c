"""Prepare and score spaCy Examples, each of which holds a pair of texts in one Doc."""

from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from spacy.tokens import Doc
from spacy.training import Example

from ..alignment import Alignment
from ..corpora.gold import GoldPair
from ..evaluation.counts import Counts, count_pair
from ..evaluation.metrics import compute_metrics

_HEADLINES = ("word_f", "phrase_f", "chunk_f", "alif")
_PREDICTIONS: WeakKeyDictionary[Doc, Alignment] = WeakKeyDictionary()
_PREPARED: WeakKeyDictionary[Doc, dict[int, Any]] = WeakKeyDictionary()

Item = TypeVar("Item")


def once_for_each(
    examples: list[Example], key: int, prepare: Callable[[list[Example]], list[Item | None]]
) -> list[Item]:
    """Training sees an example once an epoch, and prepares it the first time. None is left out."""
    new = [example for example in examples if key not in _PREPARED.get(example.reference, ())]
    for example, item in zip(new, prepare(new), strict=True):
        _PREPARED.setdefault(example.reference, {})[key] = item
    return [item for eg in examples if (item := _PREPARED[eg.reference][key]) is not None]


def set_prediction(doc: Doc, alignment: Alignment) -> None:
    _PREDICTIONS[doc] = alignment


def score_examples(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Each metric, averaged over the corpora. `align_score` is the mean of the F1 scores."""
    counts: dict[str, list[Counts]] = {}
    for example in examples:
        gold = GoldPair.from_doc(example.reference)
        if example.predicted not in _PREDICTIONS:
            raise ValueError("This Example has not been through the aligner: use nlp.evaluate().")
        counts.setdefault(gold.corpus, []).append(count_pair(_PREDICTIONS[example.predicted], gold))
    per_corpus = {corpus: compute_metrics(rows) for corpus, rows in sorted(counts.items())}
    names = dict.fromkeys(name for metrics in per_corpus.values() for name in metrics)
    means = {name: fmean(m[name] for m in per_corpus.values() if name in m) for name in names}
    scores: dict[str, Any] = {
        f"align_{n}": means.get(n) for n in (*_HEADLINES, "dependency_f", *means)
    }
    scores["align_score"] = fmean([means[name] for name in _HEADLINES if name in means] or [0])
    return scores | {"align_per_corpus": per_corpus}
