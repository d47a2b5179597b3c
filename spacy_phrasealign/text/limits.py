"""What the aligner refuses, and what it warns about."""

import re
import warnings
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..errors import LimitError, NotEnglishWarning

if TYPE_CHECKING:  # a command checks its text before it imports spaCy
    from spacy.language import Language
    from spacy.tokens import Doc

    from .words import Words

MAX_TOKENS = 250_000
MAX_CHARACTERS = 2_500_000
MAX_TRAINING_WORDS = 300

_LONG_RULE = re.compile(r"[\W_]{100}")


def keep_rules_whole(nlp: "Language") -> None:
    """spaCy peels marks off a word one by one, in a time that grows with their number squared."""
    if getattr(nlp.tokenizer, "token_match", False) is None:
        nlp.tokenizer.token_match = _LONG_RULE.search  # type: ignore[union-attr]


def check_characters(text: str) -> None:
    """For a string, before it is tokenized, which is slow at this size."""
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"This text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. "
            "Align it a chapter at a time."
        )


def check_length(doc: "Doc") -> None:
    characters = doc[-1].idx + len(doc[-1]) if len(doc) else 0
    if len(doc) > MAX_TOKENS or characters > MAX_CHARACTERS:
        raise LimitError(
            f"This text has {len(doc):,} tokens and {characters:,} characters; the limits are "
            f"{MAX_TOKENS:,} and {MAX_CHARACTERS:,}. Align it a chapter at a time."
        )


def check_training_length(words: int) -> None:
    if words > MAX_TRAINING_WORDS:
        raise LimitError(
            f"A training text has {words} words, and the limit is {MAX_TRAINING_WORDS}. "
            "Split the pair into corresponding sentences."
        )


def warn_if_not_english(words: "Words", multilingual: bool) -> None:
    from babel import Locale

    from ..lang.identify import other_language

    if not (words.lexicon.is_english and (code := other_language(words.forms[:500]))):
        return
    name = Locale("en").languages.get(code, "another language")
    code = code if find_spec(f"spacy.lang.{code}") else "xx"
    remedy = (
        f"Make its Doc with spacy.blank({code!r}), or give --source-lang or --target-lang: "
        "until then its tokens, numbers and meaning are read as English."
        if multilingual
        else "These models know only English, so little but identical words will be aligned "
        "well, and a verdict means nothing. Use preset='multilingual' (--preset multilingual)."
    )
    message = f"A text does not look like English, but like {name}. {remedy}"
    warnings.warn(message, NotEnglishWarning, stacklevel=2)
