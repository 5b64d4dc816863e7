"""Other models and weights on the same data, and which of them to use. R² plays no part."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import structs

from curvefit_app.analysis.curves import CurveData, with_none_rejected
from curvefit_app.analysis.description import weights_in_words
from curvefit_app.analysis.diagnosis.ranking import ComparedFit, Comparison, ranked
from curvefit_app.analysis.diagnosis.recommendation import recommend, same_model
from curvefit_app.analysis.outcome import Outcome, Result, Workspace, prepared
from curvefit_app.analysis.readings.acceptance import accepted, judged
from curvefit_app.analysis.readings.calibration import acceptance_of
from curvefit_app.errors import CurvefitError, or_reason
from curvefit_app.fitting.catalogue import BASES, MODELS, options_of
from curvefit_app.fitting.diagnostics.influence import is_exact
from curvefit_app.fitting.diagnostics.selection import (
    DOUBTS,
    polynomials,
    too_few_points,
    weightings_for,
)
from curvefit_app.fitting.diagnostics.validation import cross_validated_error, log_gcv
from curvefit_app.fitting.engine import fit_output
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.nonlinear.sensors import SENSORS
from curvefit_app.fitting.spec import FitSpec, Model, Penalty, Weighting, is_penalised
from curvefit_app.fitting.weighting.weights import depends_on_y
from curvefit_app.memo import Memo
from curvefit_app.progress import checkpoint

_MOST_STANDARDS = 20_000  # more rows than this are a recording, not a set of standards
_DEGREE_NAMES = {1: "Straight line", 2: "Quadratic", 3: "Cubic"}


@dataclass(frozen=True)
class _NamedSpec:
    name: str
    spec: FitSpec


def compare(outcome: Outcome, result: Result, named_curves: bool = False) -> Comparison:
    """The present fit and the pins, beside a grid of degrees and weights or every named curve."""
    columns, pins = (outcome.analysis.settings.columns.x, result.curve.key.y), list[_NamedSpec]()
    for pin in outcome.analysis.pins:  # with groups, each fit was pinned once a group
        if (pin.x, pin.key.y) == columns and not any(pin.fit == entry.spec for entry in pins):
            pins.append(_NamedSpec(f"{name_of_fit(pin.fit)} (pinned)", pin.fit))

    def make() -> Comparison:
        present, advised = outcome.analysis.settings.fit, or_reason(lambda: recommend(outcome))
        best = present if isinstance(advised, str) else advised.spec
        specs = list(
            _named(present, best.weighting, result.curve)
            if named_curves
            else _grid(present, best.model, result.curve)
        )
        for wanted in best, present:
            if not any(_same(spec, wanted) for spec in specs):
                specs.insert(0, wanted)
        entries = [_NamedSpec(name_of_fit(spec), spec) for spec in specs] + pins
        fits = ranked(_fit_all(outcome, result, entries), by_merit=named_curves)
        if isinstance(advised, str):
            return Comparison(fits, None, advised)
        place = next(i for i, fit in enumerate(fits) if _same(fit.spec, best))
        return Comparison(fits, place, f"“{name_of_fit(best)}” {advised.reason}.")

    key = "compare", named_curves, acceptance_of(outcome), repr(pins), outcome.curves
    return result.kept(key, make)


def _same(a: FitSpec, b: FitSpec) -> bool:
    """Whether two specs give one fit, ignoring settings that their model does not use."""

    def effective(spec: FitSpec) -> tuple[object, ...]:
        weighting = spec.weighting
        return (
            spec.penalty if is_penalised(spec) else None,
            spec.robust,
            weighting.kind,
            weighting.column if weighting.kind in ("column", "sigma") else None,
            weighting.measured_y and "y" in weighting.kind,
        )

    return same_model(a.model, b.model) and effective(a) == effective(b)


def name_of_fit(spec: FitSpec) -> str:
    model, weighting = spec.model, spec.weighting
    name = MODELS[model.kind].label if model.kind in MODELS else model.kind
    if model.kind in ("polynomial", "chebyshev"):
        degree = model.options.get("degree") or 0 if "degree" in model.options else 1
        plain = _DEGREE_NAMES if model.kind == "polynomial" else {}
        name = plain.get(degree, f"{name}, degree {degree}")  # type: ignore[arg-type]
    if model.kind in CURVES and (peaks := options_of(model).get("peaks", 1)) != 1:
        name = f"{name}, counted automatically" if peaks == "auto" else f"{peaks} {name}"
    parts = [name]
    if model.kind in BASES and not model.intercept:
        parts.append("no intercept")
    parts += weights_in_words(weighting)
    if model.kind in BASES and spec.penalty.kind != "none":
        parts.append(spec.penalty.kind.replace("-", " "))
    if spec.robust:
        parts.append("robust")
    return ", ".join(parts)


def _polynomials(present: FitSpec, curve: CurveData) -> list[Model]:
    intercept = present.model.intercept or present.model.kind not in BASES
    models = polynomials(curve.output, intercept)
    return [structs.replace(model, centre=present.model.centre) for model in models]


def _grid(present: FitSpec, best: Model, curve: CurveData) -> Iterator[FitSpec]:
    domain, weightings = curve.output.data.domain, weightings_for([curve.output])
    if domain.count and domain.count >= 1.5 * domain.level_count:
        weightings.append(Weighting("replicates"))
    if present.weighting.kind in ("column", "sigma"):
        weightings.insert(0, present.weighting)
    models = _polynomials(present, curve)
    for wanted in present.model, best:
        if not any(same_model(model, wanted) for model in models):
            models.insert(0, wanted)
    for model in models:
        for weighting in weightings:
            yield structs.replace(present.with_model(model), weighting=weighting, penalty=Penalty())


def _named(present: FitSpec, weighting: Weighting, curve: CurveData) -> Iterator[FitSpec]:
    models = _polynomials(present, curve)[:3]
    for kind in CURVES:
        if kind == present.model.kind:
            models.append(present.model)
        elif kind not in SENSORS:
            models.append(Model(kind))
        elif present.model.kind in SENSORS:  # only then is there a temperature, and its unit
            models.append(Model(kind, present.model.options))
    for model in models:
        yield structs.replace(present.with_model(model), weighting=weighting, penalty=Penalty())


def _fit_all(outcome: Outcome, result: Result, entries: Sequence[_NamedSpec]) -> list[ComparedFit]:
    """Fit in order of weighting, so that only one weighting's rows are in memory at a time."""
    analysis, found = outcome.analysis, {}
    place = outcome.results.index(result)
    curves: Memo[CurveData] = Memo(1)

    def curve_for(weighting: Weighting) -> CurveData:
        if weighting == analysis.settings.fit.weighting:
            return with_none_rejected(result.curve)  # each candidate rejects its own
        return prepared(analysis.with_fit(weighting=weighting), Workspace())[1][place]

    order = sorted(range(len(entries)), key=lambda i: repr(entries[i].spec.weighting))
    for done, i in enumerate(order):
        checkpoint(done / len(entries))
        name, spec = entries[i].name, entries[i].spec
        blank = ComparedFit(name, spec, is_current=_same(spec, analysis.settings.fit))
        try:
            curve = curves.get(spec.weighting, partial(curve_for, spec.weighting))
            found[i] = _measure(outcome, curve, blank)
        except CurvefitError as error:
            found[i] = replace(blank, error=str(error))
    return [found[i] for i in range(len(entries))]


@np.errstate(all="ignore")
def _measure(outcome: Outcome, curve: CurveData, candidate: ComparedFit) -> ComparedFit:
    spec = candidate.spec
    if curve.error:
        raise curve.error
    if not candidate.is_current and (reason := too_few_points(spec.model, curve.output)):
        raise CurvefitError(reason)
    fit = fit_output(curve.output, spec)
    doubt = next((n.text for n in fit.notices if n.code in DOUBTS), "")
    exact = is_exact(fit) and fit.dof > 0
    candidate = replace(
        candidate,
        n=fit.n,
        parameters=float(fit.solution.parameter_count),
        aicc=math.nan if depends_on_y(spec.weighting) or exact else fit.statistics.aicc,
        cv_error=cross_validated_error(fit),
        log_gcv=(-math.inf, -math.inf) if exact else log_gcv(fit),
        rows_key=hash(curve.output.lost.tobytes()),
        note=doubt,
    )
    with suppress(CurvefitError):
        if fit.n <= _MOST_STANDARDS:
            whole, acceptance = Result(curve, fit), acceptance_of(outcome)
            found = judged(whole, acceptance)
            errors = np.abs(found.error_percent[~found.excluded & np.isfinite(found.reading)])
            if outcome.acceptance:  # the verdict that adopting it gives
                found = judged(accepted([whole], spec, acceptance)[0], acceptance)
            errors[np.isnan(errors)] = np.inf
            return replace(
                candidate,
                total_error=float(errors.sum()),
                worst_error=float(errors.max()),
                standards_passed=int(found.passed.sum()),
                standards_count=int((~found.excluded).sum()),
                passes=found.curve_passed,
            )
    return candidate
