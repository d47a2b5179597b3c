"""The same work on Ray Data. Ray schedules the Parquet shards, and retries what a worker drops."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import PhraseAlignError
from ..formats.pairs.reader import Row
from ..pipeline.base import Aligner
from ..render.plain import one_line
from .work import Result, Task, row_batches

logger = logging.getLogger(__name__)

# Shards start small, so that a small file keeps every worker busy too.
_FIRST_SHARD_ROWS, _MAX_SHARD_ROWS = 32, 4096
_GROWTH = 1.1
_MAX_TRIES = 4


def _import_ray() -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray.data
    except ImportError as error:
        raise PhraseAlignError(
            "--ray needs Ray Data: pip install 'spacy-phrasealign[ray]'"
        ) from error
    return ray


class Worker:
    """A Ray actor. It loads the model once, in the folder where the command was given."""

    def __init__(self, load: Callable[[], Aligner], task: Task, folder: str):
        with suppress(OSError):  # a node without that folder needs absolute paths
            os.chdir(folder)
        # Not yet: Ray would wrap an error in pages of its own, and start the worker again.
        self.load, self.task = cache(load), task

    def __call__(self, block: Any) -> Any:
        import pyarrow

        try:
            rows = [row for path in block["item"].to_pylist() for row in _read_shard(path)]
            results = [r for batch in row_batches(rows) for r in self.task.run(self.load(), batch)]
        except Exception as error:
            return pyarrow.table({"failure": [one_line(str(error) or repr(error))]})
        return pyarrow.Table.from_pylist([result._asdict() for result in results])


def run_on_ray(
    load: Callable[[], Aligner],
    task: Task,
    rows: Iterable[Row],
    address: str,
    folder: Path,
    workers: int | None,
    on_gpus: bool,
) -> Iterator[list[Result]]:
    """Results in the order of the rows. Every node must see `folder`, where the shards go."""
    ray = _import_ray()
    with TemporaryDirectory(prefix="shards-", dir=folder) as shards:
        paths = _write_shards(rows, Path(shards).resolve())
        if not paths:
            return
        _connect(ray, address, workers)
        try:
            context = ray.data.DataContext.get_current()
            context.execution_options.preserve_order = True
            context.enable_progress_bars = context.print_on_execution_start = False
            logging.getLogger("ray.data").setLevel(logging.ERROR)
            size = pool_size(ray.cluster_resources(), workers, len(paths), on_gpus)
            # A block for each shard, which the worker reads: read_parquet would merge small
            # shards into one task, and wait for ever if the actors held all the cores.
            dataset = ray.data.from_items(paths, override_num_blocks=len(paths))
            aligned = dataset.map_batches(
                Worker,
                fn_constructor_args=(load, task, os.getcwd()),
                compute=ray.data.ActorPoolStrategy(size=size),
                batch_size=None,
                batch_format="pyarrow",
                num_cpus=1,
                num_gpus=int(on_gpus),
            )
            for table in aligned.iter_batches(batch_size=None, batch_format="pyarrow"):
                if "failure" in table.column_names:
                    raise PhraseAlignError(f"On a Ray worker: {table['failure'][0]}")
                yield [Result(**result) for result in table.to_pylist()]
        except ray.exceptions.RayError as error:
            raise PhraseAlignError(
                f"Ray failed: {str(error).strip()[-300:]} What is done is kept for --resume."
            ) from error
        finally:
            ray.shutdown()


def pool_size(resources: Mapping[str, float], asked: int | None, shards: int, on_gpus: bool) -> int:
    cores, gpus = (int(resources.get(kind, 0)) for kind in ("CPU", "GPU"))
    if on_gpus and not gpus:
        raise PhraseAlignError("Ray finds no GPU. For the CPU, leave out --gpu-id.")
    if gpus and not on_gpus:
        logger.warning("The workers use the CPU. For Ray's %d GPU(s), give --gpu-id 0.", gpus)
    return max(1, min(asked or cores, cores, shards, gpus if on_gpus else cores))


def _connect(ray: Any, address: str, workers: int | None) -> None:
    local = {"num_cpus": workers, "include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    try:
        ray.init(address, logging_level=logging.ERROR, **(local if address == "local" else {}))
    except (ConnectionError, ValueError) as error:
        raise PhraseAlignError(
            f"No Ray cluster answers at {address!r} ({error}). Check the address, or give "
            "--ray alone to start one on this machine."
        ) from error


def _write_shards(rows: Iterable[Row], folder: Path) -> list[str]:
    import pyarrow.parquet

    paths: list[str] = []
    remaining, size = iter(rows), float(_FIRST_SHARD_ROWS)
    while shard := [json.dumps(row) for row in islice(remaining, int(size))]:
        paths.append(str(folder / f"{len(paths):08}.parquet"))
        pyarrow.parquet.write_table(pyarrow.table({"row": shard}), paths[-1])
        size = min(size * _GROWTH, _MAX_SHARD_ROWS)
    return paths


def _read_shard(path: str) -> list[Row]:
    """Tries are counted here: Ray retries for ever, and its option to limit that is deprecated."""
    import pyarrow.parquet

    rows = [Row(*json.loads(row)) for row in pyarrow.parquet.read_table(path)["row"].to_pylist()]
    with open(f"{path}.tries", "ab") as tries:
        if tries.tell() >= _MAX_TRIES:
            raise PhraseAlignError(
                f"{_MAX_TRIES} workers died on lines {rows[0].line} to {rows[-1].line}, as they do "
                "when memory runs out. Run the command with fewer --workers and --resume."
            )
        tries.write(b".")
    return rows
