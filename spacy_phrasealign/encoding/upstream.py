"""Take word vectors from the activations that a `transformer` pipe left on a Doc."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import to_numpy, xp2torch

from ..words import Words
from .fingerprint import fingerprint, weights_state

_PRODUCER = "phrasealign_producer"


class _MarkProducer:
    """Notes on each `trf_data` which weights made it: any pipe can write that extension."""

    def __init__(self, pipe: Any, wrapped: Callable[[list[Doc], Any], None]):
        self.pipe, self.wrapped = pipe, wrapped

    def __call__(self, docs: list[Doc], batch: Any) -> None:
        producer = _identity(self.pipe.model)
        for doc in docs:
            setattr(doc._.trf_data, _PRODUCER, (producer, len(doc)))
        self.wrapped(docs, batch)


def _identity(model: Any) -> int:
    return hash(weights_state(model.transformer))


class Upstream:
    """A spacy-transformers pipe that may be running the encoder that we need."""

    def __init__(self, pipe: Any):
        self.pipe = pipe
        self._fingerprints: dict[tuple[int, int | None], str] = {}
        if not isinstance(pipe.set_extra_annotations, _MarkProducer):
            pipe.set_extra_annotations = _MarkProducer(pipe, pipe.set_extra_annotations)

    @property
    def model(self) -> Any:
        return self.pipe.model

    @property
    def is_loaded(self) -> bool:
        return self.model.transformer is not None

    def fingerprint(self, depth: int | None) -> str:
        key = (_identity(self.model), depth)
        if key not in self._fingerprints:
            found = fingerprint(self.model.transformer, self.model.tokenizer, depth)
            self._fingerprints = {key: found}
        return self._fingerprints[key]

    def request_hidden_layers(self) -> None:
        if self.is_loaded:
            self.model.transformer.config.output_hidden_states = True
        else:
            holder = self.model.layers[0].shims[0]._hfmodel
            settings = {**holder._init_transformer_config, "output_hidden_states": True}
            holder._init_transformer_config = settings

    def word_vectors(
        self, docs: Sequence[Doc], words: Sequence[Words], layers: Sequence[int]
    ) -> list[torch.Tensor | None]:
        """Each Doc's vectors, or None where its activations are not ours or miss a word."""
        producer = _identity(self.model)
        return [
            self._pool(doc, doc_words, layers)
            if getattr(doc._.trf_data, _PRODUCER, None) == (producer, len(doc))
            else None
            for doc, doc_words in zip(docs, words, strict=True)
        ]

    def _pool(self, doc: Doc, words: Words, layers: Sequence[int]) -> torch.Tensor | None:
        data, tokenizer = doc._.trf_data, self.model.tokenizer
        hidden = data.model_output.get("hidden_states")
        # The pipe reads a literal "[SEP]" as the special token.
        text = doc.text
        if hidden is None or any(special in text for special in tokenizer.all_special_tokens):
            return None
        lengths = to_numpy(data.align.lengths)
        if not lengths[words.tokens].all():  # it cut an overlong window
            return None
        rows = torch.from_numpy(to_numpy(data.align.data).ravel().astype(np.int64))
        owners = torch.from_numpy(np.repeat(np.arange(len(doc)), lengths))
        pieces = torch.stack([xp2torch(hidden[i]).flatten(0, 1)[rows] for i in layers], 1).float()
        sums = pieces.new_zeros(len(doc), *pieces.shape[1:])
        sums.index_add_(0, owners.to(pieces.device), pieces)
        counts = torch.from_numpy(lengths[words.tokens]).to(pieces)
        return (sums[words.tokens] / counts[:, None, None]).half()
