"""Imports run one way, as docs/method.md draws them."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from helpers import ROOT

PACKAGE = ROOT / "spacy_phrasealign"
LAYERS = [
    "__init__ __main__",
    "cli training",
    "bulk",
    "pipeline",
    "aligners",
    "sentences meaning analysis",
    "formats",
    "corpora render",
    "alignment",
    "networks",
    "text weights",
    "lang",
    "threads",
    "devices files memo forms",
    "errors",
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
# Notebooks look for `_repr_html_` on the class.
UPWARDS = ("alignment", "alignment"), ("render", "html")


def imports():
    """Each module with one that it imports, both as paths within the package."""
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                base = "." * getattr(node, "level", 0) + (getattr(node, "module", "") or "")
                module = resolve_name(base, ".".join(parts[:-1])).split(".") if base else []
                for alias in node.names:
                    found = (*module, *alias.name.split("."))
                    assert found[0] not in ("scripts", "benchmarks"), path
                    if found[0] == parts[0]:
                        yield parts[1:], file_of(found[1:])


def file_of(name):
    for parts in (name[:n] for n in range(len(name), 0, -1)):
        for file in (parts, (*parts, "__init__")):
            if PACKAGE.joinpath(*file).with_suffix(".py").is_file():
                return file
    return ("__init__",)


def test_every_import_runs_downwards():
    across = {(own, other) for own, other in imports() if own[0] != other[0]}
    assert {(a, b) for a, b in across if DEPTH[a[0]] >= DEPTH[b[0]]} == {UPWARDS}


def test_no_file_imports_in_a_circle():
    graph = TopologicalSorter()
    for own, other in set(imports()) - {UPWARDS}:
        graph.add(own, other)
    order = list(graph.static_order())  # it raises at a circle
    assert order.index(("errors",)) < order.index(("cli", "__init__"))


def test_only_words_and_the_makers_of_english_data_name_a_language():
    files = [f for f in PACKAGE.rglob("*.py") if f.parent.name != "lang"]
    assert {f.name for f in files if "ENGLISH" in f.read_text("utf-8")} == {"words.py", "types.py"}
