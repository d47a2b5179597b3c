"""The claims: for each target sentence, whether the source backs it, by what, and where not."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from spacy.tokens import Doc

from ..alignment.draft import Draft
from ..alignment.rows import UNSURE, Chances, ClaimRow, Difference
from ..devices import on_device
from ..networks.encoding.checker import CONTRADICTED, DEFAULT_CHECKER, ENTAILED, Checker
from ..networks.encoding.judge import load_tuning
from ..networks.encoding.verifier import load_verifier
from ..text.analysed import AnalysedText, same_language
from ..text.ranges import Range, runs_of
from ..text.search import Search, struck_tokens
from .leads import Leads
from .matches import is_silent
from .passages import Wording
from .questions import Asked, ask, claimed_words, is_unreadable

_MIN_LACKING = 3  # content words in a row
_VALUES = ("number", "unit", "date")


def read_claims(
    draft: Draft,
    differences: Sequence[Difference],
    same: float,
    cleared: float,
    checker: Checker,
    device: torch.device,
) -> Chances:
    """`differences` are the changes and doubts. `cleared`: the chance that the rest is the same."""
    draft = replace(draft, texts=tuple(map(_as_aligned, draft.texts)))
    with on_device(device):
        claims = _Backing(draft, differences, cleared, checker).claims()
    weakest = min((claim.supported for claim in claims), default=1.0)
    # A doubt leaves `same` just over a half, which must not outvote a claim that fails.
    return Chances(same, max(weakest, same if weakest >= 0.5 else min(same, UNSURE)), claims)


def _as_aligned(text: AnalysedText) -> AnalysedText:
    """A Doc that was retokenized since the check can still be stored, with its claims."""
    if len(text.doc) == len(text.offsets):
        return text
    string, (starts, ends) = text.doc.text, text.offsets.T.tolist()
    words = [string[start:end] for start, end in zip(starts, ends, strict=True)]
    spaces = [end < after for end, after in zip(ends, [*starts[1:], len(string)], strict=True)]
    return replace(text, doc=Doc(text.doc.vocab, words, spaces))


class _Backing:
    def __init__(
        self, draft: Draft, differences: Sequence[Difference], cleared: float, checker: Checker
    ):
        self.draft, self.checker, self.cleared = draft, checker, cleared
        self.source, self.target = draft.texts
        self._touched: list[dict[int, list[Difference]]] = [{}, {}]
        for difference in differences:
            for side, text in enumerate(draft.texts):
                for number in _sentences_in(text, difference.ranges[side]):
                    self._touched[side].setdefault(number, []).append(difference)
        self._groups = {number: group for group in draft.groups for number in group[1]}
        self._struck = {self.source.sentence_at(n) for n in struck_tokens(self.source)}
        self._leads = list(map(Leads, draft.texts))

    def claims(self) -> list[ClaimRow]:
        settled = list(map(self._without_reading, range(len(self.target.sentences))))
        count = settled.count(None)
        return [self._with_certain(n, own or self._read(n, count)) for n, own in enumerate(settled)]

    def _without_reading(self, number: int) -> ClaimRow | None:
        sentence, (old, new) = self.target.sentences[number], self._leads
        if not claimed_words(self.target, sentence):
            return ClaimRow(sentence, 1.0, (), ())
        unchanged = self._unchanged(number)
        if not same_language(self.draft.texts):
            return unchanged
        # The same words say something else under another lead.
        own = [self._groups[number][0][0]] if unchanged else []
        origins, lead = (
            own + self._copies.get(self.target.written(sentence), []),
            new.written(new.of[number]),
        )
        fitting = [n for n in origins if old.written(old.of[n]) == lead]
        is_bare = new.is_bare_answer(number)
        if not (fitting or is_bare or self._lead_in(number)):
            fitting = [n for n in origins if lead not in old.rivals(n)] if lead else origins
        if fitting:
            is_own = unchanged and fitting[0] in own
            return (
                unchanged
                if is_own
                else ClaimRow(sentence, 1.0, (self.source.sentences[fitting[0]],), ())
            )
        is_misplaced = bool(origins) and all(lead in old.rivals(n) for n in origins)
        if not (is_bare or is_misplaced):
            return None
        shown = [n for n in (old.of[origins[0]], origins[0]) if n is not None] if origins else []
        evidence = tuple(self.source.sentences[n] for n in shown)
        return ClaimRow(sentence, UNSURE, evidence, self._places(range(*sentence)))

    def _lead_in(self, number: int) -> list[int]:
        """The positions of the words that an item completes."""
        lead = self._leads[1].completed(number)
        parts = [] if lead is None else claimed_words(self.target, self.target.sentences[lead])
        return parts[-1] if parts else []

    def _read(self, number: int, count: int) -> ClaimRow:
        """`count`: how many of the text's sentences are read."""
        if not same_language(self.draft.texts):
            return self._translated(number)
        sentence = self.target.sentences[number]
        lead_in, parts = self._lead_in(number), claimed_words(self.target, sentence)
        asked = [ask(self._search, self.target, lead_in + own) for own in parts]
        chances, failing = zip(*(self._answer(own, count) for own in asked), strict=True)
        evidence = tuple(sorted({own for part in asked for own in part.evidence}))
        blamed = [token for own in failing for token in own]
        places = (
            self._places([n for n in blamed if n >= sentence[0]] or range(*sentence))
            if blamed
            else ()
        )
        return ClaimRow(sentence, min(chances), evidence, places)

    def _unchanged(self, number: int) -> ClaimRow | None:
        """A sentence that stayed, or whose every edit was cleared, needs no reading."""
        group = self._groups.get(number)
        if not group or any(n in self._touched[side] for side in (0, 1) for n in group[side]):
            return None
        if self._struck.intersection(group[0]) and any(self._touched):
            return None
        chance = self.cleared if self.draft.is_reworded(group) else 1.0
        evidence = tuple(self.source.sentences[n] for n in group[0])
        return ClaimRow(self.target.sentences[number], chance, evidence, ())

    def _answer(self, asked: Asked, count: int) -> tuple[float, list[int]]:
        """The chance, and if that is low the tokens to blame."""
        words = [self.target.folded[token] for token in asked.tokens]
        is_new = np.array([not own.in_source for own in asked.marks])
        is_unread = is_new & list(map(is_unreadable, words))
        if not asked.question.passage:
            return 0.0, asked.tokens
        if not self._is_tuned:
            chance = float(self.checker([asked.question[:2]])[0, ENTAILED])
            blamed = is_new & [own.is_content for own in asked.marks]
        elif reading := self.checker.reader(asked.question):
            chance, blamed = load_verifier().answer(reading, asked.marks, count)
            is_unread |= is_new & ~reading.is_known.numpy()
        else:
            return UNSURE, asked.tokens
        certain = is_unread | [own.value_conflicts for own in asked.marks]
        if chance >= 0.5 and not certain.any():
            return chance, []
        blamed = certain | blamed & (chance < 0.5)
        return min(chance, UNSURE), np.compress(blamed | ~blamed.any(), asked.tokens).tolist()

    def _translated(self, number: int) -> ClaimRow:
        """Half of all true translations are "neutral", so that counts only beside a gap."""
        target, sentence = self.target, self.target.sentences[number]
        numbers = self._groups[number][0] if number in self._groups else ()
        evidence = [
            self.source.sentences[n] for n in numbers or self.draft.evidence.get(number, ())
        ]
        if not evidence:
            return ClaimRow(sentence, 0.0, (), (sentence,))
        passage, claim = Wording(self.source, evidence), Wording(target, [sentence])
        answer = self.checker([(passage.string(), claim.string())])[0]
        content = list(filter(target.is_content, claim.tokens))
        runs = runs_of(content, lambda run, token: self._linked.isdisjoint((run[-1], token)))
        lacking = [token for run in runs if len(run) >= _MIN_LACKING for token in run]
        chance = float(answer[ENTAILED] if lacking or not numbers else 1 - answer[CONTRADICTED])
        places = self._places(lacking or claim.tokens) if chance < 0.5 else ()
        return ClaimRow(sentence, chance, tuple(evidence), places)

    def _with_certain(self, number: int, claim: ClaimRow) -> ClaimRow:
        """What the comparison found and no reading would: another cell, tick or foreign value."""
        if number not in self._groups or number not in self._touched[1]:
            return claim
        start, end = claim.tokens
        is_row = bool(self.target.words.block_at(self.target.words.word_range(start, end)[0]).cells)
        is_english = all(text.words.lexicon.is_english for text in self.draft.texts)
        certain = [
            token
            for own in self._touched[1][number]
            if own.is_change
            and (is_row or _is_tick(own) or (own.kind in _VALUES and not is_english))
            for token in range(max(start, own.ranges[1][0]), min(end, own.ranges[1][1]))
        ]
        if not certain:
            return claim
        places = self._places([*certain, *(n for own in claim.unsupported for n in range(*own))])
        return claim._replace(supported=min(claim.supported, UNSURE), unsupported=places)

    def _places(self, tokens: Iterable[int]) -> tuple[Range, ...]:
        """Runs of tokens, joined over small words, without the punctuation at their ends."""
        text = self.target
        words = sorted(set(tokens).intersection(text.folded))
        telling = [token for token in words if not is_silent(text.folded[token])] or words

        def goes_on(run: list[int], token: int) -> bool:
            return not any(map(text.is_content, text.words_in((run[-1] + 1, token))))

        return tuple((run[0], run[-1] + 1) for run in runs_of(telling, goes_on))

    @cached_property
    def _search(self) -> Search:
        return Search(self.source)

    @cached_property
    def _copies(self) -> dict[tuple[str, ...], list[int]]:
        found: dict[tuple[str, ...], list[int]] = {}
        for number, sentence in enumerate(self.source.sentences):
            if number not in self._struck:
                found.setdefault(self.source.written(sentence), []).append(number)
        return found

    @cached_property
    def _linked(self) -> set[int]:
        return {j for _, j in self.draft.links}

    @cached_property
    def _is_tuned(self) -> bool:
        """A checker that the user chose reads the claims too."""
        checker = self.checker
        return self.target.words.lexicon.is_english and (
            checker.name == DEFAULT_CHECKER or checker.fingerprint == load_tuning().checker
        )


def _is_tick(difference: Difference) -> bool:
    """No other opposite is a value, and so certain."""
    return difference.kind == "opposite" and difference.score == 1


def _sentences_in(text: AnalysedText, tokens: Range) -> Iterator[int]:
    start, end = tokens
    if start < end:
        yield from range(text.sentence_at(start), text.sentence_at(end - 1) + 1)
