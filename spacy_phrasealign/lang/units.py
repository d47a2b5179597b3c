"""Units by Pint, and currencies by Babel. Both are loaded only when two units are in doubt."""

import math
import re
import tomllib
import unicodedata
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

_NAMES = tomllib.loads((Path(__file__).parent / "units.toml").read_text("utf-8"))


class Unit(NamedTuple):
    """Two units measure the same thing if their `measures` meet. "Dollar" has many."""

    measures: frozenset[str]
    factor: float = 1.0
    offset: float = 0.0

    def equals(self, amount: Fraction | int, other: "Unit", its_amount: Fraction | int) -> bool:
        if self[1:] == other[1:]:
            return amount == its_amount
        base = amount * self.factor + self.offset, its_amount * other.factor + other.offset
        return math.isclose(*base, rel_tol=1e-12)


@lru_cache(maxsize=10_000)
def currency_or_unit(text: str) -> tuple[Unit, ...]:
    """Each thing that it can stand for: a pound is money and a weight."""
    text = unicodedata.normalize("NFKC", text)
    # In a name, case says nothing. In a symbol such as "Mbps" it does.
    is_name = (text.istitle() and len(text) > 3) or (text.isupper() and len(text) > 4)
    physical = _physical(text) or (_physical(text.lower()) if is_name else None)
    dietary = _physical("kcal") if text.lower() in ("calorie", "calories") else None
    return tuple(filter(None, (_currency(text), physical, dietary)))


def _currency(text: str) -> Unit | None:
    known, name = _currencies(), text.lower()
    for form in (text, name, name.removesuffix("s")):
        if wholes := _NAMES["subunits"].get(form):
            return Unit(frozenset().union(*(known[whole] for whole in wholes)), 0.01)
        if codes := known.get(_NAMES["currencies"].get(form, form)):
            return Unit(codes)
    is_sign = len(text) == 1 and unicodedata.category(text) == "Sc"
    return Unit(frozenset([text])) if is_sign else None


@cache
def _currencies() -> dict[str, frozenset[str]]:
    """The codes that each sign, code and name can stand for."""
    from babel import Locale, numbers

    found: dict[str, frozenset[str]] = {}
    regions = Locale("en").territories
    for code in {
        code for region in regions for code in numbers.get_territory_currencies(str(region))
    }:
        name = numbers.get_currency_name(code, 1, "en").lower()
        sign = numbers.get_currency_symbol(code, "en")
        for form in (code, sign, name, name.split()[-1]):
            found[form] = found.get(form, frozenset()) | {code}
    return found


def _physical(text: str) -> Unit | None:
    for pattern, name in _NAMES["respelt"].items():
        text = re.sub(pattern, name, text)
    if " " in text and not re.search("^(square|cubic) | per ", text):
        return None  # to Pint a space multiplies
    registry = _registry()
    try:
        zero, one = (registry.Quantity(n, text).to_base_units() for n in (0.0, 1.0))
    except Exception:  # what is no unit fails in its parser with errors of many kinds
        return None
    prefixes = [prefix for prefix, *_ in registry.parse_unit_name(text) if text.isalpha()]
    if len(text) > 3 and text.endswith("s") and prefixes and not text.startswith(tuple(prefixes)):
        return None  # "cats" are no centi-atmospheres
    measure = "share" if text in ("%", "percent", "‰") else str(one.units)
    return Unit(frozenset([measure]), one.magnitude - zero.magnitude, zero.magnitude)


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    registry.define("ten_years = 10 * year")
    return registry
