"""A thermistor from its file to C code and a lookup table."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtGui import QGuiApplication

from tests.support.compiled import compiled

THERMISTOR = Path(__file__).parents[1] / "data" / "runs" / "thermistor.csv"


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_a_thermistor_becomes_c_code_in_eight_actions(user, tmp_path):
    user.drop(Path(shutil.copy(THERMISTOR, tmp_path)))
    user.pick("model", "Steinhart–Hart (thermistor)")
    user.click("export_button")
    user.click("export_c")
    user.click("ok")
    assert user.actions <= 8
    source = tmp_path / "thermistor-curve.c"
    assert compiled(source)("curve", 8055.5) == pytest.approx(30.003, abs=0.03)
    user.menu("copy_c")
    user.wait_for(lambda: QGuiApplication.clipboard().text() == source.read_text("utf-8"))


def test_a_table_in_temperature_and_the_worst_deviation(user):
    user.drop(THERMISTOR)
    user.pick("model", "Steinhart–Hart (thermistor)")
    user.tab("Read off")
    in_x, in_y, remove = user["lookup_button"].menu().actions()
    in_y.trigger()
    user.settle()
    user.click("ok")
    assert user.numbers("T_ref (°C)", "lookup") == pytest.approx(range(-20, 101, 10))
    assert user.numbers("R (ohm)", "lookup")[2] == pytest.approx(32637, rel=1e-3)
    assert "worst error of linear interpolation" in user["predictions_note"].text()
    next(a for a in user["find"].menu().actions() if a.text() == "Worst deviation").trigger()
    user.settle()
    assert user.column("Unit", "found") == ["°C", "%"]
    in_x.trigger()
    user.settle()
    user.type("ask_2", "0.001")
    assert "10,000 steps" in user.note("ask_problem")
    user.press("Esc")
    remove.trigger()
    user.settle()
    assert not user.sees("lookup")


def test_what_was_read_off_is_exported_with_no_further_tick(user, tmp_path):
    user.menu("open_thermistor")
    user.tab("Read off")
    user.menu("find_worst-deviation")
    user.menu("lookup_in_y")
    user.click("ok")
    user.click("export_button")
    user.click("ok")
    written = {path.name for path in tmp_path.glob("*.csv")}
    assert written == {f"thermistor-{name}.csv" for name in ("coefficients", "found", "lookup")}
