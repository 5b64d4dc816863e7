"""QCs read back off the curve, and the verdict on the whole run."""

from dataclasses import dataclass

import numpy as np

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.acceptance import judged, sampled_curve_of
from curvefit_app.analysis.readings.dilutions import dilutions_at
from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.calibration.inverse import solve
from curvefit_app.project.roles import Role
from curvefit_app.project.settings import Acceptance


@dataclass(frozen=True, eq=False)
class QualityControls:
    """One entry for each QC, in the table's order. One that is excluded or has no value fails."""

    rows: Indices
    names: tuple[str, ...]
    nominal: Array
    reading: Array
    found: Array  # times its dilution
    error_percent: Array
    excluded: Mask
    outside: Mask  # the range of a curve that passes, so that its value is extrapolated
    passed: Mask
    limit: float

    @property
    def failed_levels(self) -> Array:
        """The nominal values at which fewer than half pass."""
        values, level, count = np.unique(self.nominal, return_inverse=True, return_counts=True)
        return np.asarray(values[2 * np.bincount(level, self.passed) < count])

    @property
    def enough(self) -> bool:
        return bool(3 * self.passed.sum() >= 2 * len(self.passed))

    @property
    def accepted(self) -> bool:
        return self.enough and not len(self.failed_levels)

    @property
    def summary(self) -> str:
        text = f"{self.passed.sum():,} of {len(self.passed):,} QCs are within ±{self.limit:g}%"
        if self.outside.any():
            text += f" ({self.outside.sum():,} outside the standards' range)"
        if self.excluded.any():
            text += f", counting {self.excluded.sum():,} excluded as failed"
        if not self.enough:
            return f"{text} (two thirds are needed)"
        if len(levels := self.failed_levels):
            return f"{text}, but fewer than half at {listing([f'{x:g}' for x in levels])}"
        return text


@dataclass(frozen=True)
class Verdict:
    """On one curve's run."""

    passed: bool
    reason: str  # a clause, such as “2 of 6 QCs are within ±15% (two thirds are needed)”


def quality_controls_of(outcome: Outcome, result: Result) -> QualityControls | None:
    """None if the curve has no QCs. It refuses if there is no curve to read them from."""
    if not (outcome.samples.has_qcs and outcome.acceptance):
        return None
    if not len(places := np.flatnonzero(result.curve.response.roles == Role.QC)):
        return None
    acceptance = outcome.acceptance
    return result.kept(
        ("QCs", outcome.samples, acceptance), lambda: _read(outcome, result, places, acceptance)
    )


@np.errstate(all="ignore")
def _read(
    outcome: Outcome, result: Result, places: Indices, acceptance: Acceptance
) -> QualityControls:
    curve, limit = sampled_curve_of(result), acceptance.qc or acceptance.middle
    places = places[result.curve.points(places).rows.argsort(kind="stable")]
    points, excluded = result.curve.points(places), result.curve.response.excluded[places]
    nominal, rows = points.x[0], points.rows.tolist()
    found = solve(curve, np.full(len(rows), np.nan) if curve.is_flat else points.y).x
    factors = np.ones(len(rows))  # a QC's nominal value is that before dilution
    if dilutions := dilutions_at(outcome.analysis, outcome.samples, rows):
        factors = np.array([each.factor or np.nan for each in dilutions])
    found, outside = found * factors, np.zeros(len(rows), bool)
    standards = None if curve.is_flat else judged(result, acceptance)
    if standards and standards.curve_passed and (span := standards.range):
        level = nominal / factors
        outside = np.abs(level - level.clip(*span)) > 1e-12 * np.abs(level)
    error = 100 * (found - nominal) / nominal
    column = outcome.samples.name_column
    names = tuple((column and column.written(row).strip()) or f"Row {row + 1}" for row in rows)
    # A QC exactly on its limit passes, whichever way the last digit was rounded.
    passed = (np.abs(error) <= limit * (1 + 1e-12)) & ~excluded
    return QualityControls(
        rows=points.rows,
        names=names,
        nominal=nominal,
        reading=points.y,
        found=found,
        error_percent=error,
        excluded=excluded,
        outside=outside & ~excluded,
        passed=passed,
        limit=limit,
    )


def verdict_of(outcome: Outcome, result: Result) -> Verdict | None:
    """None where no limits apply. A run passes when its curve and its QCs do."""
    if (acceptance := outcome.acceptance) is None:
        return None
    try:
        standards, qcs = judged(result, acceptance), quality_controls_of(outcome, result)
    except CurvefitError as error:
        return Verdict(False, f"it cannot be judged. {str(error).removesuffix('.')}")
    parts = [] if qcs is None else [(qcs.accepted, qcs.summary)]
    parts.append((standards.curve_passed, standards.summary))
    faults = [text for passed, text in parts if not passed]
    return Verdict(not faults, "; ".join(faults or [text for _, text in parts]))
