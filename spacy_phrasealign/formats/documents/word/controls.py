"""Content controls whose state is kept apart from the text in them."""

import re

from lxml import etree

from .fields import check_box
from .markup import W14, Node, W, bare_text, is_on, value
from .package import Package

_SIMPLE_PATH = re.compile(r"(/@?[\w:.-]+(\[\d+\])?)+")
_PREFIX = re.compile(r"""xmlns:([\w.-]+)=['"]([^'"]+)['"]""")


def update_controls(root: Node, main: Node, package: Package) -> None:
    """Writes into each control under `root` what Word shows there once it has opened the file."""
    for control in root.iter(W + "sdt"):
        properties, content = control.find(W + "sdtPr"), control.find(W + "sdtContent")
        if properties is None or content is None:
            continue
        stored = bare_text(content)
        if (box := properties.find(W14 + "checkbox")) is not None:
            shown = _box(box, stored)
        else:
            shown = _bound(properties, main, package) or stored
        if "".join(shown.split()) != "".join(stored.split()):
            _write(content, shown)


def _box(box: Node, stored: str) -> str:
    checked = is_on(value(box, "checked", namespace=W14))
    state = check_box(checked)
    # A box that is drawn with a sign of its own keeps it, and the sign says enough.
    sign = value(box, "checkedState" if checked else "uncheckedState", namespace=W14)
    if sign and chr(int(sign, 16)) != state:
        return stored
    return state if stored.strip() in ("", state) else state + stored


def _bound(properties: Node, main: Node, package: Package) -> str:
    """The value in the file's own data that a control of plain text or a list is bound to."""
    binding = properties.find(W + "dataBinding")
    kinds = (properties.find(W + kind) for kind in ("text", "dropDownList", "comboBox"))
    if binding is None or all(kind is None for kind in kinds):
        return ""
    path, prefixes = binding.get(W + "xpath", ""), binding.get(W + "prefixMappings", "")
    if not _SIMPLE_PATH.fullmatch(path):
        return ""
    identifier = binding.get(W + "storeItemID", "").upper()
    stores = [
        store
        for store in package.parts(main, "customXml")
        if identifier in map(str.upper, package.part(store, "customXmlProps").attrib.values())
    ]
    for store in stores or package.parts(None, "core-properties"):
        try:
            found = store.xpath(f"string({path})", namespaces=dict(_PREFIX.findall(prefixes)))
        except etree.XPathError:  # Word, too, then keeps the stored text
            return ""
        entries = properties.iter(W + "listItem")
        names = {entry.get(W + "value"): entry.get(W + "displayText") for entry in entries}
        return str(names.get(found) or found)
    return ""


def _write(content: Node, text: str) -> None:
    stored = list(content.iter(W + "t"))
    if not stored:
        run = etree.SubElement(next(content.iter(W + "p"), content), W + "r")
        stored = [etree.SubElement(run, W + "t")]
    for own in stored:
        own.text = text if own is stored[0] else ""
