"""Batches of similar size, so that little of the work is padding."""

from collections.abc import Iterator, Sequence


def batches_by_size(sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Group indices, smallest first, so that count x largest size stays in budget."""
    batch: list[int] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        if batch and (len(batch) + 1) * sizes[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
