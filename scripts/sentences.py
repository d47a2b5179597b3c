"""Train the network that decides whether one sentence is a version of another."""

import logging
import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy
import srsly
import torch
from spacy.util import minibatch
from torch.nn.functional import binary_cross_entropy_with_logits

from benchmarks.gold import versions
from benchmarks.gold.judged import read_etpc
from benchmarks.gold.parallel import NTREX_FILES
from benchmarks.gold.revision_metrics import parts_of
from benchmarks.gold.splits import read_splits
from benchmarks.gold.versions import Versions
from spacy_phrasealign.aligners.assembly import Assembly
from spacy_phrasealign.files import read_lines
from spacy_phrasealign.pipeline.batches import text_in
from spacy_phrasealign.pipeline.stages import assemble
from spacy_phrasealign.sentences.correspondence import compare, sentences_of

from .revised import Reviser, disordered, partly_rewritten
from .symmetric import SidesNetwork, mean_of_several

logger = logging.getLogger(__name__)

_CLAUSES = Path(__file__).parent.parent / "assets" / "clauses"
_WIDTH, _STEPS, _BATCH, _LEARN_RATE, _WEIGHT_DECAY = 64, 4000, 256, 1e-2, 0.1
# People drew the line in the essays alone, and there are few of those.
# A sentence that is rewritten beyond recognition, alone in its text, might as well be new.
_WEIGHTS = {"essays": 8.0, "partly": 0.4, "translations": 2.0, "passages": 2.0}
# Two sentences that are wrongly kept apart are still both shown. Wrongly joined, they hide a loss.
_COUPLE_WEIGHT = torch.tensor(0.6)


class Lesson(NamedTuple):
    corpus: str
    versions: Versions
    language: str | None = None  # the target's, if it is not English


class Table(NamedTuple):
    own: torch.Tensor
    shared: torch.Tensor
    labels: torch.Tensor
    weights: torch.Tensor


def train_sentences(corpora: Path, output: Path, cache: Path | None = None) -> None:
    """Train the network that decides which sentences correspond."""
    tables: list[Table] = []
    for preset, lessons in lessons_by_preset(corpora).items():
        logger.info("Aligning %d pairs of texts with the %s preset", len(lessons), preset)
        tables += filter(None, map(table_of, lessons, assemblies(preset, lessons, cache)))
    output.write_bytes(fit(tables).to_bytes("sentences"))


def lessons_by_preset(corpora: Path) -> dict[str, list[Lesson]]:
    """One network serves all presets, so it sees the links of each."""
    rng, english = random.Random(0), list(_english(corpora))
    return {
        "default": [*english, *_short_texts(corpora)],
        "fast": rng.sample(english, len(english) // 3),
        "pooled": rng.sample(english, len(english) // 6),
        "multilingual": [*_translations(corpora, rng), *rng.sample(english, len(english) // 20)],
    }


def _english(corpora: Path) -> Iterator[Lesson]:
    rng, abstracts = random.Random(0), versions.read_abstracts(corpora, "train")
    yield from (Lesson("essays", own) for own in versions.read_essays(corpora, "train"))
    for own in rng.sample(abstracts, 200):
        yield Lesson("abstracts", own)
        yield Lesson("partly", partly_rewritten(own, rng))
    news = [pair[:2] for pair in read_etpc(corpora / "etpc")["train"]]
    splits = [
        (whole, halves.replace(" <::::>", ""))
        for line in read_lines(corpora / "wikisplit/validation.tsv")[:600]
        for whole, halves in [line.split("\t")]
    ]
    for _ in range(30):
        chosen = rng.sample(news, 9) + rng.sample(splits, 3)
        yield Lesson("news", disordered([(a + " ", b + " ") for a, b in chosen], rng))
    for seed, path in enumerate(versions.contract_files(corpora, "train")):
        rows = srsly.read_jsonl(_CLAUSES / f"{path.parent.name}.jsonl")
        terms = [(row["old"], own["new"]) for row in rows for own in row["revisions"]]
        reviser = Reviser(versions.read_clauses(path), news[:600] + splits[:300] + terms, seed)
        yield from (Lesson("contracts", reviser.excerpt()) for _ in range(600))
        yield from (Lesson("tables", reviser.table()) for _ in range(200))


def _short_texts(corpora: Path) -> Iterator[Lesson]:
    """Brief sentences have few words to go by: free rewordings, and others in the same frame."""
    rng, pairs = random.Random(0), read_splits(corpora)[0]["edinburgh"]
    texts = ((" ".join(pair.source.words), " ".join(pair.target.words)) for pair in pairs)
    brief = [(old + "\n\n", new + "\n\n", True) for old, new in texts if len(old + new) < 260]
    for size in (1, 2, 2, 3) * 90:
        yield Lesson("passages", versions.of_slots(rng.sample(brief, size)))
    for path in versions.contract_files(corpora, "train"):
        reviser = Reviser(versions.read_clauses(path), [], 0)
        yield from (Lesson("frames", reviser.frame()) for _ in range(100))


def _translations(corpora: Path, rng: random.Random) -> Iterator[Lesson]:
    lines = {
        language: read_lines(corpora / "ntrex" / f"newstest2019-{name}.txt")
        for language, name in NTREX_FILES.items()
    }
    for language, start in zip(list(lines)[1:] * 15, range(0, 1080, 12), strict=True):
        own = (lines[code][start : start + 12] for code in ("en", language))
        couples = [(_ended(old, rng), _ended(new, rng)) for old, new in zip(*own, strict=True)]
        yield Lesson("translations", disordered(couples, rng), language)


def _ended(line: str, rng: random.Random) -> str:
    """Some lines run on into the next, so that translations too have splits and merges."""
    return line.rstrip(".。") + ", " if rng.random() < 0.15 else line + "\n\n"


def assemblies(preset: str, lessons: Sequence[Lesson], cache: Path | None) -> Iterator[Assembly]:
    nlp = spacy.blank("en")
    aligner: Any = nlp.add_pipe("phrase_aligner", config={"preset": preset})
    aligner.initialize(cache=cache)
    for batch in minibatch(lessons, 32):
        texts = (
            text_in(language, text, nlp)
            for lesson in batch
            for language, text in zip((None, lesson.language), lesson.versions.texts, strict=True)
        )
        docs = [nlp.make_doc(text) if isinstance(text, str) else text for text in texts]
        yield from assemble(docs, aligner.stages(None))


def table_of(lesson: Lesson, pair: Assembly) -> Table | None:
    (found, copied), gold = pair.links(), lesson.versions
    if not found:
        return None
    comparison = compare(pair.texts, found, {sentences_of(pair.texts, link) for link in copied})
    places = []
    for couple in comparison.couples:
        sides = zip(pair.draft.texts, pair.draft.reorder(*couple), gold[:2], strict=True)
        parts = (parts_of([text.span(text.sentences[n])], own) for text, n, own in sides)  # type: ignore[arg-type]
        places.append(frozenset(gold.couples.intersection(product(*parts))))
    strengths = [comparison.strength[couple] for couple in comparison.couples]
    strongest = {place: strength for strength, place in sorted(zip(strengths, places, strict=True))}
    # A part of several sentences may hold some that are new: only its closest couples are sure.
    known = [not p or s >= min(strongest[p], 0.3) for p, s in zip(places, strengths, strict=True)]
    if lesson.corpus == "essays":  # there, a sentence that moved often counts as a new one
        known = [
            k and (bool(p) or s < 0.6) for k, p, s in zip(known, places, strengths, strict=True)
        ]
    weights = np.array(known, np.float32) * _WEIGHTS.get(lesson.corpus, 1)
    labels = np.array(list(map(bool, places)), np.float32)
    return Table(*map(torch.from_numpy, (*comparison.features(), labels, weights)))


def fit(tables: Sequence[Table]) -> SidesNetwork:
    return mean_of_several(partial(_fit_one, Table(*map(torch.cat, zip(*tables, strict=True)))))


def _fit_one(table: Table) -> SidesNetwork:
    network = SidesNetwork(table.own[0].numel() + table.shared.shape[1], _WIDTH)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARN_RATE, _STEPS)
    for _ in range(_STEPS):
        rows = torch.multinomial(table.weights, _BATCH, replacement=True)
        scores = network(table.own[rows], table.shared[rows])
        optimizer.zero_grad()
        labels = table.labels[rows]
        binary_cross_entropy_with_logits(scores, labels, pos_weight=_COUPLE_WEIGHT).backward()
        optimizer.step()
        schedule.step()
    return network
