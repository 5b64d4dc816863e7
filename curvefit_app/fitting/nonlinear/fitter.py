"""Fit a named curve or a typed formula to one set of points, under weights that may change."""

from collections.abc import Mapping, Sequence

import numpy as np

from curvefit_app.arrays import Array, Indices
from curvefit_app.errors import CurvefitError, Notice
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.formula import Node
from curvefit_app.fitting.nonlinear.form import NamedCurve
from curvefit_app.fitting.nonlinear.levenberg_marquardt import Descent
from curvefit_app.fitting.nonlinear.model import FittedCurve
from curvefit_app.fitting.nonlinear.report import report, sketch
from curvefit_app.fitting.nonlinear.rows import Rows
from curvefit_app.fitting.nonlinear.setup import check_rows, pose, starts_for
from curvefit_app.fitting.nonlinear.solve import Fit
from curvefit_app.fitting.nonlinear.starts.outliers import most_robust, without_spikes
from curvefit_app.fitting.nonlinear.starts.typed import typed_form
from curvefit_app.fitting.nonlinear.variable_projection import Problem
from curvefit_app.fitting.solution import Solution
from curvefit_app.fitting.spec import Parameter, Value

_SAME_VALLEY = 2  # the factor by which a row's √w may change before the search is repeated


class CurveFitter:
    """Minimises Σ w·(y − f(x))². It serves one fit, so nothing carries over from another."""

    def __init__(
        self,
        curve: NamedCurve | Node,
        options: Mapping[str, Value],
        parameters: Sequence[Parameter],
        domain: Domain,
        y: Array,
    ) -> None:
        if isinstance(curve, Node):
            self._form = typed_form(curve, domain)
        elif len(domain.x) > 1:
            raise CurvefitError(f"{curve.label} takes one x column; for more, type a formula.")
        else:
            self._form = curve.form(options)
        self._settings = [p for p in parameters if p.name in self._form.meanings]
        self._domain, self._y = domain, y
        self._first: tuple[Indices | slice, Rows] | None = None
        self._searched: Rows | None = None
        self._last: FittedCurve | None = None
        self._notices: Sequence[Notice] = ()

    @np.errstate(all="ignore")
    def solve(
        self, root_weights: Array | None, like: FittedCurve | None, rough: bool, robust: bool
    ) -> Solution:
        """`like`, a fit of the same points, skips the search. A `rough` fit has no errors."""
        heaviest = 1.0 if root_weights is None else float(root_weights.max())
        rows = self._ordered(None if root_weights is None else root_weights / heaviest)
        fit = Fit(self._form, pose(self._form, self._settings, rows), self._domain)
        if start := like or (None if self._has_moved(rows) else self._last):
            found = fit.resume(start.parameters, hasty=rough and start is self._last)
        else:
            found = self._search(fit)
            self._searched, self._notices = rows, fit.notices
        if not rough:
            return report(self._form, fit.problem, *fit.finish(found), heaviest, self._notices)
        curve = fit.curve(found)
        if robust and not (like or self._last):
            curve = self._resistant(fit.problem, curve)
        self._last = curve
        return sketch(curve)

    def _ordered(self, root: Array | None) -> Rows:
        if self._first is None:
            given = Rows(self._domain.x, self._y, root)
            self._first = (order := given.order()), given[order]
            check_rows(self._form, self._settings, self._first[1], self._domain)
            return self._first[1]
        order, rows = self._first
        return Rows(rows.x, rows.y, None if root is None else root[order])

    def _has_moved(self, rows: Rows) -> bool:
        if self._searched is None:
            return True
        old, new = (w / np.median(w) for w in (self._searched.weights, rows.weights))
        return not (np.maximum(old, new) <= _SAME_VALLEY**2 * np.minimum(old, new)).all()

    def _search(self, fit: Fit) -> Descent:
        starts = starts_for(self._form, self._settings, fit.problem)
        return fit.search(starts, self._last.parameters if self._last else None)

    def _resistant(self, problem: Problem, curve: FittedCurve) -> FittedCurve:
        """`curve` or a fit of the tame rows alone, whichever the bisquare prefers."""
        rows = problem.rows
        if (tame := without_spikes(rows)) is None:
            return curve
        other = Fit(self._form, problem.on(tame), self._domain)
        curves = curve, other.curve(self._search(other))
        return curves[most_robust(rows, [each.values(rows.x) for each in curves])]
