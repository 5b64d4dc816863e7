"""One score for each pair of columns, which is highest for the x and y that were measured.

A point is about what it is worth to stand one place further left, so a table with no telling names
or shapes gets its first two columns.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

import numpy as np

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.editing import rows_of
from curvefit_app.tables.guess.candidates import MOST_DOSES, Candidate, has_even_steps, has_values
from curvefit_app.tables.guess.cautions import Caution, weakness
from curvefit_app.tables.guess.faults import EXACT_LINE, LONG, PASSED_OVER, faults_of, is_elapsed
from curvefit_app.tables.guess.headings import is_unnamed, meanings_of, words_of
from curvefit_app.tables.guess.vocabulary import SWEEPS, SYMBOLS, WORTH_AS_Y, Meaning
from curvefit_app.tables.plates.wells import SHAPES, Well, well_column, well_named
from curvefit_app.tables.table import Column, Table
from curvefit_app.tables.values.columns import joined_name

_MOST_CANDIDATES = 60  # varying columns, from the left
_FINALISTS = 6  # for x: so many of the best, and of the first
_SWEEP = 8  # points as y, which only what a known sweep measures can reach
_MOST_STANDARDS = 1000  # rows
_TYPE = re.compile(r"(sample|solution)?[ _]?(type|role)", re.IGNORECASE)
_STANDARD = re.compile(r"std|standard|cal(ib\w*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Axes:
    x: str | None  # None for the row number
    y: str
    caution: Caution | None = field(default=None, compare=False)  # if the choice is ill founded


def guess_axes(table: Table) -> tuple[str | None, str]:
    """The names of x and y."""
    best = best_axes(table)
    return best.x, best.y


def best_axes(table: Table) -> Axes:
    """Where a column marks standards, their rows alone may show which amounts were chosen."""
    best = _best_of_rows(table)
    amounts = {c.name for c in table.columns if Meaning.CONCENTRATION in meanings_of(c)}
    if best.x in amounts or not amounts or not (standards := _standards(table)):
        return best
    dosed = {c.name for c in standards.columns if c.name in amounts and Candidate(c).is_dosed}
    return own if dosed and (own := _best_of_rows(standards)).x in dosed else best


def _standards(table: Table) -> Table | None:
    """The rows that a type column marks as standards, if they are few enough for a calibration."""
    for column in table.columns:
        if column.codes is not None and _TYPE.fullmatch(column.name):
            marks = [code for code, text in enumerate(column.texts) if _STANDARD.fullmatch(text)]
            rows = np.flatnonzero(np.isin(column.codes, marks))
            if 3 <= len(rows) <= _MOST_STANDARDS:
                return Table(tuple(rows_of(c, rows) for c in table.columns))
    return None


def _best_of_rows(table: Table) -> Axes:
    usable = (column for column in _with_moments_joined(table) if _is_usable(column))
    candidates = list(islice(_worth_scoring(usable), _MOST_CANDIDATES))
    if not candidates:
        raise CurvefitError("No column holds numbers, so there is nothing to fit.")
    if wells := _wells_without_amounts(table, candidates):
        return Axes(wells.name, _likeliest_alone(candidates).column.name)
    if len(candidates) == 1:
        return _beside_empty_readings(table, candidates[0])
    if len(table.columns) == 2:  # whoever made a plain file put x first
        return Axes(None if _is_setting(candidates[0]) else table.names[0], table.names[1])
    faults = faults_of(candidates)
    as_x = _scores_as_x(candidates, faults)
    if not (eligible := _other_than_wells(table, candidates)):
        return Axes(None, _likeliest_alone(candidates).column.name)
    finalists = sorted(eligible, key=lambda x: -as_x[x])[:_FINALISTS]
    finalists += [x for x in eligible[:_FINALISTS] if x not in finalists]
    scores = {
        (x, y): as_x[x] + score
        for x in finalists
        for y, score in _scores_as_y(candidates, faults, x)
    }
    if _is_empty_x(table.columns[0]) and as_x[finalists[0]] < 3:
        return Axes(None, _likeliest_alone(candidates).column.name)
    ranked = sorted(scores, key=lambda pair: -scores[pair])
    x, y = ranked[0]
    sound = [c for c in candidates if not faults[c] or c in (x, y)]
    if len(candidates) == 2 or _signs_of_measurement(x, y) >= _SWEEP:
        return Axes(x.column.name, y.column.name)
    leads = {rival: scores[x, y] - scores[rival, other] for rival, other in reversed(ranked)}
    reason, rival = weakness(table, x, y, sound, leads)
    return Axes(x.column.name, y.column.name, _caution(reason, ranked, rival) if reason else None)


def _caution(
    reason: str, ranked: list[tuple[Candidate, Candidate]], rival: Candidate | None
) -> Caution:
    """It offers the best pair with another x, which is `rival` if given, and with another y."""
    x, y = ranked[0]
    other_y = next(pair for pair in ranked if pair[0] is x and pair[1] is not y)
    pairs = (p for p in ranked if (p[0] is rival if rival else p[0] is not x) and p[1] is not x)
    other_x = next(pairs, (rival or y, other_y[1] if rival in (y, None) else y))
    rivals = tuple((a.column.id, b.column.id) for a, b in (other_x, other_y))
    return Caution(x.column.id, y.column.id, f"x and y are a guess: {reason}.", rivals)


def _is_setting(c: Candidate) -> bool:
    """Whether an unnamed column has one value on nearly every row, as injected volumes do."""
    is_long = is_unnamed(c.column) and len(c.values) >= 2 * LONG
    return is_long and len(c.levels) > 1 and np.mean(c.values == c.values[-1]).item() > 0.95


def _wells_without_amounts(table: Table, candidates: list[Candidate]) -> Column | None:
    """The wells of a list that has only readings. Like a grid, it must wait for its map."""
    wells = well_column(table)
    if wells is None or not len(wells.texts) == table.row_count >= LONG:
        return None
    faults = faults_of(candidates)
    could_be_x = any(
        c.is_dosed or c.is_swept or c.one_way == 1 or (c.is_round and c.repeats)
        for c in candidates
        if c.column.kind == "number" and not faults[c] and not c.is_mostly_zero
    )
    has_amounts = any(c.means(Meaning.CONCENTRATION) and c.varies for c in candidates)
    return None if could_be_x or has_amounts else wells


def _other_than_wells(table: Table, candidates: list[Candidate]) -> list[Candidate]:
    """Those that may be x: one well of a plate is never fitted against another."""
    wells = {well_named(name) for name in table.names} - {None}
    if len(wells) < SHAPES[0].size or Well(0, 0) not in wells:
        return candidates
    return [c for c in candidates if c.varies and not well_named(c.column.name)]


def _likeliest_alone(candidates: list[Candidate]) -> Candidate:
    """The reading, where there is no x to judge it by."""
    faults = faults_of(candidates)
    return max(candidates, key=lambda y: faults[y] - 6 * y.means(Meaning.TIME))


def _worth_scoring(columns: Iterator[Column]) -> Iterator[Candidate]:
    """Those that vary, and the first two that do not, which serve if nothing else does."""
    constants = 0
    for candidate in map(Candidate, columns):
        constants += not candidate.varies
        if candidate.varies or constants <= 2:
            yield candidate


def _is_later_scale(x: Candidate, before: list[Candidate]) -> bool:
    """Whether it repeats an earlier scale for further readings, as in x, y, x, y."""
    twins = (c for c in before[:-1] if c.unit == x.unit != "" and c.is_swept and c.one_way > 0.9)
    return x.one_way > 0.9 and any(twins)


def _scores_as_x(
    candidates: list[Candidate], faults: dict[Candidate, float]
) -> dict[Candidate, float]:
    sound = [c for c in candidates if not faults[c] and not c.means(Meaning.CYCLE)]
    if not all(is_unnamed(c.column) for c in sound):  # a column with no name is then an aside
        sound = [c for c in sound if c.is_swept or not is_unnamed(c.column)]
    has_clock = any(c.means(Meaning.TIME) and c.one_way == 1 for c in sound)
    scores = {}
    for place, x in enumerate(candidates):
        ordered = x.one_way >= 0.75
        score = faults[x] - 0.01 * place + (1.5 if x in sound[:1] else 0)
        score += (2 if x.one_way == 1 else 1.5 if ordered else 0) + (1 if x.is_swept else 0)
        if x in sound and _is_later_scale(x, sound[: sound.index(x)]):
            score += PASSED_OVER
        elif x.means(Meaning.TIME) and x.restarts:
            score += 7  # what stays the same meanwhile names the series, even if it is a dose
        elif x.means(Meaning.SCANNED) and (ordered or x.is_swept or x.restarts):
            score += 3
        elif x.means(Meaning.TEMPERATURE) and x in sound[1:2] and x.has_shape("even"):
            score += 6 if x.one_way == 1 and is_elapsed(sound[0]) and sound[3:] else 0  # a melt
        elif x in sound[:1] and is_elapsed(x):
            score += 3.5  # so a concentration that follows it was measured
        elif (x.means(Meaning.TIME, Meaning.CYCLE) and ordered) or x.means(Meaning.CONCENTRATION):
            score += 2
        elif x in sound[:1] and x.is_chosen and not any(c.restarts for c in sound[1:]):
            score += 2.5
        elif x.means(Meaning.RESPONSE, Meaning.FORCE, Meaning.STRESS):
            score -= 1
        elif (is_unnamed(x.column) or has_clock) and x.counts and x.one_way == 1:
            score -= 2  # row numbers, if there is a scale besides
        scores[x] = score - (4 if x.means(Meaning.AVERAGE) and x not in sound[:1] else 0)
    return scores


def _scores_as_y(
    candidates: list[Candidate], faults: dict[Candidate, float], x: Candidate
) -> Iterator[tuple[Candidate, float]]:
    passed, own = 0, candidates.index(x)
    # A scale stands before its readings, and one far to their right may be another block's.
    # A clock or a list of amounts may stand anywhere.
    is_scale = not (x.is_dosed or x.means(Meaning.TIME))
    wide = {c for c in candidates if c.span > 0.5 * c.size and not faults[c] and not c.meanings}
    for place, y in enumerate(candidates):
        if y is x:
            passed = 0 if x.is_dosed else passed  # samples may be listed to the left
            continue
        doubts, signs = faults[y] + _signs_of_no_measurement(x, y), _signs_of_measurement(x, y)
        if place > own and _is_time_taken(x, y):
            doubts = faults[y]
        is_channel = any(map(str.isdigit, y.column.name))
        if not (y.meanings or is_channel) and y.span < 0.12 * y.size and wide - {x}:
            doubts -= 2.5  # a condition that was kept steady, such as an incubator's warmth
        if place < own and (x.is_dosed or not signs):
            signs -= 2 if is_scale else 1
        if place < own and is_scale:
            signs -= min(3, 0.4 * (own - place - 1))
        yield y, doubts + signs - 0.9 * math.log2(1 + passed) - 0.01 * place
        passed += not doubts


def _signs_of_no_measurement(x: Candidate, y: Candidate) -> float:
    if y.means(Meaning.TIME) and (x.means(Meaning.TIME) or y.one_way >= 0.75 or y.restarts):
        return -3 if x.means(Meaning.CONCENTRATION) else -6  # a clotting time is a response
    if y.means(Meaning.CYCLE) and y.counts:
        return -6
    if y.is_set_for_runs_of(x) or _is_chosen_beside(y, x):
        return -4
    if y.means(Meaning.AUXILIARY):
        return -2.5
    if y.means(Meaning.RESPONSE):
        return -0.5 if y.means(Meaning.AVERAGE) else 0
    if x.means(Meaning.CONCENTRATION) and y.means(Meaning.CONCENTRATION, Meaning.TIME):
        return -3  # read back off the instrument's own curve, or a retention time
    if y.means(Meaning.TEMPERATURE) and y.span <= 1:
        return -3  # a thermostat's wobble
    # The standards of a good sensor lie on a line too, but they are few, and not exactly on it.
    if x.means(Meaning.TIME) or len(x.levels) > 30:
        is_scale = x.means(Meaning.TIME, Meaning.SCANNED) or x.is_swept or x.unit == y.unit != ""
        if is_scale and y.misfit(x) < 1e-4:
            return -4  # the machine's own ramp
    elif _share_a_word(x, y) and y.misfit(x, 5, bent=True) < 1e-9:
        return -2.5  # x in another unit
    if y.misfit(x) < EXACT_LINE:
        return -4  # a scaled copy
    if y.means(Meaning.SCANNED) and y.one_way == 1:
        return -2  # the same scale in another unit
    is_set = (y.means(Meaning.CURRENT) and y.is_held) or (y.restarts and y.is_round)
    if is_set or y.is_mostly_zero or (y.counts and y.one_way == 1 and y.repeats):
        return -2.5
    return -1.5 if y.is_held and y.means(Meaning.PRESSURE) else 0


def _is_chosen_beside(y: Candidate, x: Candidate) -> bool:
    """Whether y's levels were chosen, and x only follows them with some noise."""
    if not y.is_chosen or y.means(Meaning.RESPONSE) or len(x.levels) < len(y.levels):
        return False
    is_set = x.is_dosed or x.means(Meaning.TIME, Meaning.SCANNED)
    is_set = is_set or (has_even_steps(x.values) and not y.is_swept)
    return not is_set and x.round_share <= y.round_share - 0.4


def _is_time_taken(x: Candidate, y: Candidate) -> bool:
    """Whether y is how long something took at each of x's chosen levels."""
    return x.is_chosen and y.means(Meaning.TIME) and not y.is_round and y.span > 0.3 * y.size


def _share_a_word(x: Candidate, y: Candidate) -> bool:
    return not is_unnamed(x.column) and not {*words_of(x.symbol)}.isdisjoint(words_of(y.symbol))


def _is_analysed(x: Candidate, y: Candidate) -> bool:
    """Whether y is an analyser's result, which may follow its raw signals."""
    is_measured = y.means(Meaning.CONCENTRATION) and len(y.levels) > MOST_DOSES
    return x.means(Meaning.TIME) and (
        is_measured or (y.means(Meaning.ANALYTE) and len(y.values) >= LONG)
    )


def _signs_of_measurement(x: Candidate, y: Candidate) -> float:
    if y.is_held and y.means(Meaning.VOLTAGE, Meaning.CURRENT) and not y.means(Meaning.RESPONSE):
        return 0
    for sweep in SWEEPS:
        if x.means(sweep.x) and y.means(*sweep.y) and x.has_shape(sweep.shape):
            return sweep.points
    if (x.symbol, y.symbol) in SYMBOLS and (x.is_swept or x.ranges_widely):
        return SWEEPS[0].points
    if not x.means(Meaning.CONCENTRATION):
        return max(2 * _is_analysed(x, y), *(WORTH_AS_Y.get(m, 0) for m in y.meanings), 0)
    # Beside standards, a weight is the sample's.
    score = max((WORTH_AS_Y.get(m, 0) for m in y.meanings - {Meaning.THERMAL}), default=0)
    if x.is_dosed and not y.means(Meaning.CONCENTRATION):
        score += 3
    return score


def _is_usable(column: Column) -> bool:
    return column.kind != "text" and (bool(column.texts) or has_values(column))


def _is_empty(column: Column) -> bool:
    return not column.texts and not has_values(column)


def _is_empty_x(column: Column) -> bool:
    """A logger that writes no times may still head a column for them."""
    return _is_empty(column) and Candidate(column).means(Meaning.SCANNED, Meaning.TIME)


def _beside_empty_readings(table: Table, lone: Candidate) -> Axes:
    """The only numbers are y, unless they rise and stand beside a column with no readings yet."""
    beside = table.columns[table.columns.index(lone.column) + 1 :][:1]
    rising = lone.varies and not (np.diff(lone.first) < 0).any()
    if beside and _is_empty(beside[0]) and rising:
        return Axes(lone.column.name, beside[0].name)
    return Axes(None, lone.column.name)


def _with_moments_joined(table: Table) -> list[Column]:
    """The columns, with a date and its clock time replaced by the column that joins them."""
    columns = list(table.columns)
    by_name = dict(zip(table.names, columns, strict=True))
    for left, right in pairwise(table.columns):
        joined = by_name.get(joined_name(left, right)) or by_name.get(joined_name(right, left))
        if joined is not None and all(column in columns for column in (left, right, joined)):
            columns.remove(joined)
            columns[columns.index(left)] = joined
            columns.remove(right)
    return columns
