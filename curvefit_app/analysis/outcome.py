"""The one function from an analysis to its results.

Data runs one way: samples, response, curves, estimation. Each stage is cached under what it is
given, which is the stage before and its own settings record, so no setting can be left out of a
key. Readings (unknowns, standards, limits) follow on demand, and are kept with each result.
"""

from dataclasses import dataclass, field
from typing import Any

from msgspec import structs

from curvefit_app.analysis.curves import CurveData, curves_of
from curvefit_app.analysis.response import Response, responses_of
from curvefit_app.analysis.samples import Samples, samples_of
from curvefit_app.errors import CurvefitError, Notice
from curvefit_app.fitting.engine import fit_outputs
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.fitting.weights import depends_on_y
from curvefit_app.memo import Memo
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import Axis
from curvefit_app.setting import used_columns
from curvefit_app.tables.reading import Doubt

_WEIGHTS_REVERSED = Notice(
    "weights-after-blank",
    "The curve falls from the blank, so these weights follow the distance below it and not the "
    "reading: if the scatter grows with the reading, do not subtract the blank.",
)


@dataclass(frozen=True, eq=False)
class Result:
    """One curve: a fit, or the reason why there is none."""

    curve: CurveData
    fit: Fit | None
    error: CurvefitError | None = None
    derived: Memo[Any] = field(default_factory=lambda: Memo(16))
    """Work on the fit, such as diagnostics, kept for whoever asks next."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """What an analysis gives: a result for each of its curves."""

    analysis: Analysis
    samples: Samples
    curves: tuple[CurveData, ...]  # the same tuple for as long as the same rows are fitted
    results: tuple[Result, ...]

    @property
    def x(self) -> tuple[Axis, ...]:
        return self.samples.x

    @property
    def fitted(self) -> list[tuple[Result, Fit]]:
        return [(result, result.fit) for result in self.results if result.fit]

    @property
    def failure(self) -> CurvefitError | None:
        """The first curve's fault, if any has one."""
        failed = next((result for result in self.results if result.error), None)
        if failed is None or failed.error is None or len(self.results) == 1:
            return failed.error if failed else None
        return CurvefitError(f"{failed.curve.label}: {failed.error}", rows=failed.error.rows)


class Workspace:
    """What a refit can reuse. It changes how long `analyse` takes, never what it gives."""

    def __init__(self) -> None:
        self.inputs: Memo[Axis] = Memo(1)
        self.samples: Memo[Samples] = Memo(2)
        self.responses: Memo[tuple[Response, ...]] = Memo(2)
        self.curves: Memo[tuple[CurveData, ...]] = Memo(2)
        self.last_curves: tuple[CurveData, ...] = ()
        self.results: Memo[dict[CurveData, Result]] = Memo(1)  # under one FitSpec


def doubt_about(analysis: Analysis) -> Doubt | None:
    """A doubt about how a column that the fit uses was read. A group needs only its text."""
    settings = analysis.settings
    without_group = structs.replace(settings, columns=structs.replace(settings.columns, group=None))
    used = set(used_columns(without_group))
    return next((doubt for doubt in analysis.dataset.doubts if used & set(doubt.columns)), None)


def prepared(analysis: Analysis, workspace: Workspace) -> tuple[Samples, tuple[CurveData, ...]]:
    """The stages before the estimation."""
    table, settings, excluded = analysis.table, analysis.settings, analysis.excluded
    samples = workspace.samples.get(
        (table, settings.columns), lambda: samples_of(table, settings.columns, workspace.inputs)
    )
    response_key = samples, excluded, settings.response
    responses = workspace.responses.get(response_key, lambda: tuple(responses_of(*response_key)))
    rules = settings.response, settings.rows, settings.fit.weighting
    workspace.last_curves = curves = workspace.curves.get(
        (response_key, rules), lambda: curves_of(samples, responses, rules, workspace.last_curves)
    )
    return samples, curves


def analyse(analysis: Analysis, workspace: Workspace | None = None, draft: bool = False) -> Outcome:
    """Fit every output and group. One that fails carries its error, and the others go on."""
    if doubt := doubt_about(analysis):
        raise CurvefitError(doubt.message)
    workspace, spec = workspace or Workspace(), analysis.settings.fit
    samples, curves = prepared(analysis, workspace)
    known = workspace.results.peek(repr(spec)) or {}
    fresh = _estimated([curve for curve in curves if curve not in known], spec, draft)
    results = tuple(known.get(curve) or fresh[curve] for curve in curves)
    final = (result for result in results if not (result.fit and result.fit.provisional))
    workspace.results.put(repr(spec), {result.curve: result for result in final})
    return Outcome(analysis, samples, curves, results)


def _estimated(curves: list[CurveData], spec: FitSpec, draft: bool) -> dict[CurveData, Result]:
    results = {curve: Result(curve, None, curve.error) for curve in curves if curve.error}
    if usable := [curve for curve in curves if not curve.error]:
        # The rows' own weighting calls its column by name, as the fit's description must.
        spec = structs.replace(spec, weighting=usable[0].output.data.weighting)
        fits = fit_outputs([curve.output for curve in usable], spec, draft=draft)
        results |= {curve: _result(curve, fit) for curve, fit in zip(usable, fits, strict=True)}
    return results


def _result(curve: CurveData, fit: Fit | CurvefitError) -> Result:
    if isinstance(fit, CurvefitError):
        return Result(curve, None, fit)
    offset = curve.blank_offset
    if offset and depends_on_y(fit.spec.weighting) and offset * fit.y.mean() < 0:
        notices = (*fit.solution.notices, _WEIGHTS_REVERSED)
        fit = fit.with_notices(notices)
    return Result(curve, fit)
