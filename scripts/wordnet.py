"""Read WordNet's database files, and write the table that `lang/wordnet.py` looks words up in."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file

from spacy_phrasealign.lang.wordnet import key_of

FORMAT_VERSION = 1

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_POINTERS = {"parents": ("@", "@i"), "opposites": ("!",), "near": ("&", "+", "\\", "^", "$")}
_MAX_SENSES = 5  # for each part of speech: rarer ones make anything akin to anything

Name = tuple[str, str]  # a synset's part of speech and offset


class Synset(NamedTuple):
    words: list[str]
    pointers: list[tuple[str, Name]]
    examples: list[str]

    def pointed(self, relation: str) -> list[Name]:
        return [name for sign, name in self.pointers if sign in _POINTERS[relation]]


class WordNet(NamedTuple):
    """`senses` has a word's synsets for each part of speech, the commonest first."""

    synsets: dict[Name, Synset]
    senses: dict[tuple[str, str], list[Name]]
    irregular: dict[tuple[str, str], list[str]]

    @classmethod
    def read(cls, folder: Path) -> "WordNet":
        found = cls({}, {}, {})
        for part, name in _FILES.items():
            for line in _lines(folder / f"data.{name}"):
                found.synsets[part, line[:8]] = _synset(line)
            for word, _, count, *rest in map(str.split, _lines(folder / f"index.{name}")):
                found.senses[word, part] = [(part, offset) for offset in rest[-int(count) :]]
            for form, *bases in map(str.split, _lines(folder / f"{name}.exc")):
                found.irregular[form, part] = bases
        return found


def _lines(path: Path) -> Iterator[str]:
    return (line for line in path.read_text("utf-8").splitlines() if not line.startswith(" "))


def _synset(line: str) -> Synset:
    head, _, gloss = line.partition("|")
    fields = head.split()
    end = 4 + 2 * int(fields[3], 16)
    words = [re.sub(r"\(.*", "", word) for word in fields[4:end:2]]
    starts = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
    pointers = [(fields[n], (fields[n + 2].replace("s", "a"), fields[n + 1])) for n in starts]
    return Synset(words, pointers, re.findall(r'"([^"]+)"', gloss))


def write_table(folder: Path, output: Path) -> None:
    """Write the table of words and senses, from a folder with WordNet's data.noun and the rest."""
    wordnet = WordNet.read(folder)
    numbers = {name: number for number, name in enumerate(wordnet.synsets)}
    forms = [(word, word, part) for word, part in wordnet.senses]
    forms += [(f, base, part) for (f, part), bases in wordnet.irregular.items() for base in bases]
    inflected = defaultdict(list)
    for form, base, part in forms[len(wordnet.senses) :]:
        inflected[base, part].append(form)
    forms += [
        (form + "_" + rest, word, part)  # as in "took_off"
        for word, part in wordnet.senses
        for first, _, rest in [word.partition("_")]
        if rest and part == "v"
        for form in inflected[first, part]
    ]
    firsts: dict[int, list[int]] = defaultdict(list)
    others: dict[int, list[int]] = defaultdict(list)
    for form, base, part in forms:
        senses = [numbers[name] for name in wordnet.senses.get((base, part), ())]
        firsts[key_of(form)] += senses[:1]
        others[key_of(form)] += senses[1:_MAX_SENSES]
    keys = sorted(firsts)
    arrays = {"keys": np.array(keys, np.uint32)}
    arrays |= _ragged("firsts", [firsts[key] for key in keys])
    arrays |= _ragged("others", [others[key] for key in keys])
    for relation in _POINTERS:
        rows = [[numbers[n] for n in own.pointed(relation)] for own in wordnet.synsets.values()]
        arrays |= _ragged(relation, rows)
    save_file(arrays, output, {"format_version": str(FORMAT_VERSION)})


def _ragged(name: str, rows: Sequence[Sequence[int]]) -> dict[str, np.ndarray]:
    return {
        name: np.array([item for row in rows for item in row], np.int32),
        f"{name}_starts": np.array([0, *accumulate(map(len, rows))], np.int32),
    }
