"""From a project to its results: rows, groups, reuse, pins and descriptions."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from curvefit_app.analysis.description import conventions, describe
from curvefit_app.analysis.outcome import Workspace, analyse
from curvefit_app.analysis.pins import pinned
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import Cancelled, watching
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.exclusions import Exclusions
from curvefit_app.project.settings import ColumnChoice, Settings
from curvefit_app.tables.table import Column, Table


def analysis_of(x=("x",), y=("y",), /, **columns):
    made = [
        v if isinstance(v, Column) else Column(k, np.array(v, float)) for k, v in columns.items()
    ]
    return Analysis(Dataset(Table(tuple(made))), Settings(ColumnChoice(x, y)))


def text_column(name, cells):
    texts = tuple(dict.fromkeys(filter(None, cells)))
    codes = np.array([texts.index(cell) if cell else -1 for cell in cells], np.int32)
    return Column(name, np.full(len(cells), np.nan), "text", codes=codes, texts=texts)


def noisy(count):
    rng = np.random.default_rng(0)
    x = np.round(rng.uniform(1, 5, count), 2)
    return analysis_of(x=x, y=2 + x * x + rng.normal(size=count) * 0.2, w=rng.uniform(1, 2, count))


def without(analysis, *rows):
    return replace(analysis, excluded=Exclusions(np.array(rows, np.intp)))


def only_fit(analysis, workspace=None, draft=False):
    (result,) = analyse(analysis, workspace, draft).results
    assert result.error is None
    return result.fit


def skipped(result):
    return [entry.rows.tolist() for entry in result.curve.output.skipped]


@pytest.mark.parametrize("count", [30, 6000])
def test_a_workspace_never_changes_a_result(count):
    rng, analysis, workspace = np.random.default_rng(1), noisy(count), Workspace()

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    edits = [
        lambda p: p.with_options(degree=pick(0, 1, 2, 6, "auto"), harmonics=pick(1, 2, 3)),
        lambda p: p.with_model(kind=pick("polynomial", "polynomial", "chebyshev", "fourier")),
        lambda p: p.with_model(centre=pick(None, True, False)),
        lambda p: p.with_penalty(kind=pick("none", "none", "ridge", "lasso", "elastic-net")),
        lambda p: p.with_penalty(strength=pick(0, 0.01, 3, 3, None), scale=pick(True, False)),
        lambda p: p.with_weighting(kind=pick("none", "1/x", "column"), column="w"),
        lambda p: p.with_settings(x_range=pick((None, None), (2, None))),
        lambda p: without(p, *sorted(rng.choice(count, 2, replace=False))),
    ]
    grid = (np.linspace(2.5, 4.5, 5),)
    for _ in range(70):
        analysis = pick(*edits)(analysis)
        if analysis.settings.fit.model.options.get("degree") == "auto":  # slow with the others
            analysis = analysis.with_penalty(kind=pick("none", "ridge"))
        reused, fresh = only_fit(analysis, workspace), only_fit(analysis)
        assert reused.solution.terms == fresh.solution.terms
        assert reused.statistics.r_squared == pytest.approx(fresh.statistics.r_squared)
        ours, right = reused.predict(grid), fresh.predict(grid)
        assert ours.y == pytest.approx(right.y, rel=1e-8)
        assert ours.prediction == pytest.approx(right.prediction, rel=1e-8, nan_ok=True)


def test_an_excluded_row_is_as_good_as_absent():
    analysis = noisy(40).with_weighting(kind="column", column="w").with_penalty(kind="ridge")
    fewer = analysis_of(**{c.name: np.delete(c.values, [3, 17]) for c in analysis.table.columns})
    fits = only_fit(without(analysis, 3, 17)), only_fit(replace(fewer, settings=analysis.settings))
    ours, right = (fit.predict((np.linspace(1, 5, 50),)) for fit in fits)
    assert ours.y == pytest.approx(right.y) and ours.prediction == pytest.approx(right.prediction)


def test_a_draft_holds_iterated_weights_and_is_not_kept():
    analysis, workspace = noisy(3000).with_weighting(kind="1/y^2"), Workspace()
    assert not only_fit(analysis, workspace, draft=True).provisional
    analysis = analysis.with_options(degree=2)
    assert only_fit(analysis, workspace, draft=True).provisional
    final = only_fit(analysis, workspace)
    assert not final.provisional
    assert final.solution.coefficients == pytest.approx(only_fit(analysis).solution.coefficients)


def test_a_cancelled_fit_leaves_the_workspace_sound():
    analysis, workspace = noisy(200).with_options(degree=6).with_penalty(kind="lasso"), Workspace()
    for allowed in (0, 3, 8, 15):
        turns = iter(range(allowed))

        def listener(_, turns=turns):
            if next(turns, None) is None:
                raise Cancelled

        with pytest.raises(Cancelled), watching(listener):
            analyse(analysis.with_penalty(l1_ratio=allowed / 200), workspace)
    analysis = analysis.with_penalty(l1_ratio=1.0)
    assert only_fit(analysis, workspace).equation == only_fit(analysis).equation


@pytest.mark.parametrize("degree", [2, 20])  # the second fails
@pytest.mark.parametrize("penalty", ["none", "lasso"])
def test_old_rows_are_freed_without_the_collector(penalty, degree):
    analysis = noisy(15).with_options(degree=degree).with_penalty(kind=penalty, strength=1)
    workspace = Workspace()
    gc.disable()
    try:
        outcome = analyse(without(analysis, 0), workspace)
        assert all(fit.equation for _, fit in outcome.fitted)
        rows = weakref.ref(outcome.results[0].curve.output.data.domain)
        for row in (1, 2, 3):
            outcome = analyse(without(analysis, row), workspace)
        assert rows() is None
    finally:
        gc.enable()


def test_each_output_has_its_own_rows_and_a_failure_stops_no_other():
    nan = np.nan
    analysis = analysis_of(
        ("x",), ("a", "b", "c"), x=[1, 2, 3, 4], a=[2, 4, 6, 8], b=[1, nan, 3, 4], c=[nan] * 4
    )
    outcome = analyse(analysis)
    a, b, c = outcome.results
    assert (a.fit.n, b.fit.n, c.fit) == (4, 3, None)
    assert (skipped(a), skipped(b)) == ([], [[1]])
    assert b.fit.solution.coefficients.tolist() == [0, 1]
    assert str(outcome.failure).startswith("c: ")


def test_groups_keep_the_tables_row_numbers():
    plates = text_column("plate", ["A10", "A2", "A10 ", "A2", "", "A10", "A2"])
    analysis = analysis_of(x=[1, 1, 2, 2, 9, 3, 3], y=[1, 5, 2, 7, 0, 3, 99], plate=plates)
    first, second = analyse(without(analysis.with_settings(group="plate"), 6)).results
    assert (first.curve.group, second.curve.group) == ("A2", "A10")
    assert first.fit.solution.coefficients.tolist() == [3, 2]
    assert second.fit.solution.coefficients.tolist() == [0, 1]
    assert (skipped(first), skipped(second)) == ([[6], [4]], [[4]])


def test_numbers_group_in_their_own_order_up_to_a_limit():
    analysis = analysis_of(x=[1, 2, 1, 2], y=[1, 2, 3, 5], t=[10, 10, 9, 9]).with_settings(
        group="t"
    )
    assert [result.curve.group for result in analyse(analysis).results] == ["9", "10"]
    with pytest.raises(CurvefitError, match="1,000 groups"):
        analyse(noisy(1001).with_settings(group="w"))


def test_replicate_columns_are_one_response():
    analysis = analysis_of(("x",), ("a", "b"), x=[1, 2, 3], a=[1, 2, 4], b=[2, np.nan, 3])
    fit = only_fit(analysis.with_settings(replicate_columns=True))
    right = np.polyfit([1, 2, 3, 1, 3], [1, 2, 4, 2, 3], 1)[::-1]
    assert fit.solution.coefficients == pytest.approx(right)


def test_subtracted_blanks_stay_out_of_the_fit():
    analysis = analysis_of(x=[0, 0, 0, 1, 2], y=[0.1, 0.3, 9, 1.2, 2.2])
    analysis = analysis.with_settings(subtract_blank=True)
    fit = only_fit(without(analysis, 2))
    assert (fit.n, fit.solution.coefficients) == (2, pytest.approx([0, 1], abs=1e-14))
    assert "no blank" in str(analyse(without(analysis, 0, 1, 2)).failure)


def test_a_pin_keeps_the_curve_and_is_made_once():
    outcome = analyse(analysis_of(x=[1, 2, 3, 4], y=[1, 4, 9, 16]).with_options(degree=2))
    (pin,) = pinned(analyse(pinned(outcome))).pins
    x, y = np.transpose(pin.points)
    assert (pin.values, x.min(), x.max()) == ((0, 0, 1), 1, 4)
    assert y == pytest.approx(x * x)


def test_the_description_and_the_conventions_follow_the_settings():
    analysis = noisy(30).with_options(degree=3).with_weighting(kind="1/x^2")
    outcome = analyse(analysis.with_penalty(kind="ridge", strength=0.5).with_model(intercept=False))
    ((result, fit),) = outcome.fitted
    assert describe(fit) == "Polynomial, degree 3, no intercept, weights 1/x², ridge λ = 0.5"
    rules = " ".join(conventions(outcome, result, fit))
    assert all(part in rules for part in ("1/x²", "RSS + λ·Σβ²", "uncentred"))
