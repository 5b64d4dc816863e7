"""A named curve or a typed formula whose curves share some parameters."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs

from curvefit_app.arrays import Array, Indices, Inputs, Mask, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.engine import fit_outputs
from curvefit_app.fitting.formula import Program, derivative
from curvefit_app.fitting.nonlinear.definition import CurveDefinition
from curvefit_app.fitting.nonlinear.identifiability import ADRIFT, VAGUE, Identifiability
from curvefit_app.fitting.nonlinear.problem_setup import constants_and_bounds
from curvefit_app.fitting.nonlinear.reporting import ORIGIN_MOVED, shift_origin, solution_of
from curvefit_app.fitting.nonlinear.separable import FittedCurve, separate
from curvefit_app.fitting.nonlinear.x_origin import ORIGIN, origins_of
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.rows import Output
from curvefit_app.fitting.sharing.rows import JointRows
from curvefit_app.fitting.solution import Solution, input_names
from curvefit_app.fitting.spec import FitSpec, Parameter

_FEW_CURVES = 12  # up to this, the shared values of single curves are tried as starts too
_SINGLE_STARTS = 3


class SharedFormula:
    """Starts come from the single fits' search, run freely and with the shared values held."""

    ridge = 1e-8

    def __init__(
        self,
        definition: CurveDefinition,
        spec: FitSpec,
        outputs: Sequence[Output],
        shared: Sequence[str],
    ) -> None:
        self.definition, self._spec, self._outputs = definition, spec, outputs
        settings = [p for p in spec.model.parameters if p.name in definition.meanings]
        self._constants, self._bounds = constants_and_bounds(definition, settings)
        free = tuple(name for name in definition.meanings if name not in self._constants)
        self.separable = separate(definition.tree, free)
        self.names = (*(name for name in free if name not in shared), *shared)
        self.own = len(free) - len(shared)
        self.order = [self.names.index(name) for name in self.separable.names]
        self.is_linear = np.isin(self.names, [*{*self.separable.linear} - {*self._bounds}])
        self.is_scale = np.isin(self.names, [*{*definition.scales} - {*self.separable.linear}])
        self.limits = np.array([self._bounds.get(n, (-np.inf, np.inf)) for n in self.names]).T
        self.is_exact = bool(self.is_linear.all())
        tree = definition.tree
        self._program = Program([*(derivative(tree, name) for name in self.names), tree])
        self.origins = np.zeros(len(outputs))
        # A value at x = 0 can be shared, fixed or bounded only while x is counted from there.
        if definition.moved and {*definition.moved}.isdisjoint(
            [*shared, *self._constants, *self._bounds]
        ):
            self.origins = origins_of(np.array([each.data.domain.ranges[0] for each in outputs]))

    def named(self, values: Array, curves: Indices | int) -> dict[str, Any]:
        """Everything in the formula but x, from values[..., parameter]."""
        found: dict[str, Any] = {name: np.float64(v) for name, v in self._constants.items()}
        found.update(zip(self.names, np.moveaxis(values, -1, 0), strict=True))
        return found | {ORIGIN: self.origins[curves]}

    def run(self, values: Array, curves: Indices, x: Inputs) -> list[Array]:
        named = self.named(values[:, None], curves[:, None])
        return self._program.run(named | dict(zip(input_names(len(x)), x, strict=True)))

    @cached_property
    def separate_fits(self) -> Sequence[Fit | CurvefitError]:
        return fit_outputs(self._outputs, self._spec)

    @cached_property
    def separate_values(self) -> Array:
        """Of each curve fitted alone; NaN where it cannot be."""
        return self._values_of(self.separate_fits)

    def starts(self, rows: JointRows) -> Iterator[Array]:
        """Each curve's own values, for some likely shared ones."""
        known = self.separate_values[np.isfinite(self.separate_values).all(axis=1)]
        if not len(known):
            known = np.where(self.is_linear, 0.0, np.ones((1, len(self.names))))
        # A median that is one of the values: slopes of opposite signs must not give zero.
        likely = [np.quantile(known, 0.5, axis=0, method="lower")]
        if len(rows) <= _FEW_CURVES and not self.is_exact:
            likely += list(known[:: -(-len(known) // _SINGLE_STARTS)])
        for values in likely:
            spare = np.where(np.isfinite(self.separate_values), self.separate_values, values)
            spare[:, self.own :] = values[self.own :]
            found = self.searched(spare)
            yield spare if found is None else found

    def searched(self, values: Array) -> Array | None:
        """Each curve's best own values, wherever they lie, for the shared ones in `values`."""
        if self.is_linear[: self.own].all():
            return None
        shared = dict(zip(self.names[self.own :], values[0, self.own :].tolist(), strict=True))
        kept = (p for p in self._spec.model.parameters if p.name not in shared)
        held = (*kept, *(Parameter(name, fixed=value) for name, value in shared.items()))
        spec = structs.replace(self._spec, model=structs.replace(self._spec.model, parameters=held))
        found = self._values_of(fit_outputs(self._outputs, spec))
        found[:, self.own :] = values[:, self.own :]
        return np.where(self._is_as_named(found)[:, None], found, values)

    def _is_as_named(self, values: Array) -> Mask:
        """A search may turn a curve over or swap two parts, and so share its bottom as “top”."""
        found = np.asarray(np.isfinite(values).all(axis=1))
        if conventional := self.definition.conventional:
            named = self.named(values, np.arange(len(values)))
            named = {name: np.broadcast_to(each, len(values)) for name, each in named.items()}
            for name, usual in conventional(named).items():
                found &= np.isclose(usual, named[name], rtol=1e-9, atol=0)
        return found

    def _values_of(self, fits: Sequence[Fit | CurvefitError]) -> Array:
        found = np.full((len(fits), len(self.names)), np.nan)
        for row, fit, origin in zip(found, fits, self.origins, strict=True):
            if isinstance(fit, Fit):
                named = dict(zip(self.definition.meanings, fit.estimation.parameters, strict=True))
                if origin and all(each.code != ORIGIN_MOVED for each in fit.solution.notices):
                    named = shift_origin(self.definition, named, -origin)[0]
                row[:] = [named[name] for name in self.names]
        return found

    def solution(
        self, curve: int, values: Array, root: Array, rss: float, flags: Mask, scatter: float
    ) -> Solution:
        """`flags` says which parameters are at a bound, and which are redundant."""
        at_bound, redundant = flags[:, self.order]
        shares = np.where(self.is_scale, length(root, 1) * scatter / np.abs(values), 0)[self.order]
        known = Identifiability(
            root[self.order],
            at_bound,
            undetermined=redundant | (shares > ADRIFT),
            vague=shares > VAGUE,
            redundant=redundant,
            scatter=scatter,
            chances=lambda: np.zeros(len(values)),
        )
        named = {name: float(value) for name, value in self.named(values, curve).items()}
        fitted = FittedCurve(self.separable, named)
        return solution_of(self.definition, fitted, rss, known, is_constrained=True)
