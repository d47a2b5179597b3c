import hashlib
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import srsly
from helpers import CORPORA, ROOT, needs_corpora
from weasel.util import load_project_config

from scripts.assets import Asset, fetch_assets, listed_assets, verify_assets
from spacy_phrasealign.errors import FormatError


def test_missing_and_damaged_files_fail_until_they_are_fetched(tmp_path):
    (tmp_path / "origin").write_text("right")
    assets = [Asset("a/b", hashlib.md5(b"right").hexdigest(), (tmp_path / "origin").as_uri())]
    with pytest.raises(FormatError, match="a/b: missing"):
        verify_assets(assets, tmp_path)
    fetch_assets(assets, tmp_path)
    verify_assets(assets, tmp_path)
    (tmp_path / "a" / "b").write_text("wrong")
    with pytest.raises(FormatError, match="checksum is"):
        verify_assets(assets, tmp_path)


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\ncut",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nff\r\ncut",
        b"HTTP/1.1 403 Forbidden\r\n\r\n",
        b"not HTTP\r\n",
        b"",
    ],
    ids=["cut", "cut in a chunk", "refused", "garbled", "hung up"],
)
def test_a_failed_download_names_the_remedy_and_writes_nothing(answer, monkeypatch, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(answer)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(FormatError, match="(?s)Cannot download.*save it as"):
            fetch_assets([Asset("a", "0", f"http://127.0.0.1:{server.server_port}/a")], tmp_path)
    assert not list(tmp_path.iterdir())


@needs_corpora
@pytest.mark.parametrize("listing", ["project.yml", "assets/treebanks.tsv", "assets/revisions.tsv"])
def test_the_listed_checksums_are_those_of_the_corpora(listing):
    assets = listed_assets(ROOT / listing)
    assert len(assets) > 30
    verify_assets(assets, CORPORA)


def test_filling_in_the_variables_keeps_every_command_apart():
    written = srsly.read_yaml(ROOT / "project.yml")["commands"]
    filled = load_project_config(ROOT)["commands"]
    assert [len(c["script"]) for c in filled] == [len(c["script"]) for c in written]
    assert not [line for c in filled for line in c["script"] if line.count("python ") > 1]
