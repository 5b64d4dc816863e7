from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb

from curvefit_app.analysis.outcome import Workspace, analyse
from curvefit_app.presentation.plot.compose import compose
from curvefit_app.presentation.plot.geometry import batches, placed
from curvefit_app.presentation.plot.marks import Markers, Polyline, band
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.presentation.plot.style import Pen, curve_style
from curvefit_app.project.records import CurveKey
from tests.support.exports import analysis_of, line, with_groups

UNIT = Scale(0, 1)
TEN = [curve_style(i) for i in range(10)]
# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    "grey": [[0.2126, 0.7152, 0.0722]] * 3,
}


def seen_as(colour, vision):
    """In CIELAB."""
    rgb = (np.array(VISION[vision]) @ np.array(to_rgb(colour)) ** 2.2).clip(1e-3, 1)
    to_xyz = np.array([[0.434, 0.376, 0.190], [0.2126, 0.7152, 0.0722], [0.018, 0.109, 0.873]])
    x, y, z = np.cbrt(to_xyz @ rgb)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISION)
def test_ten_curves_differ_in_marker_and_in_line_to_every_reader(vision):
    for a, b in combinations(TEN, 2):
        distance = np.linalg.norm(seen_as(a.colour, vision) - seen_as(b.colour, vision))
        assert a.shape != b.shape
        assert a.dash != b.dash or distance > 20
        assert vision == "grey" or distance > 10


def test_a_line_is_cut_where_it_crosses_the_edges():
    x, y = placed(Polyline(np.array([-1.0, 3]), np.array([0.0, 2]), Pen("")), UNIT, UNIT)
    assert set(zip(x[x == x], y[x == x], strict=True)) == {(0, 0.5), (1, 1)}


@given(st.floats(-2, 2), st.floats(-5, 5), st.floats(0.01, 2))
def test_a_cut_band_keeps_the_area_that_is_inside(start, slope, half):
    ends = np.array([-1.0, 2.0])
    x, y = placed(band(ends, start + slope * ends, np.full(2, half), "", 1), UNIT, UNIT)
    middle = start + slope * (np.arange(2000) + 0.5) / 2000
    wanted = np.mean((middle + half).clip(0, 1) - (middle - half).clip(0, 1))
    assert abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2 == pytest.approx(wanted, abs=1e-4)


def markers_of(outcome):
    return [m for m in compose(outcome).panels[0].marks if getattr(m, "observations", None)]


def test_points_carry_their_curve_and_cells():
    first, second = markers_of(analyse(with_groups(line(), ["a", "b"])))
    assert (first.observations.curve, second.observations.curve) == (
        CurveKey("y", "a"),
        CurveKey("y", "b"),
    )
    ((column, rows),) = second.observations.cells(np.array([0, 2]))
    assert (column, rows.tolist(), second.x[[0, 2]].tolist()) == ("y", [1, 5], [2, 6])


def test_a_refit_keeps_the_points_so_that_they_are_not_drawn_again():
    analysis, workspace = line(), Workspace()
    before = markers_of(analyse(analysis, workspace))
    assert markers_of(analyse(analysis.with_options(degree=3), workspace)) == before != []


def test_many_curves_are_drawn_in_few_batches_and_none_is_lost():
    x = np.arange(4.0)
    outcome = analyse(analysis_of({"x": x} | {f"w{i}": i * x + np.cos(x) for i in range(250)}))
    drawn = batches(compose(outcome).panels[0].marks)
    assert len(drawn) <= 111
    assert sum(np.isfinite(m.x).sum() for m in drawn if isinstance(m, Markers)) == 1000


@pytest.mark.parametrize("start", [-40.0, -5.0, 0.0, 3.0])
def test_a_curve_spans_its_points_on_either_side_of_zero(start):
    x = start + np.arange(12)
    marks = compose(analyse(analysis_of({"x": x, "y": x + np.cos(3 * x)}))).panels[0].marks
    (curve,) = (mark for mark in marks if isinstance(mark, Polyline) and len(mark.x) > 20)
    assert (curve.x.min(), curve.x.max()) == pytest.approx((x[0], x[-1]))
