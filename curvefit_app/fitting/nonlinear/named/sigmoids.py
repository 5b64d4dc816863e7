"""Named curves that saturate: binding, dose responses and growth."""

from functools import partial

import numpy as np

from curvefit_app.errors import Notice
from curvefit_app.fitting.nonlinear.definition import (
    CurveDefinition,
    NamedCurve,
    Quantity,
    Values,
    ValueStack,
    changed_where,
)
from curvefit_app.fitting.nonlinear.starts import first, grids
from curvefit_app.fitting.solution import Doses

_STEP = {"bottom": "lower plateau", "top": "upper plateau"}


def _top_above(slope: str, v: ValueStack) -> ValueStack:
    return changed_where(
        v["top"] < v["bottom"], v, top=v["bottom"], bottom=v["top"], **{slope: -v[slope]}
    )


def _upside_down(slope: str, v: Values) -> Notice | None:
    text = (
        f"top is below bottom, because of a value that is shared, fixed or bounded: {slope} is "
        "negative for a falling curve, and positive for a rising one."
    )
    return Notice("upside-down", text) if v["top"] < v["bottom"] else None


def _effective_dose(percent: int) -> Quantity:
    meaning = f"dose that gives {percent}% of the change from zero dose"
    return Quantity(f"EC{percent}", meaning, f"EC50*({percent}/{100 - percent})^(1/abs(hill))")


def _written_4pl(v: Values) -> str:
    start, end, power = ("bottom", "top", "hill") if v["hill"] > 0 else ("top", "bottom", "(-hill)")
    ratio = f"(x/EC50)^{power}"
    if abs(v[end]) > 1e6 * abs(v[start]) > 0:  # so remote a plateau would cancel every digit
        return f"{start} + ({end} - {start})*{ratio}/(1 + {ratio})"
    return f"{end} + ({start} - {end})/(1 + {ratio})"


# Python and Excel refuse to divide by a zero dose, so `written` keeps its powers positive.
SIGMOIDS = {
    "michaelis-menten": NamedCurve(
        "Michaelis-Menten",
        "An enzyme's rate, or binding to one site, against concentration.",
        CurveDefinition(
            "Vmax*x/(Km + x)",
            {"Vmax": "rate at saturation", "Km": "concentration at half of Vmax"},
            lambda x: {"Km": grids.half_points(x)},
            first=partial(first.dose_response, dose="Km"),
            scales=("Km",),
            doses=Doses(("Km",), is_response=False),
            answers=("Km", "Vmax"),
            units={"x": ("Km",), "y": ("Vmax",)},
        ),
        (1, 0.15),
        potency=("Km", "Km"),
    ),
    "hill": NamedCurve(
        "Hill",
        "Cooperative binding or kinetics: an S-shaped rise from zero.",
        CurveDefinition(
            "Vmax/(1 + (K/x)^n)",
            {"Vmax": "value at saturation", "K": "x at half of Vmax", "n": "Hill coefficient"},
            partial(grids.dose_response, dose="K", slope="n"),
            first=partial(first.dose_response, dose="K", slope="n"),
            scales=("K", "n"),
            doses=Doses(("K",)),
            written=lambda v: (
                "Vmax*(x/K)^n/(1 + (x/K)^n)" if v["n"] > 0 else "Vmax/(1 + (x/K)^(-n))"
            ),
            domain="not negative",
            answers=("K", "n", "Vmax"),
            units={"x": ("K",), "y": ("Vmax",)},
        ),
        (1, 0.35, 3),
        is_sigmoid=True,
        potency=("K", "K"),
        handicap=7,
    ),
    "4pl": NamedCurve(
        "4PL (dose response)",
        "The four-parameter logistic for an ELISA or a dose response; x is the dose itself.",
        CurveDefinition(
            "bottom + (top - bottom)/(1 + (EC50/x)^hill)",
            _STEP
            | {"EC50": "dose half-way between them", "hill": "Hill slope; negative if falling"},
            partial(grids.dose_response, dose="EC50", slope="hill"),
            first=partial(first.dose_response, dose="EC50", slope="hill"),
            scales=("EC50", "hill"),
            doses=Doses(("EC50", "EC10", "EC90")),
            derived=(_effective_dose(10), _effective_dose(90)),
            conventional=partial(_top_above, "hill"),
            caution=partial(_upside_down, "hill"),
            written=_written_4pl,
            domain="not negative",
            answers=("EC50", "hill"),
            units={"x": ("EC50", "EC10", "EC90"), "y": ("bottom", "top")},
        ),
        (0, 1, 0.45, 5),
        is_sigmoid=True,
        log_x=True,
        potency=("EC50", "EC50"),
    ),
    "5pl": NamedCurve(
        "5PL (asymmetric dose response)",
        "The five-parameter logistic, for a dose response that bends more sharply at one end.",
        CurveDefinition(
            "plateau2 + (plateau1 - plateau2)/(1 + (x/transition)^slope)^asymmetry",
            {
                "plateau1": "response at zero dose (at full dose if the slope is negative)",
                "plateau2": "response at the other end",
                "transition": "dose at the bend; the EC50 only if the asymmetry is 1",
                "slope": "slope factor",
                "asymmetry": "asymmetry; 1 gives the 4PL",
            },
            lambda x: {
                **grids.dose_response(x, "transition", "slope"),
                "asymmetry": np.array([0.4, 2.5])[:, None, None, None],
            },
            first=lambda problem: {
                **first.dose_response(problem, "transition", "slope"),
                "asymmetry": 1.0,
            },
            has_rivals=True,
            sharp={"slope": "slope", "transition": "4*transition"},
            scales=("transition", "slope", "asymmetry"),
            doses=Doses(("transition", "EC50")),
            derived=(
                Quantity(
                    "EC50",
                    "dose half-way between the plateaus",
                    "transition*expm1(ln(2)/asymmetry)^(1/slope)",
                ),
            ),
            written=lambda v: (
                "plateau2 + (plateau1 - plateau2)"
                + (
                    "/(1 + (x/transition)^slope)^asymmetry"
                    if v["slope"] > 0
                    else "*((x/transition)^(-slope)/(1 + (x/transition)^(-slope)))^asymmetry"
                )
            ),
            domain="not negative",
            answers=("EC50", "slope"),
            units={"x": ("EC50", "transition"), "y": ("plateau1", "plateau2")},
        ),
        (0, 1, 0.25, 8, 0.25),
        is_sigmoid=True,
        log_x=True,
        potency=("EC50", "transition"),
        handicap=3,
    ),
    "sigmoid": NamedCurve(
        "Sigmoid (Boltzmann)",
        "A step between two plateaus, as in melting, or a dose response against log dose.",
        CurveDefinition(
            "bottom + (top - bottom)/(1 + exp(-rate*(x - midpoint)))",
            _STEP | {"rate": "steepness; negative if falling", "midpoint": "x half-way between"},
            grids.growth,
            first=first.growth,
            scales=("rate",),
            doses=Doses(("midpoint",), are_logs=True),
            conventional=partial(_top_above, "rate"),
            caution=partial(_upside_down, "rate"),
            answers=("midpoint", "rate"),
            units={"x": ("midpoint",), "1/x": ("rate",), "y": ("bottom", "top")},
        ),
        (0, 1, -14, 0.5),
        is_sigmoid=True,
        handicap=1,
    ),
    "logistic": NamedCurve(
        "Logistic growth",
        "Growth from zero that slows evenly towards a limit.",
        CurveDefinition(
            "capacity/(1 + exp(-rate*(x - midpoint)))",
            {"capacity": "upper limit", "rate": "growth rate", "midpoint": "x at half the limit"},
            grids.growth,
            first=first.growth,
            scales=("rate",),
            derived=(
                Quantity("doubling time", "doubling time of early growth", "ln(2)/rate", True),
                Quantity("steepest slope", "slope at the midpoint", "capacity*rate/4"),
            ),
            answers=("doubling time", "capacity"),
            units={
                "y": ("capacity",),
                "1/x": ("rate",),
                "x": ("midpoint", "doubling time"),
                "y/x": ("steepest slope",),
            },
        ),
        (1, 12, 0.5),
        is_sigmoid=True,
        handicap=2,
    ),
    "gompertz": NamedCurve(
        "Gompertz growth",
        "Growth from zero that starts quickly and nears its limit slowly.",
        CurveDefinition(
            "capacity*exp(-exp(-rate*(x - inflection)))",
            {"capacity": "upper limit", "rate": "growth rate", "inflection": "x where steepest"},
            partial(grids.growth, place="inflection"),
            first=partial(first.growth, place="inflection"),
            scales=("rate",),
            derived=(
                Quantity("steepest slope", "slope at the inflection", "capacity*rate/exp(1)"),
                Quantity("lag", "x where the steepest tangent meets zero", "inflection - 1/rate"),
            ),
            answers=("steepest slope", "lag", "capacity"),
            units={
                "y": ("capacity",),
                "1/x": ("rate",),
                "x": ("inflection", "lag"),
                "y/x": ("steepest slope",),
            },
        ),
        (1, 7, 0.3),
        is_sigmoid=True,
        handicap=3,
    ),
}
