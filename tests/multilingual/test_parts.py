"""What needs no large model."""

import random
import sys

import numpy as np
import pytest
import spacy
import torch
import typer
from helpers import MINILM, pipeline
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from scripts.disguises import disguised
from spacy_phrasealign.cli.choice import Choice
from spacy_phrasealign.corpora.pharaoh import linked_pair
from spacy_phrasealign.errors import ModelError, NotEnglishWarning
from spacy_phrasealign.lang import ENGLISH, lexicon_of
from spacy_phrasealign.lang.values import compare_translated
from spacy_phrasealign.networks.parsing.dependencies import phrases_of
from spacy_phrasealign.networks.scoring.neutral import NeutralScorer
from spacy_phrasealign.networks.scoring.types import Block, Side, Targets
from spacy_phrasealign.pipeline.batches import text_in
from spacy_phrasealign.text.tree import Tree, find_crossing
from spacy_phrasealign.text.words import Words


def side(words, vectors):
    return Side(tuple(words), vectors, Tree.from_brackets(len(words), [(0, len(words), "S")]))


def test_the_scorer_sees_only_how_alike_words_are():
    torch.manual_seed(0)
    scorer, turn = (
        NeutralScorer(4, 16, 8, 8, 2, 8, 1).eval(),
        torch.linalg.qr(torch.randn(16, 16))[0],
    )
    old, new, long = (torch.randn(n, 4, 16) for n in (3, 4, 9))
    block = Block(side(["not", "two", "the"], old), side("wxyz", new))
    turned = Block(side(["abc", "def", "ghi"], old @ turn), side("wxyz", new @ turn))
    with torch.no_grad():
        (plain,) = scorer.score([block])
        others = scorer.score([turned, Block(*block[::-1]), Block(side("a" * 9, long), block[1])])
    np.testing.assert_allclose(others[0].pairs, plain.pairs, atol=1e-4)
    np.testing.assert_allclose(others[1].links.T, plain.links, atol=1e-5)


def test_a_disguise_keeps_the_links_true():
    random.seed(0)
    words, vectors = "one of the big dogs ran off .".split(), torch.eye(8)[:, None]
    nodes, links = np.zeros((9, 9), np.int8), np.eye(8, dtype=np.int8)
    block, sizes = Block(side(words, vectors), side(words, vectors)), set()
    for _ in range(50):
        (old, new), targets = disguised(block, Targets(nodes, nodes, links, links), 0.8)
        assert ((old.vectors[:, 0] @ new.vectors[:, 0].T > 0).numpy() == targets.links).all()
        assert targets.pairs.shape == (len(old.tree), len(new.tree))
        sizes.add(targets.links.size)
    assert len(sizes) > 2


def test_the_architecture_trains_on_a_small_encoder():
    sizes = {
        "hidden": 4,
        "link_channels": 8,
        "link_depth": 1,
        "phrase_channels": 4,
        "phrase_depth": 1,
    }
    model = {"@architectures": "spacy-phrasealign.NeutralScorer.v1", "encoder": MINILM}
    nlp, aligner = pipeline(preset="fast", model=model | {"layers": [0, 2, 3, 4]} | sizes)
    doc = linked_pair("we bought a car", "a car we got", "0-2 1-3 2-0 3-1", "", "").to_doc(
        nlp.vocab
    )
    examples = [Example(doc.copy(), doc)]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    for _ in range(60):
        nlp.update(examples, sgd=optimizer, drop=0.1)
    assert aligner.align("we bought a car", "a car we got").links == [
        (0, 2),
        (1, 3),
        (2, 0),
        (3, 1),
    ]


def test_phrases_of_any_parse_form_a_tree():
    rng = random.Random(0)
    for _ in range(300):
        order = rng.sample(range(n := rng.randint(1, 9)), n)
        heads = dict(
            zip(order, (rng.choice(order[:k] or order[:1]) for k in range(n)), strict=True)
        )
        deps = rng.choices("nsubj case punct cc flat obj mark".split(), k=n)
        doc = Doc(Vocab(), ["w"] * n, heads=[heads[i] for i in range(n)], deps=deps)
        words = list(doc)[rng.randrange(n) :]
        brackets = phrases_of(words)
        assert brackets[0] == (0, len(words), "S") and not find_crossing(brackets)


@pytest.mark.parametrize(
    "english, language, other, kind",
    [
        ("1,234.5", "de", "1.234,5", None),
        ("1,234.5", "fr", "1\u202f234,5", None),
        ("1,234", "es", "1,234", "number"),
        ("2.5 billion", "es", "2.500 millones", None),
        ("a billion", "de", "1 Billion", "number"),
        ("120 million", "zh", "1亿2000万", None),
        ("two weeks", "de", "vierzehn Tagen", None),
        ("5 days", "ru", "5 недель", "unit"),
        ("120 million", "ja", "1億2千万", None),
        ("120 million", "ko", "1억 2000만", None),
        ("5", "zh", "5千米", None),
        ("2015", "it", "2015 Milano", None),
        ("03/04/2024", "de", "03.04.2024", None),
        ("03/04/2024", "de", "04.03.2024", None),
        ("03/04/2024", "de", "05.03.2024", "date"),
        ("25", "ar", "٢٥", None),
        ("May 5, 2020", "ru", "5 мая 2020", None),
        ("May 5, 2020", "ja", "2020年6月5日", "date"),
        ("April 3, 2024", "de", "03.04.2024", None),
        ("5:30 pm", "fr", "17 h 30", None),
        ("in March", "de", "im April", "date"),
        ("in March", "ja", "3月に", None),
        ("on Monday", "de", "am Dienstag", "date"),
        ("on Monday", "zh", "在星期一", None),
        ("on Saturday", "tr", "Cumartesi", None),
    ],
)
def test_values(english, language, other, kind):
    (old,), (new,) = ENGLISH.values(english), lexicon_of(language).values(other)
    assert compare_translated(old, new).kind == kind


@pytest.mark.parametrize(
    "english, language, other",
    [
        ("2016/679", "de", "2016/679"),
        ("two dozen", "de", "zwei Dutzend"),
        ("5", "ko", "제5조"),
        ("half past six", "de", "halb sieben"),
    ],
)
def test_what_cannot_be_read_on_both_sides_is_no_conflict(english, language, other):
    (old,), (new, *_) = ENGLISH.values(english), lexicon_of(language).values(other)
    assert compare_translated(old, new) is None


def test_a_year_can_end_a_sentence():
    words = Words.of(spacy.blank("de")("Es war am 5. März 2024. Dann kam er."), "de")
    assert [words.forms[start] for start in words.sentence_bounds[:-1]] == ["Es", "Dann"]


def test_the_commands_keep_latin_words_whole_in_chinese():
    doc = text_in("zh", "用Google Maps付1,500元。", spacy.blank("en"))
    assert [token.text for token in doc] == ["用", "Google", "Maps", "付", "1,500", "元", "。"]


def test_a_decimal_point_ends_no_chinese_sentence():
    assert Words.of(spacy.blank("zh")("增长了3.5%。很好。"), "zh").sentence_bounds == (0, 8, 11)


def test_a_long_japanese_text_is_tokenized_whole():
    pytest.importorskip("sudachipy")
    text = "今日は雨です。" * 3000
    assert text_in("ja", text, spacy.blank("en")).text == text


@pytest.mark.parametrize("language", ["xx", "tr", "he", "hi", "ko", "fi", "nb", "unknown"])
def test_any_language_reads_a_plain_number(language):
    assert [value.fields for value in lexicon_of(language).values("q 12 q")] == [{"amount": 12}]


@pytest.mark.parametrize(
    "text",
    [
        "Ceny wzrosły w maju.",
        "Fiyatlar mayısta arttı.",
        "De prijzen stegen in mei.",
        "Saya suka makan nasi goreng.",
        "I prezzi sono saliti a maggio.",
        "Цены выросли.",
        "价格上涨了。",
    ],
)
def test_an_english_preset_names_the_multilingual_one(aligner, text):
    with pytest.warns(NotEnglishWarning, match="preset='multilingual'"):
        aligner.align(text, "Prices rose.")


def test_a_tokenizer_that_needs_a_package_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyvi", None)
    with pytest.raises(ModelError, match="(?i)pip install|pyvi"):
        text_in("vi", "Xin chào", spacy.blank("en"))


def test_dependency_labels_do_not_change_an_english_presets_tree(aligner):
    doc = Doc(aligner.vocab, ["We", "left", "."], heads=[1] * 3, deps=["nsubj", "ROOT", "punct"])
    aligner.align(doc, "We went.")
    assert doc.spans["phrases"].attrs["parser"] == "bundled:parser.safetensors"


def test_the_flags_choose_the_preset_or_are_refused():
    assert Choice(target_lang="de").load().analyzer.multilingual
    assert not Choice(source_lang="en").load().analyzer.multilingual
    with pytest.raises(typer.BadParameter, match="only English"):
        Choice(preset="fast", target_lang="de").load()
    with pytest.raises(typer.BadParameter, match="no language"):
        Choice(target_lang="klingon").load()
