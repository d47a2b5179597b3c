import json
import subprocess
import sys

from helpers import COMMAND, ROOT, SOURCE, TARGET

from spacy_phrasealign.corpora.formats import read_pairs

SAMPLE = ROOT / "assets" / "sample-train.txt"


def test_the_installed_command():
    result = subprocess.run([COMMAND, "text", SOURCE, TARGET], capture_output=True, text=True)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert any(
        x.endswith("paraphrase antivirus vaccines vaccines against the virus") for x in lines
    )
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
