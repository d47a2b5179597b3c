"""bfloat16 for the two large models, in which some CPUs get through a corpus twice as fast."""

from typing import Any

import torch


def round_products(aligner: Any) -> None:
    """The checker's weights are rounded once, but for those that its fingerprint is taken of."""
    encoder, module = aligner.model.encoder, aligner.checker.model()[1]
    rounded = torch.autocast(module.device.type, torch.bfloat16)
    encoder.encode_segments = rounded(encoder.encode_segments)
    module.forward = rounded(module.forward)
    for part in module.base_model.modules():
        if isinstance(part, torch.nn.Linear):
            part.to(torch.bfloat16)
