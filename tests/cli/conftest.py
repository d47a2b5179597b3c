import pytest
from typer.testing import CliRunner

from spacy_phrasealign.cli import app
from spacy_phrasealign.cli.choice import Choice


@pytest.fixture
def run(monkeypatch, aligner):
    """Runs the command in this process, with the default aligner loaded only once."""
    load = Choice.load

    def load_once(own, checker=None):
        return aligner if (own, checker) == (Choice(), None) else load(own, checker)

    monkeypatch.setattr(Choice, "load", load_once)
    return lambda *args, **kwargs: CliRunner().invoke(app, list(map(str, args)), **kwargs)
