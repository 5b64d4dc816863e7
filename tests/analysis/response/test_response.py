"""The response, through the command, against arithmetic on the file's own numbers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

from tests.support.fit_command import fit, fit_json, refusal

X = np.array([1.0, 2, 5, 10, 20, 50])
NOISE = np.array([0.02, -0.03, 0.01, 0.04, -0.05, 0.02])


@pytest.fixture
def table(tmp_path):
    def written(**columns):
        pd.DataFrame(columns).to_csv(tmp_path / "run.csv", index=False)
        return tmp_path / "run.csv"

    return written


def values(found, field="value"):
    return [coefficient[field] for coefficient in found["coefficients"]]


def test_the_reference_goes_first_then_the_standard_then_the_blank(table):
    x = np.r_[0, 0, X, np.nan]
    reference, standard = np.linspace(3, 5, 9), np.linspace(90, 130, 9)
    ratio = np.r_[0.21, 0.19, 0.2 + 0.5 * X + NOISE, 4.2]
    path = table(conc=x, signal=ratio * standard + reference, ref=reference, IS=standard)
    words = "--y", "signal", "--subtract", "ref", "--divide-by", "IS", "--subtract-blank"
    (found,) = fit_json(path, *words, "--unknown", "4.2")
    slope, intercept = np.polyfit(X, ratio[2:-1] - 0.2, 1)
    assert values(found) == approx([intercept, slope])
    # The row in the table and the typed ratio are one and the same sample.
    assert [u["x"] for u in found["unknowns"]] == approx([(4.0 - intercept) / slope] * 2)
    assert (found["y"], found["response"]) == ("signal", "(signal − ref)/IS − blank")
    assert found["equation"].startswith("(signal − ref)/IS − blank = ")
    assert "typed reading" in fit(path, *words)[1]


@pytest.mark.parametrize(
    ("cell", "reason"),
    [(0, "the internal standard, IS, is 0"), (-4, "IS, is negative"), (None, "IS has no number")],
)
def test_a_bad_internal_standard_loses_only_its_own_reading(table, cell, reason):
    area = np.r_[100 * (X + NOISE), 700, 900, 300]
    standard = [100, 100, cell, 100, 100, 100, 100, cell, cell]
    path = table(name=[*"abcdef", "P", "P", "Q"], conc=[*X, *[None] * 3], area=area, IS=standard)
    words = "--y", "area", "--divide-by", "IS"
    (found,) = fit_json(path, *words)
    slope, intercept = np.polyfit(np.delete(X, 2), np.delete(X + NOISE, 2), 1)
    assert values(found) == approx([intercept, slope])
    one_left, none_left = found["unknowns"]
    assert (one_left["x"], none_left["x"]) == (approx((7 - intercept) / slope), None)
    assert reason in one_left["note"]
    assert reason in none_left["note"]
    assert reason in fit(path, *words)[1].partition("Rows left out")[2]


def test_an_sd_column_is_divided_like_its_y(table):
    standard = np.array([50.0, 100, 200, 80, 120, 60])
    path = table(conc=X, area=(X + NOISE) * standard, IS=standard, sd=np.full(6, 3.0))
    (found,) = fit_json(path, "--y", "area", "--divide-by", "IS", "--sigma-column", "sd")
    peer = sm.WLS(X + NOISE, sm.add_constant(X), (standard / 3) ** 2).fit()
    assert values(found) == approx(peer.params)


def test_several_standards_are_paired_with_the_y_columns_in_order(table):
    one, other = np.linspace(90, 110, 6), np.linspace(60, 30, 6)
    path = table(conc=X, a=2 * X * one, b=3 * X * other, isa=one, isb=other, c=X)
    words = "--y", "a", "--y", "b", "--divide-by", "isa", "--divide-by", "isb"
    assert [values(found)[1] for found in fit_json(path, *words)] == approx([2, 3])
    assert "one for each" in refusal(path, *words, "--y", "c")
    assert "its own reference" in refusal(path, "--y", "a", "--subtract", "a")


@pytest.mark.parametrize(
    ("conc", "area", "standard"),
    [
        ("{} Conc (ng/mL)", "{} Area", "{} IS Area"),
        ("Nominal_{}", "Area_{}", "IS_Area_{}"),
        ("{} Exp. Conc.", "{} Results Area", "{} (ISTD) Results Area"),
        ("{} Amount", "{} Area", "{}-d3 Area"),
    ],
)
def test_each_analyte_of_a_wide_export_has_its_own_x_and_standard(table, conc, area, standard):
    columns = {"Sample": [*(f"STD{i}" for i in range(1, 7)), "Patient"]}
    for name, step, slope in (("Vitamin B1", 1, 0.2), ("Vitamin B12", 30, 0.01)):
        own = np.linspace(1000, 1000 + 20 * step, 7)
        columns[conc.format(name)] = [*X * step, None]
        columns[area.format(name)] = np.r_[X, 7] * step * slope * own
        columns[standard.format(name)] = own
    path = table(**columns)
    stacked = " ".join(standard.replace("{}-d3", "IS").replace("{}", "").split()).strip("_")
    first, second = fit_json(path, "--divide-by", stacked)
    assert (first["group"], second["group"]) == ("Vitamin B1", "Vitamin B12")
    assert [values(first)[1], values(second)[1]] == approx([0.2, 0.01])
    assert [found["unknowns"][0]["x"] for found in (first, second)] == approx([7, 210])
    # The file's own columns can still be named.
    named = [text.format("Vitamin B12") for text in (conc, area, standard)]
    (alone,) = fit_json(path, "--x", named[0], "--y", named[1], "--divide-by", named[2])
    assert values(alone)[1] == approx(0.01)


def test_one_group_of_blanks_serves_every_curve_that_has_none(table):
    group = ["A"] * 6 + ["B"] * 7 + ["Blank"] * 2 + ["Vehicle"]
    y = [*(1 + X), *(1 + 2 * X), 0.25, 0.9, 1.1, 30]
    path = table(curve=group, conc=[*X, *X, 0, 0, 0, 0], od=y)
    first, second = fit_json(path, "--group", "curve", "--subtract-blank")
    assert [first["blank"], second["blank"]] == approx([1, 0.25])
    assert values(first) == approx([0, 1], abs=1e-9)


LOW, HIGH = np.array([9.0, 11, 10.6, 9.4]), np.array([208.0, 212, 210])
SIGNAL = 20 + 3 * X + 30 * NOISE
CONTROLS = "--zero", "Low", "--hundred", "High"


@pytest.fixture
def screen(table):
    group = ["A"] * 6 + ["Low"] * 4 + ["High"] * 3
    path = table(compound=group, dose=[*X, *[None] * 4, 0, 0, 0], signal=[*SIGNAL, *LOW, *HIGH])
    return path, "--group", "compound"


def test_a_group_with_no_dose_is_listed_and_is_no_error(screen):
    status, out, _ = fit(*screen)
    assert status == 0
    assert "rows 7-13 (High and Low: a control" in out


def test_a_percentage_carries_the_errors_of_both_controls(screen):
    (found,) = fit_json(*screen, *CONTROLS, "--unknown", "110")
    peer = sm.OLS((SIGNAL - 10) / 2, sm.add_constant(X)).fit()
    assert values(found) == approx(peer.params)
    intercept, slope = peer.params
    assert found["unknowns"][0]["x"] == approx((50 - intercept) / slope)

    def variance_of_mean(readings):  # pooled with the curve's, which counts as four readings
        dof = len(readings) - 1
        return (dof * np.var(readings / 2, ddof=1) + 4 * peer.scale) / (dof + 4) / len(readings)

    low, high = variance_of_mean(LOW), variance_of_mean(HIGH)
    more = [
        (1 - intercept / 100) ** 2 * low + (intercept / 100) ** 2 * high,
        (slope / 100) ** 2 * (low + high),
    ]
    assert values(found, "se") == approx(np.sqrt(peer.bse**2 + more))


@pytest.mark.parametrize("controls", [CONTROLS, ("--zero", "High", "--hundred", "Low")])
def test_a_percentage_changes_no_weight_and_no_unknown(screen, controls):
    words = *screen, "--weights", "1/y^2", "--unknown", "110,112"
    (plain,), (percent,) = fit_json(*words), fit_json(*words, *controls)
    for field in ("x", "se", "interval", "each"):
        assert percent["unknowns"][0][field] == approx(plain["unknowns"][0][field], rel=1e-6)


def test_controls_that_cannot_serve_are_named(screen):
    assert "“Max”" in refusal(*screen, "--zero", "Low", "--hundred", "Max")
    assert "both" in refusal(*screen, "--zero", "Low", "--hundred", "Low")
    assert "High has no reading" in refusal(*screen, *CONTROLS, "--exclude", "11-13")
    assert fit(*screen, "--zero", "Low")[0] == 2
