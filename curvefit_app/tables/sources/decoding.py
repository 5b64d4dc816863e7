"""A file's bytes become UTF-8 text in whole lines, without the whole of it in memory."""

import codecs
import io
import locale
import re
from collections.abc import Iterable, Iterator

from curvefit_app.errors import CurvefitError

_PADDING = "\0\x1a\ufeff\x02"  # fillers and marks that are no part of any cell
_SEAM_LINES = 6
_LONGEST_LINE = 2**24
_DETECTED_BYTES = 2**16
# Left unrestricted, a detector reads a short file's µg as Chinese.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


class Decoder:
    """Turns successive blocks into UTF-8.

    Plain ASCII passes through, since it shows nothing of the encoding: a file's first µ or
    typographic minus may come after a million lines.
    """

    def __init__(self, given: str | None) -> None:
        self.encoding = "utf-8"
        self._codec: codecs.IncrementalDecoder | None = None
        self._held = ""  # a CR whose LF may begin the next block
        if given:
            try:
                b"\0\0\0\0".decode(given, "replace")  # refuses codecs such as hex and zip
                self._use(given)
            except (LookupError, ValueError) as error:
                raise CurvefitError(f"“{given}” is not the name of a text encoding.") from error

    def blocks(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        yield from map(self.decode, blocks)
        yield self.decode(b"", final=True)

    def decode(self, block: bytes, final: bool = False) -> bytes:
        plain = block.isascii() and b"\0" not in block
        if not (plain or self._codec):
            self._use(_detected(block))
        if plain and not self._held and _is_clean(block) and self._reads_ascii():
            return block
        try:
            text = self._codec.decode(block, final) if self._codec else block.decode()
        except UnicodeError as error:
            raise CurvefitError(f"The file is not in that encoding: {error}.") from error
        text = self._held + text
        self._held = "" if final else text[len(text.rstrip("\r")) :]
        return cleaned(text.removesuffix(self._held)).encode(errors="replace")

    def _use(self, encoding: str) -> None:
        self.encoding = codecs.lookup(encoding).name
        self._codec = codecs.getincrementaldecoder(encoding)("replace")

    def _reads_ascii(self) -> bool:
        waiting = self._codec and self._codec.getstate()[0]
        return not waiting and b"1,\n".decode(self.encoding, "replace") == "1,\n"


def _is_clean(block: bytes) -> bool:
    """Whether it has no padding, and its lines end in LF or CR LF."""
    lone_returns = block.count(b"\r", 0, 4000) > block.count(b"\r\n", 0, 4001)
    return not (lone_returns or b"\x1a" in block or b"\x02" in block or block.endswith(b"\r"))


def _detected(block: bytes) -> str:
    import chardet

    first = re.search(rb"[\0\x80-\xff]", block)
    start = max(0, first.start() - 1000) if first else 0
    # An end-of-file mark, or the NULs in a logger's unwritten space, would pass for binary.
    sample = re.sub(rb"\0{8,}|\x1a$", b"", block[start : start + _DETECTED_BYTES])
    own = locale.getencoding().lower()
    found = chardet.detect(sample, include_encodings=_ENCODINGS + [own] * own.startswith("cp"))
    if not found["encoding"]:
        raise CurvefitError(
            "This is not a text file or a workbook: export the data from its program as text."
        )
    return found["encoding"]


def cleaned(text: str) -> str:
    """`text` with one kind of line end, and without padding."""
    for character in _PADDING:
        if character in text:
            text = text.replace(character, "")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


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
