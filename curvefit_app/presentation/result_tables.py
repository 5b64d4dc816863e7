"""Every table of results, and where it appears. A new table is one record in `RESULT_TABLES`."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto

from curvefit_app.analysis.chain.trend import has_trends
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.readings.lookup_tables import has_lookup
from curvefit_app.analysis.readings.table_unknowns import has_unknowns
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.presentation.sheets import (
    answer_sheets,
    calibration_sheets,
    fit_sheets,
    peak_sheets,
    trend_sheet,
)
from curvefit_app.presentation.sheets.calibration_record import calibration_record, is_sensor
from curvefit_app.presentation.sheets.found_sheets import found_values, has_found
from curvefit_app.presentation.sheets.lookup_sheet import lookup_sheet


class Destination(Flag):
    PRINTED = auto()  # the terminal's summary and the report, after the statistics
    CSV = auto()
    WORKBOOK = auto()
    BATCH = auto()  # one table with the rows of every file
    FILES = CSV | WORKBOOK
    ALL = PRINTED | FILES | BATCH


@dataclass(frozen=True)
class ResultTable:
    key: str  # "unknowns" gives the export `unknowns-csv` and a batch's summary-unknowns.csv
    label: str  # in the Export dialog
    make: Callable[[Outcome], Sheet]
    applies: Callable[[Outcome], bool] = lambda _: True  # whether this outcome has the table
    destinations: Destination = Destination.ALL


def _has_several_curves(outcome: Outcome) -> bool:
    return len(outcome.results) > 1


def _has_predictions(outcome: Outcome) -> bool:
    return bool(outcome.analysis.points_to_evaluate)


def _has_standards(outcome: Outcome) -> bool:
    return bool(outcome.acceptance)


def _has_qcs(outcome: Outcome) -> bool:
    return outcome.samples.has_qcs


def _has_limits(outcome: Outcome) -> bool:
    return bool(outcome.analysis.settings.readings.limits)


def _has_errors(outcome: Outcome) -> bool:
    return any(fit.has_errors for _, fit in outcome.fitted)


_FILES = Destination.FILES
_NO_BATCH = ~Destination.BATCH  # a batch's summary has columns for these instead

RESULT_TABLES = (
    ResultTable("coefficients", "Coefficients", fit_sheets.coefficients, destinations=_FILES),
    ResultTable("statistics", "Statistics", fit_sheets.statistics, destinations=_FILES),
    ResultTable("by-curve", "One row a curve", answer_sheets.by_curve, _has_several_curves, _FILES),
    ResultTable("trend", "Trend", trend_sheet.runs, has_trends, _NO_BATCH),
    ResultTable("found", "Values found", found_values, has_found, _NO_BATCH),
    ResultTable("peaks", "Peaks", peak_sheets.peaks, peak_sheets.has_peak_rows),
    ResultTable(
        "record", "Calibration record", calibration_record, is_sensor, Destination.WORKBOOK
    ),
    ResultTable("predictions", "Predictions", fit_sheets.predictions, _has_predictions),
    ResultTable("lookup", "Lookup table", lookup_sheet, has_lookup),
    ResultTable("unknowns", "Unknowns", calibration_sheets.unknowns, has_unknowns),
    ResultTable("qcs", "QCs", calibration_sheets.quality_controls, _has_qcs),
    ResultTable("standards", "Standards", calibration_sheets.standards, _has_standards, _NO_BATCH),
    ResultTable(
        "levels",
        "Levels",
        calibration_sheets.levels,
        _has_standards,
        Destination.PRINTED | Destination.WORKBOOK,
    ),
    ResultTable("limits", "Detection limits", calibration_sheets.limits, _has_limits, _NO_BATCH),
    ResultTable("fitted", "Fitted values", fit_sheets.fitted_values, destinations=_FILES),
    ResultTable("curve", "Sampled curve", fit_sheets.sampled_curve, destinations=_FILES),
    ResultTable(
        "covariance", "Covariance", fit_sheets.covariance, _has_errors, Destination.WORKBOOK
    ),
    ResultTable("left-out", "Rows left out", fit_sheets.left_out, destinations=_FILES),
)


def tables_for(destination: Destination) -> list[ResultTable]:
    return [table for table in RESULT_TABLES if destination in table.destinations]


def sheets_for(destination: Destination, outcome: Outcome) -> list[Sheet]:
    """The destination's tables that this outcome has."""
    return [table.make(outcome) for table in tables_for(destination) if table.applies(outcome)]
