"""The paper's protocol: train each model with several seeds, tune lambda on dev, score on test."""

import hashlib
import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np
import spacy
import srsly
from spacy.language import Language

from spacy_phrasealign.aligners.blocks import block_of
from spacy_phrasealign.aligners.decoding.decoders import Decoder, ThresholdDecoder, TreeDecoder
from spacy_phrasealign.aligners.phrase.decode import preferences
from spacy_phrasealign.aligners.phrase.model import Thresholds
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.corpora.gold import GoldPair
from spacy_phrasealign.corpora.phrases import Pair, alif, alif_counts, annotations, with_nulls
from spacy_phrasealign.files import replacing
from spacy_phrasealign.pipeline.gold import gold_docs
from spacy_phrasealign.pipeline.phrase_aligner import PhraseAligner
from spacy_phrasealign.text.analysed import canonical_order

from .ablations import PROBES, rival_counts
from .agreement import violation_counts
from .resumable import CHECKPOINT, train

logger = logging.getLogger(__name__)

MAIN = "cted+post"  # the paper's whole method
DECODERS: dict[str, Decoder] = {
    "threshold": ThresholdDecoder(),
    "cted": TreeDecoder(postprocess=False),
    MAIN: TreeDecoder(),
}
COMPLETED = "cted+post+completion"  # the default preset's own decoder
# With CTED, lambda is (1 + threshold) / 2; for thresholding it is the threshold itself.
THRESHOLDS = tuple(round(0.05 * step, 2) for step in range(20))
_PATHS = {"train": "train", "dev": "valid"}
MODEL = "components.phrase_aligner.model"
RATE, WARM_UP = (f"training.optimizer.learn_rate.{name}" for name in ("rate", "steps"))
_NAMES = {"pooling": "FineTunedPooling", "cls": "ClsContext", "simmatrix": "SimMatrix"}
PAPER_MODELS = {n: {f"{MODEL}.@architectures": f"spacy-phrasealign.{_NAMES[n]}.v1"} for n in _NAMES}


def grid_values(text: str) -> list[float]:
    """Rounded, or a run gets another name: `spacy project` hands 3e-5 on with a stray digit."""
    return [float(f"{float(value):.12g}") for value in text.split(",")]


@dataclass
class Experiment:
    corpus: Path
    output: Path
    cache: Path | None = None
    gpu_id: int = -1
    overrides: Mapping[str, Any] = field(default_factory=dict)

    def run_trained(
        self, name: str, config: Path, seeds: int, grid: Mapping[str, Sequence[Any]]
    ) -> None:
        """Choose among the grid's settings with the first seed, then train the other seeds."""
        settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        tried = [(own, _best_dev_alif(self._trained(name, config, 0, own))) for own in settings]
        best, _ = max(tried, key=lambda own: own[1])
        runs = [self._trained(name, config, seed, best) for seed in range(seeds)]
        srsly.write_json(self.output / f"{name}.json", {"name": name, "runs": runs, "grid": tried})

    def run_untrained(self, name: str, config: Mapping[str, Any], base: str | None = None) -> None:
        nlp = spacy.blank("en") if base is None else spacy.blank("en", vocab=spacy.load(base).vocab)
        aligner = nlp.add_pipe("phrase_aligner", config=dict(config))
        self.output.mkdir(parents=True, exist_ok=True)
        srsly.write_json(
            self.output / f"{name}.json", {"name": name, "runs": [self._score(aligner)]}
        )

    def _trained(self, name: str, config: Path, seed: int, setting: dict[str, Any]) -> Any:
        """One run. Its folder is named for its config and data, so it can be taken up again."""
        overrides = {**self.overrides, **setting, "system.seed": seed}
        inputs = [path.read_bytes() for path in (config, *sorted(self.corpus.glob("*.spacy")))]
        folder = (
            self.output
            / "runs"
            / f"{name}-seed{seed}-{_digest(*inputs, sorted(overrides.items()))}"
        )
        overrides |= {f"paths.{k}": str(self.corpus / f"{v}.spacy") for k, v in _PATHS.items()}
        overrides["paths.cache"] = self.cache and str(self.cache)
        if not (folder / "scores.json").exists():
            train(config, folder, use_gpu=self.gpu_id, overrides=overrides)
            aligner = spacy.load(folder / "model-best").get_pipe("phrase_aligner")
            scores = self._score(aligner) | {"setting": setting, "folder": folder.name}
            with replacing(folder / "scores.json") as path:
                srsly.write_json(path, scores)
            if seed:  # only the first seed is packaged
                shutil.rmtree(folder / "model-best")
        (folder / CHECKPOINT).unlink(missing_ok=True)
        return srsly.read_json(folder / "scores.json")

    def _score(self, aligner: Any) -> dict[str, Any]:
        aligner.initialize(cache=self.cache)
        splits = [read_pairs(self.corpus / f"{name}.spacy") for name in ("dev", "test")]
        dev, test = (Scored(aligner, pairs) for pairs in splits)
        own = {} if aligner.decoder in DECODERS.values() else {COMPLETED: aligner.decoder}
        result = {name: _tuned(dev, test, decoder) for name, decoder in (DECODERS | own).items()}
        found = test.decode(DECODERS[MAIN], result[MAIN]["threshold"])
        for name, count in (("violations", violation_counts), ("rivals", rival_counts)):
            result[MAIN][name] = np.sum(list(map(count, found, test.pairs)), 0).tolist()
        network = aligner.model.network
        for name, probe in PROBES.items() if getattr(network, "simmatrix", None) else ():
            with probe(network):
                result[name] = _tuned(dev.again(), test.again(), DECODERS[MAIN])
        for name, scores in result.items():
            logger.info("%s at %.2f: %s", name, scores["threshold"], scores["test"])
        return result


def _tuned(dev: "Scored", test: "Scored", decoder: Decoder) -> dict[str, Any]:
    curve = [alif(dev.counts(dev.decode(decoder, t)).sum(0)) for t in THRESHOLDS]
    threshold = THRESHOLDS[int(np.argmax([point["alif"] for point in curve]))]
    counts = test.counts(test.decode(decoder, threshold))
    return {
        "dev_curve": curve,
        "threshold": threshold,
        "test": alif(counts.sum(0)),
        "test_counts": counts.tolist(),
    }


def tuned_pipeline(results: Path, name: str) -> Language:
    """The first run of a trained system, with the threshold that was best on the dev pairs."""
    stored: Any = srsly.read_json(results / f"{name}.json")
    run = stored["runs"][0]
    nlp = spacy.load(results / "runs" / run["folder"] / "model-best")
    aligner: Any = nlp.get_pipe("phrase_aligner")
    aligner.model.trained_thresholds = Thresholds(*[run[MAIN]["threshold"]] * 2)
    return nlp


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def _best_dev_alif(result: Mapping[str, Any]) -> float:
    return max(point["alif"] for point in result[MAIN]["dev_curve"])


class Scored:
    """Pairs that are scored once, to be decoded in many ways."""

    def __init__(self, aligner: PhraseAligner, pairs: Sequence[GoldPair]):
        self.pairs = pairs
        self.references = [annotations(pair) for pair in pairs]
        texts = [aligner.prepare(docs) for docs in gold_docs(aligner, pairs)]
        self.nodes = [[[node[:2] for node in text.nodes] for text in pair] for pair in texts]
        self.orders = [canonical_order(*pair) for pair in texts]
        self.blocks = [block_of(p[order]) for p, order in zip(texts, self.orders, strict=True)]
        self.model = aligner.model
        self.again()

    def again(self) -> Self:
        """With the model as it is now."""
        self.scores = self.model.predict(self.blocks)
        return self

    def decode(self, decoder: Decoder, threshold: float) -> list[list[Pair]]:
        found = []
        for (source, target), scores, (left, right), order in zip(
            self.blocks, self.scores, self.nodes, self.orders, strict=True
        ):
            pairs = decoder(
                source.tree, target.tree, preferences(scores, threshold), threshold
            ).pairs
            found.append([(left[u], right[v]) for u, v in pairs[:, order].tolist()])
        return found

    def counts(self, found: Sequence[Sequence[Pair]]) -> np.ndarray:
        rows = zip(found, self.nodes, self.references, self.pairs, strict=True)
        return np.array(
            [alif_counts(with_nulls(own, *nodes), refs, gold) for own, nodes, refs, gold in rows]
        )
