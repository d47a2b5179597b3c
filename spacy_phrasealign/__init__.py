"""Phrase alignment for spaCy: `nlp.add_pipe("phrase_aligner")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .alignment import Alignment, Change, Claim, Edit, PhrasePair, Verdict
    from .bulk.projecting import project_labels
    from .errors import PhraseAlignError
    from .pipeline.extensions import register_extensions

__version__ = "0.1.0"
__all__ = [
    "Alignment",
    "Change",
    "Claim",
    "Edit",
    "PhraseAlignError",
    "PhrasePair",
    "Verdict",
    "project_labels",
    "register_extensions",
]

# Importing spaCy takes seconds, which `phrasealign --help` must not.
_MODULES = {
    "PhraseAlignError": ".errors",
    "project_labels": ".bulk.projecting",
    "register_extensions": ".pipeline.extensions",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, ".alignment"), __name__), name)
