"""Words that were struck out or hidden, or no longer are."""

import re
from collections.abc import Iterator

from ..alignment.draft import Draft
from ..alignment.rows import Difference
from ..text.analysed import AnalysedText
from ..text.notation import CLOSE, OPEN
from ..text.ranges import Link, hull, runs_of, single

_EDGE = re.compile(rf"{OPEN}(?:(struck out|hidden):)?|{CLOSE}")


class Unseen:
    """Of each text: the tokens of such `words`, and those of the `marks` around them."""

    def __init__(self, draft: Draft):
        self.draft = draft
        self.words: list[set[int]] = [set(), set()]
        self.marks: list[set[int]] = [set(), set()]
        for side, text in enumerate(draft.texts):
            self._read(side, text)

    def differences(self) -> Iterator[Difference]:
        old, new = self.words
        links = sorted((i, j) for i, j in self.draft.links if (i in old) != (j in new))

        def goes_on(run: list[Link], link: Link) -> bool:
            steps = zip(self.draft.texts, self.marks, run[-1], link, strict=True)
            near = all(a <= b and marks >= {*t.words_in((a + 1, b))} for t, marks, a, b in steps)
            return near and (run[-1][0] in old) == (link[0] in old)

        telling = (link for link in links if not any(map(set.__contains__, self.marks, link)))
        for run in runs_of(telling, goes_on):
            kind = "added" if run[0][0] in old else "dropped"
            yield Difference(hull(single(*link) for link in run), kind, 1.0)  # type: ignore[arg-type]

    def _read(self, side: int, text: AnalysedText) -> None:
        opened: list[re.Match[str]] = []
        for edge in _EDGE.finditer(text.outline.text):
            if edge[0] != CLOSE:
                opened.append(edge)
            elif opened and (start := opened.pop())[1]:
                for mark in (start, edge):
                    self.marks[side].update(_whole_tokens(text, *mark.span()))
                self.words[side].update(range(*text.tokens_at((start.end(), edge.start()))))


def _whole_tokens(text: AnalysedText, start: int, end: int) -> Iterator[int]:
    """A mark within a word, as in "un⟦hidden: fair⟧", is compared with that word."""
    for token in range(*text.tokens_at((start, end))):
        if start <= text.offsets[token][0] and text.offsets[token][1] <= end:
            yield token
