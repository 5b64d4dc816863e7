"""What must hold whenever the window is at rest. The oracle is a fit that reuses nothing."""

import math
import re

import numpy as np

from curvefit_app.analysis.chain.updating import all_up_to_date
from curvefit_app.analysis.outcome import analyse
from curvefit_app.errors import CurvefitError
from curvefit_app.gui.results.sheet_view import SheetView
from curvefit_app.gui.results.tab import Page, Tab
from curvefit_app.gui.workers import Stopped
from curvefit_app.presentation.equations.short_equation import short_equation
from curvefit_app.presentation.rounding import unrounded
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.project.storage.project_file import load_project, save_project
from tests.support.saved_examples import contents

_NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")


def assert_same_project(opened, saved):
    (place, ours), (current, theirs) = contents(opened), contents(saved)
    assert place == current
    for one, other in zip(ours, theirs, strict=True):
        assert not (changed := [key for key in other if one[key] != other[key]]), changed


def check_saving(project, path):
    """Returns the project as it was saved, with every analysis of its chain up to date."""
    save_project(saved := all_up_to_date(project), path)
    assert_same_project(load_project(path), saved)
    # The analysis on show must have been up to date already.
    assert_same_project(project.analysis, saved.analysis)
    return saved


def check_fit(user):
    """The plot and the equation. Returns the fresh outcome, or None if nothing can be fitted."""
    controller = user.controller
    try:
        fresh = analyse(user.analysis)
        fits, failure = [fit for _, fit in fresh.fitted], fresh.failure
    except CurvefitError as error:
        fits, failure = [], error
    assert controller.is_current
    assert user.sees("fit_problem") == bool(failure), failure
    assert user.sees("equation") == bool(fits)
    if not fits:
        return None
    plot, equation = user["plot"], user["equation"]
    assert equation.isEnabled() and not plot.faded and not plot.is_draft
    assert plot.outcome.analysis is user.analysis
    for fit, (_, shown) in zip(fits, controller.outcome.fitted, strict=True):
        ours, theirs = (each.values(fit.domain.x) for each in (shown, fit))
        np.testing.assert_allclose(ours, theirs, 0, 1e-7 * np.abs(theirs).max())
    text = short_equation(controller.outcome.fitted[0][1])
    assert text[:200] in equation.text() or controller.highlighted_curve
    return fresh


def check_tab(user, fresh):
    """Every cell in the open tab's tables. Returns the names of those tables."""
    tab = user["results"].currentWidget().findChild(Tab)
    # Compare's numbers are those of other fits, which take seconds.
    if tab.title == "Compare" or isinstance(tab.watcher.error, Stopped):
        return []
    try:
        page = tab.compute(fresh)
    except CurvefitError:
        page = Page()
    more = page.more if isinstance(page.more, tuple) else ()
    wanted = [s for s in (page.sheet, *more) if isinstance(s, Sheet) and s.row_count]
    views = [v for v in tab.findChildren(SheetView) if v.isVisible() and v.rows.count]
    titles = sorted(view.rows.sheet.title for view in views)
    assert titles == sorted(sheet.title for sheet in wanted), (titles, [s.title for s in wanted])
    for view in views:
        assert not view.faded, view.objectName()
        _compare(view.rows, next(s for s in wanted if s.title == view.rows.sheet.title))
    return [view.objectName() for view in views]


def _compare(model, sheet):
    assert model.count == sheet.row_count, (sheet.title, model.count, sheet.row_count)
    # The table of curves adds a column of ticks and moves its flags, so match by title.
    unmatched = list(zip(model.sheet.header, model.sheet.columns, strict=True))
    for title, cells in zip(sheet.header, sheet.columns, strict=True):
        place = next((i for i, (own, _) in enumerate(unmatched) if own == title), None)
        if place is None:
            assert title == "Flag" and not sheet.flags.any(), f"{sheet.title} lacks {title}"
            continue
        for shown, row in zip(unmatched.pop(place)[1], model.order, strict=True):
            assert _agree(shown, cells[row]), (sheet.title, title, row, shown, cells[row])
    assert {title for title, _ in unmatched} <= {"✓"}


def _agree(shown, fresh):
    """A refit from a remembered factorisation may differ in its last digits."""
    shown, fresh = unrounded(shown), unrounded(fresh)
    if shown == fresh:
        return True
    if isinstance(shown, str) and isinstance(fresh, str):
        ours, theirs = _NUMBER.split(shown), _NUMBER.split(fresh)
        numbers = zip(map(float, ours[1::2]), map(float, theirs[1::2]), strict=True)
        return ours[::2] == theirs[::2] and all(_agree(*pair) for pair in numbers)
    if not (isinstance(shown, float) and isinstance(fresh, float)):
        return False
    return math.isclose(shown, fresh, rel_tol=1e-6) or (math.isnan(shown) and math.isnan(fresh))


def features_of(project):
    """What a checked project had, to show how far the random use got."""
    analysis = project.analysis
    view, fit = analysis.view, analysis.settings.fit
    has = {
        "a plate map": analysis.dataset.plate_map,
        "a chain": analysis.link,
        "several files": len(analysis.dataset.sources) > 1,
        "shared parameters": fit.shared or fit.reference,
        "a curve's style": view.curves,
        "an axis's style": view.x_title or view.y_title or view.x_reversed or view.y_reversed,
        "a text": view.texts,
        "a pin": analysis.pins,
        "placed peaks": fit.model.placed,
    }
    return [name for name, value in has.items() if value]
