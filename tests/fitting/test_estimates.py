"""A value that the data do not determine is not shown as a number."""

from pathlib import Path

import numpy as np
import pytest

from curvefit_app.api import NonlinearRegression
from tests.support.fit_command import fit, fit_json, strict

COMPOUNDS = Path(__file__).parents[1] / "data" / "runs" / "compounds_long.csv"
DOSES = np.repeat(np.geomspace(0.5, 1e4, 10), 2)
WOBBLE = np.tile([1.0, -1.0], 10)


def test_a_flat_compound_has_no_response():
    options = "--x", "Conc (nM)", "--y", "RLU", "--group", "Compound", "--model", "4pl"
    _, out, _ = fit(COMPOUNDS, *options, "--json")
    fits = {each["group"]: each for each in strict(out)["fits"]}
    flat, active = (fits[name]["coefficients"][2] for name in ("CPD-7", "Ref"))
    assert (flat["determined"], flat["reported"]) == (False, "no response")
    assert flat["value"] > 0
    assert active["determined"]
    assert float(active["reported"]) == pytest.approx(active["value"], rel=1e-5)


@pytest.mark.parametrize(("ec50", "words"), [(1e6, "> 10000"), (0.005, "< 0.5")])
@pytest.mark.parametrize("noise", [1e-9, 1e-2])
def test_an_ec50_far_outside_the_doses_names_the_last_dose(ec50, words, noise):
    y = 100 / (1 + ec50 / DOSES) + noise * WOBBLE
    found = NonlinearRegression("4pl").fit(np.append(DOSES, DOSES[0]), np.append(y, y[0]))
    assert (found.reported[2], found.determined[2]) == (words, False)


def test_only_the_top_dose_responds(reference):
    path = reference / "estimators" / "only_top_dose.csv"
    (found,) = fit_json(path, "--model", "4pl")
    assert found["rss"] == pytest.approx(1.14, abs=0.005)
    assert found["formula"]
    assert 1 < found["coefficients"][1]["ci"][1] < 2  # the plateau may lie at the top dose's 1.0
    rows = {line.split()[0]: line for line in fit(path, "--model", "4pl")[1].splitlines() if line}
    assert "not determined" in rows["hill"]
    assert not any("e+" in rows[name] for name in ("bottom", "top", "EC50"))


def test_a_good_curve_with_one_point_to_spare_is_a_response():
    x = np.array([1, 3, 10, 30, 100.0])
    y = 100 / (1 + 10 / x) + [0.3, -0.5, 0.6, -0.5, 0.3]
    assert "no response" not in NonlinearRegression("4pl").fit(x, y).reported


def test_fixed_values_are_numbers_with_no_interval():
    model = NonlinearRegression("michaelis-menten", fix={"Vmax": 100, "Km": 1e6})
    found = model.fit(DOSES, WOBBLE)
    assert found.reported == ["100", "1e+06"]
    assert np.isnan(found.confidence_intervals).all()


def test_what_is_worked_out_from_a_far_ec50_is_not_determined():
    y = 100 / (1 + (2e5 / DOSES) ** 1.5) + 1e-6 * WOBBLE
    result = NonlinearRegression("4pl").fit(DOSES, y, derive={"p": "-log10(EC50)", "h": "2*hill"})
    assert result.reported[2] == "> 10000"
    assert result.found["p"].reported == "not determined"
    assert float(result.found["h"].reported) == pytest.approx(3, rel=1e-3)
