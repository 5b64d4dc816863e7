"""The one way from several curves' rows to their joint fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.catalogue import BASES, Family
from curvefit_app.fitting.curves import definition_for
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.engine import first_weights, fit_outputs
from curvefit_app.fitting.linear.problem import Problem
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.rows import Data, Output
from curvefit_app.fitting.sharing.choices import check_combination, shared_among
from curvefit_app.fitting.sharing.descent import Position, Trials
from curvefit_app.fitting.sharing.elimination import column_sizes
from curvefit_app.fitting.sharing.estimation import ROUNDS, TOLERANCE, JointEstimation
from curvefit_app.fitting.sharing.linear import SharedTerms, common_basis
from curvefit_app.fitting.sharing.nonlinear import SharedFormula
from curvefit_app.fitting.sharing.rows import JointRows
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.fitting.weighting.errors_in_x import fit_with_errors_in_x, has_errors_in_x
from curvefit_app.fitting.weighting.reweighting import settle
from curvefit_app.fitting.weighting.weights import Weights
from curvefit_app.setting import check

_ONE = np.zeros(1, np.intp)
_SEARCHES = 3
_DEPENDENT = 1e-11


class _Unfit(Exception):
    """Some curves cannot take part, and the others must go on without them."""

    def __init__(self, curves: Indices) -> None:
        self.curves = curves


@np.errstate(all="ignore")
def fit_jointly(
    outputs: Sequence[Output],
    spec: FitSpec,
    reference: int | None = None,
    family: Family | None = None,
) -> list[Fit | CurvefitError]:
    """Fit the outputs with `spec.shared` in common. `reference` is a place among them.

    A curve that cannot be fitted gives its error. A fault in the settings is raised.
    """
    check(spec)
    check_combination(spec, len(outputs))
    if has_errors_in_x(outputs):
        return fit_with_errors_in_x(
            outputs, spec, lambda adjusted, own: fit_jointly(adjusted, own, reference, family)
        )
    found: dict[int, Fit | CurvefitError] = {}
    weights: dict[int, Weights] = {}
    for number, output in enumerate(outputs):
        try:
            weights[number] = first_weights(output, spec)
        except CurvefitError as error:
            found[number] = error.with_traceback(None)
    while len(numbers := list(weights)) > 1 and reference in (None, *numbers):
        place = None if reference is None else numbers.index(reference)
        fitter = _JointFitter([outputs[n] for n in numbers], [*weights.values()], spec, family)
        try:
            found |= zip(numbers, fitter.fits(place), strict=True)
            return [found[number] for number in range(len(outputs))]
        except _Unfit as unfit:
            for number in (numbers[i] for i in unfit.curves):
                del weights[number]
                found[number] = _why_unfit(outputs[number], spec, family)
    if reference in found:
        raise CurvefitError(f"The reference curve cannot be fitted. {found[reference]}")
    raise CurvefitError(f"Sharing needs two curves that can be fitted. {found[min(found)]}")


def _why_unfit(output: Output, spec: FitSpec, family: Family | None) -> CurvefitError:
    (alone,) = fit_outputs([output], spec, family=family)
    if isinstance(alone, CurvefitError):
        return alone
    return CurvefitError("These rows do not determine the parameters that are not shared.")


class _JointFitter:
    """To `settle`, which iterates the weights, it is one curve with the rows of all."""

    def __init__(
        self, outputs: list[Output], weights: list[Weights], spec: FitSpec, family: Family | None
    ) -> None:
        self._outputs, self._weights, self._spec = outputs, weights, spec
        self._domains = [output.data.domain for output in outputs]
        x = tuple(map(np.concatenate, zip(*(domain.x for domain in self._domains), strict=True)))
        self._domain = Domain(x, self._domains[0].labels)
        self._cuts = np.cumsum([domain.count for domain in self._domains])[:-1]
        # Weights from y refuse a curve that changes sign, so each curve's signal is made positive.
        self._signs = [np.copysign(1, output.y.mean() + output.offset) for output in outputs]
        self.errors: dict[int, CurvefitError] = {}
        self._model: SharedTerms | SharedFormula
        if family := family or BASES.get(spec.model.kind):
            basis = common_basis(family, spec.model, self._domain)
            self._shared = shared_among(spec, basis.names, len(x))
            self._model = SharedTerms(family, basis, self._shared)
        else:
            definition = definition_for(spec.model, self._domain)
            if definition.peaks and spec.model.options.get("peaks") == "auto":
                raise CurvefitError("To share a parameter, choose the number of peaks.")
            self._shared = shared_among(spec, [*definition.meanings], len(x))
            self._model = SharedFormula(definition, spec, outputs, self._shared)

    def fits(self, reference: int | None) -> list[Fit]:
        spec, weights = self._spec, self._weights
        first = [each.problem for each in weights]
        self._weigh([np.ones(p.domain.count) if p.root is None else p.root for p in first])
        self._check_rows()
        self._at = self._search()
        if weights[0].follow_curve:
            self._settle()
            weights = [
                replace(each, problem=Problem(output.data.domain, (output.y,), root))
                for each, output, root in zip(weights, self._outputs, self._rows.roots, strict=True)
            ]
        levels = np.array([domain.level_count for domain in self._domains])
        joint = JointEstimation(
            self._model, self._trials, self._at, spec, self._shared, levels, reference
        )
        dof = sum(each.dof for each in weights)  # the pooled scatter rests on all the replicates
        joint.fits = [
            Fit(
                output,
                spec,
                joint,
                replace(each, dof=dof),
                solved=each.problem if each.follow_curve else None,
                curve_index=i,
            )
            for i, (output, each) in enumerate(zip(self._outputs, weights, strict=True))
        ]
        return joint.fits

    def _weigh(self, roots: Sequence[Array]) -> None:
        xs, ys = [domain.x for domain in self._domains], [output.y for output in self._outputs]
        self._rows = JointRows(xs, ys, roots)
        self._trials = Trials(self._model, self._rows, np.arange(len(ys))[None])

    def _check_rows(self) -> None:
        own, model = self._model.own, self._model
        unfit = np.array([domain.level_count < own for domain in self._domains])
        if isinstance(model, SharedFormula) and model.definition.domain != "any":
            lowest = np.array([domain.ranges[0][0] for domain in self._domains])
            unfit |= lowest <= 0 if model.definition.domain == "positive" else lowest < 0
        if unfit.any():
            raise _Unfit(np.flatnonzero(unfit))

    def _search(self) -> Position:
        starts = np.array([*self._model.starts(self._rows)])
        trials = replace(self._trials, members=self._trials.members.repeat(len(starts), axis=0))
        every = np.arange(len(starts))
        first = trials.at(starts, every).triangles
        undefined = np.asarray(~np.isfinite(first).all((2, 3)))
        if undefined.any(axis=1).all():
            raise _Unfit(np.flatnonzero(undefined[undefined.sum(axis=1).argmin()]))
        if isinstance(self._model, SharedTerms):
            self._check_rank(first)
        found = trials.descend(starts, every, ROUNDS, TOLERANCE)
        return self._search_again(found.take(np.argsort(found.cost, kind="stable")[:1]))

    def _check_rank(self, triangles: Array) -> None:
        own = self._model.own
        scaled = np.nan_to_num(triangles[0, :, :-1, :-1] / column_sizes(triangles, own)[0, :, None])
        if own and (unfit := np.linalg.svdvals(scaled[:, :own, :own])[:, -1] < _DEPENDENT).any():
            raise _Unfit(np.flatnonzero(unfit))
        if np.linalg.svdvals(np.concatenate(scaled[:, own:, own:]))[-1] < _DEPENDENT:
            raise CurvefitError(
                f"Even together, the curves do not determine {listing(self._shared)}: "
                "use fewer terms."
            )

    def _search_again(self, at: Position) -> Position:
        """With the shared values known better, a curve's own ones may lie in another valley."""
        for _ in range(_SEARCHES):
            if (rival := self._model.searched(at.values[0])) is None:
                break
            triangles = self._trials.at(rival[None], _ONE).triangles, at.triangles
            new, old = (np.square(each[..., -1]).sum(axis=2, keepdims=True) for each in triangles)
            if not (is_better := new < old * (1 - 1e-6) - 1e-28).any():
                break
            start = np.where(is_better, rival, at.values)
            at = self._trials.descend(start, _ONE, ROUNDS, TOLERANCE)
        return at

    def _settle(self) -> None:
        domain, signal = self._domain, self._signal([output.y for output in self._outputs])
        output = Output(Data(domain, (signal,), ("",), self._spec.weighting, None), 0, (), _ONE[:0])
        weights = replace(self._weights[0], spread=self._spread)
        settle(self, [output], [weights], np.concatenate(self._rows.roots)[None], self._spec)
        if self.errors:
            raise self.errors[0]

    def _signal(self, ys: Sequence[Array]) -> Array:
        each = zip(ys, self._outputs, self._signs, strict=True)
        return np.concatenate([(y + output.offset) * sign for y, output, sign in each])

    def _spread(self, x: Inputs, signal: Array) -> Array:
        parts = np.split(signal, self._cuts)
        each = zip(parts, self._outputs, self._weights, self._signs, strict=True)
        return np.concatenate(
            [w.spread(o.data.domain.x, part * sign - o.offset) for part, o, w, sign in each]
        )

    def first_values(self, curves: Indices, root: Array | None, robust: bool) -> Array:
        return self._signal(self._rows.fitted(self._model, self._at.values[0]))[None]

    def next_values(self, curves: Indices, root: Array, may_search: bool) -> Array:
        self._weigh(np.split(root[0].copy(), self._cuts))
        self._at = self._trials.descend(self._at.values, _ONE, ROUNDS, TOLERANCE)
        return self.first_values(curves, root, robust=False)
