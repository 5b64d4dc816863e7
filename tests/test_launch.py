"""The window's start, where there is no console."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from curvefit_app.gui.preferences import Preferences

START = """
import sys
from curvefit_app import launch
launch.show_failure = print
{}
sys.exit(launch.main())
"""


def start(folder, fault, *words, platform="offscreen"):
    changed = {"TMPDIR": str(folder), "QT_QPA_PLATFORM": platform, "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", START.format(fault), *words],
        env=os.environ | changed,
        cwd=Path(__file__).parents[1],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    return done, list(folder.glob("curvefit-*.log"))


@pytest.mark.parametrize(
    ("fault", "words", "reason"),
    [
        ("sys.modules['numpy'] = None", [], "numpy"),
        ("sys.modules['PySide6'] = None", [], "a library that is missing"),
        ("", ["--wrong"], "unrecognized arguments: --wrong"),
    ],
)
def test_a_failure_to_start_is_shown_and_logged(tmp_path, fault, words, reason):
    done, (log,) = start(tmp_path, fault, *words)
    assert done.returncode
    assert reason in done.stdout and log.name in done.stdout
    assert reason in log.read_text("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system's crash report waits")
def test_qts_own_reason_for_stopping_is_logged(tmp_path):
    done, (log,) = start(tmp_path, "", platform="absent")
    assert done.returncode
    assert "no Qt platform plugin could be initialized" in log.read_text("utf-8")


def test_several_files_reach_the_window_and_a_good_run_leaves_no_log(tmp_path):
    window = "from curvefit_app.gui import application as a; a.run = lambda p: print(*p) or 0"
    done, logs = start(tmp_path, window, "a.csv", '"b.csv"')
    assert (done.returncode, done.stdout, logs) == (0, "a.csv b.csv\n", [])


@pytest.mark.parametrize(
    ("system", "given"), [("darwin", ["app", "a.csv"]), ("win32", ["curvefit"])]
)
def test_qt_gets_the_real_arguments_on_macos(monkeypatch, system, given):
    from curvefit_app.gui import application

    monkeypatch.setattr(application, "QApplication", list)
    monkeypatch.setattr(sys, "argv", ["app", "a.csv"])
    monkeypatch.setattr(sys, "platform", system)
    assert application._new_application() == given


def test_the_switch_interval_is_a_real_wait_on_windows(monkeypatch, qapp, tmp_path):
    from curvefit_app.gui.application import prepare

    monkeypatch.setattr(sys, "platform", "win32")
    prepare(qapp, Preferences(tmp_path))
    assert sys.getswitchinterval() >= 0.001
