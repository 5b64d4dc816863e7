"""Loading files, against a bare pandas reader that is told the dialect."""

import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

from curvefit_app.tables.read import read_file
from tests.benchmarks.timing import Row, seconds

MILLION = 10**6


FIRST_READ = """
import pathlib, sys, time, chardet, pandas
from curvefit_app.tables.read import read_file
start = time.perf_counter()
read_file(pathlib.Path(sys.argv[1]))
print(time.perf_counter() - start)
"""


def first_read(path):
    """Seconds in a new process. Repeated, only the smaller file would find its memory ready."""
    command = [sys.executable, "-c", FIRST_READ, path]
    return min(float(subprocess.check_output(command)) for _ in range(3))


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run():
    rng = np.random.default_rng(0)
    x = np.arange(MILLION) / 1000
    y = (2 * x + rng.normal(size=MILLION)).tolist()
    lines = [f"{a:.3f},{b:.6f}\n" for a, b in zip(x.tolist(), y, strict=True)]
    body = "".join(lines)
    stamps = (np.datetime64("2026-01-01T00:00:00") + np.arange(MILLION)).astype(str).tolist()
    spoilt = "".join([*lines[:700_000], "700.000,OVRFLW\n", *lines[700_001:]])
    local = spoilt.replace(",", ";").replace(".", ",")
    with tempfile.TemporaryDirectory() as folder:

        def saved(name, *parts):
            with (path := Path(folder, name)).open("w") as file:
                file.writelines(parts)
            return path

        def compared(case, path, goal, peer_path=None, repeat=15, **dialect):
            works = lambda: read_file(path), lambda: pd.read_csv(peer_path or path, **dialect)
            turns = [[seconds(work, 1) for work in works] for _ in range(repeat)]
            ours, peer = np.median(turns, axis=0)
            return Row(case, ours, "read_csv", peer, goal)

        small = saved("small", "x,y\n", *lines[:30])
        yield compared("read 30 rows", small, "1.5 ms", repeat=200)
        yield compared("read 10⁴ rows", saved("medium", "x,y\n", *lines[:10_000]), "", repeat=30)
        clean = saved("clean", "x,y\n", body)
        yield compared("read 10⁶ rows", clean, "≥ 0.33×")
        messy = saved("messy", "Run 7\nGain;2,5\n\nx;y\n", local, "\nEnd of run\nPoints;1000000\n")
        case = "the same with a preamble, a footer, decimal commas and a bad cell"
        yield compared(case, messy, "≥ 0.33×", clean)
        gaps = (line if at % 50 else "0.5,NaN\n" for at, line in enumerate(lines))
        yield compared("read 10⁶ rows, 2% of them bad", saved("gaps", "x,y\n", *gaps), "≥ 0.25×")
        book = Path(folder, "book.xlsx")
        pd.read_csv(clean, nrows=10_000).to_excel(book, index=False)
        peer = seconds(lambda: pd.read_excel(book, engine="calamine"))
        yield Row("read 10⁴ rows of xlsx", seconds(lambda: read_file(book)), "read_excel", peer)
        dated = saved("dated", "t,y\n", *(f"{t},{b:.6f}\n" for t, b in zip(stamps, y, strict=True)))
        yield compared("read 10⁶ ISO dates", dated, "", parse_dates=["t"])
        large = saved("large", "x,y\n", *[body] * 10)
        yield compared("read 10⁷ rows", large, "", repeat=3)
        growth = first_read(large) / first_read(clean)
        yield Row("10⁷ rows against 10⁶, time", growth, goal="≤ 12×", unit="×")
        peaks = [peak_megabytes(lambda path=path: read_file(path)) for path in (clean, large)]
        yield Row("10⁷ rows against 10⁶, memory", peaks[1] / peaks[0], goal="≤ 12×", unit="×")
