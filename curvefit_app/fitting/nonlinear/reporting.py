"""Turn a minimum into a `Solution` in the user's own terms."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np

from curvefit_app.arrays import Array, frozen, length
from curvefit_app.errors import Notice, listing
from curvefit_app.fitting.formula import Node, Program, derivative, substitute
from curvefit_app.fitting.nonlinear.cautions import cautions
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, Values, parsed
from curvefit_app.fitting.nonlinear.identifiability import Identifiability
from curvefit_app.fitting.nonlinear.separable import FittedCurve
from curvefit_app.fitting.nonlinear.x_origin import ORIGIN, phases
from curvefit_app.fitting.solution import Derived, Solution, Template

ORIGIN_MOVED = "origin-moved"

_LARGEST_MOVE = 1e150
_TIGHT = 0.1  # an error, as a share of the value
_STARTS_LEFT = Notice(
    "starts-left",
    "A search found a better fit than the one your starts lead to, and that is shown. "
    "To keep a parameter in one region, give it bounds.",
)


@lru_cache(maxsize=256)
def _with_gradient(formula: str | Node, names: tuple[str, ...]) -> Program:
    tree = parsed(formula)
    return Program([tree, *(derivative(tree, name) for name in names)])


def _value_and_gradient(
    formula: str | Node, names: tuple[str, ...], values: Values
) -> tuple[float, Array]:
    value, *slopes = _with_gradient(formula, names).run({k: np.float64(values[k]) for k in values})
    return float(value), np.array(slopes, dtype=float)


def shift_origin(
    definition: CurveDefinition, values: Values, origin: float
) -> tuple[dict[str, float], Array]:
    """The parameters for x, from those for x − `origin`, with the Jacobian of that change."""
    names, moved = tuple(definition.meanings), dict(values)
    jacobian = np.eye(len(names))
    for name, formula in definition.moved.items() if origin else ():
        found = _value_and_gradient(formula, names, {**values, ORIGIN: origin})
        moved[name], jacobian[names.index(name)] = found
    return moved, jacobian


def solution_of(
    definition: CurveDefinition,
    curve: FittedCurve,
    rss: float,
    known: Identifiability,
    is_constrained: bool,
    heaviest: float = 1.0,
    beat_starts: bool = False,
) -> Solution:
    """`heaviest` is the largest √w, which the problem's weights were divided by."""
    names, free, own = tuple(definition.meanings), curve.model.names, curve.parameters
    origin = own[ORIGIN] if definition.moved else 0.0
    values, jacobian = shift_origin(definition, own, origin)
    terms, notices = tuple(definition.meanings.values()), [_STARTS_LEFT] if beat_starts else []
    columns = [names.index(name) for name in free]
    too_far = bool(origin) and _is_too_far(definition, own, values, jacobian[:, columns], known)
    if too_far:
        values, jacobian = shift_origin(definition, own, 0)
        terms = tuple(term.replace("x = 0", f"x = {origin:.15g}") for term in terms)
        text = (
            f"x is too far from zero for this curve, so {listing([*definition.moved])} and the "
            f"equation count x from {origin:.15g}."
        )
        notices.append(Notice(ORIGIN_MOVED, text))

    from_free = jacobian[:, columns]
    root = known.root / heaviest
    undetermined = (from_free[:, known.undetermined] != 0).any(axis=1)
    moving = {*compress(free, ~known.at_bound)}
    held = np.array([name not in moving for name in names], bool)
    coefficient_root = from_free @ root
    if not root.shape[1]:  # with no columns, a row could not hold its NaN
        root, coefficient_root = np.zeros((len(free), 1)), np.zeros((len(names), 1))
    coefficient_root[undetermined | held] = np.nan

    loose = [*compress(names, undetermined & ~held)]
    derived = list(_derived(definition, values, from_free, known))
    notices += cautions(definition, free, known, loose)
    if is_constrained and definition.caution and (caution := definition.caution(values)):
        notices.append(caution)

    def templates() -> Iterator[Template]:
        coefficients = {name: values[name] for name in names}
        if definition.written:
            yield Template(parsed(definition.written(values)), coefficients)
        elif not too_far:
            yield Template(_about(definition, curve.model.tree, 0), coefficients)
        if origin:
            yield Template(
                _about(definition, curve.model.tree, origin), {name: own[name] for name in names}
            )

    return Solution(
        curve=curve,
        names=names,
        terms=terms,
        coefficients=frozen(np.array([values[name] for name in names])),
        rss=rss,
        parameter_count=len(free),
        root=frozen(root),
        coefficient_root=frozen(coefficient_root),
        templates=templates,
        derived=tuple(each for each, _ in derived),
        notices=tuple(notices),
        undetermined=frozenset([*loose, *(each.name for each, is_loose in derived if is_loose)]),
        fixed=frozenset(names) - {*free},
        doses=definition.doses,
        peaks=definition.peaks,
    )


def _is_too_far(
    definition: CurveDefinition,
    own: Values,
    values: Values,
    jacobian: Array,
    known: Identifiability,
) -> bool:
    """Whether a value at x = 0 is out of range, or is a phase that is lost on the way there."""
    errors = dict(zip(definition.meanings, length(jacobian @ known.root, 1), strict=True))
    lost = (
        errors[name] * known.scatter > np.pi
        for name in phases(definition.tree) & {*definition.moved}
    )
    return (
        not np.isfinite(jacobian).all()
        or (any(lost) and not known.undetermined.any())
        or any(
            own[name] and not 1 / _LARGEST_MOVE < abs(values[name] / own[name]) < _LARGEST_MOVE
            for name in definition.moved
        )
    )


def _about(definition: CurveDefinition, tree: Node, origin: float) -> Node:
    return substitute(tree, {ORIGIN: origin}) if definition.moved else tree


def _derived(
    definition: CurveDefinition, values: Values, from_free: Array, known: Identifiability
) -> Iterator[tuple[Derived, bool]]:
    """Each derived value, and whether it is undetermined."""
    named: dict[str, Any] = {**values, **(definition.helpers(values) if definition.helpers else {})}
    for quantity in definition.derived:
        value, slopes = _value_and_gradient(quantity.formula, tuple(definition.meanings), named)
        if np.isfinite(value) and (value > 0 or not quantity.positive):
            gradient = np.where(known.at_bound, 0.0, slopes @ from_free)
            # A width or an EC50 may be well known though the parameters that make it up are not.
            is_tight = length(gradient @ known.root) * known.scatter < _TIGHT * abs(value)
            doubtful = known.redundant if is_tight else known.undetermined
            is_loose = bool(gradient[doubtful].any())
            if is_loose or not gradient.any():
                gradient = gradient * np.nan
            yield Derived(quantity.name, quantity.meaning, value, frozen(gradient)), is_loose
