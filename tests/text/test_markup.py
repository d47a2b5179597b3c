import pytest

from spacy_phrasealign.text.markup import find_markup
from spacy_phrasealign.text.wrapping import wraps_in


def marks(text, translated=False):
    return [mark.written for mark in find_markup([text], translated)[0]]


@pytest.mark.parametrize(
    "mark",
    ["{name}", "{0:.2f}", "%s", "%(count)d", "%2$s", "{{x}}", "{{ user.name }}", "${n}", "<br/>"],
)
def test_a_placeholder_is_found_whole(mark):
    assert marks(f"Hello ({mark}), welcome.") == [mark]


def test_tags_and_numbered_arguments():
    assert marks('<a href="x?a=%s">Go</a> <file>') == ['<a href="x?a=%s">', "</a>"]
    assert marks("$1 moved $2.", translated=True) == ["$1", "$2"]
    assert marks("{n, plural, one {file} other {{n} files}}") == ["{n, plural,", "{n}"]


@pytest.mark.parametrize(
    "text",
    ["It costs $1 or $20.", "5%off, 100%% sure", "If a<b and c>d", "%d.%m.%Y", 'Type "{{" or "}}"'],
)
def test_prose_has_none(text):
    assert marks(text, translated=True) == []


def test_a_wrap_is_told_from_a_list():
    assert wraps_in("会议将于下周一在北\n京举行。") == [(9, 10)]
    assert wraps_in("苹果\n香蕉\n橙子") == wraps_in("会议结束。\n大家回家。") == []
