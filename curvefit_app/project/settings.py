"""Everything that a user chooses, as frozen records that are saved as they stand."""

from typing import Annotated, Literal

from msgspec import Meta

from curvefit_app.fitting.spec import FitSpec, Record
from curvefit_app.tables.table import ColumnId

TimeUnit = Literal["s", "min", "h", "d"]
LimitMethod = Literal["din", "ich-residual", "ich-intercept", "ich-blanks"]
Span = tuple[float, float]
Percent = Annotated[float, Meta(gt=0)]


class Acceptance(Record, frozen=True):
    """How far a standard's back-calculated value may be from its nominal one, in percent."""

    lowest: Percent = 20.0
    middle: Percent = 15.0
    highest: Percent = 15.0


ACCEPTANCE_PRESETS = {
    "chromatography": Acceptance(20.0, 15.0, 15.0),
    "ligand-binding": Acceptance(25.0, 20.0, 25.0),
}


class ColumnChoice(Record, frozen=True):
    """The samples stage: the part that each column plays."""

    x: tuple[ColumnId, ...] = ()
    y: tuple[ColumnId, ...] = ()
    group: ColumnId | None = None
    replicate_columns: bool = False  # the y columns are replicates of one response
    time_unit: TimeUnit = "s"


class ResponseRule(Record, frozen=True):
    """The response stage: what is done to y before it is fitted."""

    subtract_blank: bool = False


class RowRule(Record, frozen=True):
    """The curves stage: which rows are fitted."""

    x_range: tuple[float | None, float | None] = (None, None)  # of the first input


class ReadingRule(Record, frozen=True):
    """The readings stage: what is read off the fitted curves."""

    at: tuple[tuple[float, ...], ...] = ()  # points at which to evaluate the curve
    standards: Acceptance | None = None
    limits: LimitMethod | None = None
    alpha: Annotated[float, Meta(gt=0, lt=0.5)] = 0.01  # for DIN 32645
    from_rows: bool = False  # read the unknowns among the table's rows


class Settings(Record, frozen=True):
    """What to do with a table: one record for each stage, which is that stage's cache key."""

    columns: ColumnChoice = ColumnChoice()
    response: ResponseRule = ResponseRule()
    rows: RowRule = RowRule()
    fit: FitSpec = FitSpec()
    readings: ReadingRule = ReadingRule()


class View(Record, frozen=True):
    """How the plot looks, on screen and in exports. None leaves a choice to the program."""

    title: str = ""
    x_title: str | None = None
    y_title: str | None = None
    log_x: bool = False
    log_y: bool = False
    x_limits: Span | None = None
    y_limits: Span | None = None
    confidence_band: bool = True
    prediction_band: bool = False
    legend: bool = True  # drawn when there is more than one curve
    equation: bool = False
    residuals: bool = True
    several_inputs: Literal["observed", "slice", "contour"] = "observed"
    slice_input: Annotated[int, Meta(ge=0)] = 0


class ExportChoices(Record, frozen=True):
    """What one Export writes."""

    items: tuple[str, ...] = ("coefficients-csv", "unknowns-csv", "figure-png")
    delimiter: Literal[",", ";", "\t"] = ","
    decimal: Literal[".", ","] = "."
    width_mm: Annotated[float, Meta(ge=40, le=500)] = 160.0
    height_mm: Annotated[float, Meta(ge=30, le=500)] = 115.0
    dpi: Annotated[int, Meta(ge=50, le=1200)] = 300
