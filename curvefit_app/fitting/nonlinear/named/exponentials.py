"""Named curves that grow or decay exponentially, in x or in a function of it."""

import numpy as np

from curvefit_app.fitting.nonlinear.definition import (
    CurveDefinition,
    NamedCurve,
    Quantity,
    ValueStack,
    changed_where,
)
from curvefit_app.fitting.nonlinear.starts import first, grids

_GAS_CONSTANT = 8.31446261815324
_HALVING = "the change in x that halves {}"


def _fast_first(v: ValueStack) -> ValueStack:
    return changed_where(
        v["tau1"] > v["tau2"], v, a1=v["a2"], tau1=v["tau2"], a2=v["a1"], tau2=v["tau1"]
    )


EXPONENTIALS = {
    "exponential": NamedCurve(
        "Exponential",
        "Growth or decay by the same factor in each equal step of x.",
        CurveDefinition(
            "a*exp(k*{x})",
            {"a": "value at x = 0", "k": "rate; negative for a decay"},
            lambda x: {"k": grids.rates(x)},
            first=lambda problem: {"k": first.rates(problem)},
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
            first=lambda problem: {"tau": 1 / first.rates(problem)},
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
        course="falling",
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
            grids.two_time_constants,
            first=first.two_time_constants,
            picks=grids.best_partners,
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
        course="any",
        handicap=3,
    ),
    "plateau": NamedCurve(
        "Rise to a plateau",
        "A first-order rise from an initial value, as in binding or uptake.",
        CurveDefinition(
            "initial + (plateau - initial)*(1 - exp(-k*{x}))",
            {"initial": "value at x = 0", "plateau": "final level", "k": "rate constant"},
            lambda x: {"k": grids.rates(x)},
            first=lambda problem: {"k": first.rates(problem)},
            scales=("k",),
            derived=(Quantity("half-time", _HALVING.format("the distance left"), "ln(2)/k", True),),
            moved={"initial": "plateau + (initial - plateau)*exp(k*_x0)"},
            answers=("k", "plateau", "half-time"),
            units={"y": ("initial", "plateau"), "1/x": ("k",), "x": ("half-time",)},
        ),
        (0, 1, 5),
        course="rising",  # it is the decay under another name
    ),
    "power": NamedCurve(
        "Power law",
        "y in proportion to a power of x.",
        CurveDefinition(
            "a*x^b",
            {"a": "value at x = 1", "b": "exponent"},
            lambda x: {"b": grids.rates(x, np.log)},
            first=lambda problem: {"b": first.rates(problem, np.log)},
            domain="not negative",
        ),
        (1, 0.4),
        handicap=1,
    ),
    "arrhenius": NamedCurve(
        "Arrhenius",
        "A rate constant against the temperature in kelvin.",
        CurveDefinition(
            f"A*exp(-Ea/({_GAS_CONSTANT}*x))",
            {"A": "pre-exponential factor", "Ea": "activation energy in J/mol, for x in kelvin"},
            lambda x: {"Ea": _GAS_CONSTANT * grids.rates(x, np.reciprocal)},
            first=lambda problem: {"Ea": _GAS_CONSTANT * first.rates(problem, np.reciprocal)},
            domain="positive",
            answers=("Ea", "A"),
            units={"y": ("A",)},
        ),
        (1, 20),
        handicap=4,
    ),
}
