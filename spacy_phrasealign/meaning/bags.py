"""Labels for sets of suspects: none of them changed the meaning, or at least one did."""

from ..alignment.draft import Draft
from ..corpora.gold import GoldPair
from ..networks.scoring.relation import Bag
from ..text.analysed import AnalysedText
from ..text.ranges import Ranges, single, touch
from .case import Case

Lesson = tuple[Case, list[Bag]]


def bag_at(case: Case, place: Ranges, changed: bool, with_swaps: bool = False) -> list[Bag]:
    """None if the label of these tokens is none of the items' affair."""
    items = [n for n in case.items_at(place) if with_swaps or case.items[n].suspect.form != "swap"]
    explained = changed and any(touch(own.ranges, place) for own in case.certain)
    return [Bag(items, changed)] if items and not explained else []


def lesson_of(texts: tuple[AnalysedText, AnalysedText], gold: GoldPair) -> Lesson | None:
    """What a labelled pair, in the canonical order, says of relations. Most say nothing."""
    places = [((row.source, row.target), row.relation) for row in gold.phrases]
    places = places or [(single(*link), label) for link, label in gold.links.items()]
    places = [(place, label) for place, label in places if label in ("paraphrase", "related")]
    if not places:
        return None
    left, right = (tuple(range(len(text.sentences))) for text in texts)
    links = dict.fromkeys(gold.links, 1.0)
    case = Case.of(Draft(texts, reversed=False, links=links, groups=[(left, right)]))
    return case, [bag for at, label in places for bag in bag_at(case, at, label == "related")]
