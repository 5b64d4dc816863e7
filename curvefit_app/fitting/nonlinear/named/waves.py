"""Named curves that oscillate."""

from functools import partial

import numpy as np

from curvefit_app.fitting.nonlinear.definition import (
    CurveDefinition,
    NamedCurve,
    Quantity,
    ValueStack,
)
from curvefit_app.fitting.nonlinear.starts.waves import first_wave, guess_wave

_PERIOD = Quantity("period", "length of one cycle", "1/frequency")
_WAVE = {"frequency": "cycles per unit of x", "phase": "phase at x = 0, in radians"}
_ANGLE = "phase - 2*pi*frequency*_x0"
_MOVED_PHASE = {"phase": f"atan2(sin({_ANGLE}), cos({_ANGLE}))"}


def _upright_wave(v: ValueStack) -> ValueStack:
    turn = np.copysign(1, v["frequency"])
    phase = turn * v["phase"] + np.where(turn * v["amplitude"] < 0, np.pi, 0)
    sizes = {name: np.abs(v[name]) for name in ("amplitude", "frequency")}
    return sizes | {"phase": phase - 2 * np.pi * np.round(phase / (2 * np.pi))}


WAVES = {
    "sine": NamedCurve(
        "Sine",
        "A steady wave of unknown frequency.",
        CurveDefinition(
            "amplitude*sin(2*pi*frequency*{x} + phase) + offset",
            {"amplitude": "height above the offset", **_WAVE, "offset": "mean level"},
            guess=partial(guess_wave, damped=False),
            derived=(_PERIOD,),
            first=first_wave,
            sharp={"frequency": "frequency"},
            moved=_MOVED_PHASE,
            conventional=_upright_wave,
            sought={"amplitude": "frequency"},
            sample=600,
            smooth=False,
            answers=("period", "amplitude"),
            units={"y": ("amplitude", "offset"), "1/x": ("frequency",), "x": ("period",)},
        ),
        (1, 2, 0, 0),
        course="turning",
        handicap=3,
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
                Quantity(
                    "half-life", "the change in x that halves the amplitude", "ln(2)/decay", True
                ),
            ),
            first=first_wave,
            sharp={"frequency": "frequency"},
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
        course="turning",
        handicap=3,
    ),
}
