"""Dilution factors, and the headings of their column, as people write them."""

import re
from collections.abc import Sequence

from curvefit_app.errors import CurvefitError, listing
from curvefit_app.tables.values.cells import parse_number


def any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


NOTHING = any_case(r"n/?a|nan|[-–—]*")
_ABOUT_DILUTION = any_case(
    r"(?<![a-z])(dil(?![a-z])|dilf|dilu[tc]?i|verd(?![a-z])|verd[üu]e?nn|^df ?\()"
)
_FACTOR_UNIT = any_case(r"-?|[x×]|1 ?(?:[:/]|in) ?\w*|fold|times|df|fa[ck]tor|fach")
_DILUTION = any_case(
    r"(\w+[ _-]|fa\w+ de )?(dil|dilu[tc]i[oó]n|verd|verd[üu]e?nnungs?)\.?[ _]?(fa[ck]tor|fold)?"
    rf"( ?\(({_FACTOR_UNIT.pattern})\))?|df( ?\(({_FACTOR_UNIT.pattern})\))?|factor"
    r"|conc/dil \(samples\)"  # as the plate reader parts it from Gen5's concentrations
)
# In a file, 1:10 reads as a time, and comes back with seconds or hours added.
_FACTOR = any_case(r"((?:0:0|0)?1 ?(?:[:/]|in) ?|[x×] ?)?([^:]+?)(:00| ?[x×]|[- ]?fold)?")


def factor_in(cell: str, decimal: str = ".") -> float | None:
    """A dilution written as 10, 10x, 1:10 or 1/10; 1 for an empty cell."""
    if NOTHING.fullmatch(cell) or cell.casefold() in ("neat", "none", "undiluted"):
        return 1.0
    if not (match := _FACTOR.fullmatch(cell)) or (match[3] == ":00" and not match[1]):
        return None
    # 1:1.000 is a thousand, whatever the decimal mark.
    value = parse_number(re.sub(r"[.,](?=000\b)", "", match[2]) if match[1] else match[2], decimal)
    return value if value and value > 0 else None


def is_about_dilution(heading: str) -> bool:
    return bool(_DILUTION.fullmatch(heading) or _ABOUT_DILUTION.search(heading))


def dilution_column(header: Sequence[str]) -> int | None:
    found = [i for i, name in enumerate(header) if _DILUTION.fullmatch(name)]
    doubtful = [header[i] for i in found] or [n for n in header if _ABOUT_DILUTION.search(n)]
    if len(found) != 1 and doubtful:
        raise CurvefitError(
            f"It is not clear what dilution to take from {listing(doubtful)}: head one column, "
            "with the whole factor, “Dilution”."
        )
    return found[0] if found else None


def stray_unit(name: str, unit: str) -> str:
    """A dilution column's unit, such as % or mL, if no factor can have it."""
    return unit if _DILUTION.fullmatch(name) and not _FACTOR_UNIT.fullmatch(unit) else ""


def is_marked_factor(cell: str) -> bool:
    return bool(parse_number(cell) is None and re.search(r"\d", cell) and factor_in(cell))
