"""A project: a table and all that was chosen for it. An edit makes a new one."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from msgspec import structs

from curvefit_app.arrays import Indices, Mask, frozen
from curvefit_app.fitting.spec import Parameter
from curvefit_app.project.settings import Computed, Pin, Settings, Source, Unknown, View
from curvefit_app.tables.table import Table


@dataclass(frozen=True, eq=False)
class RowSet:
    """Sorted rows, counted from 0. Compared by identity, so it is a cheap key at any size."""

    rows: Indices = field(default_factory=lambda: np.empty(0, np.intp))

    def __post_init__(self) -> None:
        frozen(self.rows)

    def mask(self, count: int) -> Mask:
        mask = np.zeros(count, bool)
        mask[self.rows] = True
        return mask

    def __contains__(self, row: int) -> bool:
        place = self.rows.searchsorted(row)
        return bool(place < len(self.rows) and self.rows[place] == row)


@dataclass(frozen=True)
class Analysis:
    table: Table
    settings: Settings = field(default_factory=Settings)
    excluded: RowSet = field(default_factory=RowSet)
    unknowns: tuple[Unknown, ...] = ()
    pins: tuple[Pin, ...] = ()
    computed: tuple[Computed, ...] = ()
    view: View = field(default_factory=View)
    source: Source = field(default_factory=Source)

    def with_settings(self, **changes: Any) -> "Analysis":
        return replace(self, settings=structs.replace(self.settings, **changes))

    def with_fit(self, **changes: Any) -> "Analysis":
        return self.with_settings(fit=structs.replace(self.settings.fit, **changes))

    def with_model(self, **changes: Any) -> "Analysis":
        return self.with_fit(model=structs.replace(self.settings.fit.model, **changes))

    def with_options(self, **changes: Any) -> "Analysis":
        return self.with_model(options={**self.settings.fit.model.options, **changes})

    def with_parameter(self, name: str, **changes: Any) -> "Analysis":
        known = {parameter.name: parameter for parameter in self.settings.fit.model.parameters}
        known[name] = structs.replace(known.get(name, Parameter(name)), **changes)
        return self.with_model(
            parameters=tuple(p for p in known.values() if p != Parameter(p.name))
        )

    def with_penalty(self, **changes: Any) -> "Analysis":
        return self.with_fit(penalty=structs.replace(self.settings.fit.penalty, **changes))

    def with_weighting(self, **changes: Any) -> "Analysis":
        return self.with_fit(weighting=structs.replace(self.settings.fit.weighting, **changes))

    def with_view(self, **changes: Any) -> "Analysis":
        return replace(self, view=structs.replace(self.view, **changes))
