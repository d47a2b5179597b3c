"""Which trees the bundled parser is trained, chosen and tested on."""

import random
import zlib
from pathlib import Path

from spacy_phrasealign.forms import plain_form
from spacy_phrasealign.text.words import Segment

from .penn import GoldTree, read_treebank

_MAX_WORDS = 80
_DEV_SHARE = 25  # one document in 25
MCTB_DOMAINS = ("dialogue", "law", "literature")


def training_trees(
    corpora: Path, craft_documents: int, sample: int = 0
) -> tuple[list[GoldTree], list[GoldTree]]:
    """Train and dev trees, split by document. Dev has manual trees only. `sample` limits train."""
    masc = sorted(corpora.glob("masc/*/*.mrg*"))
    gum = sorted(corpora.glob("gum/const/*.ptb"))
    craft = sorted(corpora.glob("craft/penn/*.tree"))[:craft_documents]
    train: list[GoldTree] = []
    dev: list[GoldTree] = []
    seen = set()
    for path in masc + gum + craft:
        draw = zlib.crc32(path.name.encode())
        held_out = path in masc and draw % _DEV_SHARE == 0
        # spaCy splits hyphens and older treebanks do not: the parser must know both.
        for tree in read_treebank(path, join_hyphens=draw // _DEV_SHARE % 2 == 0):
            segment = segment_of(tree)
            if len(tree.words) <= _MAX_WORDS and tree.brackets and segment not in seen:
                seen.add(segment)
                (dev if held_out else train).append(tree)
    return random.Random(0).sample(train, sample) if sample else train, dev


def mctb_trees(corpora: Path, domain: str) -> list[GoldTree]:
    return list(read_treebank(corpora / "mctb" / f"{domain}.cleaned.txt"))


def segment_of(tree: GoldTree) -> Segment:
    words = tuple(plain_form(word) or "_" for word in tree.words)
    return Segment(words, (True,) * len(words))
