"""The examples in the docs run, and print what their `# >` comments say."""

import re

import pytest
from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
