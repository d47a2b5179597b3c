import csv
import json

import pytest
from helpers import CORPORA, needs_corpora

from scripts.penn import read_treebank
from spacy_phrasealign.corpora.formats import read_pairs, read_predictions, write_docbin
from spacy_phrasealign.corpora.gold import GoldPhrases
from spacy_phrasealign.errors import FormatError

LINKS = {(0, 0): "sure", (1, 1): "sure", (2, 1): "possible"}
PHARAOH = "Zoë passed away ||| Zoë died ||| 0-0 1-1 2?1\n"
WA = """<sentence id="1" status="">
// 5 people died
// 7 people were killed today
<source>
1 5 :
2 people :
3 died :
</source>
<translation>
1 7 :
2 people :
3 were :
4 killed :
5 today :
</translation>
<alignment>
1 2 <==> 1 2 // SIMI // 3 // 5 people <==> 7 people
3 <==> 3 4 // EQUI // 5 // died <==> were killed
0 <==> 5 // NOALI // NIL // -not aligned- <==> today
</alignment>
</sentence>
"""


def write(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_pharaoh_as_people_save_it(tmp_path, encoding, newline):
    text = (PHARAOH + "\n" + PHARAOH).replace("\n", newline)
    pairs = read_pairs(write(tmp_path, "a.txt", text, encoding))
    assert [(p.target.words, p.links) for p in pairs] == [(["Zoë", "died"], LINKS)] * 2


def test_the_formats_agree(tmp_path):
    record = {"source": "Zoë passed away", "target": "Zoë died", "sureAlign": "0-0 1-1"}
    wider = write(tmp_path, "b.json", json.dumps([record | {"sureAlign": "0-0 1-1 2-1"}]))
    files = [
        ("a.tsv", "0\tZoë passed away\tN/A\tZoë died\tN/A\t1\t1\t0-0 1-1\t2-1", None),
        ("a.json", json.dumps([record | {"possibleAlign": "1-1 2-1"}]), None),
        ("c.json", json.dumps([record]), wider),
        ("b.txt", "Zoë passed away\tZoë died", write(tmp_path, "links", "0-0 1-1 2p1")),
    ]
    expected = read_pairs(write(tmp_path, "a.txt", PHARAOH))
    for name, text, links in files:
        assert read_pairs(write(tmp_path, name, text), links=links) == expected


def test_ists_and_the_docbin_round_trip(tmp_path):
    write(tmp_path, "a.sent1.chunk.txt", "[ 5 people ] [ died ]\n")
    write(tmp_path, "a.sent2.chunk.txt", "[ 7 people ] [ were killed ] [ today ]\n")
    (pair,) = read_pairs(write(tmp_path, "a.wa", WA))
    assert pair.phrases == [
        GoldPhrases((0, 2), (0, 2), "related"),
        GoldPhrases((2, 3), (2, 4), "paraphrase"),
    ]
    (other,) = read_pairs(write(tmp_path, "a.txt", PHARAOH))
    other.source.spaces = [True, False, True]
    write_docbin([pair, other], tmp_path / "a.spacy")
    assert read_pairs(tmp_path / "a.spacy") == [pair, other]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "a ||| b ||| 1-1", "line 1.*from 0"),
        ("a.txt", "\na ||| b ||| 0:0", "line 2.*not a link"),
        ("a.txt", "a ||| b", "--links"),
        ("a.txt", "", "no pairs"),
        ("a.tsv", "a\tb", "--format"),
        ("a.json", '[{"source": 1}]', "pair 1"),
        ("a.json", "{", "not JSON"),
        ("a.wa", WA, "chunk.txt"),
        ("a.spacy", "text", "DocBin"),
    ],
)
def test_a_bad_file_gets_its_cause_named(tmp_path, name, text, message):
    with pytest.raises(FormatError, match=message):
        read_pairs(write(tmp_path, name, text))


def test_predictions_keep_their_empty_lines(tmp_path):
    pairs = read_pairs(write(tmp_path, "a.txt", PHARAOH * 2))
    assert read_predictions(write(tmp_path, "p", "\n0-0\n"), pairs) == [[], [(0, 0)]]
    with pytest.raises(FormatError, match="1 lines for 2 pairs"):
        read_predictions(write(tmp_path, "p", "0-0\n"), pairs)


def test_treebank_cleaning(tmp_path):
    text = """( (CODE <TURN>)) )\r
    ( (S (NP-SBJ-1 (-NONE- *)) (VP (VB Buy) (NP=2 (NML (JJ red) (HYPH -) (NN oak)) (NNS logs)))
         (-RRB- -RRB-)))"""
    path = write(tmp_path, "a.mrg", text)
    (tree,) = read_treebank(path)
    assert tree.words == ["Buy", "red", "-", "oak", "logs", ")"]
    assert tree.brackets == [(0, 6, "S"), (0, 5, "VP"), (1, 5, "NP")]
    assert next(read_treebank(path, join_hyphens=True)).words == ["Buy", "red-oak", "logs", ")"]


@needs_corpora
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("multimwa/wiki-test.tsv", 1052),
        ("msr-rte/RTE2_dev_M.align.json", 800),
        ("ists/train/STSint.input.headlines.wa", 756),
    ],
)
def test_the_real_corpora(name, count):
    assert len(read_pairs(CORPORA / name)) == count


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_multimwa_as_a_spreadsheet_saves_it(tmp_path, quoting):
    row = ["1", '" We won "', "", 'We " won "', "", "", "", "1-0 2-2", ""]
    with (tmp_path / "saved.tsv").open("w", newline="") as file:
        csv.writer(file, delimiter="\t", quoting=quoting).writerows([["Title"] + [""] * 8, row])
    (pair,) = read_pairs(write(tmp_path, "raw.tsv", "\t".join(row)))
    assert read_pairs(tmp_path / "saved.tsv") == [pair] and pair.source.words[0] == '"'
