"""Published worked examples, through the command."""

import json

import pytest
from pytest import approx

from tests.support.calibration import codes, command


@pytest.fixture(scope="module")
def example(reference):
    folder = reference / "calibration"
    every = json.loads((folder / "expected.json").read_text())
    return lambda name: (folder / every[name]["file"], every[name])


def value(entry):
    return approx(entry["recomputed"], rel=1e-9)


def test_din_32645(example):
    path, known = example("din32645")
    found = command(path, "--limits", "din", "--unknown", 3500)
    assert found["limits"]["method"] == "din"
    assert found["limits"]["decision"] == value(known["decision_limit"])
    assert found["limits"]["detection"] == value(known["detection_limit_din"])
    assert found["limits"]["quantification"] == value(known["quantification_limit"])
    (unknown,) = found["unknowns"]
    assert unknown["x"] == value(known["inverse"][0]["x0"])
    assert unknown["se"] == value(known["inverse"][0]["se"])
    assert unknown["status"] == "below the quantification limit"


@pytest.mark.parametrize("name", ["massart97ex1", "massart97ex3"])
def test_massart(example, name, tmp_path):
    path, known = example(name)
    lines = ["Sample,Reading,Weight"]
    for i, case in enumerate(known["inverse"]):
        lines += [f"S{i},{case['y0']},{case['ws']}"] * case["m"]
    (listed := tmp_path / "unknowns.csv").write_text("\n".join(lines) + "\n")
    weights = ["--weight-column", "weight"] * ("weight" in known)
    found = command(path, "--x", "x", "--y", "y", *weights, "--unknowns", listed)
    for unknown, case in zip(found["unknowns"], known["inverse"], strict=True):
        assert len(unknown["readings"]) == case["m"]
        assert (unknown["x"], unknown["se"]) == (value(case["x0"]), value(case["se"]))


def test_arsenic(example):
    path, known = example("arsenic")
    found = command(path, "--x", "actual", "--y", "measured", "--unknown", 3, "--level", 0.9)
    (unknown,) = found["unknowns"]
    assert (unknown["x"], unknown["se"]) == (value(known["x0"]), value(known["wald"]["se"]))
    assert unknown["interval"] == [value(known["inversion"][end]) for end in ("lower", "upper")]


def test_the_check_values(pitfalls):
    options = "--degree 2 --weights 1/x^2 --exclude 14 --unknown 0.75"
    found = command(pitfalls / "standards.csv", *options.split())
    values, errors = ([c[key] for c in found["coefficients"]] for key in ("value", "se"))
    assert values == approx([4.0217328e-3, 2.0899511e-2, -4.7277324e-5], rel=1e-7)
    assert errors == approx([1.2289269e-4, 1.2610761e-4, 2.4433039e-6], rel=1e-7)
    (unknown,) = found["unknowns"]
    assert unknown["x"] == approx(39.16311, abs=5e-6)
    assert unknown["interval"] == approx([37.581, 40.902], abs=5e-4)
    assert (unknown["status"], found["suspect_rows"], codes(found)) == ("ok", [], set())
