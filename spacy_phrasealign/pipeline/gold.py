"""Run an aligner over labelled pairs, on their own tokens, and count for the metrics."""

from collections.abc import Iterable, Iterator, Sequence

from spacy.tokens import Doc

from ..alignment import Alignment
from ..corpora.counts import Counts, chunks_from_links, count_pair
from ..corpora.gold import GoldPair, Link
from .base import Aligner
from .batches import in_own_pipelines


def gold_docs(aligner: Aligner, pairs: Iterable[GoldPair]) -> Iterator[tuple[Doc, Doc]]:
    """Each pair's two Docs, run through the aligner's pipeline."""
    key = aligner.analyzer.spans_key
    texts = (text for pair in pairs for text in (pair.source, pair.target))
    docs = in_own_pipelines(aligner.nlp, (text.to_doc(aligner.vocab, key) for text in texts))
    return zip(docs, docs, strict=True)


def count_aligner(
    aligner: Aligner, pairs: Sequence[GoldPair], threshold: float | None = None
) -> list[Counts]:
    aligned = aligner.align_pairs(gold_docs(aligner, pairs), threshold=threshold, annotate=False)
    return list(map(count_pair, aligned, pairs))


def count_links(
    aligner: Aligner, pairs: Sequence[GoldPair], predictions: Iterable[Iterable[Link]]
) -> list[Counts]:
    """Count another aligner's links. `aligner` supplies the trees for the phrase metrics."""
    rows = []
    for docs, gold, links in zip(gold_docs(aligner, pairs), pairs, predictions, strict=True):
        alignment = Alignment.from_links(*docs, links, spans_key=aligner.analyzer.spans_key)
        if gold.kind == "chunks":
            alignment = chunks_from_links(alignment, gold)
        counts = count_pair(alignment, gold)
        # Bare links have neither scores nor relations.
        rows.append({k: v for k, v in counts.items() if k != "relation" and "_bins" not in k})
    return rows
