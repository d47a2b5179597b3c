import pickle
import random
from itertools import product

import pytest
from helpers import find

from spacy_phrasealign import Alignment
from spacy_phrasealign.alignment.projection import best_together
from spacy_phrasealign.alignment.stretches import Option


def test_the_choice_for_all_spans_equals_brute_force():
    rng = random.Random(0)

    def worth(chosen):
        tokens = [token for option in chosen if option for token in range(*option.tokens)]
        return sum(own.worth for own in chosen if own) if len(set(tokens)) == len(tokens) else -1

    for _ in range(60):
        options = [
            [Option((a, a + rng.randint(1, 3)), rng.random(), 1) for a in rng.sample(range(6), n)]
            for n in rng.choices(range(4), k=3)
        ]
        best = max(map(worth, product(*([None, *own] for own in options))))
        assert worth(best_together(options)) == pytest.approx(best)


@pytest.mark.parametrize(
    "source, target, carried",
    [
        ("The crash killed two.", "The crash killed 2 people.", {"two": "2"}),
        ("Book a table for six at noon.", "Reserve a table for 6 guests at noon.", {"six": "6"}),
        (
            "Andrew Bailey said rates would rise.",
            "Governor Bailey said that rates will go up.",
            {"Andrew Bailey": "Bailey"},
        ),
        ("Jane Doe resigned.", "Dr. Doe stepped down.", {"Jane Doe": "Doe"}),
        ("Mr Doe resigned.", "Mister Doe stepped down.", {"Mr Doe": "Mister Doe"}),
        (
            "Manchester United beat Manchester City on Sunday.",
            "On Sunday, Man City lost to Man Utd.",
            {"Manchester United": "Man Utd", "Manchester City": "Man City"},
        ),
        (
            "The UN met in New York on Monday.",
            "The United Nations met in NY.",
            {"UN": "United Nations", "New York": "NY", "Monday": None},
        ),
        ("He flew to North Korea.", "He flew to South Korea.", {"North Korea": "South Korea"}),
    ],
)
def test_borders(aligner, source, target, carried):
    fresh = aligner.align(source, target)
    stored = Alignment.from_json(fresh.to_json(), aligner.vocab)
    for alignment in (fresh, stored, pickle.loads(pickle.dumps(fresh))):
        pairs = alignment.project_spans(find(alignment.source, text) for text in carried)
        assert [pair and pair.target.text for pair in pairs] == list(carried.values())


def test_a_threshold_holds_for_projection_too(aligner):
    alignment = aligner.align("We bought a car.", "We purchased a car.", threshold=1.0)
    assert alignment.project(alignment.source[1:2]) is None
