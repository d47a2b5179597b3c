from functools import cache

import pytest
import spacy
from helpers import pipeline

from spacy_phrasealign.errors import ModelError


@pytest.fixture(scope="session")
def multilingual():
    """The real LaBSE and the bundled weights."""
    aligner = pipeline(preset="multilingual")[1]
    try:
        aligner.align("It loads.", "It is loaded.")
    except ModelError as error:
        pytest.skip(f"LaBSE cannot be downloaded: {error}")
    return aligner


@pytest.fixture(scope="session")
def across(multilingual):
    """Aligns two texts, each written as in "de: Guten Tag"."""
    blank = cache(spacy.blank)
    return lambda *texts, **options: multilingual.align(
        *(blank(text[:2])(text[4:]) for text in texts), **options
    )
