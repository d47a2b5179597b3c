"""CTED as Appendix B of Arase and Tsujii (2020) has it: costs, and a flow for each cell.

This is the slow, readable formulation that the compiled decoder is checked against.
"""

from operator import itemgetter

import networkx as nx
import numpy as np

# NetworkX's simplex can stall on float costs.
_SCALE = 10**9
_SOURCE_NULL, _TARGET_NULL = "source null", "target null"

Cell = tuple[str, int, int]


class FlowMapping:
    """The same interface as `CompiledMapping`."""

    def __init__(self, source_parents: np.ndarray, target_parents: np.ndarray, gains: np.ndarray):
        self._gains = np.pad(gains.astype(np.float64), (0, 1))
        source, target = _children(source_parents), _children(target_parents)
        # The optimum depends on the gains alone, so any null cost will do that keeps costs
        # non-negative. Capping a cost at 2 * null lets two parents both stay null.
        null = round(_SCALE * max(float(self._gains.max()), 1.0))
        costs = (2 * null - np.rint(_SCALE * self._gains.clip(min=0)).astype(np.int64)).tolist()
        delete, insert = _null_costs(source, null), _null_costs(target, null)
        distance = {"D": np.zeros_like(self._gains, np.int64)}
        distance["F"] = np.zeros_like(distance["D"])
        self._steps: dict[Cell, list[Cell]] = {}
        for i, left in enumerate(source):
            for j, right in enumerate(target):
                for table in "FD":  # Equations 2 and 3
                    here = distance[table]
                    if table == "F":
                        options = [_min_cost_flow(left, right, distance["D"], delete, insert)]
                    else:
                        options = [(distance["F"][i, j] + costs[i][j], [("F", i, j)])]
                    options += [(delete[i] + here[k, j] - delete[k], [(table, k, j)]) for k in left]
                    options += [
                        (insert[j] + here[i, k] - insert[k], [(table, i, k)]) for k in right
                    ]
                    here[i, j], self._steps[table, i, j] = min(options, key=itemgetter(0))
        self.subtree_gains = (np.add.outer(delete, insert) - distance["D"])[:-1, :-1] / _SCALE
        self.pairs = self.subtree_pairs(len(source) - 1, len(target) - 1)

    def subtree_pairs(self, source_node: int, target_node: int) -> np.ndarray:
        pairs = []
        todo = [("D", source_node, target_node)]
        while todo:
            table, i, j = cell = todo.pop()
            if table == "D" and self._steps[cell] == [("F", i, j)] and self._gains[i, j] > 0:
                pairs.append((i, j))
            todo += self._steps[cell]
        return np.array(pairs, dtype=np.int64).reshape(-1, 2)


def _children(parents: np.ndarray) -> list[list[int]]:
    """Each node's children. One more node, the last, is the parent of all roots."""
    children: list[list[int]] = [[] for _ in range(len(parents) + 1)]
    for node, parent in enumerate(parents.tolist()):
        children[parent].append(node)
    return children


def _null_costs(children: list[list[int]], null: int) -> list[int]:
    """D[i][0]: the cost of leaving each whole subtree unaligned."""
    costs: list[int] = []
    for below in children:
        costs.append(null + sum(costs[child] for child in below))
    return costs


def _min_cost_flow(
    left: list[int], right: list[int], distance: np.ndarray, delete: list[int], insert: list[int]
) -> tuple[int, list[Cell]]:
    """The cheapest matching of two nodes' children: the network of Figure 5."""
    graph = nx.DiGraph()
    graph.add_edge("start", _SOURCE_NULL, capacity=len(right), weight=0)
    graph.add_edge(_SOURCE_NULL, _TARGET_NULL, capacity=min(len(left), len(right)), weight=0)
    graph.add_edge(_TARGET_NULL, "sink", capacity=len(left), weight=0)
    for i in left:
        graph.add_edge("start", ("s", i), capacity=1, weight=0)
        graph.add_edge(("s", i), _TARGET_NULL, capacity=1, weight=delete[i])
        for j in right:
            graph.add_edge(("s", i), ("t", j), capacity=1, weight=int(distance[i, j]))
    for j in right:
        graph.add_edge(_SOURCE_NULL, ("t", j), capacity=1, weight=insert[j])
        graph.add_edge(("t", j), "sink", capacity=1, weight=0)
    flow = nx.max_flow_min_cost(graph, "start", "sink")
    matched = [("D", i, j) for i in left for j in right if flow["s", i]["t", j]]
    return nx.cost_of_flow(graph, flow), matched
