"""Run a network's batches side by side, each on one core.

Small operations gain little when torch spreads each over the cores, and between them all
cores but one wait for Python.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache
from threading import Barrier
from typing import TypeVar

import torch
from spacy.util import minibatch

from .devices import give_back_memory, is_plain_inference

# With more, they would mostly wait for the interpreter's lock, so each gets several cores.
_MAX_WORKERS = 4
_MANY_BATCHES, _BATCHES_BEFORE_TRIMMING = 40, 8

Batch = TypeVar("Batch")
Result = TypeVar("Result")


def each_batch(
    run: Callable[[Batch], Result], batches: Sequence[Batch], *, side_by_side: bool
) -> list[Result]:
    """Give the smallest first. They run last, in the memory that the larger ones have freed."""
    run_all: Callable[..., Iterable[Result]] = _on_all_cores if side_by_side else map
    if len(batches) < _MANY_BATCHES:
        return list(run_all(run, list(reversed(batches))))[::-1]
    results: list[Result] = []
    for some in minibatch(reversed(batches), _BATCHES_BEFORE_TRIMMING):
        results += run_all(run, some)
        give_back_memory()
    return results[::-1]


def _on_all_cores(run: Callable[[Batch], Result], batches: list[Batch]) -> list[Result]:
    cores = torch.get_num_threads()
    workers = max(n for n in range(1, _MAX_WORKERS + 1) if cores % n == 0)
    # torch's modes hold for one thread only.
    mode = torch.inference_mode() if torch.is_inference_mode_enabled() else torch.no_grad()
    even = len(batches) - len(batches) % workers  # the rest get all cores, or some would idle
    if workers > 1 and even and is_plain_inference():
        try:
            started = _pool(workers, cores, os.getpid()).map(mode(run), batches[:even])
        except RuntimeError:  # no pool takes work once the main thread has ended
            return list(map(run, batches))
        return [*started, *map(run, batches[even:])]
    return list(map(run, batches))


@lru_cache(maxsize=1)
def _pool(workers: int, cores: int, _process: int) -> ThreadPoolExecutor:
    """It is kept, since each thread has its own compiled kernels."""
    pool, all_there = ThreadPoolExecutor(workers, "phrasealign"), Barrier(workers)

    def start() -> None:
        torch.get_num_threads()  # or the thread's first operation would set it anew
        torch.set_num_threads(cores // workers)
        all_there.wait()

    try:
        wait([pool.submit(start) for _ in range(workers)])
    finally:
        all_there.abort()  # after an interrupt, those that did start would wait for ever
        torch.set_num_threads(cores)  # the last value is also what later threads start with
    return pool
