"""From two versions to the file. Its libraries are an extra, so they are imported late."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from ...errors import OutputError
from ...files import replacing

if TYPE_CHECKING:
    from ...alignment import Alignment

_NEEDS = "cssselect2 docx lxml python_redlines python_redlines_docxodus tinycss2 tinyhtml5"
_MAX_NOTES = 5


def check_installed() -> None:
    if not all(map(find_spec, _NEEDS.split())):
        raise OutputError(
            "Writing a Word file needs an extra. Run: pip install 'spacy-phrasealign[word]'"
        )


def write_tracked(path: Path, alignment: "Alignment", inputs: Sequence[Path]) -> list[str]:
    """Gives notes for the user. Nothing is written unless it reads back as both versions."""
    from lxml.etree import LxmlError

    from ...render.word.plain import PlainWriter
    from ...render.word.remarks import remarks_of
    from .comments import with_comments
    from .comparison import compared, tracks_equations
    from .parts import Unfaithful
    from .proof import Proof

    plain, outlines = PlainWriter(), [text.outline for text in alignment.texts]
    are_word = all(map(_is_word, inputs))
    versions = [own.read_bytes() for own in inputs] if are_word else list(map(plain.file, outlines))
    try:
        proof = Proof(versions)
        file = compared(*versions)
        untracked = proof.untracked(file)
        file, ours = with_comments(file, [*remarks_of(alignment)], outlines)
        file, more = with_comments(file, untracked, proof.outlines)
        if ours or more:
            proof.untracked(file, ours | more)
    except (Unfaithful, BadZipFile, LxmlError) as error:
        remedy = "Save both anew as .docx in Word, or use" if are_word else "Use"
        raise OutputError(
            f"Cannot track the changes from {inputs[0]} to {inputs[1]}: {error}. "
            f"{path} was not written. {remedy} --html."
        ) from error
    with replacing(path) as temporary:
        temporary.write_bytes(file)
    notes = [f"Not tracked in {path}, so it is a comment: {own.lines[0]}" for own in untracked]
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES - 1 :] = [f'{path} has {len(notes):,} comments headed "Not tracked".']
    if tracks_equations(file):
        notes.append(f"{path} tracks an equation, which LibreOffice does not mark.")
    if plain.has_escapes:
        notes.append(f"{path} has control characters spelt out, as in \\x1b.")
    return notes


def _is_word(path: Path) -> bool:
    """It was read already, and the only zip archive that can be is a Word file."""
    from ..documents.word.package import ZIP_START

    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(ZIP_START)) == ZIP_START
