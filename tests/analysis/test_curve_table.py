import numpy as np
import pytest
from scipy.stats import linregress

from curvefit_app.analysis.curve_table import curve_table
from curvefit_app.analysis.outcome import analyse
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.presentation.rounding import supported
from curvefit_app.presentation.sheets.answer_sheets import by_curve, rounded_by_curve
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.tables.table import Column, Table
from tests.support.calibration import analysis_of

DOSES = np.repeat(10.0 ** np.arange(-1, 4.1, 0.5), 2)


def outcome_of(x, ys, kind="polynomial"):
    columns = [Column(name, np.array(y), unit="mV") for name, y in ys.items()]
    table = Table((Column("c", np.array(x), unit="nM"), *columns))
    analysis = Analysis(Dataset(table)).with_settings(x=("c",), y=tuple(ys))
    return analyse(analysis.with_model(kind=kind))


def noise(seed):
    return np.random.default_rng(seed).normal(0, 1, len(DOSES))


def test_lines_give_slopes_in_lab_words_with_their_mean_and_sd():
    ys = {f"y{k}": k * DOSES + 5 + noise(k) for k in (1, 2, 4)}
    outcome = outcome_of(DOSES, ys)
    table = curve_table(outcome)
    slopes = [linregress(DOSES, y).slope for y in ys.values()]
    assert [column.heading for column in table.answers] == ["slope (mV per nM)", "intercept (mV)"]
    assert table.numbers("b1") == pytest.approx(slopes)
    sheet = by_curve(outcome)
    assert list(sheet.columns[0]) == ["y1", "y2", "y4", "Mean", "SD"]
    assert sheet.columns[1][3:] == pytest.approx((np.mean(slopes), np.std(slopes, ddof=1)))


@pytest.mark.parametrize(
    ("hills", "label"), [((-1, -1), "IC50"), ((1, 1), "EC50"), ((1, -1), "EC50 or IC50")]
)
def test_falling_curves_say_ic50_and_a_flat_one_has_no_say(hills, label):
    ys = {f"y{k}": 100 / (1 + (30 / DOSES) ** hill) + noise(k) for k, hill in enumerate(hills)}
    outcome = outcome_of(DOSES, ys | {"flat": 50 + noise(9)}, "4pl")
    sheet = rounded_by_curve(outcome)
    assert sheet.header[:2] == ("Curve", f"{label} (nM)")
    assert sheet.columns[1][2] == sheet.columns[-1][2] == "no response"
    assert float(sheet.columns[1][3]) == pytest.approx(30, rel=0.05)  # the mean of the other two


def test_a_curve_that_fails_keeps_its_row():
    ys = {"good": DOSES + noise(1), "empty": np.full(len(DOSES), np.nan)}
    assert curve_table(outcome_of(DOSES, ys)).rows[1].flag == "not fitted"


@pytest.mark.parametrize("kind", CURVES)
def test_a_curve_declares_only_values_that_it_has(kind):
    definition = CURVES[kind].define({})
    assert set(definition.answers) <= {*definition.meanings, *(q.name for q in definition.derived)}


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (12.34567, 0.0234, "12.346"),
        (49876.5, 432.0, "49880"),
        (-0.00031, 0.012, "-0.0003"),
        (1.23456e-9, 2e-12, "1.2346e-09"),
        (2.0000000000000004, 1e-16, "2"),
        (1.23456789, float("nan"), "1.23457"),
    ],
)
def test_digits_end_at_the_second_of_the_error(value, error, text):
    assert supported(value, error) == text


def test_a_shared_value_has_no_mean_or_sd_across_the_curves():
    x, day = np.tile([1.0, 2, 3, 4], 2), np.repeat([1, 2], 4)
    y = 2 * x + day + [0.1, -0.1, -0.1, 0.1] * 2
    analysis = analysis_of(x, y, columns={"day": day}).with_settings(group="day")
    table = curve_table(analyse(analysis.with_fit(shared=("b1",))))
    assert np.isnan(table.mean_and_sd("b1")).all()
    assert table.mean_and_sd("b0") == pytest.approx((1.5, 0.5**0.5))


def test_a_constant_has_an_r_squared_of_exactly_zero():
    for y in np.random.default_rng(0).normal(5, 1, (20, 16)):
        assert curve_table(analyse(analysis_of(range(16), y, degree=0))).rows[0].r_squared == 0
