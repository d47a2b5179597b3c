"""Find the values in English text, as it is written: with its case, signs and superscripts."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterator
from datetime import datetime
from fractions import Fraction
from functools import lru_cache

from .values import ADDRESS, CURRENCY_SIGN, DASH, MINUS, Value

_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"trillion": 10**12, "mn": 10**6, "mln": 10**6, "bn": 10**9, "bln": 10**9, "tn": 10**12}
_MONEY_SCALES = _SCALES | {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9}
_PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
_KINDS_AS_WRITTEN: dict = {"address": "name", "version": "number", "weekday": "date"}
_NAMED_TIMES = {"noon": "12:00", "midday": "12:00", "midnight": "0:00"}

_TEEN = "(?:thir|four|fif|six|seven|eigh|nine)teen(?:th)?"
_TENS = "(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ieth)"
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_SMALL = (
    f"(?:{_TEEN}|{_TENS}|(?:four|six|seven|ten|eleven)th|{_ONES}|ten|eleven|twelve|zero"
    r"|first|second|third|fifth|eighth|ninth|twelfth)\b"
)
_GROUP = rf"(?:{_TENS}[- ](?!second\b){_SMALL}|{_TENS}-second|{_SMALL})"
_LARGE = r"(?:hundred|thousand|[mb]illion|trillion)(?:th)?\b"
_WORDS = (
    rf"(?:{_GROUP}|a?(?= ?{_LARGE}))(?:[- ]?{_LARGE}(?:(?: and)? {_GROUP})?)*"
    rf"(?: point(?: (?:{_ONES}|zero)\b)+)?"
)
_VULGAR = "[¼-¾⅐-⅞]"
_POWER = "⁻?[⁰¹²³⁴-⁹]+"
_DIGITS = r"(?:\d{1,3}(?:(?:,\d{3})+|(?:[\u00a0\u202f\u2009]\d{3})+)(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY)|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?(?!\w|[.,:]\d)"
_HOUR = rf"{_ONES}|ten|eleven|twelve|1[0-2]|[1-9]"
_INCH_MARK = r"[\"”″]|['’′]{2}"
_MERIDIEM = r"[ap](?:m\b|\.m\b\.?)"
_SIGN = f"(?-i:[A-Z]{{0,2}}){CURRENCY_SIGN}"

_ANY_SCALE = f"(?(currency)(?:{'|'.join(_MONEY_SCALES)})|(?:{'|'.join(_SCALES)}))"
_AMOUNTS = [
    rf"(?:(?P<count>{_ONES}|an?)[- ])?(?P<part>(?(count)(?:{'|'.join(_PARTS)})s?|half))\b"
    rf"(?:(?: of)? an?(?= (?:{_LARGE}|dozen)))?",
    rf"(?:(?P<whole>\d+)[- ‐‑–\u00a0])?(?P<fraction>\d+[/⁄][1-9]\d*(?![\d/])|{_VULGAR})",
    rf"(?P<digits>{_DIGITS})(?P<vulgar>{_VULGAR})?(?:(?P<power>\^-?\d+|{_POWER})|(?:st|nd|rd|th)\b"
    rf"|(?:e(?=[-+]?\d)| ?[x×] ?10(?=\^|{_POWER}))(?P<tens>\^?[-+]?\d+|{_POWER}))?",
    f"(?P<words>{_WORDS})",
    r"a?(?= ?dozen\b)",
]
_PATTERNS = {
    "address": ADDRESS,
    "numeric_date": r"(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?(?:-\d\d?-|/\d\d?/)(?:\d\d){1,2}"
    r"|\d\d?\.\d\d?\.\d{4}|0\d/\d\d|\d\d/0\d)(?!\d)",
    "version": r"v?\d+(?:\.\d+){2,}",
    "clock": rf"(?:(?P<minutes>half|(?:a )?quarter|{_GROUP}(?: minutes)?) past|(?:a )?quarter to)"
    rf" (?P<hour>{_HOUR})\b(?! ?{_MERIDIEM})|(?<=\bat )(?P<first_hour>{_HOUR}) "
    rf"(?P<then>(?={_TEEN}|{_TENS}){_GROUP})(?!-| ?{_MERIDIEM}| {_LARGE})",
    "time": rf"(?:\d\d?(?:[:.]\d\d){{0,2}}|{_SMALL}) ?{_MERIDIEM}|\d\d?(?::\d\d){{1,2}}(?!\d)"
    r"|(?:12 )?(?:noon|midday|midnight)\b",
    "date": rf"(?:{_DAY}(?: day)?(?: of)? {_MONTH}|{_MONTH}(?:(?: ?\.)? {_DAY})?)"
    r"(?:(?: ?[.,]| of)? \d{4}\b)?",
    "weekday": r"(?:mon|tues|wednes|thurs|fri|satur|sun)day\b",
    "length": rf"(?P<feet>\d{{1,9}}|{_GROUP})[- ]?(?:(?P<terse>['’′](?=\d)|foot)|['’′]|ft\.?|feet)"
    rf"(?:,| and)?[- ]?(?P<inches>(?:0|{_HOUR})(?:\.\d\d?|[- ]\d\d?/[1-9]\d?| ?{_VULGAR})?)"
    rf"(?:[- ]?(?:{_INCH_MARK}|in(?:ch|ches)?\b)|(?(terse)\b|(?!)))",
    "number": rf"(?P<minus>{MINUS}|minus )?(?:(?P<currency>{_SIGN} ?|(?-i:[A-Z]{{3}}) ?(?=\d))"
    rf"(?P<late_minus>{DASH}|(?P<loss>\())?)?(?:{'|'.join(_AMOUNTS)})(?(loss)\)?)"
    rf"(?P<and_half> and a half\b)?(?:[ -]?(?P<scale>{_ANY_SCALE})\b)?",
}
_VALUE = re.compile(
    rf"(?<![\w.])(?=\S)(?:{'|'.join(f'(?P<{name}>{own})' for name, own in _PATTERNS.items())})",
    re.IGNORECASE,
)
_FOLLOWING = re.compile(
    rf"(?:\)(?=%)|[ -])?((?<! )(?:{_INCH_MARK}|['’′])(?![^\Wx])|[%‰¢$£€¥]|[°º] ?\w"
    r"|[^\W\d][\w/.]*?(?=\.?(?![\w/.])))(?:( \w+)( \w+)?)?"
)
_IN_AS_UNIT = re.compile(r"[ -]?in\b(?! (?!(?:tall|high|long|wide|deep|thick|x|by)\b)\S)")
# The mark that closes a quotation is no foot or inch.
_QUOTATION = re.compile(
    r"""(?<![\w'"])(["“]([^"“]|(?<=\w)")*(?<=\S)["”]|['‘]([^'‘]|(?<=\w)')*(?<=\S)['’])(?!\w)"""
)
# "A third" may be a third time, "the 90s" lack their century, and "million" alone its number.
_DOUBTFUL = re.compile(rf"(?i)an? (?:{'|'.join(_PARTS)})(?<!half)|\d+0'?s\b|{_LARGE}")
# In "23-25 May" and "May 23 and 25", the month has two days.
_SPAN_OF_DAYS = re.compile(r"\b\d\d?(?:st|nd|rd|th)? ?(?:[-–]|to|and|until) ?\d\d?(?!\d)")
_LONGEST_NUMBER = 60


def find_values(text: str, function_words: Container[str]) -> list[Value]:
    text = re.sub(r"[\t\r\n]", " ", text)
    text = _QUOTATION.sub(lambda quotation: quotation[0][:-1] + "»", text)
    found: list[Value] = []
    for match in _VALUE.finditer(text):
        if not match[0] or not (value := _READERS[str(match.lastgroup)](match)):
            continue
        if value.kind == "number" and not value.following:
            last = found[-1] if found else None
            if last and last.fields == value.fields and _is_repeated(text, last, value):
                closing = text.index(")", value.characters[1]) + 1
                value = found.pop()._replace(characters=(last.characters[0], closing))
            following = _following(text, value.characters[1], function_words)
            value = value._replace(following=tuple(following)[::-1])
        found.append(value)
    return found


def _is_repeated(text: str, first: Value, second: Value) -> bool:
    """As contracts do: thirty (30) days. In a row of accounts, "30 (30)" is two figures."""
    between = text[first.characters[1] : second.characters[0]]
    spelt = any(text[own.characters[0]].isalpha() for own in (first, second))
    closed = text.startswith((")", " )"), second.characters[1])
    return spelt and between.strip() == "(" and closed


def _following(text: str, end: int, function_words: Container[str]) -> Iterator[tuple[str, int]]:
    """The next word, and the next two and three if a unit can be made of them."""
    match = _FOLLOWING.match(text, end)
    is_small = match and match[1].lower() in function_words and not match[1].isupper()
    if not match or (is_small and not _IN_AS_UNIT.match(text, end)):
        return
    yield match[1], match.end(1)
    opens = re.fullmatch(r"per|sq\.?|square|cubic|degrees?|pounds|[A-Z][\w.]+", match[1])
    for n in (2, 3):
        if match[n] and (opens or (n == 3 and match[2] in (" per", " a", " an"))):
            yield re.sub(" an? ", " per ", text[match.start(1) : match.end(n)]), match.end(n)


def _number(match: re.Match[str]) -> Value | None:
    from babel.numbers import is_currency

    amount = None if len(match[0]) > _LONGEST_NUMBER and not match["words"] else _amount(match)
    if amount is None:
        return None
    amount += Fraction(1, 2) if match["and_half"] else 0
    amount *= _MONEY_SCALES[match["scale"].lower()] if match["scale"] else 1
    amount *= -1 if match["minus"] or match["late_minus"] else 1
    start, currency = match.start(), (match["currency"] or "").strip()
    if currency.isalpha() and not is_currency(currency):  # such as ISO 9001
        start, currency = match.end("currency"), ""
    # 1.10 may be a version or a clause, and 2/4 a date.
    decimal = match["digits"] if match["digits"] and re.fullmatch(r"\d+\.\d+", match[0]) else ""
    spelling = decimal or (match["fraction"] if "/" in (match["fraction"] or "") else "")
    sure = not _DOUBTFUL.match(match.string, match.start())
    idiom = any(match[n] for n in ("part", "fraction", "and_half")) or "dozen" in match[0].lower()
    span = start, match.end()
    return Value(span, "number", {"amount": amount}, spelling, currency, sure=sure, idiom=idiom)


def _length(match: re.Match[str]) -> Value | None:
    """Feet and inches, in inches."""
    feet, inches = (_amount(next(_VALUE.finditer(match[name]))) for name in ("feet", "inches"))
    fields: dict = {"amount": 12 * (feet or 0) + (inches or 0)}
    return Value(match.span(), "number", fields, following=(("″", match.end()),), idiom=True)


def _amount(match: re.Match[str]) -> Fraction | None:
    if match["part"]:
        count = _spelt(match["count"] or "a") or 1
        return count / Fraction(_PARTS[match["part"].lower().removesuffix("s")])
    if match["fraction"]:
        return int(match["whole"] or 0) + _fraction(match["fraction"])
    if match["words"]:
        return _spelt(match["words"])
    if not match["digits"]:
        return Fraction(1)  # a dozen
    amount = Fraction(re.sub(r"[,\s]", "", match["digits"])) + _fraction(match["vulgar"] or "0")
    exponent = _fraction((match["tens"] or match["power"] or "1").lstrip("^"))
    if abs(exponent) > _LONGEST_NUMBER or (exponent < 0 and not amount):
        return None
    return amount * Fraction(10) ** int(exponent) if match["tens"] else amount ** int(exponent)


def _fraction(text: str) -> Fraction:
    return Fraction(unicodedata.normalize("NFKC", text).replace("⁄", "/").replace("−", "-"))


@lru_cache(maxsize=1000)
def _spelt(words: str) -> Fraction | None:
    from text_to_num import alpha2digit

    digits = alpha2digit(re.sub(r"^an?\b", "one", words.lower()), "en", threshold=0)
    numeral = re.fullmatch(r"([\d.]+)(?:st|nd|rd|th)?", digits)
    return Fraction(numeral[1]) if numeral else None


@lru_cache(maxsize=1000)
def _stated(text: str) -> dict:
    """The fields that dateutil does not take from its default. None at all, if it is no date."""
    from dateutil.parser import parse

    try:
        one, other = (parse(text, default=d) for d in (datetime(4, 1, 1), datetime(8, 3, 2)))
    except (ValueError, OverflowError):
        return {}
    names = ("year", "month", "day")
    fields = {n: getattr(one, n) for n in names if getattr(one, n) == getattr(other, n)}
    return fields or {"time": one.time().isoformat()}


def _dated(match: re.Match[str], text: str, spelling: str = "") -> Value | None:
    fields = _stated(text)
    return Value(match.span(), "date", fields, spelling) if fields else None


def _numeric_date(match: re.Match[str]) -> Value | None:
    first, second, *_ = map(int, re.findall(r"\d+", match[0]))
    ambiguous = first != second and max(first, second) <= 12
    return _dated(match, match[0], "day or month first" if ambiguous else "")


def _date(match: re.Match[str]) -> Value | None:
    text, before = match[0], match.string[: match.start()].rstrip()[-1:]
    # These are other words too.
    doubtful = text.lower() in ("may", "march", "mar", "august")
    if doubtful and (text.islower() or before in ".?!"):
        return None
    value = _dated(match, re.sub(r"(?i) day\b|[.,]", " ", text))
    spans = _SPAN_OF_DAYS.finditer(match.string, max(0, match.start() - 12), match.end() + 12)
    in_span = any(own.start() < match.end() and match.start() < own.end() for own in spans)
    return value and value._replace(sure=not in_span)


def _time(match: re.Match[str]) -> Value | None:
    text = match[0].lower()
    first, *rest = text.split(" ")
    text = f"{_spelt(first)} {rest[0]}" if first.isalpha() and rest else text
    text = _NAMED_TIMES.get(text.removeprefix("12 "), re.sub(r"(?<=\d)\.(?=\d)", ":", text))
    return _dated(match, text.replace(".", ""))


def _clock(match: re.Match[str]) -> Value | None:
    """A time as it is spoken, which does not tell morning from evening."""
    said = (match["minutes"] or match["then"] or "").lower().removesuffix(" minutes")
    minutes = {"": -15, "half": 30, "quarter": 15, "a quarter": 15}.get(said) or _spelt(said)
    hour = _spelt(match["hour"] or match["first_hour"])
    if hour is None or minutes is None:
        return None
    return Value(match.span(), "date", {"clock": (hour * 60 + minutes) % 720})


def _as_written(match: re.Match[str]) -> Value:
    name, text = str(match.lastgroup), match[0]
    text = text if "/" in text else text.lower().removeprefix("v" * (name == "version"))
    return Value(match.span(), _KINDS_AS_WRITTEN[name], {name: text})


_READERS: dict[str, Callable[[re.Match[str]], Value | None]] = {
    **dict.fromkeys(_KINDS_AS_WRITTEN, _as_written),
    "numeric_date": _numeric_date,
    "date": _date,
    "clock": _clock,
    "time": _time,
    "length": _length,
    "number": _number,
}
