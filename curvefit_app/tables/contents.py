"""The tables that a file offers, each with the options that read it."""

from dataclasses import dataclass

from msgspec.structs import replace

from curvefit_app.tables.reading import Reading, ReadOptions


@dataclass(frozen=True)
class Contents:
    choices: tuple[tuple[ReadOptions, str], ...] = ()  # each with its title
    shown: ReadOptions | None = None


def contents_of(reading: Reading, options: ReadOptions) -> Contents:
    """Only the sheet that was read is listed table by table, and any other by its main one."""
    whole = replace(options, table=None, header_rows=None, first_line=None, last_line=None)
    choices, shown, titles = [], None, reading.sheet_titles()
    for sheet in reading.sheets or (None,):
        is_open = sheet in (None, reading.used.sheet)
        if is_open and len(reading.tables) > 1:
            prefix = f"{sheet} – " if len(reading.sheets) > 1 else ""
            for number, title in enumerate(reading.tables, 1):
                choices.append((replace(whole, sheet=sheet, table=number), prefix + title))
            shown = replace(whole, sheet=sheet, table=reading.used.table)
        else:
            title = " – ".join(filter(None, (sheet, titles.get(sheet or ""))))
            choices.append((replace(whole, sheet=sheet), title))
            shown = choices[-1][0] if is_open else shown
    return Contents(tuple(choices), shown)
