"""What a solver, linear or nonlinear, hands back for one output and one set of weights."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from curvefit_app.arrays import Array, Inputs
from curvefit_app.errors import Notice

if TYPE_CHECKING:
    from curvefit_app.fitting.formula import Node


def input_names(count: int) -> tuple[str, ...]:
    """The names that formulas use for the inputs."""
    return ("x",) if count == 1 else tuple(f"x{i + 1}" for i in range(count))


class Curve(Protocol):
    """A fitted function of the user's own inputs. NaN where undefined; it never warns."""

    def values(self, x: Inputs) -> Array: ...

    def gradient(self, x: Inputs) -> Array:
        """One row for each of the solver's internal parameters, one column a point."""


@dataclass(frozen=True)
class Template:
    """The curve as a formula. An equation may round `values`, but never the tree's numbers."""

    tree: "Node"
    values: Mapping[str, float]


@dataclass(frozen=True)
class Derived:
    """A function of the coefficients, such as a half-life, with its gradient."""

    name: str
    meaning: str
    value: float
    gradient: Array  # in the solver's internal parameters; NaN if the value has no error
    ends: Callable[[float], tuple[float, float]] | None = None  # exact, from the symmetric margin


@dataclass(frozen=True)
class Doses:
    """The values of a curve that are places on x, and so mean little outside the data."""

    names: tuple[str, ...]
    is_response: bool = True  # a dose-response curve, which must beat a flat line
    are_logs: bool = False


@dataclass(frozen=True)
class PenaltyPath:
    """Cross-validation error and coefficients against λ, from the largest λ down."""

    strengths: Array
    errors: Array
    error_margins: Array  # one standard error
    scaled_coefficients: Array  # one row a λ, one column a penalised term
    terms: tuple[str, ...]


@dataclass(frozen=True)
class Penalised:
    """The penalty that a solution was found under."""

    strength: float
    useful_range: tuple[float, float]
    path: Callable[[], PenaltyPath]


@dataclass(frozen=True)
class Solution:
    """A least-squares solution, before any statistics.

    Covariances are held as roots, which cannot lose their sign or overflow early. For unit
    error variance, the curve's variance at x is |rootᵀ·gradient(x)|², and the coefficients'
    covariance is coefficient_root·coefficient_rootᵀ. A coefficient with no error (fixed or
    undetermined) has a row of NaN there. Both are None when the method gives no errors.
    """

    curve: Curve
    names: tuple[str, ...]
    terms: tuple[str, ...]  # what each coefficient multiplies, or what it means
    coefficients: Array
    rss: float
    parameter_count: float  # the free ones; effective degrees of freedom under a penalty
    root: Array | None
    coefficient_root: Array | None
    templates: Callable[[], Iterable[Template]]  # the plainest first, then better conditioned
    derived: tuple[Derived, ...] = ()
    notices: tuple[Notice, ...] = ()
    through_origin: bool = False  # linear with no intercept, so R² is uncentred
    degree: int | None = None
    peaks: int | None = None  # how many, for a model of peaks
    penalised: Penalised | None = None
    undetermined: frozenset[str] = frozenset()  # coefficients and derived values, by their errors
    fixed: frozenset[str] = frozenset()
    shared: frozenset[str] = frozenset()  # with other curves
    doses: Doses | None = None
