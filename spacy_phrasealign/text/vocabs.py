"""Vocabs: one for any language, and Docs and Spans that outlive `nlp.memory_zone()`."""

from functools import cache

from spacy.tokens import Doc, Span
from spacy.util import get_lang_class
from spacy.vocab import (
    Vocab,
    create_vocab,  # type: ignore[attr-defined]
)

from .ranges import Range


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


def lasting_span(doc: Doc, tokens: Range, label: str = "", kb_id: str = "") -> Span:
    add = doc.vocab.strings.add
    return Span(doc, *tokens, add(label, False), kb_id=add(kb_id, False))  # type: ignore[call-arg]


def lasting_vocab(vocab: Vocab) -> Vocab:
    """In a zone, a vocab of its own, which is freed with the last of its Docs."""
    if not vocab.in_memory_zone:  # type: ignore[attr-defined]
        return vocab
    getters = vocab.lex_attr_getters  # type: ignore[attr-defined]
    own = Vocab(getters, lookups=vocab.lookups, writing_system=vocab.writing_system)
    own.vectors.data, own.vectors.key2row = vocab.vectors.data, vocab.vectors.key2row
    return own


def lasting_doc(doc: Doc) -> Doc:
    vocab = lasting_vocab(doc.vocab)
    if vocab is doc.vocab:
        return doc
    copy = Doc(vocab).from_bytes(doc.to_bytes(exclude=["user_data"]))
    copy.user_data.update(doc.user_data)
    return copy
