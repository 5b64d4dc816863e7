"""Everything that a user chooses, as frozen records that are saved as they stand.

To add a setting, add one annotated field to its stage's record: see `curvefit_app.setting`.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, structs

from curvefit_app.fitting.calibration.detection import METHODS
from curvefit_app.fitting.catalogue import MODEL_OPTIONS
from curvefit_app.fitting.read_off.kinds import Find
from curvefit_app.fitting.read_off.lookup import Steps
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.project.curve_key import CurveKey
from curvefit_app.project.plot_style import MOST_TEXTS, CurveLook, Ends, PlotText, Spot
from curvefit_app.project.report_fields import Fields
from curvefit_app.project.roles import RoleName
from curvefit_app.setting import Record, Setting, declared
from curvefit_app.tables.table import ColumnId

if TYPE_CHECKING:
    from curvefit_app.project.analysis import Analysis

TimeUnit = Literal["s", "min", "h", "d"]
LimitMethod = Literal["din", "ich-residual", "ich-intercept", "ich-blanks"]
ErrorBars = Literal["none", "sd", "sem"]
Span = tuple[float, float]


def _allowed_error(level: str, words: str) -> Setting:
    tip = f"The error allowed at {words}, in percent."
    key = f"acceptance_{level}"
    return Setting(
        f"Limit for {words}", tip, above=0, below=1000, panel="elsewhere", key=key, option=None
    )


def _control(percent: int) -> Setting:
    tip = f"The group or sample whose mean is {percent}%. With both controls, y is a percentage."
    return Setting(f"{percent}% control", tip, panel="elsewhere")


def _fits_times(analysis: "Analysis") -> bool:
    axes = {*analysis.settings.columns.x, *analysis.settings.columns.y}
    return any(c.id in axes and c.kind not in ("number", "text") for c in analysis.table.columns)


def _has_words(analysis: "Analysis") -> bool:
    return any(column.kind == "text" for column in analysis.table.columns)


class Acceptance(Record, frozen=True):
    """How far a standard's back-calculated value may be from its nominal one, in percent."""

    lowest: Annotated[float, _allowed_error("lowest", "the lowest level")] = 20.0
    middle: Annotated[float, _allowed_error("middle", "the levels between")] = 15.0
    highest: Annotated[float, _allowed_error("highest", "the highest level")] = 15.0
    qc: Annotated[float | None, _allowed_error("qc", "the QCs")] = None  # None for as `middle`


ACCEPTANCE_PRESETS = {
    "chromatography": Acceptance(20.0, 15.0, 15.0),
    "ligand-binding": Acceptance(25.0, 20.0, 25.0),
}


class Treatment(Record, frozen=True):
    """A role that the user gave to the rows with some name, well, type or x."""

    name: str
    role: RoleName
    group: str | None = None  # None for every group


class ColumnChoice(Record, frozen=True):
    """The samples stage: the part that each column plays."""

    x: Annotated[
        tuple[ColumnId, ...],
        Setting(
            "Columns for x",
            "An input of the curve.",
            column="numbers",
            panel="elsewhere",
            key="x_columns",
            option="--x",
            caption="x",
        ),
    ] = ()
    y: Annotated[
        tuple[ColumnId, ...],
        Setting(
            "Columns for y",
            "An output, which gets a curve.",
            column="numbers",
            panel="elsewhere",
            key="y_columns",
            option="--y",
            caption="y",
        ),
    ] = ()
    group: Annotated[
        ColumnId | None,
        Setting(
            "Group",
            "Fit a separate curve for each value in this column.",
            column="spare",
            panel="data",
        ),
    ] = None
    replicate_columns: Annotated[
        bool,
        Setting(
            "The y columns are replicates",
            "Fit one curve to all the y columns, as repeated readings of one response.",
            when=lambda columns: len(columns.y) > 1,
            panel="data",
            option="--replicates",
        ),
    ] = False
    time_unit: Annotated[
        TimeUnit,
        Setting(
            "Time unit",
            "The unit in which dates and times are fitted.",
            choices={"s": "Seconds", "min": "Minutes", "h": "Hours", "d": "Days"},
            offered=_fits_times,
            panel="data",
            caption="Time in",
        ),
    ] = "s"
    recognise_roles: Annotated[
        bool,
        Setting(
            "Recognise roles",
            "Tell standards, blanks, QCs and unknowns by their type or name, and not by x alone.",
            offered=_has_words,
            option=None,
        ),
    ] = True
    role_column: Annotated[
        ColumnId | None,
        Setting(
            "Roles from",
            "The column that says which rows are standards, blanks, QCs and unknowns.",
            column="spare",
            when=lambda columns: columns.recognise_roles,
            offered=_has_words,
            option=None,
            empty="Automatic",
        ),
    ] = None
    treated: tuple[Treatment, ...] = ()


class ResponseRule(Record, frozen=True):
    """The response stage: what is done to y before it is fitted, in this order."""

    subtract: Annotated[
        tuple[ColumnId, ...],
        Setting(
            "Reference",
            "A column to take off y, such as a second wavelength: one for all y, or one each.",
            column="spare numbers",
            panel="elsewhere",
            caption="Minus",
        ),
    ] = ()
    divide_by: Annotated[
        tuple[ColumnId, ...],
        Setting(
            "Internal standard",
            "A column to divide y by, such as an internal standard: one for all y, or one each.",
            column="spare numbers",
            panel="elsewhere",
            caption="Divide by",
        ),
    ] = ()
    subtract_blank: Annotated[
        bool,
        Setting(
            "Subtract blank",
            "Take the blanks' mean off every reading. One group of blanks can serve every curve.",
            offered=lambda analysis: len(analysis.settings.columns.x) == 1,
        ),
    ] = False
    zero: Annotated[str | None, _control(0)] = None
    hundred: Annotated[str | None, _control(100)] = None


class RowRule(Record, frozen=True):
    """The curves stage: which rows are fitted."""

    x_range: Annotated[
        tuple[float | None, float | None],
        Setting(
            "Range of x",
            "Points beyond this are left out of the fit.",
            panel="elsewhere",
            option="--range",
        ),
    ] = (None, None)  # of the first input


class ReadingRule(Record, frozen=True):
    """The readings stage: what is read off the fitted curves."""

    at: Annotated[
        tuple[tuple[float, ...], ...],
        Setting(
            "Values of x",
            "Give the curve's value at each of these x, with both intervals.",
            panel="elsewhere",
        ),
    ] = ()
    find: Annotated[
        tuple[Find, ...],
        Setting(
            "Values to find",
            "Read a slope, an area, a turning point, a crossing or your own value off each curve.",
            panel="elsewhere",
        ),
    ] = ()
    lookup: Annotated[
        Steps | None,
        Setting(
            "Lookup table",
            "The curve in even steps, with the worst error of interpolating between its rows.",
            panel="elsewhere",
            option="--at-y",
        ),
    ] = None
    standards: Annotated[
        Acceptance | None,
        Setting(
            "Acceptance limits",
            "How far a standard may read from its true value before it is rejected.",
            panel="elsewhere",
            key="acceptance",
            option="--standards",
        ),
    ] = None
    limits: Annotated[
        LimitMethod | None,
        Setting(
            "Method for the limits",
            "The method to report, and to mark unknowns below its quantification limit.",
            choices=METHODS,
            panel="elsewhere",
            key="limits_method",
            option="--limits",
            empty="Every method (not exported)",
        ),
    ] = None
    alpha: Annotated[
        float,
        Setting(
            "α",
            "The chance of a false positive, for DIN 32645.",
            above=0,
            below=0.5,
            panel="elsewhere",
        ),
    ] = 0.01
    cv_limit: Annotated[
        float,
        Setting(
            "CV limit, %",
            "An unknown whose replicates have a larger CV is not ok.",
            above=0,
            panel="elsewhere",
        ),
    ] = 20.0
    from_rows: Annotated[
        bool | None,  # None if they are plainly samples
        Setting(
            "Use the rows with no x",
            "Read off the rows that have a y and no x.",
            panel="elsewhere",
            key="offered_unknowns",
            option=None,
        ),
    ] = None


class Settings(Record, frozen=True):
    """What to do with a table: one record for each stage, which is that stage's cache key."""

    columns: ColumnChoice = ColumnChoice()
    response: ResponseRule = ResponseRule()
    rows: RowRule = RowRule()
    fit: FitSpec = FitSpec()
    readings: ReadingRule = ReadingRule()


SETTINGS = {setting.key: setting for setting in declared(Settings)} | {
    name: replace(option, path=("fit", *option.path)) for name, option in MODEL_OPTIONS.items()
}
"""Every setting of an analysis by its key, with the options of every model."""


class View(Record, frozen=True):
    """How the plot looks, on screen and in exports. None leaves a choice to the program."""

    title: str = ""
    x_title: str | None = None
    y_title: str | None = None
    log_x: bool = False
    log_y: bool = False
    x_limits: Span | None = None  # the zoom, which overrules `x_ends` until it is reset
    y_limits: Span | None = None
    confidence_band: bool = True
    prediction_band: bool = False
    legend: bool = True  # drawn when there is more than one curve
    equation: bool = False
    residuals: bool = True
    control_lines: bool = False  # the mean of y, with ±2 and ±3 SD
    several_inputs: Literal["observed", "slice", "contour"] = "observed"
    slice_input: Annotated[int, Meta(ge=0)] = 0
    error_bars: ErrorBars = "none"  # any other shows replicates as their mean
    grid: bool = False  # a small plot for each curve
    hidden: tuple[CurveKey, ...] = ()  # they are still fitted and listed
    x_ends: Ends = (None, None)
    y_ends: Ends = (None, None)
    x_reversed: bool = False
    y_reversed: bool = False
    legend_at: Spot | None = None  # None is above the axes, where it covers nothing
    curves: tuple[CurveLook, ...] = ()
    texts: Annotated[tuple[PlotText, ...], Meta(max_length=MOST_TEXTS)] = ()


SMALLEST_TEXT = 7.0  # points; journals accept nothing smaller
PAPERS = {"a4": "A4", "letter": "Letter"}
FIGURE_PRESETS = {  # width and height in mm, dpi, text in points, and whether it has a caption
    "slide": (254.0, 143.0, 200, 14.0, False),
    "page": (160.0, 115.0, 300, None, True),
    "column": (85.0, 65.0, 600, SMALLEST_TEXT, False),
}


class ExportChoices(Record, frozen=True):
    """What one Export writes."""

    items: tuple[str, ...] = (
        "coefficients-csv",
        "by-curve-csv",
        "unknowns-csv",
        "trend-csv",
        "figure-png",
    )
    delimiter: Literal[",", ";", "\t"] = ","
    decimal: Literal[".", ","] = "."
    width_mm: Annotated[
        float, Setting("Width", "The figure's width.", low=40, high=500, option="--figure-width")
    ] = 160.0
    height_mm: Annotated[
        float, Setting("Height", "The figure's height.", low=30, high=500, option="--figure-height")
    ] = 115.0
    dpi: Annotated[int, Setting("Resolution", "The figure's resolution.", low=50, high=1200)] = 300
    font: Annotated[str, Setting("Font", "One of this computer's fonts, for the figure.")] = ""
    text_pt: Annotated[
        float | None,  # None grows with the figure
        Setting(
            "Text size",
            "Of the axes' text, in points.",
            low=SMALLEST_TEXT,
            high=48,
            option="--font-size",
        ),
    ] = None
    caption: Annotated[bool, Setting("Caption", "Say what was fitted, under the plot.")] = True
    residuals: Annotated[
        bool | None,  # None is as on the screen, where there is room
        Setting("Residuals", "A strip of residuals under the plot."),
    ] = None
    rings: Annotated[bool, Setting("Suspect rings", "Ring the points that are suspect.")] = True
    paper: Annotated[str, Setting("Paper", "The report's page size.", choices=PAPERS)] = "a4"
    fields: Fields = ()  # of the report's heading, beyond those that the file offers
    logo: bytes = b""  # a small PNG

    @property
    def text_size(self) -> float:
        """In points: by itself, 9 at the usual size and 7 in one column of a journal."""
        width, height = self.width_mm, self.height_mm
        grown: float = 9 * (min(width, 2 * height) * min(height, width) / (160 * 115)) ** 0.25
        return self.text_pt or max(SMALLEST_TEXT, round(grown, 1))

    def shows_residuals(self, view: View) -> bool:
        has_room = self.height_mm > 5.6 * self.text_size  # 16 times the text's size
        return view.residuals and has_room if self.residuals is None else self.residuals

    def with_preset(self, name: str) -> "ExportChoices":
        """A figure with no caption is for an audience, and so has no residuals or rings either."""
        width, height, dpi, text, is_full = FIGURE_PRESETS[name]
        sized = structs.replace(self, width_mm=width, height_mm=height, dpi=dpi, text_pt=text)
        strip = None if is_full else False
        return structs.replace(sized, caption=is_full, residuals=strip, rings=is_full)

    def has_size_of(self, preset: str) -> bool:
        return (self.width_mm, self.height_mm) == FIGURE_PRESETS[preset][:2]
