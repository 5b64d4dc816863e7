"""Turn a minimum into a `Solution` in the user's own terms."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from curvefit_app.arrays import Array, frozen, length
from curvefit_app.errors import CurvefitError, Notice, listing
from curvefit_app.fitting.formula import Node, Program, derivative, substitute
from curvefit_app.fitting.nonlinear.cautions import cautions
from curvefit_app.fitting.nonlinear.form import Form, Values, parsed
from curvefit_app.fitting.nonlinear.identifiability import Verdict
from curvefit_app.fitting.nonlinear.model import FittedCurve
from curvefit_app.fitting.nonlinear.origin import ORIGIN, phases
from curvefit_app.fitting.nonlinear.variable_projection import Problem, States
from curvefit_app.fitting.solution import Derived, Solution, Template

_LARGEST_MOVE = 1e150
_TIGHT = 0.1  # an error, as a share of the value


@lru_cache(maxsize=256)
def _with_gradient(formula: str | Node, names: tuple[str, ...]) -> Program:
    tree = parsed(formula)
    return Program([tree, *(derivative(tree, name) for name in names)])


def _value_and_gradient(
    formula: str | Node, names: tuple[str, ...], values: Values
) -> tuple[float, Array]:
    value, *slopes = _with_gradient(formula, names).run({k: np.float64(values[k]) for k in values})
    return float(value), np.array(slopes, dtype=float)


def move(form: Form, values: Values, origin: float) -> tuple[dict[str, float], Array]:
    """The parameters for x, from those for x − `origin`, with the Jacobian of that change."""
    names, moved = tuple(form.meanings), dict(values)
    jacobian = np.eye(len(names))
    for name, formula in form.moved.items() if origin else ():
        found = _value_and_gradient(formula, names, {**values, ORIGIN: origin})
        moved[name], jacobian[names.index(name)] = found
    return moved, jacobian


def sketch(curve: FittedCurve) -> Solution:
    """The curve alone, which is all that the next weights or a cross-validation need."""
    return Solution(curve, (), (), np.empty(0), np.nan, len(curve.model.names), None, None, tuple)


def report(
    form: Form,
    problem: Problem,
    states: States,
    verdict: Verdict,
    heaviest: float,
    notices: Sequence[Notice],
) -> Solution:
    """`heaviest` is the largest √w, which the problem's weights were divided by."""
    names, free, own = tuple(form.meanings), problem.model.names, problem.values(states)
    origin = own[ORIGIN] if form.moved else 0.0
    values, jacobian = move(form, own, origin)
    terms, notices = tuple(form.meanings.values()), list(notices)
    columns = [names.index(name) for name in free]
    too_far = bool(origin) and _is_too_far(form, own, values, jacobian[:, columns], verdict)
    if too_far:
        values, jacobian = move(form, own, 0)
        terms = tuple(term.replace("x = 0", f"x = {origin:.15g}") for term in terms)
        text = (
            f"x is too far from zero for this curve, so {listing([*form.moved])} and the equation "
            f"count x from {origin:.15g}."
        )
        notices.append(Notice("origin-moved", text))

    from_free = jacobian[:, columns]
    root = verdict.root / heaviest
    undetermined = (from_free[:, verdict.undetermined] != 0).any(axis=1)
    held = ~np.isin(names, [*compress(free, ~verdict.at_bound)])
    coefficient_root = from_free @ root
    if not root.shape[1]:  # with no columns, a row could not hold its NaN
        root, coefficient_root = np.zeros((len(free), 1)), np.zeros((len(names), 1))
    coefficient_root[undetermined | held] = np.nan
    rss = float((length(states.residual[0]) * problem.unit * heaviest) ** 2)
    if not np.isfinite(rss):
        raise CurvefitError("The sum of squares overflows: give y in larger units.")
    if rss < 1e-300 and problem.unit * heaviest < 1e-130:
        raise CurvefitError("The sum of squares is too small to hold: give y in smaller units.")

    notices += cautions(form, free, verdict, [*compress(names, undetermined & ~held)])
    if form.caution and (caution := form.caution(values)):
        notices.append(caution)

    def templates() -> Iterator[Template]:
        coefficients = {name: values[name] for name in names}
        if form.written:
            yield Template(parsed(form.written(values)), coefficients)
        elif not too_far:
            yield Template(_about(form, problem, 0), coefficients)
        if origin:
            yield Template(_about(form, problem, origin), {name: own[name] for name in names})

    return Solution(
        curve=problem.curve(own),
        names=names,
        terms=terms,
        coefficients=frozen(np.array([values[name] for name in names])),
        rss=rss,
        parameter_count=len(free),
        root=frozen(root),
        coefficient_root=frozen(coefficient_root),
        templates=templates,
        derived=tuple(_derived(form, values, from_free, verdict)),
        notices=tuple(notices),
    )


def _is_too_far(form: Form, own: Values, values: Values, jacobian: Array, verdict: Verdict) -> bool:
    """Whether a value at x = 0 is out of range, or is a phase that is lost on the way there."""
    errors = dict(zip(form.meanings, length(jacobian @ verdict.root, 1), strict=True))
    lost = (errors[name] * verdict.scatter > np.pi for name in phases(form.tree) & {*form.moved})
    return (
        not np.isfinite(jacobian).all()
        or (any(lost) and not verdict.undetermined.any())
        or any(
            own[name] and not 1 / _LARGEST_MOVE < abs(values[name] / own[name]) < _LARGEST_MOVE
            for name in form.moved
        )
    )


def _about(form: Form, problem: Problem, origin: float) -> Node:
    return substitute(problem.tree, {ORIGIN: origin}) if form.moved else problem.tree


def _derived(form: Form, values: Values, from_free: Array, verdict: Verdict) -> Iterator[Derived]:
    known = {**values, **(form.helpers(values) if form.helpers else {})}
    for quantity in form.derived:
        value, slopes = _value_and_gradient(quantity.formula, tuple(form.meanings), known)
        if np.isfinite(value) and (value > 0 or not quantity.positive):
            gradient = np.where(verdict.at_bound, 0.0, slopes @ from_free)
            # A width or an EC50 may be well known though the parameters that make it up are not.
            is_tight = length(gradient @ verdict.root) * verdict.scatter < _TIGHT * abs(value)
            doubtful = verdict.redundant if is_tight else verdict.undetermined
            if gradient[doubtful].any() or not gradient.any():
                gradient = gradient * np.nan
            yield Derived(quantity.name, quantity.meaning, value, frozen(gradient))
