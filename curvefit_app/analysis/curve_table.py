"""The results as data, one row a curve. Every table of answers is made from this."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from curvefit_app.analysis.diagnosis.residuals import suspects_of
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.found import found_of
from curvefit_app.analysis.readings.quality_controls import verdict_of
from curvefit_app.analysis.units import unit_for, units_of
from curvefit_app.arrays import Array
from curvefit_app.fitting.answers import LabName, lab_names
from curvefit_app.fitting.estimates import (
    NO_RESPONSE,
    NOT_DETERMINED,
    Estimate,
    is_outside_doses,
    profile_together,
)
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.sharing.estimation import POTENCY, potency_of
from curvefit_app.progress import checkpoint
from curvefit_app.project.records import CurveKey

NOT_FITTED, RUN_FAILS, SUSPECTS = "not fitted", "run fails", "suspect points"
EXTRAPOLATED = "outside the doses"

# Notices that flag no curve: they say how it was fitted, or what its cells show already.
_NO_FLAG = {"no-errors", "approximate-errors", "undetermined", "origin-moved", "starts-left"}


@dataclass(frozen=True)
class ValueColumn:
    """A coefficient or a derived value, across the curves."""

    name: str  # the key in each row's `values`, such as b1 or EC50
    label: str  # in lab words, such as slope or IC50
    unit: str
    is_answer: bool  # the others are shown only among one curve's details

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


@dataclass(frozen=True)
class CurveRow:
    result: Result
    values: Mapping[str, Estimate]  # empty if the curve was not fitted
    r_squared: float
    flag: str  # the main reason to look at this curve; "" if there is none

    @property
    def key(self) -> CurveKey:
        return self.result.curve.key

    @property
    def label(self) -> str:
        return self.result.curve.label

    def number(self, name: str) -> float:
        """NaN where the curve has no such value, or the data do not determine it."""
        estimate = self.values.get(name)
        return estimate.value if estimate and estimate.determined else math.nan


@dataclass(frozen=True)
class CurveTable:
    columns: tuple[ValueColumn, ...]  # the answers first
    rows: tuple[CurveRow, ...]

    @property
    def answers(self) -> list[ValueColumn]:
        return [column for column in self.columns if column.is_answer]

    def numbers(self, name: str) -> Array:
        return np.array([row.number(name) for row in self.rows])

    @np.errstate(all="ignore")
    def mean_and_sd(self, name: str) -> tuple[float, float]:
        """Across the curves that determine the value. The SD is the sample's, with n − 1.

        A shared value is one estimate, so it has neither: an SD of 0 would pass for agreement.
        """
        if any(row.result.fit and name in row.result.fit.solution.shared for row in self.rows):
            return math.nan, math.nan
        numbers = self.numbers(name)
        known = numbers[np.isfinite(numbers)]
        mean = float(known.mean()) if len(known) else math.nan
        return mean, float(known.std(ddof=1)) if len(known) > 1 else math.nan


def curve_table(outcome: Outcome) -> CurveTable:
    """A row for every curve, fitted or not, in the outcome's order."""
    profile_together(fit for _, fit in outcome.fitted)
    rows, names = [], []
    for result in outcome.results:
        checkpoint()
        row, own = _row_and_names(result)
        if outcome.acceptance and (verdict := verdict_of(outcome, result)) and not verdict.passed:
            row = CurveRow(result, row.values, row.r_squared, RUN_FAILS)
        rows.append(row)
        names.append(own)
    columns, found = _columns(outcome, rows, names), dict[str, ValueColumn]()
    if outcome.analysis.settings.readings.find:
        rows = [_with_found(outcome, row, found) for row in rows]
    return CurveTable((*found.values(), *columns), tuple(rows))


def _row_and_names(result: Result) -> tuple[CurveRow, tuple[LabName, ...]]:
    if (fit := result.fit) is None:
        return CurveRow(result, {}, math.nan, NOT_FITTED), ()

    def describe() -> tuple[dict[str, Estimate], tuple[LabName, ...], str]:
        values, names = {each.name: each for each in fit.estimates}, tuple(lab_names(fit))
        if potency := potency_of(fit):
            values[potency.name] = potency
            names += (LabName(potency.name, potency.name, None, is_answer=True),)
        answers = [values[each.name] for each in names if each.is_answer]
        return values, names, _flag(result, fit, answers)

    values, names, flag = result.kept("curve row", describe)
    return CurveRow(result, values, fit.statistics.r_squared, flag), names


def _flag(result: Result, fit: Fit, answers: list[Estimate]) -> str:
    if any(each.instead == NO_RESPONSE for each in answers):
        return NO_RESPONSE
    if not all(each.determined for each in answers):
        return NOT_DETERMINED
    if codes := [notice.code for notice in fit.notices if notice.code not in _NO_FLAG]:
        return codes[0].replace("-", " ")
    if any(is_outside_doses(fit, each) for each in answers):
        return EXTRAPOLATED
    return SUSPECTS if len(suspects_of(result)) else ""


def _columns(
    outcome: Outcome, rows: list[CurveRow], names: list[tuple[LabName, ...]]
) -> tuple[ValueColumn, ...]:
    """A flat curve rises or falls by chance, so it has no say in IC50 against EC50."""
    responding = [own for row, own in zip(rows, names, strict=True) if row.flag != NO_RESPONSE]
    clear = {
        each
        for row, own in zip(rows, names, strict=True)
        if row.flag not in (NO_RESPONSE, NOT_DETERMINED)
        for each in own
    }
    by_name: dict[str, list[LabName]] = {}
    for own in dict.fromkeys([own for own in responding if own] or names):
        for each in own:
            by_name.setdefault(each.name, []).append(each)
    for own in dict.fromkeys(names):  # the reference has no potency, and it may respond alone
        by_name |= {each.name: [each] for each in own if each.name not in by_name}
    x, y = units_of(outcome)
    columns = []
    for name, found in by_name.items():
        labels = sorted({f.label for f in clear.intersection(found) or found})
        dimensions = {f.dimension for f in found}
        # Under Auto, b1 may be one curve's slope and a mere coefficient of another's parabola.
        agree = len(dimensions) == 1
        label = " or ".join(labels) if agree else name
        unit = unit_for(found[0].dimension, x, y) if agree else ""
        columns.append(ValueColumn(name, label, unit, any(f.is_answer for f in found)))
    return tuple(sorted(columns, key=lambda column: (not column.is_answer, column.name != POTENCY)))


def _with_found(outcome: Outcome, row: CurveRow, columns: dict[str, ValueColumn]) -> CurveRow:
    """Values that were read off the curve are answers too. Their `columns` are added to."""
    values, flag = dict(row.values), row.flag
    for found in found_of(outcome, row.result):
        name = found.estimate.name
        values[name] = found.estimate
        columns.setdefault(name, ValueColumn(name, name, found.unit, is_answer=True))
        flag = flag or found.estimate.instead
    return CurveRow(row.result, values, row.r_squared, flag)
