"""Frozen activations on disk, so that training encodes each sentence once."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import torch
from safetensors.torch import load, save

from ..words import Segment

_COMMIT_EVERY = 2000

Encode = Callable[[Sequence[Segment]], list[torch.Tensor]]


def encode_cached(
    path: Path, encoder_id: str, segments: Sequence[Segment], encode: Encode
) -> list[torch.Tensor]:
    """Look segments up in the SQLite file at `path`; encode and add those missing."""
    keys = [
        hashlib.sha256(repr((encoder_id, s.words, s.spaces)).encode()).digest() for s in segments
    ]
    found: dict[bytes, torch.Tensor] = {}
    missing: dict[bytes, Segment] = {}
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=600)) as db:
        db.execute("CREATE TABLE IF NOT EXISTS vectors_v1 (key BLOB PRIMARY KEY, value BLOB)")
        for key, segment in dict(zip(keys, segments, strict=True)).items():
            row = db.execute("SELECT value FROM vectors_v1 WHERE key = ?", (key,)).fetchone()
            if row:
                found[key] = load(row[0])["vectors"]
            else:
                missing[key] = segment
        todo = list(missing)
        for start in range(0, len(todo), _COMMIT_EVERY):
            chunk = todo[start : start + _COMMIT_EVERY]
            found.update(zip(chunk, encode([missing[key] for key in chunk]), strict=True))
            with db:
                db.executemany(
                    "INSERT OR REPLACE INTO vectors_v1 VALUES (?, ?)",
                    ((key, save({"vectors": found[key].cpu()})) for key in chunk),
                )
    return [found[key] for key in keys]
