"""Named curves and typed formulas through `curvefit fit`."""

import json
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest

from tests.fitting.nonlinear.test_reference import NIST
from tests.support.fit_command import fit_json, refusal

SAMPLES = files("curvefit_app") / "assets" / "samples"


def by_name(result):
    return {entry["name"]: entry for entry in result["coefficients"]}


def saved(folder, **columns):
    path = folder / "data.csv"
    np.savetxt(path, np.c_[*columns.values()], "%.17g", ",", header=",".join(columns), comments="")
    return path


@pytest.mark.parametrize("start", ["start1", "start2"])
@pytest.mark.parametrize("name", NIST.split())
def test_nist_from_its_starts(reference, tmp_path, name, start):
    problem = json.loads((reference / "nist-nonlinear" / "certified.json").read_text())[name]
    path = reference / "nist-nonlinear" / f"{name}.csv"
    if name == "Nelson":
        table = np.genfromtxt(path, delimiter=",", names=True)
        path = saved(tmp_path, y=np.log(table["y"]), **{x: table[x] for x in problem["x"]})
    starts = [
        f"--start={p}={v}" for p, v in zip(problem["parameters"], problem[start], strict=True)
    ]
    inputs = [f"--x={x}" for x in problem["x"]]
    (result,) = fit_json(path, *inputs, "--y=y", "--formula", problem["formula"], *starts)
    found = [by_name(result)[parameter] for parameter in problem["parameters"]]
    values, errors = (np.array(problem[key], float) for key in ("estimates", "standard_errors"))
    np.testing.assert_allclose([entry["value"] for entry in found], values, rtol=1e-6)
    if name != "Lanczos1":
        np.testing.assert_allclose([entry["se"] for entry in found], errors, rtol=1e-4)


@pytest.mark.parametrize(
    ("sample", "options", "simulated"),
    [
        ("elisa", "4pl --weights 1/y^2", {"bottom": 0.06, "top": 2.86, "EC50": 240, "hill": 1.15}),
        ("decay", "decay --weights 1/y", {"a": 900, "tau": 11, "c": 45}),
        ("peaks", "gaussian --peaks 3", {"centre1": 482, "sigma2": 17, "height3": 0.35}),
    ],
)
def test_samples_give_back_what_was_simulated(sample, options, simulated):
    (result,) = fit_json(SAMPLES / f"{sample}.csv", "--model", *options.split())
    assert result["notices"] == []
    for name, truth in simulated.items():
        assert abs(by_name(result)[name]["value"] - truth) < 3 * by_name(result)[name]["se"]


def test_unknowns_and_predictions_on_a_4pl():
    (result,) = fit_json(SAMPLES / "elisa.csv", "--model=4pl", "--unknown=1.2", "--at=0")
    bottom, top, ec50, hill = (entry["value"] for entry in result["coefficients"][:4])
    dose = ec50 * ((1.2 - bottom) / (top - 1.2)) ** (1 / hill)
    assert result["unknowns"][0]["x"] == pytest.approx(dose, rel=1e-9)
    assert result["predictions"][0]["y"] == pytest.approx(bottom)
    assert eval(result["formula"], {"x": 0.0}) == pytest.approx(bottom)


def test_fixed_and_bounded_parameters():
    words = "--formula", "y = a*e^(-x/tau) + c", "--fix", "c=45", "--bounds", "tau=:10"
    (result,) = fit_json(SAMPLES / "decay.csv", *words)
    t, counts = np.loadtxt(SAMPLES / "decay.csv", delimiter=",", skiprows=1).T
    shape = np.exp(-t / 10)
    values = [entry["value"] for entry in result["coefficients"]]
    assert values == pytest.approx([shape @ (counts - 45) / (shape @ shape), 10, 45])
    assert [entry["se"] is None for entry in result["coefficients"]] == [False, True, True]
    assert result["notices"][0]["code"] == "at-bound"


def test_several_outputs_are_each_fitted_alone(tmp_path):
    x = np.arange(12.0)
    path = saved(tmp_path, x=x, slow=3 * np.exp(-x / 4) + 1, quick=2 - np.exp(-x / 2))
    results = fit_json(path, "--model=decay", "--y=slow", "--y=quick")
    assert [by_name(result)["tau"]["value"] for result in results] == pytest.approx([4, 2])


def test_a_fit_that_fails_exports_nothing(tmp_path):
    x = np.linspace(0, 10, 80)
    path = saved(tmp_path, x=x, y=1 + 2 * x)
    free = "--model=gaussian", "--bounds=centre=-1e9:1e9"  # so that it may leave the data
    assert "did not converge" in refusal(path, *free, "--export", tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--formula=a*exp(-x"], "character 6"),
        (["--formula=a*ln(x)*exp(k*x)"], "row 1"),
        (["--model=decay", "--start=k=1"], "a, tau and c"),
    ],
)
def test_a_slip_gets_one_sentence(words, cause):
    assert cause in refusal(SAMPLES / "decay.csv", *words)


def test_loading_the_curves_loads_no_scipy():
    code = "import sys, curvefit_app.fitting.curves; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(("hill", "warned"), [(1, True), (-1, False)])
def test_a_fixed_slope_of_the_wrong_sign_is_pointed_out(tmp_path, hill, warned):
    x = np.geomspace(0.1, 1000, 12)
    y = 0.1 + 2 / (1 + x / 10) + np.random.default_rng(0).normal(0, 0.01, 12)
    (result,) = fit_json(saved(tmp_path, x=x, y=y), "--model", "4pl", "--fix", f"hill={hill}")
    assert by_name(result)["top"]["value"] == pytest.approx(0.1 if warned else 2.1, abs=0.03)
    assert ("upside-down" in [notice["code"] for notice in result["notices"]]) == warned
