"""Tell a transformer by its weights and tokenizer, whatever its name."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

_LAYER_NUMBER = re.compile(r"\.layers?\.(\d+)\.")
_LIBRARY, _DIGITS = "spacy-phrasealign", 16
_PROBE = "Zoë's 3 TEAMS didn't re-tokenize naïvely!"


def fingerprint(module: torch.nn.Module, tokenizer: Any, depth: int | None) -> str:
    """A digest of all that decides the activations up to layer `depth`."""
    return _digest(dict(module.named_parameters()), tokenizer, depth)


def fingerprint_of_file(
    file: Path, weights: Mapping[str, torch.Tensor], tokenizer: Any, depth: int | None
) -> str:
    """The same for a file's weights. Reading them all is slow, so it is noted until they change."""
    from huggingface_hub import cached_assets_path

    stat = file.stat()
    state = str(file.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    name = hashlib.sha256(repr((state, depth, tokenizer(_PROBE)["input_ids"])).encode()).hexdigest()
    with suppress(OSError, ValueError):
        if len(noted := (cached_assets_path(_LIBRARY) / name).read_text()) == _DIGITS:
            return noted
    found = _digest(weights, tokenizer, depth)
    with suppress(OSError, ValueError):  # no home to write to
        (cached_assets_path(_LIBRARY) / name).write_text(found)
    return found


def _digest(weights: Mapping[str, torch.Tensor], tokenizer: Any, depth: int | None) -> str:
    digest = hashlib.sha256(repr(tokenizer(_PROBE)["input_ids"]).encode())
    for name in sorted(weights):
        layer = _LAYER_NUMBER.search(name)
        if not name.startswith("pooler") and (not layer or depth is None or int(layer[1]) < depth):
            digest.update(weights[name].detach().float().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:_DIGITS]
