import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvefit_app.fitting.solution import PenaltyPath
from curvefit_app.presentation.plot.charts import decade_of, path_plot
from curvefit_app.presentation.plot.scripts import in_runs
from curvefit_app.project.curve_key import CurveKey
from curvefit_app.project.view import CurveLook, PlotText
from tests.support.exports import analysis_of, exported, line


def svg_of(analysis, **choices):
    return ElementTree.fromstring(exported(analysis, "figure-svg", **choices))


def places(svg):
    """Where each text stands."""
    found = {}
    for text in svg.findall(".//{*}text"):
        moved = re.search(r"translate\((\S+) (\S+)\)", text.get("transform"))
        found[text.text] = np.array(
            moved.groups() if moved else (text.get("x"), text.get("y")), float
        )
    return found


def test_typed_titles_have_scripts_and_names_from_files_do_not():
    at = places(svg_of(line(y_name="a_{b} $x$").with_view(x_title="<K>_{m}^{-7}")))
    assert "a_{b} $x$" in at
    assert at["<K>"][0] < at["m"][0] < at["−7"][0]
    assert at["−7"][1] < at["<K>"][1] < at["m"][1]


@given(st.text("ab _^{}", max_size=12), st.booleans())
def test_only_the_marks_of_a_script_are_lost(text, is_typed):
    (runs,) = in_runs(text, is_typed, lambda whole: [whole])
    assert re.sub("[_^{}]", "", "".join(run.text for run in runs)) == re.sub("[_^{}]", "", text)
    assert is_typed or runs == [(text, 0)]


def test_points_and_ticks_follow_typed_limits_on_a_reversed_axis():
    look = CurveLook(CurveKey("y"), colour="#123456")
    view = {"x_ends": (0.0, 10.0), "x_reversed": True, "y_ends": (100.0, 900.0)}
    analysis = analysis_of({"x": [2, 4, 8, 12], "y": [200, 410, 790, 850]})
    svg = svg_of(analysis.with_view(**view, residuals=False, curves=(look,)))
    at = places(svg)
    dots = [
        float(use.get("x")) for use in svg.findall(".//{*}use") if "#123456" in use.get("style")
    ]
    assert at["10"][0] < at["0"][0]
    assert dots == pytest.approx([at[tick][0] for tick in "248"], abs=0.01)
    assert "beyond the limits" in " ".join(at)


def test_the_legend_stands_above_the_axes_until_it_is_placed():
    x = np.arange(1.0, 5)
    analysis = analysis_of({"x": x} | {f"Sample {i}": i * x + np.cos(x) for i in range(10)})
    at = places(svg_of(analysis.with_view(y_ends=(0.0, 40.0)), width_mm=85, height_mm=65))
    assert all(at[f"Sample {i}"][1] < at["40"][1] - 4 for i in range(10))
    at = places(svg_of(analysis.with_view(legend_at=(1.0, 1.0), texts=(PlotText("N", (0, 0)),))))
    column = np.array([at[f"Sample {i}"] for i in range(10)])
    assert np.ptp(column[:, 0]) == 0 and (column > at["N"] + [250, 20]).all()


@pytest.mark.parametrize("strength", [1.0, 3.0])
def test_the_path_is_scaled_to_the_chosen_strength(strength):
    strengths = np.geomspace(1e6, 1e-12, 100)
    errors, betas = 1 + np.log10(strengths) ** 6, 1 / np.sqrt(strengths)
    path = PenaltyPath(strengths, errors, errors / 10, betas[:, None], ("x",))
    error, coefficient = (p.y.scale for p in path_plot(path, decade_of(path, strength)).panels)
    assert error.value_at(0) < 1 and error.value_at(1) < 30
    assert 0.15 < coefficient.place([strength**-0.5])[0] < 1
