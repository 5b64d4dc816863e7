"""From a user's action to the repainted window, at 1280 × 720.

Run it under a real display, such as xvfb-run; with none it uses Qt's offscreen one. A drag is 60
moves, 16 ms apart. "Longest stall" is the widest gap in a 2 ms timer on the window's thread.
"""

import compileall
import ctypes
import gc
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from curvefit_app.project.dataset import Dataset
from curvefit_app.project.project import Project
from curvefit_app.project.settings import ColumnChoice

if not os.environ.get("DISPLAY") and sys.platform == "linux":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, QPoint, QTimer
from PySide6.QtWidgets import QApplication

import curvefit_app
from curvefit_app.blas import always_one_thread
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Source
from curvefit_app.project.editing.edits import exclude
from curvefit_app.project.records import Unknown
from curvefit_app.project.settings import Settings
from curvefit_app.tables.table import Column, Table
from tests.benchmarks.timing import Row, clock
from tests.support.driver import User, spin

SIZES = [int(float(n)) for n in os.environ.get("CURVEFIT_BENCH_ROWS", "20 1e3 1e4 1e6 1e7").split()]
TABS = "Checks", "Compare", "Samples", "Read off"


def analysis_of(count, degree=10):
    random = np.random.default_rng(count)
    x = random.uniform(1, 50, count)
    y = 3 + 0.4 * x + np.sin(x / 4) + random.normal(0, 0.01, count) * x
    table = Table((Column("conc", x), Column("signal", y)))
    analysis = Analysis(
        Dataset(table, (Source("bench.csv"),)), Settings(ColumnChoice(("conc",), ("signal",)))
    )
    return analysis.with_options(degree=degree).with_weighting(kind="1/x^2")


def idle(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def until_drawn(user, act):
    """Seconds until the plot has been painted with the project that `act` leads to."""
    plot, start = user.window.plot.main, clock()
    act()
    while not (plot.outcome and plot.outcome.analysis is user.analysis):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    spin()
    while plot.is_painting:
        idle(0.001)
    spin()
    return clock() - start


def drag(user, name, values):
    slider, times = user[name], []
    slider.setSliderDown(True)
    for value in values:
        times.append(until_drawn(user, lambda value=value: slider.setValue(value)))
        idle(max(0.001, 0.016 - times[-1]))
    slider.setSliderDown(False)
    user.settle()
    return statistics.median(times)


def answer(user, acts, wait=False):
    times = []
    for act in acts:
        start = clock()
        act()
        spin()
        while wait and any(job.runner.lane == "points" for job in user.controller.workers.jobs):
            idle(0.001)
        spin()
        times.append(clock() - start)
        user.settle()
        idle(0.02)
    return statistics.median(times)


class Stalls:
    def __init__(self):
        self.longest, self._last, self._timer = 0.0, clock(), QTimer(interval=2)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self):
        now = clock()
        self.longest, self._last = max(self.longest, now - self._last), now


def at_size(user, count):
    size, frame = f"{count:,} rows", "33 ms" if count > 10**6 else "16 ms"
    analysis = analysis_of(count, min(10, count // 4))
    yield Row(
        f"window, {size}: first fit",
        until_drawn(user, lambda: user.controller.open(Project.of(analysis))),
    )
    user.settle()
    stalls = Stalls()
    degrees = [2 + abs(i % 20 - 10) for i in range(60)]
    yield Row(f"window, {size}: drag the degree", drag(user, "degree_slider", degrees), goal=frame)
    steps = range(200, 800, 10)
    for penalty in ("Lasso", "Ridge"):
        user["penalty"].setCurrentText(penalty)
        user.settle()
        yield Row(f"window, {size}: drag λ, {penalty}", drag(user, "lambda", steps), goal=frame)
    worst = {}
    for title in TABS:
        user.tab(title)
        worst[title] = drag(user, "lambda", steps[::2])
    user.tab("Results")
    title = max(worst, key=worst.get)
    yield Row(f"window, {size}: drag λ, slowest tab ({title})", worst[title], goal=frame)
    user["penalty"].setCurrentText("None")
    user.settle()
    yield from _pointing(user, size, count)
    yield Row(f"window, {size}: longest stall", stalls.longest, goal="100 ms")


def _pointing(user, size, count):
    table, (viewport, middle) = user["data_table"], user.at(25, 13)
    bar, goal = table.verticalScrollBar(), "50 ms" * (count <= 10**6)

    cases = {
        "scroll": [lambda k=k: bar.setValue(bar.maximum() * k // 9) for k in range(1, 10)],
        "select all": [table.selectAll, table.clearSelection, table.selectAll] * 2,
        "hover": [table.clearSelection]
        + [lambda k=k: user.move(viewport, middle + QPoint(k, 0)) for k in range(9)],
        "zoom": [lambda k=k: user.wheel(viewport, middle, k) for k in (1, -1) * 4],
    }
    for name, acts in cases.items():
        yield Row(f"window, {size}: {name}", answer(user, acts, name == "zoom"), goal=goal)
    times = []
    for row in range(5):
        change = lambda analysis, row=row: exclude(analysis, np.array([row]))  # noqa: E731
        times.append(until_drawn(user, lambda change=change: user.controller.edit("", change)))
        user.settle()
    yield Row(f"window, {size}: exclude a point", statistics.median(times), goal=goal and "150 ms")


def resident():
    """In MB, after freed memory has been handed back."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def growth(user, folder):
    """Memory gained after a warm-up that fills the undo history."""
    user.controller.open(Project.of(analysis_of(10_000)))
    user["penalty"].setCurrentText("Ridge")
    marks = []
    for count in (1_500, 10_000):
        for step in range(count):
            user["lambda"].setValue(100 + step % 800)
            spin()
        user.settle()
        marks.append(resident())
    yield Row("window: memory gained in 10,000 refits", marks[1] - marks[0], goal="flat", unit="MB")
    rows = np.random.default_rng(0).random((100_000, 2))
    np.savetxt(path := folder / "day.csv", rows, delimiter=",", header="x,y", comments="")
    for count in (10, 100):
        for _ in range(count):
            user.controller.history.setClean()
            user.drop(path)
        marks.append(resident())
    yield Row("window: memory gained in 100 openings", marks[3] - marks[2], goal="flat", unit="MB")


def unknowns(user):
    readings = np.random.default_rng(0).uniform(4, 22, (1000, 2)).tolist()
    samples = tuple(Unknown(f"S{i}", tuple(pair)) for i, pair in enumerate(readings))
    user.controller.open(Project.of(replace(analysis_of(24, 2), unknowns=samples)))
    user.tab("Samples")
    view, times = user["samples"], []
    for degree in (1, 2, 3) * 5:
        start = clock()
        user["degree"].setValue(degree)
        while view.faded or not any("unknowns" in m.meaning for m in user["plot"].marks):
            idle(0.001)
        spin()
        times.append(clock() - start)
        user.settle()
    user.tab("Results")
    yield Row("window: refit with 1,000 unknowns", statistics.median(times), goal="50 ms")


_BARE = """
import os, pyqtgraph as pg
application = pg.mkQApp()
window = pg.PlotWidget()
window.resize(1280, 720)
window.show()
application.processEvents()
os._exit(0)
"""
_OURS = """
import os, sys
from PySide6.QtWidgets import QApplication
from curvefit_app.cli import main

def until_painted(_, loop=QApplication.exec):
    gui = sys.modules["curvefit_app.gui"]
    if sys.argv[1:]:
        gui.plot.painting.batches = lambda marks: os._exit(0) if marks else []
    else:
        QApplication.processEvents()
        os._exit(0)
    loop()

QApplication.exec = until_painted
"""
_UNTIL_SHOWN = """
import gc
gc.disable()  # as main does
from curvefit_app.gui.window import MainWindow
MainWindow._add_work_page = lambda _: os._exit(0)
"""


def start_up():
    with tempfile.TemporaryDirectory() as home:
        yield from _launches(home)


def _launches(home):
    compileall.compile_dir(Path(curvefit_app.__file__).parent, quiet=1)  # as pip leaves it

    def once(script, *words):
        start, environment = clock(), os.environ | {"XDG_DATA_HOME": str(home)}
        subprocess.run(
            [sys.executable, "-c", script, *words], env=environment, check=True, timeout=60
        )
        return clock() - start

    small = str(Path(__file__).parents[1] / "data" / "pitfalls" / "standards.csv")
    early, whole = _OURS + _UNTIL_SHOWN + "main()", _OURS + "main()"
    runs = [(once(_BARE), once(early), once(whole), once(whole, small)) for _ in range(7)]
    bare, shown, ready, fitted = map(statistics.median, zip(*runs, strict=True))
    yield Row("window: up", shown, "a bare pyqtgraph window", bare, "0.67×")
    yield Row("window: ready for a click", ready, "the same", bare)
    yield Row("window: launch to a small file's fit", fitted, goal="1.2 s")


@contextmanager
def window():
    """A user at a new window, and a folder for files."""
    always_one_thread()
    application = QApplication.instance() or QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        gc.disable()
        user = User(Path(folder))
        gc.freeze()
        yield user, Path(folder)
        user.leave()
        gc.enable()
    application.processEvents()


def million():
    with window() as (user, _):
        yield from at_size(user, 10**6)


def run():
    yield from start_up()
    with window() as (user, folder):
        yield from unknowns(user)
        for count in SIZES:
            yield from at_size(user, count)
            gc.collect()
        if sys.platform == "linux" and "CURVEFIT_BENCH_ROWS" not in os.environ:
            yield from growth(user, folder)
