"""A file's bytes become text."""

import codecs
import io
import locale

from curvefit_app.errors import CurvefitError

_PADDING = "\0\x1a\ufeff\x02"  # fillers and marks that are no part of any cell
# Left unrestricted, a detector reads a short file's µg as Chinese.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def encoding_of(data: bytes) -> str:
    """All of the bytes count, since a file's first µ may come after a million lines."""
    import chardet

    own = locale.getencoding().lower()
    encodings = [*_ENCODINGS, own] if own.startswith("cp") else _ENCODINGS
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=encodings)
    if not found["encoding"]:
        raise CurvefitError(
            "This is not a text file or a workbook: export the data from its program as text."
        )
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


def without_end_padding(data: bytes) -> bytes:
    """Loggers end a file with an end-of-file mark, or with NULs in the space not yet written."""
    if data.endswith((b"\x1a", b"\0" * 8)):
        kept = data.rstrip(b"\0\x1a")
        return data[: len(kept) + len(kept) % 2] if b"\0" in kept else kept  # whole UTF-16 units
    return data


def text_stream(data: bytes, encoding: str) -> io.TextIOWrapper:
    """The text, with its line ends as they are in the file."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), codecs.lookup(encoding).name, "replace", "")
    except (LookupError, ValueError) as error:
        raise CurvefitError(f"“{encoding}” is not the name of a text encoding.") from error


def cleaned(text: str) -> str:
    """`text` with one kind of line end, and without padding."""
    for character in _PADDING:
        if character in text:
            text = text.replace(character, "")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text
