"""Each row's reading: y, less its reference, over its internal standard."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from curvefit_app.analysis.samples import Samples
from curvefit_app.arrays import Array, Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.rows import Reason, Series
from curvefit_app.project.columns import Axis, axis_of
from curvefit_app.project.settings import ResponseRule
from curvefit_app.tables.table import ColumnId


@dataclass(frozen=True, eq=False)
class Signal:
    """A y column, with the columns that correct it."""

    y: Axis
    reference: Axis | None = None
    internal_standard: Axis | None = None

    @property
    def is_corrected(self) -> bool:
        return bool(self.reference or self.internal_standard)

    @cached_property
    def name(self) -> str:
        """Such as '(OD450 − OD570)/Protein'."""
        name = f"{self.y.name} − {self.reference.name}" if self.reference else self.y.name
        if not self.internal_standard:
            return name
        return f"{f'({name})' if self.reference else name}/{self.internal_standard.name}"

    @property
    def title(self) -> str:
        """A difference keeps y's unit. A ratio has none, or one that only the user can name."""
        if self.internal_standard:
            return self.name
        return self.name + self.y.title.removeprefix(self.y.name)

    def divisors(self, rows: Indices | None) -> Array | None:
        if self.internal_standard is None:
            return None
        values = self.internal_standard.values[slice(None) if rows is None else rows]
        return np.where(values > 0, values, np.nan)

    @np.errstate(all="ignore")
    def series(self, rows: Indices | None) -> Series:
        """A row that cannot be corrected has no reading, and its gap says why."""
        y = self.y.series(rows)
        if not self.is_corrected:
            return y
        values, gaps = y.values, gaps_of(y)
        if self.reference:
            reference = self.reference.series(rows)
            values = values - reference.values
            gaps += gaps_of(reference)
        if self.internal_standard and (divisors := self.divisors(rows)) is not None:
            standard = self.internal_standard.series(rows)
            values = values / divisors
            gaps += gaps_of(standard)
            for words, faulty in (("0", standard.values == 0), ("negative", standard.values < 0)):
                gaps.append((f"the internal standard, {standard.label}, is {words}", faulty))
        values[np.isinf(values)] = np.nan
        return replace(y, label=self.name, values=values, gaps=gaps, order=None)


def gaps_of(series: Series) -> list[Reason]:
    """A reason for every value that is missing."""
    return [*series.gaps, (f"{series.label} has no number", ~np.isfinite(series.values))]


def signals_of(samples: Samples, rule: ResponseRule) -> tuple[Signal, ...]:
    """One for each y column."""
    references = _paired(samples, rule.subtract, "reference")
    standards = _paired(samples, rule.divide_by, "internal standard")
    return tuple(map(Signal, samples.y, references, standards))


def _paired(samples: Samples, columns: tuple[ColumnId, ...], noun: str) -> list[Axis | None]:
    """One column serves every y; several are paired with the y columns in order."""
    count = len(samples.y)
    if not columns:
        return [None] * count
    if len(columns) not in (1, count):
        raise CurvefitError(
            f"There are {len(columns)} {noun} columns for {count} of y: "
            "choose one for them all, or one for each."
        )
    axes: list[Axis | None] = []
    for y, column in zip(samples.y, columns if len(columns) > 1 else columns * count, strict=True):
        if column == y.id:
            raise CurvefitError(f"{y.name} cannot be its own {noun}.")
        axes.append(axis_of(samples.table, column, samples.choice.time_unit))
    return axes
