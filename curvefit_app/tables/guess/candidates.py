"""A column that might be x or y, and the shape of its values in a sample of the rows."""

import math
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Mask
from curvefit_app.tables.guess.headings import Meaning, meanings_of, name_and_unit
from curvefit_app.tables.table import Column

_SAMPLE = 1000  # rows
_STRIDES = 40  # few enough that noise and rounding do not hide a ramp
_ENOUGH = 8  # values, below which a shape may be chance
MOST_DOSES = 24
_RAMP = 15  # degrees, more than a room or a warming instrument drifts


def has_values(column: Column) -> bool:
    return not all(np.isnan(part).all() for part in (column.values[:_SAMPLE], column.values))


def _finite(values: Array) -> Array:
    """Huge values go too, as their differences and squares would overflow."""
    kept: Array = values[np.abs(values) < 1e150]
    return kept


def _one_way(values: Array) -> float:
    """The share of the changes that go in the usual direction."""
    steps = np.diff(values)
    rises, falls = int(np.sum(steps > 0)), int(np.sum(steps < 0))
    return max(rises, falls) / max(1, rises + falls)


def has_even_steps(values: Array) -> bool:
    steps = np.abs(np.diff(values))
    usual = np.median(steps)
    return bool(usual > 0 and np.mean(np.abs(steps - usual) < 0.1 * usual) >= 0.6)


class Candidate:
    def __init__(self, column: Column) -> None:
        self.column, self.meanings = column, meanings_of(column)
        self.symbol, self.unit = name_and_unit(column)
        stride = max(1, len(column.values) // _SAMPLE)
        while math.gcd(stride, 30) > 1:  # or it could meet the same row of every short series
            stride += 1
        self.sample = column.values[::stride]
        self.first = _finite(column.values[:_SAMPLE])  # neighbouring rows, unlike the sample's
        self.values = _finite(self.sample)
        if len(self.values) < len(self.first) / 2:  # a short series beside long ones
            self.values = self.first
        self.levels = np.unique(self.values)

    def means(self, *meanings: Meaning) -> bool:
        return not self.meanings.isdisjoint(meanings)

    @cached_property
    def varies(self) -> bool:
        """A column in doubt has only texts. It counts, so that the user hears of the doubt."""
        if not len(self.levels):
            return len(self.column.texts) > 1
        return len(self.levels) > 1 or bool((self.first != self.levels[0]).any())

    @cached_property
    def is_whole(self) -> bool:
        return len(self.levels) > 0 and bool((self.levels == np.round(self.levels)).all())

    @cached_property
    def counts(self) -> bool:
        """Whether it goes up in ones, or holds only a few whole numbers."""
        levels = np.unique(self.first)
        return self.is_whole and (len(levels) < 4 or float(np.median(np.diff(levels))) == 1)

    @cached_property
    def is_flag(self) -> bool:
        return self.is_whole and len(self.levels) <= 2 and len(self.values) >= _ENOUGH

    @cached_property
    def one_way(self) -> float:
        return _one_way(self.values)

    @cached_property
    def repeats(self) -> bool:
        """Whether it returns to the same values, as the levels of a design do."""
        return 2 * len(np.unique(self.first)) <= len(self.first)

    @cached_property
    def restarts(self) -> bool:
        """Whether it runs through the same values for one series after another."""
        return self.repeats and 0.7 <= _one_way(self.first) < 1

    @cached_property
    def is_swept(self) -> bool:
        """Whether it moves by even steps or ratios, up or down, as a machine would move it."""
        values = self.values[:: max(1, len(self.values) // _STRIDES)]
        if len(self.levels) < 4 or len(values) < 4:
            return False
        return has_even_steps(values) or (values.min() > 0 and has_even_steps(np.log(values)))

    @cached_property
    def is_held(self) -> bool:
        """Whether nearly all of it is within 1% of three levels, as a controlled value is."""
        if len(self.values) < _ENOUGH or len(self.levels) < 2:
            return False
        if len(self.levels) >= _ENOUGH and self.one_way > 0.95:  # a small but steady change
            return False
        size = np.sort(np.abs(self.values))[len(self.values) * 9 // 10]
        if not size:
            return True
        bins = np.round(100 * np.clip(self.values, -2 * size, 2 * size) / size)
        return bool(np.sort(np.bincount(bins.astype(int) + 200))[-3:].sum() >= 0.9 * len(bins))

    @cached_property
    def span(self) -> float:
        return float(np.ptp(self.levels)) if len(self.levels) else 0.0

    @cached_property
    def size(self) -> float:
        return float(np.abs(self.levels).max(initial=0))

    @cached_property
    def ranges_widely(self) -> bool:
        """Whether it covers much of its own size, unlike a setting that is read back with noise."""
        many = len(self.levels) >= _ENOUGH and not self.is_held
        return many and self.span > 0.5 * self.size

    @cached_property
    def is_smooth(self) -> bool:
        """Whether it crosses its range only a few times, and seldom rests."""
        steps = np.abs(np.diff(self.values[:: max(1, len(self.values) // _STRIDES)]))
        moving = 2 * np.count_nonzero(steps > 0.1 * self.span / len(steps)) > len(steps)
        return bool(moving and steps.sum() < min(4.5, len(steps) / 5 + 1) * self.span)

    def has_shape(self, shape: str) -> bool:
        """See `vocabulary.Sweep`."""
        if self.is_mostly_zero or (self.means(Meaning.TEMPERATURE) and self.span < _RAMP):
            return False
        if len(self.levels) < _ENOUGH:
            return False
        if self.is_swept or shape == "even":
            return self.is_swept
        return self.ranges_widely and (shape == "wide" or self.is_smooth)

    @cached_property
    def is_mostly_zero(self) -> bool:
        """As a count of events is, or a sum that has yet to begin."""
        return len(self.values) >= _ENOUGH and bool(np.mean(self.values == 0) > 0.5)

    @cached_property
    def is_round(self) -> bool:
        """Whether most values have two significant digits at most, as chosen ones do."""
        return self.round_share > 0.5

    @cached_property
    def round_share(self) -> float:
        levels = self.levels[:50].tolist()
        return sum(float(f"{level:.2g}") == level for level in levels) / max(1, len(levels))

    @cached_property
    def is_dosed(self) -> bool:
        """Whether it is a concentration that someone chose, and not one that was found."""
        if not self.means(Meaning.CONCENTRATION) or len(self.levels) < 2:
            return False
        few = len(self.levels) <= MOST_DOSES and (self.repeats or self.is_round)
        return self.means(Meaning.NOMINAL) or (few and self.span > 0.4 * self.size)

    @cached_property
    def is_chosen(self) -> bool:
        """Whether it has a few round levels over a wide range, as test weights or speeds do."""
        is_few = 4 <= len(self.levels) <= MOST_DOSES and not (self.counts and not self.unit)
        is_planned = self.one_way == 1 or len(self.levels) < len(self.values)
        return is_few and is_planned and self.span > 0.5 * self.size and self.round_share >= 0.8

    def _beside(self, x: "Candidate") -> Mask:
        """The sampled rows in which both have a usable value."""
        both: Mask = (np.abs(self.sample) < 1e150) & (np.abs(x.sample) < 1e150)
        return both

    def is_set_for_runs_of(self, x: "Candidate") -> bool:
        """Whether it changes only where x starts again, as a setting of each scan does."""
        if not 1 < len(self.levels) <= len(self.values) / 4 or x.one_way < 0.75:
            return False
        both = self._beside(x)
        ways = np.sign(np.diff(x.sample[both]))
        at_changes = ways[np.diff(self.sample[both]) != 0]
        return len(at_changes) > 0 and bool((at_changes * ways.sum() < 0).all())

    def misfit(self, x: "Candidate", fewest: int = _ENOUGH, bent: bool = False) -> float:
        """1 − R² of its line against x or, if `bent`, the least against x, log x and 1/x."""
        both = self._beside(x)
        if np.count_nonzero(both) < fewest:
            return 1.0
        own, xs = self.sample[both], x.sample[both]
        with np.errstate(all="ignore"):
            scales = (xs, np.log(xs), 1 / xs) if bent else (xs,)
            return 1 - float(np.fmax.reduce(np.corrcoef(own, scales)[0, 1:] ** 2))
