"""PDF's own objects as plain values, and as bytes that do not depend on how they are stored."""

import hashlib
import zlib
from collections.abc import Iterator
from typing import Any

from pdfminer import pdftypes
from pdfminer.ascii85 import ascii85decode, asciihexdecode
from pdfminer.lzw import lzwdecode
from pdfminer.pdftypes import PDFStream, resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.runlength import rldecode
from pdfminer.utils import apply_png_predictor, apply_tiff_predictor, decode_text
from PIL import Image

from .styles import RESERVED

# Of storage, of metadata, or the way back to a page.
_IGNORED = frozenset(
    """Length Filter DecodeParms DL Type Name Metadata PieceInfo LastModified StructParent
    StructParents Params P Parent Popup IRT M NM CreationDate Interpolate Intent""".split()
)
_MAX_DEPTH = 30
_MAX_PICTURE_BYTES = 200_000_000
_DECODERS = (
    (pdftypes.LITERALS_ASCII85_DECODE, ascii85decode),
    (pdftypes.LITERALS_ASCIIHEX_DECODE, asciihexdecode),
    (pdftypes.LITERALS_LZW_DECODE, lzwdecode),
    (pdftypes.LITERALS_RUNLENGTH_DECODE, rldecode),
)
_PNG_MODES = {(1, 1): "1", (1, 8): "L", (3, 8): "RGB", (4, 8): "RGBA"}
_SPACES = {"G": 1, "DeviceGray": 1, "RGB": 3, "DeviceRGB": 3, "CMYK": 4, "DeviceCMYK": 4}


def entry(holder: Any, *keys: str) -> Any:
    """The value at the end of a chain of dictionaries, or None."""
    for key in keys:
        holder = resolve1(holder)
        holder = holder.get(key) if isinstance(holder, dict | PDFStream) else None
    return resolve1(holder)


def items(value: Any) -> list[Any]:
    """Of an array. A single value is an array of one."""
    value = resolve1(value)
    if isinstance(value, list):
        return list(map(resolve1, value))
    return [] if value is None else [value]


def named(tree: Any) -> Iterator[tuple[str, Any]]:
    """The entries of a name tree."""
    nodes = items(tree)
    for node in nodes:
        nodes += [kid for kid in items(entry(node, "Kids")) if all(kid is not own for own in nodes)]
        entries = items(entry(node, "Names"))
        yield from zip(map(string, entries[::2]), entries[1::2], strict=False)


def numbers(value: Any) -> list[float]:
    return [float(item) for item in items(value) if isinstance(item, int | float)]


def string(value: Any) -> str:
    """A string, a name, a number or a stream as text on one line. Anything else is empty."""
    value = resolve1(value)
    if isinstance(value, PSLiteral):
        value = value.name
    elif isinstance(value, PDFStream):
        value = value.get_data()
    if isinstance(value, bytes) and value.startswith(b"\xef\xbb\xbf"):
        value = value.decode("utf-8-sig", "replace")
    elif isinstance(value, bytes):
        value = decode_text(value)
    text = str(value) if isinstance(value, str | int | float) else ""
    return " ".join(RESERVED.sub("\ufffd", text).split())


def digest(value: Any) -> bytes:
    """The same for the same content, whatever its object numbers and its compression."""
    hashed = hashlib.sha256()
    for part in _parts(value, {}, 0):
        hashed.update(b"%d:" % len(part))
        hashed.update(part)
    return hashed.digest()


def picture_digest(picture: PDFStream) -> bytes:
    sizes = [("W", "Width"), ("H", "Height"), ("BPC", "BitsPerComponent")]
    described = [resolve1(picture.get_any(names)) for names in sizes]
    decode = numbers(picture.get_any(("D", "Decode")))
    is_inverted = decode != [0, 1] * (len(decode) // 2)
    masks = [entry(picture, "SMask"), entry(picture, "Mask")]
    masks = [_unpacked(mask) if isinstance(mask, PDFStream) else mask for mask in masks]
    space = _colour_space(picture.get_any(("CS", "ColorSpace")))
    return digest([described, decode * is_inverted, masks, space, _unpacked(picture)])


def _colour_space(space: Any) -> Any:
    """A palette is content. A colour profile is not."""
    name, *rest = items(space) or [None]
    if string(name) in ("I", "Indexed") and len(rest) == 3:
        palette = _unpacked(rest[2]) if isinstance(rest[2], PDFStream) else rest[2]
        return [_colour_space(rest[0]), palette]
    if string(name) == "ICCBased" and rest:
        return entry(rest[0], "N")
    return _SPACES.get(string(name), [name, *rest])


def _parts(value: Any, seen: dict[int, tuple[int, Any]], depth: int) -> Iterator[bytes]:
    value = resolve1(value)
    if isinstance(value, dict | list | PDFStream):
        if id(value) in seen or depth > _MAX_DEPTH:
            yield b"again %d" % seen.get(id(value), (-1,))[0]
            return
        seen[id(value)] = len(seen), value  # kept, or another value could take its id
    if isinstance(value, PDFStream):
        yield _unpacked(value)
        value = value.attrs
    if isinstance(value, dict):
        value = [[key, value[key]] for key in sorted(value) if key not in _IGNORED]
    if isinstance(value, list):
        yield b"["
        for item in value:
            yield from _parts(item, seen, depth + 1)
        yield b"]"
    elif isinstance(value, bytes):
        yield value
    else:
        yield repr(float(value) if isinstance(value, int) else value).encode()


def _unpacked(stream: PDFStream) -> bytes:
    """Up to a picture's own format, such as JPEG. Unlike pdfminer, it keeps nothing in memory."""
    if stream.rawdata is None:
        return stream.get_data()
    length = entry(stream, "Length")  # in a file without an index, pdfminer reads past it
    data = stream.rawdata
    if isinstance(length, int) and data[length:].isspace():
        data = data[:length]
    if stream.decipher:
        data = stream.decipher(stream.objid or 0, stream.genno or 0, data, stream.attrs)
    for name, options in stream.get_filters():
        decoder = next((decode for names, decode in _DECODERS if name in names), None)
        if name in pdftypes.LITERALS_FLATE_DECODE:
            unpacked = zlib.decompressobj().decompress(data, _MAX_PICTURE_BYTES)
            if len(unpacked) == _MAX_PICTURE_BYTES:
                break
            data = _unpredicted(unpacked, options)
        elif decoder:
            data = _unpredicted(decoder(data), options)
        else:
            break
    return data


def _unpredicted(data: bytes, options: Any) -> bytes:
    predictor = entry(options, "Predictor") or 1
    colours, width = entry(options, "Colors") or 1, entry(options, "Columns") or 1
    bits = entry(options, "BitsPerComponent") or 8
    if predictor == 2 and bits == 8:
        return apply_tiff_predictor(colours, width, bits, data)
    if predictor < 10:
        return data
    if mode := _PNG_MODES.get((colours, bits)):  # Pillow is a hundred times as fast
        height = len(data) // (1 + (width * colours * bits + 7) // 8)
        return Image.frombytes(mode, (width, height), zlib.compress(data, 0), "zip", mode).tobytes()
    return apply_png_predictor(predictor, colours, width, bits, data) if bits == 8 else data
