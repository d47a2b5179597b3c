"""Writes small PDFs. A page is 600 by 800 points, and y rises."""

import zlib

from spacy_phrasealign.formats.documents.reader import read_versions

LETTER_WIDTH = 6  # of the font M, at the size 10
FONTS = (
    "/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    "/M<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"
)
STATES = "/ExtGState<</Clear<</ca 0>>/Faint<</ca 0.3>>/Marker<</BM/Multiply>>>>"


def text(x, y, words, font="M", size=10):
    return f"BT/{font} {size} Tf {x} {y} Td({words})Tj ET "


def picture(x, y, pixels, width=100, height=50):
    data = f"BI/W {len(pixels)}/H 1/CS/G/BPC 8/F/AHx ID {bytes(pixels).hex()}> EI"
    return f"q {width} 0 0 {height} {x} {y} cm {data} Q "


def stream(data, entries="", packed=zlib.compress):
    data = data if isinstance(data, bytes) else data.encode("latin-1")
    data, entries = (packed(data), entries + "/Filter/FlateDecode") if packed else (data, entries)
    return b"<</Length %d%b>>stream\n%b\nendstream" % (len(data), entries.encode(), data)


def appearance(content, width=100, height=14):
    entries = f"/Subtype/Form/BBox[0 0 {width} {height}]/Resources<</Font<<{FONTS}>>>>"
    return stream(content, entries)


def annotation(kind, box, entries=""):
    return f"<</Subtype/{kind}/Rect[{' '.join(map(str, box))}]{entries}>>"


def page(content, *annotations, entries=""):
    return content, f"/Annots[{''.join(annotations)}]{entries}"


def pdf(path, *pages, packed=zlib.compress, objects=(), fonts="", resources="", catalog=""):
    """A page is a list of (x, y, text), its content, or what `page` gives.

    `objects` are numbered from 3.
    """
    first = 3 + len(objects)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    parts = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", f"<</Type/Pages/Kids[{kids}]>>", *objects]
    shared = f"/MediaBox[0 0 600 800]/Resources<</Font<<{FONTS}{fonts}>>{STATES}{resources}>>"
    for n, own in enumerate(pages):
        content, entries = own if isinstance(own, tuple) else (own, "")
        if isinstance(content, list):
            content = "".join(text(*line, font="F") for line in content)
        parts += [
            f"<</Type/Page/Contents {first + 1 + 2 * n} 0 R{shared}{entries}>>",
            stream(content, packed=packed),
        ]
    encoded = (part if isinstance(part, bytes) else part.encode("latin-1") for part in parts)
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % item for item in enumerate(encoded, 1))
    path.write_bytes(b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF\n")
    return path


def read(path):
    return read_versions([path])[0]


def paragraphs(document):
    return [line for line in document.text.split("\n") if line]
