"""Models and penalties, as Python users name them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Literal, TypedDict, Unpack, cast

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from curvefit_app.api.result import FitChoices, FitResult, as_columns
from curvefit_app.arrays import Indices, Inputs, take
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.catalogue import BASES, MODELS, Family, Request, options_of
from curvefit_app.fitting.diagnostics.selection import select
from curvefit_app.fitting.formula import Node, parse_terms
from curvefit_app.fitting.linear.basis import Basis, Function, TermBasis
from curvefit_app.fitting.nonlinear.sensors import SENSORS
from curvefit_app.fitting.read_off.kinds import Find
from curvefit_app.fitting.rows import OUT_OF_RANGE, Output, Series, by_group, prepare
from curvefit_app.fitting.solution import input_names
from curvefit_app.fitting.spec import (
    FitSpec,
    Model,
    Parameter,
    Penalty,
    PlacedPeak,
    Value,
    Weighting,
)
from curvefit_app.fitting.temperature_units import unit_from_values

Strength = float | Literal["auto"]


class PenaltyOptions(TypedDict, total=False):
    scale: bool  # True: penalise coefficients times their terms' SD, so units do not matter
    penalise_intercept: bool  # False


def _penalty(kind: str, strength: Strength, ratio: float, options: PenaltyOptions) -> Penalty:
    if strength == "auto":
        return Penalty(kind, None, ratio, **options)
    if isinstance(strength, str):
        raise CurvefitError('λ must be a number or "auto".')
    return Penalty(kind, float(strength), ratio, **options)


def Ridge(strength: Strength = "auto", **options: Unpack[PenaltyOptions]) -> Penalty:
    """Minimise RSS + λ·Σβ²."""
    return _penalty("ridge", strength, 0.5, options)


def Lasso(strength: Strength = "auto", **options: Unpack[PenaltyOptions]) -> Penalty:
    """Minimise RSS + λ·Σ|β|."""
    return _penalty("lasso", strength, 0.5, options)


def ElasticNet(
    strength: Strength = "auto", l1_ratio: float = 0.5, **options: Unpack[PenaltyOptions]
) -> Penalty:
    """Minimise RSS + λρ·Σ|β| + λ(1−ρ)/2·Σβ², where ρ is `l1_ratio`."""
    return _penalty("elastic-net", strength, l1_ratio, options)


class Regression:
    """A model that is ready to be fitted. It holds no data, so it can be used again."""

    def __init__(
        self, model: Model, penalty: Penalty | None, robust: bool, family: Family | None = None
    ) -> None:
        if unknown := set(model.options) - set(options_of(model)):
            raise CurvefitError(f"The {model.kind} model has no {listing(sorted(unknown))}.")
        if not isinstance(penalty, Penalty | None):
            raise CurvefitError("The penalty must be Ridge(…), Lasso(…), ElasticNet(…) or None.")
        self.spec = FitSpec(model, penalty=penalty or Penalty(), robust=robust)
        self.family = family

    def model_for(self, outputs: Sequence[Output]) -> Model:
        """The model, with whatever was left for the data to decide."""
        return self.spec.model

    def fit(
        self,
        x: ArrayLike,
        y: ArrayLike,
        weights: ArrayLike | str | None = None,
        *,
        sigma: ArrayLike | None = None,
        x_sigma: ArrayLike | None = None,
        absolute_sigma: bool = False,
        measured_y: bool = False,
        level: float = 0.95,
        trust_weights: bool = False,
        groups: ArrayLike | None = None,
        share: str | Sequence[str] = (),
        reference: Hashable | None = None,
        x_range: tuple[float | None, float | None] = (None, None),
        find: str | Sequence[str] = (),
        derive: Mapping[str, str] | None = None,
    ) -> FitResult:
        """Fit y, or each column of y, on x or its columns. Rows with a gap are left out.

        `weights` multiply the squared residuals: an array, or "1/x", "1/x^2", "1/y", "1/y^2"
        or "replicates". `sigma` gives weights of 1/σ² instead. `trust_weights` gives the
        textbook prediction band even if the scatter contradicts the weights. With `x_sigma`
        beside `sigma`, the fit uses the errors in x too. Either may be one number for every row.

        `groups` names each row's curve; the curves keep the order in which they first appear.
        `share` names the parameters that have one value for all the curves. `reference` is the
        group, or the place of the column of y, that potency is measured against.

        `x_range` leaves out the rows beyond it. `find` takes the words of `--find`, such as
        "slope:2", and `derive` names formulas in the parameters. The result's `found` has both.
        """
        if not isinstance(derive, Mapping | None):
            raise CurvefitError('derive must be a dictionary, such as {"ratio": "b1/b0"}.')
        shared, (low, high) = _texts(share, "share"), _range(x_range)
        finds = [Find.parse(text) for text in _texts(find, "find")]
        finds += [Find.own(f"{name}={formula}") for name, formula in (derive or {}).items()]
        if weights is not None and sigma is not None:
            raise CurvefitError("Give weights or sigma, not both.")
        if absolute_sigma and sigma is None:
            raise CurvefitError("absolute_sigma needs sigma.")
        if x_sigma is not None and sigma is None:
            raise CurvefitError("x_sigma needs sigma, the SD of y.")
        (inputs, _), (outputs, flat) = as_columns(x, "x"), as_columns(y, "y")
        weighting, column = Weighting(), None
        if isinstance(weights, str):
            if weights not in ("none", "1/x", "1/x^2", "1/y", "1/y^2", "replicates"):
                raise CurvefitError(f"There are no weights called {weights}.")
            weighting = Weighting(cast("Literal['none']", weights), measured_y=measured_y)
        elif (given := sigma if weights is None else weights) is not None:
            label = "weights" if sigma is None else "sigma"
            column = _per_row(given, label, len(inputs[0]))
            weighting = Weighting(
                "column" if sigma is None else "sigma", None, False, absolute_sigma
            )
        x_sd = None if x_sigma is None else _per_row(x_sigma, "x_sigma", len(inputs[0]))
        if x_sd:
            weighting = structs.replace(weighting, column="sigma", x_sigma_column="x_sigma")
        xs = [Series(*pair) for pair in zip(input_names(len(inputs)), inputs, strict=True)]
        ys = [Series("y" if flat else f"y{i + 1}", values) for i, values in enumerate(outputs)]
        for series in (*ys, *filter(None, (column, x_sd))):
            if len(series.values) != len(inputs[0]):
                raise CurvefitError(
                    f"x has {len(inputs[0]):,} rows but {series.label} has {len(series.values):,}."
                )
        beyond = (inputs[0] < low) | (inputs[0] > high)
        prepared = prepare(xs, ys, weighting, column, [(OUT_OF_RANGE, beyond)], x_sd=x_sd)
        if groups is None:
            curves = dict[Hashable, Output](enumerate(prepared))
            data = [(inputs[0], values) for values in outputs]
        else:
            members, flat = _members(groups, ys), False
            curves = dict(zip(members, by_group(prepared[0], [*members.values()]), strict=True))
            data = [(inputs[0][rows], outputs[0][rows]) for rows in members.values()]
        if not isinstance(reference, Hashable) or reference not in {None, *curves}:
            raise CurvefitError(
                f"The reference must be one of {listing([*map(repr, curves)], 12)}."
            )
        place = None if reference is None else list(curves).index(reference)
        choices = FitChoices(level, flat, trust_weights, shared, place, tuple(finds))
        return FitResult([*curves.values()], self, choices, data)


def _texts(given: str | Iterable[str] | None, label: str) -> tuple[str, ...]:
    if given is None:
        return ()
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    texts = tuple(given) if is_list else (given,)
    if not all(isinstance(text, str) for text in texts):
        raise CurvefitError(f"{label} must be text, or a list of texts.")
    return tuple(map(str, texts))


def _range(given: tuple[float | None, float | None] | None) -> tuple[float, float]:
    try:
        low, high = (None, None) if given is None else given
        return -np.inf if low is None else float(low), np.inf if high is None else float(high)
    except (TypeError, ValueError):
        raise CurvefitError("x_range must be a pair of numbers, such as (0, None).") from None


def _per_row(given: ArrayLike, label: str, count: int) -> Series:
    """One number serves for every row."""
    values, *more = as_columns(np.full(count, given) if np.isscalar(given) else given, label)[0]
    if more:
        raise CurvefitError(f"{label} must have one value for each row.")
    return Series(label, values)


def _members(groups: ArrayLike, ys: list[Series]) -> dict[Hashable, Indices]:
    labels = np.asarray(groups, object)
    if len(ys) > 1 or labels.shape != ys[0].values.shape:
        raise CurvefitError("groups needs one column of y, and one name for each of its rows.")
    if not len(labels):
        raise CurvefitError("There are no rows left to fit.")
    given = labels.tolist()
    numbers = {label: number for number, label in enumerate(dict.fromkeys(given))}
    for label in numbers:
        if label is None or label != label:  # NaN
            raise CurvefitError(f"groups has no name for row {given.index(label) + 1}.")
    numbered = np.fromiter(map(numbers.get, given), np.intp)
    order, ends = np.argsort(numbered, kind="stable"), np.cumsum(np.bincount(numbered)).tolist()
    return {label: order[a:b] for label, a, b in zip(numbers, [0, *ends], ends, strict=False)}


class PolynomialRegression(Regression):
    """Powers of x up to `degree`; with several inputs, every product up to that total degree."""

    def __init__(
        self,
        degree: int | Literal["auto"] = 1,
        *,
        penalty: Penalty | None = None,
        intercept: bool = True,
        centre: bool | None = None,
        robust: bool = False,
    ) -> None:
        super().__init__(
            Model("polynomial", {"degree": degree}, intercept, centre), penalty, robust
        )


class LinearModel(PolynomialRegression):
    """A plane: one coefficient for each column of x."""

    def __init__(
        self, *, penalty: Penalty | None = None, intercept: bool = True, robust: bool = False
    ) -> None:
        super().__init__(1, penalty=penalty, intercept=intercept, robust=robust)


class BasisRegression(Regression):
    """A list of terms, or a named basis with its options: `BasisRegression("spline", knots=5)`.

    A term is text such as "log(x)", or a function that takes one array for each input and
    treats every row on its own.
    """

    def __init__(
        self,
        basis: str | Function | Sequence[str | Function],
        *,
        penalty: Penalty | None = None,
        intercept: bool = True,
        robust: bool = False,
        **options: Value,
    ) -> None:
        family = None
        if isinstance(basis, str) and basis in BASES:
            model = Model(basis, options, intercept)
        else:
            terms = [basis] if isinstance(basis, str) or callable(basis) else list(basis)
            texts = [term for term in terms if isinstance(term, str)]
            model = Model("terms", {**options, "terms": "; ".join(texts)}, intercept)
            if len(texts) < len(terms):
                family = Family("Functions", "", (), lambda request: _mixed(request, terms))
        super().__init__(model, penalty, robust, family)


def _mixed(request: Request, terms: Sequence[str | Function]) -> Basis:
    parts: list[Node | Function] = []
    for term in terms:
        if isinstance(term, str):
            parts += parse_terms(term, request.domain.names)
        elif callable(term) and _goes_row_by_row(term, request.domain.x):
            parts.append(term)
        else:
            raise CurvefitError(
                "A term must be text, or a function that gives each row a value from that row "
                "alone: x − x.mean() would be another function at every new x."
            )
    return TermBasis(request.domain, request.intercept, parts)


def _goes_row_by_row(function: Function, x: Inputs) -> bool:
    some = take(x, slice(None, None, 1 + len(x[0]) // 16))
    try:
        together = np.asarray(function(*some), float)
    except (TypeError, ValueError) as error:
        raise CurvefitError(
            f"A function used as a term must take one array for each input (there are {len(x)}), "
            f"as numpy's functions do, but one failed with “{error}”."
        ) from error
    if together.shape not in ((), some[0].shape):
        return False
    apart = [np.ravel(function(*take(some, slice(i, i + 1)))) for i in range(len(some[0]))]
    return np.allclose(np.concatenate(apart), together, rtol=1e-6, atol=0, equal_nan=True)


class NonlinearRegression(Regression):
    """A named curve such as "4pl", or a formula such as "a*exp(-x/tau) + c". No starts needed."""

    def __init__(
        self,
        curve: str,
        *,
        start: Mapping[str, float] | None = None,
        fix: Mapping[str, float] | None = None,
        bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
        robust: bool = False,
        peak_at: Sequence[float] = (),
        mixed_signs: bool = False,
        **options: Value,
    ) -> None:
        start, fix, bounds = start or {}, fix or {}, bounds or {}
        if not all(isinstance(given, Mapping) for given in (start, fix, bounds)):
            raise CurvefitError("start, fix and bounds must be dictionaries by parameter name.")
        if any(np.array(ends, object).shape != (2,) for ends in bounds.values()):
            raise CurvefitError("Each of the bounds must be a pair, such as (0, None).")
        parameters = tuple(
            Parameter(name, start.get(name), fix.get(name), *bounds.get(name, (None, None)))
            for name in {**start, **fix, **bounds}
        )
        if isinstance(curve, str) and curve.strip().lower() in MODELS:
            curve = curve.strip().lower()
        elif isinstance(curve, str) and curve.strip().isidentifier() and len(curve.strip()) > 2:
            # As a formula, a mistyped name would be one parameter, and fit a flat line.
            near = get_close_matches(curve.lower(), MODELS, 1)
            hint = f"did you mean {near[0]}?" if near else "give a name or a formula in x."
            raise CurvefitError(f"There is no curve called {curve}: {hint}")
        else:
            curve, options = "formula", {**options, "formula": curve}
        placed = tuple(PlacedPeak(float(x)) for x in np.ravel(peak_at))
        model = Model(curve, options, parameters=parameters, mixed_signs=mixed_signs, placed=placed)
        super().__init__(model, None, robust)

    def model_for(self, outputs: Sequence[Output]) -> Model:
        model = self.spec.model
        if model.kind not in SENSORS or "temperature_unit" in model.options:
            return model
        unit = unit_from_values(model.kind, outputs[0].data.domain.x[0], outputs[0].y)
        return structs.replace(model, options=model.options | {"temperature_unit": unit})


class AutoModel(Regression):
    """The model that Compare recommends under the weights given. The result's `model` names it."""

    def __init__(self, *, robust: bool = False) -> None:
        super().__init__(Model(), None, robust)

    def model_for(self, outputs: Sequence[Output]) -> Model:
        return select(outputs, weighting=outputs[0].data.weighting).ranking[0][0]
