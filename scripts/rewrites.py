"""Pairs made by one edit whose effect on the meaning is known: corpora have few of most kinds."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import count, islice
from pathlib import Path

from benchmarks.gold.judged import JudgedPair, Place
from spacy_phrasealign.lang import ENGLISH
from spacy_phrasealign.lang.english import word_classes
from spacy_phrasealign.lang.lexicon import Membership

from .wordnet import Name, WordNet

_WORD = re.compile(r"(?<![\w'-])[A-Za-z]+(?![\w'-])")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|will|would|has|have|can|should|may|must) (?!not)")
_ADJUNCT = re.compile(
    r",? (?:in|on|at|for|with|without|after|before|during|if|when|unless|because|except|which|who)"
    r" [^,.]{6,50}(?=[,.])|(?<=\w) \w{4,}ly(?= \w)"
)
_LAST_PHRASE = re.compile(r"(?<=.{15}) ((?:in|on|at|for|after|before|during|if|when) [^,.]+)\.$")
_CIRCUMSTANCE = re.compile(
    r"(?<=.{12} )(?:in|on|at|for|by|with|without|within|under|after|before|during|until)"
    r"(?: [a-z]+){1,3}(?=[,.])"
)
_CONTRACTED = {"will": "won't", "can": "can't cannot"} | {
    verb: f"{verb}n't" for verb in "is are was were has have could would should".split()
}
_HEDGES = "may might could should probably possibly allegedly rarely partly usually".split()
_SAME_POOL = {"Y": "X", "B": "A", "C": "A", "O": "N", "Q": "P", "U": "S"}
_TRIES = 300
_MAX_REPEATS = 4  # of one word with one other


def framed(rng: random.Random) -> Iterator[JudgedPair]:
    """The pairs of frames.txt in turn, without end: mostly the same words in another order."""
    lines = (Path(__file__).parent / "frames.txt").read_text("utf-8").splitlines()
    pools = {x[0]: x[3:].split(", ") for x in lines if x[1] == ":"}
    frames = [line.split("\t") for line in lines if "\t" in line]
    for number in count():
        label, *texts = frames[number % len(frames)]
        drawn = {name: rng.sample(pool, 3) for name, pool in pools.items()}
        slots = {name: drawn[_SAME_POOL.get(name, name)].pop() for name in (*pools, *_SAME_POOL)}
        forms = {name: own.split("/") if "/" in own else own for name, own in slots.items()}
        source, target = (t[0].upper() + t[1:] for t in (t.format_map(forms) for t in texts))
        yield JudgedPair(source, target, label == "same")


@cache
def _scale(member: Membership) -> list[tuple[str, int]]:
    return [
        (" ".join(words), other.step)
        for words, own in word_classes().items()
        for other in own
        if other.scale == member.scale and words[0] not in ("ca", "wo", "'ll", "'d")
    ]


class Rewriter:
    """Edits `sentences`, and WordNet's own examples, with words that `texts` have several times."""

    def __init__(self, wordnet: WordNet, sentences: Sequence[str], texts: Iterable[str], seed: int):
        self._wordnet, self._sentences, self._rng = wordnet, sentences, random.Random(seed)
        counts = Counter(word for text in texts for word in _WORD.findall(text))
        self._known = {word for word, times in counts.items() if times > 1}
        self._names = sorted(w for w in self._known if w.istitle() and w.lower() not in counts)
        self._circumstances = [own for text in sentences for own in _CIRCUMSTANCE.finditer(text)]
        self._used: Counter[tuple[str, ...]] = Counter()
        self._children: dict[Name, list[Name]] = {}
        self._examples: list[tuple[str, re.Match[str], Name]] = []
        for name, synset in wordnet.synsets.items():
            for parent in synset.pointed("parents"):
                self._children.setdefault(parent, []).append(name)
            for text in synset.examples:
                text = text[0].upper() + text[1:] + "." * text[-1].isalnum()
                found = [m for m in _WORD.finditer(text) if m[0] in synset.words]
                if found and found[0][0] in self._known and 3 <= text.count(" ") <= 13:
                    self._examples.append((text, found[0], name))

    def take(self, number: int, make: Callable[[], JudgedPair | None]) -> list[JudgedPair]:
        return list(islice(filter(None, (make() for _ in range(_TRIES * number))), number))

    def by_wordnet(self, relation: str) -> JudgedPair | None:
        """`relation` is "synonyms", "near", "opposites", "siblings" or "parents"."""
        if self._rng.random() < 0.35:
            text, word, sense = self._rng.choice(self._examples)
        else:
            text, word = self._any_word()
            senses = [self._wordnet.senses.get((word[0].lower(), part), []) for part in "anv"]
            if not any(senses) or not ENGLISH.is_content(word[0].lower()):
                return None
            sense = max(senses, key=len)[0]
        synset = self._wordnet.synsets[sense]
        if relation == "siblings":
            names = [n for p in synset.pointed("parents") for n in self._children[p] if n != sense]
        else:
            names = [sense] if relation == "synonyms" else synset.pointed(relation)
        options = [
            other.replace("_", " ")
            for name in names
            for other in self._wordnet.synsets[name].words
            if name[0] == sense[0]
            and self._known.issuperset(other.split("_"))
            and name in self._wordnet.senses[other.lower(), name[0]][:2]
        ]
        return self._replaced(text, word.span(), options, relation in ("synonyms", "near"))

    def by_list(self, same: bool) -> JudgedPair | None:
        text, word = self._any_word()
        listed = (ENGLISH.synonyms if same else ENGLISH.contrasts)(word[0].lower())
        return self._replaced(text, word.span(), sorted(listed), same)

    def by_class(self, same: bool) -> JudgedPair | None:
        """Rare small words get their turn too: both sides may differ from the sentence."""
        text, word = self._any_word()
        members = sorted(word_classes().get((word[0].lower(),), ()))
        if not members or self._used[word[0].lower(),] > 12 * _MAX_REPEATS:
            return None
        member = self._rng.choice(members)
        scale = _scale(member)
        first = self._rng.choice([phrase for phrase, step in scale if step == member.step])
        first = first.capitalize() if word[0].istitle() else first
        options = [phrase for phrase, step in scale if (step == member.step) == same]
        self._used[word[0].lower(),] += 1
        text = text[: word.start()] + first + text[word.end() :]
        return self._replaced(text, (word.start(), word.start() + len(first)), options, same)

    def renamed(self) -> JudgedPair | None:
        text, word = self._any_word()
        is_name = word[0].istitle() and word[0].lower() not in self._known
        return self._replaced(text, word.span(), self._names if is_name else [], False)

    def negated(self) -> JudgedPair | None:
        text = self._rng.choice(self._sentences)
        denial = self._rng.choice(["not ", "not ", "not ", "never ", "no longer "])
        match = _AUXILIARY.search(text)
        return match and JudgedPair(text, text[: match.end()] + denial + text[match.end() :], False)

    def hedged(self) -> JudgedPair | None:
        """One text states what the other only allows: "helps" and "may help"."""
        text = self._rng.choice(self._sentences)
        hedge = self._rng.choice(_HEDGES)
        if match := re.search(r"\b(?:may|might|could|should) (?!not|be\b|have|also)(\w+)", text):
            other = match[1] + self._rng.choice(["", "s"])
        elif self._rng.random() < 0.03 and (match := re.search(r"\b(?:is|are)(?= (?!not))", text)):
            other = f"{match[0]} {hedge}" if hedge.endswith("ly") else f"{hedge} be"
        else:
            return None
        return JudgedPair(text, text[: match.start()] + other + text[match.end() :], False)

    def contracted(self) -> JudgedPair | None:
        """A denial that is one word with its verb, or brings a "do" along."""
        text, word = self._any_word()
        if word[0] in _CONTRACTED:
            same, denial = self._rng.random() < 0.25, self._rng.choice(_CONTRACTED[word[0]].split())
            old = f"{word[0]} not" if same else word[0]
        elif (stem := re.sub("(?:ed|s)$", "", word[0])) != word[0] and self._is_verb(stem):
            helper = "did" if word[0].endswith("ed") else "does"
            same, old, denial = False, word[0], helper + self._rng.choice(["n't ", " not "]) + stem
        else:
            return None
        before, after = text[: word.start()], text[word.end() :]
        self._used["denied", old] += 1
        if after.startswith(" not") or self._used["denied", old] > 8 * _MAX_REPEATS:
            return None
        return JudgedPair(before + old + after, before + denial + after, same)

    def amid(self, rewordings: Sequence[JudgedPair]) -> JudgedPair | None:
        """One word replaced in a pair that is reworded too, which must not hide the change."""
        pair = self._rng.choice([self._rng.choice(rewordings), self._fronted()])
        source, target = self._rng.sample(pair[:2], 2)
        word, same = self._rng.choice(list(_WORD.finditer(target))), self._rng.random() < 0.3
        places = [own.span() for own in _WORD.finditer(source) if own[0] == word[0]]
        options = sorted((ENGLISH.synonyms if same else ENGLISH.contrasts)(word[0]))
        if members := sorted(word_classes().get((word[0],), ())):
            member = self._rng.choice(members)
            options = [own for own, step in _scale(member) if (step == member.step) == same]
        if source == target or len(places) != 1:
            return None
        edited = self._replaced(target, word.span(), options, same, "amid")
        if not edited:
            return None
        new = word.start(), word.end() + len(edited.target) - len(target)
        return JudgedPair(source, edited.target, None, (Place((places[0], new), same),))

    def _fronted(self) -> JudgedPair:
        """With its last phrase first, if it can stand there."""
        text = self._rng.choice(self._sentences)
        match = _LAST_PHRASE.search(text)
        if not match:
            return JudgedPair(text, text)
        first = text[0].lower() if text.split()[0].lower() in self._known else text[0]
        phrase = match[1][0].upper() + match[1][1:]
        return JudgedPair(text, f"{phrase}, {first}{text[1 : match.start()]}.")

    def _is_verb(self, word: str) -> bool:
        nouns, verbs = (len(self._wordnet.senses.get((word, part), ())) for part in "nv")
        return verbs > 2 * nouns and word.islower()

    def denied_opposite(self) -> JudgedPair | None:
        """Two changes that undo each other: "is absent" and "is not present"."""
        text, word = self._any_word()
        senses = self._wordnet.senses.get((word[0], "a"), [])[:1]
        if not _AUXILIARY.search(text[max(0, word.start() - 5) : word.end()]):
            return None
        names = [n for own in senses for n in self._wordnet.synsets[own].pointed("opposites")]
        options = [f"not {self._wordnet.synsets[name].words[0]}" for name in names]
        return self._replaced(text, word.span(), options, True)

    def shortened(self) -> JudgedPair | None:
        text = self._rng.choice(self._sentences)
        found: list[re.Match[str] | None] = [*_ADJUNCT.finditer(text)]
        match = self._rng.choice(found or [None])
        if not match or text[: match.start()].count(" ") < 3:
            return None
        return JudgedPair(text, text[: match.start()] + text[match.end() :], False)

    def other_circumstance(self) -> JudgedPair | None:
        """A prepositional phrase gives way to any other, as a whole."""
        old, new = self._rng.choices(self._circumstances, k=2)
        return self._replaced(old.string, old.span(), [new[0]], False)

    def _any_word(self) -> tuple[str, re.Match[str]]:
        text = self._rng.choice(self._sentences)
        return text, self._rng.choice(list(_WORD.finditer(text)))

    def _replaced(
        self, text: str, place: tuple[int, int], options: Sequence[str], same: bool, *kind: str
    ) -> JudgedPair | None:
        old = text[slice(*place)]
        new = self._rng.choice(options) if options else old
        if old.lower() == new.lower() or self._used[old, new, *kind] >= _MAX_REPEATS:
            return None
        self._used[old, new, *kind] += 1
        new = new[0].upper() + new[1:] if old[0].isupper() else new
        article = "n " if new[0].lower() in "aeiou" else " "
        before = re.sub(r"\b([Aa])n? $", r"\1" + article, text[: place[0]])
        return JudgedPair(text, before + new + text[place[1] :], same)
