"""Two Word files as one with tracked changes, by the Docxodus program of python-redlines."""

import os
import subprocess
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from python_redlines.engines import DocxodusEngine

from ...errors import OutputError
from ..documents.word.markup import LAYOUT, M, Node, W, local_name, remove, tags
from .parts import AUTHOR, Unfaithful, edited, roots, with_types_declared

# The program then needs no ICU, which slim systems lack, and opens no port for a debugger.
_SETTINGS = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_EnableDiagnostics": "0"}
_MAX_SECONDS = 600
_HOLDERS = tags(W, "body endnote footnote ftr hdr hyperlink p sdtContent tc")


def compared(old: bytes, new: bytes) -> bytes:
    versions = (edited(with_types_declared(own), _end_with_section) for own in (old, new))
    return edited(_run(*versions), _tidy)


def tracks_equations(file: bytes) -> bool:
    return any(
        root.find(f".//{W}{kind}//{M}oMath") is not None
        for root in roots(file)
        for kind in ("ins", "del")
    )


def _end_with_section(root: Node) -> None:
    """Without one, Docxodus can lose the last paragraph."""
    for body in root.iterchildren(W + "body"):
        if body.find(W + "sectPr") is None:
            body.append(body.makeelement(W + "sectPr"))


def _run(old: bytes, new: bytes) -> bytes:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("old.docx", "new.docx", "tracked.docx")]
        paths[0].write_bytes(old)
        paths[1].write_bytes(new)
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        options = f"--author={AUTHOR}", f"--date-time={now}", "--no-conflate-spaces"
        try:
            done = subprocess.run(
                [DocxodusEngine().extracted_binaries_path, *paths, *options],
                capture_output=True,
                env=os.environ | _SETTINGS,
                timeout=_MAX_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise Unfaithful(f"comparing them takes over {_MAX_SECONDS // 60} minutes") from error
        except (ImportError, OSError) as error:
            raise OutputError(
                f"Cannot start the program that tracks changes ({error}). It is unpacked into "
                "your cache folder, so set XDG_CACHE_HOME to one that you can write and run from."
            ) from error
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())[:200]
            raise Unfaithful(f"the comparison failed ({cause or done.returncode})")
        return paths[2].read_bytes()


def _tidy(root: Node) -> None:
    # On opening the file, Word would fill a changed control with the old version's data.
    for binding in root.findall(f".//{W}sdtPr/{{*}}dataBinding"):
        if next(binding.getparent().getparent().iter(W + "ins", W + "del"), None) is not None:
            remove(binding)
    for parent in list(root.iter(*_HOLDERS)):
        for is_change, run in groupby(list(parent), lambda own: bool(_change(own))):
            if is_change:
                _put_deletions_first(list(run))


def _put_deletions_first(changes: list[Node]) -> None:
    """As Word does, and as a redline is read."""
    inserted = None
    for node in changes:
        if inserted is None and _change(node) == "ins":
            inserted = node
        elif inserted is not None and _change(node) == "del":
            inserted.addprevious(node)


def _change(node: Node) -> str:
    """ "ins" or "del" for what only one version has, as a whole."""
    if node.tag in (W + "ins", W + "del"):
        return local_name(node.tag)
    if node.tag == W + "hyperlink":
        parts = list(node)
    elif node.tag == W + "p" and node.find(f"{W}pPr/{W}sectPr") is None:
        ends = [own for own in node.iterfind(f"{W}pPr/{W}rPr/*") if _change(own)]
        parts = ends and ends + [own for own in node if own.tag not in LAYOUT]
    else:
        return ""
    kinds = set(map(_change, parts))
    return kinds.pop() if len(kinds) == 1 else ""
