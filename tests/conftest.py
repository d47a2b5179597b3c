import pytest
import spacy
from helpers import pipeline
from typer.testing import CliRunner

from spacy_phrasealign.cli import app
from spacy_phrasealign.cli.choice import Choice
from spacy_phrasealign.errors import ModelError


@pytest.fixture(scope="session")
def nlp():
    """The default pipeline: the real BERT and the bundled weights."""
    return pipeline()[0]


@pytest.fixture(scope="session")
def aligner(nlp):
    return nlp.get_pipe("phrase_aligner")


@pytest.fixture(scope="session", params=["phrase", "joint"])
def either(request, aligner):
    """Each of the two aligners."""
    if request.param == "phrase":
        return aligner
    return spacy.blank("en").add_pipe("joint_aligner", config={"arcs": False})


@pytest.fixture(scope="session")
def pooled():
    return pipeline(preset="pooled")[1]


@pytest.fixture(scope="session")
def check(aligner):
    """The verdict of the real checker, with the default preset."""
    try:
        aligner.checker.model()
    except ModelError as error:
        pytest.skip(f"the checker cannot be downloaded: {error}")
    return lambda source, target: aligner.align(source, target, check=True)


@pytest.fixture(scope="session")
def multilingual():
    """The real LaBSE and the bundled weights."""
    aligner = pipeline(preset="multilingual")[1]
    try:
        aligner.align("It loads.", "It is loaded.")
    except ModelError as error:
        pytest.skip(f"LaBSE cannot be downloaded: {error}")
    return aligner


@pytest.fixture
def run(monkeypatch, aligner):
    """Runs the command in this process, with the default aligner loaded only once."""
    load = Choice.load

    def load_once(own, checker=None):
        return aligner if (own, checker) == (Choice(), None) else load(own, checker)

    monkeypatch.setattr(Choice, "load", load_once)
    return lambda *args, **kwargs: CliRunner().invoke(app, list(map(str, args)), **kwargs)


@pytest.fixture
def translating(run, monkeypatch, multilingual):
    """`run`, with the multilingual aligner loaded only once too."""
    load = Choice.load

    def load_once(own, checker=None):
        return multilingual if own.target_lang and checker is None else load(own, checker)

    monkeypatch.setattr(Choice, "load", load_once)
    return run
