"""The option that says how CSV files are written, for `fit` and `batch`."""

import argparse

from msgspec import structs

from curvefit_app.project.settings import ExportChoices

_STYLES = {
    "comma": (",", "."),
    "semicolon": (";", ","),
    "semicolon-point": (";", "."),
    "tab": ("\t", "."),
    "tab-comma": ("\t", ","),
}


def add_csv_style(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--csv-style",
        choices=_STYLES,
        metavar="STYLE",
        help="for the CSV that is written: comma (1.5,2.5), semicolon (1,5;2,5), "
        "semicolon-point (1.5;2.5), tab or tab-comma",
    )


def with_csv_style(choices: ExportChoices, style: str | None) -> ExportChoices:
    if style is None:
        return choices
    delimiter, decimal = _STYLES[style]
    return structs.replace(choices, delimiter=delimiter, decimal=decimal)
