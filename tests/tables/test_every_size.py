"""The same text gives the same table however it is cut into chunks and packed into runs."""

import random

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from curvefit_app.tables import read as reader
from curvefit_app.tables.sources import chunks
from curvefit_app.tables.sources.runs import FEWEST_LINES

LABELS = [
    ["1.1", "1.10", "01", "1"],
    ["4D5", "4E5", "007", "7"],
    ["20260304123456781", "20260304123456782"],
    ["10µM", "1mM", "100nM"],
    ["+ATP", "-ATP", "a"],
]
INTRUDERS = [
    ["x,y,g,t"],
    [""],
    ["", "", ""],
    ["# paused"],
    ["paused"],
    ["7,inf,a,2026-01-01 00:00:00"],
    ["7,True,007,never"],
    ["spilt,1.5,a,2026-01-01 00:00:00"],
    ["7,,,"],
    ["7,\u00a01.50,a,2026-01-01 00:00:00"],
    ['7,1.5,"two', 'lines",2026-01-01 00:00:00'],
    ['7,1.5,"open,2026-01-01 00:00:00'],
    ["7,−1D3,a,2026-01-01 00:00:00,note,more"],
    ["7,1.5," + "long" * 50 + ",2026-01-01 00:00:00"],
    ["Mean,1.5,,"],
    ["", "Second run", "u,v", *(f"{i},{i * i}" for i in range(500))],
]
SIZES = [8, 60, FEWEST_LINES - 2, FEWEST_LINES - 1, FEWEST_LINES, 900, 2500]


def random_lines(rng, count):
    labels, bad = rng.choice(LABELS), rng.choice([[], ["n/a"], ["OVER", "NaN"]])
    form = rng.choice(["{:.4f}", "{:g}", "{:.3E}", "{:+.2f}", "{:07.2f}"])
    return [
        f"{i},{rng.choice([form.format(rng.gauss(0, 50))] * 9 + bad)},{rng.choice(labels)},"
        f"2026-01-{1 + i // 200:02} 10:{i % 60:02}:00"
        for i in range(count)
    ]


def in_dialect(rng, lines):
    delimiter, mark = rng.choice([",.", ";,", "\t.", "\t,", " ."])
    text = "\n".join([*lines, ""]).replace(",", delimiter).replace(".", mark)
    return text.replace("\n", rng.choice(["\n", "\r\n"]))


def everything(reading):
    rows = range(reading.table.row_count)
    columns = [
        (c.id, c.name, c.kind, c.unit, c.values.tobytes(), list(map(c.written, rows)))
        for c in reading.table.columns
    ]
    return reading.summary, reading.doubts, reading.used, columns


def read_with(text, chunk, fewest=FEWEST_LINES):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "CHUNK", chunk)
        patch.setattr(chunks, "FEWEST_LINES", fewest)
        return everything(reader.read_text(text))


@settings(max_examples=40, deadline=None, phases=[Phase.explicit, Phase.generate])
@example(seed=987529713, count=2500)  # bad cells in the main table, and a clean second one
@given(seed=st.integers(0, 10**9), count=st.sampled_from(SIZES))
def test_runs_and_chunks_agree_with_lines_read_one_by_one(seed, count):
    rng = random.Random(seed)
    lines = random_lines(rng, count)
    for intruder in rng.sample(INTRUDERS, rng.randint(0, 3)):
        at = rng.randrange(5, count)
        lines[at:at] = intruder
    text = in_dialect(rng, ["x,y,g,t", *lines])
    one_by_one = read_with(text, 10**9, fewest=10**9)
    for chunk in (10**9, 20_000, 1000):
        assert read_with(text, chunk) == one_by_one


@pytest.mark.parametrize("count", [*SIZES, 40_000])
@pytest.mark.parametrize("seed", range(3))
def test_every_cell_keeps_its_text(seed, count, read):
    rng = random.Random(seed + count)
    lines = [line.rpartition(",")[0] for line in random_lines(rng, count)]
    text = in_dialect(rng, ["x,y,g", *lines])
    table = read(text).table
    assert [column.id for column in table.columns] == ["x", "y", "g"]
    cells = [line.split(text[1]) for line in text.splitlines()[1:]]
    assert [[c.written(row) for c in table.columns] for row in range(count)] == cells


@pytest.mark.parametrize("size", [4, 300, 1500])
def test_a_mean_among_labelled_rows_is_left_out(size, read, cells):
    group = [f"S,{i},{i % 2 * 2}" for i in range(size)]
    mean = f"Mean,{(size - 1) / 2},1"
    assert len(cells(read("\n".join(["id,x,y", *group, mean, *group, ""])))["x"]) == 2 * size
