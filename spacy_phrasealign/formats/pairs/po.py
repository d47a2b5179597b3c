"""gettext's .po files: a row for each translation, and so for each plural form."""

import gettext
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from babel.messages import catalog, pofile

from ...errors import FormatError
from ...lang.lexicon import WORDS
from ...text.markup import find_markup
from .row import Catalog, Row

# Babel takes a string's last character for its closing quote, whatever it is.
_LINE = re.compile(
    r"\s*+(?:#.*|(?P<keyword>msg(?:ctxt|id|id_plural|str|str\[\d\]))?"
    r'\s*+(?P<string>"(?:[^"\\]|\\.)*+"))?\s*'
)
_PLURAL_RULE = re.compile(r"\bplural\s*=([^;]+)")
_COUNT = re.compile(r"^[^<]*?(?:count|num|total|amount|\bn\b|\bvalue|^%s|^\{0?\}|\W[diu]$)", re.I)
_NUMBERS = range(200)  # enough to tell what each plural form is for


class _Entries(catalog.Catalog):
    """All as it is written. Babel's own drops repeats, and forms that the header does not count."""

    num_plurals = 10

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[catalog.Message] = []

    def __setitem__(self, id: Any, message: catalog.Message) -> None:
        self.entries.append(message)


def read_po(lines: Sequence[str]) -> Catalog:
    entries = _entries(lines)
    heading = "".join(str(own.string) for own in entries if not own.id)
    header = {key.lower(): own.strip() for key, own in re.findall(r"(?m)^([\w-]+):(.*)", heading)}
    language, uses = header.get("language", ""), _uses(header.get("plural-forms", ""))
    rows, empty = list[Row](), []
    for entry in (own for own in entries if own.id):
        line = entry.lineno or 0
        forms = list(_forms(entry, uses, language))
        if not any(target.strip() for _, _, target in forms):
            empty.append(line)
            continue
        places = (f"{file}:{number}" if number else file for file, number in entry.locations)
        more = {"line": line, "state": "fuzzy" * entry.fuzzy, "references": " ".join(places)}
        context = f"{entry.context}|" if entry.context else ""
        rows += [Row(0, line, old, new, {"id": context + name} | more) for name, old, new in forms]
    languages = header.get("x-source-language", ""), language
    return Catalog(rows, languages, {"without a translation": empty} if empty else {})


def _entries(lines: Sequence[str]) -> list[catalog.Message]:
    remedy = "Correct it: `msgfmt --check` says how."
    plain, done = list[str](), 0
    for number, line in enumerate(lines, 1):
        if not (found := _LINE.fullmatch(line)):
            raise FormatError(f"line {number}: {line!r:.60} is no line of a .po file. {remedy}")
        line = f"{found['keyword']} {found['string']}" if found["keyword"] else line.strip()
        # Babel refuses some comments that gettext writes, such as "#~|". We need only these two.
        if line.startswith("#~"):  # an obsolete entry, whose flags are not the next one's
            plain[done:] = [""] * (len(plain) - done)
        plain.append(line if line[:1] != "#" or line.startswith(("#,", "#:")) else "")
        done = len(plain) if found["string"] or line.startswith("#~") else done
    entries = _Entries()
    try:
        pofile.PoFileParser(entries, abort_invalid=True).parse(plain)
    except pofile.PoFileError as error:
        why = str(error).rpartition(" on ")[0]
        raise FormatError(f"line {error.lineno + 1}: {why}. {remedy}") from error
    return entries.entries


def _uses(plural_forms: str) -> dict[int, list[int]]:
    """The numbers that each form is for."""
    rule = _PLURAL_RULE.search(plural_forms)
    try:
        forms = list(map(gettext.c2py(rule[1].strip() if rule else "n != 1"), _NUMBERS))
    except (ValueError, ArithmeticError):  # a template has "plural=EXPRESSION"
        return _uses("")
    return {form: [n for n in _NUMBERS if forms[n] == form] for form in set(forms)}


def _forms(
    entry: catalog.Message, uses: dict[int, list[int]], language: str
) -> Iterator[tuple[str, str, str]]:
    """Each one's name, source and translation. An empty form counts only if a number needs it."""
    if isinstance(entry.id, str):
        yield entry.id, entry.id, str(entry.string)
        return
    singular, plural = entry.id[:2]
    for form, target in enumerate(entry.string or ()):
        if not target and form not in uses:
            continue
        numbers = uses.get(form, [])
        is_for_few = 1 <= len(numbers) <= 2
        source = singular if is_for_few and 1 in numbers else plural
        if 1 in numbers:  # Russian's first form is for 21 too, and so may have either's markup
            first = singular if len(uses) > 1 else plural
            source = next((own for own in (first, plural) if _fits(own, target)), source)
        if is_for_few:
            source = _with_number(source, target, numbers[-1], language)
        yield f"{singular}[{form}]", source, target


def _fits(source: str, target: str) -> bool:
    return not any(_unshared(source, target))


def _unshared(source: str, target: str) -> tuple[list[str], list[str]]:
    old, new = (Counter(m.written for m in own) for own in find_markup([source, target], True))
    return list((old - new).elements()), list((new - old).elements())


def _with_number(source: str, target: str, number: int, language: str) -> str:
    """A form for one number may spell it out, as "eine Datei" does for "%d file"."""
    lacking, extra = _unshared(source, target)
    if len(lacking) != 1 or extra or not _COUNT.search(lacking[0]):
        return source

    def ones(text: str, code: str) -> int:
        words = WORDS["one"].get(code, "").split()
        return sum(word in words for word in re.findall(r"\w+", text.lower()))

    if number != 1:
        return source.replace(lacking[0], str(number), 1)
    is_spelt = ones(target, language[:2].lower()) > ones(source, "en")
    return source.replace(lacking[0], "one", 1) if is_spelt else source
