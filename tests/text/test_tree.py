from itertools import product

import numpy as np
import pytest
from helpers import random_tree

from spacy_phrasealign.errors import TreeError
from spacy_phrasealign.text.tree import Tree, chains_by_links

BRACKETS = [(0, 3, "S"), (0, 1, "NP"), (1, 3, "S"), (1, 3, "VP")]


def test_a_unary_chain_is_one_node_with_its_outermost_label():
    tree = Tree.from_brackets(3, BRACKETS)
    assert tree.labels == ("NP", "", "", "S", "S")
    assert tree.parents.tolist() == [4, 3, 3, 4, -1]
    assert tree.sizes.tolist() == [1, 1, 1, 3, 5]


def test_unary_chains_can_be_kept():
    assert Tree.from_brackets(3, BRACKETS, keep_unary=True).brackets() == BRACKETS


@pytest.mark.parametrize("brackets", [[(0, 2, "A"), (1, 3, "B")], [(0, 4, "A")], [(1, 1, "A")]])
def test_what_is_no_tree_is_refused(brackets):
    with pytest.raises(TreeError):
        Tree.from_brackets(3, brackets)


def test_select_keeps_the_nodes_inside():
    tree = Tree.from_brackets(3, BRACKETS).select([(1, 3)])
    assert (tree.brackets(), len(tree)) == ([(0, 2, "S")], 3)


def test_chains_hold_exactly_the_pairs_that_no_link_crosses():
    rng = np.random.default_rng(0)
    for _ in range(100):
        s, t = random_tree(rng, 6), random_tree(rng, 6)
        links = {(int(rng.integers(s.n_words)), int(rng.integers(t.n_words))) for _ in range(4)}
        expected = set()
        for u, v in product(range(len(s)), range(len(t))):
            ends = [(s.starts[u] <= i < s.ends[u], t.starts[v] <= j < t.ends[v]) for i, j in links]
            if any(a for a, _ in ends) and all(a == b for a, b in ends):
                expected.add((u, v))
        assert {p for chains in chains_by_links(s, t, links) for p in product(*chains)} == expected
