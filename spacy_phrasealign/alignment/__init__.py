"""The result of aligning two texts."""

from .alignment import Alignment
from .rows import Change, Edit, PhrasePair, Verdict

__all__ = ["Alignment", "Change", "Edit", "PhrasePair", "Verdict"]
