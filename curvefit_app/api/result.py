"""A fit as Python users see it: arrays, with one column for each output if y had columns."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from curvefit_app.arrays import Array, Inputs, frozen
from curvefit_app.blas import one_thread
from curvefit_app.errors import CurvefitError, Notice
from curvefit_app.fitting.curves import check_parameters
from curvefit_app.fitting.engine import fit_outputs
from curvefit_app.fitting.estimates import Estimate, profile_together
from curvefit_app.fitting.read_off.crossings import Partner
from curvefit_app.fitting.read_off.kinds import Find, Subject
from curvefit_app.fitting.read_off.reading import as_estimate, crossed_with, measure, notice_about
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.rows import Output
from curvefit_app.fitting.sharing.estimation import SharingTest, comparison_of, potency_of
from curvefit_app.fitting.sharing.joint import fit_jointly

if TYPE_CHECKING:
    from curvefit_app.api.models import Regression


def as_columns(values: ArrayLike, name: str) -> tuple[Inputs, bool]:
    """A private copy of each column, and whether there was just a flat list."""
    try:
        array = np.atleast_1d(np.asanyarray(values))
        if array.dtype.kind in "cmM" or array.ndim > 2 or array.shape[1:] == (0,):
            raise TypeError
        if hasattr(array, "filled"):  # a masked array
            array = np.ma.filled(array.astype(float), np.nan)
        columns = np.empty(array.shape[::-1])
        # Transposing a few rows at a time stays in cache, and is several times as quick.
        step = len(array) + 1 if array.ndim == 1 else 1024
        for start in range(0, len(array), step):
            columns[..., start : start + step] = array[start : start + step].T
    except (TypeError, ValueError):
        raise CurvefitError(f"{name} must be a list or a table of real numbers.") from None
    return tuple(frozen(np.atleast_2d(columns))), array.ndim == 1


class FitChoices(NamedTuple):
    """What `fit` was told, beyond the model and the rows."""

    level: float
    flat: bool  # y was one list, so results have no axis for the curves
    trust_weights: bool
    share: tuple[str, ...]
    reference: int | None
    finds: tuple[Find, ...]


class _Each:
    """A property that gathers one value from every output's fit."""

    def __init__(
        self, read: Callable[[Fit], Any], numeric: bool = True, profiled: bool = False
    ) -> None:
        self._read, self._numeric, self._profiled = read, numeric, profiled

    def __get__(self, result: "FitResult | None", _: type) -> Any:
        if result is None:
            return self
        if self._profiled:
            with one_thread():
                profile_together(result.fits)
        return result.gather(self._read, self._numeric)


class FitResult:
    """Coefficients run from the intercept upward. What does not exist is NaN."""

    coefficients = _Each(lambda fit: fit.parameters)
    standard_errors = _Each(lambda fit: fit.standard_errors)
    confidence_intervals = _Each(
        lambda fit: np.array([(c.low, c.high) for c in fit.coefficients]), profiled=True
    )
    determined = _Each(
        lambda fit: np.array([c.determined for c in fit.coefficients]), profiled=True
    )
    reported = _Each(
        lambda fit: [c.reported for c in fit.coefficients], numeric=False, profiled=True
    )
    t_values = _Each(lambda fit: np.array([c.t for c in fit.coefficients]), profiled=True)
    p_values = _Each(lambda fit: np.array([c.p for c in fit.coefficients]), profiled=True)
    covariance = _Each(lambda fit: fit.covariance)
    n = _Each(lambda fit: fit.n)
    dof = _Each(lambda fit: fit.dof)
    effective_dof = _Each(lambda fit: fit.solution.parameter_count)
    degree = _Each(lambda fit: fit.solution.degree)
    strength = _Each(lambda fit: fit.solution.penalised.strength if fit.solution.penalised else 0.0)
    rss = _Each(lambda fit: fit.solution.rss)
    residual_sd = _Each(lambda fit: fit.residual_sd)
    r_squared = _Each(lambda fit: fit.statistics.r_squared)
    names = _Each(lambda fit: fit.solution.names, numeric=False)
    terms = _Each(lambda fit: fit.solution.terms, numeric=False)
    derived = _Each(
        lambda fit: {value.name: value for value in fit.derived}, numeric=False, profiled=True
    )
    potency = _Each(potency_of, numeric=False, profiled=True)
    statistics = _Each(lambda fit: fit.statistics, numeric=False)
    model = _Each(lambda fit: fit.spec.model.kind, numeric=False)
    formula = _Each(lambda fit: fit.formula(), numeric=False)
    skipped_rows = _Each(
        lambda fit: {int(row) + 1: s.reason for s in fit.output.skipped for row in s.rows},
        numeric=False,
    )

    def __init__(
        self,
        outputs: Sequence[Output],
        model: "Regression",
        choices: FitChoices,
        data: Sequence[tuple[Array, Array]],
    ) -> None:
        """`data` has each curve's first x and its y, with the rows that are not fitted."""
        self._outputs, self._choices, self._data = outputs, choices, data
        self._flat, reference = choices.flat, choices.reference
        check_parameters(model.spec.model, len(outputs[0].data.domain.x))
        with one_thread():
            spec = replace(
                model.spec,
                model=model.model_for(outputs),
                weighting=outputs[0].data.weighting,
                level=choices.level,
                trust_weights=choices.trust_weights,
                shared=choices.share,
                reference=None if reference is None else str(reference),
            )
            if spec.is_joint:
                found = fit_jointly(outputs, spec, reference, model.family)
            else:
                found = fit_outputs(outputs, spec, family=model.family)
        for fit in found:
            if isinstance(fit, CurvefitError):
                raise fit
        self.fits = tuple(fit for fit in found if isinstance(fit, Fit))
        for find in choices.finds:
            find.check_against(self.fits)

    def refit(self, model: "Regression") -> "FitResult":
        """The same rows and weights under another model, reusing the reduction where it can."""
        return FitResult(self._outputs, model, self._choices, self._data)

    @property
    def found(self) -> Any:
        """The values that `find` and `derive` asked for, by name."""
        return self.gather(lambda fit: {e.name: e for e, _ in self._read_off[fit]}, numeric=False)

    @property
    def notices(self) -> Any:
        """Cautions about the fit, then about the values found and those that could not be."""

        def of(fit: Fit) -> tuple[Notice, ...]:
            return *fit.notices, *(notice_about(*pair) for pair in self._read_off[fit] if pair[1])

        return self.gather(of, numeric=False)

    @cached_property
    def _read_off(self) -> dict[Fit, list[tuple[Estimate, str]]]:
        """Each value with any doubt about it."""
        numbers = {fit: number for number, fit in enumerate(self.fits, 1)}

        def of(fit: Fit, x: Array, y: Array) -> list[tuple[Estimate, str]]:
            def data() -> tuple[Array, Array]:
                known = np.isfinite(x + y)
                return x[known], y[known]

            def partners() -> list[Partner]:
                if len(self.fits) < 2:
                    raise CurvefitError("A crossing needs two curves.")
                others = crossed_with(fit, self.fits)
                return [Partner.of(f"curve {numbers[other]}", other) for other in others]

            subject = Subject(fit, data, partners)
            return [
                (as_estimate(fit, find, each), each.note)
                for find in self._choices.finds
                for each in measure(subject, find)
            ]

        with one_thread():
            if any(find.needs_profiles for find in self._choices.finds):
                profile_together(self.fits)
            return {fit: of(fit, *own) for fit, own in zip(self.fits, self._data, strict=True)}

    @property
    def comparison(self) -> SharingTest | None:
        """The F test of whether the curves differ in what they share."""
        with one_thread():
            return comparison_of(self.fits[0])

    def gather(self, read: Callable[[Fit], Any], numeric: bool = True) -> Any:
        """One output's value, or all of them: along a last axis if `numeric`, else as a list."""
        values = [read(fit) for fit in self.fits]
        if self._flat or not numeric:
            return values[0] if self._flat else values
        if len({np.shape(value) for value in values}) > 1:
            # Auto chose different degrees; the terms that an output lacks are zero.
            shape = np.max([value.shape for value in values], axis=0)
            values = [np.pad(v, [(0, extra) for extra in shape - v.shape]) for v in values]
        return np.moveaxis(np.array(values), 0, -1)

    def _points(self, x: ArrayLike) -> Inputs:
        columns, flat = as_columns(x, "x")
        wanted = len(self.fits[0].domain.x)
        if flat and wanted > 1 and len(columns[0]) == wanted:
            return tuple(columns[0][:, None])
        if len(columns) != wanted:
            raise CurvefitError(f"x must have {wanted} columns, as it had in the fit.")
        return columns

    def predict(self, x: ArrayLike) -> Array:
        """The curve at x."""
        points = self._points(x)
        values: Array = self.gather(lambda fit: fit.values(points))
        return values if np.ndim(x) else values[0]

    def confidence_band(self, x: ArrayLike) -> tuple[Array, Array]:
        """The lower and upper limits for the curve at x."""
        return self._band(x, "confidence")

    def prediction_band(self, x: ArrayLike) -> tuple[Array, Array]:
        """The lower and upper limits for one new reading at x."""
        return self._band(x, "prediction")

    def _band(self, x: ArrayLike, which: str) -> tuple[Array, Array]:
        points = self._points(x)
        found = {fit: fit.predict(points, which == "prediction") for fit in self.fits}
        middle = self.gather(lambda fit: found[fit].middle)
        half = self.gather(lambda fit: getattr(found[fit], which))
        return middle - half, middle + half

    def __repr__(self) -> str:
        return "\n".join(fit.equation for fit in self.fits)
