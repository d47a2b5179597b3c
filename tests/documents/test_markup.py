"""HTML and Markdown: what a reader sees differently is another text, and nothing else is."""

import random
import re
import textwrap
from itertools import combinations

import pytest

from spacy_phrasealign.errors import FormatError
from spacy_phrasealign.formats.documents.reader import read_versions
from spacy_phrasealign.text.notation import UNREAD


@pytest.fixture
def read(tmp_path):
    def document(content, name="a.html"):
        (tmp_path / name).write_text(content, "utf-8")
        return read_versions([tmp_path / name])[0]

    return document


@pytest.mark.parametrize(
    "html",
    [
        "a <s>b c</s>",
        "a <del>b</del> <strike><b>c</b></strike>",
        'a <span style="TEXT-DECORATION: red line-through">b <i>c</i></span>',
        "<style>p > .x { text-decoration-line: line-through }</style><p>a <b class=x>b c</b>",
        "<style>i{text-decoration:line-through!important}</style>"
        "a <i style=text-decoration:none>b c",
        "<style>:root{--d:line-through} @media screen{i{text-decoration:var(--d)}}</style>a <i>b c",
    ],
)
def test_struck_text(read, html):
    assert read(html).text == "a ⟦struck out: b c⟧\n"


@pytest.mark.parametrize(
    "attribute",
    [
        "hidden",
        "class=gone",
        "color=white",
        *(
            f'style="{style}"'
            for style in (
                "display:none",
                "visibility:hidden",
                "opacity:0.0",
                "font-size:0px",
                "color:rgb(0 0 0 / 0)",
                "color:hsl(0 0% 100%)",
                "color:#000;background:black",
                "position:absolute;left:-9999px",
                "height:0;overflow:hidden",
                "clip:rect(0 0 0 0)",
                "transform:scale(0)",
            )
        ),
    ],
)
def test_hidden_text(read, attribute):
    html = "<style>::-moz-x, .gone { display: none }</style>"
    html += f"Do <font {attribute}><b>not</b></font> pay."
    assert read(html).text.startswith("Do ⟦hidden: not⟧ pay.\n")


@pytest.mark.parametrize(
    "html, expected",
    [
        ("<s><p>a</p><ul><li>b</ul></s>", "⟦struck out: a⟧\n\n- ⟦struck out: b⟧"),
        ("<p style=visibility:hidden>a <b style=visibility:visible>b", "⟦hidden: a⟧ b"),
        ("<div style=background:navy><p style=color:white>a", "a"),
        ("<style>@media print{p{display:none}}</style><p>a", "⟦hidden on paper: a⟧"),
        ("<style>p::after{content:' (' attr(lang) ')'}</style><p lang=en>a", "a (en)"),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ("<ol type=a start=2><li>x<li value=5>y<ul><li>z</ul></ol>", "b. x\n\ne. y\n\n  - z"),
        (
            "<ol style='list-style:upper-roman inside'><li>a<li hidden>b<li>c",
            "I. a\n\n- ⟦hidden: b⟧\n\nII. c",
        ),
        (
            "<style>ol{counter-reset:n;list-style:none} li::before{counter-increment:n;"
            "content:counters(n,'.') ' '}</style><ol><li>a<ol><li>b</ol><li>c</ol>",
            "1 a\n\n  1.1 b\n\n2 c",
        ),
        ("<input value=5> <input type=checkbox checked>x", "⟦field: 5⟧ ☒ x"),
        ("<select><option>a<option selected>b</select>", "⟦selected: b⟧ ⟦options: a; b⟧"),
        ("<details><summary>a</summary>b</details>", "▸ a\n\nb"),
        ("<ruby>東<rp>(</rp><rt>higashi</rt></ruby>", "東⟦ruby: higashi⟧"),
        ("<math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>", "(a/(b²))"),
        ("<img src=a.png alt=Map title=Big>", "⟦picture: Map (a.png)⟧ ⟦tip: Big⟧"),
        ("<a href=#fees>a</a>, <a href=mailto:b@c.org>b@c.org</a>", "a (#fees), b@c.org"),
        ("<base href=http://x.org/a/><a href=b>c</a>", "c (http://x.org/a/b)"),
        ("H<sub>2</sub>O, 2<b style=vertical-align:super>n</b>", "H₂O, 2^(n)"),
        ("<pre>a\n  <s>b\n  c</s></pre>", "```\na\n  ⟦struck out: b⟧\n  ⟦struck out: c⟧\n```"),
        ("<pre><div>a</div><div>  b</div></pre>", "```\na\n  b\n```"),
        ("<?xml version='1.0'?><html><title/><p><![CDATA[a < b]]></p></html>", "a < b"),
        ("<p>a</p></body></html>b", "a\n\nb"),
        (
            "<table><tr><td colspan=2 rowspan=2>a<td>b<tr><td>c<tr><td>d</table>",
            "| a | ⇠ | b |\n|---|---|---|\n| ⇡ | ⇡ | c |\n| d |  |  |",
        ),
        (
            "<table><tr><td>a<td>b</table><table><tr><td>c<td>d</table>",
            "| a | b |\n|---|---|\n\n| c | d |\n|---|---|",
        ),
        ("<table><tr><th><pre>a\n  b</pre></table>", "| a ↵ ··b |\n|---|"),
        ("<table><tr><td><h1>a</h1><p>b<td>c</table>", "# a\n\nb\n\nc"),
    ],
)
def test_html(read, html, expected):
    assert read(html).text == expected + "\n"


@pytest.mark.parametrize(
    "markdown, expected",
    [
        ("See ![](a.png) and [terms](#old).", "See ⟦picture: (a.png)⟧ and terms (#old)."),
        ("~~The fee is waived.~~", "⟦struck out: The fee is waived.⟧"),
        ("- [x] a\n- [ ] b", "- ☒ a\n- ☐ b"),
        ("> a\n>> b", "│ a\n\n  │ │ b"),
        ("[^x]: One.\n[^y]: Two.\n\na[^y] b[^x]", "a¹ b²\n\n1. Two.\n\n2. One."),
        ("a\n\n[^x]: Unused.", "a\n\n[x]. Unused."),
        ("---\nfees:\n  a: 1\n---\nb", "```\nfees:\n  a: 1\n```\n\nb"),
        ("$a*b*c$ costs $5 or *about* $6", "$a*b*c$ costs $5 or about $6"),
        ("Put <your name> at <address>, <script>.", "Put <your name> at <address>, <script>."),
    ],
)
def test_markdown(read, markdown, expected):
    assert read(markdown, "a.md").text == expected + "\n"


def test_blocks_know_their_nesting(read):
    markdown = "1. ## Service\n\n   Use it.\n\n   - Now.\n\n     Here.\n\n> Said.[^a]\n\n[^a]: So."
    document = read(markdown, "a.md")
    assert [
        (b.kind, b.level, b.number, document.text[b.start : b.end]) for b in document.blocks
    ] == [
        ("heading", 2, "1.", "## 1. Service"),
        ("paragraph", 2, "", "Use it."),
        ("item", 2, "", "- Now."),
        ("paragraph", 3, "", "Here."),
        ("paragraph", 1, "", "│ Said.¹"),
        ("note", 0, "1.", "1. So."),
    ]


def test_the_cells_of_a_table_in_an_item(read):
    document = read("- a\n\n  | b | c |\n  |---|---|", "a.md")
    assert [document.text[start:end] for start, end in document.blocks[1].cells] == ["b", "c"]


@pytest.mark.parametrize(
    "template",
    [
        "<img src='data:image/png;base64,AAA%s'>",
        "<svg><circle r='%s'/></svg>",
        "<script>document.write(%s)</script>",
        "<p onclick='show(%s)'>a",
        "<price-tag amount=%s></price-tag>",
        "<iframe srcdoc='%s'></iframe>",
        "<style>p:hover::after { content: '%s' }</style>",
    ],
)
def test_what_cannot_be_read_is_fingerprinted(read, template):
    first, second = read(template % 1).text, read(template % 2).text
    assert first != second and UNREAD.sub("", first) == UNREAD.sub("", second)


def test_a_linked_style_sheet(read, tmp_path):
    html = "<link rel=stylesheet href='a.css?v=1'><p class=x>a<p class=d-none>b"
    assert read(html).text == "a\n\n⟦hidden: b⟧\n\nStyle sheets: a.css?v=1\n"
    (tmp_path / "a.css").write_text("@import 'b.css';")
    (tmp_path / "b.css").write_text("@import 'a.css'; .x { display: none }")
    (tmp_path / "git").mkdir()
    (tmp_path / "git/a.html").write_text(html)
    versions = read_versions([tmp_path / "git/a.html", tmp_path / "a.html"])
    assert [own.text for own in versions] == ["⟦hidden: a⟧\n\nb\n"] * 2


def test_layout_fonts_emphasis_and_metadata_are_no_text(read):
    dressed = """<!doctype html><title>T</title><meta name=author content=Me>
        <link rel=stylesheet href=https://fonts.example.org/css><!-- a draft -->
        <style>a:hover { color: red } p { font: 12px serif; margin: 0 }</style>
        <main><div class=wide><p id=a>We <em>sell</em>
        <a href=x style=color:green>it</a>.</p><hr></div></main>"""
    assert read(dressed).text == read("We sell <a href=x>it</a>.").text


@pytest.mark.parametrize(
    "html", ["<div>" * 1500, "<table><tr>" + "<td colspan=1000 rowspan=0>" * 9 + "<tr>" * 999]
)
def test_what_is_too_deep_or_too_wide_is_refused(read, html):
    with pytest.raises(FormatError, match="a.html"):
        read(html)


def test_markdown_that_is_too_deep_is_refused(read):
    with pytest.raises(FormatError, match="nested too deeply"):
        read("> " * 300 + "a", "a.md")


# Each part of a page in forms that all look different. "@" stands for words, "%" for a name.
MARKDOWN_PARTS = [
    ["@", "# @", "## @", "> @", "> > @", "- @", "1. @", "2. @", "~~@~~", "1. ## @", "2. ## @"],
    ["- @\n- @", "- @\n  - @", "- @\n\n  @", "- @\n\n@", "- @\n  > @", "- @\n> @", "> - @\n> - @"],
    ["- [ ] @", "- [x] @", "- @", "> ## @", "## @"],
    ["[@](%)", "[@](#%)", '[@](% "%")', "![@](%)", "![@](data:,%)"],
    ["```\n%\n%\n```", "```\n%\n  %\n```", "```\n% %\n```", "> ```\n> %\n> %\n> ```"],
    ["|%|%|\n|-|-|\n|%||", "|%|%|\n|-|-|\n||%|", "|%|%|\n|-|-|\n\n|%||\n|-|-|"],
    ["@[^n] @\n\n[^n]: @", "@ @[^n]\n\n[^n]: @"],
    ["%<sup>%</sup>", "%<sub>%</sub>", "%%", "% %", "%<span hidden>%</span>"],
]
HTML_PARTS = [
    ["<p>@", "<h2>@</h2>", "<blockquote>@</blockquote>", "<p hidden>@", "<p class=s>@", "<q>@</q>"],
    [f"<ol {own}><li>@<li>@</ol>" for own in ("", "reversed", "start=3", "type=i", "class=s")],
    [
        "<ul><li>@<li>@</ul>",
        "<ul><li>@<ul><li>@</ul></ul>",
        "<ul><li>@</ul>@",
        "<ul><li>@<p>@</ul>",
    ],
    ["<input value=%>", "<input placeholder=%>", "<input type=submit value=%>"],
    [f"<input type={own}>@" for own in ("radio", "radio checked", "checkbox", "checkbox checked")],
    ["<select><option>%<option>%</select>", "<select><option>%<option selected>%</select>"],
    ["<textarea>@</textarea>", "<svg><text>@</text></svg>", "<noscript>@</noscript>"],
    ["<details><summary>@</summary>@</details>", "<details open><summary>@</summary>@</details>"],
    [
        f"<math><{own}><mi>%</mi><mi>%</mi></{own}></math>"
        for own in "mrow mfrac msub mroot".split()
    ],
    ["<ruby>%<rt>%</rt></ruby>", "%%", "<abbr title=%>%</abbr>", "<a href=%><p>%</p></a>"],
    ["<iframe src=%></iframe>", "<video><source src=%></video>", "<object data=%></object>"],
    ["<img srcset=%>", "<audio src=%></audio>", "<p style='background:url(%)'>", "<embed src=%>"],
    ["<script>%</script>", "<form action=%></form>", "<meter value=%></meter>"],
    [
        f"<table><caption>@</caption><tr><th>%<th>%<tr>{own}</table>"
        for own in ("<td>%<td>", "<td><td>%", "<td colspan=2>%", "<td class=s>%")
    ],
]
FORMATS = {
    "a.md": (MARKDOWN_PARTS, "---\ntitle: %\n---\n", "{}\n\n***\n\n"),
    "a.html": (HTML_PARTS, "<style>.s{text-decoration:line-through}</style>", "<div>{}</div>\n"),
}
WORDS = "buyer seller pays owes goods fees within after days notice".split()


def filled(template, seed, changed=None, width=200):
    """`changed` counts the slot that gets another word."""
    slots = iter(range(len(template)))

    def fill(slot):
        number = next(slots)
        words = random.Random(f"{seed} {number}").choices(WORDS, k=6 if slot[0] == "@" else 1)
        words[seed % len(words)] += str(number) + "x" * (number == changed)
        line = template[: slot.start()].rpartition("\n")[2]
        return textwrap.fill(" ".join(words), 200 if re.search("# $", line) else width)

    return re.sub("[@%]", fill, template)


@pytest.mark.parametrize("name", FORMATS)
def test_the_forms_of_a_part_all_differ(read, name):
    parts, head, frame = FORMATS[name]
    for forms in parts:
        texts = {form: read(filled(head + frame.format(form), 0), name).text for form in forms}
        assert not [(a, b) for a, b in combinations(forms, 2) if texts[a] == texts[b]]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", FORMATS)
def test_any_one_change_shows_and_rewrapping_does_not(read, name, seed):
    parts, head, frame = FORMATS[name]
    chance = random.Random(seed)
    parts = chance.sample(parts, len(parts))
    forms = [chance.choice(own) for own in parts]

    def text(forms, **options):
        return read(filled(head + "".join(map(frame.format, forms)), seed, **options), name).text

    original = text(forms)
    assert text(forms, width=12) == original
    for slot in range(len(re.findall("[@%]", head + "".join(forms)))):
        assert text(forms, changed=slot) != original
    for n, own in enumerate(parts):
        other = chance.choice([form for form in own if form != forms[n]])
        assert text([*forms[:n], other, *forms[n + 1 :]]) != original, (forms[n], other)


def test_diff_tells_of_each_form_of_a_part_of_markdown_and_of_no_rewrapping(run, tmp_path):
    (name,) = (own for own in FORMATS if own.endswith(".md"))
    parts, head, frame = FORMATS[name]

    def status(old, new, **options):
        for file, form, given in (("old.md", old, {}), ("new.md", new, options)):
            (tmp_path / file).write_text(filled(head + frame.format(form), 0, **given), "utf-8")
        return run("diff", tmp_path / "old.md", tmp_path / "new.md", "--exit-code").exit_code

    for forms in parts:
        assert status(forms[0], forms[0], width=12) == 0, forms[0]
        assert not [(a, b) for a, b in combinations(forms, 2) if status(a, b) != 1]
