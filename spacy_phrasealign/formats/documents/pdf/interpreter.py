"""Runs a page's instructions.

pdfminer leaves out what decides whether a thing is seen: clipping, transparency and layers.
"""

from collections.abc import Sequence
from typing import Any

from pdfminer.pdfinterp import PDFPageInterpreter
from pdfminer.pdftypes import PDFStream, resolve1
from pdfminer.utils import Matrix, mult_matrix

from .canvas import Canvas, State
from .geometry import corners, own_matrix
from .objects import entry, items, numbers, string


def paint(canvas: Canvas, streams: Sequence[Any], resources: Any, matrix: Matrix) -> None:
    _Interpreter(canvas.resources.fonts, canvas).render_contents(resources, streams, matrix)


class _Interpreter(PDFPageInterpreter):
    """pdfminer calls `do_x` for the operator x."""

    device: Canvas

    def init_resources(self, resources: dict[object, object]) -> None:
        super().init_resources(resources)
        self.device.patterns = entry(resources, "Pattern")
        self._saved: list[State] = []

    def init_state(self, ctm: Matrix) -> None:
        super().init_state(ctm)
        if inherited := getattr(self, "inherited", None):
            self.graphicstate = inherited

    def dup(self) -> PDFPageInterpreter:
        """A form starts with the colours of what holds it."""
        inner = _Interpreter(self.rsrcmgr, self.device)
        vars(inner)["inherited"] = self.graphicstate.copy()
        return inner

    def do_q(self) -> None:
        super().do_q()
        self._saved.append(self.device.state)

    def do_Q(self) -> None:
        super().do_Q()
        if self._saved:
            self.device.state = self._saved.pop()

    def do_gs(self, name: Any) -> None:
        settings, state = entry(self.resources, "ExtGState", string(name)), self.device.state
        for alpha in numbers(entry(settings, "ca")):
            state = state._replace(fill_alpha=alpha)
        for alpha in numbers(entry(settings, "CA")):
            state = state._replace(stroke_alpha=alpha)
        for mode in items(entry(settings, "BM"))[:1]:
            state = state._replace(blends=string(mode) not in ("Normal", "Compatible"))
        for mask in items(entry(settings, "SMask")):
            state = state._replace(masked=string(mask) != "None")
        self.device.state = state

    def do_W(self) -> None:
        parts = self.device.subpaths(self.curpath)
        self.device.clip_to([point for _, points in parts for point in points])

    def do_W_a(self) -> None:
        self.do_W()

    def do_F(self) -> None:
        self.do_f()

    def do__w(self, aw: Any, ac: Any, s: Any) -> None:
        self.do_T_a()  # pdfminer stays on the line
        super().do__w(aw, ac, s)

    def do_sh(self, name: Any) -> None:
        self.device.paint_gradient(entry(self.resources, "Shading", string(name)))

    def do_BMC(self, tag: Any) -> None:
        self.device.open_section("", False)

    def do_BDC(self, tag: Any, props: Any) -> None:
        if not isinstance(props, dict):
            props = entry(self.resources, "Properties", string(props))
        off = string(tag) == "OC" and self.device.resources.is_off(props)
        self.device.open_section(string(entry(props, "ActualText")), off)

    def do_EI(self, obj: Any) -> None:
        if isinstance(obj, PDFStream):
            self.device.render_image("", obj)

    def do_Do(self, xobjid_arg: Any) -> None:
        canvas, state = self.device, self.device.state
        thing = resolve1(self.xobjmap.get(string(xobjid_arg)))
        if canvas.resources.is_off(entry(thing, "OC")):
            canvas.state = canvas.state._replace(off=True)
        if entry(thing, "Group"):
            alpha = state.group_alpha * state.fill_alpha
            canvas.state = canvas.state._replace(group_alpha=alpha, fill_alpha=1, stroke_alpha=1)
        canvas.clip_to(corners(entry(thing, "BBox"), mult_matrix(own_matrix(thing), self.ctm)))
        super().do_Do(xobjid_arg)
        canvas.set_ctm(self.ctm)
        canvas.state, canvas.patterns = state, entry(self.resources, "Pattern")
