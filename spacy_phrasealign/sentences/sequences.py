"""What two sequences have in common, in order."""

from collections.abc import Hashable, Sequence

from rapidfuzz.distance import Indel

from ..text.ranges import Link, runs_of


def common_runs(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[list[Link]]:
    """A longest common subsequence, in runs of neighbours."""
    numbers = {key: n for n, key in enumerate(dict.fromkeys(left).keys() & set(right))}
    # Its table has a bit for each two items, so those that only one side has are left out.
    old, new = ([n for n, key in enumerate(keys) if key in numbers] for keys in (left, right))
    found = Indel.opcodes([numbers[left[i]] for i in old], [numbers[right[j]] for j in new])
    links = (
        (old[block.a + n], new[block.b + n])
        for block in found.as_matching_blocks()
        for n in range(block.size)
    )
    return runs_of(links, lambda run, link: run[-1] == (link[0] - 1, link[1] - 1))
