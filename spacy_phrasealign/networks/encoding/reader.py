"""The NLI model that reads a claim after its evidence. It is larger than the default checker."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import srsly
import torch
from safetensors.torch import load

from ...devices import current_device
from ...errors import FormatError, ModelError
from ...text.ranges import Range
from .deberta import FILES, Checkpoint, Deberta, quickest_dtype
from .transformer import LOCK, cached_folder

READER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
LAYERS = 4, 6, 8, 9, 10, 12

_REVISION = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
# Prose never comes near this, and the memory grows with its square.
_MAX_PIECES = 1536


class Question(NamedTuple):
    """`words` are characters of the claim."""

    passage: str
    claim: str
    words: list[Range]


class Reading(NamedTuple):
    """states: (1 + words, LAYERS, width), for the whole and then for each word of the claim.

    logits: of entailment, neither and contradiction.
    is_known: for each word, whether the vocabulary has all its characters.
    """

    states: torch.Tensor
    logits: torch.Tensor
    is_known: torch.Tensor


class Reader:
    """Nothing is loaded until it is first called."""

    def __init__(self) -> None:
        self._stored = b""
        self._folder: Path | None = None
        self._loaded: tuple[Any, Deberta] | None = None

    @torch.no_grad()
    def __call__(self, question: Question) -> Reading | None:
        """None if it is too long to be read. Alone, so that no batch can move its figures."""
        with LOCK:
            tokenizer, network = self.model()
            # A lone surrogate is no text to a tokenizer.
            row = tokenizer.encode(*(t.encode("utf-8", "replace").decode() for t in question[:2]))
            if len(row.ids) > _MAX_PIECES:
                return None
            states = list(network.states([row.ids]))
            logits = network.logits(states[-1])
        (starts, ends), words = np.array(row.offsets).T, np.array([(0, 0), *question.words])
        owned = (starts < words[:, 1:]) & (words[:, :1] < ends) & np.equal(row.sequence_ids, 1)
        owned[0, 0] = True
        is_unknown = np.equal(row.ids, tokenizer.token_to_id("[UNK]"))
        is_known = torch.from_numpy(owned.any(1) & ~(owned & is_unknown).any(1))[1:]
        shares = torch.from_numpy(owned / owned.sum(1, keepdims=True).clip(1)).to(states[0])
        pooled = torch.stack([shares @ states[n] for n in LAYERS], 1)
        return Reading(pooled.half().cpu(), logits.cpu(), is_known)

    def model(self) -> tuple[Any, Deberta]:
        if self._loaded is None or self._loaded[1].device != current_device():
            self._loaded = self._unpacked() if self._stored else self._downloaded()
        return self._loaded

    def to_bytes(self) -> bytes:
        """The model's files, or nothing if it was never used."""
        if self._stored or self._folder is None:
            return self._stored
        return srsly.msgpack_dumps({name: (self._folder / name).read_bytes() for name in FILES})

    def from_bytes(self, data: bytes) -> None:
        self._stored, self._folder, self._loaded = data, None, None

    def __getstate__(self) -> dict[str, Any]:
        return {"_stored": self.to_bytes(), "_folder": None, "_loaded": None}

    def _downloaded(self) -> tuple[Any, Deberta]:
        from huggingface_hub import hf_hub_download

        try:
            if not (folder := cached_folder(READER, _REVISION, FILES)):
                files = [hf_hub_download(READER, name, revision=_REVISION) for name in FILES]
                folder = Path(files[0]).parent
            loaded = _built(Checkpoint.read(folder))
        except Exception as error:  # each of the loaders raises its own kind
            raise ModelError(
                f"The model that reads claims, {READER!r}, could not be loaded or downloaded. "
                "With a network connection, run `phrasealign verify` once; or copy a pipeline "
                f"that was saved after that. The cause: {error}"
            ) from error
        self._folder = folder
        return loaded

    def _unpacked(self) -> tuple[Any, Deberta]:
        try:
            files: Any = srsly.msgpack_loads(self._stored)
            config, tokenizer, weights = (files[name] for name in FILES)
            return _built(Checkpoint.of(config, tokenizer, load(weights)))
        except Exception as error:
            raise FormatError(
                f"The saved reader.bin cannot be loaded ({error}). Delete it from the saved "
                "pipeline, to have the model downloaded again."
            ) from error


def _built(checkpoint: Checkpoint) -> tuple[Any, Deberta]:
    config, tokenizer, weights = checkpoint
    return tokenizer, Deberta(config, weights, current_device(), quickest_dtype(current_device()))
