"""Curves, observations and unknowns are known by keys, never by how they are labelled."""

import numpy as np
from pytest import approx

from curvefit_app.analysis.left_out import with_reasons
from curvefit_app.analysis.outcome import Workspace, analyse
from curvefit_app.analysis.readings.calibration import unknowns_of
from curvefit_app.analysis.row_view import reasons_at
from curvefit_app.presentation.sheets.unknowns_editor import editor_of, with_cell
from curvefit_app.project.editing import edits
from curvefit_app.project.loading.opening import analysis_of
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions


def opened(lines, **settings):
    analysis = analysis_of(read_text("\n".join(lines)), "data.csv", ReadOptions())
    return analysis.with_settings(**settings)


def read_off(analysis):
    outcome = analyse(analysis)
    return [unknowns_of(outcome, result).x.tolist() for result in outcome.results]


def test_a_group_named_like_the_y_column_keeps_its_own_unknown():
    rows = [f"{x},{slope * x},{g}" for g, slope in (("A", 1), ("B", 2)) for x in range(1, 5)]
    analysis = opened(["x,A,g", *rows, ",3,A"], x=("x",), y=("A",), group="g", from_rows=True)
    assert read_off(analysis) == [approx([3]), []]


X, FIRST, SECOND = [1, 2, 3, 4, 5], [2.1, 3.9, 6.2, 7.9, 10.1], [1.9, 4.1, 60.0, 8.2, 9.8]
REPLICATES = ["x,a,b", *(f"{x},{a},{b}" for x, a, b in zip(X, FIRST, SECOND, strict=True))]


def line(analysis):
    return analyse(analysis).fitted[0][1].solution.coefficients[::-1]


def test_one_bad_cell_among_replicate_columns_is_excluded_alone():
    analysis = opened(REPLICATES, y=("a", "b"), replicate_columns=True)
    analysis = edits.exclude(analysis, np.array([2]), column="b")
    wanted = np.polyfit(np.delete(X + X, 7), np.delete(FIRST + SECOND, 7), 1)
    assert line(analysis) == approx(wanted)
    outcome = analyse(analysis)
    left_out = outcome.curves[0].left_out
    assert (left_out.rows.tolist(), left_out.columns.tolist()) == ([2], [1])
    assert [bool(reasons_at(outcome, np.array([2]), c)[0]) for c in "xab"] == [False, False, True]
    (listed,) = with_reasons(outcome, outcome.results[0])
    assert (listed.reason, listed.rows.tolist()) == ("excluded by the user, in b", [2])
    assert line(edits.insert_rows(analysis, 0)) == approx(wanted)


def test_restoring_one_cell_of_an_excluded_row_leaves_the_other_out():
    analysis = edits.exclude(opened(REPLICATES, y=("a", "b")), np.array([2]))
    outcome = analyse(edits.exclude(analysis, np.array([2]), column="a"))
    assert [fit.n for _, fit in outcome.fitted] == [5, 4]


def test_changing_one_of_a_thousand_curves_refits_only_that_one():
    rows = [f"{x},{g + x * x},c{g}" for g in range(1000) for x in range(4)]
    analysis, workspace = opened(["x,y,g", *rows], group="g"), Workspace()
    before = analyse(analysis, workspace).results
    changes = {
        7: lambda a: edits.exclude(a, np.array([29])),
        500: lambda a: edits.set_cells(a, [2001], 1, [["0"]]),
    }
    for place, change in changes.items():
        analysis = change(analysis)
        after = analyse(analysis, workspace).results
        assert [i for i in range(1000) if after[i] is not before[i]] == [place]
        before = after
    assert before[7].fit.solution.coefficients[::-1] == approx(
        np.polyfit([0, 2, 3], [7, 11, 16], 1)
    )


def test_a_typed_dilution_stays_with_its_sample_as_rows_move():
    rows = ["1,2", "2,4", "3,6", "4,8", ",3", ",5"]
    analysis = opened(["x,y", *rows], from_rows=True)
    analysis = with_cell(analysis, editor_of(analyse(analysis)).unknowns[1], "dilution", "10")
    assert read_off(edits.remove_rows(analysis, np.array([0, 4]))) == [approx([25])]
    assert read_off(edits.remove_rows(analysis, np.array([5]))) == [approx([1.5])]
