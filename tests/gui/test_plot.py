import re
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.path import Path
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from curvefit_app.presentation.plot.marks import Depth
from curvefit_app.project.project import Project
from tests.support.exports import analysis_of, exported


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
    (ring,) = (mark for mark in fitting["plot"].marks if mark.depth == Depth.SELECTION)
    assert (ring.x.tolist(), ring.y.tolist()) == ([50], [0.9172])


def test_delete_excludes_and_the_point_stays_hollow_in_a_view_that_holds_still(fitting):
    view = fitting["plot"].box.viewRange()
    fitting.click(*fitting.at(10, 0.257))
    QTest.keyClick(fitting["plot"], Qt.Key.Key_Delete)
    fitting.step_up("degree")
    assert excluded(fitting) == [14]
    hollow = [mark for mark in fitting["plot"].marks if mark.meaning.startswith("Hollow")]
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
    assert fitting["plot_hover"].text() == "Row 14\nconc = 10\nabs = 0.2570"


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
    user.wait_for(lambda: user["plot"].outcome.analysis is user.analysis)
    assert user["plot"].is_draft
    for place, residual in zip((2, 5, 8), (8, -8, 0.9), strict=True):
        assert is_marked(user, place, residual, "residual_plot")


@pytest.mark.parametrize("scale", [1e-150, 1e-9, 1e150])
def test_extreme_values_are_drawn_and_can_be_picked(user, write, scale):
    user.drop(write(x=np.arange(1.0, 9) * scale, y=np.array([1, 2, 3, 7, 5, 6, 7, 8]) * scale))
    plot = user["plot"]
    (x,), (y,) = plot.surface.pixels([4 * scale], [7 * scale])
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


def opened(user, analysis):
    user.controller.open(Project.of(analysis))
    user.settle()


@pytest.mark.parametrize("replicates", [True, False])
@pytest.mark.parametrize("gesture", ["double click", "box"])
def test_one_bad_cell_among_several_y_columns_is_excluded_alone(user, replicates, gesture):
    x = np.arange(1.0, 7)
    a, b = 2 * x + np.cos(x) / 9, 2 * x + np.sin(x) / 9
    b[2] = 11
    opened(user, analysis_of({"x": x, "a": a, "b": b}).with_settings(replicate_columns=replicates))

    def toggle():
        if gesture == "box":
            user["plot"].tool.setChecked(True)
            user.drag(*user.at(2.7, 11.6), user.at(3.3, 10.4)[1])
        else:
            user.double_click(*user.at(3, 11))
        return [result.fit for result in user.controller.outcome.results]

    good = np.delete(x, 2), np.delete(b, 2)
    wanted = [(np.r_[x, good[0]], np.r_[a, good[1]])] if replicates else [(x, a), good]
    for fit, points in zip(toggle(), wanted, strict=True):
        assert fit.values((x,)) == pytest.approx(np.polyval(np.polyfit(*points, 1), x))
    assert sum(fit.n for fit in toggle()) == 12


def svg_markers(svg):
    """The colour, position and outline of each marker."""
    outlines = {f"#{path.get('id')}": path.get("d") for path in svg.findall(".//{*}defs/{*}path")}
    for use in svg.findall(".//{*}use"):
        corners = re.findall(r"-?[\d.]+", outlines[use.get("{http://www.w3.org/1999/xlink}href")])
        colour = re.search("fill: (#\\w+)", use.get("style"))[1]
        yield colour, float(use.get("x")), float(use.get("y")), np.reshape(corners, (-1, 2))


def test_the_screen_and_the_figure_agree_in_markers_colours_and_ranges(user):
    x = np.arange(1.0, 5)
    curves = {f"c{i}": 10 * i + 3 * np.array([1, -1, -1, 1]) for i in range(10)}
    analysis = analysis_of({"x": x} | curves).with_view(
        legend=False, confidence_band=False, residuals=False
    )
    opened(user, analysis)
    plot, svg = user["plot"], ElementTree.fromstring(exported(analysis, "figure-svg"))
    image, box = plot.viewport().grab().toImage(), plot.box.sceneBoundingRect()
    (frame,) = (p for p in svg.findall(".//{*}path") if p.get("d").count("M") > 5)
    left, top, _, bottom, right = map(float, re.findall(r"[\d.]+", frame.get("d"))[:5])
    markers = list(svg_markers(svg))
    assert len(markers) == 40
    assert len({m[0] for m in markers}) == len({m[3].tobytes() for m in markers}) == 10
    steps = np.mgrid[-6:7, -6:7].reshape(2, -1).T
    shapes = {m[0]: Path(m[3].astype(float) * 1.5) for m in markers}  # 1.5 pixels to a point
    for colour, across, down, _ in markers:
        # The same share of each axis must hold the same marker, so the ranges are the same too.
        middle = QPoint(
            int(box.left() + (across - left) / (right - left) * box.width()),
            int(box.top() + (down - top) / (bottom - top) * box.height()),
        )
        assert image.pixelColor(middle).name() == colour
        full = 765 - sum(QColor(colour).getRgb()[:3])
        overlaps = {}
        for dx, dy in np.ndindex(3, 3):  # the two may round to neighbouring pixels
            at = [middle + QPoint(i + dx - 1, j + dy - 1) for i, j in steps.tolist()]
            inked = np.array([765 - sum(image.pixelColor(p).getRgb()[:3]) > full / 2 for p in at])
            for name, shape in shapes.items():
                inside = shape.contains_points(steps)
                overlap = (inked & inside).sum() / (inked | inside).sum()
                overlaps[name] = max(overlaps.get(name, 0), overlap)
        assert max(overlaps, key=overlaps.get) == colour
