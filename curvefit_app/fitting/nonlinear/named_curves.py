"""The named curves. A new one is one record in `CURVES`."""

from functools import partial

import numpy as np

from curvefit_app.arrays import Array, Mask
from curvefit_app.errors import Notice
from curvefit_app.fitting.nonlinear.definition import (
    CurveDefinition,
    NamedCurve,
    Quantity,
    Values,
    ValueStack,
)
from curvefit_app.fitting.nonlinear.peaks import shapes as peaks
from curvefit_app.fitting.nonlinear.sensors import SENSORS
from curvefit_app.fitting.nonlinear.starts import grids
from curvefit_app.fitting.nonlinear.starts.waves import guess_wave
from curvefit_app.fitting.nonlinear.two_lines import guess_break
from curvefit_app.fitting.solution import Doses

_GAS_CONSTANT = 8.31446261815324
_HALVING = "the change in x that halves {}"
_PERIOD = Quantity("period", "length of one cycle", "1/frequency")
_WAVE = {"frequency": "cycles per unit of x", "phase": "phase at x = 0, in radians"}
_ANGLE = "phase - 2*pi*frequency*_x0"
_MOVED_PHASE = {"phase": f"atan2(sin({_ANGLE}), cos({_ANGLE}))"}
_STEP = {"bottom": "lower plateau", "top": "upper plateau"}


def _where(swap: Mask, v: ValueStack, **changed: Array) -> ValueStack:
    return {name: np.where(swap, new, v[name]) for name, new in changed.items()}


def _fast_first(v: ValueStack) -> ValueStack:
    return _where(v["tau1"] > v["tau2"], v, a1=v["a2"], tau1=v["tau2"], a2=v["a1"], tau2=v["tau1"])


def _top_above(slope: str, v: ValueStack) -> ValueStack:
    return _where(v["top"] < v["bottom"], v, top=v["bottom"], bottom=v["top"], **{slope: -v[slope]})


def _upside_down(slope: str, v: Values) -> Notice | None:
    text = (
        f"top is below bottom, because of a value that is fixed or bounded: {slope} is negative "
        "for a falling curve, and positive for a rising one."
    )
    return Notice("upside-down", text) if v["top"] < v["bottom"] else None


def _upright_wave(v: ValueStack) -> ValueStack:
    turn = np.copysign(1, v["frequency"])
    phase = turn * v["phase"] + np.where(turn * v["amplitude"] < 0, np.pi, 0)
    sizes = {name: np.abs(v[name]) for name in ("amplitude", "frequency")}
    return sizes | {"phase": phase - 2 * np.pi * np.round(phase / (2 * np.pi))}


def _effective_dose(percent: int) -> Quantity:
    meaning = f"dose that gives {percent}% of the change from zero dose"
    return Quantity(f"EC{percent}", meaning, f"EC50*({percent}/{100 - percent})^(1/abs(hill))")


def _written_4pl(v: Values) -> str:
    first, last, power = (
        ("bottom", "top", "hill") if v["hill"] > 0 else ("top", "bottom", "(-hill)")
    )
    ratio = f"(x/EC50)^{power}"
    if abs(v[last]) > 1e6 * abs(v[first]) > 0:  # so remote a plateau would cancel every digit
        return f"{first} + ({last} - {first})*{ratio}/(1 + {ratio})"
    return f"{last} + ({first} - {last})/(1 + {ratio})"


# Python and Excel refuse to divide by a zero dose, so `written` keeps its powers positive.
CURVES: dict[str, NamedCurve] = {
    "exponential": NamedCurve(
        "Exponential",
        "Growth or decay by the same factor in each equal step of x.",
        CurveDefinition(
            "a*exp(k*{x})",
            {"a": "value at x = 0", "k": "rate; negative for a decay"},
            lambda x: {"k": grids.rates(x)},
            derived=(
                Quantity("doubling time", "the change in x that doubles y", "ln(2)/k", True),
                Quantity("half-life", _HALVING.format("y"), "-ln(2)/k", True),
            ),
            moved={"a": "a*exp(-k*_x0)"},
            answers=("k", "half-life", "doubling time"),
            units={"y": ("a",), "1/x": ("k",), "x": ("half-life", "doubling time")},
        ),
        (1, 3),
    ),
    "decay": NamedCurve(
        "Decay with an offset",
        "An exponential approach to a final level.",
        CurveDefinition(
            "a*exp(-{x}/tau) + c",
            {"a": "distance from the offset at x = 0", "tau": "time constant", "c": "offset"},
            lambda x: {"tau": grids.time_constants(x)},
            scales=("tau",),
            derived=(
                Quantity("half-life", _HALVING.format("the distance left"), "ln(2)*tau", True),
                Quantity("rate", "rate constant, 1/tau", "1/tau"),
            ),
            moved={"a": "a*exp(_x0/tau)"},
            answers=("half-life", "rate"),
            units={"y": ("a", "c"), "x": ("tau", "half-life"), "1/x": ("rate",)},
        ),
        (1, 0.25, 0.2),
    ),
    "double-decay": NamedCurve(
        "Double decay",
        "A fast and a slow exponential decay on an offset.",
        CurveDefinition(
            "a1*exp(-{x}/tau1) + a2*exp(-{x}/tau2) + c",
            {
                "a1": "size of the fast part at x = 0",
                "tau1": "fast time constant",
                "a2": "size of the slow part at x = 0",
                "tau2": "slow time constant",
                "c": "offset",
            },
            guess=grids.two_time_constants,
            scales=("tau1", "tau2"),
            derived=(
                Quantity("half-life1", _HALVING.format("the fast part"), "ln(2)*tau1", True),
                Quantity("half-life2", _HALVING.format("the slow part"), "ln(2)*tau2", True),
            ),
            moved={"a1": "a1*exp(_x0/tau1)", "a2": "a2*exp(_x0/tau2)"},
            conventional=_fast_first,
            answers=("half-life1", "half-life2"),
            units={"y": ("a1", "a2", "c"), "x": ("tau1", "tau2", "half-life1", "half-life2")},
        ),
        (1, 0.05, 1, 0.8, 0),
    ),
    "plateau": NamedCurve(
        "Rise to a plateau",
        "A first-order rise from an initial value, as in binding or uptake.",
        CurveDefinition(
            "initial + (plateau - initial)*(1 - exp(-k*{x}))",
            {"initial": "value at x = 0", "plateau": "final level", "k": "rate constant"},
            lambda x: {"k": grids.rates(x)},
            scales=("k",),
            derived=(Quantity("half-time", _HALVING.format("the distance left"), "ln(2)/k", True),),
            moved={"initial": "plateau + (initial - plateau)*exp(k*_x0)"},
            answers=("k", "plateau", "half-time"),
            units={"y": ("initial", "plateau"), "1/x": ("k",), "x": ("half-time",)},
        ),
        (0, 1, 5),
    ),
    "power": NamedCurve(
        "Power law",
        "y in proportion to a power of x.",
        CurveDefinition(
            "a*x^b",
            {"a": "value at x = 1", "b": "exponent"},
            lambda x: {"b": grids.rates(x, np.log)},
            domain="not negative",
        ),
        (1, 0.4),
    ),
    "arrhenius": NamedCurve(
        "Arrhenius",
        "A rate constant against the temperature in kelvin.",
        CurveDefinition(
            f"A*exp(-Ea/({_GAS_CONSTANT}*x))",
            {"A": "pre-exponential factor", "Ea": "activation energy in J/mol, for x in kelvin"},
            lambda x: {"Ea": _GAS_CONSTANT * grids.rates(x, np.reciprocal)},
            domain="positive",
            answers=("Ea", "A"),
            units={"y": ("A",)},
        ),
        (1, 20),
    ),
    "michaelis-menten": NamedCurve(
        "Michaelis-Menten",
        "An enzyme's rate, or binding to one site, against concentration.",
        CurveDefinition(
            "Vmax*x/(Km + x)",
            {"Vmax": "rate at saturation", "Km": "concentration at half of Vmax"},
            lambda x: {"Km": grids.half_points(x)},
            scales=("Km",),
            doses=Doses(("Km",), is_response=False),
            answers=("Km", "Vmax"),
            units={"x": ("Km",), "y": ("Vmax",)},
        ),
        (1, 0.15),
    ),
    "hill": NamedCurve(
        "Hill",
        "Cooperative binding or kinetics: an S-shaped rise from zero.",
        CurveDefinition(
            "Vmax/(1 + (K/x)^n)",
            {"Vmax": "value at saturation", "K": "x at half of Vmax", "n": "Hill coefficient"},
            partial(grids.dose_response, dose="K", slope="n"),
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
    ),
    "4pl": NamedCurve(
        "4PL (dose response)",
        "The four-parameter logistic for an ELISA or a dose response; x is the dose itself.",
        CurveDefinition(
            "bottom + (top - bottom)/(1 + (EC50/x)^hill)",
            _STEP
            | {"EC50": "dose half-way between them", "hill": "Hill slope; negative if falling"},
            partial(grids.dose_response, dose="EC50", slope="hill"),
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
            has_rival_minima=True,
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
    ),
    "sigmoid": NamedCurve(
        "Sigmoid (Boltzmann)",
        "A step between two plateaus, as in melting, or a dose response against log dose.",
        CurveDefinition(
            "bottom + (top - bottom)/(1 + exp(-rate*(x - midpoint)))",
            _STEP | {"rate": "steepness; negative if falling", "midpoint": "x half-way between"},
            grids.growth,
            scales=("rate",),
            doses=Doses(("midpoint",), are_logs=True),
            conventional=partial(_top_above, "rate"),
            caution=partial(_upside_down, "rate"),
            answers=("midpoint", "rate"),
            units={"x": ("midpoint",), "1/x": ("rate",), "y": ("bottom", "top")},
        ),
        (0, 1, -14, 0.5),
    ),
    "logistic": NamedCurve(
        "Logistic growth",
        "Growth from zero that slows evenly towards a limit.",
        CurveDefinition(
            "capacity/(1 + exp(-rate*(x - midpoint)))",
            {"capacity": "upper limit", "rate": "growth rate", "midpoint": "x at half the limit"},
            grids.growth,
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
    ),
    "gompertz": NamedCurve(
        "Gompertz growth",
        "Growth from zero that starts quickly and nears its limit slowly.",
        CurveDefinition(
            "capacity*exp(-exp(-rate*(x - inflection)))",
            {"capacity": "upper limit", "rate": "growth rate", "inflection": "x where steepest"},
            partial(grids.growth, place="inflection"),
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
    ),
    "two-lines": NamedCurve(
        "Two lines",
        "Two straight lines that meet at a break, such as the end point of a titration.",
        CurveDefinition(
            "level + slope1*(x - break) + (slope2 - slope1)*max(x - break, 0)",
            {
                "level": "y at the break",
                "slope1": "slope before the break",
                "slope2": "slope after the break",
                "break": "x where the lines meet",
            },
            guess=guess_break,
            has_break=True,
            derived=(Quantity("intercept", "the first line at x = 0", "level - slope1*break"),),
            answers=("break", "slope1", "slope2"),
            units={"x": ("break",), "y": ("level", "intercept"), "y/x": ("slope1", "slope2")},
        ),
        (0.1, -2, 1, 0.45),
    ),
    "gaussian": NamedCurve(
        "Gaussian peaks",
        "Bell-shaped peaks, as in chromatography.",
        peaks.GAUSSIAN.define,
        (1, 0.5, 0.12, 0),
        peaks.OPTIONS,
    ),
    "lorentzian": NamedCurve(
        "Lorentzian peaks",
        "Sharp peaks with long tails, as in NMR and Raman spectra.",
        peaks.LORENTZIAN.define,
        (1, 0.5, 0.07, 0),
        peaks.OPTIONS,
    ),
    "voigt": NamedCurve(
        "Voigt peaks",
        "Peaks with both Gaussian and Lorentzian broadening, as in diffraction.",
        peaks.VOIGT.define,
        (1, 0.5, 0.07, 0.05, 0),
        peaks.OPTIONS,
    ),
    "pseudo-voigt": NamedCurve(
        "Pseudo-Voigt peaks",
        "A mix of a Gaussian and a Lorentzian of one width, as in diffraction and XPS.",
        peaks.PSEUDO_VOIGT.define,
        (1, 0.5, 0.2, 0.5, 0),
        peaks.OPTIONS,
    ),
    "sine": NamedCurve(
        "Sine",
        "A steady wave of unknown frequency.",
        CurveDefinition(
            "amplitude*sin(2*pi*frequency*{x} + phase) + offset",
            {"amplitude": "height above the offset", **_WAVE, "offset": "mean level"},
            guess=partial(guess_wave, damped=False),
            derived=(_PERIOD,),
            moved=_MOVED_PHASE,
            conventional=_upright_wave,
            sought={"amplitude": "frequency"},
            sample=600,
            smooth=False,
            answers=("period", "amplitude"),
            units={"y": ("amplitude", "offset"), "1/x": ("frequency",), "x": ("period",)},
        ),
        (1, 2, 0, 0),
    ),
    "damped-sine": NamedCurve(
        "Damped sine",
        "A wave that dies away exponentially, as in ringing.",
        CurveDefinition(
            "amplitude*exp(-decay*{x})*sin(2*pi*frequency*{x} + phase) + offset",
            {"amplitude": "amplitude at x = 0", "decay": "decay rate", **_WAVE}
            | {"offset": "final level"},
            guess=partial(guess_wave, damped=True),
            derived=(
                _PERIOD,
                Quantity("half-life", _HALVING.format("the amplitude"), "ln(2)/decay", True),
            ),
            moved=_MOVED_PHASE | {"amplitude": "amplitude*exp(decay*_x0)"},
            conventional=_upright_wave,
            sought={"amplitude": "frequency"},
            sample=600,
            smooth=False,
            answers=("period", "half-life"),
            units={
                "y": ("amplitude", "offset"),
                "1/x": ("frequency", "decay"),
                "x": ("period", "half-life"),
            },
        ),
        (1, 3, 3, 0, 0),
    ),
    **SENSORS,
}
