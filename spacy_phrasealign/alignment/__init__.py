"""The result of aligning two texts."""

from .alignment import Alignment
from .rows import Edit, PhrasePair

__all__ = ["Alignment", "Edit", "PhrasePair"]
