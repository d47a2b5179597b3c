"""Encoders with the bundled weights that were trained on them."""

from dataclasses import dataclass

_BERT = {
    "name": "google-bert/bert-base-uncased",
    "layers": (0, 4, 6, 8),
    "expected": "8b6ed76882ba1b3b",
}


@dataclass(frozen=True)
class Preset:
    """`parser` and `scorer` name files in weights/. Without a scorer, phrases are pooled."""

    encoder: dict
    parser: str
    scorer: str | None


PRESETS = {
    "default": Preset(_BERT, "parser.safetensors", "default.safetensors"),
    "pooled": Preset(_BERT, "parser.safetensors", None),
}


def get_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise ValueError(f"Unknown preset {name!r}. Choose from {list(PRESETS)}.")
    return PRESETS[name]
