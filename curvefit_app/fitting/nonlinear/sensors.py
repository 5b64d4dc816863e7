"""The curves of temperature sensors, in °C or in kelvin."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Literal

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, NamedCurve, Quantity
from curvefit_app.fitting.nonlinear.starts.search import Guesses, SearchData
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


def _least_squares(terms: Sequence[Array], y: Array) -> Array:
    design = np.nan_to_num(np.array(terms).T)
    sizes = np.abs(design).max(axis=0) + 1e-300
    return np.asarray(np.linalg.lstsq(design / sizes, np.nan_to_num(y))[0] / sizes)


def _inverse_temperature(data: SearchData, powers: Sequence[int], kelvin: bool) -> Array:
    """The coefficients of 1/T in powers of ln R, which is nearly the fit in temperature."""
    points = data.problem.points
    t = np.maximum(points.y + (0 if kelvin else ICE_POINT), 1e-3)
    return _least_squares([np.log(points.x[0]) ** power for power in powers], 1 / t)


def _guess_steinhart_hart(kelvin: bool, data: SearchData) -> Guesses:
    return dict(zip("ABC", _inverse_temperature(data, (0, 1, 3), kelvin), strict=True))


def _guess_beta(kelvin: bool, data: SearchData) -> Guesses:
    constant, slope = _inverse_temperature(data, (0, 1), kelvin)
    slope = slope or 1e-12
    return {"R25": np.exp(np.clip((1 / _AT_25 - constant) / slope, -300, 300)), "beta": 1 / slope}


def _guess_platinum(kelvin: bool, data: SearchData) -> Guesses:
    points = data.problem.points
    t = points.x[0] - (ICE_POINT if kelvin else 0)
    r0, *rest = _least_squares([t**0, t, t * t, (t - 100) * np.minimum(t, 0) ** 3], points.y)
    return {"R0": r0 or 1.0} | {name: v / (r0 or 1.0) for name, v in zip("ABC", rest, strict=True)}


def _from_kelvin(options: Mapping[str, Value]) -> str:
    return "" if _in_kelvin(options) else f" - {ICE_POINT}"


def _steinhart_hart(options: Mapping[str, Value]) -> CurveDefinition:
    return CurveDefinition(
        "1/(A + B*ln(x) + C*ln(x)^3)" + _from_kelvin(options),
        {"A": "constant of 1/T, in 1/K", "B": "factor of ln R", "C": "factor of (ln R)³"},
        guess=partial(_guess_steinhart_hart, _in_kelvin(options)),
        domain="positive",
    )


def _beta(options: Mapping[str, Value]) -> CurveDefinition:
    return CurveDefinition(
        f"1/(1/{_AT_25} + ln(x/R25)/beta)" + _from_kelvin(options),
        {"R25": "resistance at 25 °C", "beta": "β, in kelvin"},
        guess=partial(_guess_beta, _in_kelvin(options)),
        scales=("R25", "beta"),
        units={"x": ("R25",)},
        domain="positive",
    )


def _callendar_van_dusen(options: Mapping[str, Value], is_cold: bool = True) -> CurveDefinition:
    t = f"(x - {ICE_POINT})" if _in_kelvin(options) else "x"
    meanings = {"R0": "resistance at 0 °C", "A": "factor of t, in 1/°C", "B": "factor of t²"}
    below_zero = ""
    if is_cold:
        meanings["C"] = "factor of (t − 100)·t³, below 0 °C only"
        below_zero = f" + C*({t} - 100)*min({t}, 0)^3"
    return CurveDefinition(
        f"R0*(1 + A*{t} + B*{t}^2{below_zero})",
        meanings,
        guess=partial(_guess_platinum, _in_kelvin(options)),
        derived=(Quantity("alpha", "mean slope from 0 to 100 °C, over R0", "A + 100*B"),),
        units={"y": ("R0",)},
    )


SENSORS = {
    "steinhart-hart": NamedCurve(
        "Steinhart–Hart (thermistor)",
        "A thermistor's temperature, y, from its resistance, x.",
        _steinhart_hart,
        (3e-3, 2e-4, 1e-6),
        declared(_Options),
    ),
    "beta-thermistor": NamedCurve(
        "Beta (thermistor)",
        "A thermistor's temperature, y, from its resistance, x, over a narrow range.",
        _beta,
        (0.3, 3900),
        declared(_Options),
    ),
    "callendar-van-dusen": NamedCurve(
        "Callendar–Van Dusen (RTD)",
        "A platinum thermometer's resistance, y, against its temperature, x.",
        _callendar_van_dusen,
        (1, 1, -0.2, 0),
        declared(_Options),
    ),
}


def x_quantity(kind: str) -> Literal["temperature", "resistance"]:
    return "temperature" if kind == "callendar-van-dusen" else "resistance"


def sensor_definition(model: Model, domain: Domain) -> CurveDefinition:
    """The definition that suits these rows. The other way round, the fit would be nonsense."""
    wanted, (label,), (lowest, _) = x_quantity(model.kind), domain.labels, domain.ranges[0]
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
    return _callendar_van_dusen(model.options, is_cold=lowest < _COLD or is_held)
