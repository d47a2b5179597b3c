"""What the aligner refuses, and what it warns about."""

import unicodedata
import warnings

from spacy.tokens import Doc

from ..errors import LimitError, NotEnglishWarning
from ..words import Words

MAX_TOKENS = 250_000
MAX_CHARACTERS = 2_500_000
MAX_TRAINING_WORDS = 300

# The commonest words of English, and of other languages written in Latin letters.
_ENGLISH = frozenset(
    "the of and to that with is are was were for this from by have has had it you he she they "
    "we not be at which their his its been would".split()
)
_FOREIGN = frozenset(
    "le les des une est et dans avec pour du der das und ist nicht mit ein eine auf el los las "
    "una que por para y il di che della sono não uma com het een niet och är att się nie".split()
)


def check_length(doc: Doc) -> None:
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


def warn_if_not_english(words: Words) -> None:
    sample = words.folded[:500]
    english = sum(word in _ENGLISH for word in sample)
    foreign = len(_FOREIGN.intersection(sample)) > 1 and sum(w in _FOREIGN for w in sample)
    letters = [char for word in sample if not word.isascii() for char in word if char.isalpha()]
    other_script = sum(not unicodedata.name(char, "").startswith("LATIN") for char in letters)
    if foreign > 3 * english or other_script > max(3, sum(map(len, sample)) / 2):
        warnings.warn(
            "A text does not look like English. The aligner's models know only English, "
            "so little but identical words will be aligned well.",
            NotEnglishWarning,
            stacklevel=2,
        )
