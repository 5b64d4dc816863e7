"""One curve's view of an estimation, linear or not. Everything is worked out on demand."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Inputs, frozen, in_blocks, length, take
from curvefit_app.errors import Notice
from curvefit_app.fitting import equation
from curvefit_app.fitting.distributions import t_quantile
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.estimates import Estimate as Estimate
from curvefit_app.fitting.estimates import estimates_of
from curvefit_app.fitting.estimation import Estimation
from curvefit_app.fitting.formula import Node, Style, render
from curvefit_app.fitting.linear.problem import Problem
from curvefit_app.fitting.rows import Output
from curvefit_app.fitting.solution import Solution
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.fitting.statistics import Statistics, Totals, statistics, totals
from curvefit_app.fitting.uncertainty.bands import Bands, Prediction, one_degree_higher
from curvefit_app.fitting.uncertainty.blank import BlankEffect, blank_effect
from curvefit_app.fitting.uncertainty.mismatch import Mismatch, mismatch_of
from curvefit_app.fitting.weighting.robust import Bisquare, huber_scale
from curvefit_app.fitting.weighting.weights import Weights

_PROBES = 256


@dataclass(frozen=True, eq=False)
class Fit:
    output: Output
    spec: FitSpec
    estimation: Estimation
    weights: Weights  # without the robust fit's
    robust: Bisquare | None = None
    solved: Problem | None = None  # with the robust fit's weights too
    provisional: bool = False
    curve_index: int = 0  # among the estimation's curves

    @cached_property
    def solution(self) -> Solution:
        solution = self.estimation.solutions[self.curve_index]
        frozen(solution.coefficients)
        return solution

    @property
    def parameters(self) -> Array:
        """The coefficients' values. A curve fitted alone need not work out its errors for them."""
        return self.solution.coefficients if self.spec.is_joint else self.estimation.parameters

    @property
    def domain(self) -> Domain:
        return self.output.data.domain

    @property
    def y(self) -> Array:
        return self.output.y

    @property
    def y_label(self) -> str:
        return self.output.data.y_labels[self.output.index]

    @property
    def root_weights(self) -> Array | None:
        return self.weights.problem.root

    @property
    def n(self) -> int:
        return self.domain.count

    @property
    def dof(self) -> float:
        return self.estimation.dof

    @property
    def is_penalised(self) -> bool:
        return bool(self.solution.penalised and self.solution.penalised.strength)

    @property
    def is_absolute(self) -> bool:
        return self.spec.weighting.absolute_sigma and self.spec.weighting.kind == "sigma"

    @property
    def residual_sd(self) -> float:
        """s, the scatter of a point of weight 1. The robust fit has its own estimate."""
        if self.dof < 1e-9:
            return math.nan
        return self.robust.scale if self.robust else math.sqrt(self.estimation.objective / self.dof)

    @property
    def unit_sd(self) -> float:
        """The scatter that intervals assume for a point of weight 1."""
        if self.is_absolute:
            return 1.0
        return self.residual_sd * (self.blank_effect.scatter_share if self.blank_effect else 1)

    @cached_property
    def error_scale(self) -> float:
        """What multiplies the solution's covariance roots."""
        if not self.robust or self.dof < 1e-9:
            return self.unit_sd
        root = 1.0 if self.root_weights is None else self.root_weights
        return huber_scale(self.residuals * root, self.robust.scale, self.dof, self.is_absolute)

    @cached_property
    def error_root(self) -> Array:
        """Times a solution's root, it gives that of the whole covariance, the blank's included."""
        assert self.solution.root is not None
        own = np.diag(np.full(self.solution.root.shape[1], self.error_scale))
        return np.c_[own, self.blank_effect.column(self.unit_sd)] if self.blank_effect else own

    @cached_property
    def blank_effect(self) -> BlankEffect | None:
        return blank_effect(self)

    @cached_property
    def mismatch(self) -> Mismatch | None:
        """The scatter model, if the residuals contradict the weights."""
        return mismatch_of(self)

    @cached_property
    def one_degree_higher(self) -> "Fit | None":
        return one_degree_higher(self)

    @property
    def has_errors(self) -> bool:
        return self.solution.root is not None and not math.isnan(self.error_scale)

    @property
    def interval_dof(self) -> float:
        """Fewer than n − p when the weights are estimates too, by Satterthwaite's rule."""
        return math.inf if self.is_absolute else self.dof / (1 + self.dof / self.weights.dof)

    @cached_property
    def quantile(self) -> float:
        """t for the chosen level."""
        return t_quantile((1 + self.spec.level) / 2, self.interval_dof)

    @cached_property
    def _covariance_root(self) -> Array:
        root = self.solution.coefficient_root
        missing = np.full((len(self.solution.names), 1), np.nan)
        with np.errstate(all="ignore"):
            return missing if root is None or not root.size else root @ self.error_root

    @cached_property
    def standard_errors(self) -> Array:
        return frozen(length(self._covariance_root, axis=1))

    @cached_property
    def covariance(self) -> Array:
        with np.errstate(all="ignore"):
            return frozen(self._covariance_root @ self._covariance_root.T)

    @cached_property
    def derived_errors(self) -> Array:
        """Of values such as a half-life, by the delta method."""
        items, root = self.solution.derived, self.solution.root
        with np.errstate(all="ignore"):
            parts = [d.gradient @ root @ self.error_root for d in items if root is not None]
        return np.array([length(part) for part in parts])

    @cached_property
    def estimates(self) -> tuple[Estimate, ...]:
        """The coefficients, then the derived values. A nonlinear fit must profile them first."""
        return estimates_of(self)

    @property
    def coefficients(self) -> tuple[Estimate, ...]:
        return self.estimates[: len(self.solution.names)]

    @property
    def derived(self) -> tuple[Estimate, ...]:
        return self.estimates[len(self.solution.names) :]

    @cached_property
    def _totals(self) -> Totals:
        problem = self.solved or self.weights.problem
        found: Totals = problem.derived.get(
            ("totals", self.output.index), lambda: totals(self.y, problem.root)
        )
        return found

    @cached_property
    def statistics(self) -> Statistics:
        chi_squared = self.solution.rss if self.is_absolute else math.nan
        if self.is_absolute and self.robust and self.root_weights is not None:
            # The bisquare weights in RSS would hide the very scatter that χ² tests for.
            size = float(length(self.residuals * self.root_weights))
            chi_squared = size * size
        has_likelihood = not (self.robust or self.solution.shared)
        return statistics(self.solution, self._totals, has_likelihood, chi_squared)

    def values(self, x: Inputs) -> Array:
        return self.solution.curve.values(x)

    def curve_sd(self, x: Inputs) -> Array:
        """√(gᵀCg), the curve's textbook standard error, with no share of a blank's."""
        root, curve = self.solution.root, self.solution.curve
        if root is None:
            return np.full(len(x[0]), np.nan)
        with np.errstate(all="ignore"):
            return (
                in_blocks(lambda part: length(root.T @ curve.gradient(part)), x) * self.error_scale
            )

    def predict(self, x: Inputs, new_points: bool = True) -> Prediction:
        """The curve and its intervals. Without `new_points`, the prediction interval is NaN."""
        return Bands(self).predict(x, new_points)

    @cached_property
    def residuals(self) -> Array:
        # In this order numpy can reuse the array of values, and so needs no second one.
        return frozen(-self.values(self.domain.x) + self.y)

    @cached_property
    def _probe(self) -> equation.Probe:
        domain, sums, root = self.domain, self._totals, self.root_weights
        rows = np.append(np.arange(0, self.n, math.ceil(self.n / _PROBES)), sums.heaviest)
        x = take(domain.x, rows)
        spread = np.ones(len(rows)) if root is None else 1 / root[rows]
        if len(x) == 1:
            grid, order = np.linspace(*domain.ranges[0], 65), np.argsort(x[0])
            spread = np.append(spread, np.interp(grid, x[0][order], spread[order]))
            x = (np.append(x[0], grid),)
        y = self.values(x)
        span = sums.span or abs(float(self.y[0])) or 1.0
        scatter = np.nan_to_num(self.residual_sd) * spread
        # Where the probe is only a sample of the rows, the others need some room too.
        allowed = np.clip(0.05 * scatter, 1e-6 * span, 1e-3 * span) * (
            0.9 if self.n <= _PROBES else 0.5
        )
        defined = np.isfinite(y)
        return equation.Probe(take(x, defined), y[defined], allowed[defined], span)

    @cached_property
    def rounded_tree(self) -> Node | None:
        """The equation as shown; None when a term is a Python function, or no formula will do."""
        with np.errstate(all="ignore"):
            return equation.rounded(self.solution.templates(), self._probe)

    @cached_property
    def exact_tree(self) -> Node | None:
        with np.errstate(all="ignore"):
            return equation.exact(self.solution.templates(), self._probe)

    @cached_property
    def equation(self) -> str:
        """As shown, in the columns' names."""
        if self.rounded_tree is None:
            with np.errstate(all="ignore"):
                terms = self.solution.curve.gradient(self._probe.x)
                short = equation.rounded_sum(self.solution.coefficients, terms, self._probe)
            pairs = zip(short, self.solution.terms, strict=True)
            right = " + ".join(f"{b!r}·{term}".removesuffix("·1") for b, term in pairs if b)
            return f"{self.y_label} = {right or 0}".replace("+ -", "− ").replace("= -", "= −")
        return f"{self.y_label} = {render(self.rounded_tree, 'text', self.domain.label_of)}"

    def formula(self, style: Style = "python", labels: Mapping[str, str] | None = None) -> str:
        """The right-hand side with every digit, in x (or x1, x2, …) unless `labels` rename them."""
        return render(self.exact_tree, style, labels or {}) if self.exact_tree else ""

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        found = list(self.solution.notices)
        if self.dof < 1e-9:
            text = "The curve passes through every point, so the data say nothing of its errors."
            found.append(Notice("exact-fit", text))
        elif self.is_penalised and self.solution.root is None:
            text = "Lasso and elastic net give no errors or bands, as the data chose the terms."
            found.append(Notice("no-errors", text))
        elif self.is_penalised:
            text = "Ridge errors and bands are approximate, and there are no p-values."
            found.append(Notice("approximate-errors", text))
        if not self._totals.span and self.n > 1:
            found.append(Notice("constant-y", f"{self.y_label} is constant, so R² has no meaning."))
        return tuple(found)
