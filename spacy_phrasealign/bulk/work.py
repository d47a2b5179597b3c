"""Turn rows into output. This is all that a worker does, here or on Ray."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..alignment import Alignment
from ..corpora.pharaoh import split_tokens
from ..errors import FormatError, MissingParseError
from ..formats.pairs.reader import Row
from ..pipeline.base import Aligner
from ..pipeline.batches import in_own_pipelines, texts_in
from ..text.limits import check_characters
from ..text.vocabs import vocab_for
from .outputs import Output

_BATCH_ROWS = 128
_BATCH_CHARACTERS = 100_000
# The machine or the model is to blame.
_NO_ROWS_FAULT = MissingParseError, FormatError, OSError, ImportError, MemoryError, RuntimeError


class Result(NamedTuple):
    line: int
    data: bytes
    problem: str
    checksum: int


def checksum(row: Row) -> int:
    """What a resumed run knows its input by."""
    content = json.dumps([row.number, row.source, row.target, row.columns]).encode()
    return int.from_bytes(hashlib.sha256(content).digest()[:6])


class Task(NamedTuple):
    """tokenized: whether spaces alone separate the tokens."""

    output: Output
    threshold: float | None = None
    tokenized: bool = False
    check: bool = False
    languages: tuple[str | None, str | None] = (None, None)

    def run(self, aligner: Aligner, rows: Sequence[Row]) -> list[Result]:
        try:
            aligned = iter(self._align(aligner, [row for row in rows if not row.problem]))
            return [
                self._failed(row, row.problem) if row.problem else self._done(row, next(aligned))
                for row in rows
            ]
        except _NO_ROWS_FAULT:
            raise  # a resumed run must try the row again
        except Exception as error:
            if len(rows) == 1:
                return [self._failed(rows[0], str(error) or repr(error))]
        return [result for row in rows for result in self.run(aligner, [row])]

    def _done(self, row: Row, alignment: Alignment) -> Result:
        return Result(row.line, self.output.encode(row, alignment), "", checksum(row))

    def _failed(self, row: Row, problem: str) -> Result:
        return Result(row.line, self.output.placeholder, problem, checksum(row))

    def _align(self, aligner: Aligner, rows: Sequence[Row]) -> list[Alignment]:
        texts = [text for row in rows for text in self._texts(aligner, row)]
        docs = in_own_pipelines(aligner.nlp, texts)
        pairs = zip(docs, docs, strict=True)
        return list(
            aligner.align_pairs(pairs, threshold=self.threshold, annotate=False, check=self.check)
        )

    def _texts(self, aligner: Aligner, row: Row) -> Sequence[str | Doc]:
        texts = row.source, row.target
        for text in texts:
            check_characters(text)
        if not self.tokenized:
            return texts_in(self.languages, texts, aligner.nlp)
        vocabs = (vocab_for(language or "", aligner.vocab) for language in self.languages)
        return list(map(_split_at_spaces, texts, vocabs))


def _split_at_spaces(text: str, vocab: Vocab) -> Doc:
    words = split_tokens(text)
    return Doc(vocab, words, [n < len(words) for n in range(1, len(words) + 1)])


def row_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Batches that are bounded in text too, since a row may hold two documents."""
    batch: list[Row] = []
    characters = 0
    for row in rows:
        batch.append(row)
        characters += len(row.source) + len(row.target)
        if len(batch) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
