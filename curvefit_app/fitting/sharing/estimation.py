"""A joint minimum: each curve's solution, the test of whether the curves differ, and potency."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Indices, length
from curvefit_app.fitting.distributions import f_tail
from curvefit_app.fitting.estimates import (
    NO_RESPONSE,
    NOT_DETERMINED,
    Estimate,
    beats_a_flat_line,
    has_no_response,
    profile_together,
)
from curvefit_app.fitting.estimation import Estimation
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.sharing.choices import dose_of, shape_parameters
from curvefit_app.fitting.sharing.descent import Position, Trials
from curvefit_app.fitting.sharing.elimination import column_sizes, eliminate
from curvefit_app.fitting.sharing.linear import SharedTerms
from curvefit_app.fitting.sharing.nonlinear import SharedFormula
from curvefit_app.fitting.sharing.profiles import JointProfiler
from curvefit_app.fitting.solution import Solution
from curvefit_app.fitting.spec import FitSpec

ROUNDS, TOLERANCE = 100, 1e-14
POTENCY = "potency"

_RIDGE = 1e-13  # for the covariance. An error near its inverse marks a redundant parameter.
_REDUNDANT = 1e10
_ROUNDING = 1e-27  # of a sum of squares for each row, as the rows are scaled


@dataclass(frozen=True)
class SharingTest:
    """The extra-sum-of-squares F test against sharing nothing. F and p are NaN if there is none."""

    shared: tuple[str, ...]
    f: float
    dof: tuple[int, int]
    p: float
    is_parallelism: bool  # all is shared but the place on the dose axis


class JointEstimation(Estimation):
    """A solution's `parameter_count` is the sum of its rows' leverages: its own parameters, and
    its part of the shared ones. Its root has the curve's own columns, then those common to all.

    `levels` counts each curve's distinct x values.
    """

    def __init__(
        self,
        model: SharedTerms | SharedFormula,
        trials: Trials,
        at: Position,
        spec: FitSpec,
        shared: tuple[str, ...],
        levels: Indices,
        reference: int | None,
    ) -> None:
        super().__init__(self._solutions, int(trials.rows.counts.sum()))
        self._model, self._trials, self._at, self._spec = model, trials, at, spec
        self._levels, self.shared, self.reference = levels, shared, reference
        self._free = trials.free(at)
        self._roots = eliminate(at.triangles, model.own, self._free, min(_RIDGE, model.ridge))
        self.fits: list[Fit] = []  # each curve's view, which the fitter adds
        if isinstance(model, SharedFormula) and not model.is_exact:
            self.profiler = JointProfiler(model, trials, at)

    @property
    def dof(self) -> float:
        return self.count - len(self._levels) * self._model.own - len(self.shared)

    @property
    def covariance(self) -> Array:
        """Of every curve's coefficients. It grows with the square of their number."""
        from scipy.linalg import block_diag

        own, roots = self._model.own, [each.coefficient_root for each in self.solutions]
        parts = [np.hsplit(root, [own]) for root in roots if root is not None]
        root = np.c_[block_diag(*(a for a, _ in parts)), np.vstack([b for _, b in parts])]
        return np.asarray(root @ root.T)

    def responds_alone(self, curve: int) -> bool:
        alone = self._model.separate_fits[curve] if isinstance(self._model, SharedFormula) else None
        return isinstance(alone, Fit) and beats_a_flat_line(alone)

    @np.errstate(all="ignore")
    def _solutions(self) -> list[Solution]:
        model, at, unit = self._model, self._at, self._trials.rows.unit
        triangles = at.triangles[0]
        roots = np.concatenate([self._roots.own_root[0], self._roots.shared_root[0]], axis=2)
        redundant = length(roots, 2) * column_sizes(at.triangles, model.own)[0]
        redundant = self._free[0] & ((redundant > _REDUNDANT) | (redundant == 0))
        flags = np.stack([~self._free[0], redundant], axis=1)
        leverages = np.square(triangles[..., :-1] @ roots[..., model.own :]).sum((1, 2))
        rss = np.square(length(triangles[..., -1], 1) * unit)
        scatter = math.sqrt(rss.sum() / self.dof) if self.dof > 0 else 0.0
        return [
            replace(
                model.solution(i, values, roots[i] / unit, float(rss[i]), flags[i], scatter),
                parameter_count=model.own + float(leverages[i]),
                shared=frozenset(self.shared),
            )
            for i, values in enumerate(at.values[0])
        ]

    @cached_property
    @np.errstate(all="ignore")
    def comparison(self) -> SharingTest:
        """The separate fits have the joint fit's final weights."""
        model, every = self._model, np.arange(len(self._levels))
        alone = replace(self._trials, members=every[:, None], tied=1)
        starts = [self._at.values[0]]
        if isinstance(model, SharedFormula):
            starts.append(model.separate_values)
        found = [alone.descend(each[:, None], every, ROUNDS, TOLERANCE).rss for each in starts]
        apart, together = float(np.min(found, axis=0).sum()), float(self._at.rss[0])
        # A curve with few distinct x values cannot use all of its parameters.
        dof = self.count - int(np.minimum(self._levels, len(model.is_linear)).sum())
        extra, f = int(self.dof) - dof, math.nan
        if extra > 0 and dof > 0 and together > _ROUNDING * self.count:
            f = max(together - apart, 0) / extra / (max(apart, _ROUNDING * self.count) / dof)
        p = math.nan if math.isnan(f) else f_tail(f, extra, dof)
        is_parallelism = bool(self.shared) and {*self.shared} == {*shape_parameters(self._spec)}
        return SharingTest(self.shared, f, (extra, dof), p, is_parallelism)

    @cached_property
    @np.errstate(all="ignore")
    def potencies(self) -> list[Estimate | None]:
        """The reference's dose over each other curve's."""
        profiler, dose = self.profiler, dose_of(self._spec)
        if self.reference is None or dose is None or not isinstance(profiler, JointProfiler):
            return [None] * len(self.fits)
        profile_together(self.fits)
        name, reference = dose[0], self.fits[self.reference]
        scale, meaning = reference.error_scale, f"the reference's {name} over this curve's"
        logs, errors, ends = profiler.log_ratios(name, self.reference, reference.quantile * scale)
        rows = np.c_[np.exp(logs), np.exp(logs) * errors * scale, np.exp(ends)].tolist()

        def is_known(fit: Fit) -> bool:
            return any(each.name == name and each.determined for each in fit.estimates)

        def is_adrift(fit: Fit) -> bool:
            return any(e.name == name and -e.low == e.high == math.inf for e in fit.estimates)

        def potency(fit: Fit, value: float, se: float, low: float, high: float) -> Estimate:
            instead = ""
            if has_no_response(fit):
                low, high, instead = -math.inf, math.inf, NO_RESPONSE
            elif is_adrift(fit) and is_known(reference):
                low, high, instead = -math.inf, math.inf, NOT_DETERMINED
            elif (
                low == 0
                or math.isinf(high)
                or math.isnan(value)
                or has_no_response(reference)
                or is_known(fit) != is_known(reference)
            ):
                instead = NOT_DETERMINED
            return Estimate(POTENCY, meaning, value, se, low, high, math.nan, math.nan, instead)

        pairs = zip(self.fits, rows, strict=True)
        return [None if fit is reference else potency(fit, *row) for fit, row in pairs]


def comparison_of(fit: Fit) -> SharingTest | None:
    joint = fit.estimation
    return joint.comparison if isinstance(joint, JointEstimation) and joint.shared else None


def potency_of(fit: Fit) -> Estimate | None:
    """None for the reference itself, or if there is none."""
    joint = fit.estimation
    return joint.potencies[fit.curve_index] if isinstance(joint, JointEstimation) else None
