"""Numbers that instruments write where they have no reading."""

import re

import numpy as np

from curvefit_app.arrays import Array, Mask

_CODE = re.compile(
    r"-999(?:\.25)?|-?(?:9\.9{3,}|99\.9{2,}|999\.9+|9{4,}(?:\.9+)?)|-99\.9|-32768|-[67]999|-8888"
    r"|-?(?:9\.9[19]?e\+37|9\.9+e\+(?:30|99)|1e\+(?:3[078]|99)|3\.40\d*e\+38|1\.79\d*e\+308)"
)
_DECLARED = re.compile(
    r"(?<![a-z])(?:(?:missing|bad|fill|null|invalid|no[ _]?data)[ _]?(?:value|data|flag|code)"
    r"|nodata)[ _]?(?:code|flag)?[:=,;\t \"]+(-?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)(?![\d.])",
    re.IGNORECASE,
)
_SHORT_CODES = (-99, 999)  # which a reading among only a few may equal by chance
_MOST_CODES = 3  # at each end of a column's range
_FEWEST_ROWS = 8  # that show a column's range


def declared_code(preamble: str) -> float | None:
    """From a setting such as `Missing value: -1`. A small positive number may be their count."""
    found = _DECLARED.search(preamble)
    code = float(found[1].replace(",", ".")) if found else 0
    return code if code < 0 or code >= 999 else None


def missing_value_codes(values: Array) -> list[float]:
    """The codes, such as −9999 and 9.9E37, among a column's values.

    A number that is spelt like one must also lie far beyond the real values: twice as far from
    zero if it is repeated, and twelve times if it is not, as 9999 may end a tenfold series.
    """
    codes: list[float] = []
    for sign, extreme in ((-1, np.fmin), (1, np.fmax)):
        rest: Mask | bool = True  # a mask, since a copy of a long column would be slow
        suspects = []
        for _ in range(_MOST_CODES):
            end = float(extreme.reduce(values, where=rest, initial=np.nan))
            short = end in _SHORT_CODES and len(values) >= _FEWEST_ROWS
            if sign * end <= 0 or not (short or _CODE.fullmatch(repr(end).removesuffix(".0"))):
                break
            suspects.append((end, np.count_nonzero(values == end)))
            rest = values < end if sign > 0 else values > end
        if suspects and np.count_nonzero(rest) > 2:
            reach = sign * float(extreme.reduce(values, where=rest, initial=np.nan))
            codes += [c for c, count in suspects if abs(c) > reach * (2 if count > 1 else 12)]
    return codes
