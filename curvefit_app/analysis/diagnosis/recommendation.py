"""The one model and weighting that Compare, the advice and `--model auto` all recommend."""

import math
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from msgspec import structs

from curvefit_app.analysis.curves import CurveData, with_none_rejected
from curvefit_app.analysis.outcome import Outcome, Workspace, analyse, prepared
from curvefit_app.analysis.readings.acceptance import judged
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import BASES, options_of
from curvefit_app.fitting.diagnostics.selection import CLEAR_LEAD, ModelSelection, select
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.spec import FitSpec, Model, Penalty, Weighting
from curvefit_app.memo import Memo
from curvefit_app.project.analysis import Analysis

_MOST_STANDARDS = 2_000
_KEPT_WEIGHTS = "column", "sigma", "replicates"  # these say more than any power of x or y

# Kept under the first curve, so that trying other models on the same rows does not select again.
_selections: WeakKeyDictionary[CurveData, Memo[ModelSelection]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Recommendation:
    spec: FitSpec
    lead: float  # over the present model under the same weights, on the scale of AICc
    reason: str  # completes a sentence that starts with the fit's name


def same_model(a: Model, b: Model) -> bool:
    """Whether two models give one curve, ignoring settings that their kind does not use."""

    def effective(model: Model) -> tuple[object, ...]:
        own = model.intercept if model.kind in BASES else model.parameters
        peaks = (model.placed, model.mixed_signs) if "peaks" in options_of(model) else None
        return model.kind, options_of(model), own, peaks

    try:
        return effective(a) == effective(b)
    except CurvefitError:
        return a == b


def recommend(outcome: Outcome, keep_weights: bool = False) -> Recommendation:
    """What suits all of the outcome's curves."""
    present = outcome.analysis.settings.fit
    found = _selection(outcome, keep_weights or present.weighting.kind in _KEPT_WEIGHTS)
    weighting = found.weighting
    if weighting.kind == present.weighting.kind:
        weighting = present.weighting

    def spec_of(model: Model) -> FitSpec:
        if same_model(model, present.model):
            model = present.model
        return structs.replace(present.with_model(model), weighting=weighting, penalty=Penalty())

    best, least = found.ranking[0]
    reason = "is the simplest fit that no other clearly beats"
    close = (spec_of(model) for model, score in found.ranking if score < least + CLEAR_LEAD)
    if _has_limits(outcome) and (passing := next((s for s in close if _passes(outcome, s)), None)):
        best, reason = passing.model, f"{reason} and that passes the standards"
    if len(outcome.curves) > 1:
        reason += ", for the curves taken together"
    scores = (score for model, score in found.ranking if same_model(model, present.model))
    return Recommendation(spec_of(best), next(scores, math.inf) - least, reason)


def with_recommended_fit(analysis: Analysis, keep_weights: bool = False) -> Analysis:
    return analysis.with_settings(fit=recommend(analyse(analysis), keep_weights).spec)


def _selection(outcome: Outcome, keep_weights: bool) -> ModelSelection:
    analysis, present = outcome.analysis, outcome.analysis.settings.fit
    also = [] if _is_usual(present.model) else [present.model]
    intercept = present.model.intercept or present.model.kind not in BASES

    def make() -> ModelSelection:
        curves = outcome.curves
        if not keep_weights and present.weighting.kind != "none":  # which may have left rows out
            curves = prepared(analysis.with_fit(weighting=Weighting()), Workspace())[1]
        outputs = [with_none_rejected(curve).output for curve in curves if not curve.error]
        if not outputs:
            raise outcome.failure or CurvefitError("There is nothing to fit.")
        return select(outputs, also, outputs[0].data.weighting if keep_weights else None, intercept)

    key = outcome.curves[1:], repr(also), intercept, keep_weights
    return _selections.setdefault(outcome.curves[0], Memo(2)).get(key, make)


def _is_usual(model: Model) -> bool:
    """Whether the model is one that is tried in any case."""
    if model.kind == "polynomial":
        return model.options.get("degree", 1) in (1, 2, 3)
    return model.kind in CURVES.keys() - {"decay", "plateau", "voigt"} and same_model(
        model, Model(model.kind)
    )


def _has_limits(outcome: Outcome) -> bool:
    rows = sum(curve.output.data.domain.count for curve in outcome.curves)
    return bool(outcome.acceptance) and rows <= _MOST_STANDARDS


def _passes(outcome: Outcome, spec: FitSpec) -> bool:
    limits = outcome.acceptance
    with suppress(CurvefitError):
        tried = analyse(outcome.analysis.with_settings(fit=spec))
        return limits is not None and all(
            judged(result, limits).curve_passed for result in tried.results
        )
    return False
