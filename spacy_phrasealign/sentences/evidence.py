"""For `supported`: the source's sentences that each of the target's draws on.

A summary's sentence need be a version of none of them, so every link counts here.
"""

from collections import Counter
from collections.abc import Iterable

from ..text.analysed import Texts
from ..text.ranges import Link

# A premise of more sentences than this drowns the NLI model, unless the links ask for them.
_MAX_SEARCHED = 4


def evidence_for(texts: Texts, links: Iterable[Link]) -> dict[int, list[int]]:
    """By the sentences' numbers. One that the source has word for word needs none."""
    source, target = texts
    copies = set(map(source.written, source.sentences))
    lemmas = [source.lemmas([sentence]) for sentence in source.sentences]
    votes: dict[int, Counter[int]] = {}
    for number, j in sorted({(source.sentence_at(i), j) for i, j in links if target.is_content(j)}):
        votes.setdefault(target.sentence_at(j), Counter())[number] += 1
    evidence = {}
    for number, sentence in enumerate(target.sentences):
        if target.written(sentence) not in copies:
            own = votes.get(number, Counter())
            linked = [n for n, count in own.most_common() if count > 1]
            chosen = _completed(linked, lemmas, target.lemmas([sentence]))
            evidence[number] = sorted(chosen or own or range(len(lemmas))[:1])
    return evidence


def _completed(linked: list[int], sources: list[set[str]], wanted: set[str]) -> list[int]:
    """Less the linked ones that repeat others, plus those with most of the missing words."""
    chosen = linked[:1]
    for number in linked[1:]:
        if (sources[number] & wanted).difference(*(sources[n] for n in chosen)):
            chosen.append(number)
    while len(chosen) < _MAX_SEARCHED:
        missing = wanted.difference(*(sources[number] for number in chosen))
        gains = [(len(own & missing), len(own & wanted), -n) for n, own in enumerate(sources)]
        if not gains or not max(gains)[0]:
            break
        chosen.append(-max(gains)[2])
    return chosen
