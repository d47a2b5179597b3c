import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

FILES = ROOT / "tests" / "documents" / "files"
CASES = Path(__file__).parent / "cases"  # model-labelled
NEWS = ROOT / "assets" / "old.txt", ROOT / "assets" / "new.txt"


@pytest.fixture
def files(tmp_path):
    def files(old, new):
        (tmp_path / "old").write_bytes(old.replace("\n", "\r\n").encode("utf-16"))
        (tmp_path / "new").write_text(new, "utf-8")
        return tmp_path / "old", tmp_path / "new"

    return files


@pytest.fixture
def diff(run, files):
    return lambda old, new, *options, **kw: run("diff", *files(old, new), *options, **kw).stdout


def test_each_kind_of_change_has_its_mark(diff):
    old = "On Monday the firm bought 5 old trucks.\n\nIt paid in cash.\n"
    new = "The firm purchased 7 trucks on Monday.\n\nIt paid in cash yesterday.\n"
    assert diff(old, new) == (
        "[>1 On Monday>] The firm [~bought -> purchased~] [!5 -> 7!] [-old-] trucks "
        "{<1 on Monday<}.\n\nIt paid in cash {+yesterday+}.\n"
    )


@pytest.mark.parametrize(
    "old, new, expected",
    [
        ("", "", ""),
        ("Gone.", "", "[-Gone.-]"),
        ("", "New.", "{+New.+}"),
        ("To us.", "To US.", "To [~us -> US~]."),
    ],
)
def test_empty_and_equal_files(diff, old, new, expected):
    assert diff(old, new) == expected + "\n"


def test_escapes_in_the_text_do_not_reach_the_terminal(diff):
    text = "We {} a [bold] \x1b]0;x\x07 \x1b[2J \x9b2J car."
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm"}
    output = diff(text.format("bought"), text.format("purchased"), env=terminal)
    assert "\x1b[33m" in output or "\x1b[1;35m" in output
    assert not any(code in output for code in ("\x1b]", "\x1b[2J", "\x07", "\x9b"))
    assert "\\x1b[2J" in output and "[bold]" in output


def test_html(diff, tmp_path):
    assert diff("We bought it.", "We purchased it.", "--html", tmp_path / "page.html") == ""
    assert "<title>old → new</title>" in (tmp_path / "page.html").read_text()


def test_a_failed_write_leaves_the_old_page(run, tmp_path, monkeypatch):
    def full_disk(path, *_):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "page.html").write_text("before")
    monkeypatch.setattr(Path, "write_text", full_disk)
    for command in (("text", "a", "b"), ("diff", *NEWS)):
        assert run(*command, "--html", tmp_path / "page.html", "--force").exit_code == 1
        assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


def test_a_contract_has_the_same_changes_in_every_format(run, tmp_path):
    for name in ("old", "new"):
        text = (FILES / f"{name}.md").read_text("utf-8").replace("<sup>6</sup>", "⁶")
        (tmp_path / name).write_text(f"{text}\nHeader: Supply Agreement, {name} draft\n", "utf-8")
    plain = run("diff", tmp_path / "old", tmp_path / "new", "--context", 0).stdout
    assert "{+- Shop means" in plain and "tell -> inform" in plain and "Liability" not in plain
    for suffix in ("docx", "pdf"):
        result = run("diff", FILES / f"old.{suffix}", FILES / f"new.{suffix}", "--context", 0)
        assert result.stdout == plain and result.exit_code == 0


@pytest.mark.parametrize(
    "new, status, count",
    [
        ("We bought\nit for us.", 0, "No changes."),
        ("We purchased it for us.", 1, "1 change: 1 reworded."),
        ("We  bought it for us.", 1, "1 change: 1 in form."),
    ],
)
def test_the_exit_code_and_the_count(run, files, new, status, count):
    paths = files("We bought it for us.", new)
    result = run("diff", *paths, "--exit-code")
    assert (result.exit_code, result.stderr) == (status, count + "\n")
    assert run("diff", *paths).exit_code == 0


def test_trouble_is_2_with_exit_code_and_a_name_is_only_text(run, tmp_path):
    result = run("diff", tmp_path / "a\x1b[2J\nb", NEWS[1], "--exit-code")
    assert result.exit_code == 2 and result.stderr.count("\n") == 1 and "\x1b" not in result.stderr
    (tmp_path / "c\x1b[2J.docx").write_bytes((FILES / "clauses.docx").read_bytes())
    result = run("diff", *[tmp_path / "c\x1b[2J.docx"] * 2)
    assert "c\\x1b[2J.docx has tracked changes" in result.stderr


def test_json_is_the_record_that_file_writes(run, files, tmp_path):
    texts = "We bought 5 cars.", "We purchased 7 cars."
    (tmp_path / "pairs.tsv").write_text("\t".join(texts))
    assert run("file", tmp_path / "pairs.tsv", "-o", tmp_path / "out.jsonl").exit_code == 0
    record = json.loads(run("diff", *files(*texts), "--json").stdout)
    assert record == json.loads((tmp_path / "out.jsonl").read_text())


def test_encoding(run, tmp_path):
    (tmp_path / "a").write_bytes("A café.".encode("mac-roman"))
    assert run("diff", *[tmp_path / "a"] * 2, "--encoding", "mac-roman").stdout == "A café.\n"


def test_check_leads_with_the_changes_and_decides_the_exit_code(run, files):
    old = "Terms\n\nThe carrier shall deliver within thirty days."
    result = run("diff", *files(old, old.replace("shall", "may")), "--check", "--exit-code")
    headline, *_, place, change, last = result.stdout.splitlines()
    assert headline.startswith("The meaning changed in 1 place. (same meaning 0.")
    assert place.startswith("Terms (line 3): modality (0.")
    assert change.strip() == "modality: shall -> may"
    assert "[!shall -> may!]" in last and result.exit_code == 1
    result = run("diff", *files(old, old.replace("thirty", "30")), "--check", "--exit-code")
    assert result.stderr == "1 change: 1 reworded. No change of meaning was found.\n"
    assert result.exit_code == 0


def test_text_check(run):
    texts = "Take 5 mg a day.", "Take 7 mg a day."
    assert run("text", *texts, "--check").stdout.splitlines()[1].split()[1] == "number"
    verdict = json.loads(run("text", *texts, "--check", "--json").stdout)["verdict"]
    assert [change["kind"] for change in verdict["changes"]] == ["number"]


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda case: case.name)
def test_files_that_a_reader_tells_apart(request, run, monkeypatch, case):
    expected = json.loads((case / "expected.json").read_text("utf-8"))
    for option, fixture in (("--check", "check"), ("--source-lang", "multilingual")):
        if option in expected["command"]:
            request.getfixturevalue(fixture)  # skips without its model
    monkeypatch.chdir(case)
    result = run(*expected["command"])
    assert result.exit_code == expected["exit"], expected["why"]
    assert [own for own in expected["must_show"] if own not in result.stdout] == []
    assert [own for own in expected["must_not_show"] if own in result.output] == []


def test_a_reader_that_stops_early_leaves_the_exit_code(files):
    command = [sys.executable, "-m", "spacy_phrasealign", "diff", *files("Same.", "Same.")]
    with subprocess.Popen([*command, "--exit-code"], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0


def test_a_long_rule_is_one_token(run, files):
    rule = "=" * 5000
    result = run("diff", *files(f"Title\n{rule}", f"Title\n{rule}="), "--json", "--preset", "fast")
    assert len(json.loads(result.stdout)["source_tokens"]) == 3


@pytest.mark.filterwarnings("ignore::spacy_phrasealign.errors.NotEnglishWarning")
def test_rewrapped_japanese_is_no_change_even_if_no_language_is_named(run, tmp_path):
    text = "会議は来週の月曜日に東京で開かれます。資料は前日までに送ります。"
    for name, cut in (("old", 9), ("new", 25)):
        (tmp_path / name).write_text(text[:cut] + "\n" + text[cut:], "utf-8")
    assert run("diff", tmp_path / "old", tmp_path / "new", "--exit-code").exit_code == 0
