"""The files of a saved component. docs/formats.md describes them."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..aligners.phrase.model import ScorerModel
from ..analysis.analyzer import Analyzer
from ..errors import DamagedModelError, FormatError, PhraseAlignError
from ..files import replacing
from ..networks.encoding.checker import Checker
from ..networks.encoding.reader import READER
from ..networks.parsing.benepar_models import BeneparParser
from ..weights import checksum, damaged

FORMAT_VERSION = 3
_RELATION = "model_relation.safetensors"
# These are saved once they were used, and are otherwise downloaded.
_CHECKER, _READER = _DOWNLOADED = "checker.bin", "reader.bin"


class Stored(NamedTuple):
    dump: Callable[[], bytes]
    load: Callable[[bytes], Any]
    identity: str


Parts = dict[str, Stored]  # by file name, in the order of loading
Read = Callable[[str], bytes | None]  # a file by its name, if it is there


def analyzer_parts(analyzer: Analyzer) -> Parts:
    parser = analyzer.parser
    identity = parser.name if isinstance(parser, BeneparParser) else "bundled"
    parts = {"parser.bin": Stored(parser.to_bytes, parser.from_bytes, identity)}
    for name, encoder in zip(("encoder", "parser_encoder"), analyzer.encoders, strict=False):
        own = encoder.backbone
        parts[f"{name}.bin"] = Stored(own.to_bytes, own.from_bytes, f"{own.name}:{own.depth}")
    return parts


def meaning_parts(model: ScorerModel, checker: Checker) -> Parts:
    parts = {_CHECKER: Stored(checker.to_bytes, checker.from_bytes, checker.name)}
    parts[_READER] = Stored(checker.reader.to_bytes, checker.reader.from_bytes, READER)
    if (head := model.relation) and head.is_stored:
        parts[_RELATION] = Stored(head.dump, head.load, "relation")
    return parts


def dump(parts: Parts, exclude: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """One file at a time, and `cfg` last."""
    left_out, checksums = set(exclude), {}
    for name, part in parts.items():
        if _stem(name) not in left_out and ((data := part.dump()) or name not in _DOWNLOADED):
            if not name.endswith(".safetensors"):  # those hold their own
                checksums[name] = checksum(data)
            yield name, data
    if "cfg" not in left_out:
        identities = {name: part.identity for name, part in parts.items()}
        cfg = {"format_version": FORMAT_VERSION, "parts": identities, "checksums": checksums}
        yield "cfg", srsly.json_dumps(cfg).encode()


def write_folder(parts: Parts, folder: Path, exclude: Iterable[str]) -> None:
    """No old file is replaced until all new ones are whole."""
    folder.mkdir(parents=True, exist_ok=True)
    left_out, written = set(exclude), set()
    with ExitStack() as files:
        for name, data in dump(parts, left_out):
            files.enter_context(replacing(folder / name)).write_bytes(data)
            written.add(name)
    for name in _DOWNLOADED:
        if name not in written and _stem(name) not in left_out:
            (folder / name).unlink(missing_ok=True)  # it would pass for this component's


def reader_of_folder(folder: Path) -> Read:
    files = {file.name: file for file in folder.iterdir()}
    return lambda name: files[name].read_bytes() if name in files else None


def reader_of_bytes(data: bytes) -> Read:
    with _blaming("The saved aligner"):
        files: Any = srsly.msgpack_loads(data)
        return files.get


def load(parts: Parts, read: Read, where: str, exclude: Iterable[str]) -> None:
    """where: what stands before a file's name in an error."""
    identities, checksums = _read_cfg(read("cfg"), where)
    left_out = set(exclude)
    for name in (own for own in {**parts, **identities} if _stem(own) not in left_out):
        part, data = parts.get(name), read(name)
        if part is None or identities.get(name, part.identity) != part.identity:
            asked = "has no use for it" if part is None else f"asks for {part.identity!r}"
            if data:
                _warn(
                    f"{where}{name} is not loaded. It is {identities[name]!r}; the config {asked}."
                )
        elif name == _RELATION and identities and name not in identities:
            continue  # version 1 has none, and takes the bundled one
        elif data is not None:
            with _blaming(where + name):
                if name in checksums and checksums[name] != checksum(data):
                    raise ValueError("its checksum does not match")
                part.load(data)
        elif (name.startswith("model") and "model" not in left_out) or (
            name in checksums and name not in _DOWNLOADED
        ):
            raise FormatError(f"{where}{name} is missing. Copy or save the pipeline again.")
        elif name in checksums or not (checksums or name in _DOWNLOADED):  # perhaps excluded
            _warn(f"{where}{name} is missing, so {part.identity!r} takes its place.")


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=5)


def _read_cfg(data: bytes | None, where: str) -> tuple[dict[str, str], dict[str, str]]:
    if data is None:
        return {}, {}
    with _blaming(where + "cfg"):
        cfg: Any = srsly.json_loads(data)
        FormatError.check_version("This aligner has", cfg.get("format_version"), FORMAT_VERSION)
        return dict(cfg["parts"]), dict(cfg.get("checksums", {}))


@contextmanager
def _blaming(file: str) -> Iterator[None]:
    """Each library below has its own errors for bytes that are cut or garbled."""
    try:
        yield
    except DamagedModelError as error:
        raise damaged(file, error.__cause__ or "its checksum does not match") from error
    except (PhraseAlignError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise damaged(file, str(error) or repr(error)) from error


def _stem(name: str) -> str:
    return name.split(".")[0]
