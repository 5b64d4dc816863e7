"""The Export dialog's preview and report heading, and a reason for an exclusion."""

import numpy as np
from PIL import Image, ImageQt
from PySide6.QtGui import QGuiApplication

from tests.support.exports import pdf_text


def grey(picture):
    return np.array(picture.convert("L").resize((40, 30), Image.Resampling.BOX), float)


def test_the_preview_is_what_is_copied_and_written(fitting, tmp_path):
    fitting.click("export_button")
    assert not fitting.sees("export_qcs-csv") and not fitting.sees("export_json")
    fitting.pick("figure_preset", "Journal column")
    fitting.click("figure_residuals")
    assert fitting["export_scale"].text() == "True size"
    shown = ImageQt.fromqimage(fitting["export_preview"].image)
    fitting.click("export_copy")
    copied = ImageQt.fromqimage(QGuiApplication.clipboard().image())
    fitting.type("export_folder", str(tmp_path / "out"))
    written = Image.open(tmp_path / "out" / "standards-figure.png")
    assert written.size == (2007, 1535)  # 85 × 65 mm at 600 dpi
    assert copied.convert("RGB").tobytes() == written.convert("RGB").tobytes()
    assert np.abs(grey(shown) - grey(written)).mean() < 2


def test_the_heading_is_remembered_but_not_the_run(fitting, start, tmp_path):
    fitting.click(*fitting.cell(13, 1))
    fitting.menu("exclude_with_reason")
    fitting.type("ask_0", "air bubble")
    fitting.click("export_button")
    fitting.click("export_report")
    fitting.click("export_more")
    assert fitting["export_dialog"].width() <= 1260 and fitting["export_dialog"].height() <= 650
    fitting.type("report_analyst", "Ann", enter=False)
    fitting.type("report_run", "R7", enter=False)
    fitting.type("export_folder", str(tmp_path / "out"))
    text = pdf_text((tmp_path / "out" / "standards-report.pdf").read_bytes())
    assert "Analyst Ann Run R7" in text and "Row 14 (excluded by the user: air bubble)" in text
    (other := tmp_path / "other.csv").write_text("Instrument: UV-2\n\nx,y\n1,2\n2,4.1\n3,5.9\n")
    later = start()
    later.drop(other)
    later.click("export_button")
    texts = [later[f"report_{name}"].text() for name in ("analyst", "run", "instrument")]
    assert texts == ["Ann", "", "UV-2"]
