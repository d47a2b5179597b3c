"""The parts in a Word file's zip archive, and the relationships that lead to them."""

import hashlib
import io
import posixpath
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

from ..elements import MAX_UNPACKED_BYTES, check_unpacked
from .markup import MC, Node, replace
from .revisions import accept_all

_STRICT = "http://purl.oclc.org/ooxml/"
_STRICT_NAMESPACE = re.compile(rb'(xmlns(?::[\w.-]+)?=")http://purl\.oclc\.org/ooxml/(\w+)/')
_KNOWN_TO_WORD = re.compile(r"http://schemas\.(microsoft\.com|openxmlformats\.org)/|urn:schemas-m")
_BLOCK_BYTES = 2**20
ZIP_START = b"PK\x03\x04"


class Relationship(NamedTuple):
    """`target` is the name of a part, or an address if it is `external`."""

    kind: str
    target: str
    external: bool


class Package:
    """Gives XML in one form: transitional, without alternatives, with tracked changes accepted."""

    def __init__(self, path: Path, archive: ZipFile, outer: "Package | None" = None):
        self.path = path
        self.tracked = False
        self._archive = archive
        # A file within a file counts towards the same limit, and towards the same note.
        self._outermost: Package = outer._outermost if outer else self
        self._unpacked = 0
        self._items = {_key(item.filename): item for item in archive.infolist()}
        self._roots: dict[str, Node] = {}
        self._names: dict[Node, str] = {}
        self._relationships: dict[str, dict[str, Relationship]] = {}
        self._digests: dict[str, bytes] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._items

    def read(self, name: str) -> bytes:
        if name not in self:
            raise ValueError(f"its part {name} is missing")
        self._outermost._unpacked += self._items[name].file_size
        check_unpacked(self.path, self._outermost._unpacked)
        return self._archive.read(self._items[name])

    def xml(self, name: str) -> Node:
        if name not in self._roots:
            root = self._roots[name] = _parsed(self.read(name))
            self._names[root] = name
            _choose_alternatives(root)
            self._outermost.tracked |= accept_all(root)
        return self._roots[name]

    def digest(self, name: str) -> bytes:
        """Of a part's bytes. An archive, such as a workbook, is taken without its metadata."""
        if name not in self._digests:
            item = self._items[name]
            with self._archive.open(item) as file:
                start = file.read(len(ZIP_START))
                if start == ZIP_START and item.file_size <= MAX_UNPACKED_BYTES:
                    self._digests[name] = self._archive_digest(start + file.read())
                else:
                    own = hashlib.sha256(start)
                    while block := file.read(_BLOCK_BYTES):
                        own.update(block)
                    self._digests[name] = own.digest()
        return self._digests[name]

    def related(self, node: Node, identifier: str | None) -> Relationship | None:
        """What an `r:id` on `node` stands for."""
        return self._relationships_of(node).get(identifier or "")

    def related_xml(self, node: Node, identifier: str | None) -> Node:
        if (found := self.related(node, identifier)) is None:
            raise ValueError(f"its relationship {identifier} is missing")
        return self.xml(found.target)

    def parts(self, node: Node | None, kind: str) -> list[Node]:
        """Those of a kind that the part of `node` leads to, or else the archive itself."""
        found = self._relationships_of(node).values()
        return [self.xml(own.target) for own in found if own.kind == kind and own.target in self]

    def part(self, node: Node, kind: str) -> Node:
        """An optional part, such as the styles. An empty element stands for a missing one."""
        return next(iter(self.parts(node, kind)), etree.Element("none"))

    def _relationships_of(self, node: Node | None) -> dict[str, Relationship]:
        name = "" if node is None else self._names[node.getroottree().getroot()]
        if name not in self._relationships:
            folder, file = posixpath.split(name)
            listing = posixpath.join(folder, "_rels", file + ".rels")
            entries = _parsed(self.read(listing)) if listing in self else []
            self._relationships[name] = {e.get("Id"): _relationship(e, folder) for e in entries}
        return self._relationships[name]

    def _archive_digest(self, data: bytes) -> bytes:
        digest = hashlib.sha256()
        try:
            with ZipFile(io.BytesIO(data)) as archive:
                if sum(item.file_size for item in archive.infolist()) > MAX_UNPACKED_BYTES:
                    return hashlib.sha256(data).digest()
                for name in sorted(archive.namelist()):
                    if not name.startswith("docProps/") and not name.endswith("/"):
                        digest.update(name.encode() + hashlib.sha256(archive.read(name)).digest())
        except (BadZipFile, RuntimeError):  # damaged or encrypted, which leaves its bytes
            return hashlib.sha256(data).digest()
        return digest.digest()


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lower().lstrip("/")


def _relationship(entry: Node, folder: str) -> Relationship:
    kind, target = entry.get("Type", "").rpartition("/")[2], entry.get("Target", "")
    if entry.get("TargetMode") == "External" or kind == "hyperlink":
        return Relationship(kind, target, True)
    return Relationship(kind, _key(posixpath.normpath(posixpath.join("/", folder, target))), False)


def _parsed(data: bytes) -> Node:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(data, parser)
    if root.getroottree().docinfo.doctype:
        raise ValueError("a part has a DOCTYPE, which Word does not allow")
    if any(namespace.startswith(_STRICT) for namespace in root.nsmap.values()):
        transitional = rb"\1http://schemas.openxmlformats.org/\2/2006/"
        return etree.fromstring(_STRICT_NAMESPACE.sub(transitional, etree.tostring(root)), parser)
    return root


def _choose_alternatives(root: Node) -> None:
    """Keeps the form that Word shows. The others repeat it for older programs."""
    for alternatives in reversed(list(root.iter(MC + "AlternateContent"))):
        forms = [*filter(_is_known_to_word, alternatives), *alternatives]
        replace(alternatives, list(forms[0]) if forms else [])


def _is_known_to_word(form: Node) -> bool:
    required = (form.nsmap.get(prefix, "") for prefix in form.get("Requires", "").split())
    return all(map(_KNOWN_TO_WORD.match, required))
