"""A fit of peaks taken apart: each peak's own curve and values, and the baseline under them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.fitting.estimates import NOT_DETERMINED, Estimate
from curvefit_app.fitting.formula import evaluate
from curvefit_app.fitting.nonlinear.definition import parsed
from curvefit_app.fitting.nonlinear.peaks.shapes import SHAPES, PeakShape, tags_of
from curvefit_app.fitting.result import Fit

PEAK_VALUES = "centre", "height", "FWHM", "area"
SHARE = "share"


@dataclass(frozen=True)
class FittedPeak:
    shape: PeakShape
    tag: str
    values: dict[str, float]  # its parameters and derived values, under names with no number

    @property
    def centre(self) -> float:
        return self.values["centre"]

    @property
    def height(self) -> float:
        return self.values.get("height", 0.0)

    @property
    def width(self) -> float:
        """The FWHM."""
        return self.values.get("FWHM") or 2 * self.shape.outline.half_width("", self.values)

    @np.errstate(all="ignore")
    def outline(self, x: Array) -> Array:
        """The peak for a height of 1."""
        term = parsed(self.shape.term.replace("#", ""))
        named = {**self.values, self.shape.outline.size: 1.0}
        return np.asarray(
            evaluate(term, {**named, "x": x}) / evaluate(term, {**named, "x": self.centre})
        )

    def at(self, x: Array) -> Array:
        return self.height * self.outline(x)


class FittedPeaks:
    """For a fit whose solution has `peaks`."""

    def __init__(self, fit: Fit) -> None:
        solution, shape = fit.solution, SHAPES[fit.spec.model.kind]
        assert solution.peaks
        values = dict(zip(solution.names, solution.coefficients.tolist(), strict=True))
        values |= {each.name: each.value for each in solution.derived}
        names = dict.fromkeys([*shape.meanings, *PEAK_VALUES])
        self.fit = fit
        self.peaks = [
            FittedPeak(shape, tag, {n: values[n + tag] for n in names if n + tag in values})
            for tag in tags_of(solution.peaks)
        ]

    def baseline(self, x: Array) -> Array:
        return self.fit.values((x,)) - sum(peak.at(x) for peak in self.peaks)

    @cached_property
    def estimates(self) -> list[dict[str, Estimate]]:
        """Each peak's `PEAK_VALUES` and `SHARE`."""
        named = {each.name: each for each in self.fit.estimates}
        rows = [
            {name: named.get(name + peak.tag) or _unknown(name) for name in PEAK_VALUES}
            for peak in self.peaks
        ]
        shares = self._shares([row["area"] for row in rows])
        return [row | {SHARE: share} for row, share in zip(rows, shares, strict=True)]

    @np.errstate(all="ignore")
    def _shares(self, areas: list[Estimate]) -> list[Estimate]:
        """In percent of the areas' sizes. Overlapping areas trade off, so the errors come from the
        whole covariance, by the delta method."""
        sizes = np.abs([area.value for area in areas])
        if not sizes.sum() > 0 or any(area.instead and area.value for area in areas):
            return [_unknown(SHARE)] * len(areas)
        shares, errors = sizes / sizes.sum(), np.full(len(areas), np.nan)
        if self.fit.has_errors and len(areas) > 1:
            roots = np.array([np.sign(area.value) * self._root(area.name) for area in areas])
            errors = length(roots - np.outer(shares, roots.sum(axis=0)), axis=1) / sizes.sum()
            errors[errors == 0] = np.nan
        values, errors = 100 * shares, 100 * errors
        ends = (values[:, None] + np.outer(errors * self.fit.quantile, [-1, 1])).clip(0, 100)
        return [
            Estimate(SHARE, "share of the peaks' area, %", value, error, low, high, np.nan, np.nan)
            for value, error, low, high in np.c_[values, errors, ends].tolist()
        ]

    def _root(self, name: str) -> Array:
        """One value's row in the root of the covariance; zeros if it is held."""
        solution = self.fit.solution
        assert solution.root is not None and solution.coefficient_root is not None
        if name in solution.names:
            row = solution.coefficient_root[solution.names.index(name)]
        else:
            row = next(each.gradient for each in solution.derived if each.name == name)
            row = row @ solution.root
        return np.asarray(np.nan_to_num(row) @ self.fit.error_root)


def _unknown(name: str) -> Estimate:
    nan = math.nan
    return Estimate(name, name, nan, nan, nan, nan, nan, nan, NOT_DETERMINED)
