"""Tell a transformer by its weights and tokenizer, whatever its name."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

import torch

_LAYER_NUMBER = re.compile(r"\.layers?\.(\d+)\.")
_PROBE = "Zoë's 3 TEAMS didn't re-tokenize naïvely!"


def fingerprint(module: torch.nn.Module, tokenizer: Any, depth: int | None) -> str:
    """A digest of all that decides the activations up to layer `depth`."""
    digest = hashlib.sha256(repr(tokenizer(_PROBE)["input_ids"]).encode())
    for parameter in _parameters_below(module, depth):
        digest.update(parameter.detach().float().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:16]


def weights_state(module: torch.nn.Module) -> tuple[Any, ...]:
    """A cheap value that changes when the weights are replaced or trained."""
    parameters = list(module.parameters())
    samples = torch.cat([parameter.detach().flatten()[:8] for parameter in parameters])
    return (*((p.data_ptr(), p._version) for p in parameters), *samples.tolist())


def _parameters_below(module: torch.nn.Module, depth: int | None) -> Iterator[torch.Tensor]:
    for name, parameter in sorted(module.named_parameters(), key=lambda item: item[0]):
        layer = _LAYER_NUMBER.search(name)
        if not name.startswith("pooler") and (not layer or depth is None or int(layer[1]) < depth):
            yield parameter
