"""The chosen rows become a table, with an account of how they were read."""

from collections.abc import Sequence
from itertools import groupby, takewhile, zip_longest

from msgspec.structs import replace

from curvefit_app.errors import CurvefitError, listing
from curvefit_app.progress import checkpoint
from curvefit_app.tables.layout.column_names import distinct, name_columns
from curvefit_app.tables.layout.finding import Block
from curvefit_app.tables.layout.selection import Selection, select
from curvefit_app.tables.reading import Doubt, Reading, ReadOptions
from curvefit_app.tables.sources.commas import one_column_doubt, split_number_doubt
from curvefit_app.tables.sources.rows import SEPARATOR, Parsed, Piece, Row, value_columns
from curvefit_app.tables.sources.text import Sheet, check_columns, check_rows
from curvefit_app.tables.table import Table
from curvefit_app.tables.values.columns import Typist
from curvefit_app.tables.values.decimals import MARK_NAMES
from curvefit_app.tables.values.numbers import shown
from curvefit_app.tables.values.survey import Lines, Survey

_DELIMITER_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}
_ROWS_IN_A_PIECE = 10_000


def assemble(sheet: Sheet, options: ReadOptions, source: str) -> Reading:
    """Read the chosen table, using up the sheet's bulk. `source` begins the summary."""
    chosen = select(sheet, options)
    delimiter = sheet.dialect.delimiter if sheet.dialect else None
    word = "line" if delimiter else "row"
    tables = tuple(_describe(block, sheet.rows, word) for block in sheet.blocks)
    check_rows(sum(row.count for row in chosen.body))
    check_columns(max(len(p.replace("_", "")) for p in {row.pattern for row in chosen.body}))
    surveys, lines = _surveys(chosen.body, sheet)
    pattern = "".join(map(_usual_letter, surveys)).rstrip("_")
    described = name_columns(chosen.header, chosen.body, pattern, delimiter == " ")
    kept = _kept_columns(surveys, pattern, [name for name, _, _ in described])
    check_columns(len(kept))
    names, units, groups = zip(*(described[at] for at in kept), strict=True)
    length = surveys[0].length
    surveys = [surveys[at] if at < len(surveys) else _empty(length) for at in kept]
    for survey, name in zip(surveys, distinct(names, groups), strict=True):
        survey.name = name
    typist = Typist(delimiter, options, Lines(lines, word))
    table = Table(tuple(typist.columns(surveys, units)))
    if all(column.kind == "text" for column in table.columns):
        raise CurvefitError("No table of numbers was found: every column holds text.")
    comma_doubt = _comma_doubt(sheet, chosen, table, options)
    doubts = (comma_doubt,) if comma_doubt else tuple(typist.doubts)
    # A guess that is in doubt stays open, or reading again with `used` would settle it unasked.
    marks = typist.marks or {"."}
    header_top = chosen.start - chosen.header.height
    used = replace(
        options,
        delimiter=None if comma_doubt else delimiter,
        decimal=options.decimal or (min(marks) if len(marks) == 1 and not doubts else None),
        date_order=options.date_order
        or (min(typist.orders) if len(typist.orders) == 1 and not doubts else None),
        table=chosen.number,
        header_rows=sum(bool(row.pattern) for row in sheet.rows[header_top : chosen.start]),
        first_line=chosen.body[0].line,
        last_line=chosen.body[-1].last_line,
    )
    how = [source]
    if chosen.turned:
        used = replace(used, header_rows=None, first_line=None, last_line=None)
        how.append(f"each {word} turned into a column")
    if delimiter and len(table.columns) > 1:
        how.append(f"separated by {_DELIMITER_NAMES.get(delimiter, f'“{delimiter}”')}")
    if sheet.dialect and sheet.dialect.signs_apart:
        how.append("each lone + or − joined to the number after it")
    if typist.marks:
        how.append("decimal " + " and ".join(MARK_NAMES[mark] for mark in sorted(typist.marks)))
    how += dict.fromkeys(typist.notes)
    summary = f"{_extent(table, sheet, chosen, word)}; {', '.join(how)}"
    return Reading(table, used, summary + _skipped(sheet, chosen, word), doubts, tables=tables)


def _surveys(body: Sequence[Row], sheet: Sheet) -> tuple[list[Survey], list[Sequence[int]]]:
    """Each column's cells, and the lines that they came from."""
    runs: list[Sequence[Piece]] = []
    lines: list[Sequence[int]] = []
    for in_bulk, group in groupby(body, lambda row: row.bulk is not None):
        rows = list(group)
        for start in range(0, len(rows), 1 if in_bulk else _ROWS_IN_A_PIECE):
            checkpoint()
            if bulk := rows[start].bulk:
                # Moved, not copied, so that each piece is freed once it is converted.
                runs.append(bulk.pieces.copy())
                bulk.pieces.clear()
                lines.append(bulk.lines)
            else:
                some = rows[start : start + _ROWS_IN_A_PIECE]
                cells = zip_longest(*(row.cells[: len(row.pattern)] for row in some), fillvalue="")
                runs.append(list(map(SEPARATOR.join, cells)))
                lines.append([row.line for row in some])
    surveys = []
    for column in range(max(map(len, runs))):
        pieces = [
            run[column] if column < len(run) else Parsed.empty(len(own))
            for run, own in zip(runs, lines, strict=True)
        ]
        surveys.append(Survey("", pieces, sheet.mark))
    return surveys, lines


def _empty(length: int) -> Survey:
    return Survey("", [Parsed.empty(length)])


def _filled(survey: Survey) -> int:
    return survey.letters.total() - survey.letters["_"]


def _usual_letter(survey: Survey) -> str:
    return max("ndutm", key=survey.letters.__getitem__) if _filled(survey) else "_"


def _kept_columns(surveys: Sequence[Survey], pattern: str, names: Sequence[str]) -> list[int]:
    """All but the columns with no name and no cells, and the notes that stand off to one side."""
    kept: list[int] = []
    present = [bool(name) or pattern[at : at + 1] not in ("", "_") for at, name in enumerate(names)]
    groups = [list(g) for there, g in groupby(range(len(names)), present.__getitem__) if there]
    if not any(names):
        # With no header to say otherwise, settings may stand right against the first rows.
        short = list(takewhile(lambda at: 4 * _filled(surveys[at]) < surveys[at].length, groups[0]))
        if 1 < len(short) < len(groups[0]):
            groups[:1] = [short, groups[0][len(short) :]]
    if len(groups) > 1 and _lists_settings(surveys, pattern, groups[0]):
        groups = groups[1:]
    for group in groups:
        own = [surveys[at] for at in group if at < len(surveys)]
        full = any(2 * (_filled(s) - s.letters["t"]) >= s.length for s in own)
        labelled = any(s.letters["t"] for s in own)
        is_note = labelled and not full and not all(names[at] for at in group)
        labels_rows = not kept and any(2 * _filled(s) > s.length for s in own)
        if labels_rows or not is_note:
            kept += group
    return kept or [at for group in groups for at in group]


def _lists_settings(surveys: Sequence[Survey], pattern: str, group: Sequence[int]) -> bool:
    """A short list of names and values to the left of a table, whose first line is no header."""
    if len(group) != 2 or len(value_columns(pattern[group[1] + 1 :])) < 2:
        return False
    short = all(4 * _filled(surveys[at]) <= 3 * surveys[at].length for at in group)
    return short and pattern[group[0]] == "t"


def _comma_doubt(
    sheet: Sheet, chosen: Selection, table: Table, options: ReadOptions
) -> Doubt | None:
    if options.delimiter or not sheet.dialect or sheet.dialect.delimiter != ",":
        return None
    if sheet.commas_in_doubt:
        return one_column_doubt(chosen.body[0], table.names, options)
    names = chosen.header.names
    return split_number_doubt(names, chosen.body, table.names, options) if names else None


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _range(first: int, last: int, word: str) -> str:
    return f"{word} {first}" if first == last else f"{word}s {first}–{last}"


def _describe(block: Block, rows: Sequence[Row], word: str) -> str:
    place = _range(rows[block.start].line, rows[block.stop - 1].last_line, word)
    names = [shown(cell) for cell in block.header.names.cells if cell] if block.header.names else []
    heading = f": {listing(names, 4)}" if names else ""
    return f"{_counted(block.size, 'row')} on {place}{heading}"


def _extent(table: Table, sheet: Sheet, chosen: Selection, word: str) -> str:
    size = f"{_counted(table.row_count, 'row')} and {_counted(len(table.columns), 'column')}"
    place = _range(chosen.body[0].line, chosen.body[-1].last_line, word)
    which = f" (table {chosen.number} of {len(sheet.blocks)})" * (len(sheet.blocks) > 1)
    return f"{size} from {place}{which}{'' if chosen.header.names else ', no header'}"


def _skipped(sheet: Sheet, chosen: Selection, word: str) -> str:
    above = sheet.rows[: max(0, chosen.start - chosen.header.height)]
    below = [row for row in sheet.rows[chosen.stop :] if row not in chosen.passed_over[-1:]]
    parts = [
        f"{_counted(count, word)} {where}"
        for rows, where in ((above, "above"), (below, "below"))
        if (count := sum(row.count for row in rows if row.pattern))
    ]
    for row in chosen.passed_over:
        text = " ".join(shown(next(filter(None, row.cells))).split())
        parts.append(f"{word} {row.line} ({text[:24]})")
    return f"; skipped {listing(parts, 5)}." if parts else "."
