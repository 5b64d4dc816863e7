"""Take the manual's pictures from the real window: python -m resources.make_screenshots"""

import os
import tempfile
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtWidgets import QApplication

from tests.support.driver import User

OUT = Path(__file__).parent.absolute() / "screenshots"


def main() -> None:
    user = User(Path(tempfile.mkdtemp()))

    def take(name: str, widget: str = "") -> None:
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
    user.menu("appearance_dark")
    sample("elisa")
    take("dark")
    user.leave()


if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    application = QApplication([])
    main()
