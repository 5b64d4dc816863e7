"""The samples stage: the chosen columns as numbers, with each row's group and role.

This is the only place that gives a row its role. Later stages ask for it. From the weakest to the
strongest, a role comes from x, from the sample's name, from a type column, and from the user.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from curvefit_app.analysis.roles.side_columns import marked_unused, unit_notices
from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.errors import CurvefitError, MapNeeded, Notice, listing, name_rows
from curvefit_app.fitting.rows import Skipped
from curvefit_app.memo import Memo
from curvefit_app.project.columns import Axis, axis_of, column_of
from curvefit_app.project.plate.headings import NAME_HEADING, SUPERSEDED, TYPE_HEADING
from curvefit_app.project.records import Amendment
from curvefit_app.project.roles import ROLES, WITHOUT_X, Role, role_in_name, role_in_type
from curvefit_app.project.settings import ColumnChoice
from curvefit_app.project.unit_columns import subject_of_units, unit_columns
from curvefit_app.tables.groups import groups_of
from curvefit_app.tables.guess.headings import Meaning, meanings_of
from curvefit_app.tables.plates.wells import well_column
from curvefit_app.tables.table import Column, ColumnId, Table
from curvefit_app.tables.values.cells import parse_number
from curvefit_app.tables.values.dilution import NOTHING, is_about_dilution

Roles = NDArray[np.int8]

_NONE = -1  # in place of a role, where a cell names none
_MOST_TEXTS = 10_000  # a column with more different words is a log, and is not searched
_MOST_COLUMNS = 30  # of words, from the left
_ABOVE_BLANK = 0.1  # of the way from the lowest standard's reading to the highest's


@dataclass(frozen=True, eq=False)
class Samples:
    table: Table
    choice: ColumnChoice
    x: tuple[Axis, ...]
    y: tuple[Axis, ...]
    roles: Roles  # one for each row
    groups: dict[str | None, Indices | None]  # each one's rows; {None: None} for the whole table
    ungrouped: tuple[Skipped, ...]  # rows whose group is empty
    has_roles: bool = False  # whether the table or the user gave any, beyond what x says
    has_qcs: bool = False
    zero_standards: Mask | None = None  # blanks only by their x, where others are marked as blanks
    name_column: Column | None = None
    type_column: Column | None = None
    notices: tuple[Notice, ...] = ()

    @cached_property
    def marked_unused(self) -> dict[str, Mask]:
        found = marked_unused(self.table)
        for axis in (*self.x, *self.y):  # “Used” may be what was measured
            found.pop(axis.name, None)
        return found


def samples_of(
    table: Table,
    choice: ColumnChoice,
    inputs: Memo[Axis] | None = None,
    by_row: Sequence[Amendment] = (),
) -> Samples:
    """`inputs` keeps the first x between calls, because it remembers how to sort its rows.

    `by_row` holds the roles that the user gave to rows that no name picks out.
    """
    if not (choice.x and choice.y):
        raise CurvefitError("Choose a column for x and one for y.")
    if (wells := well_column(table)) and wells.id in choice.x:
        raise MapNeeded

    def axis(column: ColumnId) -> Axis:
        return axis_of(table, column, choice.time_unit)

    key = column_of(table, choice.x[0]), table.row_count, choice.time_unit
    first = (inputs or Memo(1)).get(key, lambda: axis(choice.x[0]))
    x = (first, *map(axis, choice.x[1:]))
    groups: dict[str | None, Indices | None] = {None: None}
    ungrouped: tuple[Skipped, ...] = ()
    if choice.group and (column := column_of(table, choice.group)):
        named, empty = groups_of(column)
        if not named:
            raise CurvefitError(f"{column.name} is empty, so there are no groups to fit.")
        groups = dict(named.items())
        ungrouped = (Skipped(f"{column.name} is empty", empty),) if len(empty) else ()
    y = tuple(map(axis, choice.y))
    samples = _with_roles(Samples(table, choice, x, y, _roles_from_x(x), groups, ungrouped), by_row)
    return replace(samples, notices=(*samples.notices, *_unit_notices(samples)))


def _unit_notices(samples: Samples) -> Iterator[Notice]:
    """An unknown's x is not used, so it may be in any unit."""
    groups, beside = list(samples.groups.values()), unit_columns(samples.table)
    for axes, unused in ((samples.x, WITHOUT_X), (samples.y, (Role.IGNORED,))):
        for axis in axes:
            if axis.column and (units := beside.get(axis.column.id)):
                counted = ~np.isin(samples.roles, unused)
                yield from unit_notices(axis.column, units, counted, groups)
    # A plain “Units” that stands apart from x and y most likely belongs to the concentrations.
    x = samples.x[0].column
    if x and samples.has_roles and x.id not in beside and Meaning.CONCENTRATION in meanings_of(x):
        taken = [beside.get(axis.id) for axis in samples.y]
        for units in samples.table.columns:
            if subject_of_units(units) == "" and units not in taken:
                counted = ~np.isin(samples.roles, WITHOUT_X)
                yield from unit_notices(x, units, counted, groups, is_sure=False)


def _roles_from_x(x: tuple[Axis, ...]) -> Roles:
    """With one input, a row at x = 0 is a blank and a row with no x is an unknown."""
    roles = np.full(len(x[0].values), Role.STANDARD, np.int8)
    if len(x) == 1:
        roles[x[0].values == 0] = Role.BLANK
        roles[np.isnan(x[0].values)] = Role.UNKNOWN
    return roles


def _with_roles(samples: Samples, by_row: Sequence[Amendment]) -> Samples:
    choice, x = samples.choice, samples.x[0].values
    samples = _with_label_columns(samples)
    found = _recognised(samples)
    if found is None and not (choice.treated or by_row):
        return samples
    given, doubtful = found or (np.full(len(x), _NONE, np.int8), np.zeros(len(x), bool))
    notices = []
    zeros = _samples_at_zero(samples, given)
    given[zeros] = Role.UNKNOWN
    for rows, role, name in _chosen(samples, by_row):
        given[rows], doubtful[rows] = role, False
        if name and not len(rows):
            text = f"No sample is called “{name}”, so none is treated as {role.label}."
            notices.append(Notice("no-such-sample", text))
    if len(zeros := zeros[given[zeros] == Role.UNKNOWN]):
        text = f"{samples.x[0].name} is 0 in {name_rows(zeros)}, but the readings are no blank's"
        notices.append(Notice("zero-is-unknown", f"{text}, so they are read as unknowns."))
    roles = np.where(given == _NONE, samples.roles, given)
    if len(samples.x) == 1:
        roles[(roles == Role.STANDARD) & (x == 0)] = Role.BLANK  # it has no error in percent
    no_nominal = (roles == Role.QC) & ~(np.abs(x) > 0)
    roles[no_nominal] = Role.CONTROL
    notices += _faults(samples, doubtful, (roles == Role.STANDARD) & np.isnan(x), no_nominal)
    if is_about_dilution(samples.x[0].name) and ((roles == Role.UNKNOWN) & (x < 1)).any():
        text = f"Dilutions below 1 in {samples.x[0].name} are not applied: type each one's factor."
        notices.append(Notice("fractional-dilution", text))
    return replace(
        samples,
        roles=roles,
        has_roles=bool((given != _NONE).any()),
        has_qcs=len(samples.x) == 1 and bool((roles == Role.QC).any()),
        zero_standards=_zero_standards(samples, roles, given == Role.BLANK),
        notices=tuple(notices),
    )


def _zero_standards(samples: Samples, roles: Roles, marked: Mask) -> Mask | None:
    """Rows at x = 0 stand in for a blank only where none is marked.

    In a competitive assay they give the highest reading of all, and the blank the lowest.
    """
    zeros: Mask = (roles == Role.BLANK) & ~marked
    if not (zeros.any() and marked.any()):
        return None
    apart, unmarked = marked.copy(), []
    for group in samples.groups.values():
        rows = slice(None) if group is None else group
        if (roles[rows] == Role.STANDARD).any():
            apart[rows] = False
            if not marked[rows].any():
                unmarked.append(rows)
    for rows in () if apart.any() else unmarked:  # blanks that are in no curve serve them all
        zeros[rows] = False
    return zeros


def _samples_at_zero(samples: Samples, given: Roles) -> Indices:
    """Some software writes 0 for a sample's x. Fitted as blanks, such rows would ruin the curve.

    “Water” at 0 may be either, so the readings decide: a curve's named rows at 0 are samples if
    any of them reads well up among the standards.
    """
    x, y, names = samples.x[0].values, samples.y[0].values, samples.name_column
    found = [np.empty(0, np.intp)]
    if names is None or names.codes is None or len(samples.x) > 1:
        return found[0]
    at_zero = (x == 0) & (given == _NONE) & (names.codes >= 0)
    is_standard = (given == Role.STANDARD) & (x > 0) & np.isfinite(y)
    for group in samples.groups.values() if at_zero.any() else ():
        rows = np.arange(len(x)) if group is None else group
        zeros, standards = rows[at_zero[rows]], rows[is_standard[rows]]
        if len(zeros) and len(standards):
            levels, readings = x[standards], y[standards]
            low, high = (np.median(readings[levels == end]) for end in (levels.min(), levels.max()))
            if low != high and ((y[zeros] - low) / (high - low) > _ABOVE_BLANK).any():
                found.append(zeros)
    return np.sort(np.concatenate(found))


def _faults(samples: Samples, doubtful: Mask, no_x: Mask, no_nominal: Mask) -> Iterator[Notice]:
    x = samples.x[0].name
    if len(rows := np.flatnonzero(doubtful)) and (types := samples.type_column):
        words = listing([f"“{w}”" for w in dict.fromkeys(map(types.written, rows[:100].tolist()))])
        text = f"{types.name} has {words} in {name_rows(rows)}, which is no known role"
        yield Notice("unknown-role", f"{text}: correct it, or use Treat as.")
    if len(rows := np.flatnonzero(no_x)):
        text = f"A standard with no {x} cannot be fitted: give it a value in {name_rows(rows)}."
        yield Notice("standard-without-value", text)
    if len(rows := np.flatnonzero(no_nominal)):
        text = f"A QC with no {x} is read but not judged: give it a value in {name_rows(rows)}."
        yield Notice("qc-without-value", text)


def _with_label_columns(samples: Samples) -> Samples:
    """Find the columns that hold each sample's type and name."""
    table, choice = samples.table, samples.choice
    spare = [c for c in table.columns if c.id not in (*choice.y, *choice.x[1:], choice.group)]
    spare = [column for column in spare if not column.name.endswith(SUPERSEDED)]
    worded = list(islice((c for c in spare if 0 < len(c.texts) <= _MOST_TEXTS), _MOST_COLUMNS))
    chosen = choice.role_column if choice.recognise_roles else None
    types = column_of(table, chosen) if chosen else None
    if types is None and _may_recognise(samples):
        types = max(worded, key=_score_as_types, default=None)
        types = types if types and _score_as_types(types) else None
    headed = [c for c in spare if NAME_HEADING.fullmatch(c.name) and c.id not in choice.x]
    candidates = [c for c in dict.fromkeys((*headed, *worded)) if c is not types]

    def score(column: Column) -> tuple[bool, bool, int]:
        texts = column.texts if column in worded else ()
        roles = set(map(role_in_name, texts)) - {None}
        if column not in headed and Role.STANDARD not in roles and column.id not in choice.x:
            roles = set()  # a comment such as “blank” or “empty” names no sample
        return bool(roles), column in headed, len(column.texts)

    scores = {column: score(column) for column in candidates}
    names = max((c for c in candidates if any(scores[c][:2])), key=scores.__getitem__, default=None)
    return replace(samples, name_column=names, type_column=types)


def _may_recognise(samples: Samples) -> bool:
    """Along a time or a spectrum, “Blank” and “Sample 1” name whole curves."""
    column = samples.x[0].column
    if not samples.choice.recognise_roles or len(samples.x) > 1 or column is None:
        return False
    meanings = meanings_of(column)
    is_scanned = Meaning.SCANNED in meanings and column.name.casefold() != "x"
    is_series = is_scanned or not meanings.isdisjoint({Meaning.TIME, Meaning.CYCLE})
    return Meaning.CONCENTRATION in meanings or not is_series


def _score_as_types(column: Column) -> int:
    """Above 0 for a column of types: its heading says so, or it holds nothing but their words."""
    if column.kind != "text" or len(column.texts) > 200:
        return 0
    texts = [text.strip() for text in column.texts if not NOTHING.fullmatch(text.strip())]
    if TYPE_HEADING.fullmatch(column.name):
        return 2 if _holds_types(column.name, texts) else 0
    if NAME_HEADING.fullmatch(column.name) or any(re.search(r"\d", text) for text in texts):
        return 0
    roles = set(map(role_in_name, texts))
    return int(None not in roles and Role.STANDARD in roles and len(roles) > 1)


def _holds_types(heading: str, texts: Sequence[str]) -> bool:
    """A plain “Type” may as well be A and B, or Standard and Premium, so it needs more proof."""
    clear, roles = set(map(role_in_name, texts)) - {None}, set(map(role_in_type, texts))
    if heading.casefold() == "role":
        return bool(roles - {None})
    if None not in roles and {Role.STANDARD, Role.UNKNOWN} <= roles:
        return True
    is_enough = len(clear) > 1 or None not in roles or heading.casefold() not in ("type", "kind")
    return is_enough and not clear.isdisjoint({Role.STANDARD, Role.QC, Role.BLANK})


def _roles_in(column: Column, of_texts: Sequence[int | None]) -> Roles:
    """Each row's role, from that of each of the column's different texts."""
    if column.codes is None:
        return np.full(len(column.values), _NONE, np.int8)
    # An empty cell's code is −1, which is the place of the last entry.
    lookup = np.array([_NONE if role is None else role for role in (*of_texts, None)], np.int8)
    return lookup.take(column.codes)


def _recognised(samples: Samples) -> tuple[Roles, Mask] | None:
    """The roles that the table gives, and the rows whose type is a word that is not known."""
    x, names, types = samples.x[0].values, samples.name_column, samples.type_column
    roles = _from_names(names, x) if names and _may_recognise(samples) else None
    if types is None:
        return None if roles is None else (roles, np.zeros(len(x), bool))
    typed = _roles_in(types, list(map(role_in_type, types.texts)))
    if not samples.choice.role_column and not (typed == Role.STANDARD).any():
        # With no standards, the rows called samples are the very ones that are to be fitted.
        typed[(typed == Role.UNKNOWN) & np.isfinite(x)] = Role.STANDARD
        roles = typed if roles is None else np.where(typed == _NONE, roles, typed)
        return roles, np.zeros(len(x), bool)
    written = _roles_in(types, [None if NOTHING.fullmatch(t.strip()) else 0 for t in types.texts])
    roles = typed if roles is None else np.where(typed == _NONE, roles, typed)
    doubtful = (roles == _NONE) & ((written != _NONE) | np.isfinite(types.values))
    if (typed != _NONE).any():  # otherwise the wrong column was chosen, and says nothing
        roles[doubtful & np.isfinite(x)] = Role.IGNORED  # it may be a QC, which is never fitted
    return roles, doubtful


def _from_names(names: Column, x: Array) -> Roles | None:
    """A name is weaker evidence than a type, so it yields where the row's x speaks against it."""
    found = list(map(role_in_name, names.texts[:_MOST_TEXTS]))
    if names.codes is None or len(found) < len(names.texts) or set(found) <= {None}:
        return None
    roles, has_x = _roles_in(names, found), np.isfinite(x)
    is_calibration = bool((has_x & (roles == Role.STANDARD)).any())
    is_other = np.isin(roles, WITHOUT_X) & has_x
    if is_calibration:  # “Sample 1” at several doses is a curve of its own
        own = np.unique(np.column_stack([names.codes[is_other], x[is_other]]), axis=0)[:, 0]
        is_series = np.bincount(own.astype(np.intp), minlength=len(found) + 1) > 3
        is_other &= is_series.take(names.codes) | (roles == Role.CONTROL) & (x == 0)
    # A control at x = 0 is a zero dose, but one with no template is no point of a qPCR line.
    is_ntc = [text.casefold().startswith(("ntc", "no template")) for text in (*names.texts, "")]
    roles[is_other & ~np.take(is_ntc, names.codes)] = _NONE
    return roles


def _chosen(samples: Samples, by_row: Sequence[Amendment]) -> Iterator[tuple[Indices, Role, str]]:
    """The user's choices, each with its rows and the name that picked them out. The last wins."""
    for treatment in samples.choice.treated:
        rows = rows_called(samples, treatment.name, treatment.group)
        yield rows, ROLES[treatment.role], treatment.name
    for typed in by_row:
        if typed.role:
            yield np.array(typed.rows, np.intp), ROLES[typed.role], ""


def label_columns(samples: Samples) -> list[Column]:
    """The columns whose cells can pick out rows for a role, in the order of trying."""
    table, group = samples.table, samples.choice.group
    columns = [samples.name_column, well_column(table), samples.type_column]
    columns += [column_of(table, group) if group else None, samples.x[0].column]
    columns += [column for column in table.columns if column.kind == "text"]
    return list(dict.fromkeys(filter(None, columns)))


def rows_called(samples: Samples, name: str, group: str | None = None) -> Indices:
    """The rows with this name or, failing that, this well, type, group or x."""
    wanted, number = name.strip().casefold(), parse_number(name.strip(), ".")
    for column in label_columns(samples):
        found = column.values == (np.nan if number is None else number)
        if column.codes is not None:
            same = [text.strip().casefold() == wanted for text in column.texts]
            found |= np.array([*same, False]).take(column.codes)
        if len(rows := np.flatnonzero(found)):
            own = samples.groups.get(group, rows[:0]) if group and samples.choice.group else None
            return rows if own is None else np.intersect1d(rows, own)
    return np.empty(0, np.intp)
