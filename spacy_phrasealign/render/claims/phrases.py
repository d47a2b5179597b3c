"""Which phrase of the evidence stands behind each phrase of a claim."""

from collections.abc import Iterable, Iterator, Sequence

from spacy.tokens import Span

from ...alignment import Alignment, Claim
from ...text.ranges import Link, Ranges, runs_of

_STOPS = frozenset(".,;:!?")
_MAX_STEP = 3  # in tokens, from one link of a phrase to the next


def couples_of(claims: Sequence[Claim]) -> list[tuple[Span, Span]]:
    """What to align: each claim with each sentence of its evidence, but for its own copy."""
    return [
        (span, claim.span)
        for claim in claims
        for span in claim.evidence
        if span.text != claim.span.text
    ]


def phrases_of(couples: Iterable[Alignment]) -> list[Ranges]:
    """In the target's order. Where several sentences have a word, the longest phrase gets it."""
    runs = sorted((run for own in couples for run in _runs(own)), key=len, reverse=True)
    taken: set[int] = set()
    found = []
    for run in runs:
        for free in runs_of(
            run, lambda so_far, link: (so_far[-1][1] in taken) == (link[1] in taken)
        ):
            sources, targets = zip(*free, strict=True)
            if taken.isdisjoint(tokens := range(targets[0], targets[-1] + 1)):
                taken.update(tokens)
                found.append(((min(sources), max(sources) + 1), (tokens.start, tokens.stop)))
    return sorted(found, key=lambda ranges: ranges[1])


def _runs(alignment: Alignment) -> Iterator[list[Link]]:
    def goes_on(run: list[Link], link: Link) -> bool:
        return link[1] - run[-1][1] <= 1 and abs(link[0] - run[-1][0]) <= _MAX_STEP

    target = alignment.texts[1]
    links = (link for link in alignment.links if target.folded[link[1]] not in _STOPS)
    for run in runs_of(sorted(links, key=lambda link: link[::-1]), goes_on):
        if any(target.is_content(j) for _, j in run):
            yield run
