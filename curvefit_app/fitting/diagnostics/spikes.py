"""One reading that is far off, found by refitting without it.

Studentised residuals can miss it: a nonlinear curve may bend right through a spike, and then its
neighbours look wrong instead.
"""

from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Indices, take
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.diagnostics.influence import critical_t, influence, is_exact
from curvefit_app.fitting.engine import fit_output
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.rows import Output, Series, prepare
from curvefit_app.fitting.spec import Weighting


@dataclass(frozen=True, eq=False)
class Spike:
    place: int  # among the fitted rows
    others: Fit  # the same model without it


def part_of(output: Output, places: Indices, weighting: Weighting) -> Output:
    """Some of an output's rows, ready to be fitted with `weighting`."""
    data, domain = output.data, output.data.domain
    x = [Series(*named) for named in zip(domain.labels, take(domain.x, places), strict=True)]
    y, column = Series(data.y_labels[output.index], output.y[places], blank=output.blank), None
    if data.column is not None and weighting.kind in ("column", "sigma"):
        column = Series(weighting.column or "", data.column[places])
    x_sd = None
    if data.x_sd is not None and weighting.kind == "sigma":
        x_sd = Series(weighting.x_sigma_column or "", data.x_sd[places])
    return prepare(x, [y], weighting, column, rows=domain.table_rows(places), x_sd=x_sd)[0]


@np.errstate(all="ignore")
def lone_spike(fit: Fit) -> Spike | None:
    """The row, if there is one, that the curve through the others misses by too much."""
    if fit.dof < 2 or fit.solution.root is None or fit.robust or fit.is_penalised or is_exact(fit):
        return None
    if fit.solution.shared:  # the curve through the others would be one that shares nothing
        return None
    best, largest = None, critical_t(fit, fit.dof - 1)
    for place in _likeliest(fit):
        rest = part_of(fit.output, np.delete(np.arange(fit.n), place), fit.spec.weighting)
        try:
            others = fit_output(rest, fit.spec)
        except CurvefitError:
            continue
        if (t := _deletion_t(fit, others, place)) > largest:
            best, largest = Spike(place, others), t
    return best


def _likeliest(fit: Fit) -> list[int]:
    """The row furthest from the curve, and those furthest above and below their neighbours."""
    places = [np.nan_to_num(np.abs(influence(fit).studentised)).argmax()]
    if len(fit.domain.x) == 1:
        order = np.argsort(fit.domain.x[0], kind="stable")
        y = fit.y[order]
        jumps = y - np.r_[y[1], (y[:-2] + y[2:]) / 2, y[-2]]
        places += [order[jumps.argmax()], order[jumps.argmin()]]
    return list(dict.fromkeys(map(int, places)))


def _deletion_t(fit: Fit, others: Fit, place: int) -> float:
    """The studentised residual, from the fall in RSS and so with no linear approximation."""
    # Both curves are judged under one set of weights, which the spike has not distorted.
    values = others.solution.curve.values(fit.domain.x)
    spread = others.weights.spread(fit.domain.x, values)
    if fit.root_weights is not None and not fit.weights.follow_curve:
        spread = 1 / fit.root_weights
    squares = np.square((fit.y - values) / spread)
    before = min(np.square(fit.residuals / spread).sum(), squares.sum())
    after = np.delete(squares, place).sum()
    return float(np.sqrt((before - after) / (after / others.dof)))
