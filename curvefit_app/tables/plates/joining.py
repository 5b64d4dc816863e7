"""Grids are joined into tables: one row a well or, where there is a grid for each time, a time."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from curvefit_app.tables.plates.captions import Caption, captions_of
from curvefit_app.tables.plates.grid import Grid, Layer
from curvefit_app.tables.plates.wells import WELL, Well
from curvefit_app.tables.sources.rows import SourceRow
from curvefit_app.tables.values.cells import parse_number
from curvefit_app.tables.values.numbers import shape_of
from curvefit_app.tables.values.patterns import pattern_letter

UNTITLED = "Reading"
_UNUSED = re.compile(r"[-.xX]|-+")  # stands in a well that holds nothing
_RATIO = re.compile(r"1:(\d+(?:[.,]\d+)?)")
_AMOUNT = re.compile(r"([\d.,]+) ?([^\W\d]+/[^\W\d]+|[pnuµμm]?M)")
_MASKED = re.compile(r"\*.+\*")

Captioned = tuple[Grid, Caption]
Titled = tuple[str, Layer, bool]  # a name, its layer, and whether that is layout and not readings


@dataclass(frozen=True)
class CellColumn:
    """A column whose cells are still text."""

    name: str
    cells: list[str]
    is_layout: bool = False  # it comes from a grid that names the wells' contents


@dataclass(frozen=True)
class WellTable:
    """A table that was rebuilt from wells. A series has a column for each, a plate a row."""

    title: str
    columns: list[CellColumn]
    lines: Sequence[int]  # the file's line for each row
    spans: list[range]  # of the file's lines that it was made from
    how: str
    is_series: bool = False
    sheets: tuple[str, ...] = ()  # the others, from which its layout came


def join_grids(rows: Sequence[SourceRow], grids: Sequence[Grid], spaced: bool) -> list[WellTable]:
    tables = []
    for name, members in _by_plate(grids, captions_of(rows, grids, spaced)):
        timed: dict[tuple[str, int, int], list[Captioned]] = defaultdict(list)
        for grid, caption in members:
            for depth in range(len(grid.layers)) if caption.moment else ():
                timed[caption.series, grid.columns.start, depth].append((grid, caption))
        in_series: set[int] = set()
        for (title, _, depth), all_reads in timed.items():
            for reads in filter(_is_series, _until_time_restarts(all_reads)):
                title = reads[0][0].layers[depth].label or title
                tables.append(_series(f"{name} {title}".strip(), reads, depth))
                in_series |= {id(grid) for grid, _ in reads}
        rest = [(grid, caption) for grid, caption in members if id(grid) not in in_series]
        parts = [rest] if name and rest else _until_titles_repeat(rest)
        tables += [_plate(name, part) for part in parts]
    return sorted(tables, key=lambda table: table.spans[0].start)


def _by_plate(
    grids: Sequence[Grid], captions: Sequence[Caption]
) -> list[tuple[str, list[Captioned]]]:
    plates: list[tuple[str, list[Captioned]]] = []
    for grid, caption in zip(grids, captions, strict=True):
        if plates and not plates[-1][0]:  # a layout may stand above the plate's name
            plates[-1] = (caption.plate, plates[-1][1])
        if not plates or caption.plate not in ("", plates[-1][0]):
            plates.append((caption.plate, []))
        plates[-1][1].append((grid, caption))
    return plates


def _until_titles_repeat(
    members: Sequence[Captioned],
) -> list[list[Captioned]]:
    """Plates that have no names are told apart by a title that comes again."""
    parts: list[list[Captioned]] = []
    seen: set[tuple[str, ...]] = set()
    for grid, caption in members:
        titles = (caption.title, *(layer.label for layer in grid.layers))
        if not parts or (any(titles) and titles in seen):
            parts.append([])
            seen = set()
        parts[-1].append((grid, caption))
        seen.add(titles)
    return parts


def _until_time_restarts(reads: Sequence[Captioned]) -> list[list[Captioned]]:
    starts = [at for at, (_, c) in enumerate(reads) if c.moment[0] == reads[0][1].moment[0]]
    return [list(reads[start:stop]) for start, stop in pairwise([*starts, len(reads)])]


def _is_series(reads: Sequence[Captioned]) -> bool:
    moments = [caption.moment[0] for _, caption in reads]
    one_heading = len({heading for heading, _ in moments}) == 1
    is_warmth = moments[0][0].lower().startswith("temp")
    return one_heading and not is_warmth and 2 <= len(set(moments)) == len(moments)


def _series(title: str, reads: Sequence[Captioned], depth: int) -> WellTable:
    layers = [grid.layers[depth] for grid, _ in reads]
    moments = [dict(caption.moment) for _, caption in reads]
    columns = [CellColumn(name, [own.get(name, "") for own in moments]) for name in moments[0]]
    columns += [
        CellColumn(well.name, [layer.cells.get(well, "") for layer in layers])
        for well in sorted({well for layer in layers for well in layer.cells})
    ]
    lines = [min(layer.lines.values()) for layer in layers]
    spans = [grid.lines for grid, _ in reads]
    return WellTable(title, columns, lines, spans, "each grid turned into a row", is_series=True)


def _plate(name: str, members: Sequence[Captioned]) -> WellTable:
    used = [([x for x in grid.layers if not _is_unused(x)], c.title) for grid, c in members]
    has_readings = any(layers and not _holds_names(layers[0]) for layers, _ in used)
    titled = [entry for layers, title in used for entry in _titled(layers, title, has_readings)]
    titled = _with_dilutions_apart(titled)
    lines = {
        well: layer.lines[well.row]
        for _, layer, _ in titled
        for well, cell in layer.cells.items()
        if not _UNUSED.fullmatch(cell)
    }
    wells = sorted(lines)
    columns = [CellColumn(WELL, [well.name for well in wells], is_layout=True)]
    columns += [
        CellColumn(title, [layer.cells.get(well, "") for well in wells], is_layout)
        for title, layer, is_layout in titled
    ]
    spans = [grid.lines for grid, _ in members]
    how = "a plate read as one row a well"
    return WellTable(name, columns, [lines[well] for well in wells], spans, how)


def _titled(layers: Sequence[Layer], title: str, readings_elsewhere: bool) -> list[Titled]:
    """Each layer of one grid with its name.

    Under a well's name comes its concentration, unless the line must be its reading.
    """
    if not layers or not _holds_names(layers[0]):
        return [(layer.label or title or UNTITLED, layer, False) for layer in layers]
    titled = [(layers[0].label or title or "Sample", layers[0], True)]
    for depth, layer in enumerate(layers[1:], 1):
        second = depth == 1 and len(layers) > 2 and not layer.label
        if _holds_names(layer):
            titled.append((layer.label or title or "Sample", layer, True))
        elif readings_elsewhere or second:
            titled.append((layer.label or "Conc", layer, True))
        else:
            titled.append((layer.label or UNTITLED, layer, False))
    return titled


def _with_dilutions_apart(titled: Sequence[Titled]) -> list[Titled]:
    """Gen5 writes a standard's concentration and a sample's dilution on one line, `Conc/Dil`.

    Left together, the dilutions would be fitted as concentrations.
    """
    samples = {
        well
        for _, layer, _ in titled
        for well, cell in layer.cells.items()
        if cell.upper().startswith("SPL")
    }
    parted: list[Titled] = []
    for title, layer, is_layout in titled:
        diluted = {well: cell for well, cell in layer.cells.items() if well in samples}
        if title.lower() == "conc/dil" and diluted and len(diluted) < len(layer.cells):
            rest = {well: cell for well, cell in layer.cells.items() if well not in samples}
            parted.append((title, replace(layer, cells=rest), True))
            parted.append((f"{title} (samples)", replace(layer, cells=_as_factors(diluted)), True))
        else:
            parted += _amounts_and_ratios(layer) or [(title, layer, is_layout)]
    return parted


def _amounts_and_ratios(layer: Layer) -> list[Titled]:
    """SkanIt does the same with `0.5 µg/ml` and `1:25`. Nothing, unless the layer has both."""
    ratios = {w: found[1] for w, cell in layer.cells.items() if (found := _RATIO.fullmatch(cell))}
    amounts = {w: found for w, cell in layer.cells.items() if (found := _AMOUNT.fullmatch(cell))}
    units = {found[2] for found in amounts.values()}
    if not ratios or len(units) != 1 or len(ratios) + len(amounts) < len(layer.cells):
        return []
    numbers = {well: found[1] for well, found in amounts.items()}
    return [
        (f"Conc ({units.pop()})", replace(layer, cells=numbers), True),
        ("Dilution", replace(layer, cells=ratios), True),
    ]


def _as_factors(dilutions: dict[Well, str]) -> dict[Well, str]:
    """A series written 1, 0.5, 0.25 is diluted 1, 2 and 4 times, and results are multiplied."""
    shares = {well: parse_number(cell, ".") or 0.0 for well, cell in dilutions.items()}
    if not all(0 < share <= 1 for share in shares.values()):
        return dilutions
    mark = "," if any("," in cell for cell in dilutions.values()) else "."
    return {well: f"{1 / share:.6g}".replace(".", mark) for well, share in shares.items()}


def _is_unused(layer: Layer) -> bool:
    return all(map(_UNUSED.fullmatch, layer.cells.values()))


def is_masked(cell: str) -> bool:
    """Whether the reader's software has struck the reading out, as in `*0.356*`."""
    return bool(_MASKED.fullmatch(cell))


def _holds_names(layer: Layer) -> bool:
    cells = [cell for cell in layer.cells.values() if not is_masked(cell)]
    letters = [pattern_letter(shape_of(cell)) for cell in cells]
    return letters.count("t") > letters.count("n") + letters.count("u")
