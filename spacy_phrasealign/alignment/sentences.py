"""Which sentences correspond, read off the links."""

from bisect import bisect_right

from .index import AlignmentIndex
from .rows import Range

# Two sentences correspond if they share this much of the shorter one's content words.
_MIN_SHARE = 0.2


def sentence_groups(index: AlignmentIndex) -> list[tuple[list[Range], list[Range]]]:
    import networkx as nx

    sentences = [text.sentences for text in index.texts]
    starts = [[start for start, _ in side] for side in sentences]
    telling = [
        [set(filter(text.is_content, words)) or set(words) for words in map(text.words_in, side)]
        for text, side in zip(index.texts, sentences, strict=True)
    ]
    shared: dict[tuple[int, int], int] = {}
    for (i, j), _, _ in index.links:
        a, b = bisect_right(starts[0], i) - 1, bisect_right(starts[1], j) - 1
        if i in telling[0][a] or j in telling[1][b]:
            shared[a, b] = shared.get((a, b), 0) + 1
    graph = nx.Graph(
        ((0, a), (1, b))
        for (a, b), count in shared.items()
        if count >= _MIN_SHARE * min(len(telling[0][a]), len(telling[1][b]))
    )
    return [
        (
            [sentences[0][number] for side, number in group if side == 0],
            [sentences[1][number] for side, number in group if side == 1],
        )
        for group in sorted(map(sorted, nx.connected_components(graph)))
    ]
