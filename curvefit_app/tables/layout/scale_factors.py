"""A factor among the settings by which the table's numbers are to be multiplied."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.tables.sources.rows import SourceRow
from curvefit_app.tables.table import Column
from curvefit_app.tables.values.numbers import Mark

_FACTOR = re.compile(
    r"\W*(?P<label>(?P<of>[\w ]*?)[ _]?(?:axis[ _])?"
    r"(?:multiplier|scal(?:e|ing)[ _]?factor|(?<=\b[xy])[ _]?(?:factor|mult)))"
    r"[:=,;\t \"]+(?P<values>[-+]?\.?\d.*)",
    re.IGNORECASE,
)
_NEAR = 40  # lines above the table
_LONGEST = 200  # characters of a line


def with_factors(
    columns: list[Column], above: Sequence[SourceRow], mark: Mark, x_is_made: bool
) -> tuple[list[Column], list[str]]:
    """The columns, and a note on each factor. `x_is_made` if the file wrote no first column.

    A factor is applied if it says which columns it is for, and they hold raw whole numbers. Any
    other may have been applied already, so it is only reported.
    """
    lines = [row.as_text[:_LONGEST] for row in above[-_NEAR:]]
    wordy = (line for line in lines if "mult" in line.lower() or "factor" in line.lower())
    # Of two for the same column, the earlier belongs to an earlier table.
    declared = {f["of"].strip(" _").casefold(): f for f in map(_FACTOR.match, wordy) if f}
    columns, notes = list(columns), []
    for of, found in declared.items():
        places = _places(of, columns)
        numbers = re.findall(rf"[-+]?\d*[{mark}]?\d+(?:[eE][-+]?\d\d?)?", found["values"])
        factors = [float(number.replace(",", ".")) for number in numbers]
        if (of and not places) or (of == "x" and x_is_made) or set(factors) <= {0, 1}:
            continue
        if len(set(factors)) == 1:
            factors = factors[:1] * len(places)
        if (
            not places
            or len(factors) != len(places)
            or not all(_is_raw(columns[p]) for p in places)
        ):
            notes.append(f"“{found['label']}” of {numbers[0]} not applied")
            continue
        for place, factor in zip(places, factors, strict=True):
            column = columns[place]
            unit, values = column.unit or _unit_of(of, lines), _times(column.values, factor)
            columns[place] = replace(
                column, values=values, unit=unit, decimals=None, spellings=None
            )
            notes.append(f"“{column.name}” multiplied by the file's {factor:g}")
    return columns, notes


def _places(of: str, columns: Sequence[Column]) -> list[int]:
    """The columns that `of` names, by their heading or as an axis."""
    if named := [at for at, column in enumerate(columns) if column.name.casefold() == of]:
        return named
    if len(columns) == 1:
        return [0] if of == "y" else []
    return {"x": [0], "y": list(range(1, len(columns)))}.get(of, [])


def _is_raw(column: Column) -> bool:
    values = column.values
    return (
        column.kind == "number" and not (values % 1 > 0).any() and not (np.abs(values) > 1e18).any()
    )


def _times(counts: Array, factor: float) -> Array:
    """Dividing last makes 18 × 0.001 just 0.018, and not 0.018000000000000002."""
    ratio = Fraction(repr(factor))
    return counts * float(ratio.numerator) / float(ratio.denominator)


def _unit_of(name: str, lines: Sequence[str]) -> str:
    """From a setting such as `Intensity Units: mV`."""
    setting = re.compile(rf"\W*{re.escape(name)}[ _]?units?[:=,;\t ]+([^\s,;]+)", re.IGNORECASE)
    return next((found[1] for line in lines if (found := setting.match(line))), "")
