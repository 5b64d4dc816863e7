"""What a file must share with the one that a method was made on, beyond its columns' names."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

import numpy as np
from msgspec import structs

from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.spec import Record
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.settings import ColumnChoice
from curvefit_app.project.several_files.grouping import is_made_for_files
from curvefit_app.project.unit_columns import subject_of_units, unit_columns
from curvefit_app.tables.groups import groups_of
from curvefit_app.tables.guess.candidates import Candidate
from curvefit_app.tables.guess.headings import name_and_unit
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.table import Column, Table
from curvefit_app.tables.values.dilution import NOTHING

_TIME = "dates or times"  # the reader converts these, so their written unit does not matter
_FOR = " for "  # as in “Units for Caffeine”, where each group has its own unit
_UNIT_IN_NAME = re.compile(r".*[(\[]([^()\[\]]+)[)\]]")
_UNNAMED = re.compile(r"Column (\d+)")
_REPEATED = re.compile(r"(.+) \(\d+\)")
_CASE_MATTERS = re.compile(r"[mμnp]?[mM]|[mM](V|W|J|Ω|Pa|Hz|eV)")  # nM and nm; mV and MV


class Shape(Record, frozen=True):
    """Whatever is left out is not checked, as in a method that was written by hand."""

    units: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)
    layout: tuple[str, ...] = ()  # every column, if one that is used is known only by its place
    table_lines: tuple[int, int] | None = None  # as in `Source`, if a line was chosen by hand


def shape_of(
    analysis: Analysis, names: Mapping[str, str], choice: ColumnChoice | None = None
) -> Shape:
    """`names` gives the table's own name for each column that a method uses, as in its `choice`."""
    computed = {each.name for each in analysis.dataset.computed}
    own_columns = (column for column in analysis.table.columns if not is_made_for_files(column.id))
    read = {column.name: column for column in own_columns if column.name not in computed}
    units = {name: _unit_of(read[own]) for name, own in names.items() if own in read}
    by_place = any(is_known_by_place(names[name], read) for name in units)
    layout = tuple(column.id for column in read.values()) if by_place else ()
    options = analysis.source.options
    lines = analysis.source.table_lines if options.first_line or options.last_line else None
    used = {name: read[own] for name, own in names.items() if own in read}
    x = used.get(choice.x[0]) if choice and choice.x else None
    group = used.get(choice.group) if choice and choice.group else None
    return Shape(units | _units_beside(analysis.table, names.values(), x, group), layout, lines)


def _units_beside(
    table: Table, used: Collection[str], x: Column | None, group: Column | None
) -> dict[str, str]:
    """The unit in each column of units that may describe a column in use, by its name."""
    beside = unit_columns(table)
    own = [beside.get(column.id) for column in table.columns if column.name in used]
    found = {}
    for column in table.columns:
        if column in own or subject_of_units(column) == "":
            if unit := _one_unit(column.texts):
                found[column.name] = unit
            elif x:
                found |= _units_of_curves(column, x, group)
    return found


def _units_of_curves(units: Column, x: Column, group: Column | None) -> dict[str, str]:
    """Where a column holds several units, each curve has that of its rows with an x."""
    if units.codes is None:
        return {}
    codes = np.where(np.abs(x.values) > 0, units.codes, -1)
    curves = {} if group else {units.name: codes}
    if group:
        with suppress(CurvefitError):  # too many groups, which the fit will say
            groups = groups_of(group)[0].items()
            curves = {f"{units.name}{_FOR}{name}": codes[rows] for name, rows in groups}
    return {
        name: unit
        for name, own in curves.items()
        if (unit := _one_unit(units.texts[code] for code in np.unique(own[own >= 0])))
    }


def _one_unit(texts: Iterable[str]) -> str:
    """Empty if they name none, or several."""
    units = {_spelling(t): t.strip() for t in texts if not NOTHING.fullmatch(t.strip())}
    return units.popitem()[1] if len(units) == 1 else ""


def is_known_by_place(name: str, names: Collection[str]) -> bool:
    """Whether the reader made the name up, for a column that had none or shared another's."""
    repeated = _REPEATED.fullmatch(name)
    return bool(_UNNAMED.fullmatch(name) or (repeated and repeated[1] in names))


def unit_difference(one: Column, other: Column) -> tuple[str, str] | None:
    """Each one's unit in words, if they differ."""
    name = name_and_unit(one)[0]
    units = (_unit_of(column) or name_and_unit(column)[1] for column in (one, other))
    return difference(*(Shape({name: unit}) for unit in units))


def _unit_of(column: Column) -> str:
    if column.is_time:
        return _TIME
    in_name = _UNIT_IN_NAME.fullmatch(column.name)
    return column.unit or (in_name[1] if in_name else "")


def _spelling(unit: str) -> str:
    """One spelling for µg/L, ug/l and UG / L."""

    def word(found: re.Match[str]) -> str:
        text = re.sub(r"^[uU](?=\w)", "μ", found[0])
        return text if _CASE_MATTERS.fullmatch(text) else text.casefold()

    return "".join(re.sub(r"[^\W\d]+", word, unicodedata.normalize("NFKC", unit)).split())


def difference(one: Shape, other: Shape) -> tuple[str, str] | None:
    """The first way in which their columns differ, in words for each."""
    layouts = [[name.casefold() for name in shape.layout] for shape in (one, other)]
    if all(layouts) and layouts[0] != layouts[1]:
        return _columns(one), _columns(other)
    for name in one.units | other.units:
        # The unit of a whole column is that of each group.
        unit, found = (
            s.units.get(name, s.units.get(name.partition(_FOR)[0])) for s in (one, other)
        )
        if unit is not None and found is not None and _spelling(unit) != _spelling(found):
            return _in_unit(name, unit), _in_unit(name, found)
    return None


def _columns(shape: Shape) -> str:
    count = len(shape.layout)
    return f"{'1 column' if count == 1 else f'{count:,} columns'} ({listing(shape.layout, 6)})"


def _in_unit(name: str, unit: str) -> str:
    return f"“{name}” in {unit}" if unit else f"“{name}” with no unit"


def refuse_added_counter(analysis: Analysis, found: Shape) -> None:
    """For a method that records no layout: a counter in front would shift all its columns."""
    places = [int(unnamed[1]) for name in found.units if (unnamed := _UNNAMED.fullmatch(name))]
    if 1 not in places or max(places) >= len(found.layout):
        return
    first, second = analysis.table.columns[0].values, Candidate(analysis.table.columns[1])
    counts = len(first) > 2 and first[0] in (0, 1) and (np.diff(first) == 1).all()
    # Before plain readings, 1, 2, 3 is itself the x.
    if counts and (second.is_round or second.repeats or _has_equal_steps(second.first)):
        raise CurvefitError(
            f"The method needs only {max(places)} columns, but this file has {_columns(found)}, "
            "and the first counts the rows. Choose the columns, and save the method again."
        )


def _has_equal_steps(values: Array) -> bool:
    return len(values) > 2 and np.allclose(
        np.diff(values), values[1] - values[0], rtol=1e-3, atol=0
    )


def lines_for(options: ReadOptions, made_on: Shape, here: tuple[int, int]) -> ReadOptions:
    """A method's options for a table that the reader finds on the lines `here`.

    A first or last line that was the table's own edge becomes this table's edge. One that the
    user moved off the edge cannot be carried to a table on other lines, and is refused.
    """
    if made_on.table_lines is None:
        return structs.replace(
            options, last_line=options.last_line and max(options.last_line, here[1])
        )
    ends = zip(("first", "last"), made_on.table_lines, here, strict=True)
    for end, was, now in ends:
        line = getattr(options, f"{end}_line")
        if line == was:
            options = structs.replace(options, **{f"{end}_line": now})
        elif line and was != now:
            raise CurvefitError(
                f"The method's {end} line, {line}, was chosen for a table on lines "
                f"{made_on.table_lines[0]}–{made_on.table_lines[1]}, but this file's is on lines "
                f"{here[0]}–{here[1]}."
            )
    return options
