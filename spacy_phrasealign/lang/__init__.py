"""What is known of a language. All else asks the `Lexicon` that a text carries."""

from functools import cache

from .english import ENGLISH
from .lexicon import Lexicon
from .other import OtherLanguage

__all__ = ["ENGLISH", "Lexicon", "lexicon_of"]


@cache
def lexicon_of(code: str) -> Lexicon:
    """For a spaCy language code. A Doc of a bare `Vocab()` has none, and counts as English."""
    return ENGLISH if code in ("en", "") else OtherLanguage(code)
