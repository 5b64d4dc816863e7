"""The one function from a project to its results."""

from dataclasses import dataclass, field, replace
from typing import Any

from curvefit_app.analysis.responses import Response, Responses, responses_of
from curvefit_app.errors import CurvefitError, Notice
from curvefit_app.fitting.engine import fit_output
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.weights import depends_on_y
from curvefit_app.memo import Memo
from curvefit_app.progress import checkpoint
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import Axis, column_named, used_names
from curvefit_app.tables.reading import Doubt

_WEIGHTS_REVERSED = Notice(
    "weights-after-blank",
    "The curve falls from the blank, so these weights follow the distance below it and not the "
    "reading: if the scatter grows with the reading, do not subtract the blank.",
)


@dataclass(frozen=True, eq=False)
class Result:
    """One curve: a fit, or the reason why there is none."""

    response: Response
    fit: Fit | None
    error: CurvefitError | None = None
    derived: Memo[Any] = field(default_factory=lambda: Memo(16))
    """Work on the fit, such as diagnostics, kept for whoever asks next."""


@dataclass(frozen=True, eq=False)
class Outcome:
    analysis: Analysis
    x: tuple[Axis, ...]
    results: tuple[Result, ...]

    @property
    def fitted(self) -> list[tuple[Result, Fit]]:
        return [(result, result.fit) for result in self.results if result.fit]

    @property
    def failure(self) -> CurvefitError | None:
        """The first curve's fault, if any has one."""
        failed = next((result for result in self.results if result.error), None)
        if failed is None or failed.error is None or len(self.results) == 1:
            return failed.error if failed else None
        return CurvefitError(f"{failed.response.label}: {failed.error}", rows=failed.error.rows)


class Workspace:
    """What a refit can reuse. It changes how long `analyse` takes, never what it gives."""

    def __init__(self) -> None:
        self.axes: Memo[Axis] = Memo(1)
        self.responses: Memo[Responses] = Memo(2)
        self.results: Memo[tuple[Result, ...]] = Memo(1)


def doubt_about(analysis: Analysis) -> Doubt | None:
    """A doubt about how a column that the fit uses was read."""
    used = set(used_names(analysis.settings))
    return next((doubt for doubt in analysis.source.doubts if used & set(doubt.columns)), None)


def analyse(analysis: Analysis, workspace: Workspace | None = None, draft: bool = False) -> Outcome:
    """Fit every output and group. One that fails carries its error, and the others go on."""
    if doubt := doubt_about(analysis):
        raise CurvefitError(doubt.message)
    workspace, settings = workspace or Workspace(), analysis.settings
    key = (
        *(column_named(analysis.table, name) for name in used_names(settings)),
        analysis.table.row_count, analysis.excluded, settings.x, settings.y, settings.group,
        settings.replicate_columns, settings.time_unit, settings.x_range,
        settings.subtract_blank, settings.fit.weighting,
    )  # fmt: skip
    responses = workspace.responses.get(key, lambda: responses_of(analysis, workspace.axes))

    def fit_all() -> tuple[Result, ...]:
        results = []
        for done, response in enumerate(responses.each):
            checkpoint(done / len(responses.each) if done else None)
            results.append(_fit(response, analysis, draft))
        return tuple(results)

    fits_key = responses, repr(settings.fit)
    results = workspace.results.peek(fits_key) or fit_all()
    if not any(result.fit and result.fit.provisional for result in results):
        workspace.results.put(fits_key, results)
    return Outcome(analysis, responses.x, results)


def _fit(response: Response, analysis: Analysis, draft: bool) -> Result:
    if response.error:
        return Result(response, None, response.error)
    try:
        fit = fit_output(response.output, analysis.settings.fit, draft=draft)
    except CurvefitError as error:
        return Result(response, None, error.with_traceback(None))
    offset = response.blank_offset
    if offset and depends_on_y(fit.spec.weighting) and offset * fit.y.mean() < 0:
        notices = (*fit.solution.notices, _WEIGHTS_REVERSED)
        fit = replace(fit, solution=replace(fit.solution, notices=notices))
    return Result(response, fit)
