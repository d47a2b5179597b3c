"""Tokens for a text that came as a string. The tokenizer itself is used as it is."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate

from spacy.tokens import Doc
from spacy.vocab import Vocab

from .ranges import Range
from .wrapping import wraps_in

Tokenize = Callable[[str], Doc]


def doc_with_tokens(vocab: Vocab, text: str, tokens: Sequence[Range]) -> Doc:
    """What lies between them becomes a token too, but for one space after each."""
    words, spaces, done = [], [], 0
    for start, end in [*tokens, (len(text), len(text))]:
        has_space = text[end : end + 1] == " "
        for word, space in ((text[done:start], False), (text[start:end], has_space)):
            words += [word] * bool(word)
            spaces += [space] * bool(word)
        done = end + has_space
    return Doc(vocab, words, spaces)


def keeping_whole(tokenize: Tokenize, text: str, whole: Sequence[Range]) -> Doc:
    """Each of these ranges is one token, and what lies between them is tokenized by itself."""
    if not whole:
        return tokenize(text)
    tokens: list[Range] = []
    norms: dict[int, str] = {}
    done = 0
    for start, end in [*whole, (len(text), len(text))]:
        part = tokenize(text[done:start])
        if part.text != text[done:start]:  # a tokenizer that rewrites its text gives no offsets
            return tokenize(text)
        words = [token for token in part if not token.is_space]
        tokens += [(done + token.idx, done + token.idx + len(token)) for token in words]
        norms |= {done + token.idx: token.norm_ for token in words}
        tokens += [(start, end)] * (start < end)
        done = end
    doc = doc_with_tokens(part.vocab, text, tokens)
    for token in doc:  # a pipeline's models read them: "not" for "n't"
        token.norm_ = norms.get(token.idx, token.norm_)
    return doc


def across_wraps(tokenize: Tokenize, text: str) -> Doc:
    """The tokens that Chinese or Japanese has on one line. A word may then hold a line break."""
    if not (wraps := wraps_in(text)):
        return tokenize(text)
    edges = [0, *(edge for wrap in wraps for edge in wrap), len(text)]
    lines = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    joins = list(accumulate(map(len, lines[:-1])))
    shifts = [0, *accumulate(end - start for start, end in wraps)]
    doc = tokenize("".join(lines))
    found = ((token.idx, token.idx + len(token)) for token in doc if not token.is_space)
    tokens = [
        (start + shifts[bisect_right(joins, start)], end + shifts[bisect_left(joins, end)])
        for start, end in found
    ]
    return doc_with_tokens(doc.vocab, text, tokens)
