"""Take the manual's pictures from the real window: python -m resources.make_screenshots"""

import os
import tempfile
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtWidgets import QApplication

from tests.support.driver import User
from tests.support.plates import drag_over

OUT = Path(__file__).parent.absolute() / "screenshots"
RUNS = OUT.parents[1] / "tests" / "data" / "runs"


def main() -> None:
    user = User(Path(tempfile.mkdtemp()))

    def take(name: str, widget: str = "") -> None:
        user.window.grab()  # a first painting lets wrapped text find its height
        user.settle()
        (user[widget] if widget else user.window).grab().save(str(OUT / f"{name}.png"))

    def sample(key: str) -> None:
        user.controller.history.setClean()
        user.menu(f"open_{key}")

    sample("calibration")
    take("opened")
    user.step_up("degree")
    user.pick("weights", "1/x²")
    take("suspect")
    user.click("advice0_0")
    take("window")
    user.click("export_button")
    user["export_folder"].setText("Results")
    take("export", "export_dialog")
    user.click("cancel")
    user.tab("Samples")
    take("calibration")
    user.tab("Results")
    sample("overfitting")
    take("overfitting")
    sample("plate")
    drag_over(user, "A1", "H2")
    user.click("plate_standards")
    user.keys("1000 pg/mL", enter=False)
    user.click("plate_zero")
    take("plate_map")
    user.click("plate_set")
    drag_over(user, "A3", "H12")
    user.click("plate_samples")
    user.keys("10")
    user.pick("plate_colour", "Status")
    drag_over(user, "E7", "E8")
    take("plate_status")
    sample("sequence")
    take("sequence")
    for name, picture in (("compounds_long.csv", "many_curves"), ("kinetics.txt", "many_wells")):
        user.controller.history.setClean()
        user.drop(RUNS / name)
        if picture == "many_curves":
            user.pick("model", "4PL (dose response)")
            user.pick("replicates_as", "Mean ± SD")
        else:
            user.pick("curves_as", "Grid")
        take(picture)
    user.menu("appearance_dark")
    sample("elisa")
    take("dark")
    user.leave()


if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    application = QApplication([])
    main()
