"""A batch as users give it: turned into Docs, and guarded against its worst item."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..alignment.zones import lasting_doc
from ..analysis.deferred import deferred
from ..analysis.limits import check_characters
from ..errors import ModelError

Text = Doc | Span | str


def pairs_as_docs(nlp: Language, pairs: Sequence[Any]) -> list[Doc | Span]:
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
    with deferred():
        docs = {i: lasting_doc(d) for d, i in nlp.pipe(strings, as_tuples=True)} if strings else {}
    for text, i in strings:
        if i not in docs:
            raise ValueError(f"An error handler dropped the text {text[:40]!r}.")
    return [docs.get(i, text) for i, text in enumerate(texts)]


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
