import pytest


@pytest.fixture
def diff(run, tmp_path):
    def diff(old, new, *options, **kwargs):
        (tmp_path / "old").write_bytes(old.replace("\n", "\r\n").encode("utf-16"))
        (tmp_path / "new").write_text(new)
        return run("diff", tmp_path / "old", tmp_path / "new", *options, **kwargs).stdout

    return diff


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
