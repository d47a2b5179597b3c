from helpers import MINILM
from transformers import AutoTokenizer

from spacy_phrasealign.networks.encoding.pieces import split_into_pieces
from spacy_phrasealign.text.words import Segment


def test_a_ruled_line_costs_no_more_than_a_sentence():
    segment = Segment(("Title", "=" * 5000, "end"), (True, True, False))
    (pieces,) = split_into_pieces(AutoTokenizer.from_pretrained(MINILM), [segment])
    assert len(pieces.ids) < 40 and pieces.of_words.any(1).all()
