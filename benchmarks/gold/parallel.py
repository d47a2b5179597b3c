"""Corpora of translations: XL-WA and awesome-align's sets with word links, NTREX without."""

from pathlib import Path

import spacy

from spacy_phrasealign.corpora.gold import GoldPair, GoldText, in_languages
from spacy_phrasealign.corpora.pharaoh import Style, read_pharaoh
from spacy_phrasealign.files import read_lines

XL_WA_LANGUAGES = ("es", "it", "nl", "ru", "hu")
AWESOME_SETS = ("en-fr", "ro-en", "ja-en", "zh-en")
NTREX_FILES = {
    "en": "src.eng",
    "de": "ref.deu",
    "es": "ref.spa",
    "fr": "ref.fra",
    "ja": "ref.jpn",
    "ru": "ref.rus",
    "zh": "ref.zho-CN",
}
NTREX_SPLITS = {"train": slice(1200), "dev": slice(1200, 1500), "test": slice(1500, None)}


def read_xl_wa(folder: Path, language: str, split: str) -> list[GoldPair]:
    pairs = read_pharaoh(folder / f"{language}-{split}.tsv")
    return [in_languages(pair, "en", language) for pair in pairs]


def read_awesome(folder: Path, name: str) -> list[GoldPair]:
    stem = name.replace("-", "")
    pairs = read_pharaoh(folder / f"{stem}.src-tgt", folder / f"{stem}.gold", Style(first=1))
    return [in_languages(pair, *name.split("-")) for pair in pairs]


def read_ntrex(folder: Path, language: str, lines: slice) -> list[GoldText]:
    """In the tokens of `spacy.blank(language)`."""
    texts = read_lines(folder / f"newstest2019-{NTREX_FILES[language]}.txt")[lines]
    docs = spacy.blank(language).pipe(" ".join(text.split()) for text in texts)
    return [
        GoldText([t.text for t in doc], [bool(t.whitespace_) for t in doc], lang=language)
        for doc in docs
    ]
