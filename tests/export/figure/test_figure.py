"""Figures, read back as pixels, XML and text."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from curvefit_app.analysis.examples import EXAMPLES, open_example
from curvefit_app.analysis.outcome import analyse
from curvefit_app.errors import CurvefitError
from curvefit_app.presentation.plot.compose import compose
from curvefit_app.presentation.plot.geometry import placed
from curvefit_app.presentation.plot.scale import Scale, about_zero
from curvefit_app.project.editing.edits import exclude
from tests.support.exports import (
    analysis_of,
    calibration,
    exported,
    line,
    pdf_of,
    standards,
    with_groups,
)

SVG = "{http://www.w3.org/2000/svg}"
BLUE = (0x00, 0x72, 0xB2)


def pixels(analysis, **choices):
    image = Image.open(io.BytesIO(exported(analysis, "figure-png", **choices)))
    return np.asarray(image.convert("RGB"), int)


def svg_of(analysis, **choices):
    return ElementTree.fromstring(exported(analysis, "figure-svg", **choices))


def texts_of(analysis):
    return [text.text for text in svg_of(analysis).iter(f"{SVG}text")]


def test_size_and_resolution():
    size = {"width_mm": 127, "height_mm": 76.2, "dpi": 200}
    image = Image.open(io.BytesIO(exported(line(), "figure-png", **size)))
    assert (image.size, image.info["dpi"]) == ((1000, 600), pytest.approx((200, 200), abs=0.1))
    (page,) = pdf_of(exported(line(), "figure-pdf", **size)).pages
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx((360, 216))
    assert [svg_of(line(), **size).get(side) for side in ("width", "height")] == ["360pt", "216pt"]


def test_a_vast_png_is_refused_at_once():
    with pytest.raises(CurvefitError, match="million pixels"):
        exported(line(), "figure-png", width_mm=500, height_mm=500, dpi=1200)


@pytest.mark.parametrize("log", [False, True])
def test_points_stand_where_the_tick_labels_say(log):
    x, y = np.array([1, 10, 100, 40.0]), np.array([2, 30, 250, 9.0])
    view = {"log_x": log, "log_y": log, "residuals": False, "confidence_band": False}
    svg = svg_of(exclude(analysis_of({"p": x, "q": y}), np.array([3])).with_view(**view))
    mapped = np.log if log else np.array
    marks = list(svg.iter(f"{SVG}use"))
    for anchor, side, values, slack in (("middle", "x", x, 0.01), ("end", "y", y, 4)):
        ticks = [
            (float(text.text), float(text.get(side)))
            for text in svg.iter(f"{SVG}text")
            if f"text-anchor: {anchor}" in text.get("style") and re.fullmatch(r"[\d.]+", text.text)
        ]
        labels, places = np.array(ticks).T
        wanted = np.polyval(np.polyfit(mapped(labels), places, 1), mapped(values))
        assert [float(mark.get(side)) for mark in marks] == pytest.approx(wanted, abs=slack)
    assert ["fill-opacity: 0" in mark.get("style") for mark in marks] == [False] * 3 + [True]


def test_the_view_decides_what_is_shown():
    view = {"x_limits": (100.0, 104.0), "y_limits": (-3.0, -2.0), "x_title": "X", "y_title": "Y"}
    texts = texts_of(line().with_view(**view, residuals=False, confidence_band=False))
    assert {"100.0", "104.0", "−3.0", "−2.0", "X", "Y"} <= set(texts)
    assert not re.search("Residual|band|y =", " ".join(texts))
    shown = line().with_view(equation=True, prediction_band=True)
    assert {"Residual", analyse(shown).results[0].fit.equation} <= set(texts_of(shown))
    assert "confidence and prediction bands" in " ".join(texts_of(shown))


def test_the_strip_is_weighted_as_on_screen():
    assert "Weighted" in " ".join(texts_of(standards()))
    two_inputs = open_example("two_inputs")
    assert "Residual" not in texts_of(two_inputs)


def test_the_legend_names_curves_and_pins():
    analysis = with_groups(line(), ["first", "_second"])
    assert {"first", "_second"} <= set(texts_of(analysis))
    assert "first" not in texts_of(analysis.with_view(legend=False))
    assert "Pinned: Polynomial, degree 7" in texts_of(open_example("overfitting"))


def test_the_caption_owns_up_to_what_cannot_be_seen():
    assert "row 14" in " ".join(texts_of(standards()))
    assert "x = 0 stands left of the break" in " ".join(texts_of(open_example("elisa")))
    negative = analysis_of({"x": [-1, 0, 1, 10, 100], "y": [1, 2, 3, 5, 9]}).with_view(log_x=True)
    assert "2 points" in " ".join(texts_of(negative))


def test_the_break_keeps_to_the_x_axis_when_the_axes_are_reversed():
    analysis = open_example("elisa").with_view(x_reversed=True, y_reversed=True)
    panel = compose(analyse(analysis)).panels[0]
    (mark,) = (mark for mark in panel.marks if "right of the break" in mark.meaning)
    across, up = placed(mark, panel.x.scale, panel.y.scale)
    assert np.nanmin(across) > 0.5 and np.nanmax(up) < 0.05


def test_a_curve_that_failed_is_named_and_has_no_line():
    analysis = with_groups(line(count=3), ["pair", "solo"])
    assert "Not fitted: solo." in " ".join(texts_of(analysis))
    assert [bool(entry.pen) for entry in compose(analyse(analysis)).legend] == [True, False]


def test_a_figure_with_no_point_on_its_log_axis_is_refused():
    negative = analysis_of({"x": [1, 2, 3], "y": [-1, -2, -4]})
    assert texts_of(negative.with_view(log_x=True))
    with pytest.raises(CurvefitError, match="log axis"):
        texts_of(negative.with_view(log_y=True))


def test_no_outlier_is_lost_in_a_crowd_and_the_file_stays_small():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, 1, 100_000), rng.uniform(0, 1, 100_000)
    x[:5], y[:5] = np.linspace(0.1, 0.9, 5), 3
    analysis = analysis_of({"x": x, "y": y}).with_view(residuals=False)
    picture = pixels(analysis, dpi=200)
    blue = np.abs(picture[: len(picture) // 3] - BLUE).sum(axis=2) < 40
    assert ndimage.label(blue)[1] == 5
    assert len(exported(analysis, "figure-svg", dpi=300)) < 500_000


def plate(wells=96):
    x = np.arange(6.0)
    return analysis_of({"x": x} | {f"well {i}": i * x + np.cos(i * x) for i in range(wells)})


def with_sigma(analysis):
    return analysis.with_settings(y=("y",)).with_weighting(kind="sigma", column="s")


X = np.arange(1.0, 9)
HARD = {key: lambda key=key: open_example(key) for key in EXAMPLES if key != "plate"} | {
    "everything": lambda: calibration().with_view(title="long " * 60, equation=True),
    "96 outputs": lambda: plate().with_view(equation=True),
    "slice": lambda: open_example("two_inputs").with_view(several_inputs="slice"),
    "observed": lambda: open_example("two_inputs").with_view(several_inputs="observed", log_x=True),
    "flat map": lambda: open_example("two_inputs").with_options(degree=0),
    "one point": lambda: line(count=1).with_options(degree=0),
    "constant": lambda: analysis_of({"x": X, "y": 0 * X}),
    "little to log": lambda: analysis_of({"x": 2 - X, "y": 2 - X}).with_view(
        log_x=True, log_y=True
    ),
    "limits below a log": lambda: line().with_view(log_x=True, x_limits=(-5.0, 5.0)),
    "limits backwards": lambda: line().with_view(x_limits=(5.0, 1.0), y_limits=(2.0, 2.0)),
    "huge and tiny": lambda: analysis_of({"x": 1e140 * X, "y": 1e-140 * np.cos(X)}),
    "timestamps": lambda: analysis_of({"x": 1.7e9 + X / 1000, "y": np.cos(X)}),
    "error bars": lambda: with_sigma(analysis_of({"x": X, "y": np.cos(X), "s": X})),
    "long names": lambda: line("word " * 80, "y" * 300).with_view(equation=True),
}


@pytest.mark.parametrize("name", HARD)
def test_nothing_is_cut_off_at_the_edge(name):
    for width, height, dpi in ((160, 115, 72), (40, 30, 200)):
        picture = pixels(HARD[name](), width_mm=width, height_mm=height, dpi=dpi)
        assert picture.min() < 100
        assert min(picture[[0, -1]].min(), picture[:, [0, -1]].min()) == 255


@given(st.floats(-30, 30), st.floats(-13, 2), st.sampled_from([-1, 1]), st.booleans())
def test_tick_labels_differ_and_tell_the_truth(power, relative, sign, log):
    low = (1 if log else sign) * 10**power
    span = Scale.over([[low, low + abs(low) * 10**relative]], log=log)
    zero = about_zero(abs(low))
    for scale, (places, labels) in (
        (span, span.ticks(300, lambda label: 6 * len(label))),
        (zero, zero.ticks(100, len)),
    ):
        plain = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")
        texts = [re.sub("^10(?=[⁻⁰¹²³⁴-⁹])", "1×10", label) for label in labels]
        values = [float(text.replace("×10", "e").translate(plain)) for text in texts]
        assert len(set(values)) == len(values) >= 2
        assert scale.place(values) == pytest.approx(places, abs=0.02)


def test_a_residual_off_the_scale_is_not_left_for_the_viewer_to_hide():
    marks = svg_of(standards()).iter(f"{SVG}use")
    assert sum("fill-opacity: 0" in mark.get("style") for mark in marks) == 1


@pytest.mark.parametrize("key", ["overfitting", "two_inputs"])
def test_nothing_in_an_svg_relies_on_clipping(key):
    analysis = open_example(key)
    x, y = (np.percentile(column.values, [30, 70]) for column in analysis.table.columns[:2])
    view = {"x_limits": tuple(x), "y_limits": tuple(y), "residuals": False, "legend": False}
    data = exported(analysis.with_view(**view, prediction_band=True), "figure-svg")
    assert b"clip" not in data
    paths = ElementTree.fromstring(data).findall(f".//{SVG}g/{SVG}path")[1:]
    corners = [np.reshape(re.findall(r"-?[\d.]+", p.get("d", "")), (-1, 2)) for p in paths]
    frame = next(i for i, p in enumerate(paths) if "stroke: #1b2027" in p.get("style"))
    (left, top), _, (right, bottom) = corners[frame][:3].astype(float)
    drawn = np.vstack(corners[:frame]).astype(float)
    assert [drawn[:, 0].min(), drawn[:, 0].max()] == pytest.approx([left, right], abs=0.01)
    assert top - 0.01 <= drawn[:, 1].min() < drawn[:, 1].max() <= bottom + 0.01
