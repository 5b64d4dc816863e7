"""Random tables in random dialects read back exactly, and noise raises only our own error."""

import contextlib
import csv
import io
import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.guess import guess_axes
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.write import write_csv

NAMES = ["Time (s)", "conc", "Absorbance", "T/°C", "µg", "signal, raw", "Force"]
BAD = ["", "n/a", "#DIV/0!", "<LOD", "OVRFLW", "spilt", "---"]
ABOVE = ["", "Report of 3 March\n\n", "Gain: 5\nRange: 1 to 10\nPoints = 20\n", "# a\n# b\n"]
BELOW = ["", "\n\n", "\nEnd of run\nElapsed: 20 s\n", ">>> End\n"]


def random_file(rng):
    """Text, and the columns that it holds."""
    delimiter, decimal = rng.choice(
        [
            (",", "."),
            (";", ","),
            (";", "."),
            ("\t", "."),
            ("\t", ","),
            (" ", "."),
            (" ", ","),
            ("|", "."),
            (",", ","),
        ]
    )
    names = rng.sample(
        ["t", "conc", "Abs", "µg", "Force"] if delimiter == " " else NAMES, rng.randint(2, 5)
    )
    count = rng.randint(3, 25)
    columns = {}
    for name in names:
        scale, form = (
            10.0 ** rng.randint(-8, 8),
            rng.choice(["{!r}", "{:.2f}", "{:.5e}", "{:.0f}", "{:+.4f}"]),
        )
        cells = [form.format(rng.gauss(0, scale)) for _ in range(count)]
        if rng.random() < 0.3:
            cells.sort(key=float)
        columns[name] = cells
    expected = {name: [float(cell) for cell in cells] for name, cells in columns.items()}
    for row in rng.sample(range(count), rng.randint(0, count // 3)):
        name, bad = rng.choice(names), rng.choice(BAD[delimiter == " " :])
        columns[name][row], expected[name][row] = bad, bad or None
    out = io.StringIO()
    quoting = csv.QUOTE_ALL if rng.random() < 0.2 else csv.QUOTE_MINIMAL
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n", quoting=quoting)
    writer.writerow(names)
    trailing = [""] * (delimiter != " " and rng.random() < 0.2)
    for at, row in enumerate(zip(*columns.values(), strict=True)):
        writer.writerow([cell.replace(".", decimal) for cell in row] + trailing)
        # Below a blank line, last rows that begin with a word are a footer.
        out.write("\n" * (rng.random() < 0.03 and at < count - 4))
    text = rng.choice(ABOVE) + out.getvalue() + rng.choice(BELOW)
    return text.replace("\n", rng.choice(["\n", "\r\n", "\r"])), expected


@settings(max_examples=400)
@given(
    seed=st.integers(0, 10**9), encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
)
@example(seed=40441461, encoding="utf-8")  # a bad cell after three rows
@example(seed=16605, encoding="utf-8")  # and after two, at the foot
@example(seed=21507, encoding="utf-8")  # a last reading that is the sum of the rest
@example(seed=43357, encoding="utf-8")  # a last row with a word for x and a far-off y
@example(seed=83, encoding="utf-8")  # coarse zeros, which look like sums above their means
@example(seed=98085, encoding="utf-8")  # split at spaces, an empty first cell leaves a series
@example(seed=19720, encoding="utf-8")  # and so do decimal commas, split at commas
@example(seed=57185, encoding="utf-8")
@example(seed=73384, encoding="utf-8")
def test_random_dialects_read_back_exactly(seed, encoding, read, cells):
    text, expected = random_file(random.Random(seed))
    reading = read(text.encode(encoding))
    assert cells(reading) == expected
    assert not reading.doubts


@given(seed=st.integers(0, 10**9))
def test_what_is_written_reads_back(seed, cells):
    text, expected = random_file(random.Random(seed))
    out = io.StringIO()
    write_csv(read_text(text).table, out)
    assert cells(read_text(out.getvalue())) == expected


FRAGMENTS = [
    *'\n\n\n\n\n,,,;;\t\t  "|#.-%\r\0\x02',
    *("1", "2", "0", "1.5", "1,234", "1.234.567", "1e308", "1e999", "９", "5 mg", "2 g", "(3)"),
    *("x", "y", "s", "Total", "Mean", "n/a", "---", "sep=", "[", "µ", "\ud800", "Time", "²"),
    *("12:30", "1:02:03", "59:59.5", "03/04/26", "2026-02-30", "2026-01-01", "1 Jan 2026", " PM"),
]


def noise(rng):
    """Lines that repeat with changes, so that they look enough like tables to get deep."""
    delimiter = rng.choice(",;\t ")
    lines = []
    for _ in range(rng.randint(0, 6)):
        line = rng.choices(FRAGMENTS, k=rng.randint(0, 6))
        for _ in range(rng.choice([1, 1, 2, 5])):
            line = [rng.choice(FRAGMENTS) if rng.random() < 0.2 else part for part in line]
            lines.append(rng.choice([delimiter] * 9 + [""]).join(line))
    choices = {"decimal": ".,", "delimiter": ', ;"é', "date_order": ["dmy", "ymd"]}
    choices |= dict.fromkeys(["table", "header_rows", "first_line", "last_line"], range(-1, 9))
    options = {name: rng.choice(among) for name, among in choices.items() if rng.random() < 0.1}
    return "\n".join(lines), ReadOptions(**options)


def check_noise(text, options):
    with contextlib.suppress(CurvefitError):
        table = read_text(text, options).table
        assert table.row_count and all(table.names)
        assert len(set(table.names)) == len(table.names)
        assert {len(column.values) for column in table.columns} == {table.row_count}
        write_csv(table, io.StringIO())
        assert guess_axes(table)[1] in table.names


@pytest.mark.parametrize("seed", range(4))
def test_noise_raises_only_our_error(seed):
    rng = random.Random(seed)
    for _ in range(500):
        check_noise(*noise(rng))


@given(
    content=st.binary(max_size=300),
    start=st.sampled_from([b"", b"\xff\xfe", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]),
)
def test_any_bytes_raise_only_our_error(content, start, read):
    with contextlib.suppress(CurvefitError):
        assert read(start + content).table.row_count
