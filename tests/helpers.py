"""What several test files need."""

import os
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_phrasealign.text.tree import Tree

ROOT = Path(__file__).parent.parent
CORPORA = Path(os.environ.get("PHRASEALIGN_CORPORA", ROOT.parent / "shared" / "data"))
COMMAND = Path(sys.executable).with_name("phrasealign")
BERT = "google-bert/bert-base-uncased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"

SOURCE = "Relying on teamwork, the scientists developed antivirus vaccines."
TARGET = "The scientific team created vaccines against the virus through teamwork."

needs_corpora = pytest.mark.skipif(
    not (CORPORA / "multimwa").is_dir(), reason="the corpora are not in PHRASEALIGN_CORPORA"
)
needs_sm = pytest.mark.skipif(
    not spacy.util.is_package("en_core_web_sm"), reason="en_core_web_sm is not installed"
)


def find(doc, text):
    start = doc.text.index(text)
    return doc.char_span(start, start + len(text), alignment_mode="expand")


def pipeline(**config):
    nlp = spacy.blank("en")
    return nlp, nlp.add_pipe("phrase_aligner", config=config)


def examples_of(nlp, pairs):
    docs = [pair.to_doc(nlp.vocab) for pair in pairs]
    return [Example(Doc(nlp.vocab, [token.text for token in doc]), doc) for doc in docs]


def summary(alignment):
    """Pairs and links, without their scores."""
    pairs = [
        (p.source.start, p.source.end, p.target.start, p.target.end, p.relation)
        for p in alignment.pairs
    ]
    return pairs, alignment.links


def random_tree(rng, max_words, max_nodes=None):
    """A forest with nodes of any degree, and unary chains."""
    while True:
        n = int(rng.integers(1, max_words + 1))
        brackets, todo = [], [(0, n)]
        while todo:
            start, end = todo.pop()
            brackets += [(start, end, "X")] * int(rng.choice([0, 1, 1, 1, 2]))
            if end - start > 1:
                cut = int(rng.integers(start + 1, end))
                todo += [(start, cut), (cut, end)]
        tree = Tree.from_brackets(n, brackets, keep_unary=True)
        if max_nodes is None or len(tree) <= max_nodes:
            return tree


def many_pairs(folder, count):
    """A TSV file of short pairs, each unlike the others."""
    verbs = [("bought", "purchased"), ("fixed", "repaired"), ("chose", "selected")]
    things = ["cars", "boats", "lamps", "chairs", "radios"]
    lines = [
        "\t".join(f"We {verb} {n + 2} {things[n % 5]}." for verb in verbs[n % 3]) + "\n"
        for n in range(count)
    ]
    (folder / "pairs.tsv").write_text("".join(lines))
    return folder / "pairs.tsv"
