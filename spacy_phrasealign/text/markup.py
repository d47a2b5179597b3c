"""Placeholders and inline tags, found on a text's characters whatever its tokens are."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

Role = Literal["placeholder", "open", "close", "alone"]

_ATTRIBUTE = re.compile(r"""([\w:@.-]++)(?:\s*+=\s*+("[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?""")
_NAME = r"[^\W\d][\w.:-]*+|\d{1,2}"
_FIELD = r"\w++(?:[.-]\w++|\[\w++\])*+"
_WIDTH = r"[-#0+]?\d{0,2}(?:\.(?:\d{1,2}|\*))?(?:hh?|ll?|z)?"
_CHOICE = re.compile(r"\{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal)\s*+,")  # ICU's
_CANDIDATE = re.compile(
    rf"""
    (?P<text> %% | (?:\\[A-Za-z]{{2,}}+ | \^ | \b[^\W_]_) (?:\{{[^{{}}]*+\}})++ )  # or LaTeX
    | (?P<tag> </(?:{_NAME})\s*+>
        | <(?:{_NAME}) (?P<attributes>(?:\s++{_ATTRIBUTE.pattern})*+) \s*+/?> )
    | (?P<named> %(?:\([\w.-]++\)|\d\d?\$){_WIDTH}[A-Za-z@] | %[A-Za-z_]{{3,}}+%(?![\w%(])
        | [$%\#]\{{{_FIELD}\}} | \{{%[^{{}}%\n]++%\}} | {_CHOICE.pattern} )
    | (?P<braces> \{{\{{(?!["'])[^{{}}\n]++\}}\}} | \{{\ ?\$[\w-]++\ ?\}}
        | \{{(?:{_FIELD})? (?:![rsa])? (?::[^{{}}\s]*+ | ,\ ?(?:number|date|time)[^{{}}]*+)? \}} )
    | (?P<bare> %{_WIDTH}[sdfr@iuxXgec] )
    | (?P<numbered> [$%][1-9](?![.,]?\d) )
    """,
    re.VERBOSE,
)
_ANY_START = re.compile("[<{%$]")
# Without a closing tag or an attribute, any other name may be a word in brackets: <file>.
_BLOCKS = frozenset("p div ul ol li h1 h2 h3 h4 h5 h6".split())
_HTML = _BLOCKS.union("a b i u s em strong span code kbd small sup sub mark".split())
_VOID = frozenset("br hr img wbr input".split())
# XLIFF writes the two ends of a pair as empty elements with one id.
_STARTS_BY_END = {"ept": "bpt", "ex": "bx", "ec": "sc"}
_WORDED_ATTRIBUTES = frozenset("title alt placeholder aria-label label".split())

_FORMULA = re.compile("[=∈∉∪∩⊂⊆∅≠≤≥]")
_DATE_FORMAT = re.compile(r"%-?[YymHMBb](?![A-Za-z\d])")
_ADDRESS = re.compile(r"(?:://|www\.)\S*\Z")
_UNNUMBERED = re.compile(rf"%{_WIDTH}[A-Za-z@]|\{{(?:[!:].*)?\}}")
# What shows that "$1" is money, and the Turkish "%1" a share.
_AMOUNTS = {
    "$": re.compile(
        r"\$(?![1-9](?![.,]?\d)|[{a-z@])|\$\d ?(?:[kmb]n?\b|[mbt]r?illion)"
        r"|d[oó]ll?[aá]r|\busd\b|дол+ар|δολ[αά]ρ|ドル|美[元金]|달러|دولار|דולר|डॉलर",
        re.IGNORECASE,
    ),
    "%": re.compile(r"(?<![%\d])\d+\s?%(?!\d)|%\d\d|per ?cent", re.IGNORECASE),
}
_CONTEXT, _LONGEST_FORMAT = 30, 60  # characters


class Mark(NamedTuple):
    """`start` and `end` count characters. A tag has a `name`, which its other end shares."""

    start: int
    end: int
    written: str
    role: Role = "placeholder"
    name: str = ""

    @property
    def is_unnumbered(self) -> bool:
        """As `%s` and `{}`, which get their values by their order."""
        return bool(_UNNUMBERED.fullmatch(self.written))

    @property
    def parts_words(self) -> bool:
        """Whether it shows as a gap, as a line break or a paragraph does."""
        return self.name in _BLOCKS or self.role == "alone" and self.name != "wbr"

    @property
    def is_choice(self) -> bool:
        return bool(_CHOICE.fullmatch(self.written))

    def key(self, translated: bool = False) -> str:
        """Equal for copies, however they are spaced and quoted.

        translated: without the words of attributes such as `title`, but with their placeholders.
        """
        if self.role == "placeholder":
            return "".join(self.written.split())
        attributes = []
        for name, value in _ATTRIBUTE.findall(self.written.removesuffix("/>"))[1:]:
            if translated and name in _WORDED_ATTRIBUTES:
                value = "".join(sorted(mark.written for mark in find_markup([value], True)[0]))
            attributes.append((name.lower(), value.strip("\"'")))
        return f"{self.role} {self.name} {sorted(attributes)}"


class _Candidate(NamedTuple):
    """`likely` needs a sign that the text is a program's, and `unlikely` a copy that counts."""

    mark: Mark
    rank: Literal["sure", "likely", "unlikely"]


def find_markup(texts: Sequence[str], translated: bool = False) -> list[list[Mark]]:
    """Of each text. A pair is read together, since `$1`, `{}` and `<name>` may be prose.

    translated: whether they are in two languages, where prose would not keep such signs either.
    """
    found = [list(_candidates(text)) if _ANY_START.search(text) else [] for text in texts]
    every = [candidate for own in found for candidate in own]
    is_program = translated or any(rank == "sure" for _, rank in every)
    signs = [sign for sign in _AMOUNTS if is_program and _counts_arguments(sign, texts, found)]

    def counts(mark: Mark, rank: str) -> bool:
        if mark.written[0] in _AMOUNTS and mark.written[1:].isdecimal():
            return mark.written[0] in signs
        return rank == "sure" or (rank == "likely" and is_program)

    known = {own.mark.name or own.mark.written for own in every if counts(*own)}
    return [[mark for mark, _ in own if (mark.name or mark.written) in known] for own in found]


def tags_in(texts: Sequence[str]) -> list[list[Mark]]:
    return [[mark for mark in marks if mark.name] for marks in find_markup(texts)]


def is_markup(word: str) -> bool:
    return [mark.written for mark in find_markup([word], translated=True)[0]] == [word]


def elements_of(marks: Sequence[Mark]) -> tuple[dict[Mark, Mark], list[Mark]]:
    """The closing tag of each opening one, and the tags that are not well nested."""
    ends, opened, stray = {}, list[Mark](), []
    for mark in marks:
        if mark.role == "open":
            opened.append(mark)
        elif mark.role == "close" and any(own.name == mark.name for own in reversed(opened)):
            while opened[-1].name != mark.name:
                stray.append(opened.pop())
            ends[opened.pop()] = mark
        elif mark.role == "close":
            stray.append(mark)
    return ends, sorted(stray + opened)


def _candidates(text: str) -> Iterator[_Candidate]:
    # Languages reorder a date's fields, and exchange them. A sentence may only quote them.
    is_date_format = _DATE_FORMAT.search(text) and len(text) <= _LONGEST_FORMAT
    for match in _CANDIDATE.finditer(_without_branches(text)):
        mark = Mark(*match.span(), match[0])
        before = text[max(0, mark.start - _CONTEXT) : mark.start]
        after = text[mark.end : mark.end + _CONTEXT]
        if match["tag"]:
            yield _tag(mark, match["attributes"] or "")
        elif match["named"]:
            yield _Candidate(mark, "sure")
        elif match["braces"]:
            may_be_set = mark.written == "{}" or _FORMULA.search(before + after)
            yield _Candidate(mark, "likely" if may_be_set else "sure")
        elif match["bare"] and not is_date_format:
            yield _bare(mark, before, after)
        elif match["numbered"] and not _ADDRESS.search(before):
            yield _Candidate(mark, "likely")


def _tag(mark: Mark, attributes: str) -> _Candidate:
    closes, is_empty = mark.written.startswith("</"), mark.written.endswith("/>")
    name = _ATTRIBUTE.findall(mark.written)[0][0]
    name = name.lower() if name.lower() in _HTML | _VOID else name
    role: Role = "close" if closes else "alone" if is_empty or name in _VOID else "open"
    is_sure = role != "open" or "=" in attributes or (name in _HTML and not attributes)
    if is_empty and name in (*_STARTS_BY_END, *_STARTS_BY_END.values()):
        role = "close" if name in _STARTS_BY_END else "open"
        name = f"{_STARTS_BY_END.get(name, name)} {dict(_ATTRIBUTE.findall(attributes)).get('id')}"
    return _Candidate(mark._replace(role=role, name=name), "sure" if is_sure else "unlikely")


def _bare(mark: Mark, before: str, after: str) -> _Candidate:
    """Such as `%s`, but not in "5%s", "%change" or an address with "%2f"."""
    is_escape = mark.written != "%s" and _ADDRESS.search(before)
    follows_number = re.search(r"(?<![%$\d])\d+\Z", before)
    if is_escape or follows_number or re.match("[A-Za-z]{3}|g", after):
        return _Candidate(mark, "unlikely")
    is_plain = mark.written[-1] in "sdfr@" and not re.match("[A-Za-z]", after)
    return _Candidate(mark, "sure" if is_plain else "likely")


def _counts_arguments(sign: str, texts: Sequence[str], found: list[list[_Candidate]]) -> bool:
    """Whether "$1" and "$2" do: they start at 1, and nothing speaks of an amount."""
    numbered = any(mark.written == f"{sign}1" for own in found for mark, _ in own)
    return numbered and not any(map(_AMOUNTS[sign].search, texts))


def _without_branches(text: str) -> str:
    """In `{n, plural, one {file} other {files}}`, the inner braces hold words. They are blanked."""
    if not _CHOICE.search(text):
        return text
    characters, opened = list(text), list[str]()
    for brace in re.finditer("[{}]", text):
        if brace[0] == "{":
            is_choice = _CHOICE.match(text, brace.start())
            opened.append("branch" if opened[-1:] == ["choice"] else "choice" * bool(is_choice))
        if opened and opened[-1] == "branch":
            characters[brace.start()] = " "
        if opened and brace[0] == "}":
            opened.pop()
    return "".join(characters)
