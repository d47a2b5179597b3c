"""The frozen encoder that parser and aligner share: one pass for each Doc."""

import os
from collections.abc import Container, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import torch
from spacy.tokens import Doc

from ...devices import current_device
from ...errors import ModelError
from ...text.words import Segment, Words
from .backbone import Backbone
from .bert import Bert
from .cache import once_each
from .int8 import Int8Bert
from .low_rank import LowRankChange
from .transformer import LOCK, AnyTransformer, Runner, encode_segments

# Beside the Docs and not in them, so that vectors are freed with a Doc and never stored.
# Keyed by encoder, so that all components of a pipeline share a pass.
_ENCODED: WeakKeyDictionary[Doc, dict[str, dict[tuple[int, Segment], torch.Tensor]]] = (
    WeakKeyDictionary()
)

Request = tuple[Doc, Words, Sequence[int]]  # some segments of a Doc, by their numbers


class Encoder:
    """Gives each word a vector from each of some layers of a frozen transformer.

    name: a Hugging Face model or a folder.
    layers: the hidden states to keep; 0 is the embeddings, -1 the last. None above is loaded.
    expected: the fingerprint that the weights must have. If it is None, any will do.
    cache: an SQLite file that keeps activations between runs, for training.
    """

    int8 = False  # whether to round for speed, where no upstream pipe has done the work
    change: LowRankChange | None = None  # comes with a scorer's weights
    _derived: tuple[tuple[Any, ...], Runner] | None = None  # with what it holds for

    def __init__(
        self,
        name: str,
        layers: Sequence[int],
        expected: str | None = None,
        cache: Path | None = None,
    ):
        self.name, self.layers, self.cache = name, tuple(layers), cache
        self.backbone = Backbone(name, None if -1 in layers else max(layers), expected)

    @property
    def description(self) -> dict[str, Any]:
        """What a head that is trained on this encoder records about it."""
        if self.backbone.expected is None:
            self.backbone.runner()
        found = self.backbone.expected
        return {"name": self.name, "layers": list(self.layers), "fingerprint": found}

    def require(self, trained_on: Mapping[str, Any], head: str) -> None:
        """Hold this encoder to the one that a head was trained on."""
        fingerprints = (None, trained_on["fingerprint"])
        if self.layers != tuple(trained_on["layers"]) or self.backbone.expected not in fingerprints:
            raise ModelError(
                f"{head} was trained on the encoder {dict(trained_on)}, and cannot read the "
                f"vectors of {self.description}. Use that encoder, or train on this one."
            )
        self.backbone.expected = trained_on["fingerprint"]

    def __call__(self, requests: Sequence[Request]) -> list[dict[int, torch.Tensor]]:
        """Half-precision vectors (words, layers, width) for each segment, computed once."""
        with LOCK:
            key, missing = self._key, []
            known = [_ENCODED.setdefault(doc, {}).setdefault(key, {}) for doc, *_ in requests]
            wanted = [[(n, words.segments[n]) for n in numbers] for _, words, numbers in requests]
            for (doc, words, _), own, names in zip(requests, known, wanted, strict=True):
                if not all(name in own for name in names):
                    if (whole := self._at_hand(doc, words)) is not None:
                        parts = whole.split([len(segment.words) for segment in words.segments])
                        own.update(zip(enumerate(words.segments), parts, strict=True))
                    missing += [(own, name) for name in names if name not in own]
            encoded = self.encode_segments([name[1] for _, name in missing]) if missing else []
            for (own, name), vectors in zip(missing, encoded, strict=True):
                own[name] = vectors
            return [
                {name[0]: own[name] for name in names}
                for own, names in zip(known, wanted, strict=True)
            ]

    def forget(self, doc: Doc, numbers: Container[int]) -> None:
        with LOCK:
            known = _ENCODED.get(doc, {}).get(self._key, {})
            for name in [name for name in known if name[0] in numbers]:
                del known[name]

    def encode_segments(self, segments: Sequence[Segment]) -> list[torch.Tensor]:
        def encode(missing: Sequence[Segment]) -> list[torch.Tensor]:
            return encode_segments(self._runner(), missing, self.layers)

        with LOCK:
            found = once_each(segments, encode, self.cache, self._key)
        return [vectors.to(current_device()) for vectors in found]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_derived": None}

    def _runner(self) -> Runner:
        if not (self.change or self.int8):
            return self.backbone.runner()
        # ONNX Runtime's threads do not survive a fork.
        state = self._key, current_device(), os.getpid()
        if self._derived is None or self._derived[0] != state:
            self._derived = state, self._derive(self.backbone.runner())
        return self._derived[1]

    def _derive(self, runner: Bert | AnyTransformer) -> Runner:
        if self.change:
            runner = copy(runner)
            runner.weights = self.change.applied_to(runner.weights)
        if not self.int8:
            return runner
        if not isinstance(runner, Bert):
            raise ModelError(
                f"int8 is for a plain BERT on the CPU. For {self.name} here, leave it out."
            )
        return Int8Bert(runner, self.layers)

    @property
    def _key(self) -> str:
        change = self.change.checksum if self.change else ""
        return f"{self.description['fingerprint']}{self.layers}{change}{' int8' * self.int8}"

    def _at_hand(self, doc: Doc, words: Words) -> torch.Tensor | None:
        """All of a Doc's vectors, if they take no pass of ours."""
        if self.change:
            return None
        if upstream := self.backbone.matching_upstream():
            upstream.request_hidden_layers()
            return upstream.word_vectors(doc, words, self.layers)
        self.backbone.explain_own_pass()
        return None
