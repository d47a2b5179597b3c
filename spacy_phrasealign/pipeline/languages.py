"""Texts in another language than the pipeline's. They get that language's tokenizer alone."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..analysis.limits import MAX_CHARACTERS, check_characters
from ..errors import ModelError

_BATCH_DOCS = 256
# Sudachi refuses more than 48 KB at once.
_JAPANESE_PIECE = r"(?s).{1,10000}\Z|.{1,9999}[。\n]|.{10000}"
_LATIN_WORD = r"[A-Za-z0-9](?:[A-Za-z0-9]|(?<=\d)[.,](?=\d))+"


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
    return nlp


def text_in(language: str | None, text: str, nlp: Language) -> str | Doc:
    """What to give `nlp`'s aligner for it. A string is the pipeline's to process."""
    if language is None or language == nlp.lang:
        return text
    check_characters(text)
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
