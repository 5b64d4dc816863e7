import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest


def excluded(user):
    return (user.analysis.excluded.rows + 1).tolist()


def is_marked(user, x, y, name="plot"):
    viewport, at = user.at(x, y, name)
    image = viewport.grab().toImage()
    around = [at + QPoint(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    return any(image.pixelColor(point).lightness() < 200 for point in around)


def test_a_selection_in_the_plot_lights_the_table_and_the_reverse(fitting):
    fitting.click(*fitting.at(10, 0.257))
    assert fitting["data_table"].selected_lines().tolist() == [13]
    fitting.click(*fitting.cell(19, 1))
    (ring,) = fitting["plot"].lit.layers
    assert (ring.x.tolist(), ring.y.tolist()) == ([50], [0.9172])


def test_delete_excludes_and_the_point_stays_hollow_in_a_view_that_holds_still(fitting):
    view = fitting["plot"].box.viewRange()
    fitting.click(*fitting.at(10, 0.257))
    QTest.keyClick(fitting["plot"], Qt.Key.Key_Delete)
    fitting.step_up("degree")
    assert excluded(fitting) == [14]
    hollow = [layer for layer in fitting["plot"].points.layers if layer.marker == "hollow"]
    assert hollow[0].y.tolist() == [0.257]
    assert fitting["plot"].box.viewRange() == view
    fitting.double_click(*fitting.at(10, 0.257))
    assert excluded(fitting) == []


def test_the_exclude_tool_takes_a_click_or_a_box(fitting):
    fitting.click("exclude_button")
    fitting.click(*fitting.at(10, 0.257))
    viewport, start = fitting.at(45, 1.0)
    fitting.drag(viewport, start, fitting.at(55, 0.8)[1])
    assert excluded(fitting) == [14, 19, 20, 21]
    fitting.drag(viewport, start, fitting.at(55, 0.8)[1])
    assert excluded(fitting) == [14]
    assert fitting.analysis.view.x_limits is None


def test_the_wheel_zooms_and_a_drag_pans_until_reset(fitting):
    box = fitting["plot"].box
    whole = box.viewRange()
    viewport, at = fitting.at(50, 0.9)
    fitting.wheel(viewport, at, 3)
    fitting.settle()
    zoomed = box.viewRange()
    assert np.ptp(zoomed[0]) < 0.7 * np.ptp(whole[0])
    assert fitting["residual_plot"].box.viewRange()[0] == pytest.approx(zoomed[0])
    fitting.drag(viewport, at, at + QPoint(60, 0))
    assert box.viewRange()[0][0] < zoomed[0][0]
    assert fitting.analysis.view.x_limits == pytest.approx(box.viewRange()[0])
    fitting.click("reset_zoom_button")
    assert box.viewRange() == whole


def test_a_handle_limits_the_range_in_one_step(fitting, standards):
    fitting.click("x_range_button")
    right = fitting.window.plot.handles.lines[1].value()
    viewport, start = fitting.at(right, 0.4)
    fitting.drag(viewport, start, fitting.at(30, 0.4)[1])
    x, y = np.loadtxt(standards, delimiter=",", skiprows=1).T
    assert fitting.numbers() == pytest.approx(np.polyfit(x[x < 30], y[x < 30], 1)[::-1])
    assert fitting.controller.history.count() == 1
    fitting.click("x_range_button")
    assert fitting["rows_used"].text() == "24 of 24 rows used"


def test_hover_gives_the_row_and_its_values(fitting):
    QTest.qWait(20)
    fitting.move(*fitting.at(10, 0.257))
    fitting.settle()
    assert fitting["plot_hover"].text() == "Row 14\nconc = 10\nabs = 0.257"


def test_points_can_be_picked_on_logarithmic_axes(fitting):
    fitting.click("show_log_x_button")
    fitting.click("show_log_y_button")
    assert is_marked(fitting, 1, np.log10(0.257))
    fitting.double_click(*fitting.at(1, np.log10(0.257)))
    assert excluded(fitting) == [14]


def test_every_outlier_of_many_points_stays_visible_in_a_drag(user, write):
    random = np.random.default_rng(4)
    x = random.uniform(0, 10, 100_000)
    y = 5 * x + random.normal(0, 0.01, len(x))
    odd = np.array([17, 40_001, 99_998])
    x[odd] = 2, 5, 8
    y[odd] = 5 * x[odd] + [8, -8, 0.9]
    user.drop(write(x=x, y=y))
    assert is_marked(user, 2, 18) and is_marked(user, 5, 17) and not is_marked(user, 3, 30)
    user["degree_slider"].setSliderDown(True)
    user["degree_slider"].setValue(2)
    user.wait_for(lambda: user["plot"].picture.scene.outcome.analysis is user.analysis)
    assert user["plot"].picture.is_rough
    for place, residual in zip((2, 5, 8), (8, -8, 0.9), strict=True):
        assert is_marked(user, place, residual, "residual_plot")


@pytest.mark.parametrize("scale", [1e-150, 1e-9, 1e150])
def test_extreme_values_are_drawn_and_can_be_picked(user, write, scale):
    user.drop(write(x=np.arange(1.0, 9) * scale, y=np.array([1, 2, 3, 7, 5, 6, 7, 8]) * scale))
    plot = user["plot"]
    (x,), (y,) = plot.frame.pixels([4 * scale], [7 * scale])
    at = plot.mapFromScene(plot.box.mapToScene(x, y))
    assert plot.viewport().grab().toImage().pixelColor(at).lightness() < 200
    user.double_click(plot.viewport(), at)
    assert excluded(user) == [4]
    assert user.numbers()[1] == pytest.approx(1)


def test_close_ticks_have_different_labels(user, write):
    user.drop(write(x=12345.6 + np.arange(6) / 100, y=np.array([5, 6, 5, 7, 8, 9]) / 1000))
    for name, side in (("residual_plot", "bottom"), ("plot", "left")):
        axis = user[name].axes[side]
        values = axis.tickValues(*axis.range, 500)[0][1]
        assert [float(text) for text in axis.tickStrings(values)] == pytest.approx(
            values, rel=1e-12
        )


def test_titles_are_edited(fitting):
    fitting.menu("titles")
    fitting.type("ask_1", "a < b & c")
    assert fitting["residual_plot"].axes["bottom"].label.toPlainText().strip() == "a < b & c"
