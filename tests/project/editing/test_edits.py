from dataclasses import replace

import numpy as np
import pytest

from curvefit_app import limits
from curvefit_app.analysis.description import describe
from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.pins import pinned
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.errors import CurvefitError
from curvefit_app.project.columns import resolve
from curvefit_app.project.editing import edits
from curvefit_app.project.editing.computed import add_computed
from curvefit_app.project.loading.opening import blank_analysis
from curvefit_app.project.records import Unknown
from curvefit_app.tables.values.cells import format_cell


def typed(*lines, analysis=None, top=0, left=0):
    rows = range(top, top + len(lines))
    block = [text.split("|") for text in lines]
    return edits.set_cells(analysis or blank_analysis(), rows, left, block)


def shown(analysis, place):
    column = analysis.table.columns[place]
    return [format_cell(column, row) for row in range(analysis.table.row_count)]


def test_a_sheet_typed_from_nothing_can_be_fitted():
    analysis = typed("1|3", "2|5,0", "3|7", "4|n/a")
    ((_, fit),) = analyse(analysis).fitted
    assert fit.solution.coefficients == pytest.approx([1, 2])
    assert (shown(analysis, 1), analysis.dataset.edited) == (["3", "5", "7", "n/a"], True)


def test_untouched_columns_are_shared():
    analysis = typed("1|3", "2|5")
    assert typed("9", analysis=analysis).table.columns[1] is analysis.table.columns[1]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["2026-03-01", "2026-03-02T10:00:00"], "datetime"),
        (["Date", "2026-03-01"], "datetime"),
        (["0:01:30", "0:02:00"], "duration"),
        (["a", "b", "3"], "text"),
        (["1", "2", "c"], "number"),
    ],
)
def test_an_empty_column_takes_the_kind_of_what_is_typed(cells, kind):
    analysis = typed(*cells)
    assert (analysis.table.columns[0].kind, shown(analysis, 0)) == (kind, cells)


def test_a_date_typed_by_mistake_can_be_typed_over():
    column = typed("5", analysis=typed("2026-03-01")).table.columns[0]
    assert (column.kind, column.values.tolist()) == ("number", [5])


def test_one_number_does_not_make_labels_a_column_of_numbers():
    assert typed("5", analysis=typed("a", "b", "c")).table.columns[0].kind == "text"


def test_single_weights_can_be_typed():
    analysis = edits.add_weight_column(typed("1|1", "2|2", "3|4", "4|4"))
    ((_, fit),) = analyse(typed("9", analysis=analysis, top=2, left=2)).fitted
    wanted = np.polyfit([1, 2, 3, 4], [1, 2, 4, 4], 1, w=[1, 1, 3, 1])
    assert fit.solution.coefficients == pytest.approx(wanted[::-1])


@pytest.mark.parametrize(
    "name", ["=1+1", "<b>x", "a < b", "$x$", "R&D", "濃度", "c [mM]", "pi", "min", "x²", "c0", "1"]
)
def test_a_formula_follows_a_column_of_any_name(name):
    analysis = add_computed(typed("2|3"), "z", "min(x, 9) * pi / y")
    analysis = typed("6", analysis=edits.rename_column(analysis, 0, name))
    assert analysis.table.columns[2].values == pytest.approx([2 * np.pi])
    assert edits.rename_column(analysis, 0, "x").dataset.computed[0].formula == "min(x, 9) * pi / y"
    bracketed = add_computed(analysis, "w", f"2*[{name.replace(']', ']]')}]")
    assert shown(typed("7", analysis=bracketed), 3) == ["14"]


def test_a_column_called_pi_is_meant_only_if_it_was_there_first():
    before = add_computed(edits.rename_column(typed("2|3"), 0, "pi"), "z", "pi*y")
    assert shown(typed("4", analysis=before), 2) == ["12"]


def test_a_computed_cell_is_empty_where_it_has_no_value():
    analysis = typed("-1|1", "|1", "100|1")
    assert shown(add_computed(analysis, "z", "log10(x)"), 2) == ["", "", "2"]
    assert shown(add_computed(analysis, "z", "(x > 0)"), 2) == ["0", "", "1"]


def test_a_new_name_is_followed_everywhere():
    analysis = typed("1|3|4|a|1", "2|5|5|a|1", "3|8|9|a|1")
    names = analysis.table.names
    analysis = analysis.with_settings(y=names[1:3], group=names[3])
    analysis = pinned(analyse(analysis.with_weighting(kind="column", column=names[4])))
    analysis = replace(analysis, unknowns=(Unknown("u", (4.0,), y=names[1], group="a"),))
    for place, name in enumerate("pqrst"):
        analysis = edits.rename_column(analysis, place, name)
    outcome = analyse(analysis)
    (first, fit), (second, _) = outcome.fitted
    assert first.curve.label == "q, a"
    assert describe(fit).endswith("weights from t") and "column t." in fit.weights.rule
    assert [len(unknowns_for(outcome, result)) for result in (first, second)] == [1, 0]
    assert [pin.key for pin in analysis.pins] == [first.curve.key, second.curve.key]


def test_a_new_column_may_take_the_name_that_a_renamed_one_had():
    analysis = add_computed(edits.rename_column(typed("1|3", "2|5"), 1, "old"), "y", "10*old")
    assert analyse(analysis).fitted[0][1].y.tolist() == [3, 5]
    analysis = analysis.with_settings(y=(resolve(analysis.table, "y"),))
    assert analyse(analysis).fitted[0][1].y.tolist() == [30, 50]


SHEET = add_computed(typed("1|2"), "z", "x + y")


@pytest.mark.parametrize(
    "edit",
    [
        lambda: typed("1", analysis=SHEET, left=2),
        lambda: typed("1,234", analysis=SHEET),
        lambda: typed("1", analysis=SHEET, left=limits.COLUMNS),
        lambda: edits.insert_rows(SHEET, 0, limits.ROWS),
        lambda: edits.rename_column(SHEET, 0, " y "),
        lambda: edits.rename_column(SHEET, 0, " "),
        lambda: edits.remove_columns(SHEET, [0, 1, 2]),
        lambda: add_computed(SHEET, "w", "x + nowhere"),
        lambda: add_computed(SHEET, "w", "__import__('os')"),
        lambda: add_computed(SHEET, "z", "x"),
    ],
)
def test_refusals(edit):
    with pytest.raises(CurvefitError):
        edit()


def test_an_edit_that_changes_nothing_gives_the_same_project():
    assert edits.set_cells(SHEET, [], 0, []) is SHEET
    assert edits.exclude(SHEET, np.array([0]), False) is SHEET
    assert edits.rename_column(SHEET, 0, "x ") is SHEET
