"""A verdict in words."""

from ..alignment.rows import Verdict
from .marks import counted


def headline(verdict: Verdict) -> str:
    if verdict.changes:
        return f"The meaning changed in {counted(len(verdict.changes), 'place')}."
    return "No change of meaning was found."


def chances(verdict: Verdict) -> str:
    return f"same meaning {verdict.same_meaning:.2f}, supported {verdict.supported:.2f}"
