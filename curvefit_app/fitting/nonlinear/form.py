"""The record that defines a curve."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.errors import Notice
from curvefit_app.fitting.formula import Node, evaluate, parse
from curvefit_app.fitting.nonlinear.origin import ORIGIN
from curvefit_app.fitting.nonlinear.starts.search import Guesses, Survey
from curvefit_app.fitting.spec import Option, Value

Values = Mapping[str, float]


@lru_cache(maxsize=256)
def parsed(formula: str | Node) -> Node:
    """The same tree for the same text, so that work kept on it is found without a comparison."""
    return parse(formula) if isinstance(formula, str) else formula


@dataclass(frozen=True)
class Quantity:
    """A value derived from the parameters. A `positive` one is left out where it is not."""

    name: str
    meaning: str
    formula: str
    positive: bool = False


@dataclass(frozen=True)
class Form:
    """An equation, and what the solver should know about it.

    `{x}` in the equation is an x that the solver may count from a nearby origin _x0. `moved`
    then gives the parameters for x itself, from those for x − _x0.
    """

    equation: str | Node  # a tree if the user typed it
    meanings: Mapping[str, str]  # the parameters, in the order reported
    guess: Callable[[Survey], Guesses]  # for the nonlinear ones; the arrays broadcast to a grid
    scales: tuple[str, ...] = ()  # parameters that keep the sign of their guess
    derived: tuple[Quantity, ...] = ()
    moved: Mapping[str, str | Node] = field(default_factory=dict)
    conventional: Callable[[Values], Values] | None = None  # changes that keep the curve
    caution: Callable[[Values], Notice | None] | None = None  # where those changes are barred
    written: Callable[[Values], str] | None = None  # the equation as exports should have it
    helpers: Callable[[Values], Values] | None = None  # further constants for `derived`
    floors: Values = field(default_factory=dict)  # lower bounds, unless the user gives others
    sought: Mapping[str, str] = field(default_factory=dict)  # sizes, and the place of each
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
    label: str
    tip: str
    shape: Form | Callable[[Mapping[str, Value]], Form]
    example: tuple[float, ...]  # parameters that show its shape for x from 0 to 1
    options: tuple[Option, ...] = ()

    def form(self, options: Mapping[str, Value]) -> Form:
        if isinstance(self.shape, Form):
            return self.shape
        return self.shape({o.name: options.get(o.name) or o.default for o in self.options})

    def formula(self, options: Mapping[str, Value]) -> str:
        return str(self.form(options).equation).format(x="x")

    def thumbnail(self) -> tuple[Array, Array]:
        """A typical shape, for the picker's icon."""
        x = np.linspace(0.01, 1, 80)
        values = dict(zip(self.form({}).meanings, self.example, strict=True))
        return x, evaluate(parse(self.formula({})), {**values, "x": x})
