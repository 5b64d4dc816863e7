"""Sensors' curves, lookup tables and the worst deviation, from the command."""

import csv
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import curve_fit

from curvefit_app.cli import main
from tests.support.fit_command import fit, fit_json, refusal

THERMISTOR = Path(__file__).parents[1] / "data" / "runs" / "thermistor.csv"
T, _, R, _ = np.loadtxt(THERMISTOR, delimiter=",", skiprows=5, encoding="utf-8").T
IEC_60751 = {"R0": 100, "A": 3.9083e-3, "B": -5.775e-7, "C": -4.183e-12}
THERMISTORS = {
    "steinhart-hart": (
        lambda r, a, b, c: 1 / (a + b * np.log(r) + c * np.log(r) ** 3),
        (1e-3, 2e-4, 1e-7),
    ),
    "beta-thermistor": (lambda r, r25, beta: 1 / (1 / 298.15 + np.log(r / r25) / beta), (1e4, 4e3)),
}


def written(folder, header, *columns):
    path = folder / "data.csv"
    np.savetxt(
        path, np.transpose(columns), "%.17g", ",", header=header, comments="", encoding="utf-8"
    )
    return path


def values(found):
    return {each["name"]: each["value"] for each in found["coefficients"]}


@pytest.mark.parametrize("kind", THERMISTORS)
@pytest.mark.parametrize("header", [None, "T (K),R", "T/K,R (kΩ)", "Temperature,Reading"])
def test_thermistors_are_fitted_in_temperature(tmp_path, kind, header):
    curve, start = THERMISTORS[kind]
    wanted, covariance = curve_fit(curve, R, T + 273.15, start, xtol=1e-14, ftol=1e-14)
    path = written(tmp_path, header, T + 273.15, R) if header else THERMISTOR
    (found,) = fit_json(path, "--model", kind)
    assert list(values(found).values()) == approx(wanted, rel=1e-6)
    errors = [each["se"] for each in found["coefficients"]]
    assert errors == approx(np.sqrt(np.diag(covariance)), rel=1e-3)
    assert all(each["determined"] for each in found["coefficients"])


@pytest.mark.parametrize(("header", "offset"), [("t (°C),R", 0), ("T (K),R", 273.15)])
@pytest.mark.parametrize(("lowest", "names"), [(-190, "R0 A B C"), (-0.01, "R0 A B")])
def test_platinum_gives_the_standard_coefficients(tmp_path, header, offset, lowest, names):
    t, (r0, a, b, c) = np.linspace(lowest, 400, 12), IEC_60751.values()
    r = r0 * (1 + a * t + b * t**2 + np.where(t < -1, c * (t - 100) * t**3, 0))
    (found,) = fit_json(written(tmp_path, header, t + offset, r), "--model", "callendar-van-dusen")
    assert values(found) == approx({n: IEC_60751[n] for n in names.split()}, rel=1e-7, abs=0)
    assert found["derived"][0]["value"] == approx(0.00385055)


@pytest.mark.parametrize("offset", [0, 273.15])
@pytest.mark.parametrize("lowest", [-196, 20, 70, 210])
def test_the_values_show_the_unit_that_the_heading_lacks(tmp_path, offset, lowest):
    t = np.linspace(lowest, lowest + 60, 8)
    path = written(tmp_path, "Temperature,R", t + offset, 100 + 0.39083 * t - 5.775e-5 * t**2)
    (found,) = fit_json(path, "--model", "callendar-van-dusen")
    assert values(found)["R0"] == approx(100)
    if lowest > 0:
        ohms = 1e4 * np.exp(3900 * (1 / (t + 273.15) - 1 / 298.15))
        path = written(tmp_path, "R,Temperature", ohms, t + offset)
        (found,) = fit_json(path, "--model", "beta-thermistor")
        assert values(found) == approx({"R25": 1e4, "beta": 3900})


def test_values_that_suit_neither_unit_are_asked_about(tmp_path):
    kelvin = np.linspace(4, 20, 9)
    path = written(tmp_path, "R,Temperature", 500 * np.exp(12 / kelvin), kelvin)
    assert "°C or K" in refusal(path, "--model", "beta-thermistor")
    (found,) = fit_json(path, "--model", "beta-thermistor", "--temperature-unit", "K")
    assert values(found)["beta"] == approx(12)


def test_the_wrong_way_round_or_in_fahrenheit_is_refused(tmp_path):
    assert "swap x and y" in refusal(THERMISTOR, "--model", "steinhart-hart", "--x", 1, "--y", 3)
    assert "in °F" in refusal(written(tmp_path, "R,T (°F)", R, T), "--model", "beta-thermistor")


def test_a_parabola_has_a_known_interpolation_error(tmp_path):
    x = np.arange(6.0)
    path = written(tmp_path, "x,y", x, 3 * x * x)
    (found,) = fit_json(path, "--degree", 2, "--at", "0:0.35:0.1", "--at", 2)
    assert found["lookup"]["x"] == [0, 0.1, 0.2, 0.3]
    assert found["lookup"]["worst_interpolation_error"]["y"] == approx(6 * 0.1**2 / 8)
    assert [each["y"] for each in found["predictions"]] == approx([12, 0, 0.03, 0.12, 0.27])


def test_a_narrow_peak_between_two_rows_is_seen(tmp_path):
    x = np.linspace(0, 100, 500)
    path = written(tmp_path, "x,y", x, np.exp(-(((x - 41) / 0.4) ** 2)))
    (found,) = fit_json(path, "--model", "gaussian", "--at", "100:0:100")
    assert found["lookup"]["worst_interpolation_error"]["y"] == approx(1, rel=1e-3)


def test_a_table_in_temperature_is_saved_and_exported(tmp_path):
    project, table = tmp_path / "probe.curvefit", tmp_path / "probe-lookup.csv"
    fit_json(THERMISTOR, "--model", "steinhart-hart", "--at-y", "-20:110:10", "--save", project)
    (found,) = fit_json(project, "--export", table)
    rows, curve = found["lookup"], THERMISTORS["steinhart-hart"][0]
    assert curve(np.array(rows["x"]), *values(found).values()) - 273.15 == approx(
        np.arange(-20, 111, 10), abs=1e-9
    )
    r = np.geomspace(rows["x"][-1], rows["x"][0], 100_000)
    t = curve(r, *values(found).values()) - 273.15
    worst = {
        "x": np.abs(np.interp(t, rows["y"], rows["x"]) - r).max(),
        "y": np.abs(np.interp(r, rows["x"][::-1], rows["y"][::-1]) - t).max(),
    }
    assert rows["worst_interpolation_error"] == approx(worst, rel=1e-6)
    with table.open(encoding="utf-8-sig") as file:
        lines = list(csv.DictReader(file))
    assert [float(line["R (ohm)"]) for line in lines] == rows["x"]
    assert lines[-1]["Note"] == "extrapolated"
    assert f"interpolation is {worst['y']:.3g} in T_ref (°C)" in fit(project)[1]


def test_a_curve_that_turns_has_no_table_in_y(tmp_path):
    x = np.arange(-3.0, 4)
    (found,) = fit_json(written(tmp_path, "x,y", x, x * x), "--degree", 2, "--at-y", "1:4:1")
    assert "only rises or only falls" in found["lookup"]["error"]


@pytest.mark.parametrize(
    ("steps", "words"),
    [("0:1:1e-9", "10,000 steps"), ("0:1:0", "not zero"), ("0:1", "FROM:TO"), ("0:1:2", "longer")],
)
def test_steps_that_make_no_table(steps, words):
    status, _, err = fit(THERMISTOR, "--at", steps)
    assert status == 2 and words in err


def test_the_worst_deviation(tmp_path):
    path = written(tmp_path, "x,y", [0, 1, 2, 3, 4], [0, 10, 19, 30, 40])  # the line is 10·x − 0.2
    size, share = fit_json(path, "--find", "worst-deviation")[0]["found"]
    assert (size["value"], size["note"]) == (approx(0.8), "Row 3, below the curve.")
    assert (share["value"], share["unit"]) == (approx(2), "%")


def test_a_lookup_table_with_no_steps_is_refused(tmp_path, capsys):
    (data := tmp_path / "a.csv").write_text("x,y\n1,2\n2,4.1\n3,6\n")
    assert main(["fit", str(data), "--export", str(tmp_path / "lookup.csv")]) == 1
    assert "needs its steps" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("sd", "codes"), [(0.01, ["sigma-too-small"]), (0.1, []), (1, ["sigma-too-large"])]
)
def test_the_command_says_when_the_scatter_belies_the_sds(tmp_path, sd, codes):
    x = np.arange(20)
    np.savetxt(data := tmp_path / "a.txt", np.c_[x, x + 0.14 * np.cos(3 * x + x * x)])
    (result,) = fit_json(data, f"--y-sigma={sd}", "--absolute-sigma")
    assert [notice["code"] for notice in result["notices"]] == codes


def test_a_straight_line_is_interpolated_with_no_error(tmp_path):
    x = np.arange(1, 9)
    np.savetxt(data := tmp_path / "a.txt", np.c_[x, 0.37 * x + 0.01 * np.cos(3 * x)])
    fit_json(data, "--at-y=0.5:2.5:0.1", "--export", table := tmp_path / "a-lookup.csv")
    errors = np.loadtxt(table, delimiter=",", skiprows=1, usecols=2, max_rows=20, encoding="utf-8")
    assert not errors.any()
