"""A qPCR standard curve, from the instrument's file."""

import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from tests.support.fit_command import fit_json

COPIES = np.array([1e2, 1e3, 1e4, 1e5, 1e6])
CT = np.array([33.1, 29.4, 26.6, 22.9, 19.8])


@pytest.fixture
def plate(tmp_path):
    lines = ["Sample,Task,Ct,Quantity", *(f",STANDARD,{c},{q}" for c, q in zip(CT, COPIES))]  # noqa: B905
    lines += [",NTC,Undetermined,", ",NTC,38.2,0", "P1,UNKNOWN,25,", "P2,UNKNOWN,Undetermined,"]
    (tmp_path / "plate.csv").write_text("\n".join(lines))
    return tmp_path / "plate.csv"


def test_the_efficiency_has_the_interval_of_its_slope(plate):
    (found,), line = fit_json(plate), stats.linregress(np.log10(COPIES), CT)
    slopes = line.slope + np.array([0, -1, 1]) * stats.t.ppf(0.975, 3) * line.stderr
    (efficiency,) = found["derived"]
    assert [efficiency["value"], *efficiency["ci"]] == approx(10 ** (-1 / slopes) - 1)
    unknowns = {unknown["name"]: unknown for unknown in found["unknowns"]}
    assert unknowns["P1"]["x"] == approx(10 ** ((25 - line.intercept) / line.slope))
    assert (unknowns["P2"]["x"], unknowns["P2"]["status"]) == (None, "no reading")


def test_a_degree_still_asks_for_a_polynomial(plate):
    assert len(fit_json(plate, "--degree", "2")[0]["coefficients"]) == 3


def test_logarithms_that_are_named_as_x_are_fitted_as_they_are(tmp_path):
    columns = {"Starting Quantity (SQ)": COPIES, "Log Quantity": np.log10(COPIES), "Cq": CT}
    pd.DataFrame(columns).to_csv(path := tmp_path / "cfx.csv", index=False)
    slope = approx(np.polyfit(np.log10(COPIES), CT, 1)[0])
    assert fit_json(path)[0]["coefficients"][1]["value"] == slope
    assert fit_json(path, "--x", "Log Quantity")[0]["coefficients"][1]["value"] == slope


def test_an_electrode_has_no_efficiency(tmp_path):
    (path := tmp_path / "fluoride.csv").write_text("ppm,mV\n1,100\n10,41\n100,-18.5\n")
    assert fit_json(path, "--model", "log10-line")[0]["derived"] == []


def test_quantstudio_agrees_with_its_own_results(reference):
    path = reference / "plate-readers" / "quantstudio.txt"
    results = path.read_text().partition("[Results]\n")[2]
    own = pd.read_csv(io.StringIO(results), sep="\t", thousands=",")
    (found,) = fit_json(path)
    line = [coefficient["value"] for coefficient in found["coefficients"]]
    assert line == approx([own["Y-Intercept"][0], own["Slope"][0]], abs=2e-3)
    # The file rounds each Ct to 0.001, which is 0.03% of a quantity.
    assert 100 * found["derived"][0]["value"] == approx(own["Efficiency"][0], abs=0.02)
    samples = own[own["Task"] == "UNKNOWN"].groupby("Sample Name")["Quantity"]
    assert {unknown["name"] for unknown in found["unknowns"]} == set(samples.groups)
    for unknown in found["unknowns"]:
        assert unknown["each"] == approx(list(samples.get_group(unknown["name"])), rel=6e-4)
