"""What to do with a table, as frozen records that are saved as they stand.

To add a setting, add one annotated field to its stage's record: see `curvefit_app.setting`.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from curvefit_app.fitting.calibration.detection import METHODS
from curvefit_app.fitting.catalogue import MODEL_OPTIONS
from curvefit_app.fitting.read_off.kinds import Find
from curvefit_app.fitting.read_off.lookup import Steps
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.project.roles import RoleName
from curvefit_app.setting import Record, Setting, declared
from curvefit_app.tables.table import ColumnId

if TYPE_CHECKING:
    from curvefit_app.project.analysis import Analysis

TimeUnit = Literal["s", "min", "h", "d"]
LimitMethod = Literal["din", "ich-residual", "ich-intercept", "ich-blanks"]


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
    return any(c.id in axes and c.is_time for c in analysis.table.columns)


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
