"""The check on translations that people have judged, for docs/results.md.

Usage: python benchmarks/translations.py CORPORA [SET...] [--count N] [--nli] [--bfloat16]

Beside it stand the two kinds of evidence that it joins, each by itself.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, NamedTuple

import typer
from gold.divergences import Translation, read_critical_errors, read_refresd
from gold.meaning_metrics import area_under_curve
from gold.rounding import round_products
from multilingual import load
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_phrasealign import Alignment
from spacy_phrasealign.networks.encoding.checker import CONTRADICTED, ENTAILED
from spacy_phrasealign.text.vocabs import vocab_for

SETS = ["refresd", "de", "cs", "ja", "zh"]
SURE_LINK = 0.9


class Outcome(NamedTuple):
    """`scores` are higher for a likelier difference."""

    same: bool
    scores: dict[str, float]
    listed: bool
    changed: bool
    placed: bool


def docs_of(aligner: Any, pair: Translation) -> tuple[Doc, Doc]:
    """In the corpus's tokens, where it has any. Chinese and Japanese lose their spaces again."""
    words = pair.other.split()
    is_spaced = [pair.language not in ("ja", "zh") or own.isascii() for own in words]
    spaces = [a and b for a, b in zip(is_spaced, [*is_spaced[1:], False], strict=True)]
    other = Doc(vocab_for(pair.language, aligner.vocab), words, spaces)
    english = (
        Doc(aligner.vocab, pair.english.split())
        if pair.votes
        else aligner.nlp.make_doc(pair.english)
    )
    return english, other


def unlinked_words(alignment: Alignment) -> int:
    """The content words without a sure link."""
    sure = [link.tokens for link in alignment.index.links if link.score >= SURE_LINK]
    return sum(
        len({*filter(text.is_content, text.words_in(text.extent))} - {own[side] for own in sure})
        for side, text in enumerate(alignment.texts)
    )


def is_placed(alignment: Alignment, pair: Translation) -> bool:
    """Whether the likeliest entry touches a word that two of three people marked."""
    entries = alignment.verdict.listed if alignment.verdict and pair.votes else []
    top = max(entries, key=lambda own: own.score, default=None)
    sides = zip((top.source, top.target), pair.votes, strict=True) if top else ()
    return any(votes[token.i] >= 2 for span, votes in sides for token in span or ())


def outcomes(aligner: Any, pairs: Sequence[Translation], nli: bool) -> Iterator[Outcome]:
    for batch in minibatch(pairs, 128):
        docs = [docs_of(aligner, pair) for pair in batch]
        answers = aligner.checker.both_ways([(old.text, new.text) for old, new in docs if nli])
        found = aligner.align_pairs(docs, annotate=False, check=True)
        for n, (pair, alignment) in enumerate(zip(batch, found, strict=True)):
            verdict = alignment.verdict
            scores = {
                "the judge": 1 - verdict.same_meaning,
                "unlinked words": unlinked_words(alignment),
            }
            if nli:
                scores["NLI entailment"] = 1 - answers[n, :, ENTAILED].min()
                scores["NLI contradiction"] = answers[n, :, CONTRADICTED].max()
            flags = bool(verdict.listed), bool(verdict.changes), is_placed(alignment, pair)
            yield Outcome(pair.same, scores, *flags)


def report(name: str, found: Sequence[Outcome]) -> None:
    right, wrong = ([own for own in found if own.same == same] for same in (True, False))
    print(f"{name}: {len(wrong)} of {len(found)} pairs differ")
    for system in found[0].scores:
        area = area_under_curve([own.scores[system] for own in found], [not o.same for o in found])
        print(f"  AUC of {system}: {100 * area:.1f}")
    shares = {
        "listed": [own.listed for own in wrong],
        "cleared": [not own.listed for own in right],
        "with a change": [own.changed for own in wrong],
        "with a false change": [own.changed for own in right],
        "placed": [own.placed for own in wrong if own.listed and name == "refresd"],
    }
    print("  " + ", ".join(f"{fmean(own):.1%} {n}" for n, own in shares.items() if own), flush=True)


def main(
    corpora: Path,
    sets: Annotated[list[str] | None, typer.Argument()] = None,
    count: Annotated[int | None, typer.Option(help="Only the first rows of each.")] = None,
    nli: Annotated[bool, typer.Option(help="Also the NLI model by itself.")] = False,
    bfloat16: bool = False,
) -> None:
    aligner = load()
    if bfloat16:
        round_products(aligner)
    for name in sets or SETS:
        is_wmt = name != "refresd"
        pairs = (
            read_critical_errors(corpora, name, "test") if is_wmt else read_refresd(corpora, "test")
        )
        report(name, list(outcomes(aligner, pairs[: count if is_wmt else None], nli)))


if __name__ == "__main__":
    typer.run(main)
