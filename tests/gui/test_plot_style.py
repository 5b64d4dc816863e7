import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from curvefit_app.project.curve_key import CurveKey
from curvefit_app.project.project import Project
from curvefit_app.project.view import CurveLook
from tests.support.driver import LEFT, PLAIN, Key
from tests.support.exports import analysis_of, line

X = np.arange(1.0, 9)


def opened(user, analysis):
    user.controller.open(Project.of(analysis))
    user.settle()
    return user["plot"]


def three_curves():
    return analysis_of({"x": X} | {n: i * X + np.cos(X) for i, n in enumerate(("a", "b_{1}", "c"))})


def on_axis(user, axis):
    graph = user["plot" if axis == "y" else "residual_plot"]
    area = graph.axes_area
    beside = QPoint(area.left() - 12, area.center().y())
    return graph.viewport(), beside if axis == "y" else QPoint(
        area.center().x(), area.bottom() + 12
    )


def choose(user, label):
    menu = QApplication.activePopupWidget()
    (wanted,) = (each for each in menu.actions() if each.text().replace("&", "").startswith(label))
    user.click(menu, menu.actionGeometry(wanted).center())


def right_click(user, widget, at):
    user.move(widget, at)
    QTest.mouseClick(widget, Qt.MouseButton.RightButton, PLAIN, at)
    user.settle()


def menu_key(widget):
    at = QPoint(5, 5)
    event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, at, widget.mapToGlobal(at))
    QApplication.sendEvent(widget, event)


def colour_at(user, x, y):
    viewport, at = user.at(x, y)
    return viewport.grab().toImage().pixelColor(at).name().upper()


def test_an_axis_is_set_by_a_double_click_in_one_step(user):
    plot = opened(user, line())
    user.double_click(*on_axis(user, "x"))
    user.type("axis_title", "<b>NO_{3}^{-1}", enter=False)
    user.type("axis_lowest", "0", enter=False)
    user.type("axis_highest", "20", enter=False)
    user.click("axis_reversed")
    user.click("ok")
    assert plot.box.viewRange()[0] == user["residual_plot"].box.viewRange()[0] == [0, 20]
    assert user.at(20, 9)[1].x() < user.at(0, 9)[1].x()
    assert "&lt;b&gt;NO<sub>3</sub><sup>−1</sup>" in user["residual_plot"].axes["bottom"].labelText
    assert colour_at(user, 2, 5 + np.cos(6)) == "#0072B2"
    assert user.controller.history.count() == 1
    user.double_click(*user.at(2, 5 + np.cos(6)))
    assert user.analysis.excluded.rows.tolist() == [1]


@pytest.mark.parametrize("axis", ["x", "y"])
def test_a_click_on_an_axis_reaches_no_point(user, write, axis):
    x, y = np.random.default_rng(1).uniform(size=(2, 5000))  # a point under any pixel
    user.drop(write(x=x, y=y))
    viewport, at = on_axis(user, axis)
    user.double_click(viewport, at)
    user.click("cancel")
    user["plot"].tool.setChecked(True)
    user.click(viewport, at)
    assert not len(user.analysis.excluded.rows) and not len(user.controller.selection)


def test_bad_limits_are_explained_and_cancel_takes_all_back(user):
    opened(user, line())
    before = user.analysis
    user.double_click(*on_axis(user, "y"))
    user.click("axis_log")
    for text, reason in (("0", "above 0"), ("ten", "not a number"), ("1e305", "within")):
        user.type("axis_lowest", text)
        assert reason in user.note("axis_dialog_problem")
    user.type("axis_lowest", "2", enter=False)
    user.click("cancel")
    assert user.analysis == before and not user.sees("axis_dialog")


def test_a_dialog_closes_on_undo_and_a_title_goes_with_its_column(user):
    opened(user, three_curves().with_settings(y=("a",)))
    menu_key(user["plot"])
    choose(user, "y axis")
    user.type("axis_title", "Signal", enter=False)
    user.menu("undo")
    assert not user.sees("axis_dialog") and user.analysis.view.y_title is None
    user.menu("redo")
    user.controller.edit("Reference", lambda analysis: analysis.with_settings(subtract=("c",)))
    assert user.analysis.view.y_title is None
    user.menu("undo")
    assert user.analysis.view.y_title == "Signal"


@pytest.mark.parametrize(("axis", "other"), ["xy", "yx"])
def test_one_axis_is_zoomed_alone(user, axis, other):
    opened(user, line())
    user.wheel(*on_axis(user, axis), 3)
    user.settle()
    first = np.ptp(getattr(user.analysis.view, f"{axis}_limits"))
    right_click(user, *on_axis(user, axis))
    choose(user, "Zoom in")
    assert np.ptp(getattr(user.analysis.view, f"{axis}_limits")) == pytest.approx(0.7 * first)
    assert getattr(user.analysis.view, f"{other}_limits") is None
    user.menu(f"{axis}_axis")
    shown = [float(user[f"axis_{end}"].text()) for end in ("lowest", "highest")]
    assert shown == pytest.approx(getattr(user.analysis.view, f"{axis}_limits"), abs=0.01)


@pytest.mark.parametrize("turned", [False, True])
def test_a_box_is_zoomed_and_reset_returns_to_the_typed_limits(user, turned):
    plot = opened(user, line().with_view(x_ends=(0.0, 14.0), x_reversed=turned, y_reversed=turned))
    (viewport, start), end = user.at(3, 20), user.at(6, 5)[1]
    QTest.mousePress(viewport, LEFT, Qt.KeyboardModifier.ShiftModifier, start)
    QTest.mouseRelease(viewport, LEFT, PLAIN, end)
    user.settle()
    assert np.ravel(plot.box.viewRange()) == pytest.approx([3, 6, 5, 20], abs=0.2)
    QTest.keyClick(plot, Key.Key_Minus)
    assert np.ptp(user.analysis.view.x_limits) == pytest.approx(3 / 0.7, abs=0.1)
    user.menu("reset_zoom")
    assert plot.box.viewRange()[0] == [0, 14]


def test_a_legend_entry_is_clicked_for_its_style(user):
    opened(user, three_curves())
    legend = user["plot_legend"]
    assert [cell.line for cell in legend.cells][1] == [("b_{1}", 0)]
    user.click(legend, legend.cells[1].box.center())
    user.type("curve_name", "K_{m}", enter=False)
    for name, value in (("colour", "Wine"), ("marker", "Star"), ("line", "Dotted")):
        user.pick(f"curve_{name}", value)
    user.click("ok")
    look = CurveLook(CurveKey("b_{1}"), "K_{m}", "#882255", "star", "dotted")
    assert user.analysis.view.curves == (look,)
    assert legend.cells[1].line == [("K", 0), ("m", -1)]
    assert colour_at(user, 3, 3 + np.cos(3)) == "#882255"
    assert user.controller.history.count() == 1


def test_the_legend_covers_nothing_until_it_is_dragged_in(user):
    plot = opened(user, three_curves().with_view(equation=True))
    legend = user["plot_legend"]
    assert legend.geometry().bottom() < plot.notes.y() < plot.notes.geometry().bottom()
    assert plot.notes.geometry().bottom() < plot.axes_area.top()

    def drag_to(place):
        QTest.mousePress(legend, LEFT, PLAIN, QPoint(9, 9))
        QTest.mouseMove(legend, legend.mapFromParent(place))
        QTest.mouseRelease(legend, LEFT, PLAIN, QPoint(9, 9))
        user.settle()

    drag_to(plot.axes_area.bottomRight())
    assert user.analysis.view.legend_at == (1, 1) and plot.axes_area.contains(legend.geometry())
    was = legend.pos()
    QTest.keyClick(legend, Key.Key_Left)
    user.settle()
    assert legend.pos() == was - QPoint(8, 0)
    menu_key(legend)
    choose(user, "Put above")
    assert legend.geometry().bottom() < plot.axes_area.top()
    assert user.controller.history.count() == 3


def test_the_keyboard_alone_reaches_the_legend_and_styles_a_curve(user):
    opened(user, three_curves()).setFocus()
    for _ in range(4):
        if not user["plot_legend"].hasFocus():
            QTest.keyClick(QApplication.focusWidget(), Key.Key_Tab)
    user.keys("")
    user["curve_dialog"].activateWindow()
    user.settle()
    user.keys("first", enter=False)
    for key in (Key.Key_Tab, Key.Key_Down, Key.Key_Down):
        QTest.keyClick(QApplication.focusWidget(), key)
    assert user.analysis.view.curves == (CurveLook(CurveKey("a"), "first", "#D55E00"),)


def test_text_is_added_moved_and_deleted(user):
    opened(user, line())
    viewport, at = user.at(3, 20)
    right_click(user, viewport, at)
    choose(user, "Add text")
    user["text_dialog"].activateWindow()
    user.settle()
    user.keys("<i>r^{2}")
    text = user["plot_text_0"]
    assert text.geometry().adjusted(-3, -3, 3, 3).contains(at)
    assert text.line == [("<i>r", 0), ("2", 1)]
    was = text.pos()
    user.drag(text, QPoint(5, 5), QPoint(65, 35), steps=1)
    assert text.pos() == was + QPoint(60, 30)
    QTest.keyClick(text, Key.Key_Delete)
    user.settle()
    assert not user.sees("plot_text_0")
    user.menu("undo")
    user.menu("undo")
    assert text.isVisible() and text.pos() == was
