"""Signs that stand apart from their digits, as a balance prints them: `N  -   0.0243 g`."""

import re
from collections import Counter
from collections.abc import Sequence

from curvefit_app.tables.values.patterns import pattern_letter

_SIGNS = ("+", "-")
_HEADING = re.compile(r"sign|polarity|vorzeichen|signe|±|\+/-", re.IGNORECASE)
_MASS = re.compile(r"[mkµu]?g|ct|lb|oz")


def stand_apart(rows: Sequence[Sequence[str]], spaced: bool) -> bool:
    """Whether the lone signs among these shapes of cells belong to the numbers after them.

    A lone dash may as well be a missing value, and + and − may be the levels of a named factor.
    """
    patterns = [_pattern_without_signs(cells, spaced) for cells in rows]
    usual = Counter(p for p in patterns if "n" in p or "u" in p).most_common(1)
    data = [cells for cells, p in zip(rows, patterns, strict=True) if usual and p == usual[0][0]]
    signed = [(cells, at) for cells in data for at in _places(cells)]
    if not signed:
        return False
    weighed = any(_MASS.fullmatch(cell) for cells, at in signed for cell in cells[at + 2 : at + 3])
    places, headed = {(len(cells), at) for cells, at in signed}, False
    for cells, pattern in zip(rows, patterns, strict=True):
        words = [cell for cell in cells if not (spaced and cell.startswith(("(", "[")))]
        for other in (words[at] for width, at in places if len(words) == width):
            if _HEADING.fullmatch(other):
                headed = True
            elif other not in ("", *_SIGNS) and ("n" in pattern or not weighed):
                return False
    plus = any(cells[at] == "+" for cells, at in signed)
    blank_for_plus = spaced and not all(map(_places, data[1:]))  # the first may be a header
    return headed or weighed or plus or blank_for_plus


def with_signs_joined(line: str, delimiter: str) -> str:
    """Each sign moves up to its digits, and every other cell stays where it is."""
    edge = re.escape(delimiter)
    return re.sub(rf"((?:^|{edge}) *)([+-])( *{edge} *)(?=\.?\d)", r"\1 \3\2", line)


def _places(cells: Sequence[str]) -> list[int]:
    return [
        at
        for at, cell in enumerate(cells[:-1])
        if cell in _SIGNS
        and cells[at + 1].startswith(("9", ".9"))
        and pattern_letter(cells[at + 1]) in "nu"
    ]


def _pattern_without_signs(cells: Sequence[str], spaced: bool) -> str:
    places, gap = set(_places(cells)), "" if spaced else "_"
    pattern = "".join(
        gap if at in places else pattern_letter(cell) for at, cell in enumerate(cells)
    )
    return pattern.rstrip("t_")  # a balance drops its unit while the reading is unsteady
