"""The examples in the docs run, and print what their `# >` comments say."""

import re

import pytest
from helpers import ROOT

FOLDERS = ".", "docs", "assets", "spacy_phrasealign/weights"
PAGES = [page for folder in FOLDERS for page in sorted((ROOT / folder).glob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md", "docs/languages.md"])
def test_examples(page, capsys, request):
    if "languages" in page:
        request.getfixturevalue("multilingual")
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL))
    exec(code, {})
    expected = re.findall(r"^# > (.*)", code, re.MULTILINE)
    assert expected and capsys.readouterr().out.splitlines() == expected


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in titles]
