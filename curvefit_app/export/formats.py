"""Every file that can be exported. A new format is one record in `FORMATS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, Literal

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.export.csv_file import write_csv
from curvefit_app.export.csv_notes import with_note_columns
from curvefit_app.export.json_file import results_json, values_json
from curvefit_app.presentation.equations.c_source import c_source
from curvefit_app.presentation.result_tables import Destination, ResultTable, tables_for
from curvefit_app.progress import checkpoint
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.storage.atomic import all_or_none, replacing

Writer = Callable[[Outcome, ExportChoices, BinaryIO], None]


@dataclass(frozen=True)
class Format:
    label: str
    group: Literal["Numbers", "Figure", "Report"]
    ending: str  # follows the stem of the file's name
    writer: Writer
    applies: Callable[[Outcome], bool] = lambda _: True  # whether there is anything to write


def _csv_format(table: ResultTable) -> Format:
    def writer(outcome: Outcome, choices: ExportChoices, file: BinaryIO) -> None:
        sheet = with_note_columns(table.make(outcome), outcome)
        write_csv(sheet, choices.delimiter, choices.decimal, file)

    return Format(f"{table.label} (CSV)", "Numbers", f"-{table.key}.csv", writer, table.applies)


def _json(outcome: Outcome, _: ExportChoices, file: BinaryIO) -> None:
    outcome.require_fits()
    file.write(results_json(outcome))


def _values(outcome: Outcome, _: ExportChoices, file: BinaryIO) -> None:
    file.write(values_json(outcome))


def _c(outcome: Outcome, _: ExportChoices, file: BinaryIO) -> None:
    file.write(c_source(outcome).encode())


# These three import their libraries on first use, to keep them out of the program's start.
def _workbook(outcome: Outcome, choices: ExportChoices, file: BinaryIO) -> None:
    from curvefit_app.export.workbook import write_workbook

    write_workbook(outcome, choices, file)


def _figure(kind: str, outcome: Outcome, choices: ExportChoices, file: BinaryIO) -> None:
    from curvefit_app.export.figure.writer import write_figure

    write_figure(outcome, choices, file, kind)


def _report(outcome: Outcome, choices: ExportChoices, file: BinaryIO) -> None:
    from curvefit_app.export.report import write_report

    write_report(outcome, choices, file)


FORMATS: dict[str, Format] = {
    **{f"{table.key}-csv": _csv_format(table) for table in tables_for(Destination.CSV)},
    "workbook": Format("Excel workbook", "Numbers", "-results.xlsx", _workbook),
    "json": Format("JSON", "Numbers", "-results.json", _json),
    "values-json": Format("Values and curve (JSON)", "Numbers", "-values.json", _values),
    "c": Format("C function", "Numbers", "-curve.c", _c),
    "figure-png": Format("PNG", "Figure", "-figure.png", partial(_figure, "png")),
    "figure-svg": Format("SVG", "Figure", "-figure.svg", partial(_figure, "svg")),
    "figure-pdf": Format("PDF", "Figure", "-figure.pdf", partial(_figure, "pdf")),
    "report": Format("PDF report", "Report", "-report.pdf", _report),
}


def planned(
    outcome: Outcome, choices: ExportChoices, folder: Path, stem: str
) -> dict[Path, Format]:
    """The files that these choices would write. A table with nothing in it is passed over."""
    if unknown := [item for item in choices.items if item not in FORMATS]:
        raise CurvefitError(
            f"There is no export called {unknown[0]}; choose from {listing(list(FORMATS), 99)}."
        )
    return {
        folder / (stem + format.ending): format
        for key, format in FORMATS.items()
        if key in choices.items and format.applies(outcome)
    }


def write(files: Mapping[Path, Format], outcome: Outcome, choices: ExportChoices) -> None:
    """Write all of the files, or none."""
    with all_or_none():
        for done, (path, format) in enumerate(files.items()):
            checkpoint(done / len(files))
            with replacing(path) as file:
                format.writer(outcome, choices, file)


def format_for(path: Path) -> Format:
    """The first format with the path's extension, unless its name asks for another table."""
    for table, ending in (
        ("by-curve", "by-curve.csv"),
        ("trend", "-trend.csv"),
        ("peaks", "-peaks.csv"),
        ("found", "found.csv"),
        ("lookup", "lookup.csv"),
    ):
        if path.name.lower().endswith(ending):
            return FORMATS[f"{table}-csv"]
    extensions = [Path(format.ending).suffix for format in FORMATS.values()]
    if path.suffix.lower() not in extensions:
        known = ", ".join(dict.fromkeys(extensions))
        raise CurvefitError(f"Cannot export {path}: its name must end in one of {known}.")
    return list(FORMATS.values())[extensions.index(path.suffix.lower())]
