"""Named curves and typed formulas. A formula that is linear in its parameters is solved exactly."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from curvefit_app.arrays import Array, Inputs
from curvefit_app.errors import CurvefitError, listing, name_rows
from curvefit_app.fitting.basis import ONE, Basis
from curvefit_app.fitting.catalogue import basis_of_terms, options_of
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.formula import (
    Node,
    Number,
    evaluate,
    linear_parts,
    names,
    parse,
    render,
    substitute,
)
from curvefit_app.fitting.nonlinear import CURVES, solve_curve
from curvefit_app.fitting.ordinary import solve_ordinary
from curvefit_app.fitting.problem import Problem
from curvefit_app.fitting.solution import Curve, Solution, Template, input_names
from curvefit_app.fitting.spec import Model
from curvefit_app.memo import Memo


def formula_of(model: Model) -> str | None:
    """The text of a named curve or a typed formula; None for a basis."""
    options = options_of(model)
    return CURVES[model.kind].formula(options) if model.kind in CURVES else options.get("formula")


def parameters_of(model: Model, inputs: int) -> tuple[str, ...]:
    """The names that can be given a start, bounds or a fixed value."""
    text = formula_of(model)
    found = names(parse(text)) if text is not None else ()
    return tuple(name for name in found if name not in input_names(inputs))


def check_parameters(model: Model, inputs: int) -> None:
    """Refuse a start, a bound or a fixed value for a name that the model does not have."""
    known = parameters_of(model, inputs) if model.parameters else ()
    for parameter in model.parameters:
        if parameter.name not in known:
            rest = f"its parameters are {listing(known, 30)}" if known else "it is solved exactly"
            raise CurvefitError(f"The model has no parameter {parameter.name} to set: {rest}.")


@dataclass(frozen=True)
class _Offset:
    """A linear curve plus the part of the formula that no free parameter multiplies."""

    curve: Curve
    offset: Node

    def values(self, x: Inputs) -> Array:
        inputs = dict(zip(input_names(len(x)), x, strict=True))
        return self.curve.values(x) + evaluate(self.offset, inputs)

    def gradient(self, x: Inputs) -> Array:
        return self.curve.gradient(x)


class CurveSolver:
    def __init__(
        self, domain: Domain, model: Model, options: dict[str, Any], bases: Memo[Basis]
    ) -> None:
        self._domain, self._model, self._options, self._bases = domain, model, options, bases

    def __call__(
        self, problem: Problem, output: int, like: Solution | None = None, rough: bool = False
    ) -> Solution:
        typed = self._options.get("formula")
        if typed is not None and (exact := self._linear(typed, problem, output, rough)):
            return exact
        return solve_curve(
            CURVES[self._model.kind] if typed is None else typed,
            self._options,
            self._model.parameters,
            self._domain.x,
            problem.ys[output],
            problem.root,
            like.coefficients if like else None,
        )

    def _linear(self, text: str, problem: Problem, output: int, rough: bool) -> Solution | None:
        domain, tree = self._domain, parse(text)
        every = parameters_of(self._model, len(domain.x))
        if stray := {"x", "x1"} & set(every):
            raise CurvefitError(
                f"The formula uses {min(stray)}, but the inputs are called "
                f"{', '.join(domain.names)}.",
            )
        given = [p for p in self._model.parameters if p.name in every]
        fixed = {p.name: p.fixed for p in given if p.fixed is not None}
        free = [name for name in every if name not in fixed]
        if not free or any(p.low is not None or p.high is not None for p in given):
            return None
        if (parts := linear_parts(substitute(tree, fixed), free)) is None:
            return None
        offset, factors = parts[0], dict(zip(free, parts[1], strict=True))
        free.sort(key=lambda name: self._order(factors[name]))
        intercept = factors[free[0]] == ONE
        nodes = tuple(factors[name] for name in free[intercept:])
        basis = self._bases.get(
            ("formula", intercept, nodes), lambda: basis_of_terms(domain, intercept, nodes)
        )
        if offset != Number(0.0):
            problem, output = self._less(offset, problem, output), 0
        solved = solve_ordinary(problem, output, basis, polish=not rough)
        assert solved.coefficient_root is not None
        values = fixed | dict(zip(free, map(float, solved.coefficients), strict=True))
        roots = dict(zip(free, solved.coefficient_root, strict=True))
        terms = dict(zip(free, solved.terms, strict=True))

        def templates() -> Iterator[Template]:
            yield Template(tree, values)
            if offset == Number(0.0):
                yield from solved.templates()

        return replace(
            solved,
            curve=_Offset(solved.curve, offset),
            names=every,
            terms=tuple(terms.get(name, "fixed") for name in every),
            coefficients=np.array([values[name] for name in every]),
            coefficient_root=np.array([roots.get(n, np.full(len(free), np.nan)) for n in every]),
            templates=templates,
            through_origin=all(names(factor) for factor in factors.values()),
            degree=None,
        )

    def _order(self, factor: Node) -> tuple[bool, float]:
        """The constant first, then powers upward, so that a polynomial is recognised."""
        at_two = float(evaluate(factor, dict.fromkeys(self._domain.names, 2.0)))
        return factor != ONE, np.nan_to_num(at_two)

    def _less(self, offset: Node, problem: Problem, output: int) -> Problem:
        domain = self._domain
        y = problem.ys[output] - evaluate(offset, dict(zip(domain.names, domain.x, strict=True)))
        if len(bad := np.flatnonzero(~np.isfinite(y))):
            rows, text = domain.table_rows(bad), render(offset, "text", domain.label_of)
            raise CurvefitError(f"{text} is undefined in {name_rows(rows)}.", rows=rows)
        return Problem(domain, (y,), problem.root)
