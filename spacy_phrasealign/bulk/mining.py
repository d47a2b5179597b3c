"""A table of paraphrases. Occurrences go to disk, and DuckDB counts them in bounded memory."""

import glob
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.tokens import Span

from ..alignment import Alignment, PhrasePair
from ..formats.pairs.reader import Row
from ..forms import is_punctuation, plain_form
from ..render.table import table_bytes
from ..text.analysed import AnalysedText, same_language
from .outputs import Output

FORMAT_VERSION = 1
_PARQUET = f"FORMAT parquet, KV_METADATA {{format_version: '{FORMAT_VERSION}'}}"
_MEMORY = "512MB"
_SIDE_COLUMNS = [c for s in ("phrase", "paraphrase") for c in (s, f"{s}_label", f"example_{s}")]
_EXAMPLE_WORDS = 60
_NON_JOINER = "\u200c"  # invisible, but a part of Persian spelling
_QUERY = (Path(__file__).parent / "mining.sql").read_text("utf-8")


@dataclass(frozen=True)
class ParaphraseTable(Output):
    """`delimiter` is None for Parquet. `phrasealign mine --help` explains the filters."""

    delimiter: str | None
    min_count: int = 1
    min_score: float = 0.8
    min_words: int = 1
    max_words: int = 8
    labels: tuple[str, ...] = ()
    related: bool = False
    trivial: bool = False
    symmetric: bool = False
    spooled = True

    def encode(self, row: Row, alignment: Alignment) -> bytes:
        if alignment.verdict and alignment.verdict.changes:
            return b""
        return "".join(json.dumps(item) + "\n" for item in self._found(row, alignment)).encode()

    def finish(self, spool: Path, output: Path) -> None:
        import duckdb

        with TemporaryDirectory(dir=spool.parent) as spill:
            settings: dict = {"memory_limit": _MEMORY, "temp_directory": spill, "threads": 2}
            # DuckDB reads the brackets or stars in a path as a pattern.
            values = {"spool": glob.escape(str(spool.resolve())), "min_count": self.min_count}
            try:
                with duckdb.connect(config=settings) as db:
                    if self.delimiter is None:
                        db.execute(
                            f"COPY ({_QUERY}) TO $to ({_PARQUET})", values | {"to": str(output)}
                        )
                        return
                    db.execute(_QUERY, values)
                    with output.open("wb") as file:
                        names = [column[0] for column in db.description]
                        file.write(table_bytes([names], self.delimiter, first=True))
                        while rows := db.fetchmany(10_000):
                            file.write(table_bytes(rows, self.delimiter))
            except duckdb.IOException as error:
                raise OSError(str(error)) from error

    def _found(self, row: Row, alignment: Alignment) -> Iterator[dict]:
        mirrors = self.symmetric and same_language(alignment.texts)  # a column keeps its language
        for number, pair in enumerate(alignment.pairs):
            spans = pair.source, pair.target
            if not self._wanted(pair, alignment):
                continue
            sides = [
                (_phrase(span), span.label_, _example(text, span))
                for text, span in zip(alignment.texts, spans, strict=True)
            ]
            first, second = sorted(sides) if mirrors else sides
            yield {
                "place": (row.number << 20) + number,
                "score": round(pair.score, 6),
                "example_row": row.number,
                **dict(zip(_SIDE_COLUMNS, (*first, *second), strict=True)),
            }

    def _wanted(self, pair: PhrasePair, alignment: Alignment) -> bool:
        is_foreign = not same_language(alignment.texts)  # there, little is ever cleared
        taken = {"paraphrase": True, "unsure": self.related or is_foreign, "related": self.related}
        if not taken.get(pair.relation):
            return False
        if self.labels and not {pair.source.label_, pair.target.label_} & set(self.labels):
            return False
        words = [
            [text.folded[token] for token in text.words_in((span.start, span.end))]
            for text, span in zip(alignment.texts, (pair.source, pair.target), strict=True)
        ]
        longest = max(sum(not is_punctuation(word) for word in side) for side in words)
        source, target = (
            list(map(text.words.lexicon.lemma, filter(text.words.lexicon.is_content, side)))
            for text, side in zip(alignment.texts, words, strict=True)
        )
        telling = bool(source and target) and "".join(source) != "".join(target)
        if is_foreign:  # "Hotel" for "hotel" belongs in a glossary
            telling = bool(source or target)
        sized = self.min_words <= longest <= self.max_words
        return pair.score >= self.min_score and sized and (telling or self.trivial)


def _phrase(span: Span) -> str:
    parts = map(plain_form, re.split(rf"(?<=[\u0600-\u06ff]){_NON_JOINER}(?=\w)", span.text))
    return " ".join(_NON_JOINER.join(parts).replace("İ", "i").lower().split())


def _example(text: AnalysedText, span: Span) -> str:
    """The sentence around the span, or the near part of a long one."""
    around = [s for s in text.sentences if s[0] < span.end and span.start < s[1]]
    start = max(around[0][0], span.start - _EXAMPLE_WORDS)
    return text.span((start, min(around[-1][1], span.end + _EXAMPLE_WORDS))).text
