"""The options of `curvefit fit`. Those that are settings are made from their declarations."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

from curvefit_app.cli.read import add_reading_options
from curvefit_app.cli.view_options import add_view_options
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import MODELS
from curvefit_app.fitting.read_off.kinds import Find, usage
from curvefit_app.fitting.read_off.lookup import Steps
from curvefit_app.fitting.spec import WEIGHTINGS, PlacedPeak
from curvefit_app.project.records import Unknown, is_off_scale
from curvefit_app.project.roles import Role, RoleName, typed_role
from curvefit_app.project.settings import ACCEPTANCE_PRESETS, SETTINGS, Acceptance
from curvefit_app.setting import Setting
from curvefit_app.tables.values.typed import number, optional_number

T = TypeVar("T")

# The heading in --help for the settings of each record. Any other goes under "other settings".
_HEADINGS = {
    "columns": "columns and rows",
    "response": "columns and rows",
    "rows": "columns and rows",
    "fit": "model",
    "weighting": "weights",
    "penalty": "regularisation",
    "readings": "reading off the curve",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="data files, with a curve each, or one project",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with every digit")
    parser.add_argument("--method", type=Path, metavar="PATH", help="start from a saved method")
    groups = {
        title: parser.add_argument_group(title) for title in dict.fromkeys(_HEADINGS.values())
    }
    others = parser.add_argument_group("other settings")
    for setting in SETTINGS.values():
        if setting.option:
            titles = [_HEADINGS[name] for name in setting.path[:-1] if name in _HEADINGS]
            group = groups[titles[-1]] if titles else others
            # With no default, a project or a method keeps whatever no option changes.
            usual = {"dest": setting.key, "default": argparse.SUPPRESS, "help": _help(setting)}
            own: dict[str, Any] = _OWN_SYNTAX.get(setting.key) or _syntax(setting)
            group.add_argument(setting.option, **{**usual, **own})

    add = groups["columns and rows"].add_argument
    add(
        "--exclude",
        metavar="ROWS[:COL]",
        action="append",
        help="Such as 3,14-16 or B7, or 3:B for a cell.",
    )
    add("--layout", metavar="PATH", type=Path, help="A plate map, as grids or a list.")
    add("--role", metavar="COL|none", help="The column of sample types; none takes roles from x.")
    add(
        "--treat",
        metavar="NAME=ROLE",
        action="append",
        type=_treatment,
        help=f"Make a sample, well or x one of: {', '.join(r.label for r in Role)}; repeatable.",
    )
    add = partial(groups["model"].add_argument, action="append")
    add("--start", metavar="P=V", type=_named(number), help="A parameter's start; repeatable.")
    add("--fix", metavar="P=V", type=_named(number), help="Hold a parameter; repeatable.")
    add("--bounds", metavar="P=LO:HI", type=_named(_span), help="Bound a parameter; repeatable.")
    add = groups["weights"].add_argument
    add("--sigma-column", metavar="COL", help="The column that holds each row's SD.")
    add = groups["reading off the curve"].add_argument
    add(
        "--derive",
        dest="find",
        metavar="NAME=FORMULA",
        action="append",
        default=argparse.SUPPRESS,
        type=_as_usage_error(Find.own),
        help="A value from the parameters, with its error; repeatable.",
    )
    add("--unknown", metavar="Y[,Y…]", action="append", type=_sample, help="A sample's readings.")
    add("--unknowns", metavar="PATH", type=Path, help="Names, readings, dilutions and weights.")

    add_view_options(parser)
    add = partial(parser.add_argument_group("files to write").add_argument, type=Path)
    add("--export", metavar="PATH", action="append", help=".csv .xlsx .json .png .svg .pdf .c")
    add("--report", metavar="PATH.pdf", help="The report.")
    add("--save", metavar="PATH.curvefit", help="The project.")
    add("--save-method", metavar="PATH", help="The settings, for other files.")
    add_reading_options(parser)


def _help(setting: Setting) -> str:
    text = setting.tip
    if setting.default is True and not setting.inverted:
        text = f"Turn this off: {text}"
    elif setting.kind in (int, float, str) and setting.default is not None:
        text += f"{'' if text.endswith('.') else '.'} Default: {setting.default}."
    if setting.column and setting.kind is tuple:
        text += " By name or by number from 1; repeatable."
    return text.replace("%", "%%")


def _syntax(setting: Setting) -> dict[str, Any]:
    """The arguments for argparse that suit the setting's type."""
    if setting.column:
        return {"metavar": "COL", "action": "append" if setting.kind is tuple else "store"}
    if setting.kind is bool and setting.optional:
        return {"action": argparse.BooleanOptionalAction}
    if setting.kind is bool:
        return {"action": "store_const", "const": not setting.default}
    shape = "|".join(map(str, setting.choices)) or {int: "N", float: "V", str: "TEXT"}[setting.kind]
    if setting.auto:
        shape += "|auto"
    return {"metavar": shape, "type": _as_usage_error(partial(_value, setting))}


def _value(setting: Setting, text: str) -> object:
    if setting.auto and text.lower() == "auto":
        return setting.checked("auto")
    if setting.kind is not str:
        return setting.checked(number(text))
    choices = {choice.lower(): choice for choice in setting.choices}
    return setting.checked(choices.get(text.lower(), text))


def _as_usage_error(convert: Callable[[str], T]) -> Callable[[str], T]:
    """Report a value that `convert` refuses as wrong usage, in its own words."""

    def converted(text: str) -> T:
        try:
            return convert(text)
        except CurvefitError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return converted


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

    return _as_usage_error(split)


def _steps(text: str, along: Literal["x", "y"]) -> Steps:
    if text.count(":") != 2:
        raise CurvefitError(f"“{text}” is not FROM:TO:STEP.")
    start, stop, step = map(number, text.split(":"))
    return Steps(start, stop, step, along).checked()


@_as_usage_error
def _point_or_steps(text: str) -> tuple[float, ...] | Steps:
    if ":" in text:
        return _steps(text, "x")
    return tuple(number(part) for part in text.split(","))


@_as_usage_error
def _sample(text: str) -> Unknown:
    parts = [part.strip() for part in text.split(",")]
    readings = tuple(number(part) for part in parts if not is_off_scale(part))
    return Unknown(readings=readings, marks=tuple(filter(is_off_scale, parts)))


@_as_usage_error
def _treatment(text: str) -> tuple[str, RoleName]:
    name, _, role = text.rpartition("=")
    if not name.strip():
        raise CurvefitError(f"“{text}” needs a sample's name, an = sign and a role.")
    return name.strip(), typed_role(role).key


@_as_usage_error
def _preset(name: str) -> Acceptance:
    if name.lower() not in ACCEPTANCE_PRESETS:
        raise CurvefitError(f"Choose {' or '.join(ACCEPTANCE_PRESETS)}.")
    return ACCEPTANCE_PRESETS[name.lower()]


@_as_usage_error
def _find(text: str) -> Find:
    return Find.parse(text, number)


def _weights(text: str) -> str:
    return text.lower().replace("²", "^2").replace("**", "^").replace(" ", "")


def _one_of(names: list[str], convert: Callable[[str], str] = str.lower) -> dict[str, Any]:
    return {"metavar": "|".join(names), "choices": names, "type": convert}


# Settings whose options are not written as their types would suggest, by key.
_OWN_SYNTAX: dict[str, dict[str, Any]] = {
    "x_range": {"metavar": "LO:HI", "type": _as_usage_error(_span)},
    "model": _one_of([*MODELS, "auto"])
    | {"metavar": "NAME", "help": ", ".join(MODELS) + ", or auto for the recommended fit"},
    "weights": _one_of([kind for kind in WEIGHTINGS if kind not in ("column", "sigma")], _weights),
    "weight_column": {"metavar": "COL", "help": "The column that holds each row's weight."},
    "share": {"metavar": "P", "action": "append", "type": str.strip},
    "peak_at": {
        "metavar": "X",
        "action": "append",
        "type": _as_usage_error(lambda text: PlacedPeak(number(text))),
    },
    "reference": {"metavar": "GROUP"},
    "at": {"metavar": "X[,X2…]|FROM:TO:STEP", "action": "append", "type": _point_or_steps},
    "lookup": {"metavar": "FROM:TO:STEP", "type": _as_usage_error(partial(_steps, along="y"))}
    | {"help": "A lookup table in even steps of y; --at gives one in steps of x."},
    "find": {"metavar": "WHAT", "action": "append", "type": _find}
    | {"help": f"One of {usage()}; repeatable."},
    "acceptance": {"metavar": "|".join(ACCEPTANCE_PRESETS), "type": _preset},
}
