"""The bundled heads, and the file format that they share with trained pipelines.

A weights file is safetensors. Its metadata holds a format version and a JSON description:
what is needed to build the network, and the encoder that it was trained on.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from ..errors import FormatError, ModelError

FORMAT_VERSION = 1
FOLDER = Path(__file__).parent


def dump_weights(module: torch.nn.Module, info: Mapping[str, Any], *, half: bool = False) -> bytes:
    tensors = {
        name: (tensor.half() if half and tensor.dim() > 1 else tensor).cpu().contiguous()
        for name, tensor in module.state_dict().items()
    }
    return save(tensors, {"info": json.dumps({"format_version": FORMAT_VERSION, **info})})


def load_weights(
    data: bytes, kind: str | None = None
) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    try:
        tensors = load(data)
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        info = json.loads(header["__metadata__"]["info"])
    except (SafetensorError, KeyError, ValueError) as error:
        raise FormatError(
            f"These weights are damaged, or were not written by spacy-phrasealign ({error}). "
            "Reinstall the package or the pipeline that they belong to."
        ) from error
    FormatError.check_version("These weights have", info.get("format_version"), FORMAT_VERSION)
    if kind not in (None, info.get("kind")):
        raise ModelError(
            f"These weights are for a {info.get('kind')!r} model, and the config asks for "
            f"{kind!r}. Use the config that they were trained with."
        )
    return tensors, info
