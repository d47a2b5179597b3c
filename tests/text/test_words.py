import pytest
import spacy
from spacy.tokens import Doc

from spacy_phrasealign.text.words import MAX_SEGMENT_WORDS, Words

blank = spacy.blank("en")


def sentences(text):
    return [" ".join(segment.words) for segment in Words.of(blank(text)).segments]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rained. We left!", ["It rained .", "We left !"]),
        ("it rained . we left", ["it rained .", "we left"]),
        ('He said "Go." "Why?" she asked.', ['He said " Go . "', '" Why ? " she asked .']),
        ("A title\n\nThe text\ngoes on", ["A title", "The text goes on"]),
        ("Mr. Li paid 4.2 million.", ["Mr. Li paid 4.2 million ."]),
        (" \n\u200b ", []),
        ("ﬁne \u200b “ｗｏｒｋ”", ['fine " work "']),
    ],
)
def test_sentences_by_rule(text, expected):
    assert sentences(text) == expected


def test_a_reference_does_not_end_a_sentence():
    text = "See Fig. 3 and Eq. (2) in Lee et al. (2019). He said no. Then he left."
    assert [own.split()[0] for own in sentences(text)] == ["See", "He", "Then"]


def test_given_boundaries_win():
    doc = Doc(
        blank.vocab, ["A", ".", "B", "\n", "C"], sent_starts=[True, False, False, True, False]
    )
    assert Words.of(doc).sentence_bounds == (0, 3, 4)


def test_a_long_sentence_is_cut_into_windows_and_loses_no_word():
    words = Words.of(blank("word " * 1000))
    assert words.sentence_bounds == (0, 1000)
    sizes = [len(segment.words) for segment in words.segments]
    assert sum(sizes) == 1000 and max(sizes) <= MAX_SEGMENT_WORDS
