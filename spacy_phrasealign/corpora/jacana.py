"""The JSON in which Jacana distributes the Edinburgh and MSR RTE corpora."""

import json
from collections.abc import Iterator
from pathlib import Path

from ..errors import FormatError
from ..files import read_text
from .gold import GoldPair
from .pharaoh import USUAL, Style, linked_pair


def read_jacana(
    path: Path, links_path: Path | None = None, style: Style = USUAL
) -> Iterator[GoldPair]:
    """A list of objects with `source`, `target`, `sureAlign` and maybe `possibleAlign`.

    `links_path` is Edinburgh's "sure+poss" file: its further links are the possible ones.
    """
    pairs = _read(path, style)
    if links_path is not None:
        wider = _read(links_path, style)
        if [(p.source, p.target) for p in pairs] != [(p.source, p.target) for p in wider]:
            raise FormatError(f"{links_path} must have the same pairs as {path}, in order.")
        for pair, more in zip(pairs, wider, strict=True):
            pair.links = dict.fromkeys(more.links, "possible") | pair.links
    yield from pairs


def _read(path: Path, style: Style) -> list[GoldPair]:
    try:
        records = json.loads(read_text(path, style.encoding), strict=False)
    except json.JSONDecodeError as error:
        raise FormatError(f"{path} is not JSON ({error}). Check --format.") from error
    pairs = []
    for number, record in enumerate(records if isinstance(records, list) else [records], 1):
        where = f"{path}, pair {number}"
        record = record if isinstance(record, dict) else {}
        fields = [record.get(key) for key in ("source", "target", "sureAlign")]
        source, target, sure, possible = *fields, record.get("possibleAlign") or ""
        if not all(isinstance(field, str) for field in (*fields, possible)):
            raise FormatError(f"{where}: expected the strings source, target and sureAlign.")
        pairs.append(linked_pair(str(source), str(target), str(sure), possible, where, style.first))
    return pairs
