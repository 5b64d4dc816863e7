"""Plates differ in background and gain, so each is measured against its own blanks or controls."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from curvefit_app.analysis.response.observations import Response
from curvefit_app.analysis.samples import Roles, Samples
from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.errors import CurvefitError, Notice, listing
from curvefit_app.project.roles import Role
from curvefit_app.project.several_files.grouping import file_column
from curvefit_app.tables.groups import groups_of
from curvefit_app.tables.table import Column

_HEADING = re.compile(r"(assay[ _]?)?plate[ _.-]*(id|no\.?|nr\.?|number|name|barcode|#)?", re.I)
_BARCODE = re.compile(r"bar[ _-]?code", re.I)
_MOST_NAMES = 6


class Anchor(NamedTuple):
    """The readings of a blank or a control, and their rows in the table."""

    readings: Array
    rows: Indices

    @classmethod
    def among(cls, response: Response, chosen: Mask) -> "Anchor":
        rows = np.flatnonzero(chosen) if response.rows is None else response.rows[chosen]
        return cls(response.readings[chosen], rows)


class Plates:
    """A plate is a file or, where a column is headed Plate, one of its names within a file."""

    def __init__(self, samples: Samples, roles: Roles) -> None:
        table, is_anchor = samples.table, np.isin(roles, (Role.BLANK, Role.CONTROL))
        self._columns = file_column(table), _plate_column(samples, is_anchor)
        self.numbers: list[Indices] = []  # of each row's plate, and then of its file
        for column in filter(None, self._columns):
            with suppress(CurvefitError):  # too many names to be plates
                groups = groups_of(column)[0].values()
                numbers = np.zeros(table.row_count, np.intp)
                for number, rows in enumerate(groups, 1):
                    numbers[rows] = number
                if self.numbers:
                    numbers += self.numbers[0] * (len(groups) + 1)
                self.numbers.insert(0, numbers)
        # A plate or file of nothing but blanks or controls is there to serve the others.
        is_assayed = ~is_anchor & (roles != Role.IGNORED)
        self._assayed = set(np.unique(self.numbers[0][is_assayed]).tolist() if self.numbers else ())

    def borrowing(self, response: Response, anchor: Anchor, name: str) -> tuple[Notice, ...]:
        """Names the curve's plates that take the anchor of another plate, for lack of their own."""
        if len(self._assayed) < 2:
            return ()
        lenders = set(self.numbers[0][anchor.rows].tolist())
        rows = Anchor.among(response, response.is_read & (response.roles != Role.IGNORED)).rows
        plates, firsts = np.unique(self.numbers[0][rows], return_index=True)
        lacking = [
            self._name_at(row)
            for plate, row in zip(plates.tolist(), rows[firsts].tolist(), strict=True)
            if plate not in lenders
        ]
        if not lacking or lenders.isdisjoint(self._assayed):
            return ()
        text = (
            f"There is no reading of {name} for {listing(lacking, _MOST_NAMES)}, so another "
            "plate's is used: the results are wrong if the plates differ."
        )
        return (Notice("baseline-borrowed", text),)

    def _name_at(self, row: int) -> str:
        file, plate = (column.written(row).strip() if column else "" for column in self._columns)
        parts = filter(None, (plate and f"plate {plate}", file))
        return " of ".join(parts) or "the rows that name no plate"

    def levelled(
        self, response: Response, anchors: Sequence[Anchor], names: Sequence[str]
    ) -> tuple[Response, list[Array]]:
        """The curve and the anchors' readings, as if all its plates had the same anchors' means.

        One anchor shifts each plate's readings, and two stretch them as well. The pooled means
        then give every row what its own plate's would, and typed readings still have one scale.
        """
        unchanged = response, [anchor.readings for anchor in anchors]
        if not self.numbers:
            return unchanged
        plates = self.numbers[0] if response.rows is None else self.numbers[0][response.rows]
        if not np.ptp(plates):
            return unchanged
        theirs, spanned = [self.numbers[0][anchor.rows] for anchor in anchors], np.unique(plates)
        pairs = list(zip(unchanged[1], theirs, strict=True))
        means = {
            plate: np.array([np.sort(values[on == plate]).mean() for values, on in pairs])
            for plate in spanned.tolist()
            if all(plate in on for on in theirs)
        }
        means = {plate: own for plate, own in means.items() if len(own) == 1 or np.ptp(own)}
        if not means:
            return unchanged
        pooled = np.array([np.sort(values).mean() for values in unchanged[1]])
        readings, gains = response.readings.copy(), np.ones(len(plates))
        levelled = [values.copy() for values in unchanged[1]]
        for plate, own in means.items():
            gain = (pooled[1] - pooled[0]) / (own[1] - own[0]) if len(own) > 1 else 1.0
            gains[plates == plate] = abs(gain) or 1.0
            for values, on in zip((readings, *levelled), (plates, *theirs), strict=True):
                values[on == plate] = pooled[0] + gain * (values[on == plate] - own[0])
        rule = (
            f"Each plate or file is measured against its own {listing(names)}: its readings are "
            "first brought to the scale of their means over all the plates."
        )
        if lacking := len(spanned) - len(means):
            rule += f" For lack of its own, {lacking} of the {len(spanned)} takes those means."
        divisors = response.divisors
        if len(anchors) > 1:  # an SD column is stretched with its readings
            divisors = (1.0 if divisors is None else divisors) / gains
        rules = (*response.rules, rule)
        return replace(response, readings=readings, divisors=divisors, rules=rules), levelled


def _plate_column(samples: Samples, is_anchor: Mask) -> Column | None:
    """A barcode may as well name samples, so each must have blanks or controls of its own."""
    measured = (*samples.choice.x, *samples.choice.y)
    spare = [column for column in samples.table.columns if column.id not in measured]
    if headed := next((c for c in spare if _HEADING.fullmatch(c.name)), None):
        return headed
    for column in (c for c in spare if _BARCODE.fullmatch(c.name)):
        with suppress(CurvefitError):  # too many names to be plates
            if all(is_anchor[rows].any() for rows in groups_of(column)[0].values()):
                return column
    return None
