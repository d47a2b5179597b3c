"""What is known of a language. All else asks the `Lexicon` that a text carries."""

from .english import ENGLISH
from .lexicon import Lexicon

__all__ = ["ENGLISH", "Lexicon"]
