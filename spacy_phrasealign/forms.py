"""What counts as a word, and the form in which the models see it."""

import re
import unicodedata
from functools import lru_cache

# The characters of Chinese and Japanese, which put no space between words.
UNSPACED = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff"

_WRAP = re.compile(r"(?<=\S)[ \t]*+[\r\n\u2028]\s*+")
_MAY_BE_CUT = re.compile(rf"(?s)(?!<).*?[{UNSPACED}]|\d[\d.,\s]+\Z")
_INVISIBLE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp", "Zs"})
# Variation selectors, fillers and the blank Braille cell: blank, but not by category.
_BLANKS = re.compile("[\u034f\u115f\u1160\u2800\u3164\ufe00-\ufe0f\uffa0]")
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‹›`´ʼ", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‐‑−", "-")
    | dict.fromkeys("–—", "--")
)


def unwrapped(token: str) -> str:
    """A Chinese or Japanese word, or a number, without the line break that cut it in two."""
    return _WRAP.sub("", token) if _MAY_BE_CUT.match(token) else token


@lru_cache(maxsize=50_000)
def plain_form(token: str) -> str:
    """The token without invisible characters or typographic variants.

    A token whose plain form is empty is not a word, and so never a leaf of a tree.
    """
    if not (token.isascii() and token.isprintable()):
        token = "".join(
            " " if char.isspace() else char
            for char in _BLANKS.sub("", unwrapped(token))
            if char.isspace() or unicodedata.category(char) not in _INVISIBLE_CATEGORIES
        )
    token = unicodedata.normalize("NFKC", token.translate(_PLAIN_PUNCTUATION))
    return token.replace("''", '"').strip()


@lru_cache(maxsize=50_000)
def is_punctuation(word: str) -> bool:
    return all(unicodedata.category(char).startswith("P") for char in word)
