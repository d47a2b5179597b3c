"""An equation as one line that keeps its structure, such as `√(x+1)` or `(a)/(b)`."""

import re
from collections.abc import Callable
from itertools import groupby

from ....text.notation import marked
from ..elements import with_marks
from .markup import LAYOUT, M, Node, W, is_on, local_name, tags, value
from .styles import HIDDEN, STRUCK, Look
from .symbols import in_font, symbol

_SEQUENCES = tags(M, "oMath e num den sub sup deg lim fName box") | tags(
    W, "sdt sdtContent customXml smartTag hyperlink fldSimple"
)
_STRIKES = "strikeH strikeV strikeBLTR strikeTLBR".split()
# Programs write these accents either as combining characters or as they are typed.
_ACCENTS = str.maketrans("\u0302\u0303", "^~")
# Word spaces an equation itself, so a space counts only between words or numbers.
_SPACING = re.compile(r"(?<!\w)\s+|\s+(?!\w)")


class Equation:
    """`look` gives that of a run, and `other` the text for an element that is not known here."""

    def __init__(self, look: Callable[[Node], Look], other: Callable[[Node], str]):
        self._look = look
        self._other = other

    def text(self, node: Node | None) -> str:
        if node is None or node.tag in LAYOUT or node.tag.endswith("Pr"):
            return ""
        if node.tag in _SEQUENCES:
            return self._sequence(node)
        if node.tag == M + "oMathPara":
            return "; ".join(filter(None, map(self.text, node)))
        return self._structure(node) if node.tag.startswith(M) else self._other(node)

    def _sequence(self, node: Node) -> str:
        text = ""
        shown = (child for child in node if child.tag not in LAYOUT)
        for marks, children in groupby(shown, self._marks):
            if marks is None:
                text += "".join(map(self.text, children))
                continue
            part = _SPACING.sub("", "".join(map(self._run, children))).replace("−", "-")
            text += with_marks(part, marks)
        return text

    def _marks(self, node: Node) -> tuple[str, ...] | None:
        return self._look(node).marks if node.tag in (M + "r", W + "r") else None

    def _run(self, run: Node) -> str:
        text = ""
        for child in run:
            if child.tag in (M + "t", W + "t"):
                text += in_font(child.text or "", self._look(run).font)
            elif child.tag == W + "sym":
                text += symbol(child.get(W + "char", ""), child.get(W + "font", ""))
            else:
                text += " " if child.tag in (W + "br", W + "tab") else self.text(child)
        # An alphabet is no mere font here: a double-struck R is the real numbers.
        alphabet = value(run, "rPr", "scr", namespace=M)
        if alphabet in ("double-struck", "fraktur", "script"):
            return re.sub(r"\w", rf"{alphabet}(\g<0>)", text)
        return text

    def _structure(self, node: Node) -> str:
        name = local_name(node.tag)

        def option(key: str, default: str | None = None) -> str | None:
            found = value(node, name + "Pr", key, namespace=M)
            return default if found is None else found

        def each(argument: str) -> list[str]:
            return [self.text(child) for child in node.iterchildren(M + argument)]

        def part(argument: str, before: str = "") -> str:
            text = "" if is_on(option(argument + "Hide")) else "".join(each(argument))
            return f"{before}({text})" if before and text else text

        match name:
            case "f" if option("type") == "noBar":
                return "{" + f"{part('num')}; {part('den')}" + "}"
            case "f":
                return f"({part('num')})/({part('den')})"
            case "rad":
                return f"√[{degree}]({part('e')})" if (degree := part("deg")) else f"√({part('e')})"
            case "sSub" | "sSup" | "sSubSup":
                return _base(part("e")) + part("sub", "_") + part("sup", "^")
            case "sPre":
                return "{" + part("sub", "_") + part("sup", "^") + part("e") + "}"
            case "nary":
                return f"{option('chr', '∫')}{part('sub', '_')}{part('sup', '^')}({part('e')})"
            case "d":
                inside = (option("sepChr", "|") or " ").join(each("e"))
                return f"{option('begChr', '(')}{inside}{option('endChr', ')')}"
            case "func":  # looks no different from its letters typed one after another
                return part("fName") + part("e")
            case "limLow" | "limUpp":
                return _base(part("e")) + part("lim", "_" if name == "limLow" else "^")
            case "acc":
                return f"({part('e')}){option('chr', '^')}".translate(_ACCENTS)
            case "bar":
                return f"{'overline' if option('pos') == 'top' else 'underline'}({part('e')})"
            case "groupChr":
                return f"{option('chr', '⏟')}{'^' * (option('pos') == 'top')}({part('e')})"
            case "m":
                return f"[{'; '.join(each('mr'))}]"
            case "mr":
                return " & ".join(each("e"))
            case "eqArr":
                return "{" + "; ".join(each("e")) + "}"
            case "borderBox":
                struck = any(is_on(option(strike)) for strike in _STRIKES)
                return marked(STRUCK, part("e")) if struck else part("e")
            case "phant":
                return part("e") if is_on(option("show", "on")) else marked(HIDDEN, part("e"))
        return self._other(node)


def _base(text: str) -> str:
    """In braces, unless it is plain what a script after it belongs to."""
    return text if re.fullmatch(r"\w*|.|\([^()]*\)", text) else "{" + text + "}"
