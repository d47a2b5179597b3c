"""The pairs that the relation head and the judge learn from, by corpus."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, islice
from pathlib import Path

from benchmarks.gold.judged import JudgedPair, Place, read_etpc, read_paws
from benchmarks.gold.revisions import read_plaba
from benchmarks.gold.splits import read_splits
from benchmarks.gold.versions import PLABA_SPLITS
from spacy_phrasealign.corpora.gold import GoldPair, GoldText

from .rewrites import Rewriter, framed
from .wordnet import WordNet

_REWORDINGS = 1500  # from each corpus without labels
_SHORT = (5, 18)  # words of a sentence that is rewritten


def read_lessons(corpora: Path, wordnet: Path) -> dict[str, list[JudgedPair]]:
    """A name that ends in "?" has labels that count only where the checker does not object."""
    rng, linked = random.Random(0), read_splits(corpora)[0]
    ists = [pair for name, pairs in linked.items() if name.startswith("ists") for pair in pairs]
    plain = [p for p in _plain_language(corpora / "plaba/data.json") if len(p.target) < 260]
    translated = [JudgedPair(_text(p.source), _text(p.target)) for p in linked["mtref"]]
    lessons = {
        "paws": read_paws(corpora / "paws/dev.tsv"),
        "etpc": read_etpc(corpora / "etpc")["train"],
        "ists": list(map(_with_chunk_types, ists)),
        "mtref": rng.sample(translated, _REWORDINGS),
        "plaba": rng.sample(plain, _REWORDINGS),
        "frames": list(islice(framed(rng), 1600)),
    }
    texts = [t for name in ("paws", "etpc", "ists") for p in lessons[name] for t in p[:2]]
    texts += [text for pair in plain for text in pair[:2]]
    own = [p.source for p in lessons["etpc"] + lessons["ists"]] + [p.target for p in plain]
    short = sorted({t for t in own if _SHORT[0] <= len(t.split()) <= _SHORT[1] and t[0].isalpha()})
    rewriter = Rewriter(WordNet.read(wordnet), short, texts, seed=0)
    reworded = [pair for pair in lessons["frames"] if pair.same]
    makers: dict[str, tuple[int, Callable[[], JudgedPair | None]]] = {
        "synonyms?": (2200, partial(rewriter.by_wordnet, "synonyms")),
        "near?": (400, partial(rewriter.by_wordnet, "near")),
        "opposites?": (900, partial(rewriter.by_wordnet, "opposites")),
        "siblings?": (1800, partial(rewriter.by_wordnet, "siblings")),
        "parents?": (300, partial(rewriter.by_wordnet, "parents")),
        "listed synonyms?": (200, partial(rewriter.by_list, True)),
        "listed contrasts?": (500, partial(rewriter.by_list, False)),
        "same class?": (450, partial(rewriter.by_class, True)),
        "other class": (900, partial(rewriter.by_class, False)),
        "renamed": (300, rewriter.renamed),
        "negated": (200, rewriter.negated),
        "denied opposite?": (150, rewriter.denied_opposite),
        "shortened": (400, rewriter.shortened),
        "hedged": (300, rewriter.hedged),
        "contracted": (400, rewriter.contracted),
        "amid a rewording": (1500, partial(rewriter.amid, reworded)),
        "other circumstance?": (900, rewriter.other_circumstance),
    }
    return lessons | {name: rewriter.take(*maker) for name, maker in makers.items()}


def _plain_language(path: Path) -> Iterator[JudgedPair]:
    for abstract in read_plaba(path)[PLABA_SPLITS["train"]]:
        yield from (JudgedPair(*pair) for pair in zip(*abstract, strict=True) if pair[1])


def _text(text: GoldText) -> str:
    return " ".join(text.words)


def _with_chunk_types(pair: GoldPair) -> JudgedPair:
    old, new = ([0, *accumulate(len(w) + 1 for w in t.words)] for t in (pair.source, pair.target))
    places = [
        Place(((old[a], old[b] - 1), (new[c], new[d] - 1)), relation == "paraphrase")
        for (a, b), (c, d), relation, _ in pair.phrases
    ]
    return JudgedPair(_text(pair.source), _text(pair.target), None, tuple(places))
