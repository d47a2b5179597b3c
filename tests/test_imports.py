"""Imports run one way, as docs/method.md draws them."""

import ast
from importlib.util import resolve_name

from helpers import ROOT

LAYERS = [
    "__init__ __main__",
    "cli",
    "bulk training documents",
    "pipeline",
    "phrase joint labelled",
    "comparing meaning",
    "analysis",
    "parsing evaluation render",
    "encoding corpora",
    "models decoding pairfiles",
    "alignment",
    "weights",
    "words tree",
    "lang",
    "devices files batching memo forms",
    "errors",
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}


def imports():
    for path in (ROOT / "spacy_phrasealign").rglob("*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                base = "." * getattr(node, "level", 0) + (getattr(node, "module", "") or "")
                module = resolve_name(base, ".".join(parts[:-1])).split(".") if base else []
                for alias in node.names:
                    found = [*module, *alias.name.split(".")]
                    if found[0] == parts[0] and len(found) > 1 and found[1] != parts[1]:
                        yield parts[1], found[1]


def test_every_import_runs_downwards():
    upwards = {(own, other) for own, other in imports() if DEPTH[own] >= DEPTH[other]}
    assert upwards == {("alignment", "render")}  # notebooks look for `_repr_html_` on the class


def test_only_words_and_the_makers_of_english_data_name_a_language():
    files = (ROOT / "spacy_phrasealign").rglob("*.py")
    naming = {
        f.name
        for f in files
        if "ENGLISH" in f.read_text("utf-8") and f.parent.name not in ("lang", "training")
    }
    assert naming == {"words.py", "types.py"}
