"""Make what an alignment holds outlive `nlp.memory_zone()`, which frees new strings and words."""

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from .rows import Range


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
