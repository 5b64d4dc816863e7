"""A column of SDs in the unit of what it describes: certificates give mK beside °C, or percent."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curvefit_app.errors import CurvefitError
from curvefit_app.project.columns import Axis
from curvefit_app.tables.guess.headings import name_and_unit

_POWERS = {"p": -12, "n": -9, "μ": -6, "u": -6, "m": -3, "c": -2, "": 0, "k": 3, "M": 6, "G": 9}
# Only known units take a prefix, since “min” is no milli-inch. A divisor has to match as it is.
_PREFIXED = re.compile(
    rf"([{''.join(_POWERS)}]?)(K|Ω|N|V|A|W|J|F|H|S|T|M|Pa|Hz|bar|mol|eV|g|m|s|L)(/.+)?"
)
_PARTS = {"%": 1e-2, "ppm": 1e-6}
_RATIO = re.compile(r".*(%|‰|percent|pct|pp[mbt]).*", re.IGNORECASE)


def in_unit_of(sd: Axis, measured: Sequence[Axis]) -> Axis:
    """`sd` converted, if the headings show that its unit is not that of the `measured` columns."""
    own, units = _unit(sd), {_unit(axis) for axis in measured}
    unit = _unit(measured[0])
    # Beside a column with no unit, or one that is a ratio itself, a percentage may be absolute.
    if own in _PARTS and all(each and not _RATIO.fullmatch(each) for each in units):
        if len(measured) > 1:
            raise CurvefitError(f"{sd.name} is relative, so it can serve only one column.")
        values = sd.values * _PARTS[own] * np.abs(measured[0].values)
        return replace(sd, name=f"{sd.name} of {measured[0].name}", values=values)
    factors = {_factor(own, each) for each in units}
    if factors == {1.0}:
        return sd
    if len(factors) > 1:
        raise CurvefitError(f"{sd.name} cannot serve columns that have different units.")
    return replace(sd, name=f"{sd.name} converted to {unit}", values=sd.values * factors.pop())


def _unit(axis: Axis) -> str:
    if axis.column is None or axis.column.is_time:
        return ""
    return name_and_unit(axis.column)[1].strip()


def _factor(unit: str, wanted: str) -> float:
    """1 unless the two differ in their prefix alone."""
    one, other = (_PREFIXED.fullmatch(_spelt(each)) for each in (unit, wanted))
    if not (one and other) or one.groups("")[1:] != other.groups("")[1:]:
        return 1.0
    if unit.casefold() == wanted.casefold():  # MV beside mV is likelier a slip than a factor of 1e9
        return 1.0
    return float(10.0 ** (_POWERS[one[1]] - _POWERS[other[1]]))


def _spelt(unit: str) -> str:
    """One spelling for each unit. A difference of 1 °C is one of 1 K."""
    unit = "".join(unicodedata.normalize("NFKC", unit).split())
    unit = re.sub(r"(?i:ohms?)", "Ω", re.sub(r"(°|deg)C", "K", unit))
    return re.sub(r"(?<![A-Za-z]{2})l\b", "L", unit)
