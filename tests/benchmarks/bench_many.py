"""A thousand curves of 20 points: through the command and the window."""

import statistics
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QAction

from curvefit_app.analysis.outcome import analyse
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset, Source
from curvefit_app.project.editing.edits import exclude
from curvefit_app.project.project import Project
from curvefit_app.project.settings import ColumnChoice, Settings
from curvefit_app.tables.table import Column, Table
from tests.benchmarks.bench_stacks import COUNT, simulated
from tests.benchmarks.timing import Row, seconds
from tests.fitting.nonlinear.test_stacks import four_pl


def lmfit_profiles(x, y, truth):
    from lmfit import Model

    start = dict(zip(("bottom", "top", "ec50", "hill"), truth, strict=True))
    model = Model(lambda x, bottom, top, ec50, hill: four_pl(x, bottom, top, ec50, hill))
    return model.fit(y, x=x, **start).conf_interval(sigmas=[0.95])


def command():
    (x, *_), ys, _, truths = simulated("4pl")
    with tempfile.TemporaryDirectory() as folder:
        lines = (f"C{i},{a},{b:.5f}\n" for i, y in enumerate(ys) for a, b in zip(x, y, strict=True))
        (path := Path(folder, "screen.csv")).write_text("compound,dose,signal\n" + "".join(lines))
        line = [sys.executable, "-m", "curvefit_app", "fit", path, "--model", "4pl", "--json"]
        line += ["--x", "dose", "--y", "signal", "--group", "compound"]
        ours = seconds(lambda: subprocess.check_output(line), 3, 10)
    lmfit_profiles(x, ys[0], truths[0])
    peer = 50 * seconds(lambda: list(map(partial(lmfit_profiles, x), ys[:20], truths)), 1)
    yield Row("fit --json, 1,000 4PLs with profiles", ours, "lmfit, from 20 curves", peer, "50×")


def analysis_of(kind, count=COUNT):
    (x, *_), ys, _, _ = simulated(kind)
    group = np.repeat(np.arange(count, dtype=float), len(x))
    columns = (
        Column("x", np.tile(x, count)),
        Column("y", ys[:count].ravel()),
        Column("compound", group),
    )
    dataset = Dataset(Table(columns), (Source("screen.csv"),))
    return Analysis(dataset, Settings(ColumnChoice(("x",), ("y",), group="compound")))


def automatic():
    for kind in ("decay", "4pl"):
        analysis = analysis_of(kind).with_penalty(kind="lasso")
        for degree in (3, "auto"):
            ours = seconds(partial(analyse, analysis.with_options(degree=degree)), 1)
            yield Row(f"1,000 {kind} curves, degree {degree}, Auto lasso", ours, goal="4 s")


def window():
    from tests.benchmarks import bench_window

    with bench_window.window() as (user, _):
        user.controller.open(Project.of(analysis_of("4pl").with_model(kind="4pl")))

        def timed(act):
            user.settle()
            return bench_window.until_drawn(user, act)

        def excluding(row):
            user.controller.edit("", lambda analysis: exclude(analysis, np.array([row])))

        pin = user.window.findChild(QAction, "pin").trigger
        times = [timed(partial(excluding, 20 * curve + 7)) for curve in range(7)]
        yield Row("window, 1,000 curves: exclude a point", statistics.median(times), goal="100 ms")
        yield Row("window, 1,000 curves: Pin", timed(pin), goal="200 ms")
        timed(partial(excluding, 3))
        tracemalloc.start()
        timed(pin)
        yield Row("its memory", tracemalloc.get_traced_memory()[1] / 1e6, goal="50 MB", unit="MB")
        tracemalloc.stop()


def run():
    for part in (command, automatic, window):
        yield from part()
