"""Changes to how the plot looks."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import is_time
from curvefit_app.project.curve_key import CurveKey
from curvefit_app.project.view import FURTHEST_END, MOST_TEXTS, CurveLook, Ends, PlotText, View
from curvefit_app.tables.table import ColumnId

AxisName = Literal["x", "y"]

_OWN_TO_AN_AXIS = "title", "ends", "limits", "reversed"


def plot_mode(view: View, inputs: int) -> tuple[str, int]:
    """What is plotted (curve, observed, slice or contour), and the input that runs along x."""
    if inputs < 2:
        return "curve", 0
    if view.several_inputs == "slice":
        return "slice", min(view.slice_input, inputs - 1)
    return view.several_inputs if inputs == 2 else "observed", 0


def _quantities(analysis: Analysis) -> tuple[object, object]:
    """What the x and y axes measure, as values to compare."""
    columns = analysis.settings.columns
    mode, along = plot_mode(analysis.view, len(columns.x))

    def measured(ids: tuple[ColumnId, ...]) -> list[object]:
        return [(id, columns.time_unit if is_time(analysis.table, id) else None) for id in ids]

    response = measured(columns.y), analysis.settings.response
    x = response if mode == "observed" else measured(columns.x[along : along + 1])
    return x, measured(columns.x[1:]) if mode == "contour" else response


def with_changed_axes_reset(before: Analysis, after: Analysis) -> Analysis:
    """An axis that now measures something else loses its title, limits and direction.

    Those that came with the change itself, as from a method, stay.
    """
    plain, outlived = View(), {}
    for axis, was, now in zip("xy", _quantities(before), _quantities(after), strict=True):
        for name in (f"{axis}_{part}" for part in _OWN_TO_AN_AXIS if was != now):
            if getattr(after.view, name) == getattr(before.view, name):
                outlived[name] = getattr(plain, name)
    return after.with_view(**outlived) if outlived else after


def with_ends(analysis: Analysis, axis: AxisName, ends: Ends) -> Analysis:
    """Typed limits. They take the place of any zoom along that axis."""
    low, high = ends
    given = [end for end in ends if end is not None]
    if any(not abs(end) <= FURTHEST_END for end in given):
        raise CurvefitError(f"A limit must lie within ±{FURTHEST_END:g}.")
    if getattr(analysis.view, f"log_{axis}") and any(end <= 0 for end in given):
        raise CurvefitError("The limits of a logarithmic axis must be above 0.")
    if low is not None and high is not None and high - low <= 1e-13 * abs(high):
        raise CurvefitError(
            "The lowest value must be below the highest. To turn the axis round, tick Reversed."
        )
    return analysis.with_view(**{f"{axis}_ends": ends, f"{axis}_limits": None})


def with_log(analysis: Analysis, axis: AxisName, log: bool) -> Analysis:
    """The zoom goes, and so does a limit that a logarithmic axis has no place for."""
    ends = getattr(analysis.view, f"{axis}_ends")
    kept = tuple(None if end is None or (log and end <= 0) else end for end in ends)
    return analysis.with_view(**{f"log_{axis}": log, f"{axis}_ends": kept, f"{axis}_limits": None})


def look_of(view: View, key: CurveKey) -> CurveLook:
    return next((look for look in view.curves if look.key == key), CurveLook(key))


def with_look(analysis: Analysis, key: CurveKey, **changes: Any) -> Analysis:
    looks = {look.key: look for look in analysis.view.curves}
    looks[key] = structs.replace(look_of(analysis.view, key), **changes)
    return analysis.with_view(curves=tuple(v for k, v in looks.items() if v != CurveLook(k)))


def with_curves_renamed(view: View, new_for: Callable[[ColumnId], ColumnId | None]) -> View:
    """For methods, which know columns by name. A curve whose column has no new name is dropped."""
    looks = (
        structs.replace(look, key=CurveKey(y, look.key.group))
        for look in view.curves
        if (y := new_for(look.key.y))
    )
    return structs.replace(view, curves=tuple(looks))


def with_text(analysis: Analysis, place: int, text: PlotText | None) -> Analysis:
    """Replace a text or, past the last, add one. None or an empty one deletes it."""
    texts = list(analysis.view.texts)
    texts[place : place + 1] = [text] if text and text.text.strip() else []
    if len(texts) > MOST_TEXTS:
        raise CurvefitError(f"The limit is {MOST_TEXTS} texts on a plot.")
    return analysis.with_view(texts=tuple(texts))
