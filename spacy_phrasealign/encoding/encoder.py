"""The frozen encoder that parser and aligner share: one pass for each Doc."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import torch
from spacy.tokens import Doc
from thinc.api import get_torch_default_device

from ..errors import ModelError
from ..words import Segment, Words
from .cache import encode_cached
from .fingerprint import fingerprint
from .transformer import (
    LOCK,
    encode_segments,
    load_pretrained,
    new_transformer,
    transformer_from_bytes,
    transformer_to_bytes,
)
from .upstream import Upstream

logger = logging.getLogger("spacy_phrasealign")


@dataclass(frozen=True)
class _Encoded:
    segments: list[Segment]
    vectors: torch.Tensor


# Beside the Docs and not in them, so that vectors are freed with a Doc and never stored.
# Keyed by encoder, so that all components of a pipeline share a pass.
_ENCODED: WeakKeyDictionary[Doc, dict[str, _Encoded]] = WeakKeyDictionary()


class Encoder:
    """Gives each word a vector from each of some layers of a frozen transformer.

    name: a Hugging Face model or a folder.
    layers: the hidden states to keep; 0 is the embeddings, -1 the last. None above is loaded.
    expected: the fingerprint that the weights must have. If it is None, any will do.
    cache: an SQLite file that keeps activations between runs, for training.
    """

    def __init__(
        self,
        name: str,
        layers: Sequence[int],
        expected: str | None = None,
        cache: Path | None = None,
    ):
        self.name, self.layers, self.expected, self.cache = name, tuple(layers), expected, cache
        self.depth = None if -1 in self.layers else max(self.layers)
        self.upstreams: list[Upstream] = []
        self._own: Any = None
        self._explained = False

    @property
    def description(self) -> dict[str, Any]:
        """What a head that is trained on this encoder records about it."""
        if self.expected is None:
            self.model()
        return {"name": self.name, "layers": list(self.layers), "fingerprint": self.expected}

    def require(self, trained_on: Mapping[str, Any], head: str) -> None:
        """Hold this encoder to the one that a head was trained on."""
        fingerprints = (None, trained_on["fingerprint"])
        if self.layers != tuple(trained_on["layers"]) or self.expected not in fingerprints:
            raise ModelError(
                f"{head} was trained on the encoder {dict(trained_on)}, and cannot read the "
                f"vectors of {self.description}. Use that encoder, or train on this one."
            )
        self.expected = trained_on["fingerprint"]

    def listen_to(self, pipes: Sequence[Any]) -> None:
        """Consider these `transformer` pipes as sources of activations."""
        known = {id(upstream.pipe): upstream for upstream in self.upstreams}
        self.upstreams = [known.get(id(pipe)) or Upstream(pipe) for pipe in pipes]
        for upstream in self.upstreams:
            # Before it has weights only its name can tell. Reuse still needs the fingerprint.
            namesake = Path(str(upstream.model.attrs["name"])).name == Path(self.name).name
            if self._matches(upstream) if upstream.is_loaded else namesake:
                upstream.request_hidden_layers()

    def __call__(self, docs: Sequence[Doc], words: Sequence[Words]) -> list[torch.Tensor]:
        """Half-precision vectors (words, layers, width) for each Doc, computed once."""
        with LOCK:
            key = self._key
            segments = {doc: item.segments for doc, item in zip(docs, words, strict=True)}
            todo = {
                doc: item
                for doc, item in zip(docs, words, strict=True)
                if key not in _ENCODED.get(doc, ()) or _ENCODED[doc][key].segments != segments[doc]
            }
            for doc, vectors in self._encode_docs(todo).items():
                _ENCODED.setdefault(doc, {})[key] = _Encoded(segments[doc], vectors)
            return [_ENCODED[doc][key].vectors for doc in docs]

    def encode_segments(self, segments: Sequence[Segment]) -> list[torch.Tensor]:
        def encode(missing: Sequence[Segment]) -> list[torch.Tensor]:
            return encode_segments(self.model(), missing, self.layers)

        if not segments:
            return []
        with LOCK:
            if self.cache is None:
                distinct = list(dict.fromkeys(segments))
                found = dict(zip(distinct, encode(distinct), strict=True))
                return [found[segment] for segment in segments]
            device = get_torch_default_device()
            return [v.to(device) for v in encode_cached(self.cache, self._key, segments, encode)]

    def model(self) -> Any:
        """The spacy-transformers model to run: ours, or an upstream pipe's if it is the same."""
        with LOCK:
            if self._own is None:
                if upstream := self._matching_upstream():
                    return upstream.model
                model = new_transformer(self.name, self.depth)
                load_pretrained(model)
                self._adopt(model)
            self._own.transformer.to(get_torch_default_device())
            return self._own

    def to_bytes(self) -> bytes:
        """The transformer with its tokenizer, or nothing if an upstream pipe holds them."""
        return b"" if self._matching_upstream() else transformer_to_bytes(self.model())

    def from_bytes(self, data: bytes) -> "Encoder":
        if data:
            model = new_transformer(self.name, self.depth)
            transformer_from_bytes(model, data)
            self._adopt(model)
        return self

    def __getstate__(self) -> dict[str, Any]:
        # As bytes: transformers puts hooks on a model that cannot be pickled.
        return vars(self) | {"_own": transformer_to_bytes(self._own) if self._own else b""}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _own=None)
        self.from_bytes(state["_own"])

    @property
    def _key(self) -> str:
        return f"{self.description['fingerprint']}{self.layers}"

    def _adopt(self, model: Any) -> None:
        found = fingerprint(model.transformer, model.tokenizer, self.depth)
        if self.expected not in (None, found):
            raise ModelError(
                f"The encoder {self.name!r} has the fingerprint {found}, but the weights on top "
                f"of it were trained on {self.expected}. Use the original model (delete a "
                "changed copy from the Hugging Face cache), or train the heads on this one."
            )
        self._own, self.expected = model, found

    def _matches(self, upstream: Upstream) -> bool:
        return (
            self.expected is not None
            and upstream.is_loaded
            and upstream.fingerprint(self.depth) == self.expected
        )

    def _matching_upstream(self) -> Upstream | None:
        return next(filter(self._matches, self.upstreams), None)

    def _encode_docs(self, docs: Mapping[Doc, Words]) -> dict[Doc, torch.Tensor]:
        result = {doc: torch.zeros(0, len(self.layers), 0) for doc, w in docs.items() if not w}
        todo = {doc: words for doc, words in docs.items() if words}
        if todo and (upstream := self._matching_upstream()):
            upstream.request_hidden_layers()
            reused = upstream.word_vectors(list(todo), list(todo.values()), self.layers)
            result |= {doc: v for doc, v in zip(todo, reused, strict=True) if v is not None}
        elif todo and not self._explained:
            self._explain_own_pass()
        segments = {doc: words.segments for doc, words in todo.items() if doc not in result}
        vectors = iter(self.encode_segments([s for own in segments.values() for s in own]))
        for doc, own in segments.items():
            result[doc] = torch.cat([next(vectors) for _ in own])
        return result

    def _explain_own_pass(self) -> None:
        self._explained = True
        if self.upstreams:
            logger.warning(
                "The aligner runs its own copy of %s: its heads were trained on those very "
                "weights, and the pipeline's %r has others.",
                self.name,
                self.upstreams[-1].pipe.name,
            )
        else:
            logger.info("The aligner runs %s itself: no transformer pipe does.", self.name)
