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
from ...text.markup import tags_in
from ..pairs.catalogs import CATALOGS
from ..pairs.reader import Row
from .conll import by_column, is_conll, read_conll
from .docbin import read_docbin
from .jsonl import read_jsonl
from .record import ENTITIES, Record, overlap
from .relations import relations_in
from .texts import has_tags, read_tagged, read_texts

logger = logging.getLogger(__name__)

FORMATS = {".spacy": "spacy"} | dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl")
FORMATS |= dict.fromkeys(
    ".conll .conll02 .conll03 .conll2003 .iob .iob2 .bio .ner".split(), "conll"
)
Reader = Callable[[Path, str | None], Iterator[Record]]
_READERS: dict[str, Reader] = {
    "conll": read_conll,
    "jsonl": read_jsonl,
    "spacy": read_docbin,
}
_TARGET_READERS = _READERS | {
    "conll": partial(read_conll, labelled=False),
    "jsonl": partial(read_jsonl, labelled=False),
}


def _source_reader(path: Path, encoding: str | None) -> Reader:
    """Any other suffix, such as .txt or .tsv, may stand for CoNLL or for texts with inline tags."""
    if format := FORMATS.get(path.suffix.lower()):
        return _READERS[format]
    return read_tagged if not is_conll(path, encoding) and has_tags(path, encoding) else read_conll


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
            if path.suffix.lower() in CATALOGS:
                raise FormatError(
                    f"{path} is a catalog of translations, which `phrasealign file` checks. To "
                    "carry tags, give the sources and the translations as two files of lines."
                )
        self.name = str(labelled)
        self._read = _source_reader(labelled, encoding)
        # The first line with spans, with relations, with labels that overlap in one column of
        # CoNLL, and with labels of no group that overlap.
        self.spans = self.relations = self.overlap = self.loose_overlap = sources = 0
        tagged, elsewhere = False, dict[str, int]()
        for record in self._sources():
            sources, tagged = sources + 1, tagged or bool(tags_in([record.text])[0])
            self.spans = self.spans or record.line * bool(record.labels or record.broken)
            self.relations = self.relations or record.line * bool(relations_in(record.fields))
            elsewhere = dict.fromkeys(record.style.get("places", ()), record.line) | elsewhere
            loose = overlap(label[:2] for label in record.labels if label.group == ENTITIES)
            columns = by_column(record).values()
            self.overlap = self.overlap or record.line * any(map(overlap, columns))
            self.loose_overlap = self.loose_overlap or record.line * loose
        if not sources:
            raise FormatError(f"{labelled} holds no labelled text. Check the path.")
        if not (self.spans or tagged):
            logger.warning("%s has no labelled span.", labelled)
        for key, line in elsewhere.items():
            notice = (
                'are carried as a group of their own. If they are entities, move them to "spans"'
            )
            logger.warning('%s, line %d: the labels under "%s" %s.', labelled, line, key, notice)
        self._keeps_empty, self.by_id = 0, False
        self.total = self._check(sources)

    def __iter__(self) -> Iterator[Row]:
        pairs = (
            self._matched() if self.by_id else zip(self._sources(), self._targets(), strict=True)
        )
        for number, (source, target) in enumerate(pairs, 1):
            yield Row(
                number, source.line, source.text, target.text, {"source": source, "target": target}
            )

    def progress(self, done: int, all_read: bool) -> tuple[int, int | None]:
        return done, self.total

    def _sources(self) -> Iterator[Record]:
        return self._read(self.labelled, self.encoding)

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
        self.by_id = with_ids > 0
        if self.by_id:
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
