"""What a frozen model gave, on disk, so that training runs it once for each input."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load, save

_COMMIT_EVERY = 2000

Item = TypeVar("Item", bound=tuple)


def once_each(
    items: Sequence[Item],
    run: Callable[[Sequence[Item]], Sequence[torch.Tensor]],
    cache: Path | None,
    model_id: str,
) -> list[torch.Tensor]:
    """Run each distinct item, unless the SQLite file `cache` has its result."""
    distinct = list(dict.fromkeys(items))
    if cache is None:
        found = dict(zip(distinct, run(distinct) if distinct else (), strict=True))
        return [found[item] for item in items]
    keys = {item: hashlib.sha256(repr((model_id, *item)).encode()).digest() for item in distinct}
    found = {}
    cache.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache, timeout=600)) as db:
        db.execute("CREATE TABLE IF NOT EXISTS vectors_v1 (key BLOB PRIMARY KEY, value BLOB)")
        for item, key in keys.items():
            if row := db.execute("SELECT value FROM vectors_v1 WHERE key = ?", (key,)).fetchone():
                found[item] = load(row[0])["vectors"]
        todo = [item for item in distinct if item not in found]
        for start in range(0, len(todo), _COMMIT_EVERY):
            chunk = todo[start : start + _COMMIT_EVERY]
            found.update(zip(chunk, run(chunk), strict=True))
            with db:
                db.executemany(
                    "INSERT OR REPLACE INTO vectors_v1 VALUES (?, ?)",
                    ((keys[item], save({"vectors": found[item].cpu()})) for item in chunk),
                )
    return [found[item] for item in items]
