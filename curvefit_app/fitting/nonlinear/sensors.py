"""The curves of temperature sensors, in °C or in kelvin."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Annotated, Literal

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, NamedCurve, Quantity
from curvefit_app.fitting.nonlinear.solver.small_matrices import fit_terms
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem
from curvefit_app.fitting.nonlinear.starts.search import Guesses
from curvefit_app.fitting.spec import Model, Value
from curvefit_app.setting import Record, Setting, declared

ICE_POINT = 273.15
UNKNOWN_UNIT = "unknown"

_AT_25 = 298.15
_COLD = -10.0  # °C; above it, platinum's C term is worth less than 0.2 mK
_UNIT = re.compile(
    r"(?:[°º]\s*|\bdeg(?:rees?)?[ ._]*|[(\[/_,]\s*)([CKF])(?![\w/])"
    r"|(℃|℉|celsius|kelvin|fahrenheit)",
    re.IGNORECASE,
)
_TEMPERATURE = re.compile(r"^\s*(T(?![a-z])|[Tt]emp|TEMP)")
_RESISTANCE = re.compile(r"^\s*R(?![a-z])|(?i:ohm|resist|Ω)")


class _Options(Record, frozen=True):
    temperature_unit: Annotated[
        Literal["C", "K", "unknown"],
        Setting(
            "Temperature unit",
            "The unit of the temperatures in the table.",
            choices={"C": "°C", "K": "K", UNKNOWN_UNIT: "Choose…"},
            caption="Temperature in",
        ),
    ] = "C"


def unit_in(heading: str) -> str | None:
    """C, K or F, if a temperature's heading names its unit."""
    if _RESISTANCE.search(heading) or not (found := _UNIT.search(heading)):
        return None
    letter = (found[1] or found[2])[0].upper()
    return {"℃": "C", "℉": "F"}.get(letter, letter)


def quantity_in(heading: str) -> Literal["temperature", "resistance"] | None:
    if _RESISTANCE.search(heading):
        return "resistance"
    return "temperature" if unit_in(heading) or _TEMPERATURE.search(heading) else None


def _in_kelvin(options: Mapping[str, Value]) -> bool:
    return options.get("temperature_unit") == "K"


def _inverse_temperature(problem: SeparableProblem, powers: Sequence[int], kelvin: bool) -> Array:
    """The coefficients of 1/T in powers of ln R, which is nearly the fit in temperature."""
    stack = problem.stack
    t, logs = np.maximum(stack.y + (0 if kelvin else ICE_POINT), 1e-3), np.log(stack.x[0])
    return fit_terms(np.dstack([logs**power for power in powers]), 1 / t, stack.roots)[0].T


def _first_steinhart_hart(kelvin: bool, problem: SeparableProblem) -> Guesses:
    return dict(zip("ABC", _inverse_temperature(problem, (0, 1, 3), kelvin), strict=True))


def _first_beta(kelvin: bool, problem: SeparableProblem) -> Guesses:
    constant, slope = _inverse_temperature(problem, (0, 1), kelvin)
    slope[slope == 0] = 1e-12
    return {"R25": np.exp(np.clip((1 / _AT_25 - constant) / slope, -300, 300)), "beta": 1 / slope}


def _first_platinum(kelvin: bool, is_cold: bool, problem: SeparableProblem) -> Guesses:
    stack = problem.stack
    t = stack.x[0] - (ICE_POINT if kelvin else 0)
    terms = [t**0, t, t * t, (t - 100) * np.minimum(t, 0) ** 3][: 4 if is_cold else 3]
    r0, *rest = fit_terms(np.dstack(terms), stack.y, stack.roots)[0].T
    r0[r0 == 0] = 1
    return {"R0": r0} | {name: value / r0 for name, value in zip("ABC", rest, strict=False)}


def _from_kelvin(kelvin: bool) -> str:
    return "" if kelvin else f" - {ICE_POINT}"


@cache
def _steinhart_hart(kelvin: bool) -> CurveDefinition:
    return CurveDefinition(
        "1/(A + B*ln(x) + C*ln(x)^3)" + _from_kelvin(kelvin),
        {"A": "constant of 1/T, in 1/K", "B": "factor of ln R", "C": "factor of (ln R)³"},
        first=partial(_first_steinhart_hart, kelvin),
        domain="positive",
    )


@cache
def _beta(kelvin: bool) -> CurveDefinition:
    return CurveDefinition(
        f"1/(1/{_AT_25} + ln(x/R25)/beta)" + _from_kelvin(kelvin),
        {"R25": "resistance at 25 °C", "beta": "β, in kelvin"},
        first=partial(_first_beta, kelvin),
        scales=("R25", "beta"),
        units={"x": ("R25",)},
        domain="positive",
    )


@cache
def _callendar_van_dusen(kelvin: bool, is_cold: bool = True) -> CurveDefinition:
    t = f"(x - {ICE_POINT})" if kelvin else "x"
    meanings = {"R0": "resistance at 0 °C", "A": "factor of t, in 1/°C", "B": "factor of t²"}
    below_zero = ""
    if is_cold:
        meanings["C"] = "factor of (t − 100)·t³, below 0 °C only"
        below_zero = f" + C*({t} - 100)*min({t}, 0)^3"
    return CurveDefinition(
        f"R0*(1 + A*{t} + B*{t}^2{below_zero})",
        meanings,
        first=partial(_first_platinum, kelvin, is_cold),
        derived=(Quantity("alpha", "mean slope from 0 to 100 °C, over R0", "A + 100*B"),),
        units={"y": ("R0",)},
    )


SENSORS = {
    "steinhart-hart": NamedCurve(
        "Steinhart–Hart (thermistor)",
        "A thermistor's temperature, y, from its resistance, x.",
        lambda options: _steinhart_hart(_in_kelvin(options)),
        (3e-3, 2e-4, 1e-6),
        declared(_Options),
        log_x=True,
        sensor_x="resistance",
        course=None,
    ),
    "beta-thermistor": NamedCurve(
        "Beta (thermistor)",
        "A thermistor's temperature, y, from its resistance, x, over a narrow range.",
        lambda options: _beta(_in_kelvin(options)),
        (0.3, 3900),
        declared(_Options),
        log_x=True,
        sensor_x="resistance",
        course=None,
    ),
    "callendar-van-dusen": NamedCurve(
        "Callendar–Van Dusen (RTD)",
        "A platinum thermometer's resistance, y, against its temperature, x.",
        lambda options: _callendar_van_dusen(_in_kelvin(options)),
        (1, 1, -0.2, 0),
        declared(_Options),
        sensor_x="temperature",
        course=None,
    ),
}


def x_quantity(kind: str) -> Literal["temperature", "resistance"]:
    quantity = SENSORS[kind].sensor_x
    assert quantity
    return quantity


def sensor_definition(model: Model, domain: Domain) -> CurveDefinition:
    """The definition that suits these rows. The other way round, the fit would be nonsense."""
    wanted, (label,), lowest = x_quantity(model.kind), domain.labels, float(domain.x[0].min())
    if quantity_in(label) not in (None, wanted):
        raise CurvefitError(f"This curve takes the {wanted} as x, not {label}: swap x and y.")
    if wanted == "resistance" and lowest <= 0:
        raise CurvefitError(
            f"This curve takes the resistance as x, and {label} is not always above zero."
        )
    if model.options.get("temperature_unit") == UNKNOWN_UNIT:
        raise CurvefitError(
            f"With the {wanted} as x, neither the headings nor the values show whether the "
            "temperatures are in °C or K: check x and y, and give the temperature unit."
        )
    if wanted == "resistance":
        return SENSORS[model.kind].define(model.options)
    if _in_kelvin(model.options):
        lowest -= ICE_POINT
    is_held = any(p.name == "C" and p.fixed is not None for p in model.parameters)
    return _callendar_van_dusen(_in_kelvin(model.options), is_cold=lowest < _COLD or is_held)
