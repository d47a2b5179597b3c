import json
import random

import pytest

from spacy_phrasealign.errors import FormatError
from spacy_phrasealign.formats.labelled.conll import conll_bytes, read_conll
from spacy_phrasealign.formats.labelled.jsonl import jsonl_bytes, read_jsonl
from spacy_phrasealign.formats.labelled.pairing import LabelledPairs
from spacy_phrasealign.formats.labelled.record import Label, Record, spaced

WORDS = "Ann Lee Tom saw # Rome".split()
NAMED = [("Ann Lee", "PER"), ("Tom", "PER"), ("Rome", "LOC")]


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def named(record):
    return [(record.text[label.start : label.end], label.name) for label in record.labels]


def conll(tags, gap="\t"):
    return "".join(f"{word}{gap}{tag}\n" for word, tag in zip(WORDS, tags.split(), strict=True))


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER B-PER O O B-LOC",
        "I-PER I-PER B-PER O O I-LOC",
        "B-PER L-PER U-PER O O U-LOC",
        "B-PER E-PER S-PER O O S-LOC",
    ],
)
def test_each_scheme_is_read_and_written_back(saved, tags):
    (record,) = read_conll(saved("a.conll", conll(tags)), None)
    assert named(record) == NAMED and not record.problem
    assert conll_bytes(record).decode() == conll(tags) + "\n"


def test_random_spans_survive_each_scheme(saved):
    rng = random.Random(0)
    text, tokens = spaced("abcdefgh")
    for scheme in ("IOB1", "IOB2", "BILUO", "IOBES"):
        records = []
        for _ in range(50):
            cuts = [0, *sorted(rng.sample(range(1, 8), 4)), 8]
            spans = [own for own in zip(cuts, cuts[1:], strict=False) if rng.random() < 0.6]
            labels = [Label(2 * a, 2 * b - 1, rng.choice("XY"), "", {}) for a, b in spans]
            records.append(Record(0, text, tokens, labels, {}, {"scheme": scheme}))
        path = saved("a.conll", b"".join(map(conll_bytes, records)).decode())
        assert [own.labels for own in read_conll(path, None)] == [own.labels for own in records]


@pytest.mark.parametrize(
    "text, encoding",
    [
        (conll("B-PER I-PER B-PER O O B-LOC", "  NNP  x "), "utf-8-sig"),
        (
            conll("b-PER i-PER B_PER o 0 B-LOC", " \t").replace("\n", " \r\n") + "\r\n \r\n",
            "utf-16",
        ),
        ("word,tag\n" + conll("B-PER I-PER B-PER O O B-LOC", ","), "utf-8"),
        ("\n-DOCSTART- O\n# a note\n" + conll("B-PER I-PER B-PER O O B-LOC", " "), "cp1252"),
    ],
)
def test_conll_as_people_save_it(saved, text, encoding):
    (record,) = read_conll(saved("a.txt", text, encoding), None)
    assert (record.text, named(record), record.problem) == (" ".join(WORDS), NAMED, "")


@pytest.mark.parametrize(
    "text", ["en:#Rome:\tB-LOC\nen:fell\tO", "1 #Rome: B-LOC\n2 fell O", "#Rome:\tB-LOC\nfell\tO"]
)
def test_the_word_is_told_from_prefixes_counts_and_comments(saved, text):
    (record,) = read_conll(saved("a.conll", text), None)
    assert (record.text, named(record)) == ("#Rome: fell", [("#Rome:", "LOC")])


def test_repeated_and_rejected_spans_and_tags_without_offsets(saved):
    data = {"text": "Hi Ann", "label": [[3, 6, "PER"], ["3", 6.0, "PER"]]}
    lines = "\n".join(map(json.dumps, [data, data | {"answer": "reject"}]))
    twice, rejected = read_jsonl(saved("a.jsonl", lines), None)
    assert len(twice.labels) == 1 and (rejected.labels, rejected.broken) == ([], ("PER",))
    tagged = {"text": "Hi Ann", "tokens": ["Hi", "Ann"], "ner_tags": [0, 1]}
    with pytest.raises(FormatError, match="a tag for each token"):
        list(read_jsonl(saved("b.jsonl", json.dumps(tagged)), None))


def test_broken_tags_are_named_by_their_line(saved):
    text = conll("B-PER I-PER B-PER O O B-LOC") + "\n" + conll("B-PER I-ORG PER O O B-LOC")
    _, record = read_conll(saved("a.conll", text), None)
    assert "line 9, I-ORG" in record.problem and "line 10, 'PER' is no tag" in record.problem
    assert named(record) == [("Ann", "PER"), ("Rome", "LOC")] and len(record.broken) == 2


def test_running_text_is_not_taken_for_conll(saved):
    with pytest.raises(FormatError, match="not CoNLL"):
        list(read_conll(saved("a.txt", "Ann saw Rome.\nTom did not.\n"), None))


@pytest.mark.parametrize(
    "data",
    [
        {
            "text": "Hi Ann",
            "spans": [{"start": 3, "end": 6, "label": "PER", "kb_id": "Q1"}],
            "meta": {},
        },
        {"id": 4, "text": "Hi Ann", "label": [[3, 6, "PER"]], "Comments": []},
        {
            "data": "Hi Ann",
            "entities": [{"start_offset": 3, "end_offset": 6, "label": "PER", "id": 2}],
        },
        {"Text": "Hi Ann", "Labels": [[3, 6, "PER"]], "label": ["greeting"]},
    ],
)
def test_each_dialect_of_jsonl_is_read_and_written_back(saved, data):
    (record,) = read_jsonl(saved("a.jsonl", f"\n{json.dumps(data)}\n\n"), None)
    assert named(record) == [("Ann", "PER")]
    assert json.loads(jsonl_bytes(record)) == data


def test_what_prodigy_says_of_the_old_text_is_renewed(saved):
    spans = [
        {"start": a, "end": b, "label": "X", "token_start": n, "token_end": n, "text": "old"}
        for n, (a, b) in enumerate([(0, 2), (2, 3), (3, 4)])
    ]
    relations = [{"head_span": spans[0], "child_span": own, "label": "R"} for own in spans[1:]]
    data = {
        "text": "a bc",
        "spans": spans,
        "tokens": list("abc"),
        "_input_hash": 1,
        "relations": relations,
    }
    (record,) = read_jsonl(saved("a.jsonl", json.dumps(data)), None)
    assert named(record) == [("a", "X"), ("b", "X"), ("c", "X")]
    first, second, _ = record.labels
    labels = [second._replace(start=0, end=1), first._replace(start=2, end=3)]
    new = json.loads(
        jsonl_bytes(record._replace(text="B A", tokens=[(0, 1), (2, 3)], labels=labels))
    )
    assert [(own["text"], own["token_start"]) for own in new["spans"]] == [("B", 0), ("A", 1)]
    assert [(own["head"], own["child"]) for own in new["relations"]] == [(1, 0)]
    assert "_input_hash" not in new and [own["text"] for own in new["tokens"]] == ["B", "A"]


def test_offsets_outside_the_text_are_a_fault(saved):
    (record,) = read_jsonl(saved("a.jsonl", '{"text": "Hi", "label": [[1, 9, "X"]]}'), None)
    assert "X at 1:9" in record.problem and not record.labels


@pytest.mark.parametrize(
    "name, text, found",
    [
        ("t.txt", "\none\n\n\ntwo\r\n\n", [("a", "one"), ("b", "two")]),
        ("t.txt", "\ntwo\n", [("a", ""), ("b", "two")]),
        ("t.txt", "one\n\n\n\n", [("a", "one"), ("b", "")]),
        ("t.txt", "2.0\ttwo\n1\tone\n", [("b", "two"), ("a", "one")]),
        (
            "t.csv",
            "My sheet\nsep=;\nid;German\n2;zwei, drei\n1;eins\n",
            [("b", "zwei, drei"), ("a", "eins")],
        ),
        ("t.csv", "id,source_id,text,paraphrase\n1,2,b,two\n", [("b", "two")]),
        ("t.tsv", '1\t"We will.\n2\tI know."\n', [("a", '"We will.'), ("b", 'I know."')]),
        ("t.jsonl", '{"text": "a", "paraphrases": ["x", "y"]}', [("a", "x"), ("a", "y")]),
        ("t.conll", "one\n\ntwo\nthree\n", [("a", "one"), ("b", "two three")]),
        ("t.tsv", "one\ntwo\n", [("a", "one"), ("b", "two")]),
        ("t.tsv", "2\ttwo\n\n1\tone\n2\tdeux\n", [("b", "two"), ("a", "one"), ("b", "deux")]),
        ("t.csv", 'Text,Id\n"two, too",2\n', [("b", "two, too")]),
        ("t.jsonl", '{"id": 2, "paraphrases": ["x", "y"]}', [("b", "x"), ("b", "y")]),
        ("t.jsonl", '"one"\n{"text": "two"}', [("a", "one"), ("b", "two")]),
    ],
)
def test_targets_find_their_sources(saved, name, text, found):
    pairs = LabelledPairs(saved("a.conll", "a O\n\nb O\n"), saved(name, text))
    assert [(row.source, row.target) for row in pairs] == found


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("t.txt", "one\n", r"2 texts and .* has 1: from line 3 on, .*a.conll"),
        ("t.txt", "one\ntwo\n\nthree\n", r"from line 4 on, .*t.txt"),
        ("t.tsv", "1\tone\n0\ttwo\n", "line 2: no text .* id '0'"),
        ("t.jsonl", '{"id": 1, "text": "x"}\n{"text": "y"}', "line 2: no text"),
        ("t.jsonl", '{"text": "x"}\n{"text": ', "line 2"),
        ("t.po", 'msgid "a"\nmsgstr "b"\n', "two files of lines"),
    ],
)
def test_files_that_do_not_fit_are_refused(saved, name, text, message):
    with pytest.raises(FormatError, match=message):
        LabelledPairs(saved("a.conll", "a O\n\nb O\n"), saved(name, text))


SPAN = {"start": 3, "end": 6, "label": "PER"}


def row_with(saved, **fields):
    (record,) = read_jsonl(saved("a.jsonl", json.dumps({"text": "Hi Ann"} | fields)), None)
    return record


@pytest.mark.parametrize("spans", [json.dumps([SPAN]), str([(3, 6, "PER")]), SPAN])
def test_spans_in_a_string_or_outside_a_list_are_read(saved, spans):
    record = row_with(saved, spans=spans)
    assert (named(record), record.problem) == ([("Ann", "PER")], "")


@pytest.mark.parametrize(
    "fields",
    [
        {"annotations": {"entities": [[3, 6, "PER"]], "by": "me"}},
        {"mentions": [SPAN]},
        {"spans": [], "meta": {"id": 1, "predicted": [[3, 6, "PER"]]}},
        {"ents": [], "spans": {"sc": [SPAN]}},
    ],
)
def test_labels_under_another_key_are_renewed_there(saved, fields):
    record = row_with(saved, **fields)
    assert named(record) == [("Ann", "PER")]
    moved = record._replace(text="Ann", labels=[record.labels[0]._replace(start=0, end=3)])
    expected = json.dumps({"text": "Ann"} | fields).replace("3", "0").replace("6", "3")
    assert json.loads(jsonl_bytes(moved)) == json.loads(expected)


@pytest.mark.parametrize(
    "fields",
    [
        {"spans": [SPAN, None]},
        {"spans": [None]},
        {"spans": "Ann is a PER"},
        {"label": '[[3, 6, "PE'},
        {"entities": ["Ann"]},
        {"label": {"PER": {"Ann": [[3, 5]]}}},
        {"bio": ["O", "B-PER"]},
        {"spans": [SPAN], "runs": [{"found": [SPAN]}]},
    ],
)
def test_labels_that_cannot_be_read_are_a_fault(saved, fields):
    record = row_with(saved, **fields)
    assert record.broken == ("?",) and f'"{list(fields)[-1]}"' in record.problem


def test_other_fields_are_no_labels(saved):
    fields = {"label": "greeting", "tags": ["A-list"], "times": [{"start": 0.5, "end": 2}]}
    record = row_with(saved, spans=None, **fields)
    assert (record.labels, record.problem, record.fields) == ([], "", {"spans": None} | fields)


@pytest.mark.parametrize(
    "more, ends, expected",
    [
        ([{"token_start": n, "token_end": n} for n in (0, 1)], (0, 1), (1, 0)),
        ([{"id": "a"}, {"id": 7}], ("a", 7), ("a", 7)),
    ],
)
def test_a_relation_with_only_a_head_and_a_child(saved, more, ends, expected):
    spans = [SPAN | {"start": 0, "end": 2} | more[0], SPAN | more[1]]
    record = row_with(saved, spans=spans, relations=[{"head": ends[0], "child": ends[1]}])
    hi, ann = record.labels
    labels = [ann._replace(start=0, end=3), hi._replace(start=4, end=6)]
    moved = record._replace(text="Ann hi", tokens=[(0, 3), (4, 6)], labels=labels)
    (relation,) = json.loads(jsonl_bytes(moved))["relations"]
    assert (relation["head"], relation["child"]) == expected


def test_a_second_column_of_tags_is_read_but_chunks_are_not(saved):
    text = "Real B-ORG O\nMadrid I-ORG B-LOC\n"
    (record,) = read_conll(saved("a.conll", text), None)
    assert [label[2:4] for label in record.labels] == [("ORG", ""), ("LOC", "tags_2")]
    assert conll_bytes(record).decode() == text + "\n"
    (record,) = read_conll(saved("b.conll", "Ann NNP B-NP B-PER\nran VBD B-VP O\n"), None)
    assert named(record) == [("Ann", "PER")]
