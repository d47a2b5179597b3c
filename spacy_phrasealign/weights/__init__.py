"""The bundled heads, and the file format that they share with trained pipelines.

A weights file is safetensors. Its metadata holds a format version, a checksum and a JSON
description: what is needed to build the network, and the encoder that it was trained on.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from ..errors import DamagedModelError, FormatError, ModelError

FORMAT_VERSION = 3
FOLDER = Path(__file__).parent


def checksum(*parts: bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:16]


def dump_weights(
    module: torch.nn.Module,
    info: Mapping[str, Any],
    *,
    half: bool = False,
    extra: Mapping[str, torch.Tensor] | None = None,
) -> bytes:
    tensors = {
        name: (tensor.half() if half and tensor.dim() > 1 else tensor).cpu().contiguous()
        for name, tensor in {**module.state_dict(), **(extra or {})}.items()
    }
    info = {"format_version": FORMAT_VERSION, **info}
    own = checksum(json.dumps(info).encode(), _split(save(tensors))[1])
    return save(tensors, {"info": json.dumps({**info, "checksum": own})})


def load_weights(
    data: bytes, kind: str | None = None, name: str = "A weights file"
) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    try:
        tensors, (header, body) = load(data), _split(data)
        info = dict(json.loads(json.loads(header)["__metadata__"]["info"]))
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise damaged(name, error) from error
    FormatError.check_version(f"{name} has", info.get("format_version"), FORMAT_VERSION)
    own = info.pop("checksum", None)  # older files have none
    if own and own != checksum(json.dumps(info).encode(), body):
        raise damaged(name, "its checksum does not match")
    if kind not in (None, info.get("kind")):
        raise ModelError(
            f"These weights are for a {info.get('kind')!r} model, and the config asks for "
            f"{kind!r}. Use the config that they were trained with."
        )
    return tensors, info


def read_weights(path: Path) -> bytes:
    """A file's bytes for `load_weights`. If it is missing or damaged, the error names it."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(
            f"Cannot read the weights {path}: {error.strerror}. Check the path, or reinstall."
        ) from error
    load_weights(data, name=str(path))
    return data


def _split(data: bytes) -> tuple[bytes, bytes]:
    """The header, and the tensors' bytes."""
    end = 8 + int.from_bytes(data[:8], "little")
    return data[8:end], data[end:]


def damaged(name: str, cause: object) -> DamagedModelError:
    return DamagedModelError(
        f"{name} is damaged, or was not written by spacy-phrasealign ({cause}). Reinstall the "
        "package or the pipeline that it belongs to."
    )
