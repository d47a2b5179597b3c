"""An alignment as a NetworkX graph. `Alignment.to_networkx` describes it."""

import networkx as nx

from ..text.tree import Bracket
from .index import AlignmentIndex
from .plain import SIDES

Node = tuple[str, int]


def to_graph(index: AlignmentIndex) -> nx.DiGraph:
    graph = nx.DiGraph()
    outermost: list[dict[Bracket, Node]] = [{}, {}]
    leaves: list[dict[int, Node]] = [{}, {}]
    for side, (name, text) in enumerate(zip(SIDES, index.texts, strict=True)):
        paired = {(*row.ranges[side], row.labels[side]) for row in index.pairs}
        brackets = [*text.nodes, *sorted(paired.difference(text.nodes))]
        for number, (start, end, label) in enumerate(brackets):
            node = outermost[side][start, end, label] = name, number
            leaves[side].setdefault(start, node)
            graph.add_node(
                node, start=start, end=end, label=label, text=text.span((start, end)).text
            )
        for number, parent in enumerate(text.aligned_tree.parents.tolist()):
            if parent >= 0:
                graph.add_edge((name, parent), (name, number), kind="child")
    for (i, j), score, _ in index.links:
        graph.add_edge(leaves[0][i], leaves[1][j], kind="link", link_score=score)
    for row in index.pairs:
        graph.add_edge(
            *(outermost[side][(*row.ranges[side], row.labels[side])] for side in (0, 1)),
            kind="pair",
            score=row.score,
            relation=row.relation,
            compositional=row.compositional,
        )
    return graph
