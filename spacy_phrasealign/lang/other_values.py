"""Find the values in a language's text by its own conventions, which Babel and text2num know."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from .lexicon import WORDS, by_word
from .values import ADDRESS, CURRENCY_SIGN, DASH, MINUS, Value

_UNITS, _SYMBOLS = (WORDS["units"][name].split() for name in ("names", "symbols"))
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_CURRENCIES = "USD EUR GBP JPY CNY CHF RUB INR".split()
_EAST_ASIAN_SCALES = {word: int(size) for word, size in by_word("east_asian_scales").items()}
_COUNTS = (1, 2, 5, 21, 1.5)  # between them they take every plural form
_LONGEST_NUMBER = 60
# Not \w: a number in Chinese has letters on both sides.
_ALONE = r"(?<![\dA-Za-z])(?<!\d[.,:/])"
_LETTER = r"(?![\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af])[^\W\d_]"


class _Word(NamedTuple):
    """A token as text2num wants it."""

    match: re.Match[str]

    def text(self) -> str:
        return self.match[0]

    def nt_separated(self, previous: Any) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


class _Names(dict[str, Any]):
    """What some words mean. A long one may have a case ending, as "Tagen" has."""

    shortest_stem = 4

    @property
    def pattern(self) -> str:
        names = sorted(self, key=len, reverse=True)
        options = (
            re.escape(name) + f"(?:{_LETTER}){{0,2}}" * (len(name) >= self.shortest_stem)
            for name in names
        )
        return f"(?:{'|'.join(options) or '(?!)'})(?!{_LETTER})"

    def meaning(self, written: str) -> Any:
        name = written.lower()
        return next((self[own] for own in (name, name[:-1], name[:-2]) if own in self), None)


class ValueReader:
    """For a language that Babel lacks, a number with a separator is never sure."""

    def __init__(self, code: str):
        from babel import Locale, localedata

        self.code, self.known = code, localedata.exists(code)
        self.locale = locale = Locale.parse(code if self.known else "root")
        self.decimal = locale.number_symbols["latn"]["decimal"]
        self.scales, self.units = _Names(_scales(locale)), _Names(_units(locale))
        self.scales.shortest_stem = 6  # "Milano" is not a form of "mila"
        self.scales.update(_EAST_ASIAN_SCALES)
        self.months = _Names(
            (name.lower(), number)
            for form in locale.months.values()
            for number, name in form["wide"].items()
            if self.known and not name[0].isdigit()
        )
        self.weekdays = _Names(
            (name.lower(), _WEEKDAYS[number])
            for form in locale.days.values()
            for number, name in form["wide"].items()
            if self.known
        )
        group = r"[ '’\u00a0\u202f\u2009٬]" + "|" + (r"\." if self.decimal == "," else ",")
        digits = rf"(?:\d{{1,3}}(?:(?:{group})\d{{3}}(?!\d))+|\d+)(?:[.,٫]\d+)?"
        scale = f"(?:{self.scales.pattern}(?<!千(?=[米克瓦])))"  # those are kilo- units
        self._parts = re.compile(rf"({digits})\s?({scale})?", re.IGNORECASE)
        self._group = re.compile(rf"(?:{group})(?=\d{{3}}(?!\d))")
        self._unit = re.compile(
            rf"\s?(?:(?P<name>{self.units.pattern})|(?-i:(?P<symbol>{CURRENCY_SIGN}|"
            rf"{'|'.join(sorted(_SYMBOLS + _CURRENCIES, key=len, reverse=True))}))(?!{_LETTER}))",
            re.IGNORECASE,
        )
        small = rf"\s(?:(?:{_LETTER}){{1,3}}\s)?"
        kinds = {
            "address": f"(?a:{ADDRESS})",
            "marked": r"(?:(?P<y>\d{4})\s?[年년]\s?)?(?P<m>\d\d?)\s?[月월]"
            r"(?:\s?(?P<d>\d\d?)\s?[日号일])?",
            "numeric": r"(?:\d\d?[./-]\d\d?[./-]\d{4}|\d{4}[./-]\d\d?[./-]\d\d?)(?!\d)",
            "date": rf"(?:(?P<day>\d\d?)(?:\.|º|er)?{small})?(?<!\w)"
            rf"(?P<month>{self.months.pattern})"
            rf"(?:{small}(?P<year>\d{{4}})(?!\d))?",
            "weekday": f"(?<!{_LETTER}){self.weekdays.pattern}",
            "time": r"(?P<hour>[01]?\d|2[0-3])(?::|\s?h\s?)(?P<minute>[0-5]\d)(?![\d:])",
            "number": rf"(?P<minus>{MINUS})?(?:(?P<currency>{CURRENCY_SIGN}\s?)(?P<late>{DASH})?)?"
            rf"(?P<amount>(?:{digits}(?=[万萬億亿兆千百만억조천백]){scale}(?:(?<=[만억조]) )?)*"
            rf"{digits}(?:\s?{scale})?)(?![.,]?\d)",
        }
        options = "|".join(f"(?P<{name}>{own})" for name, own in kinds.items())
        self._value = re.compile(f"{_ALONE}(?:{options})", re.IGNORECASE)

    def __call__(self, text: str) -> list[Value]:
        found = list(filter(None, map(self._read, self._value.finditer(text))))
        taken = {place for value in found for place in range(*value.characters)}
        found += [v for v in self._spelt(text) if taken.isdisjoint(range(*v.characters))]
        return sorted(found, key=lambda value: value.characters)

    def _read(self, match: re.Match[str]) -> Value | None:
        kind, span = match.lastgroup, match.span()
        if kind == "address":
            return Value(span, "name", {kind: match[0] if "/" in match[0] else match[0].lower()})
        if kind == "weekday":
            return Value(span, "date", {kind: self.weekdays.meaning(match[0]) or match[0]})
        if kind == "number":
            return self._number(match) if len(match[0]) <= _LONGEST_NUMBER else None
        if kind == "time":  # "5:30" may go on with the words for "in the evening"
            hour = int(match["hour"])
            time = f"{hour:02}:{int(match['minute']):02}:00"
            return Value(span, "date", {"time": time}, sure=hour > 12)
        stated: Iterable[str | int | None] = match["y"], match["m"], match["d"]
        if kind == "numeric":
            stated = self._in_order(re.findall(r"\d+", match[0]))
        elif kind == "date":
            stated = match["year"], self.months.meaning(match["month"]), match["day"]
        fields: dict = {
            n: int(x) for n, x in zip(("year", "month", "day"), stated, strict=True) if x
        }
        sure = self.known or kind != "numeric"
        return Value(span, "date", fields, sure=sure) if fields else None

    def _in_order(self, parts: list[str]) -> list[str]:
        """As year, month and day."""
        if len(parts[0]) == 4:
            return parts
        pattern = self.locale.date_formats["short"].pattern
        day_first = int(parts[0]) > 12 or not pattern.startswith("M") and int(parts[1]) <= 12
        return parts[::-1] if day_first else [parts[2], *parts[:2]]

    def _number(self, match: re.Match[str]) -> Value:
        amount = Fraction(0)
        for digits, scale in self._parts.findall(match["amount"]):
            plain = re.sub("[,٫]", ".", self._group.sub("", digits))
            whole, _, decimals = plain.partition(".")
            share = Fraction(int(whole + decimals), 10 ** len(decimals))
            amount += share * (self.scales.meaning(scale) or 1)
        around = match.string[: match.start()][-1:], match.string[match.end() :][:1]
        # After the mark of an ordinal, what looks like a scale is "article" or the like.
        doubtful = around[1] == "/" or (
            around[0] in ("제", "第") and not match["amount"].isdecimal()
        )
        sure = (self.known or match["amount"].isdecimal()) and not doubtful
        amount *= -1 if match["minus"] or match["late"] else 1
        value = self._amount(match.string, match.span(), amount)
        return value._replace(currency=(match["currency"] or "").strip(), sure=sure)

    def _spelt(self, text: str) -> Iterator[Value]:
        from text_to_num import find_numbers

        words = list(map(_Word, re.finditer(r"\w+(?:-\w+)*|\S", text)))
        try:
            found = find_numbers(words, self.code, threshold=0)  # type: ignore[arg-type]
        except ValueError:  # it knows seven languages
            return
        for number in found:
            span = words[number.start].match.start(), words[number.end - 1].match.end()
            # "Ein" and "un" are articles too, and "Millionen" alone lacks its number.
            doubtful = number.value == 1 or self.scales.meaning(text[slice(*span)])
            value = self._amount(text, span, Fraction(str(number.value)))
            yield value._replace(sure=not (doubtful or number.is_ordinal))

    def _amount(self, text: str, span: tuple[int, int], amount: Fraction) -> Value:
        unit = self._unit.match(text, span[1])
        name = unit and (unit["symbol"] or self.units.meaning(unit["name"]))
        following = ((name, unit.end()),) if unit and name else ()
        return Value(span, "number", {"amount": amount}, following=following)


def _scales(locale: Any) -> Iterator[tuple[str, int]]:
    """Such as "Millionen", "Mio." and "万"."""
    for forms in locale.compact_decimal_formats.values():
        for patterns in forms.values():
            for size, own in patterns.items():
                name = re.sub(r"[0'\u200f]", "", own.pattern).replace("\xa0", " ").strip().lower()
                if "0" in own.pattern and (len(name) > 1 or not name.isascii()):
                    factor = int(size) // 10 ** (own.pattern.count("0") - 1)
                    bare = name.rstrip(".")
                    yield from ((name, factor), (bare if len(bare) > 1 else name, factor))


def _units(locale: Any) -> Iterator[tuple[str, str]]:
    """Each with the name by which `units` knows it."""
    from babel.numbers import get_currency_name
    from babel.units import format_unit

    for count in _COUNTS:
        for unit in _UNITS:
            name = re.sub(r"^[\d.,\s]+", "", format_unit(count, unit, locale=locale)).lower()
            if len(name) > 2 or not name.isascii():
                yield name, unit
        yield from ((get_currency_name(c, count, locale).lower(), c) for c in _CURRENCIES)
