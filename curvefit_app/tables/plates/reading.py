"""Plates take their places among a sheet's tables, and the chosen one is read."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from curvefit_app.errors import CurvefitError, listing
from curvefit_app.tables.assembly import assemble, describe_table, how_written, settled_options
from curvefit_app.tables.layout.commas import split_wells_doubt
from curvefit_app.tables.layout.finding import FoundTable, best_candidate, find_candidates
from curvefit_app.tables.layout.sheet import SheetLayout
from curvefit_app.tables.plates.axes import CONCENTRATION, plate_axes
from curvefit_app.tables.plates.conversion import convert
from curvefit_app.tables.plates.grids import find_grids, may_hold_grids
from curvefit_app.tables.plates.groups import with_groups
from curvefit_app.tables.plates.joining import WellTable, is_masked, join_grids
from curvefit_app.tables.plates.layout_sheets import with_layouts
from curvefit_app.tables.plates.wells import WELL, well_named
from curvefit_app.tables.reading import Choice, Reading, ReadOptions
from curvefit_app.tables.sources.rows import SourceRow, count_lines, expanded, make_row
from curvefit_app.tables.values.numbers import shape_of, spelling

_MOST_LINES = 200_000  # 6,000 reads of 1,536 wells; a longer file is no plate reader's

Entry = WellTable | FoundTable


def assemble_with_plates(
    sheet: SheetLayout, options: ReadOptions, source: str, layouts: Mapping[str, SheetLayout]
) -> Reading:
    """Like `assemble`, but a grid of wells is read as a plate, with the sheets of `layouts`."""
    plates = [] if options.no_plate else _plates(sheet)
    if not plates:
        return assemble(sheet, options, source)
    maps = {name: _readable_plates(layout) for name, layout in layouts.items()}
    entries: list[Entry] = [with_layouts(plate, maps) for plate in plates if _holds_numbers(plate)]
    if not entries:
        return assemble(_beside_maps(sheet, plates), options, source)
    entries += [table for table in sheet.candidates if _is_apart(table, sheet, plates)]
    entries.sort(key=lambda entry: _lines(entry, sheet.rows)[0])
    if options.table is not None and not 1 <= options.table <= len(entries):
        raise CurvefitError(f"There is no table {options.table}: the last is {len(entries)}.")
    chosen = entries[options.table - 1] if options.table else _likeliest(entries, sheet, options)
    by_lines = options.first_line or options.last_line or options.header_rows is not None
    if by_lines and (isinstance(chosen, WellTable) or not options.table):
        return assemble(sheet, structs.replace(options, no_plate=True, table=None), source)

    word = "line" if sheet.dialect else "row"
    tables = tuple(_describe(entry, sheet.rows, word) for entry in entries)
    if isinstance(chosen, WellTable):
        reading = _read(chosen, sheet, options, source)
    else:
        reading = _read_alone(chosen, sheet, options, source)
    number = next(number for number, entry in enumerate(entries, 1) if entry is chosen)
    which = f" (table {number} of {len(entries)})" if len(entries) > 1 else ""
    return replace(
        reading,
        used=structs.replace(reading.used, table=number),
        summary=reading.summary.replace(";", f"{which};", 1),
        tables=tables,
    )


def describe_sheet(sheet: SheetLayout) -> str:
    """Its first plate, or else its best table; "" if it has only settings."""
    if plates := _readable_plates(sheet):
        return _describe(plates[0], sheet.rows, "row") if plates[0].lines else ""
    tables = [table for table in sheet.candidates if not table.is_list_of_settings]
    return describe_table(best_candidate(tables), sheet.rows, "row") if tables else ""


def _read_alone(
    table: FoundTable, sheet: SheetLayout, options: ReadOptions, source: str
) -> Reading:
    """An ordinary table. The choices of its doubts keep the number that it has among the plates."""
    alone = replace(sheet, candidates=[table])
    reading = assemble(alone, structs.replace(options, table=None), source)

    def numbered(choice: Choice) -> Choice:
        return structs.replace(choice, options=structs.replace(choice.options, table=options.table))

    doubts = (structs.replace(d, choices=tuple(map(numbered, d.choices))) for d in reading.doubts)
    return replace(reading, doubts=tuple(doubts))


def _plates(sheet: SheetLayout) -> list[WellTable]:
    if count_lines(sheet.rows) > _MOST_LINES or not may_hold_grids(sheet.rows):
        return []
    rows = list(expanded(sheet.rows))
    spaced = bool(sheet.dialect and sheet.dialect.delimiter == " ")
    return with_groups(join_grids(rows, find_grids(rows, spaced), spaced), rows)


def _readable_plates(sheet: SheetLayout) -> list[WellTable]:
    """For a sheet that was not asked for, whose faults must not stop the reading of another."""
    try:
        return _plates(sheet)
    except CurvefitError:
        return []


def _beside_maps(sheet: SheetLayout, maps: Sequence[WellTable]) -> SheetLayout:
    """The tables outside grids of names, whose column numbers would pass for readings."""
    taken = {line for table in maps for span in table.spans for line in span}
    rest = [make_row(row.line, [""]) if row.line in taken else row for row in sheet.rows]
    if not (candidates := find_candidates(rest, sheet.mark)):
        raise CurvefitError("No readings were found: the plate's wells are empty or hold names.")
    return replace(sheet, candidates=candidates)


def _holds_numbers(table: WellTable) -> bool:
    return any(spelling(shape_of(cell)) for column in table.columns[1:] for cell in column.cells)


def _lines(entry: Entry, rows: Sequence[SourceRow]) -> range:
    if isinstance(entry, WellTable):
        return range(entry.spans[0].start, max(span.stop for span in entry.spans))
    return range(rows[entry.start].line, rows[entry.stop - 1].last_line + 1)


def _is_apart(table: FoundTable, sheet: SheetLayout, plates: Sequence[WellTable]) -> bool:
    """Whether it is a table of its own, and not some grids under another name."""
    own = _lines(table, sheet.rows)
    spans = {span for plate in plates for span in plate.spans}
    shared = sum(len(range(max(own.start, s.start), min(own.stop, s.stop))) for s in spans)
    return 3 * shared < table.size and not table.is_list_of_settings


def _likeliest(entries: Sequence[Entry], sheet: SheetLayout, options: ReadOptions) -> Entry:
    """The first of those that come nearest to what was measured.

    A kinetic read comes before the grids that were derived from it, and a plate with
    concentrations before a list of standards, which comes before a plate with none.
    """
    most_wells = max((len(e.lines) for e in entries if isinstance(e, WellTable)), default=0)

    def rank(entry: Entry) -> tuple[int, float]:
        if isinstance(entry, WellTable):
            if entry.is_series:
                return 6, 0
            if all(column.is_layout for column in entry.columns):
                return 1, 0
            reading = _read(entry, sheet, options, "")
            return (4 if reading.axes and reading.axes[0] != WELL else 2), 0
        names = entry.header.names.cells if entry.header.names else []
        if _is_series(entry, sheet.rows):
            return 5, entry.weight
        several = len(entry.profile.columns) > 1
        standards = any(CONCENTRATION.search(name) for name in names) and entry.size >= 4
        if several and (standards or entry.size > 4 * most_wells):
            return 3, math.inf if standards else entry.weight
        return int(several and entry.size >= 4), entry.weight

    return max(entries, key=rank)


def _is_series(table: FoundTable, rows: Sequence[SourceRow]) -> bool:
    """Whether wells head its columns, or begin its lines of many readings."""
    names = [cell for cell in table.header.names.cells if cell] if table.header.names else []
    if sum(well_named(name.partition(" ")[0]) is not None for name in names) > len(names) // 3:
        return table.size > 1
    return any(
        "n" * 10 in row.pattern and any(map(well_named, row.cells[:2]))
        for row in (rows[(table.start + table.stop) // 2], rows[table.stop - 1])
    )


def _place(entry: Entry, rows: Sequence[SourceRow], word: str) -> str:
    lines = _lines(entry, rows)
    return f"{word}s {lines[0]}–{lines[-1]}"


def _describe(entry: Entry, rows: Sequence[SourceRow], word: str) -> str:
    if isinstance(entry, FoundTable):
        return describe_table(entry, rows, word)
    title = f"{entry.title}: " if entry.title else ""
    size = f"{len(entry.lines):,} {'reads' if entry.is_series else 'wells'}"
    names = listing([column.name for column in entry.columns], 4)
    return f"{title}{size} on {_place(entry, rows, word)}: {names}"


def _read(found: WellTable, sheet: SheetLayout, options: ReadOptions, source: str) -> Reading:
    delimiter = sheet.dialect.delimiter if sheet.dialect else None
    table, converter = convert(found, delimiter, options)
    size = f"{table.row_count:,} {'rows' if found.is_series else 'wells'}"
    place = _place(found, sheet.rows, converter.lines.word)
    how = ", ".join([source, found.how, *how_written(sheet, table, converter)])
    summary = f"{size} and {len(table.columns):,} columns from {place}; {how}"
    if masked := _masked_wells(found):
        summary += f"; no reading for {listing(masked)}, masked in the file"
    if delimiter == "," and not options.delimiter:
        span = _lines(found, sheet.rows)
        lines = [row for row in sheet.rows if row.line in span]
        if doubt := split_wells_doubt(lines, table.names, options):
            converter.doubts, delimiter = [doubt], None
    layout = [column.is_layout for column in found.columns]
    return Reading(
        table,
        structs.replace(settled_options(options, converter, converter.doubts), delimiter=delimiter),
        summary + ".",
        tuple(converter.doubts),
        axes=None if found.is_series else plate_axes(table, layout),
        joined_sheets=found.sheets,
    )


def _masked_wells(found: WellTable) -> list[str]:
    masked = (
        column.name if found.is_series else found.columns[0].cells[row]
        for column in found.columns
        for row, cell in enumerate(column.cells)
        if is_masked(cell)
    )
    return list(dict.fromkeys(masked))
