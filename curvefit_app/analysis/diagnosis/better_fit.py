"""Giving a finding about the model or weights a button that applies the recommended fit."""

from curvefit_app.analysis.diagnosis.advice import Finding, higher_degree, other_weights
from curvefit_app.analysis.diagnosis.recommendation import recommend, same_model
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import MODELS, options_of
from curvefit_app.fitting.diagnostics.selection import CLEAR_LEAD
from curvefit_app.fitting.spec import WEIGHTINGS, FitSpec, Model, is_penalised
from curvefit_app.project.editing.choices import with_axis_for_model


def with_better_fit(outcome: Outcome, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """Other models are fitted only once the residuals have shown a fault."""
    present, first = outcome.analysis.settings.fit, findings[0].code if findings else None
    if first not in ("shape", "scatter") or is_penalised(present) or len(outcome.x) > 1:
        return findings
    try:
        advised = recommend(outcome)
    except CurvefitError:
        return findings
    best = advised.spec
    # What looks like uneven scatter may be a wrong shape, but that needs clear evidence.
    if same_model(best.model, present.model) or (first == "scatter" and advised.lead < CLEAR_LEAD):
        if (
            first == "scatter"
            and best.model.kind != "polynomial"
            and best.weighting != present.weighting
        ):
            text = findings[0].text.rpartition(": ")[0]
            return other_weights(text, best.weighting), *findings[1:]
        # Among peaks, a run of suspects is more likely a peak that is missing.
        has_peaks = "peaks" in options_of(present.model)
        if not (findings[0].apply or has_peaks) and findings[-1].code == "suspects":
            return findings[-1], *findings[:-1]  # no other model does better, so that comes first
        return findings
    if 0 < _degree(present.model) < _degree(best.model):
        return higher_degree(_degree(best.model)), *(f for f in findings if f.code != "shape")
    return _other_model(present, best), *(f for f in findings if f.code not in ("shape", "scatter"))


def _degree(model: Model) -> int:
    """0 unless the model is a polynomial of a set degree."""
    degree = model.options.get("degree", 1)
    return int(degree or 0) if model.kind == "polynomial" and degree != "auto" else 0


def _other_model(present: FitSpec, best: FitSpec) -> Finding:
    model, kind = best.model, best.weighting.kind
    name = MODELS[model.kind].label
    if _degree(model):
        name = f"Polynomial, degree {_degree(model)}"
    elif (peaks := options_of(model).get("peaks", 1)) != 1:
        name = f"{peaks} {name}"
    baseline = options_of(model).get("baseline", "none")
    if baseline not in ("none", options_of(present.model).get("baseline", "constant")):
        name += f" on a {baseline} baseline"
    text = f"The curve misses the points in a pattern. They follow “{name}” better"
    button = f"Use {name.partition(' (')[0]}"
    if kind != present.weighting.kind:
        weights = "no weights" if kind == "none" else f"{WEIGHTINGS[kind]} weights"
        text, button = f"{text}, with {weights}", f"{button}, {weights}"
    return Finding(
        "shape",
        f"{text}.",
        button,
        lambda analysis: with_axis_for_model(
            analysis.with_fit(model=model, weighting=best.weighting)
        ),
    )
