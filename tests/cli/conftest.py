import pytest
from typer.testing import CliRunner

from spacy_phrasealign.cli import app
from spacy_phrasealign.cli.choice import Choice


@pytest.fixture
def run(monkeypatch, aligner):
    """Runs the command in this process, with the default aligner loaded only once."""
    load = Choice.load
    monkeypatch.setattr(Choice, "load", lambda own: aligner if own == Choice() else load(own))
    return lambda *args, **kwargs: CliRunner().invoke(app, list(map(str, args)), **kwargs)
