"""The exceptions that the package raises. Each message names a cause and a remedy."""


class PhraseAlignError(Exception):
    """Base class of every error below."""


class TreeError(PhraseAlignError, ValueError):
    """Spans that do not form a tree."""


class ModelError(PhraseAlignError, OSError):
    """A model that is missing, damaged or does not fit its weights."""


class FormatError(PhraseAlignError, ValueError):
    """A file or stored value that cannot be read."""

    @classmethod
    def check_version(cls, subject: str, found: object, newest: int) -> None:
        if not isinstance(found, int) or not 1 <= found <= newest:
            raise cls(
                f"{subject} the format version {found!r}, and this release reads up to "
                f"{newest}. If a later release wrote it, upgrade spacy-phrasealign."
            )


class DamagedModelError(ModelError, FormatError):
    """Stored weights that are not what was written. No text is to blame."""


class OutputError(PhraseAlignError, OSError):
    """An output that must not or cannot be written."""


class LimitError(PhraseAlignError, ValueError):
    """An input past a documented limit."""


class MissingParseError(PhraseAlignError, ValueError):
    """A Doc without the dependency parse that the joint aligner needs."""


class StaleAlignmentError(PhraseAlignError, ValueError):
    """An alignment whose Docs have changed since."""


class NotEnglishWarning(UserWarning):
    """A text in another language."""
