"""Everything that a user chooses, as frozen records that are saved as they stand."""

from typing import Annotated, Literal

from msgspec import Meta

from curvefit_app.fitting.spec import FitSpec, Record
from curvefit_app.tables.reading import Doubt, ReadOptions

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


class Settings(Record, frozen=True):
    """What to do with a table. Columns go by name, so settings can serve another file."""

    x: tuple[str, ...] = ()
    y: tuple[str, ...] = ()
    group: str | None = None
    replicate_columns: bool = False  # the y columns are replicates of one response
    time_unit: TimeUnit = "s"
    x_range: tuple[float | None, float | None] = (None, None)  # of the first input
    subtract_blank: bool = False
    fit: FitSpec = FitSpec()
    at: tuple[tuple[float, ...], ...] = ()  # points at which to evaluate the curve
    standards: Acceptance | None = None
    limits: LimitMethod | None = None
    alpha: Annotated[float, Meta(gt=0, lt=0.5)] = 0.01  # for DIN 32645


class Unknown(Record, frozen=True):
    """A sample whose x is to be read off the curve."""

    name: str = ""
    readings: tuple[float, ...] = ()
    dilution: Annotated[float, Meta(gt=0)] = 1.0
    weight: Annotated[float, Meta(gt=0)] | None = None  # in place of the weighting's own
    curve: str | None = None  # the label of the result it belongs to, or its y; None for all
    from_rows: bool = False  # its name and readings are the table's, and follow it
    group: str | None = None  # None for all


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


class Pin(Record, frozen=True):
    """A fit kept as it was, to stand beside later ones."""

    name: str
    x: tuple[str, ...]
    y: str
    fit: FitSpec
    equation: str
    terms: tuple[str, ...]
    names: tuple[str, ...]
    values: tuple[float, ...]
    curve: tuple[tuple[float, float], ...] = ()  # points along it, if it has one input
    time_unit: TimeUnit = "s"


class Computed(Record, frozen=True):
    """A column that follows a formula of other columns."""

    name: str
    formula: str


class Source(Record, frozen=True):
    """Where the table came from."""

    name: str = ""
    sha256: str = ""
    options: ReadOptions = ReadOptions()  # only what the user overrode
    summary: str = ""
    decimal: Literal[".", ","] = "."  # the file's mark, which settles a typed 1,234
    doubts: tuple[Doubt, ...] = ()
    edited: bool = False  # the table is no longer just what the file holds


class ExportChoices(Record, frozen=True):
    """What one Export writes."""

    items: tuple[str, ...] = ("coefficients-csv", "unknowns-csv", "figure-png")
    delimiter: Literal[",", ";", "\t"] = ","
    decimal: Literal[".", ","] = "."
    width_mm: Annotated[float, Meta(ge=40, le=500)] = 160.0
    height_mm: Annotated[float, Meta(ge=30, le=500)] = 115.0
    dpi: Annotated[int, Meta(ge=50, le=1200)] = 300
