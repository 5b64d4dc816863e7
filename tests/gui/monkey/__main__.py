"""Seeded random use of the real window: python -m tests.gui.monkey [ACTIONS [SEED]]

Whenever it lets the window come to rest, what is on screen must equal a fresh fit of the project,
and the project must survive being saved. The exit status is 1 after any fault. A crash or a hang
prints every thread's stack, and leaves the log of actions behind.
"""

import faulthandler
import gc
import os
import shutil
import sys
import tempfile
import traceback
from collections import deque
from pathlib import Path

from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from tests.gui.monkey.actions import CONTROLS, Monkey, may_be_used, name_of
from tests.support.driver import User

HANG = 180  # seconds for one action and its check
SELDOM_SEEN = "qt_", "Scroll", "sample_", "welcome_"  # Qt's own parts, and the empty window


def never_used(monkey):
    window = monkey.user.window
    widgets = [w for w in window.findChildren(QWidget) if isinstance(w, CONTROLS)]
    named = [c for c in (*widgets, *window.findChildren(QAction)) if c.objectName()]
    known = monkey.offered | {name_of(control) for control in named if may_be_used(control)}
    return sorted(name for name in known - monkey.uses.keys() if not name.startswith(SELDOM_SEEN))


def _unless_about_offscreen(_kind, _where, text):
    if not text.startswith("This plugin does not support"):
        print(text, file=sys.stderr)


def main(count=20_000, seed=0):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    qInstallMessageHandler(_unless_about_offscreen)
    application, folder, faults = QApplication([]), Path(tempfile.mkdtemp()), []
    os.chdir(folder)
    gc.disable()  # as in the program, where it runs only on the window's thread
    faulthandler.enable()
    recent, log = deque(maxlen=24), (folder / ".actions.log").open("w", 1, "utf-8")
    print(f"Actions are logged in {log.name}", flush=True)

    def note(*words):
        recent.append(" ".join(map(str, words)))
        print(monkey.actions, recent[-1], file=log)

    def record(_kind, error, trace):
        if (place := str(traceback.extract_tb(trace)[-1:])) not in faults:
            print(f"Action {monkey.actions}, after:", *recent, sep=" | ", file=sys.stderr)
            traceback.print_exception(error, limit=-6, chain=False)
        faults.append(place)

    def tally():
        return (
            f"{monkey.actions:,} actions, {monkey.checks:,} checks at rest, {len(faults)} faults, "
            f"{sum(os.times()[:4]):.0f} s of CPU"
        )

    monkey = Monkey(User(folder / "home"), folder, seed, note)
    gc.freeze()
    sys.excepthook = record
    while monkey.actions < count and len(faults) < 200:
        faulthandler.dump_traceback_later(HANG, exit=True)
        try:
            monkey.step()
        except Exception as error:
            record(type(error), error, error.__traceback__)
        if monkey.actions % 1000 == 0:
            print(tally(), flush=True)
    monkey.rest()  # the window refuses to close during an export
    print(f"{len(monkey.uses)} controls used; never:", ", ".join(never_used(monkey)) or "none")
    print("Checked:", ", ".join(f"{what} {n}" for what, n in sorted(monkey.checked.items())))
    monkey.user.leave()
    application.processEvents()
    faulthandler.cancel_dump_traceback_later()
    log.close()
    if not faults:
        os.chdir(folder.parent)
        shutil.rmtree(folder)
    print(tally())
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
