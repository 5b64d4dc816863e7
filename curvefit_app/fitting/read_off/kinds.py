"""What can be read off a curve. A new kind is one record in `KINDS`.

It then has its entry in the Find menu, its handles, its `--find` word, its marks and its rows.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.calibration.sampled_curve import SampledCurve, sample_curve
from curvefit_app.fitting.nonlinear import parsed
from curvefit_app.fitting.nonlinear.definition import Dimension
from curvefit_app.fitting.read_off import calculus, crossings, deviation, offset_line
from curvefit_app.fitting.read_off.crossings import Partner
from curvefit_app.fitting.read_off.measurement import Measurement
from curvefit_app.fitting.read_off.own_values import check_free_name, check_names, own_value
from curvefit_app.fitting.result import Fit
from curvefit_app.setting import Record

OWN, YIELD = "own", "yield"


class Find(Record, frozen=True):
    """A request for one value from every curve."""

    kind: str
    at: tuple[float, ...] = ()  # the numbers that its kind takes
    name: str = ""  # this and the next are for a user's own value
    formula: str = ""
    strain_unit: str = ""  # for a yield, if the heading of x names none

    def checked(self) -> "Find":
        if (kind := KINDS.get(self.kind)) is None:
            raise CurvefitError(f"“{self.kind}” cannot be found: choose from {usage()}.")
        if len(self.at) != len(kind.takes) or not all(map(math.isfinite, self.at)):
            wanted = listing(kind.takes) if kind.takes else "no number"
            raise CurvefitError(f"{kind.label} takes {wanted}.")
        if self.kind == OWN:
            if not self.name.strip():
                raise CurvefitError("The value needs a name, as in ratio = b1/b0.")
            parsed(self.formula)
        if self.strain_unit:
            offset_line.strain_unit(self.strain_unit)
        return self

    def check_against(self, fits: Sequence[Fit]) -> None:
        """Refuse an own value that uses a name that the fits lack, or takes one that they have."""
        if self.kind == OWN and fits:
            # Under Auto, the curve of the highest degree has every name.
            fullest = max(fits, key=lambda fit: len(fit.solution.names))
            check_names(fullest, self.formula)
            check_free_name(fullest, self.name)

    @classmethod
    def parse(cls, text: str, number: Callable[[str], float] = float) -> "Find":
        """From KIND:NUMBER:…, as `usage` lists them."""
        word, *places = text.split(":")
        kind = KINDS.get(word := word.strip().lower())
        unit = places.pop().strip() if word == YIELD and len(places) == 2 else ""
        usual = kind.start if kind and not kind.takes_x else ()
        try:
            at = tuple(map(number, places))
        except ValueError:
            raise CurvefitError(f"“{text}” needs a number after each colon.") from None
        return cls(word, at or usual, strain_unit=unit).checked()

    @classmethod
    def own(cls, text: str) -> "Find":
        """From NAME=FORMULA."""
        name, equals, formula = text.partition("=")
        return cls(OWN, name=name.strip() if equals else "", formula=formula.strip()).checked()

    @property
    def needs_profiles(self) -> bool:
        """Whether it is a number only if the parameters that it rests on are determined."""
        return self.kind in (OWN, "inflection")

    @property
    def label(self) -> str:
        return self.name or KINDS[self.kind].title.format(*(f"{x:.12g}" for x in self.at))


@dataclass(frozen=True)
class Subject:
    """One fitted curve, and what lies about it. Each part is worked out only if it is used."""

    fit: Fit
    data: Callable[[], tuple[Array, Array]]  # x and y in the table's order, beyond the x range too
    partners: Callable[[], Sequence[Partner]]
    x_unit: str = ""
    sample: Callable[[Fit], SampledCurve] = sample_curve

    @cached_property
    def curve(self) -> SampledCurve:
        if len(self.fit.domain.x) > 1:
            raise CurvefitError("This needs a curve with one x column.")
        return self.sample(self.fit)


@dataclass(frozen=True)
class Kind:
    label: str  # in the menu
    tip: str
    title: str  # of its row, with {} for each number that it takes
    measure: Callable[[Subject, Find], Measurement | list[Measurement]]
    dimension: Dimension | None
    rule: str  # for the conventions in exports
    takes: tuple[str, ...] = ()  # the names of its numbers
    start: tuple[float, ...] = ()  # those numbers at first
    takes_x: bool = True  # they are in the unit of x
    has_handles: bool = False  # they are places on x, and `start` is in shares of the data's span
    follows_bands: bool = True  # under Auto degree, its errors come from one degree higher


def _crossings(subject: Subject, _: Find) -> list[Measurement]:
    return [crossings.crossing(subject.curve, other) for other in subject.partners()]


def _yield(subject: Subject, find: Find) -> Measurement:
    unit = subject.x_unit or find.strain_unit
    return offset_line.proof_stress(subject.curve, subject.data(), find.at[0], unit)


_DELTA = "Slopes, areas, turning points and own values take their errors from the covariance."
_INVERSION = (
    "A crossing's interval is by inversion, with no term for a new reading; a pin of the same "
    "rows shares their errors."
)
_OFFSET = (
    "An offset line meets a parabola through the data within a quarter of the offset, and the "
    "interval is by inversion, with the errors of both."
)

KINDS: dict[str, Kind] = {
    "slope": Kind(
        "Slope at a point",
        "The slope of the tangent, at a handle on the plot.",
        "slope at {}",
        lambda on, find: calculus.slope(on.curve, *find.at),
        "y/x",
        _DELTA,
        takes=("X",),
        start=(0.5,),
        has_handles=True,
    ),
    "area": Kind(
        "Area",
        "The area from the curve to y = 0, between two handles on the plot.",
        "area from {} to {}",
        lambda on, find: calculus.area(on.curve, *find.at),
        "x·y",
        _DELTA,
        takes=("LO", "HI"),
        start=(0.0, 1.0),
        has_handles=True,
    ),
    "maximum": Kind(
        "Maximum",
        "The x at which the curve is highest.",
        "maximum",
        lambda on, _: calculus.extreme(on.curve, 1),
        "x",
        _DELTA,
    ),
    "minimum": Kind(
        "Minimum",
        "The x at which the curve is lowest.",
        "minimum",
        lambda on, _: calculus.extreme(on.curve, -1),
        "x",
        _DELTA,
    ),
    "inflection": Kind(
        "Inflection",
        "The x at which the curve changes its bend; of several, the steepest.",
        "inflection",
        lambda on, _: calculus.inflection(on.curve),
        "x",
        _DELTA,
    ),
    "x-intercept": Kind(
        "x-intercept",
        "The x at which y is zero. Its size is the result of a standard addition.",
        "x-intercept",
        lambda on, _: crossings.x_intercept(on.curve),
        "x",
        _INVERSION,
    ),
    "crossing": Kind(
        "Crossing of two curves",
        "The x at which the curve meets another, or a pinned fit.",
        "crossing",
        _crossings,
        "x",
        _INVERSION,
    ),
    YIELD: Kind(
        "Yield (0.2% offset)",
        "The proof stress. Fit a line to the elastic part first, with the x range.",
        "{}% yield",
        _yield,
        "y",
        _OFFSET,
        takes=("PERCENT",),
        start=(0.2,),
        takes_x=False,
        follows_bands=False,
    ),
    "offset": Kind(
        "Offset line",
        "The y at which the fitted line, moved along x by a typed amount, meets the data.",
        "y at an offset of {}",
        lambda on, find: offset_line.offset_crossing(on.curve, on.data(), *find.at),
        "y",
        _OFFSET,
        takes=("DX",),
        start=(1.0,),
        follows_bands=False,
    ),
    "greatest": Kind(
        "Greatest reading",
        "The y farthest from zero, even beyond the x range, such as a tensile strength.",
        "greatest reading",
        lambda on, _: deviation.greatest_reading(on.data(), on.curve.fit.spec.level),
        "y",
        "The greatest reading's error is the scatter of its neighbours, and its interval allows "
        "for noise having lifted it.",
        follows_bands=False,
    ),
    "worst-deviation": Kind(
        "Worst deviation",
        "How far the farthest point lies from the curve, also as a percentage of full scale.",
        "worst deviation",
        lambda on, _: deviation.worst_deviation(on.fit),
        "y",
        "The worst deviation is the largest |y − f(x)| of a fitted row, and full scale is the span "
        "of the fitted values.",
        follows_bands=False,
    ),
    OWN: Kind(
        "Your own value…",
        "A formula in the fit's parameters, such as Vmax/Km.",
        "",
        lambda on, find: own_value(on.fit, find.formula),
        None,
        _DELTA,
        follows_bands=False,
    ),
}


def usage() -> str:
    """As `--find` takes them."""
    return ", ".join(":".join((key, *kind.takes)) for key, kind in KINDS.items() if key != OWN)
