import re
from xml.etree import ElementTree

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_phrasealign import Alignment
from spacy_phrasealign.bulk.tags import Tags
from spacy_phrasealign.formats.labelled.record import Record

BLANK = spacy.blank("en")
TAGGED = st.recursive(
    st.sampled_from(["a ", "b ", "c, ", "d. ", "<br/>", " "]),
    lambda inner: st.builds(
        lambda name, parts: f"<{name}>{''.join(parts)}</{name}>",
        st.sampled_from("bip"),
        st.lists(inner, max_size=4),
    ),
)


def carried(tagged, plain, links):
    source, target = (Record(1, text, None, [], {}, {}) for text in (tagged, plain))
    tags = Tags(source, target, wanted=True)
    docs = BLANK(tags.source.text), BLANK(plain)
    words = [[token.i for token in doc if not token.is_space] for doc in docs]
    links = [(words[0][i], words[1][j]) for i, j in links if words[0][i:] and words[1][j:]]
    record, outcomes = tags.put_in(target, Alignment.from_links(*docs, links), 0)
    return record.text, outcomes


@pytest.mark.parametrize(
    "tagged, expected, links",
    [
        ("<b>red</b> <i>wine</i>", "<i>vin</i> <b>rouge</b>", [(0, 1), (1, 0)]),
        ("<a>red <b>wine</b></a> now", "hop <a><b>vin</b> rouge</a>", [(0, 2), (1, 1), (2, 0)]),
        ("<p>Hello</p>", "<p>Bon jour</p>", []),
        ("one<br>two", "un<br> deux", [(0, 0), (1, 1)]),
        ("the <b>Linux</b> server", "der <b>Linux</b>_Server", [(0, 0), (1, 1), (2, 1)]),
        ("a <i></i>cat", "un <i></i>chat", [(0, 0), (1, 1)]),
        ('<bpt id="1"/>Go<ept id="1"/> on', 'on <bpt id="1"/>va<ept id="1"/>', [(0, 1), (1, 0)]),
        ("press <b>Save</b> now", "presse <b>Garder</b> vite", [(0, 0), (2, 2)]),
    ],
)
def test_where_tags_go(tagged, expected, links):
    assert carried(tagged, re.sub("<.*?>", "", expected), links)[0] == expected


@settings(max_examples=80, deadline=None)
@given(
    st.lists(TAGGED, max_size=4).map("".join),
    st.lists(st.sampled_from(["a", "x", "y,", "z."]), max_size=7).map(" ".join),
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=9),
)
def test_whatever_the_links_tags_nest_and_the_text_stays(tagged, plain, links):
    text, outcomes = carried(tagged, plain, links)
    root = ElementTree.fromstring(f"<root>{text}</root>")
    assert "".join(root.itertext()) == plain
    assert len(outcomes) == len(re.findall("<[^/]", tagged))
    assert sum(own.kept for own in outcomes) == len(list(root.iter())) - 1
