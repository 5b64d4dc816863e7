"""What to fit: frozen settings, shared by the API, the command, the window and saved files."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

Value = int | float | str | None


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The base of every saved setting."""


@dataclass(frozen=True)
class Option:
    """One setting of a model. It becomes a control, a command option and a saved field."""

    name: str
    label: str
    tip: str
    kind: type[int] | type[float] | type[str]
    default: Value  # None: the model works it out from the data
    low: float = 0
    high: float = float("inf")
    choices: tuple[str, ...] = ()
    auto: bool = False  # "auto" is a value too


class Parameter(Record, frozen=True):
    """What the user says about one parameter of a curve."""

    name: str
    start: float | None = None
    fixed: float | None = None
    low: float | None = None
    high: float | None = None


class Model(Record, frozen=True):
    """A model from the catalogue. Options that its kind does not use are kept and ignored."""

    kind: str = "polynomial"
    options: dict[str, Value] = {}
    intercept: bool = True
    centre: bool | None = None
    parameters: tuple[Parameter, ...] = ()


class Penalty(Record, frozen=True):
    """A penalty on the coefficients. A `strength` (λ) of None is chosen by cross-validation."""

    kind: str = "none"
    strength: float | None = None
    l1_ratio: float = 0.5
    scale: bool = True
    penalise_intercept: bool = False


class Weighting(Record, frozen=True):
    """How much each row counts. `column` serves the kinds "column" and "sigma"."""

    kind: Literal["none", "1/x", "1/x^2", "1/y", "1/y^2", "replicates", "column", "sigma"] = "none"
    column: str | None = None
    measured_y: bool = False
    absolute_sigma: bool = False


class FitSpec(Record, frozen=True):
    """Everything that decides a fit, but for the data."""

    model: Model = Model()
    weighting: Weighting = Weighting()
    penalty: Penalty = Penalty()
    robust: bool = False
    level: float = 0.95
