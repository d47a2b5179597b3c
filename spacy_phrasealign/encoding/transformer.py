"""Load a spacy-transformers model, and run segments through it."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..batching import batches_by_size
from ..devices import batch_scale
from ..errors import ModelError
from ..words import Segment
from .pieces import piece_windows, split_into_pieces

_BATCH_PIECES = 1024

# Tokenizers are not thread-safe, and torch uses every core as it is.
LOCK = threading.RLock()


def new_transformer(name: str, depth: int | None) -> Any:
    """An empty spacy-transformers model that will hold the first `depth` layers."""
    from spacy_transformers.layers import TransformerModel
    from spacy_transformers.span_getters import get_sent_spans

    config = {} if depth is None else {"num_hidden_layers": depth}
    return TransformerModel(name, get_sent_spans, {"use_fast": True}, config)


def load_pretrained(model: Any) -> None:
    """Fill an empty model from a folder, the Hugging Face cache, or else the Hub."""
    from spacy_transformers.layers.transformer_model import huggingface_from_pretrained

    name = model.attrs["name"]
    try:
        with quiet_transformers():
            loaded = huggingface_from_pretrained(
                _cached_folder(name) or name,
                dict(model._init_tokenizer_config),
                dict(model._init_transformer_config),
            )
    except (OSError, ValueError) as error:
        raise ModelError(
            f"The encoder {name!r} is not on this machine and could not be downloaded. "
            f"With a network connection, run `hf download {name}` once; or copy a pipeline "
            f"saved with nlp.to_disk(), which includes its encoder. The cause: {error}"
        ) from error
    model.attrs["set_transformer"](model, loaded)


def to_bytes(model: Any) -> bytes:
    """Configuration, tokenizer and safetensors weights."""
    with quiet_transformers():
        return bytes(model.layers[0].shims[0].to_bytes())


def from_bytes(model: Any, data: bytes) -> None:
    with quiet_transformers():
        model.layers[0].shims[0].from_bytes(data)
    model.attrs["has_transformer"] = True


def _cached_folder(name: str) -> str | None:
    """A complete cached copy, so that starting up asks no server."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).exists():
        return None
    files = [
        try_to_load_from_cache(name, file)
        for file in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
    ]
    return str(Path(str(files[0])).parent) if all(isinstance(f, str) for f in files) else None


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Silence the load report, which lists the layers that we leave out on purpose."""
    from transformers.utils import logging

    verbosity, had_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bar:
            logging.enable_progress_bar()


@torch.no_grad()
def encode_segments(
    model: Any, segments: Sequence[Segment], layers: Sequence[int]
) -> list[torch.Tensor]:
    """Half-precision word vectors (words, layers, width) for each segment."""
    tokenizer, module = model.tokenizer, model.transformer
    module.eval()  # Thinc leaves it in training mode
    size = min(tokenizer.model_max_length, module.config.max_position_embeddings) - 2
    pieces = split_into_pieces(tokenizer, segments)
    windows = [
        (index, [tokenizer.cls_token_id, *item.ids[window], tokenizer.sep_token_id], kept)
        for index, item in enumerate(pieces)
        for window, kept in piece_windows(len(item.ids), size)
    ]
    parts: list[dict[int, torch.Tensor]] = [{} for _ in segments]
    vectors: dict[int, torch.Tensor] = {}
    budget = _BATCH_PIECES * batch_scale(module.device)
    for batch in batches_by_size([len(ids) for _, ids, _ in windows], budget):
        hidden = _hidden_states(model, [windows[w][1] for w in batch], layers)
        for w, row in zip(batch, hidden, strict=True):
            index, _, kept = windows[w]
            parts[index][w] = row[1:][kept]
            if sum(map(len, parts[index].values())) == len(pieces[index].ids):
                whole = torch.cat([part for _, part in sorted(parts[index].items())])
                vectors[index] = pieces[index].pool(whole).half()
                parts[index].clear()
    return [vectors[index] for index in range(len(segments))]


def _hidden_states(model: Any, rows: list[list[int]], layers: Sequence[int]) -> torch.Tensor:
    """(rows, pieces, layers, width). On a CUDA device the products are in half precision."""
    module = model.transformer
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, model.tokenizer.pad_token_id, np.int64)
    ids[mask] = np.concatenate(rows)
    with torch.autocast("cuda") if module.device.type == "cuda" else nullcontext():
        output = module(
            input_ids=torch.from_numpy(ids).to(module.device),
            attention_mask=torch.from_numpy(mask).to(module.device),
            output_hidden_states=True,
        )
    return torch.stack([output.hidden_states[layer].float() for layer in layers], dim=2)
