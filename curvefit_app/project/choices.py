"""Which columns can play which part, and what else a choice changes."""

import re

from curvefit_app.fitting.curves import parameters_of
from curvefit_app.project.analysis import Analysis
from curvefit_app.tables.table import Table

_NAMED_LIKE = {
    "sigma": re.compile(r"\b(sd|s\.d|std|stdev|sigma|σ|se|sem|err|error|unc\w*|dy|u)\b", re.I),
    "column": re.compile(r"\b(w|wt|weights?)\b", re.I),
}


def numeric_columns(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.kind != "text"]


def group_columns(analysis: Analysis) -> list[str]:
    """Text first; a column of numbers, such as a plate's, can name groups too."""
    settings = analysis.settings
    taken = {*settings.x, *settings.y} - {settings.group}
    free = [column for column in analysis.table.columns if column.name not in taken]
    return [column.name for column in sorted(free, key=lambda column: column.kind != "text")]


def with_axis(analysis: Analysis, axis: str, names: tuple[str, ...]) -> Analysis:
    """Choose the columns for "x" or "y". Taking the other axis's only column swaps the two."""
    other, settings = "y" if axis == "x" else "x", analysis.settings
    if names == getattr(settings, axis):
        return analysis
    rest = tuple(name for name in getattr(settings, other) if name not in names)
    swapped = tuple(name for name in getattr(settings, axis) if name not in names)
    free = tuple(n for n in numeric_columns(analysis.table) if n not in names)[:1]
    after = analysis.with_settings(**{axis: names, other: rest or swapped or free})
    if after.settings.x[:1] != settings.x[:1]:
        after = after.with_settings(x_range=(None, None)).with_view(x_title=None)
    if after.settings.y != settings.y:
        after = after.with_view(y_title=None)
    return after.with_view(x_limits=None, y_limits=None)


def with_weights(analysis: Analysis, kind: str) -> Analysis:
    """For a kind that needs a column, take one that is named for it or is the only one left."""
    settings = analysis.settings
    name = None
    if pattern := _NAMED_LIKE.get(kind):
        taken = {*settings.x, *settings.y, settings.group}
        free = [name for name in numeric_columns(analysis.table) if name not in taken]
        likely = [name for name in free if pattern.search(name.replace("_", " "))]
        name = likely[0] if likely else free[0] if len(free) == 1 else None
    return analysis.with_weighting(kind=kind, column=name)


def with_model_kind(analysis: Analysis, kind: str) -> Analysis:
    """Starts and limits were for the model that is left, even if a name recurs."""
    same = kind == analysis.settings.fit.model.kind
    return analysis if same else analysis.with_model(kind=kind, parameters=())


def with_option(analysis: Analysis, name: str, value: object) -> Analysis:
    """It refuses a formula that cannot be read, and forgets parameters that are gone."""
    analysis = analysis.with_options(**{name: value})
    model = analysis.settings.fit.model
    names = parameters_of(model, len(analysis.settings.x))
    return analysis.with_model(parameters=tuple(p for p in model.parameters if p.name in names))
