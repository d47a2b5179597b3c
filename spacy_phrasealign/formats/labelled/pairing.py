"""Give each target its labelled source: by id, or else by position. Nothing is ever shifted."""

import json
import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

from ...errors import FormatError
from ..pairs.reader import Row
from .conll import read_conll
from .docbin import read_docbin
from .jsonl import read_jsonl
from .record import ENTITIES, Record, overlap
from .texts import read_texts

logger = logging.getLogger(__name__)

FORMATS = {".spacy": "spacy"} | dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl")
FORMATS |= dict.fromkeys(
    ".conll .conll02 .conll03 .conll2003 .iob .iob2 .bio .ner".split(), "conll"
)
_READERS: dict[str, Callable[[Path, str | None], Iterator[Record]]] = {
    "conll": read_conll,
    "jsonl": read_jsonl,
    "spacy": read_docbin,
}
_TARGET_READERS = _READERS | {
    "conll": partial(read_conll, labelled=False),
    "jsonl": partial(read_jsonl, labelled=False),
}


class LabelledPairs:
    """Opening it reads both files through, and refuses them unless they fit each other.

    A row's columns are its "source" and its "target", as plain `Record`s.
    """

    def __init__(self, labelled: Path, targets: Path, encoding: str | None = None):
        self.labelled, self.targets, self.encoding = labelled, targets, encoding
        for path in (labelled, targets):
            if not path.is_file():
                raise FormatError(
                    f"{path} is not a file. Check the path: a pipe cannot be read twice."
                )
        self.name = str(labelled)
        # The first line on which any labels overlap, and on which those of no group do.
        self.overlap = self.loose_overlap = sources = labels = 0
        for record in self._sources():
            sources, labels = sources + 1, labels + len(record.labels) + len(record.broken)
            loose = overlap(label[:2] for label in record.labels if label.group == ENTITIES)
            distinct = {label[:3] for label in record.labels}  # the same in two groups is one
            self.overlap = self.overlap or record.line * overlap(distinct)
            self.loose_overlap = self.loose_overlap or record.line * loose
        if not sources:
            raise FormatError(f"{labelled} holds no labelled text. Check the path.")
        if not labels:
            logger.warning("%s has no labelled span.", labelled)
        self._keeps_empty, self._by_id = 0, False
        self.total = self._check(sources)

    def __iter__(self) -> Iterator[Row]:
        pairs = (
            self._matched() if self._by_id else zip(self._sources(), self._targets(), strict=True)
        )
        for number, (source, target) in enumerate(pairs, 1):
            yield Row(
                number, source.line, source.text, target.text, {"source": source, "target": target}
            )

    def progress(self, done: int, all_read: bool) -> tuple[int, int | None]:
        return done, self.total

    def _sources(self) -> Iterator[Record]:
        """Any other suffix, such as .txt or .tsv, is taken for CoNLL's."""
        return _READERS[FORMATS.get(self.labelled.suffix.lower(), "conll")](
            self.labelled, self.encoding
        )

    def _targets(self) -> Iterator[Record]:
        read = _TARGET_READERS.get(FORMATS.get(self.targets.suffix.lower(), ""), read_texts)
        found = read(self.targets, self.encoding)
        if self._keeps_empty:
            return islice(found, self._keeps_empty)
        return (record for record in found if record.text or record.fields or record.style)

    def _check(self, sources: int) -> int:
        count = with_ids = last = 0
        for target in self._targets():
            count, with_ids = count + 1, with_ids + (target.source_id is not None)
            last = target.line
        self._by_id = with_ids > 0
        if self._by_id:
            used = len({source.line for source, _ in self._matched()})
            if used < sources:
                logger.warning(
                    "%d of the %d labelled texts have no target.", sources - used, sources
                )
            return count
        if count != sources:  # perhaps an empty line stands for a text that got no translation
            self._keeps_empty = sources
            lines = [target.line for target in self._targets()]
            if count > sources or len(lines) < sources or lines[-1] < last:
                raise self._unequal(sources, count)
        return sources

    def _unequal(self, sources: int, targets: int) -> FormatError:
        self._keeps_empty = 0
        longer, path = (
            (self._sources, self.labelled) if sources > targets else (self._targets, self.targets)
        )
        first = next(islice(longer(), min(sources, targets), None))
        return FormatError(
            f"{self.labelled} has {sources} texts and {self.targets} has {targets}: from line "
            f"{first.line} on, {path} has no counterpart. Give one target for each text, in "
            "order, or give the targets ids in a .tsv, .csv or .jsonl file."
        )

    def _matched(self) -> Iterator[tuple[Record, Record]]:
        """The sources wait on disk. One without an id has its number, from 1."""
        with closing(sqlite3.connect("")) as db:
            db.execute("CREATE TABLE sources (id TEXT PRIMARY KEY, record TEXT)")
            for number, source in enumerate(self._sources(), 1):
                try:
                    row = json.dumps(source.id or str(number)), json.dumps(source)
                    db.execute("INSERT INTO sources VALUES (?, ?)", row)
                except sqlite3.IntegrityError as error:
                    raise FormatError(
                        f"{self.labelled}, line {source.line}: the id {row[0]} is there twice. "
                        "Give each text its own."
                    ) from error
            previous = None
            for target in self._targets():
                query = db.execute(
                    "SELECT record FROM sources WHERE id = ?", [json.dumps(target.source_id)]
                )
                if not (found := query.fetchone()):
                    raise FormatError(
                        f"{self.targets}, line {target.line}: no text of {self.labelled} has the "
                        f"id {target.source_id!r}. A text without an id has its number, from 1."
                    )
                source = Record.from_plain(json.loads(found[0]))
                if target.source_id == previous:  # a document starts once
                    comments = [c for c in source.style.get("comments", ()) if c[0] == "#"]
                    if comments != source.style.get("comments", []):
                        source.style["comments"] = comments
                previous = target.source_id
                yield source, target
