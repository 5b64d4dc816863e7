"""The options of `curvefit fit`."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, get_args

from curvefit_app.cli.read import add_reading_options
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import MODELS, checked
from curvefit_app.fitting.linear.penalised import PENALTIES
from curvefit_app.fitting.spec import Value
from curvefit_app.project.settings import ACCEPTANCE_PRESETS, LimitMethod, TimeUnit
from curvefit_app.setting import Setting
from curvefit_app.tables.values.typed import number, optional_number

T = TypeVar("T")

MODEL_OPTIONS = {option.name: option for entry in MODELS.values() for option in entry.options}


def _usage(convert: Callable[[str], T]) -> Callable[[str], T]:
    """Report a value that `convert` refuses as wrong usage, in its own words."""

    def converted(text: str) -> T:
        try:
            return convert(text)
        except CurvefitError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return converted


def _within(low: float, high: float, ends: bool) -> Callable[[str], float]:
    def convert(text: str) -> float:
        value = number(text)
        if not (low <= value <= high if ends else low < value < high):
            raise CurvefitError(f"{text} is not between {low:g} and {high:g}.")
        return value

    return _usage(convert)


def _option_value(option: Setting) -> Callable[[str], Value]:
    def convert(text: str) -> Value:
        if option.kind is str:
            return checked(option, text)
        return checked(option, "auto" if text.lower() == "auto" else number(text))

    return _usage(convert)


def _strength(text: str) -> float | str:
    return "auto" if text.lower() == "auto" else _within(0, float("inf"), ends=True)(text)


def _span(text: str) -> tuple[float | None, float | None]:
    if text.count(":") != 1:
        raise CurvefitError(f"“{text}” is not LO:HI (either may be left empty).")
    low, high = (None if "inf" in end else optional_number(end) for end in text.split(":"))
    if low is not None and high is not None and low > high:
        raise CurvefitError(f"In {text}, the low end is above the high end.")
    return low, high


def _named(convert: Callable[[str], T]) -> Callable[[str], tuple[str, T]]:
    def split(text: str) -> tuple[str, T]:
        name, equals, value = text.partition("=")
        if not equals:
            raise CurvefitError(f"“{text}” needs a parameter's name and an = sign.")
        return name.strip(), convert(value)

    return _usage(split)


@_usage
def _numbers(text: str) -> tuple[float, ...]:
    return tuple(number(part) for part in text.split(","))


def _weights(text: str) -> str:
    return text.lower().replace("²", "^2").replace("**", "^").replace(" ", "")


def configure(parser: argparse.ArgumentParser) -> None:
    """Every default is None, so that a project given as FILE keeps what no option changes."""
    parser.add_argument("file", type=Path, metavar="FILE", help="a data file or a project")
    parser.add_argument("--json", action="store_true", help="print JSON, with every digit")
    parser.add_argument("--method", type=Path, metavar="PATH", help="start from a saved method")

    def section(title: str) -> Callable[..., object]:
        group = parser.add_argument_group(title)

        def add(flag: str, metavar: str | None, about: str, **more: object) -> None:
            more = {"metavar": metavar, **more} if metavar else {"action": "store_true", **more}
            group.add_argument(flag, help=about.replace("%", "%%"), default=None, **more)  # type: ignore[arg-type]

        return add

    def one_of(values: object) -> dict[str, object]:
        return {"choices": values, "type": str.lower}

    add = section("columns and rows")
    add("--x", "COL", "an input, by name or by number from 1; repeatable", action="append")
    add("--y", "COL", "an output; repeatable", action="append")
    add("--group", "COL", "fit each value of this column separately")
    add("--replicates", None, "the y columns are replicates of one response")
    add("--exclude", "ROWS", "such as 3,14-16", action="append")
    add("--range", "LO:HI", "use only these x", type=_usage(_span))
    add("--time-unit", "UNIT", "s, min, h or d, for times as x", **one_of(get_args(TimeUnit)))
    add("--subtract-blank", None, "subtract the mean reading at x = 0")

    add = section("model")
    add("--model", "NAME", ", ".join(MODELS), **one_of(list(MODELS)))
    for name, option in MODEL_OPTIONS.items():
        shape = "|".join(option.choices) or {int: "N", float: "V"}.get(option.kind, "TEXT")
        add(f"--{name}", shape + "|auto" * option.auto, option.tip, type=_option_value(option))
    add("--start", "P=V", "a start; repeatable", action="append", type=_named(number))
    add("--fix", "P=V", "hold a parameter; repeatable", action="append", type=_named(number))
    add("--bounds", "P=LO:HI", "repeatable", action="append", type=_named(_span))
    add("--no-intercept", None, "through the origin")
    add("--centre", None, "powers of (x − x₀), or of x", action=argparse.BooleanOptionalAction)
    add("--robust", None, "Tukey's bisquare")

    add = section("weights")
    kinds = ["none", "1/x", "1/x^2", "1/y", "1/y^2", "replicates"]
    add("--weights", "|".join(kinds), "default none", choices=kinds, type=_weights)
    add("--weight-column", "COL", "each row's weight")
    add("--sigma-column", "COL", "each row's standard deviation")
    add("--absolute-sigma", None, "trust σ: do not scale errors by the residuals")
    add("--measured-y", None, "1/y weights from the measured y, not the fitted")

    add = section("regularisation")
    add("--penalty", "|".join(PENALTIES), "default none", **one_of(list(PENALTIES)))
    add("--lambda", "V|auto", "default auto", dest="strength", type=_strength)
    add("--l1-ratio", "R", "ρ for the elastic net, default 0.5", type=_within(0, 1, ends=True))
    add("--no-scale", None, "penalise the coefficients as shown")
    add("--penalise-intercept", None, "shrink the intercept too")

    add = section("reading off the curve")
    add("--at", "X", "evaluate here (X1,X2 for two inputs)", action="append", type=_numbers)
    add("--unknown", "Y[,Y…]", "one sample's readings", action="append", type=_numbers)
    add("--unknowns", "PATH", "a file of names, readings, dilutions and weights", type=Path)
    add("--level", "P", "of intervals, default 0.95", type=_within(0, 1, ends=False))
    presets, methods = list(ACCEPTANCE_PRESETS), get_args(LimitMethod)
    add("--standards", "|".join(presets), "judge the standards", **one_of(presets))
    add("--limits", "|".join(methods), "detection limits", **one_of(methods))
    add("--alpha", "A", "for DIN 32645, default 0.01", type=_within(0, 0.5, ends=False))

    add = section("files to write")
    add("--export", "PATH", ".csv .xlsx .json .png .svg .pdf", action="append", type=Path)
    add("--report", "PATH.pdf", "the report", type=Path)
    add("--save", "PATH.curvefit", "the project", type=Path)
    add("--save-method", "PATH", "the settings, for other files", type=Path)
    add_reading_options(parser)
