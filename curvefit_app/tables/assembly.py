"""The chosen rows become a table, with an account of how they were read."""

from collections.abc import Sequence
from itertools import groupby, islice, takewhile, zip_longest

import numpy as np
from msgspec.structs import replace

from curvefit_app import limits
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.progress import checkpoint
from curvefit_app.tables.editing import moved
from curvefit_app.tables.layout.column_names import distinct_names, name_columns
from curvefit_app.tables.layout.commas import one_column_doubt, split_number_doubt
from curvefit_app.tables.layout.finding import FoundTable
from curvefit_app.tables.layout.other_records import other_records
from curvefit_app.tables.layout.scale_factors import with_factors
from curvefit_app.tables.layout.selection import Selection, select
from curvefit_app.tables.layout.sheet import SheetLayout
from curvefit_app.tables.reading import Doubt, Reading, ReadOptions
from curvefit_app.tables.sources.labels import mentions_a_summary
from curvefit_app.tables.sources.rows import SourceRow, count_lines
from curvefit_app.tables.table import Column, Table
from curvefit_app.tables.values.codes import declared_code
from curvefit_app.tables.values.columns import ColumnConverter
from curvefit_app.tables.values.decimals import MARK_NAMES
from curvefit_app.tables.values.numbers import shown
from curvefit_app.tables.values.patterns import value_columns
from curvefit_app.tables.values.pieces import Piece, empty_piece, pieces_of
from curvefit_app.tables.values.raw_column import LineNumbers, RawColumn
from curvefit_app.tables.values.sampling import at_sampling_rate, in_pairs, with_sample_times

_DELIMITER_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}
_ROWS_IN_A_PIECE = 10_000
_SETTINGS = 400  # lines above the table, in which it may declare a code


def assemble(sheet: SheetLayout, options: ReadOptions, source: str) -> Reading:
    """Read the chosen table, using up the sheet's bulk. `source` begins the summary."""
    chosen = select(sheet, options)
    delimiter = sheet.dialect.delimiter if sheet.dialect else None
    word = "line" if delimiter or sheet.unpacked else "row"
    tables = tuple(describe_table(candidate, sheet.rows, word) for candidate in sheet.candidates)
    check_rows(count_lines(chosen.body))
    check_columns(max(len(p.replace("_", "")) for p in {row.pattern for row in chosen.body}))
    raws, lines = _raw_columns(chosen.body)
    pattern = "".join(map(_usual_letter, raws)).rstrip("_")
    described = name_columns(chosen.header, chosen.body, pattern, delimiter == " ")
    kept = _kept_columns(raws, pattern, [name for name, _, _ in described])
    check_columns(len(kept))
    names, units, groups = zip(*(described[at] for at in kept), strict=True)
    length = raws[0].length
    raws = [raws[at] if at < len(raws) else RawColumn("", [empty_piece(length)]) for at in kept]
    for raw, name in zip(raws, distinct_names(names, groups), strict=True):
        raw.name = name
    above = sheet.rows[max(0, chosen.start - _SETTINGS) : chosen.start]
    missing = declared_code("\n".join(row.as_text[:200] for row in above))
    converter = ColumnConverter(delimiter, options, LineNumbers(lines, word), missing)
    columns = _with_settings_applied(converter.columns(raws, units), sheet, chosen, converter)
    table, markers = _without_other_records(columns, converter.lines)
    if all(column.kind == "text" for column in table.columns):
        raise CurvefitError("No table of numbers was found: every column holds text.")
    comma_doubt = _comma_doubt(sheet, chosen, table, options)
    doubts = (comma_doubt,) if comma_doubt else tuple(converter.doubts)
    header_top = chosen.start - chosen.header.height
    used = replace(
        settled_options(options, converter, doubts),
        delimiter=None if comma_doubt else delimiter,
        table=chosen.number,
        header_rows=sum(bool(row.pattern) for row in sheet.rows[header_top : chosen.start]),
        first_line=chosen.body[0].line,
        last_line=chosen.body[-1].last_line,
    )
    how = [source]
    if chosen.turned:
        used = replace(used, header_rows=None, first_line=None, last_line=None)
        how.append(f"each {word} turned into a column")
    how += how_written(sheet, table, converter)
    if joined := [str(row.line) for row in chosen.body if "\n" in row.text]:
        how.append(f"a quoted cell runs on past the end of line {listing(joined, 3)}")
    summary = f"{_extent(table, sheet, chosen, word)}; {', '.join(how)}"
    summary += "." if sheet.unpacked else _skipped(sheet, chosen, word, markers)
    found = sheet.candidates[chosen.number - 1]
    table_lines = sheet.rows[found.start].line, sheet.rows[found.stop - 1].last_line
    return Reading(table, used, summary, doubts, tables=tables, table_lines=table_lines)


def settled_options(
    options: ReadOptions, converter: ColumnConverter, doubts: Sequence[Doubt]
) -> ReadOptions:
    """The options with the decimal mark and the order of dates that the cells have shown."""
    # A guess that is in doubt stays open, or reading again with it would settle it unasked.
    marks = converter.marks or {"."}
    return replace(
        options,
        decimal=options.decimal or (min(marks) if len(marks) == 1 and not doubts else None),
        date_order=options.date_order
        or (min(converter.orders) if len(converter.orders) == 1 and not doubts else None),
    )


def how_written(sheet: SheetLayout, table: Table, converter: ColumnConverter) -> list[str]:
    """Phrases for the summary, about separators, decimal marks and times."""
    how, delimiter = [], converter.delimiter
    if delimiter and len(table.columns) > 1:
        how.append(f"separated by {_DELIMITER_NAMES.get(delimiter, f'“{delimiter}”')}")
    if sheet.dialect and sheet.dialect.signs_apart:
        how.append("each lone + or − joined to the number after it")
    if converter.marks:
        how.append("decimal " + " and ".join(MARK_NAMES[mark] for mark in sorted(converter.marks)))
    how += dict.fromkeys(converter.notes)
    return how


def check_rows(count: int) -> None:
    if count > limits.ROWS:
        raise CurvefitError(f"The table has more rows than the limit of {limits.ROWS:,}.")


def check_columns(count: int) -> None:
    if count > limits.COLUMNS:
        raise CurvefitError(f"The table has more columns than the limit of {limits.COLUMNS:,}.")


def _with_settings_applied(
    columns: list[Column], sheet: SheetLayout, chosen: Selection, converter: ColumnConverter
) -> list[Column]:
    """The columns, with an x or a scale that the file gives among its settings."""
    units = chosen.header.units
    preamble = "\n".join(row.text[:200] for row in sheet.rows[: min(chosen.start, 50)])
    if units and (rebuilt := with_sample_times(columns, converter.lines.runs, units.line + 1)):
        converter.notes.append("column “Time” made from Start and Increment")
    elif rebuilt := at_sampling_rate(columns, preamble):
        converter.notes.append("column “Time” made from the sampling rate")
    elif rebuilt := in_pairs(columns):
        converter.notes.append("x and y on alternate lines")
    if sheet.unpacked:  # JCAMP-DX is scaled as it is unpacked
        return columns
    above = sheet.rows[: chosen.start]
    columns, notes = with_factors(rebuilt or columns, above, sheet.mark, x_is_made=bool(rebuilt))
    converter.notes += notes
    return columns


def _without_other_records(columns: list[Column], lines: LineNumbers) -> tuple[Table, list[str]]:
    """The table less its markers and results, and where they were."""
    if records := other_records(columns):
        rows = [row for row, _ in records]
        columns = [moved(column, lambda cells, _: np.delete(cells, rows)) for column in columns]
    return Table(tuple(columns)), [lines.cite(record) for record in records]


def _raw_columns(body: Sequence[SourceRow]) -> tuple[list[RawColumn], list[Sequence[int]]]:
    """Each column's cells, and the lines that they came from."""
    width = max(len(row.run.pieces if row.run else row.pattern) for row in body)
    columns: list[list[Piece]] = [[] for _ in range(width)]
    lines: list[Sequence[int]] = []
    for run, group in groupby(body, lambda row: row.run):
        if run:
            lines.append(run.lines)
            for pieces, piece in zip_longest(columns, run.pieces):
                pieces.append(piece or empty_piece(len(run.lines)))
            run.pieces.clear()  # so that each piece is freed once it is converted
            continue
        while rows := list(islice(group, _ROWS_IN_A_PIECE)):
            checkpoint()
            lines.append([row.line for row in rows])
            cells = zip_longest(*(row.cells[: len(row.pattern)] for row in rows), fillvalue="")
            for pieces, texts in zip_longest(columns, cells):
                pieces += pieces_of(texts) if texts else [empty_piece(len(rows))]
    return [RawColumn("", pieces) for pieces in columns], lines


def _filled(raw: RawColumn) -> int:
    return raw.letters.total() - raw.letters["_"]


def _usual_letter(raw: RawColumn) -> str:
    return max("ndutm", key=raw.letters.__getitem__) if _filled(raw) else "_"


def _kept_columns(raws: Sequence[RawColumn], pattern: str, names: Sequence[str]) -> list[int]:
    """All but the columns with no name and no cells, and the notes that stand off to one side."""
    kept: list[int] = []
    present = [bool(name) or pattern[at : at + 1] not in ("", "_") for at, name in enumerate(names)]
    groups = [list(g) for there, g in groupby(range(len(names)), present.__getitem__) if there]
    if not any(names):
        # With no header to say otherwise, settings may stand right against the first rows.
        short = list(takewhile(lambda at: 4 * _filled(raws[at]) < raws[at].length, groups[0]))
        if 1 < len(short) < len(groups[0]):
            groups[:1] = [short, groups[0][len(short) :]]
    if len(groups) > 1 and _lists_settings(raws, pattern, groups[0]):
        groups = groups[1:]
    for group in groups:
        own = [raws[at] for at in group if at < len(raws)]
        full = any(2 * (_filled(s) - s.letters["t"]) >= s.length for s in own)
        labelled = any(s.letters["t"] for s in own)
        is_note = labelled and not full and not all(names[at] for at in group)
        labels_rows = not kept and any(2 * _filled(s) > s.length for s in own)
        if labels_rows or not is_note:
            kept += group
    return kept or [at for group in groups for at in group]


def _lists_settings(raws: Sequence[RawColumn], pattern: str, group: Sequence[int]) -> bool:
    """A short list of names and values to the left of a table, whose first line is no header."""
    if len(group) != 2 or len(value_columns(pattern[group[1] + 1 :])) < 2:
        return False
    short = all(4 * _filled(raws[at]) <= 3 * raws[at].length for at in group)
    return short and pattern[group[0]] == "t"


def _comma_doubt(
    sheet: SheetLayout, chosen: Selection, table: Table, options: ReadOptions
) -> Doubt | None:
    if options.delimiter or not sheet.dialect or sheet.dialect.delimiter != ",":
        return None
    if sheet.commas_in_doubt:
        return one_column_doubt(chosen.body[0], table.names, options)
    names = chosen.header.names
    return split_number_doubt(names, chosen.body, table.names, options) if names else None


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _range(first: int, last: int, word: str) -> str:
    return f"{word} {first}" if first == last else f"{word}s {first}–{last}"


def describe_table(candidate: FoundTable, rows: Sequence[SourceRow], word: str) -> str:
    place = _range(rows[candidate.start].line, rows[candidate.stop - 1].last_line, word)
    names = (
        [shown(cell) for cell in candidate.header.names.cells if cell]
        if candidate.header.names
        else []
    )
    heading = f": {listing(names, 4)}" if names else ""
    title = f"{candidate.title}: " if candidate.title else ""
    return f"{title}{_counted(candidate.size, 'row')} on {place}{heading}"


def _extent(table: Table, sheet: SheetLayout, chosen: Selection, word: str) -> str:
    size = f"{_counted(table.row_count, 'row')} and {_counted(len(table.columns), 'column')}"
    place = _range(chosen.body[0].line, chosen.body[-1].last_line, word)
    which = (
        f" (table {chosen.number} of {len(sheet.candidates)})" if len(sheet.candidates) > 1 else ""
    )
    return f"{size} from {place}{which}{'' if chosen.header.names else ', no header'}"


def _skipped(sheet: SheetLayout, chosen: Selection, word: str, markers: list[str]) -> str:
    above = sheet.rows[: max(0, chosen.start - chosen.header.height)]
    below = [row for row in sheet.rows[chosen.stop :] if row not in chosen.passed_over[-1:]]
    parts = [
        f"{_counted(count, word)} {where}"
        for rows, where in ((above, "above"), (below, "below"))
        if (count := sum(row.count for row in rows if row.pattern))
    ]
    for row in chosen.passed_over:
        label = next(filter(mentions_a_summary, row.cells), "") or next(filter(None, row.cells))
        text = " ".join(shown(label).split())
        parts.append(f"{word} {row.line} ({text[:24]})")
    parts += markers
    return f"; skipped {listing(parts, 5)}." if parts else "."
