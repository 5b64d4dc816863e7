"""What a fit's residuals show, as sentences to act on, each with the change that it suggests.

The outlier test already raises a false alarm in 5% of good data sets. The other tests therefore
use a strict level, which adds about 2% between them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.analysis.curves import CurveData
from curvefit_app.arrays import Array, Indices
from curvefit_app.errors import name_rows
from curvefit_app.fitting.catalogue import BASES
from curvefit_app.fitting.diagnostics.alternatives import (
    FTest,
    Subset,
    deviance,
    extra_terms_test,
    has_replicates,
    powers,
    subset_of,
)
from curvefit_app.fitting.diagnostics.influence import is_exact
from curvefit_app.fitting.diagnostics.pattern import LackOfFit, Runs
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.spec import WEIGHTINGS, Weighting
from curvefit_app.limits import DEGREE
from curvefit_app.progress import checkpoint
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.edits import exclude

_SIGNIFICANCE = 0.003
_SHARE_THAT_MATTERS = 0.05  # of the residual sum of squares
_RUNS_THAT_MATTER = 0.8  # of the number expected
_CLEAR_DEVIANCE = 7.0
_DEVIANCE_THAT_MATTERS = 0.04  # for each row; the SD then varies by a factor of about 1.6
_MANY_SUSPECTS = 5


Action = tuple[str, Callable[[Analysis], Analysis]]


@dataclass(frozen=True)
class Finding:
    code: str
    text: str
    button: str | None = None
    apply: Callable[[Analysis], Analysis] | None = None
    alternatives: tuple[Action, ...] = ()  # further buttons


def faults(fit: Fit, suspects: Indices, lack: LackOfFit | None, runs: Runs | None) -> list[Finding]:
    """What is wrong with the model or weights, judged without the `suspects`; worst first."""
    misses = bool(lack and _matters(lack))
    misses |= bool(
        runs and runs.p < _SIGNIFICANCE and runs.runs < _RUNS_THAT_MATTER * runs.expected
    )
    shape = scatter = drift = None
    scattered = not (fit.robust and is_exact(fit, fit.robust.weights > 0))
    # Under shared parameters, every row of a short curve may be a suspect.
    if (
        scattered
        and len(suspects) < fit.n
        and not fit.is_penalised
        and fit.solution.root is not None
    ):
        subset = subset_of(fit, suspects)
        checkpoint()
        if len(fit.domain.x) == 1:
            scatter, subset = _scatter(fit, subset)
            # The lack-of-fit and runs tests are invalid if the weights are wrong.
            shape = _shape(fit, subset, misses and not scatter)
            if shape and not has_replicates(subset) and not _polynomial_would_do(fit, subset):
                scatter = None
        drift = None if shape else _drift(subset)
    if misses and not (shape or scatter):
        shape = _misses("weaken the penalty" if fit.is_penalised else "try another model")
    return [finding for finding in (shape, scatter, drift) if finding]


def misstated_sds(fit: Fit) -> Finding | None:
    """With absolute SDs, a χ² that is far too large or far too small."""
    p, ratio = fit.statistics.chi_squared_p, fit.residual_sd
    if p < _SIGNIFICANCE and ratio > 1.1:
        code, errors = "sigma-too-small", "small"
    elif p > 1 - _SIGNIFICANCE and ratio < 0.7:
        code, errors = "sigma-too-large", "large"
    else:
        return None
    return Finding(
        code,
        f"The points scatter {ratio:.2g} times as much as their SDs say, so the errors are too "
        f"{errors}: check the SDs, or scale the errors by the residuals.",
        "Scale the errors",
        lambda analysis: analysis.with_weighting(absolute_sigma=False),
    )


def _matters(test: FTest | LackOfFit) -> bool:
    return test.p < _SIGNIFICANCE and test.share > _SHARE_THAT_MATTERS


def _misses(remedy: str) -> Finding:
    return Finding("shape", f"The curve misses the points in a pattern: {remedy}.")


def higher_degree(degree: int) -> Finding:
    return Finding(
        "shape",
        f"The points bend away from the curve: try degree {degree}.",
        f"Use degree {degree}",
        lambda analysis: analysis.with_options(degree=degree),
    )


def other_weights(text: str, weighting: Weighting) -> Finding:
    name = "no weights" if weighting.kind == "none" else f"{WEIGHTINGS[weighting.kind]} weights"
    return Finding(
        "scatter",
        f"{text}: try {name}.",
        f"Use {name}",
        lambda analysis: analysis.with_fit(weighting=weighting),
    )


def _extra_terms(fit: Fit, subset: Subset, more: int) -> Array:
    """Polynomial terms that give the model `more` extra degrees of flexibility."""
    if (degree := fit.solution.degree) is None:
        return powers(subset.position, round(fit.solution.parameter_count) - 1 + more)
    u = (subset.x[0] - fit.domain.middles[0]) / fit.domain.halves[0]
    if fit.spec.model.intercept:
        return powers(u, degree + more)[degree + 1 :]
    return powers(u, degree + more - 1)[degree:] * (subset.x[0] / float(np.abs(subset.x[0]).max()))


def _polynomial_would_do(fit: Fit, subset: Subset) -> bool:
    """Whether two more terms leave only scatter, which can then be judged."""
    return not _matters(
        extra_terms_test(
            subset.with_terms(_extra_terms(fit, subset, 2)), _extra_terms(fit, subset, 6)
        )
    )


def _shape(fit: Fit, subset: Subset, misses: bool) -> Finding | None:
    model, degree = fit.spec.model, fit.solution.degree
    one, two = (extra_terms_test(subset, _extra_terms(fit, subset, more)) for more in (1, 2))
    if fit.solution.through_origin and not model.intercept:
        offset = extra_terms_test(subset, np.ones((1, len(subset.rows))))
        if _matters(offset) and offset.p <= min(one.p, two.p):
            return Finding(
                "intercept",
                "The points do not head for the origin: give the curve an intercept.",
                "Add an intercept",
                lambda analysis: analysis.with_model(intercept=True),
            )
    if not (misses or _matters(one) or _matters(two)):
        return None
    best = one if one.p <= two.p or one.share > 0.9 * two.share else two
    helps = best.p < 0.05 and best.share > _SHARE_THAT_MATTERS
    if degree is not None and model.kind in ("polynomial", "chebyshev") and helps:
        higher = degree + (1 if best is one else 2)
        if higher <= DEGREE:
            return higher_degree(higher)
    if fit.solution.peaks:
        return _misses("add a peak, narrow the x range, or try another baseline or shape")
    if has_replicates(subset) and not helps:
        return _misses("check how each level was made up, or try another model")
    return _misses("try another model")


def _scatter(fit: Fit, subset: Subset) -> tuple[Finding | None, Subset]:
    """Advice on the weights, and the subset under the weights that suit it."""
    kind, label, (low, high) = fit.spec.weighting.kind, fit.domain.labels[0], fit.domain.ranges[0]
    by_y = subset.fitted.min() > 0 or subset.fitted.max() < 0
    # A zero dose anchors a curve's asymptote, and 1/x weights would leave it out.
    anchored = by_y and fit.spec.model.kind not in BASES and not subset.x[0].all()
    by_x = (low >= 0 or high <= 0) and not anchored
    # 1/x weights leave the blanks out, so all weightings are compared without them.
    some = subset.where(subset.x[0] != 0) if by_x else subset
    if kind == "replicates" or len(some.rows) < 6:
        return None, subset
    spreads = {"none": np.ones(len(some.rows))}
    if by_x:
        spreads |= {"1/x": np.abs(some.x[0]) ** 0.5, "1/x^2": np.abs(some.x[0])}
    if by_y:
        spreads |= {"1/y": np.abs(some.fitted) ** 0.5, "1/y^2": np.abs(some.fitted)}
    spreads |= {f"{k}": some.spread * np.exp(k * some.position) for k in (-2, -1, -0.4, 0.4, 1, 2)}
    # Extra terms keep a misfit of the curve's shape from being mistaken for scatter.
    flexible = some.with_terms(_extra_terms(fit, some, 2 if len(some.rows) > 11 else 1))
    present = deviance(flexible, some.spread)
    needed = max(_CLEAR_DEVIANCE, _DEVIANCE_THAT_MATTERS * len(some.rows))
    gains = {name: present - deviance(flexible, spread) for name, spread in spreads.items()}
    # From the simplest group of weights on, a group wins only by clearly beating the best so far.
    best: str = kind
    for group in ("none", "1/x", "1/x^2"), ("1/y", "1/y^2"), set(spreads) - set(WEIGHTINGS):
        leader = max(sorted(group), key=lambda name: gains.get(name, -np.inf))
        extra = 0 if leader in WEIGHTINGS else 3 if best == kind else np.inf
        if needed + extra < gains.get(leader, 0) - (0 if best == kind else gains[best]) < np.inf:
            best = leader
    if best == kind:
        return None, subset
    better = replace(some, spread=spreads[best] / spreads[best].max())
    if best not in WEIGHTINGS:
        trend = "grows" if float(best) > 0 else "shrinks"
        text = f"Scatter {trend} as {label} rises"
        if kind != "none":
            text += ", beyond what the weights allow"
        return Finding("scatter", f"{text}: weight by a column of SDs, if you have them."), better
    text = f"Scatter grows with {fit.y_label if 'y' in best else label}"
    if kind != "none":
        text = "The scatter does not follow the present weights"
    return other_weights(text, Weighting(best)), better  # type: ignore[arg-type]


def _drift(subset: Subset) -> Finding | None:
    steps = np.diff(subset.levels[np.argsort(subset.rows, kind="stable")])
    if (steps >= 0).all() or (steps <= 0).all():
        return None  # in order of x, drift cannot be told from the curve's own shape
    if not _matters(extra_terms_test(subset, (subset.rows - subset.rows.mean())[None])):
        return None
    return Finding(
        "drift",
        "The residuals drift from the first row to the last: check whether the instrument or "
        "the samples changed during the run.",
    )


def describe_suspects(rows: Indices) -> str:
    verb = "lies" if len(rows) == 1 else "lie"
    return f"{name_rows(rows).capitalize()} {verb} further from the curve than the scatter explains"


def about_suspects(curve: CurveData, fit: Fit, places: Indices, after_others: bool) -> Finding:
    """`places` are among the fitted rows."""
    rows = np.unique(fit.domain.table_rows(places))
    text, them = describe_suspects(rows), "it" if len(rows) == 1 else "them"
    if after_others:
        return Finding("suspects", f"{text}: see whether a better fit cures that.")
    if fit.robust:
        return Finding("suspects", f"{text}; the robust fit gives {them} little or no weight.")
    if len(rows) > _MANY_SUSPECTS:
        return Finding(
            "suspects",
            f"{text}: a robust fit would give them less weight.",
            "Use a robust fit",
            lambda analysis: analysis.with_fit(robust=True),
        )
    # A row may hold several readings, of which only the suspect one must go.
    points = curve.fitted
    cells = [(points.rows[[place]], curve.y_columns[points.columns[place]]) for place in places]

    def without_them(analysis: Analysis) -> Analysis:
        for row, column in cells:
            analysis = exclude(analysis, row, True, column)
        return analysis

    what = name_rows(rows)
    if len(curve.y_columns) > 1:
        readings = "reading" if len(places) == 1 else f"{len(places)} readings"
        what = f"the suspect {readings} in {what}"
    return Finding(
        "suspects",
        f"{text}: check {them}, and exclude {them} if something went wrong.",
        f"Exclude {what}",
        without_them,
    )
