"""What is written around a grid: its title, the plate that it is of, and when it was read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from curvefit_app.tables.plates.grid import Grid
from curvefit_app.tables.sources.rows import SourceRow
from curvefit_app.tables.table import format_value
from curvefit_app.tables.values.numbers import number_in, shown

_NEAR = 4  # lines above a grid that may describe it
_LONGEST_TITLE = 60
_PLATE = re.compile(
    r"plate(?:[ _]?(?:number|name|id|no\.?|#))?\s*[:\t][\s:]*([^\t]+).*|(plate ?\d+)", re.IGNORECASE
)
_SETTING = re.compile(r"(?:date|time|temp\w*|barcode|user|id\d)\b.*:.*|.*\d:\d\d.*", re.IGNORECASE)
_LABEL = re.compile(r"(?:label|(?:measurement )?wavelength)\s*[:\t][\s:]*([^\t]+).*", re.IGNORECASE)
_WAVELENGTHS = re.compile(r"\d{3}(?: \d{3})*")
_TIME_OF_DAY = re.compile(r"date|start|end\b|\b[ap]m\b|\d[-/.]\d+[-/.]\d", re.IGNORECASE)
_TIME_LINE = re.compile(
    r"((?:time|zeit|temps|tiempo) ?[\[(]\w+[\])])[\s:=]+([\d.,]+)", re.IGNORECASE
)
_CLOCK = re.compile(r"\d+:\d\d(?::\d\d)?(?!\d)")  # not the 1:340 of a read at 340 nm
_SPAN = re.compile(r"(?<![\w.,])(\d+(?:[.,]\d+)?) ?(d|h|min|s)(?:ays?|(?:ou)?rs?|utes?|ec\w*)?\b")
_SECONDS = {"d": 86400, "h": 3600, "min": 60, "s": 1}
_COUNT = re.compile(r"\b(?:cycle|read|time|t)(?![a-z])[\s#:=]*\d*", re.IGNORECASE)


@dataclass(frozen=True)
class Caption:
    title: str
    plate: str = ""  # the name of a plate that begins above this grid
    moment: tuple[tuple[str, str], ...] = ()  # headed cells that may say when it was read
    series: str = ""  # the title less that time


def captions_of(rows: Sequence[SourceRow], grids: Sequence[Grid], spaced: bool) -> list[Caption]:
    captions: list[Caption] = []
    floor = 0
    for start, group in groupby(grids, lambda grid: grid.start):
        beside = list(group)
        above = [row for row in rows[floor:start] if row.pattern and not row.is_rule]
        floor = max(grid.stop for grid in beside)
        lefts = sorted({grid.columns.start for grid in beside})
        names = [found for row in above if (found := _PLATE.fullmatch(_text(row, spaced)))]
        plate = (names[-1][1] or names[-1][2]) if names else ""
        plate = f"Plate {plate}" if plate.isdecimal() else plate
        labels = [found[1] for row in above if (found := _LABEL.fullmatch(_text(row, spaced)))]
        for grid in beside:
            place = lefts.index(grid.columns.start)
            # Grids side by side have their titles side by side.
            own = slice(grid.columns.start - 1 if place else 0, grid.columns.stop)
            lines = [
                _text(row, spaced, own if len(lefts) > 1 else slice(None)) for row in above[-_NEAR:]
            ]
            if grid.lettered:
                captions.append(_of_lettered(grid, lines, plate, labels[-1] if labels else ""))
            else:
                count = len(lefts) * len(grid.layers)
                title = _wavelength(above, place, count) or _title(lines)
                captions.append(Caption(title, plate, _moment_in_margin(grid), title))
    return captions


def _text(row: SourceRow, spaced: bool, columns: slice = slice(None)) -> str:
    """The line's cells, with a tab between them."""
    cells = [" ".join(shown(cell).split()) for cell in row.cells[columns] if cell]
    return (" " if spaced else "\t").join(cells)


def _of_lettered(grid: Grid, lines: Sequence[str], plate: str, label: str) -> Caption:
    corner = grid.corner if re.search(r"\w", grid.corner) else ""
    title = corner or _title(lines)
    plate = "" if title == plate else plate
    lines = [*lines, corner]
    for at in reversed(range(len(lines))):
        if moment := _moment(lines[at]):
            # A line further up may be the file's title, which only the first grid has above it.
            series = _title([_without_time(line) for line in lines[at:]])
            return Caption(title, plate, moment, series)
    return Caption(title or label, plate)


def _title(lines: Sequence[str]) -> str:
    """The nearest line that is one short phrase, and not a setting."""
    for line in reversed(lines):
        if found := _LABEL.fullmatch(line):
            return found[1]
        title = line.strip("=-*#_~: ")
        plain = "\t" not in title and not _SETTING.fullmatch(title)
        if plain and 0 < len(title) <= _LONGEST_TITLE:
            return title
    return ""


def _wavelength(above: Sequence[SourceRow], place: int, count: int) -> str:
    """SoftMax Pro lists the wavelengths of its grids in the 16th or 17th cell of a line above."""
    for cell in above[-1].cells[15:17] if above else ():
        if _WAVELENGTHS.fullmatch(text := shown(cell)) and len(text.split()) == count:
            return text.split()[place]
    return ""


def _moment_in_margin(grid: Grid) -> tuple[tuple[str, str], ...]:
    return tuple(
        (heading or ("Time" if ":" in cell else "Wavelength"), cell)
        for heading, cell in grid.margin
        if cell
    )


def _moment(line: str) -> tuple[tuple[str, str], ...]:
    """The time since the start that a line gives, as in `Cycle 3 (0 h 10 min)`."""
    if _TIME_OF_DAY.search(line):
        return ()
    if found := _TIME_LINE.fullmatch(line):
        return ((found[1], found[2]),)
    if found := _CLOCK.search(line):
        return (("Time", found[0]),)
    if spans := _SPAN.findall(line):
        seconds = sum(number_in(number) * _SECONDS[unit] for number, unit in spans)
        return (("Time", format_value(seconds, "duration")),)
    return ()


def _without_time(line: str) -> str:
    line = _TIME_LINE.sub("", line)
    rest = _COUNT.sub("", _SPAN.sub("", _CLOCK.sub("", line)))
    return re.sub(r"[(\[]\s*[)\]]", "", rest).strip(" \t-,:=")
