"""The word aligners that we are compared with, as functions from two word lists to links."""

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cache

Peer = Callable[[list[str], list[str]], list[tuple[int, int]]]
BERT = "google-bert/bert-base-uncased"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"


def difflib_links(source: list[str], target: list[str]) -> list[tuple[int, int]]:
    lowered = ([word.lower() for word in words] for words in (source, target))
    blocks = SequenceMatcher(None, *lowered, autojunk=False).get_matching_blocks()
    return [(i + k, j + k) for i, j, size in blocks for k in range(size)]


def load_simalign(as_released: bool = False, device: str = "cpu", model: str = BERT) -> Peer:
    """SimAlign with its argmax matching. Time it only `as_released`."""
    from simalign import SentenceAligner

    aligner = SentenceAligner(model, "bpe", matching_methods="a", device=device)
    if not as_released:  # it reads layer 8, so its links are the same without those above
        del aligner.embed_loader.emb_model.encoder.layer[8:]

    def links(source: tuple[str, ...], target: tuple[str, ...]) -> list[tuple[int, int]]:
        return aligner.get_word_aligns(list(source), list(target))["inter"]

    remembered = links if as_released else cache(links)  # some splits are parts of others
    return lambda source, target: remembered(tuple(source), tuple(target))
