"""The frozen encoder that parser and aligner share: one pass for each Doc."""

import os
from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import torch
from spacy.tokens import Doc

from ..devices import current_device
from ..errors import ModelError
from ..words import Segment, Words
from .backbone import Backbone
from .bert import Bert
from .cache import once_each
from .int8 import Int8Bert
from .low_rank import LowRankChange
from .transformer import LOCK, AnyTransformer, Runner, encode_segments
from .upstream import Upstream

# Beside the Docs and not in them, so that vectors are freed with a Doc and never stored.
# Keyed by encoder, so that all components of a pipeline share a pass.
_ENCODED: WeakKeyDictionary[Doc, dict[str, tuple[list[Segment], torch.Tensor]]] = (
    WeakKeyDictionary()
)
# The same for a Doc of which only some segments were needed so far.
_PARTS: WeakKeyDictionary[Doc, dict[str, dict[Segment, torch.Tensor]]] = WeakKeyDictionary()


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
        return {
            "name": self.name,
            "layers": list(self.layers),
            "fingerprint": self.backbone.expected,
        }

    def require(self, trained_on: Mapping[str, Any], head: str) -> None:
        """Hold this encoder to the one that a head was trained on."""
        fingerprints = (None, trained_on["fingerprint"])
        if self.layers != tuple(trained_on["layers"]) or self.backbone.expected not in fingerprints:
            raise ModelError(
                f"{head} was trained on the encoder {dict(trained_on)}, and cannot read the "
                f"vectors of {self.description}. Use that encoder, or train on this one."
            )
        self.backbone.expected = trained_on["fingerprint"]

    def __call__(self, docs: Sequence[Doc], words: Sequence[Words]) -> list[torch.Tensor]:
        """Half-precision vectors (words, layers, width) for each Doc, computed once."""
        with LOCK:
            key = self._key
            segments = {doc: item.segments for doc, item in zip(docs, words, strict=True)}
            todo = {
                doc: item
                for doc, item in zip(docs, words, strict=True)
                if key not in _ENCODED.get(doc, ()) or _ENCODED[doc][key][0] != segments[doc]
            }
            for doc, vectors in self._encode_docs(todo).items():
                _ENCODED.setdefault(doc, {})[key] = segments[doc], vectors
                _PARTS.get(doc, {}).pop(key, None)
            return [_ENCODED[doc][key][1] for doc in docs]

    @property
    def encodes_parts(self) -> bool:
        """Whether it saves work to leave out some of a Doc's segments."""
        runs_model = type(self).__call__ is Encoder.__call__  # the vocab's vectors are looked up
        return runs_model and self._upstream() is None

    def parts(self, wanted: Sequence[tuple[Doc, Sequence[Segment]]]) -> list[list[torch.Tensor]]:
        """The vectors of some segments of each Doc, computed once."""
        with LOCK:
            key = self._key
            known = [_PARTS.setdefault(doc, {}).setdefault(key, {}) for doc, _ in wanted]
            missing = [
                (own, segment)
                for own, (_, segments) in zip(known, wanted, strict=True)
                for segment in segments
                if segment not in own
            ]
            encoded = self.encode_segments([segment for _, segment in missing])
            for (own, segment), vectors in zip(missing, encoded, strict=True):
                own[segment] = vectors
            return [[own[s] for s in row[1]] for own, row in zip(known, wanted, strict=True)]

    def encode_segments(self, segments: Sequence[Segment]) -> list[torch.Tensor]:
        def encode(missing: Sequence[Segment]) -> list[torch.Tensor]:
            return encode_segments(self._runner(), missing, self.layers)

        with LOCK:
            found = once_each(segments, encode, self.cache, self._key)
        return [vectors.to(current_device()) for vectors in found]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_derived": None}

    def _upstream(self) -> Upstream | None:
        return None if self.change else self.backbone.matching_upstream()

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

    def _encode_docs(self, docs: Mapping[Doc, Words]) -> dict[Doc, torch.Tensor]:
        result = {doc: torch.zeros(0, len(self.layers), 0) for doc, w in docs.items() if not w}
        todo = {doc: words for doc, words in docs.items() if words}
        if todo and (upstream := self._upstream()):
            upstream.request_hidden_layers()
            reused = upstream.word_vectors(list(todo), list(todo.values()), self.layers)
            result |= {doc: v for doc, v in zip(todo, reused, strict=True) if v is not None}
        elif todo and not self.change:
            self.backbone.explain_own_pass()
        wanted = [(doc, words.segments) for doc, words in todo.items() if doc not in result]
        for (doc, _), parts in zip(wanted, self.parts(wanted), strict=True):
            result[doc] = torch.cat(parts) if len(parts) > 1 else parts[0]  # spares a copy
        return result
