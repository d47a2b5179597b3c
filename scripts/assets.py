"""Fetch and verify corpus files: `spacy project assets` passes over a failed download."""

import csv
import hashlib
import urllib.request
from collections.abc import Iterable
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

from weasel.util import load_project_config

from spacy_phrasealign.errors import FormatError


class Asset(NamedTuple):
    file: str
    md5: str
    url: str


def listed_assets(listing: Path, prefix: str = "", folder: str = "assets/corpora/") -> list[Asset]:
    """The files in a table of file, md5 and url, or those of a project.yml within `folder`."""
    if listing.suffix == ".tsv":
        with listing.open(encoding="utf-8", newline="") as table:
            assets = [Asset(**row) for row in csv.DictReader(table, delimiter="\t")]
    else:
        project = load_project_config(listing.parent)
        assets = [
            Asset(item["dest"].removeprefix(folder), item["checksum"], item.get("url", ""))
            for item in project["assets"]
            if item["dest"].startswith(folder)
        ]
    return [asset for asset in assets if asset.file.startswith(prefix)]


def verify_assets(assets: Iterable[Asset], folder: Path) -> None:
    faults = [f"{a.file}: {fault}" for a in assets if (fault := _fault(a, folder))]
    if faults:
        raise FormatError(
            f"{len(faults)} corpus file(s) in {folder} cannot be used. Download them (`spacy "
            "project assets`; for treebanks, `spacy project run fetch-treebanks`), or name a "
            "folder that has them with --vars.corpora.\n  " + "\n  ".join(faults[:10])
        )


def fetch_assets(assets: Iterable[Asset], folder: Path) -> None:
    """Download what is missing or damaged. Verify afterwards."""
    for asset in assets:
        if asset.url and _fault(asset, folder):
            try:
                with urllib.request.urlopen(asset.url, timeout=60) as response:
                    data = response.read()
            except (OSError, HTTPException) as error:
                raise FormatError(
                    f"Cannot download {asset.url} ({error}). Get the file another way, and "
                    f"save it as {folder / asset.file}."
                ) from error
            (folder / asset.file).parent.mkdir(parents=True, exist_ok=True)
            (folder / asset.file).write_bytes(data)


def _fault(asset: Asset, folder: Path) -> str | None:
    path = folder / asset.file
    if not path.is_file():
        return "missing"
    found = hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()
    return None if found == asset.md5 else f"its checksum is {found}, not {asset.md5}"
