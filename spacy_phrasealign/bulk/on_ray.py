"""The same work on Ray Data. Ray schedules the Parquet shards, and retries what a worker drops."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import PhraseAlignError
from ..pairfiles.reader import Row
from ..pipeline.base import Aligner
from .work import Result, Task, row_batches

logger = logging.getLogger(__name__)

# Shards start small, so that a small file keeps every worker busy too.
_FIRST_SHARD_ROWS, _MAX_SHARD_ROWS = 32, 4096
_GROWTH = 1.1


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
    """A Ray actor. It loads the model once."""

    def __init__(self, load: Callable[[], Aligner], task: Task):
        import spacy

        if _import_ray().get_gpu_ids() and not spacy.prefer_gpu():
            logger.warning("This worker has a GPU but no CuPy, so it runs on the CPU.")
        self.aligner, self.task = load(), task

    def __call__(self, block: Any) -> Any:
        import pyarrow.parquet

        shards = map(pyarrow.parquet.read_table, block["item"].to_pylist())
        rows = [Row(*json.loads(row)) for shard in shards for row in shard["row"].to_pylist()]
        results = [r for batch in row_batches(rows) for r in self.task.run(self.aligner, batch)]
        return pyarrow.Table.from_pylist([result._asdict() for result in results])


def run_on_ray(
    load: Callable[[], Aligner],
    task: Task,
    rows: Iterable[Row],
    address: str,
    folder: Path,
    workers: int | None,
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
            resources = ray.cluster_resources()
            gpus = int(resources.get("GPU", 0))
            room = min(int(resources.get("CPU", 0)), gpus or len(paths))
            workers = max(1, min(workers or room, room, len(paths)))
            # A block for each shard, which the worker reads: read_parquet would merge small
            # shards into one task, and wait for ever if the actors held all the cores.
            dataset = ray.data.from_items(paths, override_num_blocks=len(paths))
            aligned = dataset.map_batches(
                Worker,
                fn_constructor_args=(load, task),
                compute=ray.data.ActorPoolStrategy(size=workers),
                batch_size=None,
                batch_format="pyarrow",
                num_cpus=1,
                num_gpus=min(gpus, 1),
            )
            for table in aligned.iter_batches(batch_size=None, batch_format="pyarrow"):
                yield [Result(**result) for result in table.to_pylist()]
        finally:
            ray.shutdown()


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
