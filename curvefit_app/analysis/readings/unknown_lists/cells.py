"""What a single cell or heading of a list of unknowns says."""

import re
from collections.abc import Sequence

from curvefit_app.project.records import LEVEL_WORD, is_off_scale
from curvefit_app.tables.values.cells import parse_number
from curvefit_app.tables.values.dilution import NOTHING, any_case, is_marked_factor
from curvefit_app.tables.values.numbers import shape_of, spelling

Cells = Sequence[str]

NAME = any_case(
    r"(?=.)(sample|specimen|probe|unknown)?[ _]?(name|id|label|n[or]\.?|number|code|#)?"
)
NO_NAME = any_case(r"(unknowns?|unk|samples?|u|x|n/?a|nan|none|null|[-–—?]*)\.?")
WEIGHT = any_case(r"weights?|w|ws")  # not "weight (g)", which is a mass
_ERROR = any_case(r"[#*].*|err(or)?")


def numbers_in(cell: str, decimal: str = ".") -> tuple[float, ...]:
    """One number, or replicates such as "0.75; 0.76; OVER"; none if any part is another word."""
    if (whole := parse_number(cell, decimal)) is not None:
        return (whole,)
    words = re.split(r"[,;]? +|;", split_marks(cell)[0])
    parts = [parse_number(word, decimal) for word in words]
    return () if None in parts else tuple(part for part in parts if part is not None)


def number_and_unit(cell: str) -> tuple[str, str]:
    """“0.75 AU” as its two parts. Any other cell, such as “1.6 OVER” or “10x”, has no unit."""
    spelt = spelling(shape_of(cell))
    if not spelt or not spelt.unit or spelt.unit.stop != len(cell):
        return cell, ""
    number, unit = cell[: spelt.unit.start], cell[spelt.unit]
    # 12A and 3 B are more likely names, since a reading's unit follows a fraction or is longer.
    is_name = (
        number.strip().isdecimal() and unit.isalpha() and (len(unit) == 1 or number.isdecimal())
    )
    if is_name or is_off_scale(unit) or is_marked_factor(cell):
        return cell, ""
    return number.strip(), unit


def is_mark(cell: str) -> bool:
    """Whether the cell says that a reading was off the scale, and can hardly be a name."""
    return is_off_scale(cell) and not LEVEL_WORD.fullmatch(cell)


def split_marks(cell: str) -> tuple[str, tuple[str, ...]]:
    """“1.6; OVER” as the text of its numbers, and its marks."""
    parts = [part.strip() for part in re.split(r";|, |,(?=\D)|(?<=\D),|(?<=\d) (?=\D)", cell)]
    marks = tuple(filter(is_mark, parts))
    return "; ".join(part for part in parts if part not in marks) if marks else cell, marks


def is_missing_reading(cell: str) -> bool:
    """Whether the cell is empty, or holds a mark such as OVER."""
    return bool(NOTHING.fullmatch(cell) or _ERROR.fullmatch(cell) or is_mark(cell))


def stem(heading: str) -> str:
    """What the headings of replicate columns share: abs 1, abs 2 or abs A, but not A260, A280."""
    return re.sub(r"(?<!\d)\d\d?(?!\d)|[ _-][a-z]$|[\W_]", "", heading.casefold())


def reading_stems(y_names: Cells) -> set[str]:
    """The stems of headings that say a column holds readings."""
    return {*map(stem, y_names), "reading", "readings"} - {""}
