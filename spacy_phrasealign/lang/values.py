"""Numbers, amounts, dates, times and addresses, and whether two of them are the same."""

from fractions import Fraction
from typing import Literal, NamedTuple

from .units import Unit, currency_or_unit

Characters = tuple[int, int]
ADDRESS = r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?:https?://|www\.)[^\s<>\"]*[\w/]"

# After a number, and with no unit to go by on the other side.
_SCALE_LETTERS = {"k": 10**3, "m": 10**6, "b": 10**9}


class Value(NamedTuple):
    """`fields` are what it states: an amount, or those parts of a date that it has.

    spelling: set where it can be read in several ways, as 1.10 can, so that it equals no other.
    currency: the sign or code that stands before it.
    following: what may be its unit, longest first, each with the character where it ends.
    sure: False for words that are often no value, such as "a third". They never conflict.
    idiom: whether another language says it in a way that is not read, as for "two dozen".
    """

    characters: Characters
    kind: Literal["number", "date", "name"]
    fields: dict[str, Fraction | int | str]
    spelling: str = ""
    currency: str = ""
    following: tuple[tuple[str, int], ...] = ()
    sure: bool = True
    idiom: bool = False


class Comparison(NamedTuple):
    """`kind` is that of the change, or None for equal values. `characters` include any units."""

    kind: Literal["number", "unit", "date", "name"] | None
    characters: tuple[Characters, Characters]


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
    a, b = (Fraction(value.fields["amount"]) for value in (old, new))
    # 1.10 and 1.1, or 2/4 and 1/2. A fraction and a decimal are no such trap.
    respelt = old.spelling != new.spelling and len({_mark(old), _mark(new)}) == 1
    texts = [[text for text, _ in value.following] for value in (old, new)]
    if (old.currency, texts[0]) == (new.currency, texts[1]) and not (respelt and a == b):
        return Comparison(None if a == b else "number", characters)
    (left, old_end), (right, new_end) = _units(old), _units(new)
    whole = (old.characters[0], old_end), (new.characters[0], new_end)
    if left and right:
        alike = [(x, y) for x in left for y in right if x.measures & y.measures]
        if any(x.equals(a, y, b) for x, y in alike):
            # "Dollars" can be Canadian dollars, but the word that says so is left to be judged.
            qualified = a == b and not (old.currency or new.currency) and _qualify(*texts)
            return Comparison(None, characters if qualified else whole)
        if any(x.equals(1, y, 1) for x, y in alike):
            return Comparison("number", characters)
        if a == b or _scaled(old, a) != _scaled(new, b):
            return Comparison("unit" if a == b else "number", whole)
    if a == b:
        if respelt and not (left or right):
            return Comparison("number", characters)
        # A currency on one side only is left to be judged as a word.
        one_sided = old.currency != new.currency
        return Comparison(None, (_digits(old), _digits(new)) if one_sided else characters)
    equal = {_scaled(old, a), *_shares(left, a)} & {_scaled(new, b), *_shares(right, b)}
    characters = _with_unit(old, left, old_end), _with_unit(new, right, new_end)
    return Comparison(None if equal else "number", characters)


def _qualify(old: list[str], new: list[str]) -> bool:
    """Whether one unit is the other with a word before it."""
    return any(a.endswith(f" {b}") or b.endswith(f" {a}") for a in old for b in new)


def _mark(value: Value) -> str:
    return value.spelling.strip("0123456789")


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


def _digits(value: Value) -> Characters:
    return value.characters[0] + len(value.currency), value.characters[1]
