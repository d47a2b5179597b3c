"""Load a spacy-transformers model, and run segments through it."""

import json
import logging
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...devices import batch_scale, batches_by_size
from ...errors import ModelError
from ...text.words import Segment
from ...threads import each_batch
from .bert import Bert, is_plain_bert, mapped_weights
from .fingerprint import fingerprint_of_file
from .int8 import Int8Bert
from .pieces import piece_windows, split_into_pieces
from .tap import is_tapped, take_states

logger = logging.getLogger(__name__)

_BATCH_PIECES = 1024
_NEEDED_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
# What the bundled weights were trained on.
REVISIONS = {
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/LaBSE": "836121a0533e5664b21c7aacc5d22951f2b8b25b",
}

# Tokenizers are not thread-safe, and torch uses every core as it is.
LOCK = threading.RLock()


def new_transformer(name: str, depth: int | None) -> Any:
    """An empty spacy-transformers model that will hold the first `depth` layers."""
    from spacy_transformers.layers import TransformerModel
    from spacy_transformers.span_getters import get_sent_spans

    config = {} if depth is None else {"num_hidden_layers": depth}
    return TransformerModel(name, get_sent_spans, {"use_fast": True}, config)


@contextmanager
def _loading(name: str) -> Iterator[str]:
    """The model's folder, or in the Hugging Face cache, or else its name on the Hub."""
    try:
        source = name if Path(name).exists() else _cached_encoder(name) or _download(name)
        with quiet_transformers(progress=source == name and not Path(name).exists()):
            yield source
    except Exception as error:  # the Hub's HTTP client and each loader raise their own kinds
        raise ModelError(
            f"The encoder {name!r} is not on this machine and could not be downloaded. "
            f"With a network connection, run `hf download {name}` once; or copy a pipeline "
            f"saved with nlp.to_disk(), which includes its encoder. The cause: {error}"
        ) from error


def load_bert(name: str, depth: int | None) -> tuple[Bert, str] | None:
    """With its fingerprint. None for a model that needs transformers' own classes."""
    with _loading(name) as source:
        settings, file = Path(source, "config.json"), Path(source, "model.safetensors")
        if not (file.is_file() and is_plain_bert(config := json.loads(settings.read_bytes()))):
            return None
        from transformers import AutoTokenizer

        tokenizer, weights = AutoTokenizer.from_pretrained(source), mapped_weights(file, depth)
        found = fingerprint_of_file(file, weights, tokenizer, depth)
        return Bert(tokenizer, config, weights), found


def load_pretrained(model: Any) -> None:
    from spacy_transformers.layers.transformer_model import huggingface_from_pretrained

    with _loading(model.attrs["name"]) as source:
        loaded = huggingface_from_pretrained(
            source, dict(model._init_tokenizer_config), dict(model._init_transformer_config)
        )
    # Otherwise transformers fetches code from the Hub once the model is trained on a GPU.
    loaded.transformer.use_kernels = False
    model.attrs["set_transformer"](model, loaded)
    _to_full_precision(model.transformer)


def to_bytes(model: Any) -> bytes:
    """Configuration, tokenizer and safetensors weights."""
    with quiet_transformers():
        return bytes(model.layers[0].shims[0].to_bytes())


def from_bytes(model: Any, data: bytes) -> None:
    with quiet_transformers():
        model.layers[0].shims[0].from_bytes(data)
    model.attrs["has_transformer"] = True
    _to_full_precision(model.transformer)


def _to_full_precision(module: Any) -> None:
    """transformers keeps a checkpoint's half precision, which the heads do not have."""
    module.float().config.dtype = torch.float32


def cached_folder(name: str, revision: str | None, files: Sequence[str]) -> Path | None:
    """A complete copy in the Hugging Face cache, so that starting up asks no server."""
    from huggingface_hub import try_to_load_from_cache

    found = [try_to_load_from_cache(name, file, revision=revision) for file in files]
    return Path(str(found[0])).parent if all(isinstance(own, str) for own in found) else None


def _cached_encoder(name: str) -> str | None:
    folders = (cached_folder(name, own, _NEEDED_FILES) for own in (REVISIONS.get(name), None))
    return next(map(str, filter(None, folders)), None)


def _download(name: str) -> str:
    """The folder of a pinned model. Any other is left to transformers, which knows its files."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if name in REVISIONS or not try_to_load_from_cache(name, "config.json"):
        logger.warning("Downloading the encoder %s, once, into the Hugging Face cache.", name)
    if name not in REVISIONS:
        return name
    files = [*_NEEDED_FILES, "vocab.txt"]
    return str(snapshot_download(name, revision=REVISIONS[name], allow_patterns=files))


@contextmanager
def quiet_transformers(progress: bool = False) -> Iterator[None]:
    """Silence the load report, which lists the layers that we leave out on purpose."""
    from transformers.utils import logging

    verbosity, had_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not progress:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bar:
            logging.enable_progress_bar()


class AnyTransformer:
    """Runs a spacy-transformers model as it is. On CUDA its products are in half precision."""

    def __init__(self, model: Any):
        self.tokenizer, self.module = model.tokenizer, model.transformer
        self.weights: Mapping[str, torch.Tensor] = dict(self.module.named_parameters())
        self.device, config = self.module.device, self.module.config
        self.max_pieces, self.width = config.max_position_embeddings, config.hidden_size

    def __call__(self, rows: Sequence[list[int]], layers: Sequence[int]) -> Sequence[torch.Tensor]:
        module = self.module.eval()  # Thinc leaves it in training mode
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self.tokenizer.pad_token_id, np.int64)
        ids[mask] = np.concatenate(rows)
        inputs: dict[str, Any] = {
            "input_ids": torch.from_numpy(ids),
            "attention_mask": torch.from_numpy(mask),
        }
        inputs = {name: tensor.to(self.device) for name, tensor in inputs.items()}
        run = partial(torch.func.functional_call, module, dict(self.weights), ())
        with torch.autocast("cuda") if self.device.type == "cuda" else nullcontext():
            tapped = take_states(module, run(inputs)) if is_tapped(module) else None
            states = tapped or run(inputs | {"output_hidden_states": True}).hidden_states
        return torch.stack([states[layer].float() for layer in layers], dim=2).unbind()


Runner = Bert | Int8Bert | AnyTransformer


def runner_of(model: Any) -> Bert | AnyTransformer:
    module = model.transformer
    config = module.config.to_dict()
    if is_plain_bert(config) and module.device.type == "cpu" and module.dtype == torch.float32:
        return Bert(model.tokenizer, config, dict(module.named_parameters()))
    return AnyTransformer(model)


@torch.no_grad()
def encode_segments(
    runner: Runner, segments: Sequence[Segment], layers: Sequence[int]
) -> list[torch.Tensor]:
    """Half-precision word vectors (words, layers, width) for each segment."""
    tokenizer = runner.tokenizer
    size = min(tokenizer.model_max_length, runner.max_pieces) - 2
    pieces = split_into_pieces(tokenizer, segments)
    opening, closing = tokenizer.cls_token_id, tokenizer.sep_token_id
    windows = [
        (index, [opening, *item.ids[window], closing], kept)
        for index, item in enumerate(pieces)
        for window, kept in piece_windows(len(item.ids), size)
    ]
    counts = Counter(index for index, _, _ in windows)
    # Made before the work: between its large temporaries, they would fragment the memory.
    new = partial(torch.empty, dtype=torch.half, device=runner.device)
    vectors = [new(len(own.words), len(layers), runner.width) for own in segments]
    parts: dict[int, dict[int, torch.Tensor]] = {n: {} for n in counts if counts[n] > 1}

    def encode(batch: list[int]) -> None:
        for w, row in zip(batch, runner([windows[w][1] for w in batch], layers), strict=True):
            index, _, kept = windows[w]
            if index in parts:
                parts[index][w] = row[1:][kept].clone()
            else:
                vectors[index].copy_(pieces[index].pool(row[1:][kept]))

    budget = _BATCH_PIECES * batch_scale(runner.device)
    batches = list(batches_by_size([len(ids) for _, ids, _ in windows], budget))
    # The other runners have threads of their own, or swap their weights in place.
    each_batch(encode, batches, side_by_side=isinstance(runner, Bert))
    for index, own in parts.items():
        vectors[index].copy_(pieces[index].pool(torch.cat([own[w] for w in sorted(own)])))
    return vectors
