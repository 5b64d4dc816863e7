"""Plates of every size are written in every layout, and must come back well for well."""

import random

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from curvefit_app.tables.read import read_file, read_text

SIZES = [(2, 3), (3, 4), (4, 6), (6, 8), (8, 12), (16, 24), (32, 48)]
LETTERS = [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "AA", "AB", "AC", "AD", "AE", "AF"]
PREAMBLE = [["Software Version", "3.12"], ["Reader Type:", "Model 1"], []]


def readings(shape, chance, gaps=0.0):
    """Well name to reading. Its first and last wells are always read."""
    names = [f"{LETTERS[r]}{c + 1}" for r in range(shape[0]) for c in range(shape[1])]
    kept = [n for n in names if n in (names[0], names[-1]) or chance.random() >= gaps]
    return {name: chance.randrange(1, 9999) / 10**4 for name in kept}


def line(values, shape, row):
    return [values.get(f"{LETTERS[row]}{c + 1}", "") for c in range(shape[1])]


def written(layout, shape, grids):
    numbers, rows, lines = list(range(1, shape[1] + 1)), range(shape[0]), []
    if layout == "interleaved":
        lines += [["Results"], ["", *numbers]]
        for r in rows:
            for depth, (title, values) in enumerate(grids.items()):
                lines.append(["" if depth else LETTERS[r], *line(values, shape, r), title])
    elif layout == "side by side":
        lines.append([cell for title in grids for cell in (title, *numbers, "")])
        for r in rows:
            lines.append([c for v in grids.values() for c in (LETTERS[r], *line(v, shape, r), "")])
    elif layout == "no letters":
        lines.append(["Plate:", "Plate1", *[""] * 13, " ".join(grids)])
        lines.append(["", "Temperature(°C)", *[c for _ in grids for c in (*numbers, "")]])
        for r in rows:
            cells = [c for values in grids.values() for c in (*line(values, shape, r), "")]
            lines.append(["", "" if r else 25.5, *cells])
        lines += [[], ["~End"]]
    else:
        for title, values in grids.items():
            in_corner, after = layout == "corner", [title] if layout == "label" else []
            lines += [[title, *numbers]] if in_corner else [[title], ["", *numbers]]
            lines += [[LETTERS[r], *line(values, shape, r), *after] for r in rows]
            lines.append([])
    return PREAMBLE + lines


def as_text(lines, delimiter):
    text = "".join(delimiter.join(map(str, cells)) + "\n" for cells in lines)
    return text.replace(".", ",") if delimiter == ";" else text


def by_well(table):
    wells = [table.columns[0].text_at(row) for row in range(table.row_count)]
    return {
        column.name: {w: v for w, v in zip(wells, column.values.tolist(), strict=True) if v == v}
        for column in table.columns[1:]
    }


LAYOUTS = ["title", "corner", "label", "interleaved", "side by side", "no letters"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    shape=st.sampled_from(SIZES),
    layout=st.sampled_from(LAYOUTS),
    count=st.integers(1, 3),
    gaps=st.sampled_from([0, 0.2, 0.9]),
    delimiter=st.sampled_from("\t,;"),
    seed=st.integers(0, 1000),
)
def test_every_reading_comes_back_in_its_well(shape, layout, count, gaps, delimiter, seed):
    chance = random.Random(seed)
    grids = {title: readings(shape, chance, gaps) for title in ["450", "570", "620"][:count]}
    reading = read_text(as_text(written(layout, shape, grids), delimiter))
    assert reading.table.names[0] == "Well"
    assert by_well(reading.table) == grids
    assert reading.axes == ("Well", "450")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_workbook_gives_the_same(layout, tmp_path):
    chance = random.Random(1)
    grids = {title: readings((8, 12), chance, 0.2) for title in ("450", "570")}
    with xlsxwriter.Workbook(tmp_path / "plate.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(written(layout, (8, 12), grids)):
            sheet.write_row(row + 2, 0 if layout == "no letters" else 1, cells)
    assert by_well(read_file(tmp_path / "plate.xlsx").table) == grids


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    shape=st.sampled_from(SIZES[:6]),
    style=st.sampled_from(["margin", "corner", "cycle", "seconds"]),
    count=st.sampled_from([2, 5, 60]),
)
def test_a_grid_for_each_time_gives_a_column_for_each_well(shape, style, count):
    chance, numbers = random.Random(count), list(range(1, shape[1] + 1))
    reads = [readings(shape, chance) for _ in range(count)]
    lines = [["Kinetic run"], []] + ([["", "Temperature", *numbers]] if style == "margin" else [])
    for minute, values in enumerate(reads):
        clock = f"0:{minute:02}:00"
        lines += {
            "margin": [],
            "corner": [[clock, *numbers]],
            "cycle": [[f"Cycle {minute + 1} (0 h {minute} min)"], ["", *numbers]],
            "seconds": [["Time [s]", 60 * minute], ["Temp. [°C]", 25.1], ["<>", *numbers]],
        }[style]
        for r in range(shape[0]):
            left = [LETTERS[r]] if style != "margin" else ["", ""] if r else [clock, 25.1]
            lines.append(left + line(values, shape, r))
        lines.append([])
    table = read_text(as_text(lines, "\t")).table
    assert table.columns[0].values.tolist() == [60 * minute for minute in range(count)]
    found = {column.name: column.values.tolist() for column in table.columns}
    assert all(found[well] == [values[well] for values in reads] for well in reads[0])
