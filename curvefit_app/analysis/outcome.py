"""The one function from an analysis to its results.

Data runs one way: samples, response, curves, estimation, acceptance. Each stage is cached under
what it is given, which is the stage before and its own settings record, so no setting can be left
out of a key. Unknowns and detection limits follow on demand, and are kept with each result.
"""

from dataclasses import dataclass

from msgspec import structs

from curvefit_app.analysis.curves import CurveData, CurveRules, curves_of
from curvefit_app.analysis.estimation import Result as Result
from curvefit_app.analysis.estimation import estimated
from curvefit_app.analysis.readings.acceptance import accepted
from curvefit_app.analysis.readings.dilutions import qc_dilutions
from curvefit_app.analysis.response import Responses
from curvefit_app.analysis.samples import Samples, samples_of
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.memo import Memo
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import Axis
from curvefit_app.project.settings import ACCEPTANCE_PRESETS, Acceptance
from curvefit_app.setting import used_columns
from curvefit_app.tables.reading import Doubt


@dataclass(frozen=True, eq=False)
class Outcome:
    """What an analysis gives: a result for each of its curves."""

    analysis: Analysis
    samples: Samples
    curves: tuple[CurveData, ...]  # the same tuple for as long as the same rows are fitted
    results: tuple[Result, ...]

    @property
    def acceptance(self) -> Acceptance | None:
        """The limits that apply: the user's, or the usual ones if the table has QCs."""
        return _acceptance(self.analysis, self.samples)

    @property
    def x(self) -> tuple[Axis, ...]:
        return self.samples.x

    @property
    def fitted(self) -> list[tuple[Result, Fit]]:
        return [(result, result.fit) for result in self.results if result.fit]

    def require_fits(self) -> list[tuple[Result, Fit]]:
        """As `fitted`, but if there are none this raises the reason."""
        if not (fitted := self.fitted):
            raise self.failure or CurvefitError("There is no fit.")
        return fitted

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
        self.responses: Memo[Responses] = Memo(2)
        self.curves: Memo[tuple[CurveData, ...]] = Memo(2)
        self.last_curves: tuple[CurveData, ...] = ()
        self.results: Memo[dict[CurveData, Result]] = Memo(1)  # under one FitSpec
        self.accepted: Memo[dict[Result, Result]] = Memo(1)  # under one Acceptance
        self.last_accepted: tuple[CurveData, ...] = ()


def doubt_about(analysis: Analysis) -> Doubt | None:
    """A doubt about how a column that the fit uses was read. A group needs only its text."""
    settings = analysis.settings
    without_group = structs.replace(settings, columns=structs.replace(settings.columns, group=None))
    used = set(used_columns(without_group))
    return next((doubt for doubt in analysis.dataset.doubts if used & set(doubt.columns)), None)


def _acceptance(analysis: Analysis, samples: Samples) -> Acceptance | None:
    settings = analysis.settings
    if settings.readings.standards or not samples.has_qcs:
        return settings.readings.standards
    return usual_acceptance(analysis)


def usual_acceptance(analysis: Analysis) -> Acceptance:
    curve = CURVES.get(analysis.settings.fit.model.kind)
    is_sigmoid = curve is not None and curve.is_sigmoid
    return ACCEPTANCE_PRESETS["ligand-binding" if is_sigmoid else "chromatography"]


def prepared(analysis: Analysis, workspace: Workspace) -> tuple[Samples, tuple[CurveData, ...]]:
    """The stages before the estimation."""
    table, settings, excluded = analysis.table, analysis.settings, analysis.excluded
    by_row = analysis.roles_by_row
    samples = workspace.samples.get(
        (table, settings.columns, by_row),
        lambda: samples_of(table, settings.columns, workspace.inputs, by_row),
    )
    response_key = samples, settings.response
    responses = workspace.responses.get(response_key, lambda: Responses(*response_key))
    has_limits = _acceptance(analysis, samples) is not None
    rules = CurveRules(settings.response, settings.rows, settings.fit.weighting, has_limits)
    workspace.last_curves = curves = workspace.curves.get(
        (responses, excluded, rules),
        lambda: curves_of(
            samples,
            responses.without(excluded),
            rules,
            workspace.last_curves,
            qc_dilutions(analysis, samples),
        ),
    )
    return samples, curves


def analyse(analysis: Analysis, workspace: Workspace | None = None, draft: bool = False) -> Outcome:
    """Fit every output and group. One that fails carries its error, and the others go on."""
    if doubt := doubt_about(analysis):
        raise CurvefitError(doubt.message)
    workspace, spec = workspace or Workspace(), analysis.settings.fit
    samples, curves = prepared(analysis, workspace)
    known = workspace.results.peek(repr(spec)) or {}
    if spec.is_joint:
        if _acceptance(analysis, samples):
            raise CurvefitError(
                "Sharing cannot be combined with acceptance limits or QCs, which judge each curve "
                "by its own standards: share nothing, or leave those out."
            )
        if tuple(known) != curves:  # each fit rests on the rows of all
            known = {}
    fresh = estimated([curve for curve in curves if curve not in known], spec, draft)
    results = tuple(known.get(curve) or fresh[curve] for curve in curves)
    final = (result for result in results if not (result.fit and result.fit.provisional))
    workspace.results.put(repr(spec), {result.curve: result for result in final})
    if acceptance := _acceptance(analysis, samples):
        results = _accepted(results, spec, acceptance, workspace)
        if (remaining := tuple(result.curve for result in results)) != workspace.last_accepted:
            workspace.last_accepted = remaining
        curves = workspace.last_accepted
    return Outcome(analysis, samples, curves, results)


def _accepted(
    results: tuple[Result, ...], spec: FitSpec, acceptance: Acceptance, workspace: Workspace
) -> tuple[Result, ...]:
    known = workspace.accepted.peek(acceptance) or {}
    fresh = [result for result in results if result not in known]
    found = known | dict(zip(fresh, accepted(fresh, spec, acceptance), strict=True))
    workspace.accepted.put(acceptance, {result: found[result] for result in results})
    return tuple(found[result] for result in results)
