"""Numbers, amounts, dates, times and addresses, and whether two of them are the same."""

import re
from fractions import Fraction
from itertools import product
from typing import Literal, NamedTuple

from .units import Unit, currency_or_unit

Characters = tuple[int, int]
ADDRESS = r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?:https?://|www\.)[^\s<>\"]*[\w/]"
CURRENCY_SIGN = "[$£€¥₹₩₽₺₪₿¢]"
DASH = "[-‐-―−﹘﹣－➖]"
# Not the dash of a range, nor one of two that set words apart: "the fee —5 euros— is due".
MINUS = (
    rf"""(?<![\w%)°’”′″€£])(?<!{DASH})(?<![\w'"]['"])(?<![\d%)] )"""
    rf"(?![–—][^–—]{{1,80}}[^\s\d][–—](?!\w)){DASH}"
)
_LEAD = re.compile(rf"(\(|{DASH}) ?\Z")
_LEAD_AS_MINUS = re.compile(
    rf"""(?<=[\d%)]\ ){DASH}\S  # in a row of figures, "3 -5" is no range
    | (?<!\w)\((?=[^\d()]{{0,4}}\d[\d.,\s]*[^\s()]{{0,8}}\))  # one figure in brackets,
    (?!(1[5-9]|20)\d\d\) | \d+\)\ ?\d{{3}}[- ]\d{{4}})  # and no year or area code, is a loss
    ( [^)]*({CURRENCY_SIGN} | [A-Z]{{3}} | \d[.,\s]\d{{3}})  # if it looks like money,
    | ((?<=:\ .) | (?<=\b(is|of|to)\ .) | (?<=was\ .) | (?<=were\ .)) (?!\d\d?\)(?!%))  # is stated,
    | [^)]*\)%?\ (\| | ({DASH}|[($])*\d[\d.,]*(?![\d.,]|\ ?[^\W\d]))  # stands in a row,
    | ((?<=[\d%)]\ .) | (?!\d\)))[^)]*\)%?$ )  # or ends one""",
    re.VERBOSE,
)

# After a number, and with no unit to go by on the other side.
_SCALE_LETTERS = {"k": 10**3, "m": 10**6, "b": 10**9}


class Value(NamedTuple):
    """`fields` are what it states: an amount, or those parts of a date that it has.

    spelling: set where it can be read in several ways, as 1.10 can, so that it equals no other.
    currency: the sign or code that stands before it.
    following: what may be its unit, longest first, each with the character where it ends.
    sure: False for words that are often no value, such as "a third". They never conflict.
    idiom: whether another language says it in a way that is not read, as for "two dozen".
    lead: the bracket or dash right before it, and `lead_is_minus` if that reads as a minus sign.
    label: of a tick, the word after it, or a space if there is none.
    """

    characters: Characters
    kind: Literal["number", "date", "name", "opposite"]
    fields: dict[str, Fraction | int | str]
    spelling: str = ""
    currency: str = ""
    following: tuple[tuple[str, int], ...] = ()
    sure: bool = True
    idiom: bool = False
    lead: str = ""
    lead_is_minus: bool = False
    label: str = ""


class Comparison(NamedTuple):
    """`kind` is that of the change, or None for equal values. `characters` include any units."""

    kind: Literal["number", "unit", "date", "name", "opposite"] | None
    characters: tuple[Characters, Characters]


def with_lead(value: Value, text: str) -> Value:
    lead = _LEAD.search(text, max(0, value.characters[0] - 2), value.characters[0])
    is_minus = bool(lead and _LEAD_AS_MINUS.match(text, lead.start()))
    return value._replace(lead=re.sub(DASH, "-", lead[1]) if lead else "", lead_is_minus=is_minus)


def compare(old: Value, new: Value) -> Comparison | None:
    """None if the values alone cannot tell, as when one date says more than the other."""
    amounts = "amount" in old.fields and "amount" in new.fields
    found = _amounts(old, new) if amounts else _fields(old, new)
    return None if found and found.kind and not (old.sure and new.sure) else found


def compare_translated(old: Value, new: Value) -> Comparison | None:
    """The same, for values in two languages. 03/04/2024 is whichever day the other says."""
    old, new = (value._replace(sure=value.sure and not value.idiom) for value in (old, new))
    if old.kind == new.kind == "date" and (old.spelling or new.spelling):
        old, new = (_in_any_order(value) for value in (old, new))
    return compare(old, new)


def amount_in_unit_of(value: Value, other: Value) -> float | None:
    """None unless both measure the same thing, or neither has a unit."""
    amount, left, right = float(_signed(value, other)), _units(value)[0], _units(other)[0]
    for own, wanted in product(left, right):
        if own.measures & wanted.measures:
            converted = (amount * own.factor + own.offset - wanted.offset) / wanted.factor
            return amount if own[1:] == wanted[1:] else converted
    if any("share" in own.measures for own in left) and not right and other.idiom:
        return amount * left[0].factor  # 48% beside "half"
    return None if left or right else amount


def with_unit(value: Value) -> Characters:
    return value.characters[0], _units(value)[1]


def _in_any_order(date: Value) -> Value:
    keys = [key for key in ("day", "month") if key in date.fields]
    ordered: dict = dict(zip(keys, sorted(int(date.fields[key]) for key in keys), strict=True))
    return date._replace(fields={**date.fields, **ordered}, spelling="", sure=len(keys) == 2)


def _fields(old: Value, new: Value) -> Comparison | None:
    characters, shared = (old.characters, new.characters), old.fields.keys() & new.fields.keys()
    if old.kind != new.kind or not (shared or old.kind == "number"):
        return None
    ambiguous = old.spelling != new.spelling or not shared
    if ambiguous or any(old.fields[key] != new.fields[key] for key in shared):
        return Comparison(old.kind, characters)
    return Comparison(None, characters) if old.fields.keys() == new.fields.keys() else None


def _amounts(old: Value, new: Value) -> Comparison:
    characters = old.characters, new.characters
    a, b = _signed(old, new), _signed(new, old)
    # 1.10 and 1.1, or 2/4 and 1/2. A fraction and a decimal are no such trap.
    respelt = len({old.spelling, new.spelling, ""}) == 3 and ("/" in old.spelling) == (
        "/" in new.spelling
    )
    texts = [[text for text, _ in value.following] for value in (old, new)]
    if (old.currency, texts[0]) == (new.currency, texts[1]) and not (respelt and a == b):
        return Comparison(None if a == b else "number", characters)
    (left, old_end), (right, new_end) = _units(old), _units(new)
    whole = (old.characters[0], old_end), (new.characters[0], new_end)
    if left and right:
        alike = [(x, y) for x in left for y in right if x.measures & y.measures]
        if any(x.equals(a, y, b) for x, y in alike):
            # "Dollars" can be Canadian dollars, but the word that says so is left to be judged.
            longer = any(x.endswith(f" {y}") or y.endswith(f" {x}") for x, y in product(*texts))
            qualified = longer and a == b and not (old.currency or new.currency)
            return Comparison(None, characters if qualified else whole)
        if any(x.equals(1, y, 1) for x, y in alike):
            return Comparison("number", characters)
        if a == b or _scaled(old, a) != _scaled(new, b):
            return Comparison("unit" if a == b else "number", whole)
    if a == b:
        if respelt and not (left or right):
            return Comparison("number", characters)
        # A currency on one side only is left to be judged as a word.
        bare = [(own.characters[0] + len(own.currency), own.characters[1]) for own in (old, new)]
        return Comparison(None, characters if old.currency == new.currency else (bare[0], bare[1]))
    equal = {_scaled(old, a), *_shares(left, a)} & {_scaled(new, b), *_shares(right, b)}
    characters = _with_unit(old, left, old_end), _with_unit(new, right, new_end)
    return Comparison(None if equal else "number", characters)


def _signed(value: Value, other: Value) -> Fraction:
    """A lead that both have says the same of both, whatever that is."""
    amount = Fraction(value.fields["amount"])
    return -abs(amount) if value.lead_is_minus and value.lead != other.lead else amount


def _units(value: Value) -> tuple[tuple[Unit, ...], int]:
    if value.currency:
        return currency_or_unit(value.currency), value.characters[1]
    for text, end in value.following:
        if units := currency_or_unit(text):
            return units, end
    return (), value.characters[1]


def _scaled(value: Value, amount: Fraction) -> Fraction:
    letter = value.following[-1][0].lower() if value.following else ""
    return amount * _SCALE_LETTERS.get(letter, 1)


def _shares(units: tuple[Unit, ...], amount: Fraction) -> set[Fraction]:
    return {amount * Fraction(str(unit.factor)) for unit in units if "share" in unit.measures}


def _with_unit(value: Value, units: tuple[Unit, ...], end: int) -> Characters:
    if _scaled(value, Fraction(1)) != 1:
        return value.characters[0], value.following[-1][1]
    shares = any("share" in unit.measures for unit in units)
    return (value.characters[0], end) if shares else value.characters
