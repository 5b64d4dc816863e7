"""The options that say how CSV files, the figure and the report are written."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.export.logo import read_logo
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.exclusions import Exclusions, checked_reason
from curvefit_app.project.export_choices import CSV_STYLES, FIGURE_PRESETS, ExportChoices
from curvefit_app.project.report_fields import check_fields, field_from
from curvefit_app.setting import declared

_SETTINGS = [setting for setting in declared(ExportChoices) if setting.option]
_METAVARS = {"width_mm": "MM", "height_mm": "MM", "dpi": "N", "text_pt": "PT", "font": "NAME"}


def add_csv_and_field_options(parser: argparse.ArgumentParser) -> None:
    """The two that a batch takes too."""
    parser.add_argument(
        "--csv-style",
        choices=CSV_STYLES,
        metavar="STYLE",
        help="for the CSV that is written: comma (1.5,2.5), semicolon (1,5;2,5), "
        "semicolon-point (1.5;2.5), tab or tab-comma",
    )
    parser.add_argument(
        "--field", metavar="NAME=TEXT", action="append", help="a line in the report's heading"
    )


def with_csv_and_fields(choices: ExportChoices, args: argparse.Namespace) -> ExportChoices:
    try:
        choices = choices.with_fields(map(field_from, args.field or ()))
        check_fields(choices.fields)
    except CurvefitError as error:
        args.usage_error(str(error))
    delimiter, decimal = CSV_STYLES.get(args.csv_style, (choices.delimiter, choices.decimal))
    return structs.replace(choices, delimiter=delimiter, decimal=decimal)


def add_export_options(parser: argparse.ArgumentParser) -> None:
    add_csv_and_field_options(parser)
    add = parser.add_argument_group("the exported figure and the report").add_argument
    add("--preset", choices=list(FIGURE_PRESETS), help="The figure's size, text and switches.")
    for each in _SETTINGS:
        if each.kind is bool:
            add(f"--{each.key}", action=argparse.BooleanOptionalAction, help=each.tip)
        else:
            add(
                str(each.option),
                dest=each.key,
                type=str.lower if each.choices else each.kind,
                choices=list(each.choices) or None,
                metavar=_METAVARS.get(each.key),
                help=each.tip,
            )
    add("--logo", metavar="PATH", type=Path, help="A PNG or JPEG for the report's heading.")
    add("--reason", metavar="TEXT", help="Why the rows of --exclude are left out.")


def with_export_options(choices: ExportChoices, args: argparse.Namespace) -> ExportChoices:
    try:
        if args.preset:
            choices = choices.with_preset(args.preset)
        for setting in _SETTINGS:
            if (value := getattr(args, setting.key)) is not None:
                choices = setting.set_in(choices, value)
    except CurvefitError as error:
        args.usage_error(str(error))
    logo = read_logo(args.logo) if args.logo else choices.logo
    return with_csv_and_fields(structs.replace(choices, logo=logo), args)


def with_reason(analysis: Analysis, before: Exclusions, text: str) -> Analysis:
    """The reason goes to whatever has been excluded since `before`."""
    excluded, reason = analysis.excluded, checked_reason(text)
    earlier = {"": before.rows, **before.cells}
    now = {"": excluded.rows, **excluded.cells}
    new = {column: np.setdiff1d(rows, earlier.get(column, [])) for column, rows in now.items()}
    if not any(map(len, new.values())):
        raise CurvefitError("--reason needs an --exclude that leaves out a row.")
    for column, rows in new.items():
        excluded = excluded.with_reason(rows, reason, column)
    return replace(analysis, excluded=excluded)
