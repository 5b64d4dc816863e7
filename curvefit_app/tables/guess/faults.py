"""Columns that are passed over as either axis: counters, labels, settings and second clocks."""

import numpy as np

from curvefit_app.tables.guess.candidates import MOST_DOSES, Candidate
from curvefit_app.tables.guess.headings import is_unnamed, words_of
from curvefit_app.tables.guess.uncertainty import is_spread
from curvefit_app.tables.guess.vocabulary import WORTH_AS_Y, Meaning

PASSED_OVER = -8.0
LONG = 20  # rows, over which a noisy reading would not run one way
EXACT_LINE = 1e-10  # of 1 − R², which only arithmetic reaches
_AVERAGES, _EXTREMES = {"avg", "mean", "average"}, {"min", "max", "minimum", "maximum"}


def is_elapsed(c: Candidate) -> bool:
    """Whether it is the time since the start, and not the time of day."""
    return c.means(Meaning.TIME) and c.column.kind in ("number", "duration") and c.one_way == 1


def faults_of(candidates: list[Candidate]) -> dict[Candidate, float]:
    """What each loses as either axis; 0 for a column that may have been measured."""
    columns = [c.column for c in candidates]
    elapsed = [c for c in candidates if is_elapsed(c)]
    has_doses = any(c.is_dosed and _lists_samples(c) for c in candidates)
    has_cycles = any(c.means(Meaning.CYCLE) and c.restarts for c in candidates)
    averaged = {_words_besides(c, _AVERAGES) for c in candidates} - {None}
    steps = max((len(c.levels) for c in candidates if c.is_chosen), default=0)
    finest = max((len(c.levels) for c in elapsed), default=0)

    def fault(c: Candidate) -> float:
        if not c.varies:
            return 2 * PASSED_OVER
        named_x = c.means(Meaning.CYCLE, Meaning.TIME, Meaning.CONCENTRATION)
        counter = c.means(Meaning.COUNTER) and c.counts and not c.means(Meaning.RESPONSE)
        label = c.means(Meaning.LABEL) and (c.is_whole or c.repeats or bool(c.column.texts))
        if ((counter or label) and not named_x) or c.is_flag or is_spread(c.column, columns):
            return PASSED_OVER
        # A setting that leads the table and is stepped through is what was varied.
        is_stepped = c is candidates[0] and c.one_way == 1 and 3 < len(c.levels) <= MOST_DOSES
        is_setting = c.means(Meaning.HOUSEKEEPING) and not (is_stepped and not elapsed)
        if is_setting or c.means(Meaning.CALCULATED) or _numbers_rows(c, candidates):
            return -4
        if averaged and _words_besides(c, _EXTREMES) in averaged:
            return -4
        spans_days = len(c.levels) < steps  # a date for several of the chosen levels
        is_moment = c.column.kind in ("datetime", "clock")
        if (is_moment and (elapsed or has_doses)) or (spans_days and (is_moment or _is_date(c))):
            return -3  # it only says when each reading or sample was taken
        if has_cycles and c.means(Meaning.TIME) and c.column.kind == "number" and not c.unit:
            return PASSED_OVER  # the instrument's ticks
        if not (elapsed and c.means(Meaning.TIME)):
            return 0
        if (c.first[:1] > 0).any() and any(0 in other.first[:1] for other in elapsed):
            return -3  # it counts from 1970, or from when the instrument was switched on
        if c.restarts or 0.75 <= c.one_way < 1:
            return PASSED_OVER  # the time within a step
        return -3 if 3 * len(c.levels) < finest else 0

    return {candidate: fault(candidate) for candidate in candidates}


def _is_date(c: Candidate) -> bool:
    """Whether it is headed so, though it may hold a spreadsheet's numbers of days."""
    return words_of(c.symbol) == ["date"]


def _words_besides(c: Candidate, words: set[str]) -> tuple[str, ...] | None:
    """The heading's other words, if it has one of these and others."""
    own = words_of(c.symbol)
    rest = tuple(word for word in own if word not in words)
    return rest if 0 < len(rest) < len(own) else None


def _lists_samples(amounts: Candidate) -> bool:
    """Whether they are the standards of a run, and not the coarse readings of a long log."""
    is_short = len(amounts.sample) <= 2 * MOST_DOSES
    return is_short or amounts.means(Meaning.NOMINAL) or bool(np.isnan(amounts.sample).mean() > 0.1)


def _numbers_rows(c: Candidate, candidates: list[Candidate]) -> bool:
    """Whether it is a first column that counts, before its scaled copy, amounts or a scale."""
    if not (len(candidates) > 2 and c is candidates[0] and c.is_whole):
        return False
    if (
        not (c.meanings or c.unit or is_unnamed(c.column))
        and candidates[1].misfit(c, LONG) < EXACT_LINE
    ):
        return not candidates[1].means(*WORTH_AS_Y)
    is_plain = c.meanings <= {Meaning.COUNTER, Meaning.LABEL} and not (c.unit or c.repeats)
    numbers_all = np.array_equal(c.levels, np.arange(len(c.values)) + 1)  # in any order
    if is_plain and numbers_all and not is_unnamed(c.column) and candidates[1].is_chosen:
        return True
    if not (c.counts and 1 in c.first[:1]):
        return False
    if not c.means(Meaning.TIME, Meaning.CYCLE) and any(d.is_dosed for d in candidates[1:]):
        return c.one_way == 1 and not (c.repeats or c.unit)
    rises = (np.diff(candidates[1].first) > 0).all() and candidates[1].varies
    return bool(rises and is_unnamed(c.column) and len(c.first) >= LONG)
