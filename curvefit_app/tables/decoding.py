"""A file's bytes become UTF-8 text in whole lines, without the whole of it in memory."""

import codecs
import io
import locale
from collections.abc import Iterable, Iterator
from functools import cache

import chardet

from curvefit_app.errors import CurvefitError

_PADDING = "\0\x1a\ufeff\x02"  # fillers and marks that are no part of any cell
_SEAM_LINES = 12
_LONGEST_LINE = 2**24
_DETECTED_BYTES = 2**16


def encoding_of(head: bytes, given: str | None) -> str:
    """The codec's name."""
    if given:
        try:
            b"\0\0\0\0".decode(given, "replace")
            return codecs.lookup(given).name
        except (LookupError, ValueError) as error:
            raise CurvefitError(f"“{given}” is not the name of a text encoding.") from error
    sample = head.removesuffix(b"\x1a")
    if len(sample) - len(sample.rstrip(b"\0")) > 3:
        sample = sample.rstrip(b"\0")
    found = chardet.detect(sample, include_encodings=_candidates(), max_bytes=_DETECTED_BYTES)
    if not found["encoding"]:
        raise CurvefitError(
            "This is not a text file or a workbook: export the data from its program as text."
        )
    return codecs.lookup(found["encoding"]).name


@cache
def _candidates() -> list[str]:
    """Left unrestricted, a detector reads a short file's µg as Chinese."""
    names = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
    own = locale.getencoding().lower()
    return [*names, own] if own.startswith("cp") and own != "cp65001" else names


def cleaned(text: str) -> str:
    """`text` with one kind of line end, and without padding."""
    for character in _PADDING:
        if character in text:
            text = text.replace(character, "")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def utf8_blocks(blocks: Iterable[bytes], encoding: str, head: bytes) -> Iterator[bytes]:
    """Plain ASCII, which most large files are, passes through untouched."""
    lone_returns = head.count(b"\r", 0, 20_000) > head.count(b"\r\n", 0, 20_001)
    direct = not lone_returns and b"1,\n".decode(encoding, "replace") == "1,\n"
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    held = ""
    for block in blocks:
        clean = direct and not held and block.isascii() and not decoder.getstate()[0]
        if clean and not any(filler in block for filler in (b"\0", b"\x1a", b"\x02")):
            yield block
            continue
        text = held + _decoded(decoder, block)
        held = text[len(text.rstrip("\r")) :]
        yield cleaned(text.removesuffix(held)).encode(errors="replace")
    yield cleaned(held + _decoded(decoder, b"", final=True)).encode(errors="replace")


def decoded(data: bytes, encoding: str) -> str:
    return cleaned(_decoded(codecs.getincrementaldecoder(encoding)("replace"), data, final=True))


def _decoded(decoder: codecs.IncrementalDecoder, data: bytes, final: bool = False) -> str:
    try:
        return decoder.decode(data, final)
    except UnicodeError as error:
        raise CurvefitError(f"The file is not in that encoding: {error}.") from error


def in_whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Long chunks, each after a seam of a few lines that the table finder will see one by one."""
    rest = b""
    for block in blocks:
        stop = block.rfind(b"\n") + 1
        if not stop:
            if len(rest := rest + block) > _LONGEST_LINE:
                raise CurvefitError("No table was found: a line is over 16 million characters.")
            continue
        reader = io.BytesIO(block)
        start = min(stop, sum(len(reader.readline()) for _ in range(_SEAM_LINES)))
        yield rest + block[:start]
        if start < stop:
            yield block[start:stop]
        rest = block[stop:]
    if rest:
        yield rest
