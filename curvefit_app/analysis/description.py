"""A fit's settings and conventions, in words."""

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.statuses import percentages_apply
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.errors import listing
from curvefit_app.fitting.catalogue import BASES, MODELS, options_of
from curvefit_app.fitting.read_off.kinds import KINDS
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.sharing.choices import dose_of
from curvefit_app.fitting.spec import PENALTIES, WEIGHTINGS, Weighting
from curvefit_app.fitting.uncertainty.bands import Bands
from curvefit_app.fitting.uncertainty.mismatch import CONTRADICTION, is_tested
from curvefit_app.fitting.weighting.weights import depends_on_y


def is_straight_line(fit: Fit) -> bool:
    return fit.spec.model.kind == "polynomial" and fit.solution.degree == len(fit.domain.x) == 1


def describe(fit: Fit) -> str:
    """A short name such as 'Polynomial, degree 2, weights 1/x²'."""
    spec, solution = fit.spec, fit.solution
    chosen = {"degree": solution.degree, "peaks": solution.peaks}
    options = options_of(spec.model) | {k: v for k, v in chosen.items() if v is not None}
    parts = [MODELS[spec.model.kind].label]
    parts += [
        f"{option.label.lower()} {value:{'g' if option.kind is float else ''}}"
        for option in MODELS[spec.model.kind].options
        if (value := options[option.name]) is not None
        and (option.kind is not str or option.choices)
    ]
    if is_straight_line(fit):
        parts = ["Straight line"]
    if spec.model.kind in BASES and not spec.model.intercept:
        parts.append("no intercept")
    parts += weights_in_words(spec.weighting)
    if solution.penalised:
        label = PENALTIES[spec.penalty.kind].label.lower()
        parts.append(f"{label} λ = {solution.penalised.strength:.3g}")
    if solution.shared:
        parts.append(f"shared {listing([n for n in solution.names if n in solution.shared], 8)}")
    return ", ".join([*parts, "robust"] if spec.robust else parts)


def conventions(outcome: Outcome, result: Result, fit: Fit) -> list[str]:
    """The rules that this fit's numbers follow, a sentence each."""
    spec, unit = fit.spec, outcome.analysis.settings.columns.time_unit
    rules = [fit.weights.rule]
    if fit.output.data.x_sd is None:
        rules.insert(0, "Least squares on y itself; a weight multiplies the squared residual.")
    rules += [f"{x.name} is in {unit} since {x.origin}." for x in outcome.x if x.origin]
    rules += result.curve.response.rules
    if fit.output.blank and depends_on_y(spec.weighting):
        rules.append("Weights follow y as it was before the subtraction.")
    if (
        spec.model.kind in ("polynomial", "chebyshev")
        and spec.model.options.get("degree") == "auto"
    ):
        rules.append(
            "The degree is the simplest within one standard error of the lowest cross-validation "
            "error (by nested F tests, with no penalty and under ten distinct x values). Bands "
            "and unknowns take their errors from one degree higher, where the data allow it."
        )
    if fit.is_penalised:
        penalty = spec.penalty
        rule = f"The fit minimises {PENALTIES[penalty.kind].objective}"
        if penalty.kind == "elastic-net":
            rule += f", ρ = {penalty.l1_ratio:g}"
        rule += (
            "; β is a coefficient times its term's scale, and weights are divided by their mean"
            if penalty.scale
            else "; β is a coefficient as shown"
        )
        if spec.model.intercept:
            rule += f"; the intercept is {'penalised' if penalty.penalise_intercept else 'free'}"
        rules.append(rule + ". Effective degrees of freedom stand in for p.")
        if penalty.strength is None:
            rules.append("λ has the lowest cross-validation error, over up to 10 folds.")
    if fit.robust:
        rules.append(
            "Robust fit: Tukey's bisquare (c = 4.685), scale from the median absolute residual, "
            "Huber's covariance with a small-sample correction; RSS and R² use the final weights."
        )
    if fit.has_errors:
        level = f"{100 * spec.level:g}% intervals use"
        dof = "n − p"
        if fit.interval_dof < fit.dof:
            dof = f"{fit.interval_dof:.3g} degrees of freedom, as the weights are estimates too"
        rules.append(
            f"σ is absolute: errors are not scaled by the residuals, and {level} normal quantiles."
            if fit.is_absolute
            else f"Errors are scaled by the residual SD, and {level} Student's t on {dof}."
        )
    if fit.solution.shared:
        rules.append(
            "The curves are fitted together: the scatter is pooled, and n − p counts all their "
            "rows and free parameters. The F test is against sharing nothing, under the same "
            "weights."
        )
    if spec.reference is not None and (dose := dose_of(spec)):
        rules.append(f"Potency is the {dose[0]} of {spec.reference} over the curve's own.")
    rules += _peak_rules(fit) if fit.solution.peaks else []
    rules += _profile_rules(fit)
    rules += _scatter_rule(outcome, result, fit)
    rules.append(
        "R² is uncentred, 1 − RSS/Σw·y², as the model has no intercept."
        if fit.solution.through_origin
        else "R² is 1 − RSS/Σw(y − ȳ)², with ȳ the weighted mean."
    )
    return rules + _reading_rules(outcome, result)


def _peak_rules(fit: Fit) -> list[str]:
    model = fit.spec.model
    signs = "either sign" if model.mixed_signs else "one sign"
    rules = [
        f"Peaks have {signs}, and centres inside the range of x unless set otherwise. An area is "
        "the whole peak's, with tails beyond the data; a share is of the sum of the areas' sizes."
    ]
    if options_of(model)["peaks"] == "auto":
        rules.append("The number of peaks is the one with the least BIC.")
    if model.placed:
        places = listing([f"{peak.centre:.12g}" for peak in model.placed], 12)
        rules.append(f"A peak is kept near each place that was set by hand: {places}.")
    return rules


def _reading_rules(outcome: Outcome, result: Result) -> list[str]:
    readings = outcome.analysis.settings.readings
    rules = list(dict.fromkeys(KINDS[find.kind].rule for find in readings.find))
    if outcome.acceptance:
        rules.append(
            "The worst failing standard is rejected and the curve refitted, one at a time, if "
            "that leads to a passing curve."
        )
    if outcome.samples.has_qcs:
        rules.append(
            "QCs are not fitted. A run passes when its curve does, and two thirds of the QCs, "
            "with half at each level, are within their limit."
        )
    if unknowns_for(outcome, result) and percentages_apply(outcome.x[0], result):
        limits = "their limits" if outcome.acceptance else "±20% (±25% at the ends)"
        rules.append(
            f"An unknown is ok only between levels that read back within {limits}, and with a "
            f"CV of at most {readings.cv_limit:g}%."
        )
    return rules


def _profile_rules(fit: Fit) -> list[str]:
    rules = []
    if fit.estimation.profiler and fit.has_errors:
        rules.append(
            "Parameters and derived values have profile intervals; one with an open end is not "
            "determined."
        )
    if fit.solution.doses and fit.solution.doses.is_response:
        rules.append("A curve that does not beat a flat line (F test, p < 0.01) has no response.")
    return rules


def _scatter_rule(outcome: Outcome, result: Result, fit: Fit) -> list[str]:
    """The sentence starts with “If” where nothing else needs the slow test of the scatter."""
    if fit.spec.trust_weights:
        return ["The prediction band and unknowns trust the weights, whatever the scatter shows."]
    if not is_tested(fit):
        return []
    rule = (
        f"scatter contradicts the weights (likelihood ratio over {CONTRADICTION}), the prediction "
        "band and unknowns use variance = a² + b²·ŷ² by REML, with t on (n − p)/2."
    )
    analysis = outcome.analysis
    in_use = analysis.view.prediction_band or analysis.settings.readings.at
    if not (in_use or unknowns_for(outcome, result)):
        return [f"If the {rule}"]
    return [f"As the {rule}"] if Bands(fit).mismatch else []


def weights_in_words(weighting: Weighting) -> list[str]:
    """A part of a fit's name, or nothing for no weights."""
    if weighting.kind in ("column", "sigma"):
        return [f"weights from {weighting.source}"]
    return [] if weighting.kind == "none" else [f"weights {WEIGHTINGS[weighting.kind].lower()}"]
