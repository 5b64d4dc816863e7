"""Every model that can be picked. A new basis is one entry in `BASES`.

A model's options are the annotated fields of a small record, declared like any other setting.
Their values are kept by name in `Model.options`, so a name means the same in every model.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Protocol

import numpy as np

from curvefit_app import limits
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.formula import Node, parse_terms
from curvefit_app.fitting.linear.basis import Basis, TermBasis, check_size, for_each_input
from curvefit_app.fitting.linear.fourier import FourierBasis
from curvefit_app.fitting.linear.log_line import efficiency_of
from curvefit_app.fitting.linear.polynomial import ChebyshevBasis, PowerBasis
from curvefit_app.fitting.linear.spline import SplineBasis
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.solution import Derived, Solution
from curvefit_app.fitting.spec import Model, PlacedPeak
from curvefit_app.setting import Record, Setting, declared


class ListedModel(Protocol):
    """What the picker and the command need to know about a model."""

    @property
    def label(self) -> str: ...
    @property
    def tip(self) -> str: ...
    @property
    def options(self) -> tuple[Setting, ...]: ...
    @property
    def log_x(self) -> bool: ...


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
    options: tuple[Setting, ...]
    build: Callable[[Request], Basis]
    derive: Callable[[Solution], tuple[Derived, ...]] | None = None
    log_x: bool = False  # choosing it turns the x axis logarithmic


@dataclass(frozen=True)
class TypedModel:
    label: str
    tip: str
    options: tuple[Setting, ...]
    log_x: bool = False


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
        centres = middle + half * np.linspace(-1, 1, count) if count > 1 else [middle]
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


class _DegreeOptions(Record, frozen=True):
    degree: Annotated[
        int | Literal["auto"],
        Setting(
            "Degree",
            "The highest power: 1 is a straight line, 2 a parabola.",
            low=0,
            high=limits.DEGREE,
        ),
    ] = 1


class _FourierOptions(Record, frozen=True):
    harmonics: Annotated[
        int, Setting("Harmonics", "How many sine and cosine pairs.", low=1, high=249)
    ] = 2
    period: Annotated[
        float | None,
        Setting("Period", "Twice the span of x if left empty.", above=0, empty="automatic"),
    ] = None


class _SplineOptions(Record, frozen=True):
    knots: Annotated[int, Setting("Knots", "How many joints between pieces.", low=0, high=496)] = 3


class _RadialOptions(Record, frozen=True):
    count: Annotated[int, Setting("Count", "How many bumps.", low=1, high=499)] = 5
    width: Annotated[
        float | None,
        Setting("Width", "A bump's SD; the spacing if left empty.", above=0, empty="automatic"),
    ] = None


class _TermsOptions(Record, frozen=True):
    terms: Annotated[str, Setting("Terms", "Terms between semicolons: log(x); 1/x; x1*x2")] = "x"


class _FormulaOptions(Record, frozen=True):
    formula: Annotated[str, Setting("Formula", "For example a*exp(-x/tau) + c")] = "a*x + b"


BASES: dict[str, Family] = {
    "polynomial": Family(
        "Polynomial",
        "A straight line, a parabola or a higher polynomial: b0 + b1·x + b2·x² + …",
        declared(_DegreeOptions),
        lambda r: PowerBasis(r.domain, r.intercept, r.options["degree"], r.origins),
    ),
    "logarithmic": Family("Logarithmic line", "b0 + b1·ln(x)", (), _line_in("log(x)")),
    "log10-line": Family(
        "Log₁₀ line (qPCR)",
        "b0 + b1·log₁₀(x). Through Ct values, it gives the efficiency too.",
        (),
        _line_in("log10(x)"),
        efficiency_of,
        log_x=True,
    ),
    "reciprocal": Family("Reciprocal line", "b0 + b1/x", (), _line_in("1/x")),
    "chebyshev": Family(
        "Chebyshev",
        "The same curve as a polynomial, with coefficients that stay small at a high degree.",
        declared(_DegreeOptions),
        lambda r: ChebyshevBasis(r.domain, r.intercept, r.options["degree"]),
    ),
    "fourier": Family(
        "Fourier series",
        "Sines and cosines, for a signal that repeats.",
        declared(_FourierOptions),
        _fourier,
    ),
    "spline": Family(
        "Cubic spline",
        "Smoothly joined cubic pieces (B-splines), for a shape with no known equation.",
        declared(_SplineOptions),
        lambda r: SplineBasis(r.domain, r.intercept, r.options["knots"]),
    ),
    "rbf": Family(
        "Radial functions",
        "A sum of evenly spaced Gaussian bumps, for a shape with no known equation.",
        declared(_RadialOptions),
        _radial,
    ),
    "terms": Family(
        "Typed terms",
        "Your own terms, each of which gets a coefficient.",
        declared(_TermsOptions),
        _typed_terms,
    ),
}

FORMULA = TypedModel(
    "Typed formula",
    "Your own equation. Every name but x is a parameter.",
    declared(_FormulaOptions),
)

MODELS: dict[str, ListedModel] = {**BASES, **CURVES, "formula": FORMULA}


def _within_fit(option: Setting) -> Setting:
    """The option as a setting of a FitSpec, which applies under the models that have it."""
    kinds = {kind for kind, model in MODELS.items() if option in model.options}
    return replace(
        option,
        path=("model", "options", option.name),
        when=lambda fit: fit.model.kind in kinds,
        panel="model",
    )


MODEL_OPTIONS = {
    option.name: _within_fit(option) for model in MODELS.values() for option in model.options
}


def options_of(model: Model) -> dict[str, Any]:
    """The options that the model's kind uses, checked, with defaults filled in."""
    if model.kind not in MODELS:
        raise CurvefitError(
            f"There is no model called {model.kind}; choose from {listing(list(MODELS), 99)}."
        )
    options = {}
    for option in MODELS[model.kind].options:
        value = model.options.get(option.name)
        options[option.name] = option.default if value is None else option.checked(value)
    if "peaks" in options and model.placed:
        _check_places(model.placed)
        if options["peaks"] != "auto":
            options["peaks"] = max(options["peaks"], len(model.placed))
    return options


def _check_places(placed: tuple[PlacedPeak, ...]) -> None:
    MODEL_OPTIONS["peaks"].checked(len(placed))
    for peak in placed:
        if not np.isfinite(peak.centre) or not (peak.width is None or 0 < peak.width < np.inf):
            raise CurvefitError("A placed peak needs a finite centre, and a width above 0.")
