"""Take word vectors from the activations that a `transformer` pipe left on a Doc."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import to_numpy

from ...devices import current_device
from ...text.words import Words
from .fingerprint import fingerprint
from .tap import take_states, tap

_NOTED = "phrasealign_states"


class _Noted(NamedTuple):
    """A Doc's hidden states, and which weights made them: any pipe can write `trf_data`."""

    producer: int
    tokens: int
    states: list[torch.Tensor]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a pickled Doc stays as small as it is without an aligner


class _NoteStates:
    """Stands in for the pipe's `set_extra_annotations`."""

    def __init__(self, pipe: Any, wrapped: Callable[[list[Doc], Any], None]):
        self.pipe, self.wrapped = pipe, wrapped

    def __call__(self, docs: list[Doc], batch: Any) -> None:
        if states := take_states(self.pipe.model.transformer, batch.model_output):
            producer, end = _identity(self.pipe.model), 0
            for doc, windows in zip(docs, batch.spans, strict=True):
                start, end = end, end + len(windows)
                own = [state[start:end] for state in states]
                setattr(doc._.trf_data, _NOTED, _Noted(producer, len(doc), own))
        self.wrapped(docs, batch)


def _set_and_tap(set_transformer: Callable[[Any, Any], None], model: Any, loaded: Any) -> None:
    set_transformer(model, loaded)
    tap(loaded.transformer)


def _identity(model: Any) -> int:
    """A cheap value that changes when the weights are replaced or trained."""
    parameters = list(model.transformer.parameters())
    samples = torch.cat([parameter.detach().flatten()[:8] for parameter in parameters])
    return hash((*((p.data_ptr(), p._version) for p in parameters), *samples.tolist()))


class Upstream:
    """A spacy-transformers pipe that may be running the encoder that we need."""

    def __init__(self, pipe: Any):
        self.pipe = pipe
        self._fingerprints: dict[tuple[int, int | None], str] = {}
        if not isinstance(pipe.set_extra_annotations, _NoteStates):
            pipe.set_extra_annotations = _NoteStates(pipe, pipe.set_extra_annotations)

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
        attrs = self.model.attrs
        if self.is_loaded:
            tap(self.model.transformer)
        elif not isinstance(attrs["set_transformer"], partial):
            attrs["set_transformer"] = partial(_set_and_tap, attrs["set_transformer"])

    def word_vectors(self, doc: Doc, words: Words, layers: Sequence[int]) -> torch.Tensor | None:
        """None where the Doc's activations are not ours, or miss a word."""
        data, tokenizer = doc._.trf_data, self.model.tokenizer
        if (getattr(data, _NOTED, None) or ())[:2] != (_identity(self.model), len(doc)):
            return None
        hidden = getattr(data, _NOTED).states
        # The pipe reads a literal "[SEP]" as the special token.
        text = doc.text
        if any(special in text for special in tokenizer.all_special_tokens):
            return None
        lengths = to_numpy(data.align.lengths)
        if not lengths[words.tokens].all():  # it cut an overlong window
            return None
        rows = torch.from_numpy(to_numpy(data.align.data).ravel().astype(np.int64))
        owners = torch.from_numpy(np.repeat(np.arange(len(doc)), lengths))
        pieces = torch.stack([hidden[i].flatten(0, 1)[rows] for i in layers], 1).float()
        sums = pieces.new_zeros(len(doc), *pieces.shape[1:])
        sums.index_add_(0, owners.to(pieces.device), pieces)
        counts = torch.from_numpy(lengths[words.tokens]).to(pieces)
        return (sums[words.tokens] / counts[:, None, None]).half().to(current_device())
