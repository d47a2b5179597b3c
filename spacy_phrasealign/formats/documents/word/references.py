"""What the text refers to, in the order of reading: notes, comments and bookmarks."""

import io
import re
from collections import Counter
from functools import cached_property

from ..details import Target, first_words
from ..elements import squeezed
from .markup import Node, W, bare_text, integer, is_on, local_name, value
from .numbering import numeral

_USUAL_FORM = {"footnote": "decimal", "endnote": "lowerRoman"}
_QUOTED_WORDS = 6  # from each end of what a comment is on


class References:
    """`notes` has the kind, id and number of each. `comments` has their ids."""

    def __init__(self, main: Node, settings: Node):
        self.notes: list[tuple[str, str, str]] = []
        self.comments: list[str] = []
        self._main = main
        self._rules = [*main.iter(W + "sectPr"), settings]
        # Of two with one name the first counts. LibreOffice writes another where a long one ends.
        starts = reversed(list(main.iter(W + "bookmarkStart")))
        self._bookmarks = {own.get(W + "name"): own for own in starts}
        self._counts: Counter[str] = Counter()
        self._passed = io.StringIO()
        self._after_space = True
        self._starts: dict[str, int] = {}
        self._ends: dict[str, int] = {}

    def pass_over(self, text: str) -> None:
        """Keeps the text that comments may be on, with single spaces."""
        text = re.sub(r"\s+", " ", text)
        if text := text.lstrip() if self._after_space else text:
            self._passed.write(text)
            self._after_space = text.endswith(" ")

    def end_paragraph(self) -> None:
        self._passed.write("\n")
        self._after_space = True

    def note(self, reference: Node) -> str:
        """The mark to show. One of the author's own follows as text, and is not counted."""
        kind = local_name(reference.tag).removesuffix("Reference")
        identifier = reference.get(W + "id", "")
        if is_on(reference.get(W + "customMarkFollows")):
            self.notes.append((kind, identifier, bare_text(reference.getparent()) or "*"))
            return ""
        count = integer(self._rule(kind, "numStart"), 1) + self._counts[kind]
        self._counts[kind] += 1
        mark = numeral(count, self._rule(kind, "numFmt") or _USUAL_FORM[kind])
        self.notes.append((kind, identifier, mark))
        return mark

    def comment(self, mark: Node) -> None:
        identifier, here = mark.get(W + "id", ""), self._passed.tell()
        if mark.tag == W + "commentRangeStart":
            self._starts[identifier] = here
        else:
            self._ends.setdefault(identifier, here)
        if mark.tag == W + "commentReference" and identifier not in self.comments:
            self.comments.append(identifier)

    def anchor(self, comment: str) -> str:
        """Where a comment stands, in words that differ from those for any other place."""
        text, end = self._passed.getvalue(), self._ends[comment]
        quoted, how = text[self._starts.get(comment, end) : end].strip(), "on"
        if not quoted:
            line = text[:end].rstrip().rpartition("\n")[2]
            quoted, how = " ".join(line.split()[-_QUOTED_WORDS:]), "after"
        if not quoted:
            return ""
        place, words = text.count(quoted, 0, end), quoted.split()
        if len(words) > 2 * _QUOTED_WORDS:
            words = [*words[:_QUOTED_WORDS], "…", *words[-_QUOTED_WORDS:]]
        quoted = " ".join(words)
        return f'({how} "{quoted}"' + (f", occurrence {place})" if place > 1 else ")")

    def target(self, bookmark: str) -> Target | None:
        """The paragraph that a bookmark is in, or else the next that has words."""
        start = self._bookmarks.get(bookmark)
        return None if start is None else self.targets.get(start)

    @cached_property
    def targets(self) -> dict[Node, Target]:
        """For each paragraph and bookmark that words follow."""
        found: dict[Node, Target] = {}
        seen: Counter[str] = Counter()
        waiting = []
        for node in self._main.iter(W + "p", W + "bookmarkStart"):
            paragraph = next(node.iterancestors(W + "p"), node)
            if node.tag != W + "p" and paragraph in found:
                found[node] = found[paragraph]
                continue
            waiting.append(node)
            if text := squeezed(bare_text(node)):
                found |= dict.fromkeys(waiting, Target(text, seen[first_words(text)]))
                seen[first_words(text)] += 1
                waiting = []
        return found

    def _rule(self, kind: str, name: str) -> str | None:
        return next(filter(None, (value(own, kind + "Pr", name) for own in self._rules)), None)
