"""An output file that a run can go on with, after a kill or a full disk."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from ..errors import FormatError, OutputError
from ..files import behind_links, put_in_place
from ..formats.pairs.reader import Row
from .outputs import Output
from .work import Result, checksum

FORMAT_VERSION = 2
_MODULUS = 2**48


class Journal:
    """OUTPUT.progress says how many rows are safely on disk, and exists until all are.

    Rows go straight to a new output, and beside an old one, which they replace at the end.

    settings: whatever, besides the rows, decides the output.
    """

    def __init__(self, path: Path, output: Output, settings: str):
        self.path, self.output = path, output
        self.progress = _beside(path, ".progress")
        self.whole = _beside(behind_links(path), ".progress-whole")
        self.state: dict[str, Any] = {"format_version": FORMAT_VERSION, "settings": settings}
        self.state |= dict.fromkeys(("rows", "bad_rows", "bytes", "checksum"), 0)
        self.state["replaces"] = path.exists()

    @property
    def appended(self) -> Path:
        if self.output.spooled:
            return _beside(self.path, ".progress-rows")
        return self.whole if self.state["replaces"] else self.path

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Two runs on one output would interleave their rows."""
        lock = FileLock(_beside(self.progress, "-lock"), timeout=0)
        try:
            lock.acquire()
        except Timeout as error:
            raise OutputError(
                f"Another run is writing {self.path}. Wait for it, or stop it."
            ) from error
        try:
            yield
        finally:
            lock.release()
            Path(lock.lock_file).unlink(missing_ok=True)

    def load(self) -> None:
        stored = self._stored()
        if stored["settings"] != self.state["settings"]:
            raise OutputError(
                f"{self.path} was begun with other options: {stored['settings']}. Give the "
                "same ones, or start again with --force."
            )
        self.state = stored
        if stored["bytes"] > (self.appended.stat().st_size if self.appended.exists() else 0):
            raise OutputError(f"{self.appended} has lost rows. Start again with --force.")

    def _stored(self) -> dict[str, Any]:
        damaged = FormatError(f"{self.progress} is damaged. Start again with --force.")
        try:
            stored = {"replaces": False, **json.loads(self.progress.read_bytes())}
            version = stored["format_version"]
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            raise damaged from error
        FormatError.check_version(f"{self.progress} has", version, FORMAT_VERSION)
        seal = stored.pop("seal", None)
        fits = all(type(stored.get(key)) is type(value) for key, value in self.state.items())
        if not fits or min(stored["rows"], stored["bytes"]) < 0:
            raise damaged
        if version > 1 and seal != _seal(stored):
            raise damaged
        return stored | {"format_version": FORMAT_VERSION}

    def remaining(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows that are left. Those before them must be the ones that were done."""
        rest = iter(rows)
        done = sum(map(checksum, islice(rest, self.state["rows"])))
        if done % _MODULUS != self.state["checksum"]:
            raise OutputError(
                f"The first {self.state['rows']} rows are not those that {self.path} was begun "
                "with. Give the same input, or start again with --force."
            )
        return rest

    @contextmanager
    def appending(self) -> Iterator[None]:
        self._save()
        with self.appended.open("ab", buffering=0) as self._file:
            self._file.truncate(self.state["bytes"])
            if not self.state["bytes"]:
                self.append(self.output.header(), [])
            yield
        if self.output.spooled:
            self.whole.unlink(missing_ok=True)
            self.output.finish(self.appended, self.whole)
        if self.appended != self.path:
            put_in_place(self.whole, self.path)
        self.progress.unlink()
        if self.output.spooled:
            self.appended.unlink()

    def append(self, data: bytes, results: Sequence[Result]) -> None:
        _write(self._file, data)
        state = self.state
        state["bytes"] += len(data)
        state["rows"] += len(results)
        state["bad_rows"] += sum(bool(result.problem) for result in results)
        state["checksum"] = (state["checksum"] + sum(r.checksum for r in results)) % _MODULUS
        self._save()

    def _save(self) -> None:
        new = _beside(self.progress, "-new")
        with new.open("wb", buffering=0) as file:
            _write(file, json.dumps(self.state | {"seal": _seal(self.state)}).encode())
        new.replace(self.progress)


def _seal(state: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(state, sort_keys=True).encode())


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def _write(file: BinaryIO, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]
    os.fsync(file.fileno())
