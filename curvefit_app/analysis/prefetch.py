"""Work done early on a worker, so that the window finds it ready."""

from contextlib import suppress

from curvefit_app import limits
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.engine import fit_output

EQUATIONS_SHOWN = 8

_INSTANT_ROWS = 20_000  # so few are reduced within a frame anyway


def ready_to_show(outcome: Outcome) -> Outcome:
    """Work out the lazy parts of a fit that are always on screen."""
    for _, fit in outcome.fitted[:EQUATIONS_SHOWN]:
        _ = fit.equation, fit.statistics, fit.standard_errors
    return outcome


def is_worth_preparing(outcome: Outcome) -> bool:
    return outcome.analysis.table.row_count > _INSTANT_ROWS


def prepare_degrees(outcome: Outcome) -> None:
    """Reduce the rows at the highest degree, after which a drag of the degree needs no pass."""
    analysis = outcome.analysis.with_options(degree=limits.DEGREE).with_penalty(kind="none")
    for result, fit in outcome.fitted:
        reusable = not (fit.weights.follow_curve or fit.robust)
        has_degree = fit.solution.degree is not None and len(outcome.x) == 1
        if reusable and has_degree and fit.n > _INSTANT_ROWS:
            with suppress(CurvefitError):
                fit_output(result.curve.output, analysis.settings.fit)
