"""PDF's matrices, colours and paths in the terms of model.py."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from pdfminer.utils import Matrix, apply_matrix_pt

from .model import Box, Colour, Point, Shape, around
from .objects import entry, numbers


def own_matrix(form: Any) -> Matrix:
    a, b, c, d, e, f = numbers(entry(form, "Matrix")) or (1, 0, 0, 1, 0, 0)
    return a, b, c, d, e, f


def corners(rectangle: Any, matrix: Matrix) -> list[Point]:
    sides = numbers(rectangle)
    return [apply_matrix_pt(matrix, (x, y)) for x in sides[:4:2] for y in sides[1:4:2]]


def as_rgb(values: Sequence[float]) -> Colour | None:
    if len(values) == 4:
        return tuple((1 - ink) * (1 - values[3]) for ink in values[:3])
    return {1: tuple(values) * 3, 3: tuple(values)}.get(len(values))


def colour_of(value: Any, space: Any) -> Colour | None:
    """None for a pattern."""
    values = value if isinstance(value, tuple) else (value,)
    if isinstance(values[-1], str):
        return None
    if space.name in ("Separation", "DeviceN"):  # amounts of ink
        return (1 - 0.7 * max(values),) * 3
    return None if space.name in ("Indexed", "Lab") else as_rgb(values)


def is_rectangle(steps: str, points: Sequence[Point]) -> bool:
    """Also a part of one's outline, and one with round corners."""
    box, at = around(points), 0
    for step in steps[1:].replace("h", ""):
        ends = points[at], points[at + (3 if step == "c" else 1)]
        across, down = (abs(a - b) for a, b in zip(*ends, strict=True))
        if step == "l" and min(across, down) > 0.2:
            return False
        at += 3 if step == "c" else 1
    sides = [(abs(a[0] - b[0]), abs(a[1] - b[1])) for a, b in pairwise(points)]
    if "c" in steps:
        reach = 0.2 * min(box.width, box.height)
        on_edge = all(
            min(x - box.left, box.right - x, y - box.top, box.bottom - y) < reach for x, y in points
        )
        return on_edge and "l" in steps and max(across for across, _ in sides) > 0.4 * box.width
    # A line that climbs in steps has a part that runs through its box.
    middles = (((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for a, b in pairwise(points))
    on_outline = all(
        min(x - box.left, box.right - x, y - box.top, box.bottom - y) < 0.5 for x, y in middles
    )
    return 3 <= len(sides) <= 5 and on_outline


def as_bar(line: Shape, width: float) -> Shape:
    """A line as thick as that of a marker."""
    left, top, right, bottom = line.box
    across, down = (0, width / 2) if line.box.width > line.box.height else (width / 2, 0)
    box = Box(left - across, top - down, right + across, bottom + down)
    points = [(box.left, box.top), (box.right, box.bottom)]
    return replace(line, box=box, points=points, fill=line.stroke, stroke=None, rectangular=True)
