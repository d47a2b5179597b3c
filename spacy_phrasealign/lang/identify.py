"""Tell a text that is plainly not in English, with CLD2."""

import unicodedata
from collections.abc import Sequence

import pycld2

from .english import ENGLISH

_MIN_LATIN_WORDS = 3
_MAX_ENGLISH = 0.7  # of the words. Short ones such as "die" and "in" are English by chance
_SPACY_CODES = {"iw": "he", "no": "nb", "zh-Hant": "zh"}


def _is_english(form: str) -> bool:
    word = form.casefold()
    listed = word in ENGLISH.small_words or ENGLISH.lemma(word) in ("will", "can")
    return listed or ENGLISH.kinship([word], [word]).known


def other_language(forms: Sequence[str]) -> tuple[str, str] | None:
    """Its name and its code. Capitalised words have no say: names come from anywhere."""
    words = [form for form in forms if any(map(str.isalpha, form))]
    plain = [word for word in words if not word[0].isupper()]
    text = "".join(filter(str.isprintable, " ".join(plain)))
    letters = [char for char in text if char.isalpha()]
    other_script = sum(not unicodedata.name(c, "").startswith("LATIN") for c in letters if c > "z")
    if len(words) < _MIN_LATIN_WORDS and other_script <= 3:
        return None
    found = []
    for own in (text, "".join(filter(str.isprintable, " ".join(words)))):
        reliable, _, guesses = pycld2.detect(own, isPlainText=True, bestEffort=True)
        name, code, *_ = guesses[0]
        if code in ("en", "sco") or not letters:
            return None
        found += [(name.title(), _SPACY_CODES.get(code, code))] if reliable and code != "un" else []
    if found and sum(map(_is_english, plain)) > _MAX_ENGLISH * len(plain):
        return None  # to CLD2, "He will go" is Tswana
    if found and (len(found) == 2 or other_script > len(letters) / 2):
        return found[-1]
    return ("another language", "xx") if other_script > max(3, len(letters) / 2) else None
