"""What the columns' headings say to a temperature sensor's curve."""

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.nonlinear.sensors import SENSORS, quantity_in, unit_in, x_quantity
from curvefit_app.fitting.temperature_units import unit_from_values
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import column_of
from curvefit_app.tables.table import Column


def _axes(analysis: Analysis) -> tuple[Column, Column] | None:
    """The x and the first y of a sensor's curve."""
    chosen = analysis.settings.columns
    if analysis.settings.fit.model.kind not in SENSORS or len(chosen.x) != 1 or not chosen.y:
        return None
    x, y = (column_of(analysis.table, ids[0]) for ids in (chosen.x, chosen.y))
    return (x, y) if x and y else None


def has_sensor_axes_swapped(analysis: Analysis) -> bool:
    if (axes := _axes(analysis)) is None or len(analysis.settings.columns.y) > 1:
        return False
    wanted = x_quantity(analysis.settings.fit.model.kind)
    of_x, of_y = (quantity_in(column.label) for column in axes)
    return of_x != wanted and (of_x is not None or of_y == wanted)


def with_temperature_unit(analysis: Analysis) -> Analysis:
    """As the heading names it, or else as the values show. Failing both, the fit asks for it."""
    if (axes := _axes(analysis)) is None:
        return analysis
    column = axes[0 if x_quantity(analysis.settings.fit.model.kind) == "temperature" else 1]
    if (unit := unit_in(column.label)) == "F":
        raise CurvefitError(f"{column.name} is in °F: add a computed column in °C, and use that.")
    if unit is None:
        unit = unit_from_values(analysis.settings.fit.model.kind, axes[0].values, axes[1].values)
    return analysis.with_options(temperature_unit=unit)
