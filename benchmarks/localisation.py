"""Placeholders and tags in the .po files of a real package, for docs/results.md.

Usage: pip download --no-deps wagtail==8.1.1
       python benchmarks/localisation.py tags WHEEL... [--language de]
       python benchmarks/localisation.py faults WHEEL... [--language de] [--count 110]
       python benchmarks/localisation.py changes WHEEL... [--language de] [--count 200] [--check]
       python benchmarks/localisation.py fit OTHER_WHEEL...

In the measures, what counts as a tag or a placeholder is said by this file, not by the package.
"""

import logging
import random
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
import torch
import typer
from scipy.optimize import minimize

from spacy_phrasealign import project_labels
from spacy_phrasealign.alignment.enclosing import WEIGHTS, Enclosure
from spacy_phrasealign.alignment.rows import Difference
from spacy_phrasealign.alignment.tagging import outer_frame
from spacy_phrasealign.errors import FormatError
from spacy_phrasealign.formats.pairs.reader import PairFile
from spacy_phrasealign.pipeline.batches import texts_in
from spacy_phrasealign.text.inline import Untagged
from spacy_phrasealign.text.markup import tags_in

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
LANGUAGES = ["de", "fr", "ja"]
TAG = re.compile(r"</[a-z]\w*>|<[a-z]\w*(?:\s[^<>]*=[^<>]*)?\s*/?>")
PLACEHOLDER = re.compile(r"%\(\w+\)[sdr]|(?<!%)%[sd]|\{\w+\}")
MARK = re.compile(f"{TAG.pattern}|{PLACEHOLDER.pattern}")

Pair = tuple[str, str]
Lesson = tuple[torch.Tensor, torch.Tensor]


def read_pairs(wheels: Sequence[Path], language: str) -> list[Pair]:
    """Each distinct translation that is not fuzzy, in an order that a seed fixes."""
    logging.getLogger("spacy_phrasealign").setLevel(logging.ERROR)
    pairs = set()
    with TemporaryDirectory() as folder:
        for archive in map(zipfile.ZipFile, wheels):
            for name in archive.namelist():
                if not re.search(rf"/{language}(_[A-Z]+)?/LC_MESSAGES/[\w-]+\.po$", name):
                    continue
                try:
                    rows = list(PairFile(Path(archive.extract(name, folder))))
                except FormatError as error:
                    print(f"Left out: {error}")
                    continue
                pairs |= {(r.source, r.target) for r in rows if r.target and not r.columns["state"]}
    return random.Random(0).sample(sorted(pairs), len(pairs))


def load() -> Any:
    return spacy.blank("en").add_pipe("phrase_aligner", config={"preset": "multilingual"})


def differences(
    aligner: Any, pairs: Iterable[Pair], language: str, check: bool = False
) -> Iterator[list[Difference]]:
    texts = (texts_in((None, language), pair, aligner.nlp) for pair in pairs)
    for alignment in aligner.align_pairs(texts, annotate=False, check=check):
        yield list(alignment.relations.differences)


def tagged_pairs(wheels: Sequence[Path], language: str) -> list[Pair]:
    pairs = (tuple(" ".join(text.split()) for text in own) for own in read_pairs(wheels, language))
    return list(dict.fromkeys((a, b) for a, b in pairs if re.search(r"</\w+>|<br ?/?>", a)))


def plain(text: str) -> str:
    """As it shows in a browser."""
    return " ".join(TAG.sub("", re.sub(r"<br ?/?>|</(?:p|li|h\d)>", " ", text)).split())


def unspaced(text: str) -> str:
    return re.sub(rf"\s*({TAG.pattern})\s*", r"\1", text)


@app.command()
def tags(wheels: list[Path], language: list[str] = LANGUAGES, show: bool = False) -> None:
    """Take the tags out of each translation, and let `project` put them back."""
    aligner = load()
    for code in language:
        pairs = tagged_pairs(wheels, code)
        with TemporaryDirectory() as folder:
            files = [Path(folder, f"{name}.txt") for name in ("tagged", "plain", "carried")]
            files[0].write_text("".join(f"{source}\n" for source, _ in pairs), "utf-8")
            files[1].write_text("".join(f"{plain(target)}\n" for _, target in pairs), "utf-8")
            tally = project_labels(*files, aligner, target_lang=code)
            carried = files[2].read_text("utf-8").split("\n")[:-1]
        results = [(own, gold) for own, (_, gold) in zip(carried, pairs, strict=True)]
        wrong = [(own, gold) for own, gold in results if unspaced(own) != unspaced(gold)]
        exact = sum(own == gold for own, gold in results)
        for own, gold in wrong if show else ():
            print(f"  ours:   {own}\n  theirs: {gold}")
        print(
            f"{code}: of {len(pairs)} strings, {exact / len(pairs):.1%} are the translator's to "
            f"the character, and {1 - len(wrong) / len(pairs):.1%} but for spaces beside a tag. "
            f"{tally.left_out} lost a tag.",
            flush=True,
        )


def lessons(aligner: Any, pairs: Sequence[Pair], language: str) -> Iterator[Lesson]:
    """For each pair of tags: the features of its candidates, and which of them are right."""
    apart = [list(map(Untagged, pair, tags_in(pair))) for pair in pairs]
    texts = (texts_in((None, language), (a.text, b.text), aligner.nlp) for a, b in apart)
    for (old, new), alignment in zip(apart, aligner.align_pairs(texts), strict=True):
        frame = outer_frame(alignment.evidence)
        theirs = [own for outer in new.elements() for own in outer.descendants()]
        for element in (own for outer in old.elements() for own in outer.descendants()):
            words, name = frame.source.words_at(element[:2]), element.opening.name
            gold = {
                frame.target.words_at(new.trimmed(x[:2])) for x in theirs if x.opening.name == name
            }
            if words[0] < words[1] and words != frame.old:
                found = dict(Enclosure(frame, element, words).candidates())
                if gold & found.keys():
                    rows = [[own[key] for key in WEIGHTS] for own in found.values()]
                    yield torch.tensor(rows).double(), torch.tensor([x in gold for x in found])


@app.command()
def fit(wheels: list[Path], language: list[str] = LANGUAGES, count: int = 400) -> dict[str, float]:
    """Print weights for `alignment/enclosing.py`, by a conditional logit. Give other packages."""
    aligner = load()
    data = [
        x for code in language for x in lessons(aligner, tagged_pairs(wheels, code)[:count], code)
    ]

    def loss(values: Any) -> tuple[float, Any]:
        weights = torch.tensor(values, requires_grad=True)
        chances = ((rows @ weights).log_softmax(0)[right] for rows, right in data)
        total = weights @ weights - sum(own.logsumexp(0) for own in chances)
        return total.item(), torch.autograd.grad(total, weights)[0].numpy()

    best = minimize(loss, [0.0] * len(WEIGHTS), jac=True, method="L-BFGS-B").x
    fitted = dict(zip(WEIGHTS, best.round(1).tolist(), strict=True))
    print(f"From {len(data)} pairs of tags: {fitted}")
    return fitted


def planted(target: str, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Each kind of fault that this translation can have, once."""

    def replaced(match: re.Match[str], new: str) -> str:
        return target[: match.start()] + new + target[match.end() :]

    marks = list(MARK.finditer(target))
    if fields := [own for own in marks if own[0][0] != "<"]:
        own = rng.choice(fields)
        yield "a placeholder dropped", replaced(own, "")
        yield "a placeholder doubled", replaced(own, f"{own[0]} {own[0]}")
        yield "a placeholder misspelt", replaced(own, re.sub(r"\w", r"x\g<0>", own[0], count=1))
        yield "a space in a placeholder", replaced(own, f"{own[0][0]} {own[0][1:]}")
        yield "a placeholder cut short", replaced(own, own[0][:-1])
    if found := [own for own in marks if own[0][0] == "<"]:
        own = rng.choice(found)
        yield "a tag dropped", replaced(own, "")
        yield "a tag renamed", replaced(own, re.sub(r"\w+", "tt", own[0], count=1))
        yield "a tag cut short", replaced(own, own[0][:-1])
    if link := re.search(r'(?<=href=")[^"]+', target):
        yield "an address changed", replaced(link, f"{link[0]}x")
    if ends := re.search(r"(<(\w+)[^<>]*>)([^<>]+)(</\2>)", target):
        yield "the ends swapped", replaced(ends, ends[4] + ends[3] + ends[1])
        yield "a slash forgotten", replaced(ends, ends[1] + ends[3] + ends[4].replace("/", ""))


@app.command()
def faults(
    wheels: list[Path], language: list[str] = LANGUAGES, count: int = 110, show: bool = False
) -> None:
    """Plant one fault in a sound translation, `count` times, and each kind about as often."""
    aligner = load()
    for code in language:
        rng, by_kind = random.Random(0), dict[str, list[tuple[int, str, Pair]]]()
        for source, target in read_pairs(wheels, code):
            if Counter(MARK.findall(source)) == Counter(MARK.findall(target)):
                for kind, faulty in planted(target, rng):
                    own = by_kind.setdefault(kind, [])
                    own.append((len(own), kind, (source, faulty)))
        cases = sorted(case for own in by_kind.values() for case in own)[:count]
        found = differences(aligner, (pair for *_, pair in cases), code)
        missed = [
            case
            for case, own in zip(cases, found, strict=True)
            if not any(each.kind == "markup" and each.is_change for each in own)
        ]
        for _, kind, pair in missed if show else ():
            print(f"  {kind}: {pair}")
        print(f"{code}: {len(cases) - len(missed)} of {len(cases)} faults found.", flush=True)


@app.command()
def changes(
    wheels: list[Path],
    language: list[str] = LANGUAGES,
    count: int = 200,
    check: bool = False,
    show: bool = False,
) -> None:
    """The share of the translations, as they are, that get a change."""
    aligner = load()
    for code in language:
        pairs = read_pairs(wheels, code)[:count]
        found = list(differences(aligner, pairs, code, check))
        kinds = [{own.kind for own in listed if own.is_change} for listed in found]
        for pair, own in zip(pairs, kinds, strict=True) if show else ():
            print(f"  {sorted(own)}: {pair}\n" * bool(own), end="")
        counts = Counter(kind for own in kinds for kind in own).most_common()
        doubts = sum(bool(listed) and not own for listed, own in zip(found, kinds, strict=True))
        print(
            f"{code}: of {len(pairs)} translations, {sum(map(bool, kinds)) / len(pairs):.1%} get a "
            f"change {dict(counts)}, and {doubts / len(pairs):.1%} only a doubt.",
            flush=True,
        )


if __name__ == "__main__":
    app()
