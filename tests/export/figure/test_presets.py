"""The figure's presets, font and switches, read from the SVG that the command writes."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from curvefit_app.presentation.plot.style import INK
from tests.support.exports import STANDARDS
from tests.support.fit_command import fit, refusal
from tests.support.plates import RUNS

SVG = "{http://www.w3.org/2000/svg}"
COMPOUNDS = RUNS / "compounds_long.csv", "--model", "4pl", "--error-bars", "sd"


def svg_of(folder, *words):
    assert fit(*words, "--export", folder / "f.svg")[0] == 0
    return ElementTree.parse(folder / "f.svg").getroot()


def texts(svg):
    return " ".join(text.text for text in svg.iter(f"{SVG}text"))


def sizes(svg):
    styles = (text.get("style") for text in svg.iter(f"{SVG}text"))
    return [float(re.search(r"([\d.]+)px", style)[1]) for style in styles]


@pytest.mark.parametrize(("preset", "mm"), [("slide", 254), ("column", 85)])
def test_the_plot_has_most_of_the_height(preset, mm, tmp_path):
    svg = svg_of(tmp_path, *COMPOUNDS, "--preset", preset)
    _, _, width, height = map(float, svg.get("viewBox").split())
    (axes,) = (p for p in svg.iter(f"{SVG}path") if INK.lower() in p.get("style", ""))
    corners = np.array(re.findall(r"[\d.]+", axes.get("d"))[:4], float)  # of the y axis
    assert width == pytest.approx(mm * 72 / 25.4, abs=0.01)
    assert corners[3] - corners[1] >= 0.7 * height and min(sizes(svg)) >= 7
    assert all(f"CPD-{n}" in texts(svg) for n in range(1, 8))


def test_no_text_of_the_smallest_figure_is_under_7_points(tmp_path):
    assert min(sizes(svg_of(tmp_path, STANDARDS, "--figure-width=40", "--figure-height=30"))) == 7


def test_the_switches_and_the_font_are_kept_by_a_method(tmp_path):
    plain = STANDARDS, "--degree", "2", "--weights", "1/x^2"
    assert all(w in texts(svg_of(tmp_path, *plain)) for w in ("Ringed", "residual", "Polynomial"))
    assert "Ringed" not in texts(svg_of(tmp_path, *plain, "--no-rings"))
    words = "--no-caption", "--no-residuals", "--font", "dejavu serif", "--font-size", "12"
    svg_of(tmp_path, *plain, *words, "--save-method", method := tmp_path / "m.curvefit-method")
    svg = svg_of(tmp_path, STANDARDS, "--method", method)
    assert not re.search("residual|Polynomial", texts(svg)) and set(sizes(svg)) == {12}
    assert "DejaVu Serif" in next(svg.iter(f"{SVG}text")).get("style")


def test_a_missing_font_is_named(tmp_path):
    assert "“Nonesuch”" in refusal(STANDARDS, "--font", "Nonesuch", "--export", tmp_path / "f.png")
