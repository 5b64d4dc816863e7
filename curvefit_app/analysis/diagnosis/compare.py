"""Other models and weights on the same data, and which of them to use. R² plays no part."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import structs

from curvefit_app.analysis.curves import CurveData, with_none_rejected
from curvefit_app.analysis.diagnosis.ranking import ComparedFit, Comparison, ranked
from curvefit_app.analysis.outcome import Outcome, Result, Workspace, prepared
from curvefit_app.analysis.readings.acceptance import accepted
from curvefit_app.analysis.readings.calibration import acceptance_of, standards_of
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import BASES, MODELS, options_of
from curvefit_app.fitting.curves import parameters_of
from curvefit_app.fitting.diagnostics.influence import is_exact
from curvefit_app.fitting.diagnostics.validation import cross_validated_error, log_gcv
from curvefit_app.fitting.engine import fit_output
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.spec import WEIGHTINGS, FitSpec, Model, Penalty, Weighting
from curvefit_app.fitting.weights import depends_on_y
from curvefit_app.memo import Memo
from curvefit_app.progress import checkpoint

__all__ = ["ComparedFit", "Comparison", "compare"]

_MOST_STANDARDS = 20_000  # more rows than this are a recording, not a set of standards
_LEVELS_FOR_HIGH_DEGREES = 12
_DOUBTS = "undetermined", "may-be-noise", "exact-fit"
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
            pins.append(_NamedSpec(f"{_name(pin.fit)} (pinned)", pin.fit))

    def make() -> Comparison:
        present = outcome.analysis.settings.fit
        specs = list((_named if named_curves else _grid)(present, result.curve))
        if not any(_same(spec, present) for spec in specs):
            specs.insert(0, present)
        entries = [_NamedSpec(_name(spec), spec) for spec in specs] + pins
        return ranked(_fit_all(outcome, result, entries), by_merit=named_curves)

    key = "compare", named_curves, acceptance_of(outcome), repr(pins)
    found: Comparison = result.derived.get(key, make)
    return found


def _same(a: FitSpec, b: FitSpec) -> bool:
    """Whether two specs give one fit, ignoring settings that their model does not use."""

    def effective(spec: FitSpec) -> tuple[object, ...]:
        model, weighting, linear = spec.model, spec.weighting, spec.model.kind in BASES
        return (
            model.kind,
            options_of(model),
            model.intercept if linear else model.parameters,
            spec.penalty if linear and spec.penalty.kind != "none" else None,
            spec.robust,
            weighting.kind,
            weighting.column if weighting.kind in ("column", "sigma") else None,
            weighting.measured_y and "y" in weighting.kind,
        )

    try:
        return effective(a) == effective(b)
    except CurvefitError:
        return a == b


def _name(spec: FitSpec) -> str:
    model, weighting = spec.model, spec.weighting
    name = MODELS[model.kind].label if model.kind in MODELS else model.kind
    if model.kind in ("polynomial", "chebyshev"):
        degree = model.options.get("degree") or 0 if "degree" in model.options else 1
        plain = _DEGREE_NAMES if model.kind == "polynomial" else {}
        name = plain.get(degree, f"{name}, degree {degree}")  # type: ignore[arg-type]
    parts = [name]
    if model.kind in BASES and not model.intercept:
        parts.append("no intercept")
    if weighting.kind in ("column", "sigma"):
        parts.append(f"weights from {weighting.column}")
    elif weighting.kind != "none":
        parts.append(f"weights {WEIGHTINGS[weighting.kind].lower()}")
    if model.kind in BASES and spec.penalty.kind != "none":
        parts.append(spec.penalty.kind.replace("-", " "))
    if spec.robust:
        parts.append("robust")
    return ", ".join(parts)


def _polynomials(present: FitSpec, curve: CurveData) -> Iterator[Model]:
    domain, model = curve.output.data.domain, present.model
    levels = domain.level_count if domain.count else 0
    highest = 5 if levels >= _LEVELS_FOR_HIGH_DEGREES and len(domain.x) == 1 else 3
    for degree in range(1, max(min(highest, levels - 2), 1) + 1):
        options = {**model.options, "degree": degree}
        yield Model("polynomial", options, model.intercept or model.kind not in BASES, model.centre)


def _grid(present: FitSpec, curve: CurveData) -> Iterator[FitSpec]:
    domain, y = curve.output.data.domain, curve.output.data.ys[curve.output.index]
    weightings = [Weighting()]
    if domain.count and len(domain.x) == 1 and not domain.ranges[0][0] < 0 < domain.ranges[0][1]:
        weightings += [Weighting("1/x"), Weighting("1/x^2")]
    if (y > 0).all() or (y < 0).all():
        weightings += [Weighting("1/y"), Weighting("1/y^2")]
    if domain.count and domain.count >= 1.5 * domain.level_count:
        weightings.append(Weighting("replicates"))
    if present.weighting.kind in ("column", "sigma"):
        weightings.insert(0, present.weighting)
    models = list(_polynomials(present, curve))
    listed = [model.options["degree"] for model in models]
    if present.model.kind != "polynomial" or present.model.options.get("degree", 1) not in listed:
        models.insert(0, present.model)
    for model in models:
        for weighting in weightings:
            yield structs.replace(present, model=model, weighting=weighting, penalty=Penalty())


def _named(present: FitSpec, curve: CurveData) -> Iterator[FitSpec]:
    models = [*_polynomials(present, curve)][:3]
    models += [present.model if kind == present.model.kind else Model(kind) for kind in CURVES]
    return (structs.replace(present, model=model, penalty=Penalty()) for model in models)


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
    spec, domain = candidate.spec, curve.output.data.domain
    if curve.error:
        raise curve.error
    if spec.model.kind in CURVES and not candidate.is_current and domain.count:
        count = len(parameters_of(spec.model, 1))
        if domain.count <= count + 2 or domain.level_count < count:
            points = f"{domain.count:,} points"
            if domain.level_count < count:
                points += f" at {domain.level_count} x values"
            raise CurvefitError(f"It has too many parameters ({count}) to be judged on {points}.")
    fit = fit_output(curve.output, spec)
    doubt = next((n.text for n in fit.notices if n.code in _DOUBTS), "")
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
            found = standards_of(outcome, whole, acceptance)
            errors = np.abs(found.error_percent[~found.excluded & np.isfinite(found.reading)])
            if outcome.analysis.settings.readings.standards:  # the verdict that adopting it gives
                found = standards_of(outcome, accepted([whole], spec, acceptance)[0], acceptance)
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
