"""Every model that can be picked. A new basis is one record in `BASES`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from curvefit_app import limits
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.formula import Node, parse_terms
from curvefit_app.fitting.linear.basis import Basis, TermBasis, check_size, for_each_input
from curvefit_app.fitting.linear.fourier import FourierBasis
from curvefit_app.fitting.linear.polynomial import ChebyshevBasis, PowerBasis
from curvefit_app.fitting.linear.spline import SplineBasis
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.spec import Model, Option, Value


class Entry(Protocol):
    """What the picker and the command need to know about a model."""

    @property
    def label(self) -> str: ...
    @property
    def tip(self) -> str: ...
    @property
    def options(self) -> tuple[Option, ...]: ...


@dataclass(frozen=True)
class Request:
    """What a basis is built from."""

    domain: Domain
    options: Mapping[str, Any]
    intercept: bool
    origins: tuple[float, ...]  # powers are of (x − origin)


@dataclass(frozen=True)
class Family:
    label: str
    tip: str
    options: tuple[Option, ...]
    build: Callable[[Request], Basis]


@dataclass(frozen=True)
class Typed:
    label: str
    tip: str
    options: tuple[Option, ...]


def _fourier(request: Request) -> Basis:
    options = request.options
    return FourierBasis(request.domain, request.intercept, options["harmonics"], options["period"])


def _radial(request: Request) -> Basis:
    domain, count, nodes = request.domain, request.options["count"], []
    check_size(request.intercept + count * len(domain.x))
    shapes: dict[str, float] = {}
    for k in range(count):
        nodes += for_each_input(domain, "exp(-0.5*((x - m)/w)^2)", m=f"m{k}", w="w")
    for x, middle, half in zip(domain.names, domain.middles, domain.halves, strict=True):
        centres = middle + half * np.linspace(-1, 1, count) * (count > 1)
        shapes |= {f"m{k}_{x}": float(centre) for k, centre in enumerate(centres)}
        shapes[f"w_{x}"] = request.options["width"] or 2 * half / max(count - 1, 1)
    return TermBasis(domain, request.intercept, nodes, shapes)


def basis_of_terms(domain: Domain, intercept: bool, nodes: tuple[Node, ...]) -> Basis:
    """Typed terms. Those that spell out a whole polynomial are computed as one."""
    for degree in range(1, limits.DEGREE + 1):
        if np.prod([1 + len(domain.x) / k for k in range(1, degree + 1)]) > len(nodes) + 1.5:
            break
        powers = PowerBasis(domain, intercept, degree, (0.0,) * len(domain.x))
        if powers.size == len(nodes) + intercept and powers.nodes[intercept:] == nodes:
            return powers
    return TermBasis(domain, intercept, nodes)


def _typed_terms(request: Request) -> Basis:
    nodes = parse_terms(request.options["terms"], request.domain.names)
    return basis_of_terms(request.domain, request.intercept, nodes)


def _line_in(term: str) -> Callable[[Request], Basis]:
    return lambda r: TermBasis(r.domain, r.intercept, for_each_input(r.domain, term))


_TINY = 1e-300
DEGREE = Option(
    "degree", "Degree", "The highest power: 1 is a straight line, 2 a parabola.",
    int, 1, 0, limits.DEGREE, auto=True,
)  # fmt: skip

BASES: dict[str, Family] = {
    "polynomial": Family(
        "Polynomial",
        "A straight line, a parabola or a higher polynomial: b0 + b1·x + b2·x² + …",
        (DEGREE,),
        lambda r: PowerBasis(r.domain, r.intercept, r.options["degree"], r.origins),
    ),
    "logarithmic": Family("Logarithmic line", "b0 + b1·ln(x)", (), _line_in("log(x)")),
    "reciprocal": Family("Reciprocal line", "b0 + b1/x", (), _line_in("1/x")),
    "chebyshev": Family(
        "Chebyshev",
        "The same curve as a polynomial, with coefficients that stay small at a high degree.",
        (DEGREE,),
        lambda r: ChebyshevBasis(r.domain, r.intercept, r.options["degree"]),
    ),
    "fourier": Family(
        "Fourier series",
        "Sines and cosines, for a signal that repeats.",
        (
            Option("harmonics", "Harmonics", "How many sine and cosine pairs.", int, 2, 1, 249),
            Option("period", "Period", "Twice the span of x if left empty.", float, None, _TINY),
        ),
        _fourier,
    ),
    "spline": Family(
        "Cubic spline",
        "Smoothly joined cubic pieces (B-splines), for a shape with no known equation.",
        (Option("knots", "Knots", "How many joints between pieces.", int, 3, 0, 496),),
        lambda r: SplineBasis(r.domain, r.intercept, r.options["knots"]),
    ),
    "rbf": Family(
        "Radial functions",
        "A sum of evenly spaced Gaussian bumps, for a shape with no known equation.",
        (
            Option("count", "Count", "How many bumps.", int, 5, 1, 499),
            Option("width", "Width", "A bump's SD; the spacing if left empty.", float, None, _TINY),
        ),
        _radial,
    ),
    "terms": Family(
        "Typed terms",
        "Your own terms, each of which gets a coefficient.",
        (Option("terms", "Terms", "Terms between semicolons: log(x); 1/x; x1*x2", str, "x"),),
        _typed_terms,
    ),
}

FORMULA = Typed(
    "Typed formula",
    "Your own equation. Every name but x is a parameter.",
    (Option("formula", "Formula", "For example a*exp(-x/tau) + c", str, "a*x + b"),),
)

MODELS: dict[str, Entry] = {**BASES, **CURVES, "formula": FORMULA}


def options_of(model: Model) -> dict[str, Any]:
    """The options that the model's kind uses, checked, with defaults filled in."""
    if model.kind not in MODELS:
        raise CurvefitError(
            f"There is no model called {model.kind}; choose from {listing(list(MODELS), 99)}."
        )
    return {
        option.name: checked(option, model.options.get(option.name))
        for option in MODELS[model.kind].options
    }


def checked(option: Option, value: Value) -> Value:
    """`value` if the option allows it, or the default for None."""
    if value is None:
        return option.default
    name = option.label.lower()
    if option.kind is str:
        if not isinstance(value, str) or (option.choices and value not in option.choices):
            raise CurvefitError(f"The {name} must be {' or '.join(option.choices) or 'text'}.")
    elif not (option.auto and value == "auto"):
        if isinstance(value, str) or not option.low <= value <= option.high or np.isinf(value):
            if option.kind is float:
                raise CurvefitError(f"The {name} must be a number above zero.")
            raise CurvefitError(f"The limit for the {name} is {option.low:g} to {option.high:g}.")
        if option.kind is int and value != int(value):
            raise CurvefitError(f"The {name} must be a whole number.")
        return option.kind(value)
    return value
