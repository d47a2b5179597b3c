"""A change to an encoder's weights that is small enough to ship with a scorer."""

from collections.abc import Mapping

import torch
from safetensors.torch import save

from ...weights import checksum


class LowRankChange:
    """For each of some linear layers, `NAME.up @ NAME.down` is added to its weights."""

    def __init__(self, tensors: Mapping[str, torch.Tensor]):
        self.tensors = {name: tensor.detach().cpu() for name, tensor in tensors.items()}
        self.checksum = checksum(save(self.tensors))

    @torch.no_grad()
    def applied_to(
        self, weights: Mapping[str, torch.Tensor], prefix: str = ""
    ) -> dict[str, torch.Tensor]:
        """New tensors for those that change: the given ones may be another pipe's."""
        changed = dict(weights)
        for name in {key.rpartition(".")[0] for key in self.tensors}:
            old = weights[f"{prefix}{name}.weight"]
            up, down = (self.tensors[f"{name}.{part}"].to(old) for part in ("up", "down"))
            changed[f"{prefix}{name}.weight"] = old.addmm(up, down)
        return changed
