"""A Doc as the models read it: visible words, cut into lines, sentences and segments."""

from .spelling import same_spelling, without_hyphens
from .words import MAX_SEGMENT_WORDS, Segment, Words, window_starts

__all__ = [
    "MAX_SEGMENT_WORDS",
    "Segment",
    "Words",
    "same_spelling",
    "window_starts",
    "without_hyphens",
]
