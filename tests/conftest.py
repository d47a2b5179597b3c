import pytest
from helpers import pipeline


@pytest.fixture(scope="session")
def nlp():
    """The default pipeline: the real BERT and the bundled weights."""
    return pipeline()[0]


@pytest.fixture(scope="session")
def aligner(nlp):
    return nlp.get_pipe("phrase_aligner")


@pytest.fixture(scope="session")
def pooled():
    return pipeline(preset="pooled")[1]
