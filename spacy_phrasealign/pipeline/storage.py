"""The files of a saved component. docs/formats.md describes them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import srsly

from ..analysis.analyzer import Analyzer
from ..encoding.checker import Checker
from ..errors import FormatError
from ..parsing.benepar_models import BeneparParser
from ..phrase.model import ScorerModel

FORMAT_VERSION = 2


class Stored(NamedTuple):
    """`drop` is called if the component was saved without such a part."""

    dump: Callable[[], bytes]
    load: Callable[[bytes], Any]
    identity: str
    drop: Callable[[], None] | None = None


Parts = dict[str, Stored]  # by file name, in the order of loading


def analyzer_parts(analyzer: Analyzer) -> Parts:
    parser = analyzer.parser
    identity = parser.name if isinstance(parser, BeneparParser) else "bundled"
    parts = {"parser.bin": Stored(parser.to_bytes, parser.from_bytes, identity)}
    for name, encoder in zip(("encoder", "parser_encoder"), analyzer.encoders, strict=False):
        own = encoder.backbone
        parts[f"{name}.bin"] = Stored(own.to_bytes, own.from_bytes, f"{own.name}:{own.depth}")
    return parts


def meaning_parts(model: ScorerModel, checker: Checker) -> Parts:
    parts = {"checker.bin": Stored(checker.to_bytes, checker.from_bytes, checker.name)}
    if head := model.relation:
        parts["model_relation.safetensors"] = Stored(
            head.dump, head.load, "relation", model.drop_relation
        )
    return parts


def dump(parts: Parts, exclude: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    cfg = {"format_version": FORMAT_VERSION, "parts": {n: p.identity for n, p in parts.items()}}
    writers = {"cfg": srsly.json_dumps(cfg).encode} | {n: p.dump for n, p in parts.items()}
    left_out = set(exclude)
    files = ((n, write()) for n, write in writers.items() if n.split(".")[0] not in left_out)
    return ((name, data) for name, data in files if data or name != "checker.bin")


def load(parts: Parts, read: Callable[[str], bytes | None], exclude: Iterable[str]) -> None:
    stored_cfg, left_out = read("cfg"), set(exclude)
    cfg: Any = srsly.json_loads(stored_cfg) if stored_cfg else {"parts": {}}
    if stored_cfg:
        FormatError.check_version("This aligner has", cfg.get("format_version"), FORMAT_VERSION)
    for name, part in parts.items():
        # A config that now asks for another parser or preset does not get the stored one.
        wanted = cfg["parts"].get(name, part.identity) == part.identity
        wanted = wanted and name.split(".")[0] not in left_out
        if wanted and part.drop and cfg["parts"] and name not in cfg["parts"]:
            part.drop()
        elif wanted and (data := read(name)) is not None:
            part.load(data)
        elif wanted and name.startswith("model") and "model" not in left_out:
            raise FormatError(f"The saved aligner lacks {name}. Save the pipeline again.")
