"""Refit a curve with a parameter or a derived value held, at many values as one stack."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from curvefit_app.arrays import Array, Indices, blocks
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.formula import (
    Name,
    Node,
    add,
    divide,
    evaluate,
    linear_parts,
    multiply,
    names,
    negate,
    substitute,
)
from curvefit_app.fitting.formula.algebra import rebuilt
from curvefit_app.fitting.formula.tree import ONE, Call, Product, Reciprocal
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, parsed
from curvefit_app.fitting.nonlinear.levenberg_marquardt import descend
from curvefit_app.fitting.nonlinear.points import STACK_CELLS, PointStack
from curvefit_app.fitting.nonlinear.problem_setup import build_problem
from curvefit_app.fitting.spec import Parameter

_HELD = "_held value"


@np.errstate(all="ignore")
def held_objective(
    definition: CurveDefinition,
    settings: Sequence[Parameter],
    given: PointStack,
    curves: Indices,
    root: Array | None,
    fitted: Mapping[str, Array],
    place: int,
    name: str,
    held: Array,
) -> Array:
    """The least RSS of curves[place] with `name` at each of `held`; ∞ outside the bounds.

    The constraint is solved for one parameter, which is then eliminated from the formula. Every
    step starts from the `fitted` values, so it follows the fit's own valley.
    """
    best = {key: float(values[place]) for key, values in fitted.items()}
    stack = given.take(curves[place : place + 1], None if root is None else root[place, None])
    whole = build_problem(definition, settings, stack.reordered(stack.order())).single(0)
    heaviest = 1.0 if root is None else root[place].max()
    formula = next((q.formula for q in definition.derived if q.name == name), Name(name))
    moved = {key: parsed(tree) for key, tree in definition.moved.items()}
    quantity = _without_abs(substitute(parsed(formula), moved), best)
    gone, solved = _solved_for_one(quantity, whole.model.names, name)
    if not {*names(solved)} <= {*best, _HELD}:
        raise _cannot_hold(name)
    low, high = whole.bounds.get(gone, (-np.inf, np.inf))
    whole = replace(whole, tree=substitute(whole.tree, {gone: solved}))
    found = np.empty(len(held))
    for part in blocks(len(held), max(1, STACK_CELLS // stack.width)):
        copies = np.zeros(len(held[part]), np.intp)
        problem = replace(
            whole,
            stack=PointStack.of([whole.points] * len(copies)),
            unit=whole.unit[copies],
            curve_constants={_HELD: held[part]},
        )
        theta = problem.starts(best)[copies]
        states = descend(problem, theta, 200, 1e-12, curves=np.arange(len(copies))).states
        value = evaluate(solved, problem.all_values(states))
        rss = states.cost * (problem.unit * heaviest) ** 2
        found[part] = np.where((low <= value) & (value <= high), rss, np.inf)
    return found


def _solved_for_one(quantity: Node, free: Sequence[str], name: str) -> tuple[str, Node]:
    """A parameter in which the quantity or its reciprocal is linear, and its formula."""
    factors = quantity.factors if isinstance(quantity, Product) else (quantity,)
    flipped = multiply(
        *(f.divisor if isinstance(f, Reciprocal) else divide(ONE, f) for f in factors)
    )
    for left, right in ((quantity, Name(_HELD)), (flipped, divide(ONE, Name(_HELD)))):
        for parameter in free:
            if parameter in names(left) and (parts := linear_parts(left, [parameter])):
                return parameter, divide(add(right, negate(parts[0])), parts[1][0])
    raise _cannot_hold(name)


def _without_abs(node: Node, best: Mapping[str, float]) -> Node:
    """|u| as u or −u, whichever it is at the fit, so that it can be solved for."""
    if isinstance(node, Call) and node.function == "abs":
        (inside,) = node.arguments
        return inside if evaluate(inside, best) >= 0 else negate(inside)
    return rebuilt(node, [_without_abs(child, best) for child in node.children])


def _cannot_hold(name: str) -> CurvefitError:
    return CurvefitError(f"This curve cannot be refitted with {name} held.")
