"""What the options of `curvefit fit` change in an analysis."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from msgspec import structs

from curvefit_app.analysis.diagnosis.recommendation import with_recommended_fit
from curvefit_app.analysis.readings.unknown_lists import curve_names_of, unknowns_from_file
from curvefit_app.analysis.roles.treatments import treat_named
from curvefit_app.cli.view_options import with_view_options
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.answers import line_coefficients
from curvefit_app.fitting.catalogue import MODEL_OPTIONS
from curvefit_app.fitting.curves import check_parameters
from curvefit_app.fitting.read_off.lookup import Steps
from curvefit_app.fitting.spec import Parameter, Weighting, is_linear
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import ROW_NUMBER, id_of, resolve
from curvefit_app.project.editing.choices import (
    keep_unknowns_with_their_y,
    sd_column,
    with_axis_for_model,
    with_columns_confirmed,
    with_time_unit,
    with_value,
)
from curvefit_app.project.editing.sensor_columns import (
    has_sensor_axes_swapped,
    with_temperature_unit,
)
from curvefit_app.project.plate.exclusion import exclude_listed
from curvefit_app.project.settings import SETTINGS
from curvefit_app.project.several_files.grouping import by_file, for_one_file, is_by_file
from curvefit_app.setting import used_columns
from curvefit_app.tables.guess import guess_axes
from curvefit_app.tables.table import ColumnId, Table

# These are applied last, and by hand: x and y are guessed among the columns that other settings
# leave, and a change of time unit converts the range and the points that were there before it.
_LAST = ("x_columns", "y_columns", "time_unit", "x_range", "at", "lookup")
_SDS = ("x_sigma_column", "x_sigma", "y_sigma")


def apply_options(analysis: Analysis, args: Namespace, guessed: bool) -> Analysis:
    """`guessed` says that the analysis's x and y are only the reader's first guess."""
    opened, given = analysis, _settings_given(args, analysis.table)
    if "x_columns" in given:
        analysis = with_columns_confirmed(analysis)
    if regroups := is_by_file(analysis) and "x_columns" in given and "group" not in given:
        analysis = for_one_file(analysis)
    if guessed and given.get("x_columns", opened.settings.columns.x) != opened.settings.columns.x:
        # The group, the replicates and a qPCR model were guessed for another x.
        first_y = opened.settings.columns.y[:1]
        analysis = analysis.with_settings(y=first_y, group=None, replicate_columns=False)
        analysis = analysis.with_model(kind="polynomial").with_view(log_x=False)
    if guessed and "degree" in given:  # it asks for a polynomial, whatever the columns suggest
        given.setdefault("model", "polynomial")
    if auto := given.get("model") == "auto":
        del given["model"]
        if (
            given.keys() & {*MODEL_OPTIONS, "penalty", "lambda", "share", "reference"}
            or args.start
            or args.fix
            or args.bounds
        ):
            args.usage_error("--model auto takes no degree, penalty or other option of one model")
    if sds := [key for key in _SDS if key in given]:
        if given.get("weights", "sigma") != "sigma":
            args.usage_error(f"{SETTINGS[sds[0]].option} goes with no weights but those from SDs")
        if "y_sigma" in given or analysis.settings.fit.weighting.kind != "sigma":
            given["weights"] = "sigma"
        if "x_sigma" in given:
            analysis = analysis.with_weighting(x_sigma_column=None)
    if "weights" in given:  # the switches of the earlier weighting go with it
        analysis = analysis.with_fit(weighting=Weighting())
    for key, value in given.items():
        if key not in _LAST:
            analysis = with_value(analysis, key, value)
    analysis = _with_axes(analysis, given.get("x_columns", ()), given.get("y_columns", ()), guessed)
    if given.keys() & {"model", "x_columns", "y_columns"}:
        analysis = _for_sensor(analysis, given)
    if regroups:
        analysis = by_file(analysis)
    if "time_unit" in given:
        analysis = with_time_unit(analysis, given["time_unit"])
    for key in given.keys() & {"x_range", "at", "lookup"}:
        analysis = with_value(analysis, key, given[key])
    if "share" in given:
        names = line_coefficients(analysis.settings.fit.model, len(analysis.settings.columns.x))
        analysis = with_value(analysis, "share", tuple(names.get(n, n) for n in given["share"]))
    if sds:
        analysis = _with_sd_of_y(analysis, args)
    if fault := _misuse(analysis, given):
        args.usage_error(fault)

    for name, role in args.treat or ():
        analysis = treat_named(analysis, name, role)
    analysis = _with_parameters(analysis, args)
    for words in args.exclude or ():
        analysis = _with_excluded(analysis, words)
    if auto:
        analysis = with_recommended_fit(analysis, keep_weights="weights" in given)
    if analysis.settings.fit.model.kind != opened.settings.fit.model.kind:
        analysis = with_axis_for_model(analysis)
    analysis = keep_unknowns_with_their_y(opened, with_view_options(analysis, args))
    unknowns = list(args.unknown or ())
    if args.unknowns:
        unknowns += unknowns_from_file(args.unknowns, curve_names_of(analysis))
    return replace(analysis, unknowns=(*analysis.unknowns, *unknowns))


def _for_sensor(analysis: Analysis, given: dict[str, Any]) -> Analysis:
    """The headings choose a sensor's axes and its unit, unless options do."""
    if not given.keys() & {"x_columns", "y_columns"} and has_sensor_axes_swapped(analysis):
        columns = analysis.settings.columns
        analysis = analysis.with_settings(x=columns.y, y=columns.x)
    return analysis if "temperature_unit" in given else with_temperature_unit(analysis)


def _with_sd_of_y(analysis: Analysis, args: Namespace) -> Analysis:
    """If only x was given an SD, y takes the column that is named for it."""
    weighting, y = analysis.settings.fit.weighting, analysis.settings.columns.y
    if weighting.column or weighting.y_sigma:
        return analysis
    if (column := sd_column(analysis.table, y[0]) if y else None) is None:
        args.usage_error("an SD for x needs one for y too: give --sigma-column or --y-sigma")
    return analysis.with_weighting(column=column)


def _settings_given(args: Namespace, table: Table) -> dict[str, Any]:
    """The value for each setting that the options name or imply, by its key."""
    given = {key: value for key, value in vars(args).items() if key in SETTINGS}
    if len(given.keys() & {"weights", "weight_column"}) + bool(args.sigma_column) > 1:
        args.usage_error("give only one of --weights, --weight-column and --sigma-column")
    if "weight_column" in given:
        given["weights"] = "column"
    elif args.sigma_column:
        given |= {"weights": "sigma", "weight_column": args.sigma_column}
    if tables := [each for each in given.get("at", ()) if isinstance(each, Steps)]:
        if len(tables) > 1 or "lookup" in given:
            args.usage_error("give only one table, by --at or --at-y")
        given |= {"lookup": tables[0], "at": [each for each in given["at"] if each not in tables]}
    if args.role is not None:
        given["recognise_roles"] = args.role.casefold() != "none"
        if given["recognise_roles"]:
            given["role_column"] = args.role
    for kind in ("formula", "terms"):
        if kind in given:
            given.setdefault("model", kind)
    for key, value in given.items():
        if isinstance(value, list):  # a repeatable option
            given[key] = tuple(resolve(table, v) if SETTINGS[key].column else v for v in value)
        elif SETTINGS[key].column:
            given[key] = resolve(table, value)
    return given


def _misuse(analysis: Analysis, given: dict[str, Any]) -> str | None:
    """Why an option that was given would have no effect, if one would not."""
    settings = analysis.settings
    fit, inputs = settings.fit, len(settings.columns.x)
    for key in given:
        setting = SETTINGS[key]
        if not setting.applies(settings):
            if key in MODEL_OPTIONS:
                return f"{setting.option} does not apply to the {fit.model.kind} model"
            if setting.needs:
                return f"{setting.option} needs {setting.needs}"
    has_both_controls = settings.response.zero and settings.response.hundred
    if given.keys() & {"zero", "hundred"} and not has_both_controls:
        return "--zero and --hundred need each other"
    penalised = given.get("penalty", "none") != "none"
    if not is_linear(fit) and (penalised or "through_origin" in given or given.get("centre")):
        return f"--penalty, --no-intercept and --centre do not apply to the {fit.model.kind} model"
    if given.get("lambda") and "penalty" not in given and fit.penalty.kind == "none":
        return "--lambda needs --penalty ridge, lasso or elastic-net"
    if "lookup" in given and inputs > 1:
        return "a table needs a curve with one x column"
    if any(len(point) != inputs for point in given.get("at", ())):
        return f"each --at needs one value for each input, and there are {inputs}"
    return None


def _with_axes(
    analysis: Analysis, x: tuple[ColumnId, ...], y: tuple[ColumnId, ...], guessed: bool
) -> Analysis:
    """An axis that was not named is guessed among the columns that have no other part to play."""
    table, was = analysis.table, analysis.settings.columns
    taken = set(used_columns(analysis.with_settings(x=x, y=y).settings))
    if guessed and not (x and y):
        first_guess, y_was_named = was.x + was.y, bool(y)
        if x == was.x and taken.isdisjoint(was.y):
            y = was.y
        elif x or y:
            free = [id for id in (first_guess[::-1] if x else first_guess) if id not in taken]
            other = free[0] if free else _guess_among(table, taken)[0]
            x, y = x or (other,), y or (other,)
        elif taken & set(first_guess):
            found = _guess_among(table, taken)
            x, y = (found[:1], found[1:]) if len(found) > 1 else ((ROW_NUMBER,), found)
        if y == (ROW_NUMBER,) and not y_was_named:
            raise CurvefitError("No column of numbers is left for y: name one with --y.")
    return analysis.with_settings(x=x or was.x, y=y or was.y)


def _guess_among(table: Table, taken: set[ColumnId]) -> tuple[ColumnId, ...]:
    try:
        rest = Table(tuple(column for column in table.columns if column.id not in taken))
        return tuple(id_of(rest, name) for name in guess_axes(rest) if name)
    except CurvefitError:
        return (ROW_NUMBER,)


def _with_excluded(analysis: Analysis, words: str) -> Analysis:
    """`words` lists rows or wells, with a colon and a y column if only its cells are meant."""
    rows, colon, name = words.partition(":")
    column = resolve(analysis.table, name) if colon else None
    if colon and column not in analysis.settings.columns.y:
        raise CurvefitError(f"“{name}” is not a y column, so its cells cannot be excluded alone.")
    return exclude_listed(analysis, rows, column)


def _with_parameters(analysis: Analysis, args: Namespace) -> Analysis:
    changes: dict[str, dict[str, float | None]] = {}
    for field, pairs in (("start", args.start), ("fixed", args.fix)):
        for name, value in pairs or ():
            changes.setdefault(name, {})[field] = value
    for name, (low, high) in args.bounds or ():
        changes.setdefault(name, {}).update(low=low, high=high)
    model = analysis.settings.fit.model
    asked = structs.replace(model, parameters=tuple(map(Parameter, changes)))
    check_parameters(asked, len(analysis.settings.columns.x))
    for name, fields in changes.items():
        analysis = analysis.with_parameter(name, **fields)
    return analysis
