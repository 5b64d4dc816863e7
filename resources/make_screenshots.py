"""Take the manual's pictures from the real window: python -m resources.make_screenshots

Each job takes the steps of its guide, so a guide that cannot be followed stops this.
"""

import os
import tempfile
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PIL import Image
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QDialog

from tests.support.driver import User
from tests.support.plates import RUNS, drag_over

OUT = Path(__file__).parent.absolute() / "screenshots"


def take(user, name, widget=""):
    user.window.grab()  # a first painting lets wrapped text find its height
    user.settle()
    picture = (user[widget] if widget else user.window).grab()
    if not widget:
        with QPainter(picture) as painter:
            for dialog in filter(QDialog.isVisible, user.window.findChildren(QDialog)):
                frame = dialog.rect().translated(dialog.pos() - user.window.pos())
                painter.drawPixmap(frame, dialog.grab())
                painter.drawRect(frame)
    picture.save(str(path := OUT / f"{name}.png"))
    # With a palette a picture takes a quarter of the bytes.
    small = Image.open(path).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1000)
    small.save(path, optimize=True)


def open_sample(user, key):
    user.controller.history.setClean()
    user.menu(f"open_{key}")
    user.tab("Results")


def first_fit(user):
    open_sample(user, "calibration")
    take(user, "opened")
    user.click("advice0_0")
    user.click("advice0_0")
    take(user, "suspect")
    user.double_click(*user.at(10, 0.2576))
    take(user, "window")
    user.click("export_button")
    user["export_folder"].setText("Results")
    take(user, "export", "export_dialog")
    user.click("cancel")
    user.tab("Samples")
    take(user, "calibration")


def plate(user):
    open_sample(user, "plate")
    drag_over(user, "A1", "H2")
    user.click("plate_standards")
    user.keys("1000 pg/mL", enter=False)
    user.click("plate_zero")
    take(user, "plate_map")
    user.click("plate_set")
    drag_over(user, "A3", "H12")
    user.click("plate_samples")
    user.keys("10")
    user.pick("plate_colour", "Status")
    drag_over(user, "E7", "E8")
    take(user, "plate_status")


def sequence(user):
    open_sample(user, "sequence")
    user.tab("Samples")
    take(user, "sequence")


def many_curves(user):
    user.controller.history.setClean()
    user.drop(RUNS / "kinetics.txt")
    user.tab("Results")
    user.pick("curves_as", "Grid")
    take(user, "many_wells")
    open_sample(user, "compounds")
    take(user, "many_curves")


def figure(user):
    open_sample(user, "compounds")
    user.pick("replicates_as", "Mean ± SD")
    user.menu("x_axis")
    user.type("axis_title", "Inhibitor (nmol L^{-1})", enter=False)
    take(user, "styling")
    user.click("ok")
    user.click("export_button")
    user["export_folder"].setText("Results")
    user.pick("figure_preset", "Journal column")
    user.click("export_report")
    take(user, "report", "export_dialog")
    user.click("cancel")


def sensor(user):
    open_sample(user, "thermistor")
    user.pick("weights", "SD column")
    user.tab("Read off")
    user.menu("find_worst-deviation")
    user.menu("lookup_in_y")
    user.click("ok")
    take(user, "sensor")


def main() -> None:
    user = User(Path(tempfile.mkdtemp()))
    for job in (first_fit, plate, sequence, many_curves, figure, sensor):
        job(user)
    for key in ("peaks", "overfitting"):
        open_sample(user, key)
        take(user, key)
    user.menu("appearance_dark")
    open_sample(user, "elisa")
    take(user, "dark")
    user.leave()


if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    application = QApplication([])
    main()
