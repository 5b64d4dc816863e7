"""How this computer's spreadsheet writes numbers and lists."""

import sys
from contextlib import suppress
from typing import Literal

from PySide6.QtCore import QLocale

from curvefit_app.project.export_choices import ExportChoices

_SEMICOLON_WITH_POINT = QLocale.Country.Switzerland, QLocale.Country.Liechtenstein


def _windows_list_separator() -> str | None:
    """Excel follows this regional setting, which Qt does not give and other systems lack."""
    if sys.platform == "win32":
        import winreg

        place = winreg.HKEY_CURRENT_USER, r"Control Panel\International"
        with suppress(OSError), winreg.OpenKey(*place) as key:
            return str(winreg.QueryValueEx(key, "sList")[0])
    return None


def list_separator() -> Literal[",", ";"]:
    """What lies between the cells of a CSV file, and between a function's arguments."""
    locale = QLocale()
    if locale.decimalPoint() == ",":
        return ";"
    if chosen := _windows_list_separator():
        return ";" if chosen == ";" else ","
    return ";" if locale.territory() in _SEMICOLON_WITH_POINT else ","


def local_choices() -> ExportChoices:
    has_comma = QLocale().decimalPoint() == ","
    return ExportChoices(delimiter=list_separator(), decimal="," if has_comma else ".")


def separator_in_formulas(choices: ExportChoices) -> str:
    """The CSV style says what the user's spreadsheet expects, unless it is tabs."""
    return list_separator() if choices.delimiter == "\t" else choices.delimiter
