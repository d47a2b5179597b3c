"""From links to suspects and kinds, with no model."""

import itertools
import random

import pytest
import spacy
import torch

from spacy_phrasealign.alignment.draft import Draft
from spacy_phrasealign.alignment.linked import linked_groups
from spacy_phrasealign.meaning.case import Case
from spacy_phrasealign.meaning.entries import readable
from spacy_phrasealign.meaning.evidence import N_FEATURES
from spacy_phrasealign.networks.scoring.relation import Bag, bag_loss
from spacy_phrasealign.text.analysed import AnalysedText

NLP = spacy.blank("en")


def case(source, target, *linked):
    """Equal words are linked in order, and so are the `linked` ones."""
    texts = AnalysedText.of(NLP(source)), AnalysedText.of(NLP(target))
    old, new = ([token.lower_ for token in text.doc] for text in texts)
    links, free = {}, list(enumerate(new))
    for i, word in enumerate(old):
        if match := next((item for item in free if item[1] == word), None):
            links[i, match[0]] = 1.0
            free.remove(match)
    links |= {(old.index(a), new.index(b)): 0.9 for a, b in map(str.split, linked)}
    groups = linked_groups(texts, links) or [((0,), (0,))]
    return Case.of(Draft(texts, False, links=links, groups=groups))


def suspects(*args):
    found = case(*args)
    scores = {item.suspect: 0.9 for item in found.items}
    return [
        (kind, *(text.span(own).text for text, own in zip(found.draft.texts, ranges, strict=True)))
        for ranges, kind, _ in sorted(readable(found.draft, found.differences(scores, 0.5)))
    ]


@pytest.mark.parametrize(
    "args, expected",
    [
        (("We must pay.", "We can pay.", "must can"), ("modality", "must", "can")),
        (("All staff came.", "Some staff came."), ("quantifier", "All", "Some")),
        (("It is legal.", "It is illegal."), ("opposite", "legal", "illegal")),
        (("We saw a poodle.", "We saw a dog."), ("broader", "poodle", "dog")),
        (("We saw a dog.", "We saw a poodle."), ("narrower", "dog", "poodle")),
        (("We met Ann.", "We met Zoe."), ("name", "Ann", "Zoe")),
        (("We drank tea.", "We drank petrol."), ("different", "tea", "petrol")),
        (("It is ready.", "It is not ready."), ("negation", "", "not")),
        (("It is not big.", "It is large.", "big large"), ("negation", "not big", "large")),
        (("Ann paid Bob.", "Bob paid Ann."), ("swap", "Ann paid Bob", "Bob paid Ann")),
        (("Go home by train.", "Go home."), ("dropped", "by train", "")),
        (("Pay 5 euros.", "Pay 6 euros."), ("number", "5", "6")),
        (("Ask a plan.", "Ask a team with a plan."), ("different", "plan", "team with a plan")),
        (("It is well-run.", "It is well-fed.", "run fed"), ("different", "well-run", "well-fed")),
        (("It is exclusive.", "It is non-exclusive."), ("different", "exclusive", "non-exclusive")),
        (("Pay it.", "Pay it without delay."), ("added", "", "without delay")),
        (("It shut. We left.", "It shut."), ("dropped", "We left.", "")),
    ],
)
def test_places_and_kinds(args, expected):
    assert suspects(*args) == [expected]


def test_what_needs_no_judging():
    assert suspects("The fee, sadly, is $1,000.", "The fee sadly is 1000 dollars.") == []
    assert not case("It is 5 km.", "It is 5 miles.").items


def test_a_swap_is_found_exactly_where_the_order_differs():
    rng, words = random.Random(0), "red blue green dogs cats walls roads".split()
    for _ in range(100):
        order = (
            rng.sample(range(7), 7)
            if rng.random() < 0.5
            else sorted(range(7), key=lambda n: n + rng.gauss(0, 1))
        )
        found = case(" ".join(words), " ".join(words[n] for n in order))
        crossing = {n for a, b in itertools.combinations(order, 2) if a > b for n in (a, b)}
        assert {n for item in found.items for n in item.suspect.words[0]} == crossing
        for item in found.items:
            assert len(item.features) == N_FEATURES and item.features[35:39] == [0, 0, 0, 1]


def test_a_bags_loss_is_that_of_independent_items():
    logits = torch.tensor([0.3, -2.0, 1.5, -0.7, -4.0])
    unchanged = 1 - logits.sigmoid()
    expected = -2 * (1 - unchanged[:3].prod()).log() - unchanged[3:].prod().log()
    loss = bag_loss(logits, [Bag([0, 1, 2], True, 2.0), Bag([3, 4], False)])
    assert loss.item() == pytest.approx(expected.item())
