"""Which columns can play which part, and what else a choice changes."""

import re

from curvefit_app.fitting.curves import parameters_of
from curvefit_app.project.analysis import Project
from curvefit_app.tables.table import Table

_NAMED_LIKE = {
    "sigma": re.compile(r"\b(sd|s\.d|std|stdev|sigma|σ|se|sem|err|error|unc\w*|dy|u)\b", re.I),
    "column": re.compile(r"\b(w|wt|weights?)\b", re.I),
}


def numeric_columns(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.kind != "text"]


def group_columns(project: Project) -> list[str]:
    """Text first; a column of numbers, such as a plate's, can name groups too."""
    settings = project.settings
    taken = {*settings.x, *settings.y} - {settings.group}
    free = [column for column in project.table.columns if column.name not in taken]
    return [column.name for column in sorted(free, key=lambda column: column.kind != "text")]


def with_axis(project: Project, axis: str, names: tuple[str, ...]) -> Project:
    """Choose the columns for "x" or "y". Taking the other axis's only column swaps the two."""
    other, settings = "y" if axis == "x" else "x", project.settings
    if names == getattr(settings, axis):
        return project
    rest = tuple(name for name in getattr(settings, other) if name not in names)
    swapped = tuple(name for name in getattr(settings, axis) if name not in names)
    free = tuple(n for n in numeric_columns(project.table) if n not in names)[:1]
    after = project.with_settings(**{axis: names, other: rest or swapped or free})
    if after.settings.x[:1] != settings.x[:1]:
        after = after.with_settings(x_range=(None, None)).with_view(x_title=None)
    if after.settings.y != settings.y:
        after = after.with_view(y_title=None)
    return after.with_view(x_limits=None, y_limits=None)


def with_weights(project: Project, kind: str) -> Project:
    """For a kind that needs a column, take one that is named for it or is the only one left."""
    settings = project.settings
    name = None
    if pattern := _NAMED_LIKE.get(kind):
        taken = {*settings.x, *settings.y, settings.group}
        free = [name for name in numeric_columns(project.table) if name not in taken]
        likely = [name for name in free if pattern.search(name.replace("_", " "))]
        name = likely[0] if likely else free[0] if len(free) == 1 else None
    return project.with_weighting(kind=kind, column=name)


def with_model_kind(project: Project, kind: str) -> Project:
    """Starts and limits were for the model that is left, even if a name recurs."""
    same = kind == project.settings.fit.model.kind
    return project if same else project.with_model(kind=kind, parameters=())


def with_option(project: Project, name: str, value: object) -> Project:
    """It refuses a formula that cannot be read, and forgets parameters that are gone."""
    project = project.with_options(**{name: value})
    model = project.settings.fit.model
    names = parameters_of(model, len(project.settings.x))
    return project.with_model(parameters=tuple(p for p in model.parameters if p.name in names))
