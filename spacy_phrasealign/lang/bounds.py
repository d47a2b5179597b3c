"""What follows from a value in English: itself in another form, a bound, a range or a rounding."""

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from .values import Characters, Value, amount_in_unit_of, compare, with_unit

_QUALIFIERS = {
    "at_least": "at least|not? (?:less|fewer) than|(?:a )?minimum of|starting (?:at|from)",
    "at_most": "at most|not? (?:more|greater|longer) than|up to|(?:a )?maximum of|within"
    "|not exceed(?:ing)?|as (?:many|much) as",
    "just_over": "(?:just|slightly|a little|a bit) (?:over|above|more than)",
    "just_under": "(?:just|slightly|a little|a bit) (?:under|below|less than)|nearly|almost",
    "over": "(?:well )?(?:over|above)|(?:more|greater|higher|longer) than|in excess of|upwards of"
    "|exceed(?:s|ed|ing)?",
    "under": "(?:well )?(?:under|below)|(?:less|fewer|lower|shorter) than",
    "about": "about|around|approximately|approx\\.|roughly|some|circa|close to|an estimated|~",
    "after": "after|later than",
    "before": "before|prior to|earlier than",
    "between": "between",
}
_BEFORE = re.compile(
    rf"(?i)(?<!\w)(?:{'|'.join(f'(?P<{name}>{own})' for name, own in _QUALIFIERS.items())}) ?\Z"
)
_OPEN_ENDED = re.compile(r"(?i)\+|(?: \w+)? or (?:more|less|fewer|over|under|above|below)\b")
_NEAR = 0.1  # of the amount, for "about" and "nearly"
_ROUNDED = 0.02  # and for a rounding that does not say so

State = Literal["follows", "conflicts", "missing"]


class Statement(NamedTuple):
    """A value with the words that qualify it. `last` is the upper end of a range, or else it."""

    value: Value
    last: Value
    qualifier: str
    characters: Characters


class Finding(NamedTuple):
    """`restated` has the source's words, if the claim's can be replaced by them."""

    characters: Characters
    state: State
    restated: str = ""


def check_values(
    source: str, given: Sequence[Value], claim: str, claimed: Sequence[Value]
) -> Iterator[Finding]:
    """For each value of the claim. Whether it is said of the same thing is left to be read."""
    known = list(_statements(source, given, with_ranges=False))
    for statement in _statements(claim, claimed, with_ranges=True):
        yield _finding(statement, claim, known, source)


def _statements(text: str, values: Sequence[Value], with_ranges: bool) -> Iterator[Statement]:
    waiting = list(values)[::-1]
    while waiting:
        value = last = waiting.pop()
        start, end = value.characters
        match = _BEFORE.search(text, max(0, start - 30), start) if _is_amount(value) else None
        qualifier = str(match.lastgroup) if match else "open" * bool(_OPEN_ENDED.match(text, end))
        if qualifier in ("after", "before") and not _is_year(value):
            qualifier, match = "", None
        if qualifier == "between" and with_ranges and waiting and _is_amount(waiting[-1]):
            joined = re.fullmatch(r"\S*(?: \S+)? and ", text[end : waiting[-1].characters[0]])
            last = waiting.pop() if joined else value
        characters = match.start() if match else start, last.characters[1]
        yield Statement(value, last, qualifier, characters)


def _finding(claimed: Statement, claim: str, known: Sequence[Statement], source: str) -> Finding:
    ends = claimed.value, claimed.last
    equal = [next((own for own in known if _states(own.value, end)), None) for end in ends]
    if equal[0] and equal[1]:
        return _as_equal(equal[0].value, source, claimed, claim)
    rivals = _rivals(known, claimed.last)
    for amount, own in rivals:
        if _follows(amount, own.qualifier, claimed, claim):
            converted = amount != own.value.fields["amount"]
            end = (with_unit(own.value) if converted else own.value.characters)[1]
            replaced = (with_unit(claimed.last) if converted else claimed.characters)[1]
            words = source[own.characters[0] : end]
            words = f"in {words}" if claimed.qualifier in ("after", "before") else words
            return Finding((claimed.characters[0], replaced), "follows", words)
    written = claim[slice(*claimed.last.characters)]
    # Tokenized text has "1, 200" and "3. 5".
    if re.search(rf"(?<![\d.,]){_spaced(written)}(?![.,]?\d)", source):
        is_cut = re.search(r"\d[.,]\d", written) and written not in source
        return Finding(claimed.characters, "follows" if is_cut else "missing")
    alike = [(amount, own) for amount, own in rivals if _is_alike(own.value, claimed.last)]
    is_rivalled = alike and not any(_is_implied(amount, own, claimed) for amount, own in alike)
    return Finding(claimed.characters, "conflicts" if is_rivalled else "missing")


def _spaced(written: str) -> str:
    return re.sub(r"(\\\.|,)", r"\1 ?", re.escape(written))


def _is_implied(amount: float, given: Statement, claimed: Statement) -> bool:
    """As "over 5" is by "over 9", unless those are durations or rules. That has to be read."""
    further = amount - float(claimed.value.fields["amount"])
    bounds = given.qualifier, claimed.qualifier
    return bounds == (("over", "over") if further > 0 else ("under", "under"))


def _as_equal(given: Value, source: str, claimed: Statement, claim: str) -> Finding:
    """An NLI model knows that "three" is 3, but not that 90 minutes are 1.5 hours."""
    value, comparison = claimed.value, compare(given, claimed.value)
    if comparison and _is_amount(given) and _is_amount(value) and claimed.last is value:
        old, new = comparison.characters
        amounts = given.fields["amount"], value.fields["amount"]
        is_hard = amounts[0] != amounts[1] or float(amounts[0]) >= 1000
        if is_hard and source[slice(*old)] != claim[slice(*new)]:
            return Finding(new, "follows", source[slice(*old)])
    return Finding((value.characters[0], claimed.characters[1]), "follows")


def _states(given: Value, claimed: Value) -> bool:
    """A date also states each of its parts."""
    if given.kind == "date" and _is_amount(claimed):
        return claimed.fields["amount"] in (given.fields.get("year"), given.fields.get("day"))
    if given.kind == claimed.kind == "date" and given.spelling == claimed.spelling:
        return claimed.fields.items() <= given.fields.items()
    comparison = compare(given, claimed)
    return comparison is not None and comparison.kind is None


def _rivals(known: Sequence[Statement], claimed: Value) -> list[tuple[float, Statement]]:
    """The amounts that it may stand for, in its unit, the nearest first."""
    if not (_is_amount(claimed) and claimed.sure):
        return []
    found, wanted = [], float(claimed.fields["amount"])
    for own in known:
        if _is_year(claimed) and "year" in own.value.fields:
            year = _year_of(own.value)
            own = Statement(year, year, "", year.characters)
        if _is_amount(own.value) and _is_year(own.value) == _is_year(claimed):
            amount = amount_in_unit_of(own.value, claimed)
            found += [] if amount is None else [(amount, own)]
    alike = [own for own in found if _is_alike(own[1].value, claimed)]
    near = [own for own in found if abs(wanted) / 3 <= abs(own[0]) <= abs(wanted) * 3]
    return sorted(alike or near, key=lambda own: abs(own[0] - wanted))


def _follows(amount: float, given_as: str, claimed: Statement, claim: str) -> bool:
    stated, last = (float(own.fields["amount"]) for own in (claimed.value, claimed.last))
    qualifier, margin = claimed.qualifier, abs(stated) * _NEAR
    is_rounding = abs(amount - stated) <= _last_place(stated) / 2 and not _is_year(claimed.value)
    if given_as not in ("", "about"):
        # "At least 21" may be a rule, which "at least 18" would change.
        is_count = given_as in ("over", "just_over") and qualifier in ("over", "just_over")
        return is_count and stated < amount < stated + min(margin, _last_place(stated))
    if qualifier == "between" and claimed.last is not claimed.value:
        scale = re.search(r"[a-z]illion", claim[slice(*claimed.last.characters)])
        while scale and 0 < stated * 1000 <= last:  # as in "between 2 and 3 million"
            stated *= 1000
        return stated <= amount <= last
    is_scaled = re.search(r"(?i)[\d ](?:[a-z]+illion|bn|k|m)\Z", claim[slice(*claimed.characters)])
    return {
        "at_least": amount >= stated,
        "at_most": stated - margin <= amount <= stated,  # further off, it would be another limit
        "over": amount > stated,
        "after": amount > stated,
        "under": amount < stated,
        "before": amount < stated,
        "just_over": stated < amount <= stated + margin,
        "just_under": stated - 1.5 * margin <= amount < stated,
        "about": is_rounding and abs(amount - stated) <= 1.5 * margin,
        "": is_rounding and bool(is_scaled) and abs(amount - stated) <= abs(stated) * _ROUNDED,
    }.get(qualifier, False)


def _last_place(amount: float) -> float:
    """What its last telling digit counts: 100 for 400. A final 5 stands for a half: 50 for 250."""
    digits, _, power = f"{abs(amount):.12e}".partition("e")
    telling = digits.replace(".", "").rstrip("0")
    place = math.pow(10, int(power) - len(telling) + 1)
    return 5 * place if len(telling) > 1 and telling[-1] == "5" else place


def _is_amount(value: Value) -> bool:
    amount = value.fields.get("amount")
    return isinstance(amount, Fraction | int) and -1e100 < amount < 1e100


def _is_year(value: Value) -> bool:
    start, end = value.characters
    return end - start == 4 and value.fields.get("amount") in range(1500, 2100)


def _year_of(date: Value) -> Value:
    end = date.characters[1]
    return Value((end - 4, end), "number", {"amount": date.fields["year"]})


def _is_alike(one: Value, other: Value) -> bool:
    """Of amounts that can be compared: whether they have a unit, or count the same thing."""
    if one.currency or with_unit(one) != one.characters or _is_year(one):
        return True
    nouns = [own.following[-1][0].lower() for own in (one, other) if own.following]
    return len(nouns) == 2 and nouns[0] == nouns[1]
