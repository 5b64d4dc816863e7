"""The ways in which people and instruments spell a number.

A cell is judged by its shape, the text with every digit turned into 9. A column of a million
cells has a handful of shapes, so each judgement is made once.
"""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Mark = Literal[".", ","]

# Begins a workbook's own numbers, to which no question of decimal marks applies.
EXACT = "\x02"
SEPARATOR = "\0"  # joins cells into one string; decoding removes it from every file

_LOOKALIKES = {0xFF01 + i: chr(0x21 + i) for i in range(94)} | str.maketrans(
    "−–‐‑﹣\u00a0\u202f\u2009\u2007\u3000’", "-----     '"
)
_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_NUMBER = re.compile(
    r"""(?:=")?'?(?P<bracket>\()?(?P<sign>[+-])?\ *(?:(?P<currency>[$€£¥])\ ?(?P<late>-)?)?
    (?P<digits>[.,]?9(?:[9.,'\ ]*9)?[.,]?)
    (?:(?:[eEdD]|\ ?[×x*·]\ ?99\^)(?P<exponent>[+-]?9+))?(?P<trailing>-(?!\w))?(?(bracket)\))"?
    (?:\ ?(?:±|\+/-)\ ?[9.,]+(?:[eE][+-]?9+)?)?
    (?:\ *(?P<unit>[%‰°$€£¥]|°\ ?[CF]|[^\W\d_]{1,7}[²³]?(?:/[^\W\d_]{1,4}[²³9]?){0,2}))?""",
    re.VERBOSE,
)
_DIGITS: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(r"(9*|9{1,3}([,' ])999(\2(?:999))*|9{1,2}(,99)+,999)(\.9*)?"),
    ",": re.compile(r"(9*|9{1,3}([.' ])999(\2(?:999))*)(,9*)?"),
}
_DECIMALS = re.compile(r".*[.,]([\deE+-]*)")
_PLAIN = re.compile(r"[+-]?[9.,]+([eE][+-]?9+)?")


@dataclass(frozen=True)
class Spelling:
    """Where the parts of a number stand in every cell of one shape."""

    marks: tuple[Mark, ...]  # the decimal marks under which it is a number
    digits: slice
    exponent: slice | None = None
    negative: bool = False
    unit: slice | None = None
    ambiguous: bool = False  # 1,234: a different number under each mark
    groups: int = 0  # how many points or commas it has, if they can only separate thousands
    plain: str = ""  # the marks under which `float` reads it once the mark is a point
    exact: bool = False

    def value(self, text: str, mark: Mark) -> float:
        """The number in `text`, read with `mark` if that is possible. NaN if it overflows."""
        digits = text[self.digits]
        if not self.exact:
            mark = mark if mark in self.marks else self.marks[0]
            digits = digits.replace("," if mark == "." else ".", "").replace(",", ".")
            digits = digits.replace(" ", "").replace("'", "")
        if self.exponent:
            if text[: self.exponent.start].endswith("^") and "10^" not in text:
                return math.nan
            digits += "e" + text[self.exponent]
        number = float(digits)
        if not math.isfinite(number):
            return math.nan
        return -number if self.negative else number


def plain_text(text: str) -> str:
    """`text` with full-width characters, typographic minus signs and odd spaces made ASCII."""
    return text if text.isascii() else text.translate(_LOOKALIKES)


def shape_of(text: str) -> str:
    """`text` with every digit a 9. It has the same length."""
    return plain_text(text).encode(errors="replace").translate(_NINES).decode()


@lru_cache(maxsize=8192)
def spelling(shape: str) -> Spelling | None:
    """How to read cells of this shape, or None if they are not numbers."""
    if shape.startswith(EXACT):
        return Spelling((".", ","), slice(1, None), exact=True)
    found = _NUMBER.fullmatch(shape) if len(shape) < 400 else None
    if not found:
        return None
    digits = found["digits"]
    marks = tuple(mark for mark, rule in _DIGITS.items() if rule.fullmatch(digits))
    minuses = [found["bracket"], found["sign"] == "-", found["late"], found["trailing"]]
    if not marks or sum(map(bool, minuses)) > 1:
        return None
    separators = digits.count(".") + digits.count(",")
    if found["exponent"] and separators == 1:
        marks = tuple(mark for mark in marks if mark in digits)
    plain = "".join(mark for mark in marks if digits.count(mark) == separators)
    spans = {name: slice(*found.span(name)) for name, part in found.groupdict().items() if part}
    return Spelling(
        marks=marks,
        digits=spans["digits"],
        exponent=spans.get("exponent"),
        negative=any(minuses),
        unit=spans.get("currency") or spans.get("unit"),
        ambiguous=len(marks) == 2 and separators == 1,
        groups=separators if len(marks) == 1 and marks[0] not in digits else 0,
        plain=plain if _PLAIN.fullmatch(shape) else "",
    )


def leads_with_zero(text: str, spelt: Spelling) -> bool:
    """Whether `text` is like 0,123, which no one writes for a whole number."""
    return text[spelt.digits.start] == "0"


def number_in(text: str, mark: Mark = ".") -> float:
    """The number in one cell, whatever its unit, or NaN. `mark` settles 1,234."""
    text = plain_text(text)
    spelt = spelling(shape_of(text))
    if spelt is None:
        return math.nan
    if spelt.ambiguous and leads_with_zero(text, spelt):
        mark = "," if "," in text else "."
    return spelt.value(text, mark)


def decimals_of(cell: str) -> str:
    """What follows a number's decimal mark, with any exponent."""
    return found[1] if (found := _DECIMALS.fullmatch(shown(cell))) else ""


def shown(text: str) -> str:
    """A cell as the user knows it."""
    return text[1:].removesuffix(".0") if text.startswith(EXACT) else text
