"""Source and configuration files, in which lines and indentation carry meaning."""

import re

from ...text.blocks import Block
from ...text.layout import indent_of
from .elements import Document

SUFFIXES = frozenset(
    """.bash .bat .c .cc .cfg .cjs .clj .cmake .conf .cpp .cs .css .dart .dockerfile .env .ex .go
    .gradle .graphql .h .hcl .hpp .hs .ini .ipynb .java .jl .js .json .json5 .jsonc .jsonl .jsx .kt
    .less .lua .mjs .mk .nix .php .pl .properties .proto .ps1 .py .pyi .pyx .r .rb .rs .sass .scala
    .scss .sh .sql .svg .swift .tf .toml .ts .tsx .vue .xml .xsd .xsl .yaml .yml .zsh""".split()
)
NAMES = frozenset(
    """.editorconfig .env .gitattributes .gitignore cmakelists.txt containerfile dockerfile gemfile
    gnumakefile jenkinsfile justfile makefile procfile rakefile requirements.txt""".split()
)


def source_document(text: str) -> Document:
    """The text stays as it is, so that line numbers hold."""
    blocks = (
        Block("code", line.end() - len(line[0].lstrip()), line.end(), indent_of(line[0]))
        for line in re.finditer(r"(?m)^.*\S", text)
    )
    return Document(text, tuple(blocks))
