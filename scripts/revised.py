"""Versions of real texts in which it is known, by construction, which sentences correspond."""

import random
import re
from collections.abc import Sequence

from benchmarks.gold.versions import Clause, Versions, of_slots, whole_sentences
from spacy_phrasealign.lang import ENGLISH

Slot = tuple[str, str, bool]

_SIZES = 2, 3, 4, 6, 10, 20, 40, 80, 250  # of an excerpt, in sentences
_LINES = "| {} | {} | {} |\n", "| {0} | {1} |\n", "{0}: {1}\n\n", "- {} {} {}\n", "{},{},{}\n"


class Reviser:
    """`rewordings` are real ones, from any source."""

    def __init__(self, clauses: Sequence[Clause], rewordings: Sequence[tuple[str, str]], seed: int):
        self.clauses, self.rewordings, self.rng = clauses, rewordings, random.Random(seed)
        self.moves = random.Random(seed)
        self.whole = [clauses[n].text for n in whole_sentences(clauses)]
        self.words = [word for text in self.whole for word in re.findall(r"\b[a-z]{5,}\b", text)]

    def excerpt(self) -> Versions:
        """With a few of its sentences edited, reworded, or exchanged for unrelated ones."""
        rng = self.rng
        size = min(rng.choice(_SIZES), len(self.clauses))
        start = rng.randrange(len(self.clauses) - size + 1)
        own = self.clauses[start : start + size]
        slots: list[Slot] = [(c.saying(c.text), c.saying(c.text), True) for c in own]
        for n in rng.sample(range(size), min(size, rng.choice([1, 1, 2, 3, 5]))):
            clause, way = own[n], rng.random()
            text = self._shortened(clause.text) if rng.random() < 0.4 else clause.text
            if not text or text[0] == "|":
                continue
            if way < 0.25:
                slots[n] = clause.saying(text), clause.saying(self._edited(text)), True
            elif way < 0.45:
                old, new = rng.choice(self.rewordings)
                slots[n] = clause.saying(old), clause.saying(new), True
            else:
                other = self._unrelated(
                    text, {c.text for c in own if c.text != text} if size < 99 else set()
                )
                slots[n] = clause.saying(text), clause.saying(other), False
                if rng.random() < 0.4:  # it comes in elsewhere
                    slots[n] = clause.saying(text), "\n\n" * ("\n" in clause.gap), False
                    slots.append(("", "\n\n" + other + " ", False))
        changed = [slot for slot in slots if slot[2] and slot[0] != slot[1] and size > 2]
        found = of_slots(slots)
        for _, new, _ in changed:  # so that a new place alone does not mean a new sentence
            if self.moves.random() < 0.35:
                found = _moved(found, found.target.index(new), self.moves)
        return found

    def frame(self) -> Versions:
        """A short clause keeps its opening and its small words, and says something else."""
        rng = self.rng
        text, *around = rng.sample(self.whole, rng.choice([2, 3, 6]))
        words, opening = text.rstrip(".").split()[: rng.randint(7, 10)], rng.randint(2, 3)
        own = [n for n in range(opening, len(words)) if ENGLISH.is_content(words[n].lower())]
        changed = own if rng.random() < 0.7 else rng.sample(own, min(1, len(own)))
        new = [rng.choice(self.words) if n in changed else w for n, w in enumerate(words)]
        slots: list[Slot] = [(other + " ", other + " ", True) for other in around]
        slot = " ".join(words) + ". ", " ".join(new) + ". ", len(changed) < 2
        slots.insert(rng.randint(0, len(slots)), slot)
        return of_slots(slots)

    def table(self) -> Versions:
        """Short lines of one pattern. A line is a version of another if one field changed."""
        rng, line = self.rng, self.rng.choice(_LINES)

        def fields() -> list[str]:
            name = " ".join(rng.sample(self.words, rng.choice([1, 1, 2]))).capitalize()
            value = rng.choice(["${}", "{} days", "{}", "{}%"]).format(rng.randrange(1, 999))
            return [name, value, rng.choice([rng.choice(self.words), "yes", "no", "12"])]

        slots: list[Slot] = []
        for _ in range(rng.randint(2, 8)):
            old, other, way = fields(), fields(), rng.random()
            changed = rng.choice([1, 1, 1, 0] + [2] * ("{}" in line))
            new = [(other if n == changed else old)[n] for n in range(3)]
            found = other if way < 0.15 else new if way < 0.35 else old
            slots.append((line.format(*old), line.format(*found), found is not other))
        return of_slots(slots)

    def _shortened(self, text: str) -> str:
        words = text.split()
        count = self.rng.randint(4, 14)
        return " ".join(words[:count]).rstrip(",;:.") + "." if len(words) > count else text

    def _edited(self, text: str) -> str:
        rng, words, way = self.rng, text.split(), self.rng.random()
        if way < 0.3 and len(words) > 4:  # it gains a clause
            return f"{text.rstrip('.')}, and {rng.choice(self.whole).lower()}"
        if way < 0.4 and len(words) > 12:
            return " ".join(words[: rng.randint(8, len(words) - 4)]).rstrip(",;:.") + "."
        for n in rng.sample(range(len(words)), rng.randint(1, 1 + len(words) // 6)):
            new = rng.choice([rng.choice(self.words), str(rng.randrange(2, 99))])
            words[n] = re.sub(
                r"\w+", new.capitalize() if words[n].istitle() else new, words[n], count=1
            )
        return " ".join(words) if len(words) > 1 else f"{text} {rng.choice(self.words)}"

    def _unrelated(self, text: str, present: set[str]) -> str:
        """Often one of those with most words in common, or one made to open as `text` does."""
        rng, words = self.rng, text.split()
        known = set(map(str.lower, words))

        def overlap(other: str) -> float:
            own = set(other.lower().split())
            return 2 * len(own & known) / (len(own) + len(known))

        tried = rng.sample(self.whole, min(rng.choice([1, 5, 25]), len(self.whole)))
        fit = [own for own in tried if overlap(own) < 0.4 and own not in present]
        other = max(fit or [rng.choice(self.rewordings)[0]], key=overlap)
        if len(words) > 5 and rng.random() < 0.4:
            opening = rng.randint(2, min(4, len(words) // 2))
            other = " ".join(words[:opening] + other.split()[min(3, len(other.split()) // 2) :])
        other = self._shortened(other) if len(words) < 15 and rng.random() < 0.7 else other
        theirs, ours = (re.findall(r"\b[a-z]{5,}\b", own) for own in (other, text))
        if len(theirs) > 1 and len(ours) > 1 and self.moves.random() < 0.5:  # and on one topic
            return other.replace(self.moves.choice(theirs), self.moves.choice(ours), 1)
        return other


def _reordered(versions: Versions, order: list[int]) -> Versions:
    source, target, couples = versions
    return Versions(source, [target[n] for n in order], {(i, order.index(j)) for i, j in couples})


def _moved(versions: Versions, part: int, rng: random.Random) -> Versions:
    """Of a part that was split, only the last sentence moves."""
    source, target, couples = versions
    *staying, last = re.split(r"(?<=\w \. )(?=[A-Z])", target[part])
    target = [*target[:part], "".join(staying), *target[part + 1 :], last]
    couples = couples | {(i, len(target) - 1) for i, j in couples if j == part}
    versions = Versions(source, target, {own for own in couples if target[own[1]]})
    order, part = list(range(len(target) - 1)), len(target) - 1
    order.insert(rng.randint(0, len(order)), part)
    return _reordered(versions, order)


def partly_rewritten(rewrite: Versions, rng: random.Random) -> Versions:
    """Two sentences of a rewrite among unchanged ones, and one exchanged for another."""
    slots: list[Slot] = [(own, own, True) for own in rewrite.source]
    for i, j in rng.sample(sorted(rewrite.couples), min(2, len(rewrite.couples))):
        slots[i] = rewrite.source[i], rewrite.target[j], True
    if len(slots) > 4:
        lost, gained = rng.sample(range(len(slots)), 2)
        slots[lost] = slots[lost][0], slots[gained][1], False
        del slots[gained]
    return of_slots(slots)


def disordered(couples: Sequence[tuple[str, str]], rng: random.Random) -> Versions:
    """Some parts are missing on a side, and the target may be shuffled in runs."""
    slots: list[Slot] = []
    for old, new in couples:
        way = rng.random()
        if way < 0.1 and slots:  # unrelated ones in one place
            slots[-1] = slots[-1][0], new, False
        else:
            slots.append((old * (not 0.1 < way < 0.18), new * (not 0.18 < way < 0.26), True))
    found = of_slots(slots)
    runs = [range(len(found.target))[n : n + 3] for n in range(0, len(found.target), 3)]
    order = [
        n for run in (rng.sample(runs, len(runs)) if rng.random() < 0.5 else runs) for n in run
    ]
    return _reordered(found, order)
