"""The factories, and the functions that a config can name.

spaCy imports this with every pipeline, so imports come late.
"""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model, Optimizer

from ..aligners.decoding.decoders import Decoder, ThresholdDecoder, TreeDecoder

_SHARED = {
    "parser": "bundled",
    "threshold": None,
    "spans_key": "phrases",
    "checker": None,
    "int8": False,
    "model": None,
    "scorer": {"@scorers": "spacy-phrasealign.alignment_scorer.v1"},
}


@Language.factory(
    "phrase_aligner",
    assigns=["doc.spans"],
    default_config={"preset": "default", "unary_chains": False, "decoder": None} | _SHARED,
    default_score_weights={
        "align_score": 1.0,
        "align_word_f": 0.0,
        "align_phrase_f": 0.0,
        "align_chunk_f": 0.0,
        "align_relation_accuracy": 0.0,
        "align_per_corpus": None,
    },
)
def make_phrase_aligner(
    nlp: Language,
    name: str,
    preset: str,
    parser: str,
    threshold: float | None,
    spans_key: str,
    unary_chains: bool,
    model: Model | None,
    decoder: Callable | None,
    scorer: Callable | None,
    checker: str | None = None,
    int8: bool = False,
) -> Any:
    from .phrase_aligner import PhraseAligner

    return PhraseAligner(
        nlp, name, preset=preset, parser=parser, threshold=threshold, spans_key=spans_key,
        unary_chains=unary_chains, model=model, decoder=decoder, scorer=scorer, checker=checker,
        int8=int8,
    )  # fmt: skip


@Language.factory(
    "joint_aligner",
    requires=["token.dep", "token.head"],  # unless `arcs` is off
    assigns=["doc.spans"],
    default_config={"arcs": True, "max_length": 4, "candidates": 3, "time_limit": 5.0} | _SHARED,
    default_score_weights={
        "align_word_f": 1.0,
        "align_dependency_f": 0.0,
        "align_per_corpus": None,
    },
)
def make_joint_aligner(
    nlp: Language,
    name: str,
    arcs: bool,
    max_length: int,
    candidates: int | None,
    time_limit: float,
    parser: str,
    threshold: float | None,
    spans_key: str,
    model: Model | None,
    scorer: Callable | None,
    checker: str | None = None,
    int8: bool = False,
) -> Any:
    from .joint_aligner import JointAligner

    return JointAligner(
        nlp, name, arcs=arcs, max_length=max_length, candidates=candidates, time_limit=time_limit,
        parser=parser, threshold=threshold, spans_key=spans_key, model=model, scorer=scorer,
        checker=checker, int8=int8,
    )  # fmt: skip


@registry.misc("spacy-phrasealign.cted_decoder.v1")
def make_cted_decoder(postprocess: bool = True, complete: bool = False) -> Decoder:
    return TreeDecoder(postprocess, complete)


@registry.misc("spacy-phrasealign.networkx_decoder.v1")
def make_networkx_decoder(postprocess: bool = True, complete: bool = False) -> Decoder:
    return TreeDecoder(postprocess, complete, reference=True)


@registry.misc("spacy-phrasealign.threshold_decoder.v1")
def make_threshold_decoder() -> Decoder:
    return ThresholdDecoder()


@registry.scorers("spacy-phrasealign.alignment_scorer.v1")
def make_alignment_scorer() -> Callable:
    from .examples import score_examples

    return score_examples


@registry.optimizers("spacy-phrasealign.Muon.v1")
def make_muon(learn_rate: Any, L2: float = 0.0) -> Optimizer:
    from ..networks.scoring.muon import Muon

    return Muon(learn_rate, L2=L2, beta2=0.98, grad_clip=0.0, use_averages=False)


@registry.optimizers("spacy-phrasealign.AdamW.v1")
def make_adamw(learn_rate: Any, L2: float = 0.01, grad_clip: float = 1.0) -> Optimizer:
    from ..networks.scoring.recipe import AdamW

    return AdamW(learn_rate, L2=L2, grad_clip=grad_clip, use_averages=False)


@registry.schedules("spacy-phrasealign.squared_warmup.v1")
def make_squared_warmup(rate: float, steps: int) -> Iterable[float]:
    from ..networks.scoring.recipe import squared_warmup

    return squared_warmup(rate, steps)
