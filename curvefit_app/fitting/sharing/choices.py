"""What can be shared, and what sharing cannot be combined with."""

from collections.abc import Sequence

from curvefit_app import limits
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.catalogue import BASES, options_of
from curvefit_app.fitting.curves import parameters_of
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.nonlinear.problem_setup import fixed_values
from curvefit_app.fitting.spec import FitSpec, is_penalised


def dose_of(spec: FitSpec) -> tuple[str, str] | None:
    """The value that potency compares and the parameter that sets it, if the model has them."""
    if spec.model.kind in CURVES:
        return CURVES[spec.model.kind].potency
    names = parameters_of(spec.model, 1)
    return next(((name, name) for name in names if name.upper() in ("EC50", "IC50")), None)


def shape_parameters(spec: FitSpec, inputs: int = 1) -> tuple[str, ...]:
    """Those that parallel curves have in common; none if the model has no dose."""
    if (dose := dose_of(spec)) is None:
        return ()
    left_out = {dose[1], *fixed_values(spec.model.parameters)}
    return tuple(name for name in parameters_of(spec.model, inputs) if name not in left_out)


def asked_to_share(spec: FitSpec, inputs: int = 1) -> tuple[str, ...]:
    """A reference with nothing else said makes the curves parallel."""
    return spec.shared or (shape_parameters(spec, inputs) if spec.reference is not None else ())


def check_combination(spec: FitSpec, curves: int) -> None:
    if curves < 2:
        raise CurvefitError("There is only one curve: group the rows, or share nothing.")
    for applies, setting, remedy in (
        (is_penalised(spec), "regularisation", "turn it off"),
        (spec.robust, "a robust fit", "turn it off"),
        (options_of(spec.model).get("degree") == "auto", "Auto degree", "choose a degree"),
        (options_of(spec.model).get("peaks") == "auto", "Auto peaks", "choose their number"),
    ):
        if applies:
            raise CurvefitError(f"Sharing cannot be combined with {setting}: {remedy}.")
    if spec.reference is None:
        return
    if spec.model.kind in BASES or (dose := dose_of(spec)) is None:
        suited = ", ".join(c.label.partition(" (")[0] for c in CURVES.values() if c.potency)
        raise CurvefitError(
            f"Potency needs a curve with an EC50: {suited}, or a formula with a parameter of that "
            "name. If x is a log dose, add a computed column 10^x in the window, and fit a 4PL "
            "against that."
        )
    if dose[1] in (*spec.shared, *fixed_values(spec.model.parameters)):
        raise CurvefitError(f"Potency compares the curves' {dose[1]}, so do not share or fix it.")


def shared_among(spec: FitSpec, names: Sequence[str], inputs: int) -> tuple[str, ...]:
    """The free parameters that are shared, in the order of the model's `names`."""
    if len(names) > limits.SHARED_PARAMETERS:
        raise CurvefitError(
            f"This model has {len(names)} parameters; the limit for sharing is "
            f"{limits.SHARED_PARAMETERS}."
        )
    asked = asked_to_share(spec, inputs)
    for name in asked:
        if name not in names:
            raise CurvefitError(
                f"The model has no parameter {name} to share: it has {listing(names, 30)}."
            )
    fixed = fixed_values(spec.model.parameters)
    return tuple(name for name in names if name in asked and name not in fixed)
