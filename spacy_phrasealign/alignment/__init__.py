"""The result of aligning two texts."""

from .alignment import Alignment
from .rows import Change, Claim, Edit, PhrasePair, Verdict

__all__ = ["Alignment", "Change", "Claim", "Edit", "PhrasePair", "Verdict"]
