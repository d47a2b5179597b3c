import errno
import json
import logging
import os
import re
import subprocess
import sys
import warnings

import pytest
from helpers import COMMAND, ROOT, SOURCE, TARGET

from spacy_phrasealign.cli import main
from spacy_phrasealign.corpora.formats import read_pairs

SAMPLE = ROOT / "assets" / "sample-train.txt"


def test_the_installed_command():
    result = subprocess.run([COMMAND, "text", SOURCE, TARGET], capture_output=True, text=True)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert any(x.endswith("unsure antivirus vaccines vaccines against the virus") for x in lines)
    assert any(x.endswith("paraphrase developed created") for x in lines)
    assert result.stderr == "" and "\x1b" not in result.stdout


def test_help_imports_neither_spacy_nor_torch():
    script = "import sys, spacy_phrasealign.cli; print({'spacy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_an_error_is_one_line_and_a_failure():
    result = subprocess.run([COMMAND, "evaluate", "absent.tsv"], capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.startswith("Error: Cannot read absent.tsv")


def test_colour_on_a_terminal_and_text_stays_text(run):
    texts = "We [red]bought \x1b[2J a car.", "We [red]purchased \x1b[2J a car."
    output = run("text", *texts, env={"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "200"}).output
    assert "\x1b[32m" in output and "\x1b[2J" not in output
    assert "[red]bought \\x1b[2J" in output


def test_json(run):
    assert json.loads(run("text", SOURCE, TARGET, "--json").output)["target"] == TARGET


def test_evaluate_ours_and_anothers_links(run, tmp_path):
    gold = "\n".join(" ".join(f"{i}-{j}" for i, j in pair.links) for pair in read_pairs(SAMPLE))
    (tmp_path / "links").write_text(gold + "\n")
    scores = []
    for extra in ([], ["--predictions", tmp_path / "links"]):
        assert (
            "word_f"
            in run("evaluate", SAMPLE, "--output", tmp_path / "out", "--force", *extra).output
        )
        scores.append(json.loads((tmp_path / "out").read_text())["scores"])
    ours, perfect = scores
    assert 0.8 < ours["word_f"]["low"] < ours["word_f"]["value"] < ours["word_f"]["high"]
    assert perfect["word_f"]["value"] == perfect["phrase_f"]["value"] == 1


def test_convert_overwrites_only_when_asked(run, tmp_path):
    output = tmp_path / "dev.spacy"
    codes = [run("convert", SAMPLE, output, *force).exit_code for force in ([], [], ["--force"])]
    assert codes == [0, 1, 0] and read_pairs(output) == read_pairs(SAMPLE)


@pytest.mark.parametrize("command", [["convert", SAMPLE], ["evaluate", SAMPLE, "--output"]])
def test_a_failed_write_leaves_the_old_output(run, tmp_path, monkeypatch, command):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (output := tmp_path / "out.spacy").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space" in str(run(*command, output, "--force").exception)
    assert output.read_text() == "old" and list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize("space", "\xa0\u202f\u2009\u3000\x85")
def test_an_odd_space_within_a_token_shifts_no_link(run, tmp_path, space):
    (tmp_path / "gold").write_text(f"10{space}000 cars ||| many cars ||| 0-0 1-1\n", "utf-8")
    run("convert", tmp_path / "gold", tmp_path / "out.spacy")
    assert read_pairs(tmp_path / "out.spacy")[0].source.words == [f"10{space}000", "cars"]


def test_links_that_count_from_1(run, tmp_path, caplog):
    gold, output = tmp_path / "gold", tmp_path / "out.spacy"
    gold.write_text("We won . ||| We triumphed . ||| 1-1 2?2 3-3\n")
    assert "--one-based" in str(run("convert", gold, output).exception)
    run("convert", gold, output, "--one-based")
    assert read_pairs(output)[0].links == {(0, 0): "sure", (1, 1): "possible", (2, 2): "sure"}
    (tmp_path / "theirs").write_text("1-1 2-2\n")
    evaluate = "evaluate", output, "--predictions", tmp_path / "theirs"
    assert re.search(r"word_p +100", run(*evaluate, "--one-based-predictions").output)
    assert not caplog.text
    run(*evaluate)  # no link points past the end, so only their lack of a 0 tells
    assert "give --one-based-predictions" in caplog.text


def test_convert_takes_an_encoding(run, tmp_path):
    (tmp_path / "gold").write_bytes("A café ||| A bar ||| 0-0 1-1\n".encode("mac-roman"))
    run("convert", tmp_path / "gold", tmp_path / "out.spacy", "--encoding", "mac-roman")
    assert read_pairs(tmp_path / "out.spacy")[0].source.words == ["A", "café"]


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
@pytest.mark.parametrize(
    "command",
    [
        "file IN -o OUT.jsonl",
        "mine IN -o OUT.tsv",
        "convert IN OUT.spacy",
        "file OUT",
        "file IN -o IN.tsv --resume",
    ],
)
def test_a_files_name_never_acts_on_the_terminal(run, tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    content = "The café is shut . ||| The bar is shut . ||| 1-1\n" * 2 + "bad\n" * (
        "convert" not in command
    )
    for name in ("in\x1b[2J", "in\x1b[2J.tsv"):
        (tmp_path / name).write_bytes(content.encode("cp1252"))
    words = command.replace("IN", "in\x1b[2J").replace("OUT", "out\x1b]0;title\x07").split()
    monkeypatch.setattr(sys, "argv", ["phrasealign", *words])
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
    monkeypatch.setattr(logging.getLogger("spacy_phrasealign"), "handlers", [])
    with pytest.raises(SystemExit):
        main()
    printed = "".join(capsys.readouterr())
    assert "\\x1b" in printed and not {"\x1b", "\x07"} & set(printed)
