"""One row a peak: its centre, height, FWHM, area and share of the area."""

import math
from collections.abc import Callable

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.units import unit_for, units_of
from curvefit_app.fitting.estimates import Estimate
from curvefit_app.fitting.nonlinear.peaks.fitted import FittedPeaks
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.rounding import error_text, value_text
from curvefit_app.presentation.sheet import Cell, Sheet
from curvefit_app.presentation.sheets.fit_sheets import for_each

_LABELS = "Centre", "Height", "FWHM", "Area", "Share"  # in the order of a peak's estimates


def has_peak_rows(outcome: Outcome) -> bool:
    return any(fit.solution.peaks for _, fit in outcome.fitted)


def peaks(outcome: Outcome) -> Sheet:
    """For files, with every digit."""

    def cells(estimate: Estimate) -> tuple[Cell, Cell]:
        return estimate.shown, estimate.se if estimate.determined else math.nan

    return _sheet(outcome, cells, "{} std. error")


def rounded_peaks(outcome: Outcome) -> Sheet:
    """For people, with the digits that the errors support."""
    return _sheet(outcome, lambda each: (value_text(each), error_text(each)), "± SE")


def _sheet(
    outcome: Outcome, cells: Callable[[Estimate], tuple[Cell, Cell]], error_heading: str
) -> Sheet:
    x, y = units_of(outcome)
    units = x, y, x, unit_for("x·y", x, y), "%"
    header = ["Peak"]
    for label, unit in zip(_LABELS, units, strict=True):
        header += [f"{label} ({unit})" if unit else label, error_heading.format(label)]

    def make(_: Result, fit: Fit) -> Sheet:
        found = FittedPeaks(fit).estimates if fit.solution.peaks else ()
        rows = [
            (number, *(cell for estimate in peak.values() for cell in cells(estimate)))
            for number, peak in enumerate(found, 1)
        ]
        return Sheet.of_rows("Peaks", header, rows)

    return for_each(outcome, make)
