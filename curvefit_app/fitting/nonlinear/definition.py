"""The record that defines a curve."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.errors import Notice
from curvefit_app.fitting.formula import Node, evaluate, parse
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem
from curvefit_app.fitting.nonlinear.starts.search import Guesses, SearchData, promising
from curvefit_app.fitting.nonlinear.x_origin import ORIGIN
from curvefit_app.fitting.solution import Doses
from curvefit_app.fitting.spec import Value
from curvefit_app.setting import Setting

Dimension = Literal["x", "y", "y/x", "1/x", "x·y"]
Values = Mapping[str, float]
Limits = Mapping[str, tuple[float, float]]  # the lower and upper bound, by name
ValueStack = Mapping[str, Array]  # one value for each curve of a stack


@lru_cache(maxsize=256)
def parsed(formula: str | Node) -> Node:
    """The formula's tree. Caching it lets the caches that are keyed by trees match by identity."""
    return parse(formula) if isinstance(formula, str) else formula


def changed_where(where: Mask, values: ValueStack, **changed: Array) -> ValueStack:
    return {name: np.where(where, new, values[name]) for name, new in changed.items()}


@dataclass(frozen=True)
class Quantity:
    """A value derived from the parameters. A `positive` one is left out where it is not."""

    name: str
    meaning: str
    formula: str
    positive: bool = False


@dataclass(frozen=True)
class CurveDefinition:
    """An equation, and what the solver should know about it.

    `{x}` in the equation is an x that the solver may count from a nearby origin _x0. `moved`
    then gives the parameters for x itself, from those for x − _x0.
    """

    equation: str | Node  # a tree if the user typed it
    meanings: Mapping[str, str]  # the parameters, in the order reported
    # Starts for the nonlinear parameters, as arrays that broadcast together. A thorough search has
    # a `grid` or a `guess`. It is spared if the best of a `first` few starts leads to a clear fit.
    grid: Callable[[Array], Guesses] | None = None  # from x alone, as [point, curve]
    guess: Callable[[SearchData], Guesses] | None = None  # a search of one curve's data
    first: Callable[[SeparableProblem], Guesses] | None = None  # for a stack, as [..., curve]
    picks: Callable[[Array], tuple[Indices, Indices]] = promising  # of the grid, by their costs
    has_rivals: bool = False  # each of the `first` starts may lead to a clear fit of its own
    # In a clear fit, these have errors well below a formula's value. By default, the scales' own.
    sharp: Mapping[str, str] = field(default_factory=dict)
    background: int = 1  # terms of the polynomial that a clear fit must far outdo
    has_break: bool = False  # it is two joined lines, whose break `two_lines` finds exactly
    scales: tuple[str, ...] = ()  # parameters that keep the sign of their guess
    derived: tuple[Quantity, ...] = ()
    moved: Mapping[str, str | Node] = field(default_factory=dict)
    conventional: Callable[[ValueStack], ValueStack] | None = None  # the same curve, as is usual
    caution: Callable[[Values], Notice | None] | None = None  # if it cannot be written so
    written: Callable[[Values], str] | None = None  # the equation as exports should have it
    helpers: Callable[[Mapping[str, Any]], ValueStack] | None = None  # for `derived`
    doses: Doses | None = None
    answers: tuple[str, ...] = ()  # the values that it is fitted for; if none, every parameter
    units: Mapping[Dimension, tuple[str, ...]] = field(default_factory=dict)  # of its values
    limits: Limits = field(default_factory=dict)  # each end holds unless the user gives another
    within_x: tuple[str, ...] = ()  # parameters that are bounded by each curve's range of x
    peaks: int | None = None  # how many it has, if it is made of peaks
    sought: Mapping[str, str] = field(default_factory=dict)  # each size, and its searched position
    domain: Literal["any", "not negative", "positive"] = "any"
    sample: int = 200  # how many rows the search needs
    smooth: bool = True  # whether neighbouring rows may be averaged for it

    @property
    def is_typed(self) -> bool:
        return isinstance(self.equation, Node)

    @property
    def tree(self) -> Node:
        if isinstance(self.equation, Node):
            return self.equation
        return parsed(self.equation.format(x=f"(x - {ORIGIN})"))


@dataclass(frozen=True)
class NamedCurve:
    """All that the program knows about one curve of the Model list."""

    label: str
    tip: str
    shape: CurveDefinition | Callable[[Mapping[str, Value]], CurveDefinition]
    example: tuple[float, ...]  # parameters that show its shape for x from 0 to 1
    options: tuple[Setting, ...] = ()
    is_sigmoid: bool = False  # so its standards are judged by the ligand-binding limits
    log_x: bool = False  # choosing it turns the x axis logarithmic
    potency: tuple[str, str] | None = None  # the dose that is compared, and the parameter behind it
    sensor_x: Literal["temperature", "resistance"] | None = None  # what x must be, for a sensor
    # The advice tries it on data that take this course, and makes it win by this much, on the scale
    # of AICc, since of two curves that fit alike the usual one is wanted. None is never advised.
    course: Literal["rising", "falling", "one way", "turning", "any"] | None = "one way"
    handicap: float = 0

    def define(self, options: Mapping[str, Value]) -> CurveDefinition:
        if isinstance(self.shape, CurveDefinition):
            return self.shape
        return self.shape({o.name: options.get(o.name) or o.default for o in self.options})

    def formula(self, options: Mapping[str, Value]) -> str:
        return str(self.define(options).equation).format(x="x")

    def thumbnail(self) -> tuple[Array, Array]:
        """A typical shape, for the picker's icon."""
        x = np.linspace(0.01, 1, 80)
        values = dict(zip(self.define({}).meanings, self.example, strict=True))
        return x, evaluate(parse(self.formula({})), {**values, "x": x})
