import errno
import os
from pathlib import Path

import pytest

from spacy_phrasealign.errors import FormatError, OutputError
from spacy_phrasealign.files import check_writable, read_text, replacing

TEXT = "The café shut. It’s gone, and so is our €5.\nZoë left.\n"


@pytest.mark.parametrize(
    "encoding", "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252".split()
)
def test_an_encoding_is_found_and_a_guess_is_told(tmp_path, caplog, encoding):
    (tmp_path / "in").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "in") == TEXT
    assert ("--encoding" in caplog.text) == (encoding in ("utf-16-le", "utf-16-be", "cp1252"))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "é",
        "(NN γH2AX) (VBZ localizes)",
        "10⁶ µg",
        "\x0cA new page.\x07",
        "\x1b[31m red \x1b[0m",
        "ÀÉÎÕÜ ÿÿÿ",
        "This is the end of the page.\n" * 99 + "\x0c",
    ],
)
def test_utf_8_is_never_taken_for_something_else(tmp_path, caplog, text):
    (tmp_path / "in").write_bytes(text.encode())
    assert read_text(tmp_path / "in") == text and not caplog.text


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("after", [b"", b" ", b" left.\n", TEXT.encode()])
@pytest.mark.parametrize("before", [TEXT, "Plain.\nA café.\n"])
@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_stray_byte_is_refused_with_its_line(tmp_path, newline, before, after, encoding):
    (tmp_path / "in").write_bytes(before.replace("\n", newline).encode() + b"Zo\xeb" + after)
    with pytest.raises(FormatError, match="Line 3 of .* byte 0xeb.*--encoding"):
        read_text(tmp_path / "in", encoding)


@pytest.mark.parametrize("text", ["café", "5 €", "Der „Fuß“ ist größer.", "“CAFÉ” is a café."])
def test_windows_1252_is_read_though_some_of_it_passes_for_utf_8(tmp_path, text):
    (tmp_path / "in").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "in") == text


def test_a_picture_is_no_text(tmp_path):
    (tmp_path / "in").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    with pytest.raises(FormatError, match="not text"):
        read_text(tmp_path / "in")


def test_a_named_encoding(tmp_path):
    (tmp_path / "in").write_bytes(TEXT.encode("mac-roman"))
    assert read_text(tmp_path / "in", "mac-roman") == TEXT
    with pytest.raises(FormatError, match="unknown encoding"):
        read_text(tmp_path / "in", "mac-romance")


def test_an_output_is_replaced_only_when_whole(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(OutputError, match="out: No space"), replacing(path) as new:
        new.write_text("ne")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="Windows has neither")
def test_replacing_keeps_a_link_and_permissions(tmp_path):
    (path := tmp_path / "out").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    with replacing(link) as new:
        new.write_text("new")
    assert link.is_symlink() and path.read_text() == "new" and path.stat().st_mode & 0o777 == 0o600


def test_a_file_on_standard_input_is_not_replaced(tmp_path, monkeypatch):
    (path := tmp_path / "in.tsv").write_text("a\tb\n")
    with path.open() as file, pytest.raises(OutputError, match="the input too"):
        monkeypatch.setattr("sys.stdin", file)
        check_writable(path, True, [Path("-")], "--force")
