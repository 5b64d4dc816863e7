"""Slow work, held on its thread to force each race."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtTest import QTest

from curvefit_app.errors import CurvefitError
from curvefit_app.gui import controller
from curvefit_app.gui.application import report_faults
from curvefit_app.progress import checkpoint
from tests.support.driver import LEFT, spin


@pytest.fixture
def held(fitting, monkeypatch):
    """Fits wait until the event is set. `held.ran` lists the degrees that began."""
    gate, real = threading.Event(), controller.analyse
    gate.ran, gate.stoppable = [], False

    def analyse(analysis, *rest):
        gate.ran.append(degree := analysis.settings.fit.model.options.get("degree"))
        while not gate.wait(0.002):
            if gate.stoppable:
                checkpoint()
        if degree == 2:
            raise CurvefitError("A failure that came too late to count.")
        return real(analysis, *rest)

    monkeypatch.setattr(controller, "analyse", analyse)
    yield gate
    gate.set()


def polyfit(path, degree):
    return np.polyfit(*np.loadtxt(path, delimiter=",", skiprows=1).T, degree)[::-1]


def test_a_burst_ends_on_the_last_result_and_looks_stale_until_then(fitting, held, standards):
    fitting["degree"].setValue(2)
    fitting.wait_for(lambda: held.ran)
    for degree in (3, 6, 5, 4):
        fitting["degree"].setValue(degree)
    fitting.wait_for(lambda: not fitting["equation"].isEnabled())
    assert fitting["coefficients"].faded and fitting["plot"].faded
    held.set()
    fitting.settle()
    assert held.ran == [2, 4]
    assert fitting.numbers() == pytest.approx(polyfit(standards, 4))
    assert fitting["equation"].isEnabled() and not fitting.note("fit_problem")
    assert not (fitting["coefficients"].faded or fitting["plot"].faded)


def test_an_export_waits_for_the_current_fit(fitting, held, tmp_path):
    fitting["degree"].setValue(3)
    QTest.mouseClick(fitting["export_button"], LEFT)
    spin()
    assert not fitting.sees("export_dialog")
    held.set()
    fitting.settle()
    fitting.click("ok")
    assert "b3" in (tmp_path / "standards-coefficients.csv").read_text(encoding="utf-8")


def test_a_long_fit_shows_progress_and_can_be_cancelled_and_begun_again(fitting, held, standards):
    held.stoppable = True
    fitting["degree"].setValue(3)
    assert not fitting.sees("progress")
    fitting.wait_for(lambda: fitting.sees("progress"))
    fitting.click("progress_cancel")
    assert "cancelled" in fitting.note("fit_problem") and not fitting.sees("equation")
    held.set()
    fitting.click("fit_problem_0")
    assert fitting.numbers() == pytest.approx(polyfit(standards, 3))


def test_an_unexpected_exception_is_shown_and_logged(fitting, monkeypatch, tmp_path, standards):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_faults(fitting.window)
    with monkeypatch.context() as patch:
        patch.setattr(controller, "analyse", lambda *_: 1 / 0)
        fitting.step_up("degree")
    assert "ZeroDivisionError" in fitting.note()
    assert "Traceback" in (tmp_path / "home" / "faults.log").read_text()
    fitting.step_up("degree")
    assert fitting.numbers() == pytest.approx(polyfit(standards, 3))


def test_closing_in_mid_fit_exits_cleanly(tmp_path):
    script = """
import sys, numpy as np
from PySide6.QtCore import QTimer
from curvefit_app.gui import application
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.project import Project
from curvefit_app.project.settings import ColumnChoice, Settings
from curvefit_app.tables.table import Column, Table

def begin(window):
    x, y = np.random.default_rng(0).random((2, 2_000_000))
    dataset = Dataset(Table((Column("x", x), Column("y", y))))
    analysis = Analysis(dataset, Settings(ColumnChoice(("x",), ("y",))))
    window.controller.open(Project.of(analysis.with_options(degree=20).with_fit(robust=True)))
    QTimer.singleShot(100, lambda: print(window.controller.is_current, window.close()))

application.report_faults = lambda window: QTimer.singleShot(0, lambda: begin(window))
sys.exit(application.run(None))
"""
    home = {"XDG_DATA_HOME": str(tmp_path), "QT_QPA_PLATFORM": "offscreen"}
    ended = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | home,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (ended.returncode, ended.stdout.strip()) == (0, "False True")
    assert "Error" not in ended.stderr
