"""Columns that describe the fitted ones: each row's unit, or whether the row is to be used."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from curvefit_app.arrays import Indices, Mask
from curvefit_app.errors import CurvefitError, Notice, listing
from curvefit_app.tables.table import Column, Table
from curvefit_app.tables.values.dilution import NOTHING

_USE_HEADING = re.compile(r"used?( record)?|included?", re.IGNORECASE)
_OMIT_HEADING = re.compile(r"omit(ted)?|excluded?", re.IGNORECASE)
_NO, _YES = {"no", "n", "false"}, {"yes", "y", "true", "x"}


def unit_notices(
    column: Column,
    units: Column,
    counted: Mask,
    groups: Sequence[Indices | None],
    is_sure: bool = True,
) -> Iterator[Notice]:
    """Refuse a curve whose `counted` rows differ in unit, and caution where only the curves do.

    Unless it `is_sure` that the units are this column's, nothing is refused.
    """
    if units.codes is None:
        return
    spelt: dict[str, int] = {}
    same = [
        -1 if NOTHING.fullmatch(text.strip()) else spelt.setdefault(_plain(text), code)
        for code, text in enumerate(units.texts)
    ]
    codes = np.array([*same, -1]).take(units.codes)  # an empty cell's code is −1
    codes[~(counted & (np.abs(column.values) > 0))] = -1  # zero is zero in any unit

    def named(found: Indices) -> list[str]:
        return [units.texts[code].strip() for code in np.unique(found[found >= 0])]

    if len(everywhere := named(codes)) < 2:
        return
    for rows in groups:
        if len(own := named(codes if rows is None else codes[rows])) > 1:
            if not is_sure:
                text = f"“{units.name}” has {listing(own, 4)} within one curve"
                yield Notice("units-mixed", f"{text}, but {column.name} is taken to have one unit.")
                return
            raise CurvefitError(
                f"Column “{column.name}” mixes units, as “{units.name}” has {listing(own, 4)}: "
                "convert them to one unit, or fit them as separate groups."
            )
    text = f"The curves have {column.name} in different units ({listing(everywhere, 4)})"
    yield Notice("units-differ", f"{text}, so their values cannot be compared as they stand.")


def _plain(unit: str) -> str:
    return "".join(unit.casefold().split()).replace("μ", "u").replace("mcg", "ug")


def marked_unused(table: Table) -> dict[str, Mask]:
    """The rows that the instrument's own software left out, by the column that says so."""
    found = {}
    for column in table.columns:
        is_use = bool(_USE_HEADING.fullmatch(column.name))
        if is_use or _OMIT_HEADING.fullmatch(column.name):
            marked, words = column.values == (0 if is_use else 1), _NO if is_use else _YES
            if column.codes is not None:
                says_so = [text.strip().casefold() in words for text in column.texts]
                marked |= np.array([*says_so, False]).take(column.codes)
            found[column.name] = marked
    return found
