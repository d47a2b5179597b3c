"""The pairs that the judge and the relation head learn from, by corpus."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, combinations, islice
from pathlib import Path

import srsly

from benchmarks.gold.changes import (
    NOWHERE,
    placed,
    read_essay_changes,
    read_intentions,
    read_terms,
    read_vitaminc,
)
from benchmarks.gold.judged import JudgedPair, Place, read_etpc, read_paws
from benchmarks.gold.revisions import read_plaba
from benchmarks.gold.splits import read_splits
from benchmarks.gold.versions import PLABA_SPLITS
from spacy_phrasealign.corpora.gold import GoldPair, GoldText

from .rewrites import Rewriter, framed
from .wordnet import WordNet

Lessons = dict[str, list[JudgedPair]]

DEV = "-dev"  # ends the names of what is held out
UNCONFIRMED = "-unsure"  # ends the names of labels that count only where the judge does not object
UNLABELLED = ("mtref", "plaba", "mrpc")
REAL_DEV = ("github-dev", "arxivedits-dev", "essays-dev")
# How often the judge sees each pair in an epoch.
JUDGE_SHARES = {
    "clauses": 1, "contracts": 1, "papers": 1, "everyday": 1, "crossed": 0.5,
    "denied": 0.5, "arxivedits": 1.5, "essays": 1, "vitaminc": 1, "paws": 0.7, "etpc": 1,
    "ists": 0.7, "frames": 0.4, "other-class": 0.3, "renamed": 0.4, "negated": 0.3,
    "shortened": 0.3, "hedged": 0.3, "contracted": 0.3, "amid": 0.3,
}  # fmt: skip

_ASSETS = Path(__file__).parents[1] / "assets"
_REWORDINGS = 1500  # from each corpus without labels
_SHORT = (5, 18)  # words of a sentence that is rewritten
# ArgRewrite calls some additions a matter of wording. A reviewer would not.
_MAX_HARMLESS_GROWTH = 4


def read_lessons(corpora: Path, wordnet: Path) -> Lessons:
    rng, linked = random.Random(0), read_splits(corpora)[0]
    ists = [pair for name, pairs in linked.items() if name.startswith("ists") for pair in pairs]
    plain = [p for p in _plain_language(corpora / "plaba/data.json") if len(p.target) < 260]
    translated = [JudgedPair(_text(p.source), _text(p.target)) for p in linked["mtref"]]
    news = read_etpc(corpora / "etpc")["train"]
    lessons = {
        "paws": read_paws(corpora / "paws/dev.tsv"),
        "etpc": [pair for pair in news if pair.places],
        "mrpc": [pair for pair in news if not pair.places][:_REWORDINGS],
        "ists": list(map(_with_chunk_types, ists)),
        "mtref": rng.sample(translated, _REWORDINGS),
        "plaba": rng.sample(plain, _REWORDINGS),
        "frames": list(islice(framed(rng), 1600)),
        "vitaminc": rng.sample([p for p in read_vitaminc(corpora) if len(p.target) < 200], 1500),
        "essays": list(filter(_is_credible, read_essay_changes(corpora))),
        "arxivedits": list(read_intentions(corpora / "arxivedits/train.json")),
        f"arxivedits{DEV}": list(read_intentions(corpora / "arxivedits/dev.json")),
    }
    for name, share in {"paws": 0.06, "etpc": 0.12, "ists": 0.1, "essays": 0.25}.items():
        _hold_out(lessons, name, share)
    return lessons | _made(lessons, WordNet.read(wordnet), plain) | _written(corpora)


def _hold_out(lessons: Lessons, name: str, share: float) -> None:
    """By the old sentence, so that all its revisions stay together."""
    pairs, lessons[name], lessons[name + DEV] = lessons[name], [], []
    for pair in pairs:
        lessons[name + DEV * (random.Random(pair.source).random() < share)].append(pair)


def _written(corpora: Path) -> Lessons:
    """The model-labelled revisions in assets/, and pairs that are made of them."""
    lessons: Lessons = {}
    for path in sorted([*_ASSETS.glob("clauses/*.jsonl"), *_ASSETS.glob("sentences/*.jsonl")]):
        name = "clauses" if path.parent.name == "clauses" else path.stem
        lessons.setdefault(name, []).extend(
            placed(row["old"], own["new"], own["at"])
            for row in srsly.read_jsonl(path)
            for own in row["revisions"]
        )
    names, rng = list(lessons), random.Random(0)
    for name in names:
        _hold_out(lessons, name, 0.07)
    lessons[f"github{DEV}"] = read_terms(corpora, "dev")
    every = [pair for name in names for pair in lessons[name]]
    crossed, denied = list(_crossed(every)), [own for p in every if (own := _denied(p, rng))]
    return lessons | {"crossed": rng.sample(crossed, 3000), "denied": rng.sample(denied, 700)}


def _crossed(pairs: Sequence[JudgedPair]) -> Iterator[JudgedPair]:
    """A harmless revision against another of its sentence: each edit then stands among more."""
    revisions: dict[str, list[JudgedPair]] = {}
    for pair in pairs:
        revisions.setdefault(pair.source, []).append(pair)
    for couple in (couple for own in revisions.values() for couple in combinations(own, 2)):
        first, second = sorted(couple, key=lambda pair: not pair.same)
        lost, gained = ([place.characters[side] for place in second.places] for side in (0, 1))
        olds = [second.source[slice(*own)] for own in lost]
        if first.same and all(first.target.count(old) == 1 for old in olds if old):
            at = [[old, second.target[slice(*new)]] for old, new in zip(olds, gained, strict=True)]
            yield placed(first.target, second.target, at)


def _denied(pair: JudgedPair, rng: random.Random) -> JudgedPair | None:
    """A harmless revision that also loses a negation, or gains one."""
    text = pair.target
    found = list(re.finditer(r"\b(?:not|never) |\b(?:may|shall|will|must|is|are) (?!no)", text))
    if not (pair.same and found):
        return None
    start, end = (match := rng.choice(found)).span()
    if match[0].startswith("n"):
        return JudgedPair(pair.source, text[:start] + text[end:], False)
    place = Place((NOWHERE, (end, end + 3)), False)
    return JudgedPair(pair.source, f"{text[:end]}not {text[end:]}", False, (place,), True)


def _made(lessons: Lessons, wordnet: WordNet, plain: Sequence[JudgedPair]) -> Lessons:
    texts = [t for name in ("paws", "etpc", "ists") for p in lessons[name] for t in p[:2]]
    texts += [text for pair in plain for text in pair[:2]]
    own = [p.source for p in lessons["etpc"] + lessons["ists"]] + [p.target for p in plain]
    short = sorted({t for t in own if _SHORT[0] <= len(t.split()) <= _SHORT[1] and t[0].isalpha()})
    rewriter = Rewriter(wordnet, short, texts, seed=0)
    reworded = [pair for pair in lessons["frames"] if pair.same]
    makers: dict[str, tuple[int, Callable[[], JudgedPair | None]]] = {
        f"synonyms{UNCONFIRMED}": (2200, partial(rewriter.by_wordnet, "synonyms")),
        f"opposites{UNCONFIRMED}": (900, partial(rewriter.by_wordnet, "opposites")),
        f"siblings{UNCONFIRMED}": (1800, partial(rewriter.by_wordnet, "siblings")),
        f"parents{UNCONFIRMED}": (300, partial(rewriter.by_wordnet, "parents")),
        f"listed-synonyms{UNCONFIRMED}": (200, partial(rewriter.by_list, True)),
        f"listed-contrasts{UNCONFIRMED}": (500, partial(rewriter.by_list, False)),
        f"same-class{UNCONFIRMED}": (450, partial(rewriter.by_class, True)),
        f"denied-opposite{UNCONFIRMED}": (150, rewriter.denied_opposite),
        f"other-circumstance{UNCONFIRMED}": (900, rewriter.other_circumstance),
        "other-class": (900, partial(rewriter.by_class, False)),
        "renamed": (300, rewriter.renamed),
        "negated": (200, rewriter.negated),
        "shortened": (400, rewriter.shortened),
        "hedged": (300, rewriter.hedged),
        "contracted": (400, rewriter.contracted),
        "amid": (1500, partial(rewriter.amid, reworded)),
    }
    return {name: rewriter.take(*maker) for name, maker in makers.items()}


def _is_credible(pair: JudgedPair) -> bool:
    growth = abs(len(pair.source.split()) - len(pair.target.split()))
    return not pair.same or growth <= _MAX_HARMLESS_GROWTH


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
