import json

import pytest
from helpers import ROOT
from spacy.vocab import Vocab

from spacy_phrasealign import Alignment

SOURCE, SUMMARY = ROOT / "assets" / "report.txt", ROOT / "assets" / "summary.txt"


@pytest.fixture
def verify(run, check, tmp_path):
    def verify(source, text, *options):
        for name, content in (("source.md", source), ("text.txt", text)):
            (tmp_path / name).write_text(content, "utf-8")
        return run("verify", tmp_path / "source.md", tmp_path / "text.txt", *options)

    return verify


def test_the_example_of_the_docs(run, check):
    result = run("verify", SOURCE, SUMMARY, "--exit-code")
    assert result.exit_code == 1 and "does not back 1 of 3 sentences" in result.stderr
    (failing,) = [line for line in result.stdout.splitlines() if "not backed" in line]
    assert "lottery" in failing.partition("[[")[2].partition("]]")[0]
    assert "no claim" in result.stdout and "line 3" in result.stdout
    assert "petition" not in result.stdout  # what the summary leaves out is not listed


def test_json_and_a_status_of_0(verify):
    result = verify("It rained. **Ann** won the race.", "Ann won.", "--json", "--exit-code")
    record = json.loads(result.stdout)
    (claim,) = record["verdict"]["claims"]
    assert Alignment.from_json(record, Vocab()).verdict.supported == claim["supported"]
    assert result.exit_code == 0 and claim["supported"] > 0.5 and not claim["unsupported"]
    assert [own["text"] for own in claim["evidence"]] == ["Ann won the race."]


def test_a_comparison_reads_no_claims(run, aligner, check, monkeypatch, tmp_path):
    monkeypatch.setattr(aligner.checker, "reader", None)
    page = "--html", tmp_path / "page.html"
    for args in (("diff", SOURCE, SUMMARY, *page), ("text", "Ann won.", "Ann lost.")):
        assert run(*args, "--check").exit_code == 0


def test_the_summary_of_a_table_is_prose(run, check, tmp_path):
    table, text = tmp_path / "plans.csv", tmp_path / "text.txt"
    table.write_text("Plan,Seats\nBasic,5\nPro,20\n", "utf-8")
    text.write_text("Basic has 5 seats, and Pro has 20.", "utf-8")
    assert json.loads(run("verify", table, text, "--json").stdout)["target"] == text.read_text()


def test_trouble_exits_with_2(run, tmp_path):
    assert run("verify", SOURCE, tmp_path / "missing.txt", "--exit-code").exit_code == 2


def test_text_stays_text(verify):
    result = verify("It rained.", "[red]Bob\x1b[2J fled to Peru.")
    assert result.exit_code == 0 and "\x1b" not in result.stdout and "red]" in result.stdout


def test_the_page_takes_the_place_of_the_list(verify, tmp_path):
    result = verify("Ann won the race.", "Ann won.", "--html", tmp_path / "page.html")
    assert not result.stdout and "data-source" in (tmp_path / "page.html").read_text("utf-8")


def test_an_empty_text_does_not_pass(verify):
    assert verify("It rained.", "\n", "--exit-code").exit_code == 2
