"""An analysis: a dataset and all that was chosen for it. An edit makes a new one."""

from dataclasses import dataclass, field, replace
from typing import Any

from msgspec import structs

from curvefit_app.fitting.spec import Parameter
from curvefit_app.project.dataset import Dataset, Source
from curvefit_app.project.exclusions import Exclusions
from curvefit_app.project.records import Amendment, Link, Pin, Unknown
from curvefit_app.project.settings import Settings
from curvefit_app.project.view import View
from curvefit_app.tables.table import Table

_STAGE_OF = {
    name: stage.name for stage in structs.fields(Settings) for name in stage.type.__struct_fields__
}


@dataclass(frozen=True)
class Analysis:
    dataset: Dataset
    settings: Settings = field(default_factory=Settings)
    excluded: Exclusions = field(default_factory=Exclusions)
    unknowns: tuple[Unknown, ...] = ()  # typed or listed; the table's own are found in it
    amendments: tuple[Amendment, ...] = ()
    pins: tuple[Pin, ...] = ()
    view: View = field(default_factory=View)
    name: str = ""  # in the strip of analyses; "" leaves it to the program
    link: Link | None = None  # if its table is another analysis's results

    @property
    def table(self) -> Table:
        return self.dataset.table

    @property
    def source(self) -> Source:
        """The first source, which names the work and settles typed decimal marks."""
        return self.dataset.sources[0] if self.dataset.sources else Source()

    @property
    def roles_by_row(self) -> tuple[Amendment, ...]:
        """The roles that the user gave to rows that no name picks out."""
        return tuple(typed for typed in self.amendments if typed.role)

    @property
    def points_to_evaluate(self) -> list[tuple[float, ...]]:
        """The typed points that have one value for each input."""
        return [p for p in self.settings.readings.at if len(p) == len(self.settings.columns.x)]

    def with_dataset(self, **changes: Any) -> "Analysis":
        return replace(self, dataset=replace(self.dataset, **changes))

    def with_settings(self, **changes: Any) -> "Analysis":
        """Each keyword is a stage's record, or a field of one: no two stages share a name."""
        settings = self.settings
        for name, value in changes.items():
            if stage := _STAGE_OF.get(name):
                name, value = stage, structs.replace(getattr(settings, stage), **{name: value})
            settings = structs.replace(settings, **{name: value})
        return replace(self, settings=settings)

    def with_fit(self, **changes: Any) -> "Analysis":
        fit = self.settings.fit.with_model(changes.get("model", self.settings.fit.model))
        return self.with_settings(fit=structs.replace(fit, **changes))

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
