"""A project: everything that one window has open, and that one file saves."""

from dataclasses import dataclass, replace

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

    def with_analysis(self, analysis: Analysis) -> "Project":
        """With `analysis` in place of the one on show."""
        before, after = self.analyses[: self.current], self.analyses[self.current + 1 :]
        return replace(self, analyses=(*before, analysis, *after))
