from functools import cache

import pytest
import spacy


@pytest.fixture(scope="session")
def across(multilingual):
    """Aligns two texts, each written as in "de: Guten Tag"."""
    blank = cache(spacy.blank)
    return lambda *texts, **options: multilingual.align(
        *(blank(text[:2])(text[4:]) for text in texts), **options
    )
