import pytest

from spacy_phrasealign.errors import FormatError
from spacy_phrasealign.formats.pairs.reader import PairFile

PO = r"""# A comment
msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

#, fuzzy
#~| msgid "Older"
#~ msgid "Old"
#~ msgstr "Alt"

#: app.py:3
msgctxt "menu"
msgid "Open \"%s\""
msgstr ""
"„%s“ "
"öffnen"

#, fuzzy
msgid "%d file"
msgid_plural "%d files"
msgstr[0] "Eine Datei"
msgstr[1] "%d Dateien"

msgid "Later"
msgstr ""
"""
ROWS = [
    ('menu|Open "%s"', 'Open "%s"', "„%s“ öffnen", ""),
    ("%d file[0]", "one file", "Eine Datei", "fuzzy"),
    ("%d file[1]", "%d files", "%d Dateien", "fuzzy"),
]
XLIFF_1 = """<?xml version="1.0"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en-US" target-language="de-DE" original="app"><body><group>
<trans-unit id="save"><source>Press <g id="1" ctype="bold">Save</g><x id="2"/></source>
<target><mrk mtype="seg"><g id="1">Sichern</g> &amp; los<x id="2"/></mrk></target>
<alt-trans><target>Anders</target></alt-trans></trans-unit>
<trans-unit id="logo" translate="no"><source>ACME</source><target>ACME</target></trans-unit>
</group></body></file></xliff>"""
XLIFF_2 = """<xliff version="2.0" srcLang="en" trgLang="fr"><file id="f"><unit id="u">
<segment><source>One.</source><target>Un.</target></segment>
<segment id="b"><source><pc id="1">Two</pc></source><target><pc id="1">Deux</pc></target></segment>
</unit></file></xliff>"""


@pytest.fixture
def opened(tmp_path):
    def opened(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return PairFile(tmp_path / name)

    return opened


def rows(file):
    return [(row.columns["id"], row.source, row.target, row.columns["state"]) for row in file]


@pytest.mark.parametrize(
    "name, text, encoding",
    [
        ("de.po", PO, "utf-8"),
        ("de.txt", PO.replace("\n", "\r\n"), "utf-8-sig"),
        ("de.po", PO, "utf-16"),
        ("de.po", PO.replace("UTF-8", "CP1250"), "cp1250"),
    ],
)
def test_po_has_a_row_for_each_form(opened, caplog, name, text, encoding):
    file = opened(name, text, encoding)
    assert (rows(file), file.languages) == (ROWS, ("", "de"))
    assert "left out 1 without a translation (line 26)" in caplog.text


def test_only_a_count_may_be_spelt_out(opened):
    (_, one, _) = rows(opened("de.po", PO.replace("%d", "%(user)s")))
    assert one[1] == "%(user)s file"


def test_xliff_has_its_inline_elements_as_tags(opened, caplog):
    file = opened("a.xlf", XLIFF_1)
    texts = 'Press <g id="1">Save</g><x id="2"/>', '<g id="1">Sichern</g> & los<x id="2"/>'
    assert (rows(file), file.languages) == ([("save", *texts, "")], ("en-us", "de-de"))
    assert "not to be translated (line 7)" in caplog.text
    assert [own[0] for own in rows(opened("a.xml", XLIFF_2))] == ["u/1", "u/b"]


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("a.po", PO.replace('öffnen"', "öffnen"), "line 18: .*msgfmt"),
        ("a.pot", 'msgid "Save"\nmsgstr ""', "holds no translation"),
        ("a.xlf", XLIFF_1.replace("&amp;", "&"), "line 5: it is not well-formed"),
        ("a.xlf", f'<!DOCTYPE xliff [<!ENTITY a "b">]>{XLIFF_2}', "the entity 'a'"),
        ("a.xlf", "<html/>", "not XLIFF"),
    ],
)
def test_a_broken_catalog_is_refused_with_its_line(opened, name, text, message):
    with pytest.raises(FormatError, match=message):
        opened(name, text)
