"""A project: everything that one window has open, and that one file saves."""

from dataclasses import dataclass, replace

from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import MODELS, options_of
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset


@dataclass(frozen=True)
class Project:
    analyses: tuple[Analysis, ...]
    current: int = 0  # the place of the analysis on show

    @classmethod
    def of(cls, analysis: Analysis) -> "Project":
        return cls((analysis,))

    @property
    def analysis(self) -> Analysis:
        return self.analyses[self.current]

    @property
    def datasets(self) -> tuple[Dataset, ...]:
        """Each once, though several analyses may share it."""
        return tuple(dict.fromkeys(analysis.dataset for analysis in self.analyses))

    def unzoomed(self) -> "Project":
        """For comparing: a look at part of the plot is not work that could be lost."""
        whole = (analysis.with_view(x_limits=None, y_limits=None) for analysis in self.analyses)
        return replace(self, analyses=tuple(whole))

    def with_analysis(self, analysis: Analysis, place: int | None = None) -> "Project":
        """With `analysis` at this place, or else in place of the one on show."""
        place = self.current if place is None else place
        before, after = self.analyses[:place], self.analyses[place + 1 :]
        return replace(self, analyses=(*before, analysis, *after))

    @property
    def titles(self) -> list[str]:
        """What each analysis is called. One with no name goes by its model."""
        titles: list[str] = []
        for number, analysis in enumerate(self.analyses, 1):
            title = analysis.name or _model_title(analysis)
            titles.append(f"{title} {number}" if title in titles else title)
        return titles

    def lineage(self, place: int) -> list[int]:
        """The places of the analyses that this one follows, from the first, and then its own."""
        link = self.analyses[place].link
        return [*self.lineage(link.parent), place] if link else [place]

    def without(self, place: int) -> "Project":
        """Without this analysis, or those that follow it."""
        if not (link := self.analyses[place].link):
            raise CurvefitError("The first analysis holds the data, so it cannot be removed.")
        kept = [each for each in range(len(self.analyses)) if place not in self.lineage(each)]
        analyses = (
            replace(a, link=structs.replace(a.link, parent=kept.index(a.link.parent)))
            if a.link
            else a
            for a in map(self.analyses.__getitem__, kept)
        )
        current = self.current if self.current in kept else link.parent
        return Project(tuple(analyses), kept.index(current))


def _model_title(analysis: Analysis) -> str:
    model = analysis.settings.fit.model
    if analysis.view.control_lines:
        return "Trend"
    is_line = model.kind == "polynomial" and options_of(model)["degree"] == 1
    return "Line" if is_line else MODELS[model.kind].label
