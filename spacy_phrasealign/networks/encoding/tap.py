"""Read the layers of somebody else's transformer, and leave its output and config as they are.

`output_hidden_states` would add them to every stored Doc, by hooks that cannot be pickled.
"""

import threading
from typing import Any

import torch

_local = threading.local()


def tap(module: Any) -> None:
    """Have each pass note its layers' inputs, if the model is a plain stack of layers."""
    if is_tapped(module):
        return
    depth = module.config.num_hidden_layers
    stacks = [m for m in module.modules() if isinstance(m, torch.nn.ModuleList) and len(m) == depth]
    if stacks:
        module.register_forward_pre_hook(_begin)
        for layer in stacks[0]:
            layer.register_forward_pre_hook(_note, with_kwargs=True)
        module.phrasealign_tapped = True


def is_tapped(module: Any) -> bool:
    return getattr(module, "phrasealign_tapped", False)


def take_states(module: Any, output: Any) -> list[torch.Tensor] | None:
    """The hidden states of this thread's last pass, which gave `output`."""
    owner, states = vars(_local).pop("noted", (None, []))
    last = output.get("last_hidden_state")
    whole = owner is module and last is not None and len(states) == module.config.num_hidden_layers
    return [*states, last] if whole and all(s.shape == last.shape for s in states) else None


def _begin(module: Any, args: Any) -> None:
    _local.noted = module, []


def _note(layer: Any, args: Any, kwargs: Any) -> None:
    state = args[0] if args else kwargs.get("hidden_states")
    if state is not None and hasattr(_local, "noted") and not torch.is_grad_enabled():
        _local.noted[1].append(state)
