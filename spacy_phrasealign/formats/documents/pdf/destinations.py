"""The point to which a link within the file leads."""

from typing import Any

from pdfminer.pdftypes import resolve1

from .model import Destination
from .objects import entry, named, string

# Where the left and the top stand among the arguments of each kind of view.
_CORNERS = {"XYZ": (0, 1), "FitR": (0, 3), "FitH": (None, 0), "FitBH": (None, 0)}


class Destinations:
    def __init__(self, catalog: dict[str, Any]):
        self._named = dict(named(entry(catalog, "Names", "Dests")))
        if isinstance(older := entry(catalog, "Dests"), dict):
            self._named |= older

    def of(self, annotation: dict[str, Any]) -> Destination | None:
        target = entry(annotation, "Dest") or entry(annotation, "A", "D")
        if target is None:
            return None
        if name := string(target):
            target = resolve1(self._named.get(name))
            target = entry(target, "D") or target
        if not isinstance(target, list) or len(target) < 2:
            return Destination(name, None)
        page, view, *arguments = target
        lengths: dict[int | None, float] = {
            n: own for n, own in enumerate(map(resolve1, arguments)) if isinstance(own, int | float)
        }
        left, top = map(lengths.get, _CORNERS.get(string(view), (None, None)))
        return Destination(name, getattr(page, "objid", None), left, top)
