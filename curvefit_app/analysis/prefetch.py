"""Work done early on a worker, so that the window finds it ready."""

from contextlib import suppress

from curvefit_app import limits
from curvefit_app.analysis.outcome import Analysis
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.engine import fit_output

EQUATIONS_SHOWN = 8

_INSTANT_ROWS = 20_000  # so few are reduced within a frame anyway


def ready_to_show(analysis: Analysis) -> Analysis:
    """Work out the lazy parts of a fit that are always on screen."""
    for _, fit in analysis.fitted[:EQUATIONS_SHOWN]:
        _ = fit.equation, fit.statistics, fit.coefficients
    return analysis


def is_worth_preparing(analysis: Analysis) -> bool:
    return analysis.project.table.row_count > _INSTANT_ROWS


def prepare_degrees(analysis: Analysis) -> None:
    """Reduce the rows at the highest degree, after which a drag of the degree needs no pass."""
    project = analysis.project.with_options(degree=limits.DEGREE).with_penalty(kind="none")
    for result, fit in analysis.fitted:
        reusable = not (fit.weights.follow_curve or fit.robust)
        has_degree = fit.solution.degree is not None and len(analysis.x) == 1
        if reusable and has_degree and fit.n > _INSTANT_ROWS:
            with suppress(CurvefitError):
                fit_output(result.response.output, project.settings.fit)
