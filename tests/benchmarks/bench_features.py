"""Every feature by every route: the API, the command and the window, at three sizes.

The peers are in the other benchmarks. A window row's goal is for its longest stall, given in
brackets. The command's times include starting Python and reading a saved project.
"""

import gc
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xlwt

from curvefit_app.analysis.outcome import analyse
from curvefit_app.blas import always_one_thread
from curvefit_app.export.formats import FORMATS
from curvefit_app.fitting.catalogue import MODELS
from curvefit_app.fitting.formula import evaluate, parse
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.spec import PENALTIES
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.project import Project
from curvefit_app.project.settings import Acceptance
from curvefit_app.project.storage.project_file import save_project
from curvefit_app.tables.table import Column, Table
from tests.benchmarks.bench_window import QApplication, Stalls, User, analysis_of, until_drawn
from tests.benchmarks.timing import Row, seconds

SIZES = {"20": 20, "10⁴": 10**4, "10⁶": 10**6}
TABS = "Checks", "Compare", "Samples", "Read off", "Results"


def curve_project(kind, count):
    curve, random = CURVES[kind], np.random.default_rng(count + 1)
    x = np.linspace(0.02, 1, count)
    values = dict(zip(curve.define({}).meanings, curve.example, strict=True))
    y = evaluate(parse(curve.formula({})), {**values, "x": x})
    table = Table(
        (Column("conc", x), Column("signal", y + random.normal(0, np.ptp(y) / 99, count)))
    )
    return replace(analysis_of(2), table=table).with_model(kind=kind).with_weighting(kind="none")


def fits(count):
    plain = analysis_of(count, 3)
    for kind in MODELS:
        yield kind, curve_project(kind, count) if kind in CURVES else plain.with_model(kind=kind)
    for kind in list(PENALTIES)[1:]:
        yield f"{kind}, Auto λ", plain.with_penalty(kind=kind)
    yield "Auto degree", plain.with_options(degree="auto")
    yield "weights 1/y²", plain.with_weighting(kind="1/y^2")
    yield "robust", plain.with_fit(robust=True)


def command(*words):
    line = [sys.executable, "-m", "curvefit_app", *map(str, words)]
    return seconds(lambda: subprocess.run(line, capture_output=True, check=True), 1)


def in_window(user, case, act):
    """Until the window is at rest, unless `act` gives a time of its own."""
    stalls, start = Stalls(), time.perf_counter()
    took = act()
    user.settle()
    took = took if isinstance(took, float) else time.perf_counter() - start
    return Row(f"{case}, window (stall {1e3 * stalls.longest:.0f} ms)", took, goal="stall 100 ms")


def fitting(user, folder, size, count):
    for name, analysis in fits(count):
        case = f"{name}, {size} rows"
        yield Row(
            f"{case}, API", seconds(lambda p=analysis: analyse(p).fitted[0][1].coefficients, 3, 1)
        )
        save_project(Project.of(analysis), folder / "case.curvefit")
        yield Row(f"{case}, command", command("fit", folder / "case.curvefit"))
        yield in_window(
            user,
            case,
            lambda p=analysis: until_drawn(user, lambda: user.controller.open(Project.of(p))),
        )


def reading(user, folder, size, count):
    frame = pd.DataFrame({c.name: c.values.round(6) for c in analysis_of(count).table.columns})
    frame.to_csv(folder / "data.csv", index=False)
    frame.to_excel(folder / "data.xlsx", index=False, engine="xlsxwriter")
    names = ["data.csv", "data.xlsx"]
    if count < 2**16:  # the most that xls holds; a large ods takes minutes to write
        frame.to_excel(folder / "data.ods", index=False)
        sheet = (book := xlwt.Workbook()).add_sheet("Data")
        for row, cells in enumerate([frame.columns, *frame.to_numpy()]):
            for column, cell in enumerate(cells):
                sheet.write(row, column, cell)
        book.save(folder / "data.xls")
        names += "data.ods", "data.xls"
    user.controller.open(Project.of(line := analysis_of(count, 1)))
    save_project(Project.of(line), folder / "case.curvefit")
    for name in [*names, "case.curvefit"]:
        case = f"open {Path(name).suffix}, {size} rows"
        user.controller.history.setClean()
        yield Row(f"{case}, command", command("fit", folder / name))
        yield in_window(user, case, lambda name=name: user.drop(folder / name))
    QApplication.clipboard().setText(frame.to_csv(sep="\t", index=False))
    yield in_window(user, f"paste, {size} rows", lambda: user.menu("paste"))


def results(user, folder, size, count):
    user.controller.open(
        Project.of(analysis_of(count, 3).with_settings(standards=Acceptance(), at=((5.0,),)))
    )
    for title in TABS:
        yield in_window(user, f"{title} tab, {size} rows", lambda title=title: user.tab(title))
    for key, format in FORMATS.items():
        if format.applies(user.controller.outcome):
            choices = ExportChoices((key,))
            user.window.preferences.keep(
                export=choices, export_folder=str(folder / f"{key} {count}")
            )
            user.click("export_button")
            yield in_window(user, f"export {format.label}, {size} rows", lambda: user.click("ok"))
    user.window.documents.path = folder / "saved.curvefit"
    yield in_window(user, f"save, {size} rows", lambda: user.menu("save"))


def run():
    always_one_thread()
    application = QApplication.instance() or QApplication([])
    with tempfile.TemporaryDirectory() as name:
        gc.disable()
        user = User(folder := Path(name))
        for size, count in SIZES.items():
            for part in (fitting, reading, results):
                yield from part(user, folder, size, count)
                gc.collect()
        user.leave()
        gc.enable()
    application.processEvents()
