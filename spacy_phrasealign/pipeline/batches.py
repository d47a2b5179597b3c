"""Texts as users give them, in any language: turned into Docs, and guarded in a batch."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from ..errors import ModelError
from ..text.blocks import BLOCKS_KEY, Block
from ..text.limits import MAX_CHARACTERS, check_characters, keep_rules_whole
from ..text.markup import find_markup
from ..text.ranges import Range
from ..text.tokens import across_wraps, keeping_whole
from ..text.vocabs import lasting_doc
from ..text.wrapping import wraps_in

_BATCH_DOCS = 256
# Sudachi refuses more than 48 KB at once.
_JAPANESE_PIECE = r"(?s).{1,10000}\Z|.{1,9999}[。\n]|.{10000}"
_LATIN_WORD = r"[A-Za-z0-9](?:[A-Za-z0-9]|(?<=\d)[.,](?=\d))+"
Text = Doc | Span | str


def pairs_as_docs(
    pairs: Sequence[Any], nlp: Language, preprocess: Callable[[list], Iterator[tuple[Doc, int]]]
) -> list[Doc | Span]:
    """Each source and target in turn. Strings go through the pipeline, as their Docs would."""
    for pair in pairs:
        if isinstance(pair, Text) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise TypeError(f"Expected a (source, target) pair; got {pair!r:.80}.")
    texts = [text for pair in pairs for text in pair]
    for text in texts:
        if not isinstance(text, Text):
            raise TypeError(f"Expected a Doc, a Span or a string; got {type(text).__name__}.")
        if isinstance(text, str):
            check_characters(text)
    strings = [(text, i) for i, text in enumerate(texts) if isinstance(text, str)]
    ready = [text for pair in pairs for text in texts_in((None, None), pair, nlp)]
    todo = [(ready[i], i) for _, i in strings]
    docs = {i: lasting_doc(doc) for doc, i in preprocess(todo)} if strings else {}
    for text, i in strings:
        if i not in docs:
            raise ValueError(f"An error handler dropped the text {text[:40]!r}.")
    return [docs.get(i, text) for i, text in enumerate(texts)]


def structured(aligner: Any, text: str | Doc, blocks: Sequence[Block]) -> str | Doc:
    """What `texts_in` gave, with the blocks that its reader knew, and through its pipeline."""
    if isinstance(text, str) and not blocks:
        return text
    doc = aligner.nlp.make_doc(text) if isinstance(text, str) else text
    if blocks:
        doc.user_data[BLOCKS_KEY] = tuple(blocks)
    return next(aligner.preprocess([(doc, 0)]))[0] if doc.lang_ == aligner.nlp.lang else doc


def guarded(pipe: Any, work: Callable[[list[Any]], list[Any]], batch: list[Any]) -> Iterator[Any]:
    """Do a batch's work. If it fails, go item by item, and give None for the one to blame."""
    try:
        return iter(work(batch))
    except ModelError:
        raise  # no item is to blame, and every later one would fail too
    except Exception as error:
        if len(batch) == 1:
            pipe.get_error_handler()(pipe.name, pipe, _docs_in(batch[0]), error)
            return iter([None])
    return (result for item in batch for result in guarded(pipe, work, [item]))


def _docs_in(item: Any) -> list[Doc]:
    if isinstance(item, tuple | list):
        return [doc for part in item for doc in _docs_in(part)]
    return [item] if isinstance(item, Doc) else [item.doc] if isinstance(item, Span) else []


@cache
def _blank_pipeline(language: str) -> Language:
    try:
        nlp = spacy.blank(language)
    except ImportError as error:
        raise ModelError(
            f"spaCy's tokenizer for {language!r} needs a package. Install it, or split the words "
            f"with spaces yourself and give --tokenized. spaCy says: {error}"
        ) from error
    nlp.max_length = MAX_CHARACTERS
    keep_rules_whole(nlp)
    return nlp


def texts_in(
    languages: Sequence[str | None],
    texts: Sequence[Any],
    nlp: Language,
    borders: Collection[int] = (),
    cuts: Collection[int] = (),
) -> list[Any]:
    """A pair, each string as `text_in` gives it, with its placeholders and tags kept whole.

    borders: characters of the source at which a token must be free to start or end.
    cuts: those at which one must.
    """
    if not any(isinstance(text, str) for text in texts):
        return list(texts)
    codes = {
        (code or nlp.lang) if isinstance(text, str) else text.doc.lang_
        for code, text in zip(languages, texts, strict=True)
    }
    written = [text if isinstance(text, str) else text.text for text in texts]
    marks = find_markup(written, translated=len(codes) > 1)
    if len(codes) == 1 and not all(isinstance(text, str) for text in texts):
        marks = [[], []]  # a Doc keeps its tokens, and the same words must get the same ones
    old, new = ([mark[:2] for mark in own] for own in marks)
    old = [(a, b) for a, b in old if not any(a < at < b for at in (*borders, *cuts))]
    wholes = sorted({*old, *zip(cuts, cuts, strict=True)}), new
    return [
        text_in(code, text, nlp, whole) if isinstance(text, str) else text
        for code, text, whole in zip(languages, texts, wholes, strict=True)
    ]


def text_in(
    language: str | None, text: str, nlp: Language, whole: Sequence[Range] = ()
) -> str | Doc:
    """What to give `nlp`'s pipeline for it. Another language gets its tokenizer alone.

    whole: the characters that are to be one token each.
    """
    check_characters(text)
    code = str(language or nlp.lang)
    tokenize = nlp.make_doc if code == nlp.lang else partial(_tokenized, code)
    if code in ("zh", "ja") and wraps_in(text):
        return keeping_whole(partial(across_wraps, tokenize), text, whole)
    return keeping_whole(tokenize, text, whole) if whole or code != nlp.lang else text


def _tokenized(language: str, text: str) -> Doc:
    blank = _blank_pipeline(language)
    if language == "zh":
        return _with_latin_words_whole(blank.make_doc(text))
    if language != "ja" or not text:
        return blank.make_doc(text)
    pieces = re.findall(_JAPANESE_PIECE, text)
    return Doc.from_docs(list(map(blank.make_doc, pieces)), ensure_whitespace=False)


def _with_latin_words_whole(doc: Doc) -> Doc:
    """spaCy's Chinese tokenizer splits "Google" and "1,500" into characters too."""
    with doc.retokenize() as retokenizer:
        for match in re.finditer(_LATIN_WORD, doc.text):
            if span := doc.char_span(*match.span()):
                retokenizer.merge(span)
    return doc


def in_own_pipelines(nlp: Language, texts: Iterable[str | Doc]) -> Iterator[Doc]:
    """Run strings and Docs of its language through `nlp`, and leave other Docs as they are."""

    def is_foreign(text: str | Doc) -> bool:
        return isinstance(text, Doc) and text.lang_ != nlp.lang

    for batch in minibatch(texts, _BATCH_DOCS):
        own = nlp.pipe((text for text in batch if not is_foreign(text)), batch_size=_BATCH_DOCS)
        yield from (text if is_foreign(text) else next(own) for text in batch)
