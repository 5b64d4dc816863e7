"""Named curves and typed formulas. A formula that is linear in its parameters is solved exactly."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.arrays import Array, Inputs
from curvefit_app.errors import CurvefitError, listing, name_rows
from curvefit_app.fitting.catalogue import MODELS, basis_of_terms, options_of
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.formula import (
    Name,
    Node,
    Number,
    evaluate,
    linear_parts,
    names,
    render,
    substitute,
)
from curvefit_app.fitting.linear.basis import ONE, Basis
from curvefit_app.fitting.linear.ordinary import invert, solve_ordinary
from curvefit_app.fitting.linear.problem import Problem
from curvefit_app.fitting.nonlinear import CURVES, parsed
from curvefit_app.fitting.nonlinear.definition import CurveDefinition
from curvefit_app.fitting.nonlinear.peaks.shapes import SHAPES
from curvefit_app.fitting.nonlinear.sensors import SENSORS, sensor_definition
from curvefit_app.fitting.nonlinear.starts.typed import typed_definition
from curvefit_app.fitting.solution import Curve, Solution, Template, input_names
from curvefit_app.fitting.spec import Model, Parameter
from curvefit_app.memo import Memo

_LIKE_INPUT = re.compile("[xX]([1-9][0-9]*)?")


def formula_of(model: Model) -> str | None:
    """The text of a named curve or a typed formula; None for a basis."""
    options = options_of(model)
    return CURVES[model.kind].formula(options) if model.kind in CURVES else options.get("formula")


def parameters_of(model: Model, inputs: int) -> tuple[str, ...]:
    """The names that can be given a start, bounds or a fixed value."""
    text = formula_of(model)
    found = names(parsed(text)) if text is not None else ()
    if model.kind in SHAPES and options_of(model)["peaks"] == "auto":  # none has a number yet
        found = tuple(name for name in found if SHAPES[model.kind].tag_in(name) is None)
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


def _tree_of(text: str, domain: Domain) -> Node:
    tree = parsed(text)
    used = names(tree)
    stray = [name for name in used if _LIKE_INPUT.fullmatch(name) and name not in domain.names]
    if isinstance(tree, Name) and tree.name.lower() in MODELS:
        raise CurvefitError(f"{text.strip()} is the name of a model: choose it, or type a formula.")
    has_input = not set(used).isdisjoint(domain.names)
    is_level = isinstance(tree, Name) and not stray
    if not (has_input or is_level) or (len(domain.x) > 1 and stray):
        rest = f", not {stray[0]}" if stray else "; every other name is a parameter"
        raise CurvefitError(f"The formula must use {' or '.join(domain.names)}{rest}.")
    return tree


def _is_inside(value: float, bounds: Parameter) -> bool:
    above = bounds.low is None or value > bounds.low
    return above and (bounds.high is None or value < bounds.high)


def depends_on_rows(model: Model) -> bool:
    """Whether `definition_for` looks at the values of x."""
    return model.kind not in CURVES or model.kind in SENSORS


def definition_for(model: Model, domain: Domain) -> CurveDefinition:
    """What the nonlinear solver needs to know about a named curve or a typed formula."""
    options = options_of(model)
    if model.kind not in CURVES:
        return typed_definition(_tree_of(options["formula"], domain), domain)
    curve = CURVES[model.kind]
    if len(domain.x) > 1:
        raise CurvefitError(f"{curve.label} takes one x column; for more, type a formula.")
    return sensor_definition(model, domain) if model.kind in SENSORS else curve.define(options)


class NeedsSearch(Exception):
    """The formula is nonlinear, singular or stopped by a bound, so it has no exact solution."""


class LinearFormula:
    """Solves a typed formula that is linear in its free parameters, as a sum of terms."""

    def __init__(self, domain: Domain, model: Model, bases: Memo[Basis]) -> None:
        self._domain, self._model, self._bases = domain, model, bases
        self._tree = _tree_of(options_of(model)["formula"], domain)

    def __call__(
        self, problem: Problem, output: int, like: Solution | None, rough: bool
    ) -> Solution:
        domain, tree = self._domain, self._tree
        every = tuple(name for name in names(tree) if name not in domain.names)
        given = [p for p in self._model.parameters if p.name in every]
        fixed = {p.name: p.fixed for p in given if p.fixed is not None}
        free = [name for name in every if name not in fixed]
        if not free or (parts := linear_parts(substitute(tree, fixed), free)) is None:
            raise NeedsSearch
        offset, factors = parts[0], dict(zip(free, parts[1], strict=True))
        free.sort(key=lambda name: self._order(factors[name]))
        intercept = factors[free[0]] == ONE
        nodes = tuple(factors[name] for name in free[intercept:])
        basis = self._bases.get(
            ("formula", intercept, nodes), lambda: basis_of_terms(domain, intercept, nodes)
        )
        if offset != Number(0.0):
            problem, output = self._without_offset(offset, problem, output), 0
        if invert(basis, problem.triangle(basis).r) is None:
            raise NeedsSearch  # the nonlinear solver names the parameters that cannot be told apart
        solved = solve_ordinary(problem, output, basis, polish=not rough)
        assert solved.coefficient_root is not None
        values = fixed | dict(zip(free, map(float, solved.coefficients), strict=True))
        if not all(_is_inside(values[p.name], p) for p in given if p.name in free):
            raise NeedsSearch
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

    def _without_offset(self, offset: Node, problem: Problem, output: int) -> Problem:
        domain = problem.domain
        y = problem.ys[output] - evaluate(offset, dict(zip(domain.names, domain.x, strict=True)))
        if len(bad := np.flatnonzero(~np.isfinite(y))):
            rows, text = domain.table_rows(bad), render(offset, "text", domain.label_of)
            raise CurvefitError(f"{text} is undefined in {name_rows(rows)}.", rows=rows)
        return Problem(domain, (y,), problem.root)
