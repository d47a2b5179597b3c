"""Encoders with the bundled weights that were trained on them."""

from typing import NamedTuple

_BERT = {
    "name": "google-bert/bert-base-uncased",
    "layers": (0, 4, 6, 8),
    "expected": "8b6ed76882ba1b3b",
}
_MINILM = {
    "name": "sentence-transformers/all-MiniLM-L6-v2",
    "layers": (0, 2, 3, 4),
    "expected": "714dc1af709bc396",
}
_LABSE = {
    "name": "sentence-transformers/LaBSE",
    "layers": (2, 4, 6, 8),
    "expected": "da9e95b53487218e",
}


class Preset(NamedTuple):
    """All but `encoder` name files in weights/. Without a scorer, phrases are pooled."""

    encoder: dict
    parser: str
    scorer: str | None
    relation: str
    multilingual: bool = False


PRESETS = {
    "default": Preset(_BERT, "parser.safetensors", "default.safetensors", "relation.safetensors"),
    "fast": Preset(
        _MINILM, "fast-parser.safetensors", "fast.safetensors", "fast-relation.safetensors"
    ),
    "multilingual": Preset(
        _LABSE,
        "multilingual-parser.safetensors",
        "multilingual.safetensors",
        "relation.safetensors",  # for two English texts, and without word vectors
        multilingual=True,
    ),
    "pooled": Preset(_BERT, "parser.safetensors", None, "relation.safetensors"),
}


def get_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise ValueError(f"Unknown preset {name!r}. Choose from {list(PRESETS)}.")
    return PRESETS[name]
