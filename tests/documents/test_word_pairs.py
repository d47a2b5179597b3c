"""Word files that a reader sees differently never have the same text, and others always do."""

import csv
import random
import shutil
import subprocess
from collections import defaultdict

import pytest
from documents import word_files as files
from documents.word_files import cell, drawing, entry, field, paragraph, run, shape, structure
from helpers import CORPORA

from spacy_phrasealign.formats.documents.reader import read_versions

CORPUS = CORPORA / "docx"
WORDS = "buyer seller pays owes never always thirty sixty goods rent".split()
LOOKS = ["", "<w:strike/>", "<w:vanish/>", '<w:vertAlign w:val="superscript"/>']
EMPHASIS = ["", "<w:b/>", "<w:i/>", '<w:sz w:val="30"/>', '<w:rFonts w:ascii="Arial"/>']

needs_shared = pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus is not in ../shared")


class Contract:
    """A file with something in every part. One seed sets its content and another its layout."""

    def __init__(self, seed, layout=0, changed=None):
        self.places = []
        self._seed, self._changed = seed, changed
        self._layout = random.Random(layout)

    def pick(self, place, options=WORDS):
        self.places.append(place)
        usual, other = random.Random(f"{self._seed} {place}").sample(list(options), 2)
        return other if place == self._changed else usual

    def words(self, place, look=""):
        """In two runs, split and emphasised by chance."""
        text = f"the {self.pick(place)} "
        cut = self._layout.randrange(len(text))
        halves = filter(None, (text[:cut], text[cut:]))
        return "".join(run(own, self._layout.choice(EMPHASIS) + look) for own in halves)

    def common(self):
        """The body and the parts of what LibreOffice, too, can hold."""
        pick, words, size = self.pick, self.words, self._layout.randrange(500_000, 900_000)
        remarked = [words("first words"), words("last words")]
        anchor = pick("anchor", (0, 1))
        remarked[anchor] = files.comment_on(remarked[anchor])
        entries = "".join(f'<w:listEntry w:val="{own}"/>' for own in WORDS)
        choice = f'<w:ddList><w:result w:val="{pick("choice", range(9))}"/>{entries}</w:ddList>'
        box = f'<w:checkBox><w:checked w:val="{pick("box", "01")}"/></w:checkBox>'
        wide, narrow = cell("wide", '<w:gridSpan w:val="2"/>'), cell(paragraph(words("cell")))
        fraction = structure("f", num=pick("numerator", "abc"), den="2")
        power = structure("sSup", e="x", sup=pick("power", "234"))
        guide = f"<w:rt>{run(pick('guide'))}</w:rt><w:rubyBase>{run(pick('ruby'))}</w:rubyBase>"
        paragraphs = [
            [*remarked, files.note_mark("footnote"), " and", files.note_mark("endnote")],
            ["It is ", words("formatted", pick("look", LOOKS)), "so."],
            [f'<w:hyperlink r:id="site">{words("link")}</w:hyperlink>'],
            [field("FORMDROPDOWN", None, choice), " ", field("FORMCHECKBOX", None, box)],
            [files.control("<w:text/>", pick("control"))],
            [run(pick("symbol", "abm"), '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>')],
            ["So ", files.equation(*pick("order", [(fraction, power), (power, fraction)]))],
            [f"<w:r><w:ruby><w:rubyPr/>{guide}</w:ruby></w:r>"],
            [files.picture(crop=pick("crop", ["", 'l="25000"', 't="50000"']), size=size)],
            [drawing("wps", shape("rect", words("text box"), size=size), size)],
            [drawing("wps", shape(pick("shape", ["leftArrow", "rightArrow"]), size=size), size)],
        ]
        body = "".join(paragraph(*own) for own in paragraphs)
        body += files.table(["a", "b", "c"], pick("merge", [(wide, narrow), (narrow, wide)]))
        page = field("PAGE", str(self._layout.randrange(1, 99)))
        return body + paragraph("End"), {
            "footnotes": entry("footnote", words("footnote")),
            "endnotes": entry("endnote", words("endnote")),
            "comments": entry("comment", words("comment")),
            "header1": paragraph(words("header"), files.watermark(pick("watermark"))),
            "footer1": paragraph(words("footer"), "Page ", page),
            "site": ("hyperlink", f"https://a.example/{pick('address')}", None),
            "image": files.image(pick("picture", range(256))),
        }

    def embedded(self):
        pick, year = self.pick, self._layout.randrange(2000, 2030)
        unknown = f'<x:note about="{pick("attribute")}">{pick("unknown")}</x:note>'
        body = paragraph(files.CHART, files.OBJECT, files.DIAGRAM, unknown)
        return body + '<w:altChunk r:id="chunk"/>', {
            "chart": files.chart(pick("chart", range(99)), axis=year),
            "workbook": files.workbook(pick("workbook", range(99)), year),
            "diagram": files.diagram((pick("diagram"), 0), ("staff", pick("parent", (0, 1)))),
            "chunk": ("aFChunk", "chunk.html", f"<p>{pick('chunk')}"),
        }

    def save(self, path, with_embedded=True):
        body, parts = self.common()
        more, others = self.embedded() if with_embedded else ("", {})
        ending = files.section(header1="default", footer1="default")
        path.write_bytes(files.word(body + more + ending, **parts, **others))
        return path


def text(path):
    return read_versions([path])[0].text


@pytest.mark.parametrize("seed", range(8))
def test_any_one_change_changes_the_text(tmp_path, seed):
    original = Contract(seed)
    places = defaultdict(list, {text(original.save(tmp_path / "a.docx")): ["nothing"]})
    for place in original.places:
        places[text(Contract(seed, changed=place).save(tmp_path / "a.docx"))].append(place)
    assert [alike for alike in places.values() if len(alike) > 1] == []


def test_diff_tells_of_any_one_change_and_of_no_layout(request, tmp_path):
    command = request.getfixturevalue("run")  # here that is also a run of text
    old = (original := Contract(0)).save(tmp_path / "old.docx")
    for place in [None, *original.places]:
        new = Contract(0, layout=1, changed=place).save(tmp_path / "new.docx")
        assert command("diff", old, new, "--exit-code").exit_code == (place is not None), place


@pytest.mark.parametrize("seed", range(8))
def test_layout_and_emphasis_do_not(tmp_path, seed):
    assert len({text(Contract(seed, layout).save(tmp_path / "a.docx")) for layout in range(5)}) == 1


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_saving_again_with_libreoffice_does_not(tmp_path):
    paths = [Contract(n, n).save(tmp_path / f"{n}.docx", with_embedded=False) for n in range(6)]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    options = "--headless", "--convert-to", "docx:MS Word 2007 XML", "--outdir", tmp_path / "again"
    subprocess.run(["soffice", profile, *options, *paths], check=True, timeout=300)
    for path in paths:
        assert text(tmp_path / "again" / path.name) == text(path)


@needs_shared
def test_every_pair_of_the_corpus_differs():
    _, *pairs = csv.reader((CORPUS / "pairs.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    assert pairs and [(a, b) for a, b in pairs if text(CORPUS / a) == text(CORPUS / b)] == []


@needs_shared
def test_tracked_changes_read_as_their_accepted_form():
    accepted = sorted(CORPUS.glob("RP*-Accepted.docx"))
    assert accepted
    for path in accepted:
        assert text(CORPUS / path.name.replace("-Accepted", "")) == text(path), path.name
