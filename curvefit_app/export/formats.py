"""Every file that can be exported. A new format is one record in `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, Literal

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.export.csv_file import write_csv
from curvefit_app.export.json_file import to_json
from curvefit_app.export.values_file import write_values
from curvefit_app.presentation import calibration_sheets, contents, fit_sheets
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.project.settings import ExportChoices
from curvefit_app.project.storage.atomic import replacing

Writer = Callable[[Outcome, ExportChoices, BinaryIO], None]


@dataclass(frozen=True)
class Format:
    label: str
    group: Literal["Numbers", "Figure", "Report"]
    ending: str  # follows the stem of the file's name
    writer: Writer
    applies: Callable[[Outcome], bool] = lambda _: True  # whether there is anything to write


def _csv(make: Callable[[Outcome], Sheet]) -> Writer:
    def writer(outcome: Outcome, choices: ExportChoices, file: BinaryIO) -> None:
        sheet = contents.annotated(make(outcome), outcome)
        write_csv(sheet, choices.delimiter, choices.decimal, file)

    return writer


def _json(outcome: Outcome, _: ExportChoices, file: BinaryIO) -> None:
    contents.fitted(outcome)
    file.writelines(to_json(outcome))


def _values(outcome: Outcome, _: ExportChoices, file: BinaryIO) -> None:
    write_values(outcome, file)


def _workbook(outcome: Outcome, _: ExportChoices, file: BinaryIO) -> None:
    from curvefit_app.export.workbook import write_workbook

    write_workbook(outcome, file)


def _figure(kind: str, outcome: Outcome, choices: ExportChoices, file: BinaryIO) -> None:
    from curvefit_app.export.figure.writer import write_figure

    write_figure(outcome, choices, file, kind)


def _report(outcome: Outcome, _: ExportChoices, file: BinaryIO) -> None:
    from curvefit_app.export.report import write_report

    write_report(outcome, file)


def _table(name: str, label: str, make: Callable[[Outcome], Sheet]) -> tuple[str, Format]:
    applies = contents.ON_REQUEST.get(make, lambda _: True)
    return f"{name}-csv", Format(f"{label} (CSV)", "Numbers", f"-{name}.csv", _csv(make), applies)


FORMATS: dict[str, Format] = dict(
    [
        _table("coefficients", "Coefficients", fit_sheets.coefficients),
        _table("statistics", "Statistics", fit_sheets.statistics),
        _table("fitted", "Fitted values", fit_sheets.fitted_values),
        _table("curve", "Sampled curve", fit_sheets.sampled_curve),
        _table("left-out", "Rows left out", fit_sheets.left_out),
        _table("predictions", "Predictions", fit_sheets.predictions),
        _table("unknowns", "Unknowns", calibration_sheets.unknowns),
        _table("standards", "Standards", calibration_sheets.standards),
        _table("limits", "Detection limits", calibration_sheets.limits),
        ("workbook", Format("Excel workbook", "Numbers", "-results.xlsx", _workbook)),
        ("json", Format("JSON", "Numbers", "-results.json", _json)),
        ("values-json", Format("Values and curve (JSON)", "Numbers", "-values.json", _values)),
        ("figure-png", Format("PNG", "Figure", "-figure.png", partial(_figure, "png"))),
        ("figure-svg", Format("SVG", "Figure", "-figure.svg", partial(_figure, "svg"))),
        ("figure-pdf", Format("PDF", "Figure", "-figure.pdf", partial(_figure, "pdf"))),
        ("report", Format("PDF report", "Report", "-report.pdf", _report)),
    ]
)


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


def write(format: Format, outcome: Outcome, choices: ExportChoices, path: Path) -> None:
    with replacing(path) as file:
        format.writer(outcome, choices, file)


def format_for(path: Path) -> Format:
    """The first format with the path's extension."""
    extensions = [Path(format.ending).suffix for format in FORMATS.values()]
    if path.suffix.lower() not in extensions:
        known = ", ".join(dict.fromkeys(extensions))
        raise CurvefitError(f"Cannot export {path}: its name must end in one of {known}.")
    return list(FORMATS.values())[extensions.index(path.suffix.lower())]
