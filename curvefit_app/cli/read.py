"""`curvefit read`: print the table as understood. Also the reading options that `fit` shares."""

import argparse
import sys
from pathlib import Path

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.guess import arranged
from curvefit_app.tables.reading import ReadOptions

_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_DECIMALS = {"point": ".", "dot": ".", "comma": ","}


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add the overrides of the reader's guesses."""
    add = parser.add_argument_group("reading the file (each is guessed unless given)").add_argument
    add("--encoding", metavar="NAME", help="such as utf-8, cp1252 or shift_jis")
    add(
        "--delimiter",
        type=_delimiter,
        metavar="CHAR",
        help="one character, or tab, space, comma or semicolon",
    )
    add(
        "--decimal",
        type=lambda text: _DECIMALS.get(text.lower(), text),
        choices=[".", ","],
        metavar="MARK",
        help="the decimal mark: . or , (also point or comma)",
    )
    add("--date-order", choices=["dmy", "mdy", "ymd"], help="for dates such as 03/04/26")
    add("--clock", choices=["h:mm", "m:ss"], help="for times such as 0:30")
    add("--sheet", help="a workbook's sheet: its name, or a number from 1")
    add("--table", type=_from_one, metavar="N", help="which table, where there are several")
    add(
        "--header-rows",
        type=_from_zero,
        metavar="N",
        help="lines of names and units above the data; 0 for none",
    )
    add("--first-line", type=_from_one, metavar="N", help="the first line of data, from 1")
    add("--last-line", type=_from_one, metavar="N", help="the last line of data")
    add("--no-plate", action="store_true", help="read a grid of wells as an ordinary table")


def reading_options(args: argparse.Namespace) -> ReadOptions:
    """The overrides that were given."""
    return ReadOptions(**{name: getattr(args, name) for name in ReadOptions.__struct_fields__})


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a text file or a workbook")
    add_reading_options(parser)


def run(args: argparse.Namespace) -> int:
    """Print the table, unless its numbers are damaged or the likely x or y could be misread."""
    from curvefit_app.project.storage.project_file import is_project, load_project
    from curvefit_app.tables.read import read_file
    from curvefit_app.tables.write import write_csv

    if is_project(args.file):
        write_csv(load_project(args.file).analysis.table, sys.stdout)
        return 0
    guess = arranged(read_file(args.file, reading_options(args)))
    reading = guess.reading
    for doubt in reading.doubts:
        if not doubt.choices or set(doubt.columns) & {guess.x, *guess.y}:
            raise CurvefitError(doubt.message)
    others = [f"Table {n}: {text}" for n, text in enumerate(reading.tables, 1)]
    cautions = [doubt.message for doubt in reading.doubts]
    print(
        reading.summary, *(others if len(others) > 1 else ()), *cautions, sep="\n", file=sys.stderr
    )
    write_csv(reading.table, sys.stdout)
    return 0


def _delimiter(text: str) -> str:
    delimiter = _DELIMITERS.get(text.lower(), text)
    if len(delimiter) != 1:
        raise argparse.ArgumentTypeError("give one character, or tab, space, comma or semicolon")
    return delimiter


def _from_zero(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number")
    return int(text)


def _from_one(text: str) -> int:
    if (number := _from_zero(text)) < 1:
        raise argparse.ArgumentTypeError("give a number from 1")
    return number
