"""A Vocab for a language, which needs none of the packages that its tokenizer may."""

from functools import cache

from spacy.util import get_lang_class
from spacy.vocab import Vocab, create_vocab  # type: ignore[attr-defined]


def vocab_for(language: str, at_hand: Vocab) -> Vocab:
    """`at_hand` serves for its own language, for none, and for one that spaCy does not know."""
    make = _new if at_hand.in_memory_zone else _shared  # type: ignore[attr-defined]
    try:
        return at_hand if language in ("", at_hand.lang) else make(language)
    except ImportError:
        return at_hand


def _new(language: str) -> Vocab:
    return create_vocab(language, get_lang_class(language).Defaults)


_shared = cache(_new)
