"""What the bundled weights do with text of our own."""

import pytest
from helpers import SOURCE, TARGET, find, needs_sm, pipeline, summary


def relation(aligner, source, target, phrase):
    alignment = aligner.align(source, target)
    pair = alignment.project(find(alignment.source, phrase))
    return pair.target.text, pair.relation


def test_a_changed_number_is_paired_and_flagged(aligner):
    texts = "The crash injured 5 people.", "The crash hurt 7 people."
    assert relation(aligner, *texts, "5 people") == ("7 people", "related")
    assert relation(aligner, *texts, "injured") == ("hurt", "paraphrase")
    assert relation(aligner, *texts, texts[0]) == (texts[1], "related")


def test_an_opposite_is_paired_and_flagged(aligner):
    source = "Oil prices rose last week."
    assert relation(aligner, source, "Oil prices fell last week.", "rose") == ("fell", "related")
    climbed = relation(aligner, source, "Oil prices climbed last week.", "rose")
    assert climbed == ("climbed", "paraphrase")


@pytest.mark.parametrize(
    "source, target, expected",
    [
        ("He will go.", "He won't go.", "related"),
        ("She can attend the meeting.", "She cannot attend the meeting.", "related"),
        ("Yes.", "No.", "related"),
        ("I can't go.", "I am unable to go.", "unsure"),
        ("He never went.", "He did not go.", "paraphrase"),
        ("I have 3 cats.", "I have three cats.", "paraphrase"),
        ("It costs 1,000 dollars.", "It costs 1000 dollars.", "paraphrase"),
    ],
)
def test_negations_and_numbers_count_by_meaning(either, source, target, expected):
    assert relation(either, source, target, source) == (target, expected)


def test_edits_read_as_a_person_would_mark_them(aligner):
    alignment = aligner.align(
        "The old king passed away in Rome after a long illness.", "The old king died in Rome."
    )
    assert [(e.op, str(e.source), str(e.target)) for e in alignment.edits()] == [
        ("keep", "The old king", "The old king"),
        ("replace", "passed away", "died"),
        ("keep", "in Rome", "in Rome"),
        ("delete", "after a long illness", "None"),
        ("keep", ".", "."),
    ]
    assert find(alignment.source, "a long illness")._.aligned_span is None


@pytest.mark.parametrize("texts", [(SOURCE, TARGET), ("a a b a", "a b a a"), ("no no no", "no no")])
def test_swapping_mirrors_the_result(aligner, texts):
    forward, backward = aligner.align(*texts), aligner.align(*texts[::-1])
    pairs, links = summary(backward)
    assert sorted(summary(forward)[0]) == sorted((c, d, a, b, r) for a, b, c, d, r in pairs)
    assert forward.links == sorted((j, i) for i, j in links)
    assert sorted(forward.link_scores) == pytest.approx(sorted(backward.link_scores), abs=1e-4)


def test_the_fast_preset_runs_on_its_own_small_encoder():
    nlp, fast = pipeline(preset="fast")
    texts = "The crash injured 5 people.", "The crash hurt 7 people."
    assert relation(fast, *texts, "5 people") == ("7 people", "related")
    assert relation(fast, *texts, "injured") == ("hurt", "paraphrase")
    assert fast.align("The firm bought a plant.", "Glaciers carve deep valleys").links == []
    doc = nlp(texts[0])
    assert ("The crash", "NP") in [(s.text, s.label_) for s in doc.spans["phrases"]]
    assert fast.model.encoder.backbone.model().transformer.config.num_hidden_layers == 4


@needs_sm
def test_entities_are_carried_to_a_paraphrase():
    import spacy

    nlp = spacy.load("en_core_web_sm")
    alignment = nlp.add_pipe("phrase_aligner").align(
        "Google opened an office in Paris on Monday.", "In Paris, Google has launched an office."
    )
    carried = alignment.project_spans(alignment.source.ents)
    assert [pair and (pair.target.text, pair.target.label_) for pair in carried] == [
        ("Google", "ORG"),
        ("Paris", "GPE"),
        None,
    ]
