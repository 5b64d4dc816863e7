"""The sheets that every fit has."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace

import numpy as np

from curvefit_app.analysis.left_out import without_samples
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.fitting.estimates import NO_RESPONSE, Estimate, profile_together
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.rows import Skipped
from curvefit_app.presentation.sheet import Cell, Sheet, stack
from curvefit_app.presentation.wording import level_percent

CURVE_POINTS = 201


def for_each(outcome: Outcome, make: Callable[[Result, Fit], Sheet]) -> Sheet:
    """One sheet that covers every curve that was fitted."""
    return _stack_curves([(result, make(result, fit)) for result, fit in outcome.require_fits()])


def _stack_curves(parts: list[tuple[Result, Sheet]]) -> Sheet:
    first_rows: dict[Hashable, int] = {}
    start = 0
    for result, sheet in parts:
        if sheet.row_count:
            first_rows[result] = start
        start += sheet.row_count
    whole = stack([(result.curve.label, sheet) for result, sheet in parts])
    return replace(whole, first_rows=first_rows)


def coefficients(outcome: Outcome) -> Sheet:
    level = level_percent(outcome)
    header = "Name", "Term", "Value", "Std. error", f"{level} low", f"{level} high", "t", "p"

    def make(_: Result, fit: Fit) -> Sheet:
        return Sheet.of_rows("Coefficients", header, map(_estimate_row, fit.estimates))

    profile_together(fit for _, fit in outcome.fitted)
    return for_each(outcome, make)


def exact_cells(estimate: Estimate | None) -> tuple[Cell, ...]:
    """The value, its standard error and the ends of its interval, with every digit."""
    if estimate is None or estimate.instead == NO_RESPONSE:
        return estimate.shown if estimate else None, None, None, None
    ends = ("open" if math.isinf(end) else end for end in (estimate.low, estimate.high))
    return estimate.shown, estimate.se if estimate.determined else None, *ends


def _estimate_row(e: Estimate) -> tuple[Cell, ...]:
    return e.name, e.term, *exact_cells(e), *((e.t, e.p) if e.determined else (None, None))


def statistic_rows(fit: Fit) -> list[tuple[str, Cell]]:
    stats, solution = fit.statistics, fit.solution
    rows: list[tuple[str, Cell]] = [("n", fit.n), ("Degrees of freedom", fit.dof)]
    if solution.penalised:
        rows += [("λ", solution.penalised.strength)]
        rows += [("Effective degrees of freedom", solution.parameter_count)]
    if solution.through_origin:
        rows += [("R² (uncentred)", stats.r_squared), ("R² (centred)", stats.r_squared_centred)]
    else:
        rows += [("R²", stats.r_squared)]
    rows += [
        ("Adjusted R²", stats.adjusted_r_squared),
        ("Residual SD", fit.residual_sd),
        ("RSS", solution.rss),
        ("Maximum-likelihood σ", stats.sigma_ml),
        ("Log-likelihood", stats.log_likelihood),
        ("AICc", stats.aicc),
        ("BIC", stats.bic),
    ]
    if fit.is_absolute:
        rows += [("χ²", stats.chi_squared), ("p of χ²", stats.chi_squared_p)]
    return rows


def statistics(outcome: Outcome) -> Sheet:
    header = "Statistic", "Value"
    return for_each(
        outcome, lambda _, fit: Sheet.of_rows("Statistics", header, statistic_rows(fit))
    )


def covariance(outcome: Outcome) -> Sheet:
    """As wide as the largest model, since Auto may give the curves different degrees."""
    names = max((fit.solution.names for _, fit in outcome.fitted), key=len, default=())

    def make(_: Result, fit: Fit) -> Sheet:
        own = fit.solution.names
        matrix = np.pad(
            fit.covariance, ((0, len(names) - len(own)), (0, 0)), constant_values=np.nan
        )
        return Sheet("Covariance", ("Name", *names), (own, *matrix))

    return for_each(outcome, make)


def _curve_sheet(outcome: Outcome, title: str, fit: Fit, points: np.typing.ArrayLike) -> Sheet:
    x = tuple(np.asarray(points, float).reshape(-1, len(outcome.x)).T)
    at, level = fit.predict(x), level_percent(outcome)
    header = [*(axis.name for axis in outcome.x), "Curve value"]
    columns = [*x, at.y]
    for kind, half_width in (("confidence", at.confidence), ("prediction", at.prediction)):
        header += [f"{level} {kind} low", f"{level} {kind} high"]
        columns += [at.middle - half_width, at.middle + half_width]
    notes = ["extrapolated" if outside else "" for outside in at.extrapolated]
    return Sheet(title, (*header, "Note"), (*columns, notes), flagged=at.extrapolated)


def predictions(outcome: Outcome) -> Sheet:
    points = outcome.analysis.points_to_evaluate
    return for_each(outcome, lambda _, fit: _curve_sheet(outcome, "Predictions", fit, points))


def sampled_curve(outcome: Outcome) -> Sheet:
    """Even steps along each input in turn, with any others in the middle of their range."""

    def make(_: Result, fit: Fit) -> Sheet:
        slices = np.tile(fit.domain.middles, (len(outcome.x), CURVE_POINTS, 1))
        for i, (low, high) in enumerate(fit.domain.ranges):
            spaced = np.geomspace if outcome.analysis.view.log_x and low > 0 else np.linspace
            slices[i, :, i] = spaced(low, high, CURVE_POINTS)
        return _curve_sheet(outcome, "Curve", fit, slices)

    return for_each(outcome, make)


def fitted_values(outcome: Outcome) -> Sheet:
    """Every row that was used."""
    y_name = outcome.fitted[0][1].y_label if len(outcome.fitted) == 1 else "Observed"
    header = "Row", *(axis.name for axis in outcome.x), y_name, "Fitted", "Residual", "Weight"

    def make(_: Result, fit: Fit) -> Sheet:
        root = (fit.solved or fit.weights.problem).root
        rows = fit.domain.table_rows(np.arange(fit.n)) + 1
        weights = np.ones(fit.n) if root is None else root * root
        columns = rows, *fit.domain.x, fit.y, fit.values(fit.domain.x), fit.residuals, weights
        return Sheet("Fitted values", header, columns)

    return for_each(outcome, make)


def rows_left_out(skipped: list[Skipped]) -> Sheet:
    rows = np.concatenate([np.empty(0, np.intp), *(entry.rows for entry in skipped)])
    reasons = np.array([entry.reason for entry in skipped], object)
    order = np.argsort(rows, kind="stable")
    each = reasons.repeat([len(entry.rows) for entry in skipped])[order]
    return Sheet("Rows left out", ("Row", "Reason"), (rows[order] + 1, each))


def left_out(outcome: Outcome) -> Sheet:
    """Every row that was not used, with its reason."""
    each = [(result, without_samples(outcome, result)) for result in outcome.results]
    return _stack_curves([(result, rows_left_out(skipped)) for result, skipped in each])
