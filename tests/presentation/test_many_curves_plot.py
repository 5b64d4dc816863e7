from pathlib import Path

import numpy as np
import pytest
from scipy.stats import sem

from curvefit_app.analysis.outcome import analyse
from curvefit_app.cli import main
from curvefit_app.presentation.plot.compose import compose
from curvefit_app.presentation.plot.marks import Markers, Polyline
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.storage.project_file import load_project
from curvefit_app.tables.table import Column, Table

X = np.repeat([0.0, 1, 10, 100, 1000], 3)
Y = 100 / (1 + X / 20) + np.random.default_rng(0).normal(0, 2, 15)


def plot_of(names=("y",), **view):
    table = Table((Column("x", X), *(Column(name, Y) for name in names)))
    analysis = Analysis(Dataset(table)).with_settings(x=("x",), y=names)
    return compose(analyse(analysis.with_model(kind="4pl").with_view(**view)))


@pytest.mark.parametrize(
    ("bars", "half"), [("sd", Y.reshape(5, 3).std(1, ddof=1)), ("sem", sem(Y.reshape(5, 3), 1))]
)
def test_replicates_are_shown_as_their_mean_with_a_bar(bars, half):
    marks = plot_of(error_bars=bars).panels[0].marks
    means = next(m for m in marks if isinstance(m, Markers) and bars.upper() in m.meaning)
    assert means.y == pytest.approx(Y.reshape(5, 3).mean(1))
    ends = next(m for m in marks if isinstance(m, Polyline) and len(m.x) == 15).y.reshape(5, 3)
    assert (ends[:, 1] - ends[:, 0]) / 2 == pytest.approx(half)


def test_a_zero_dose_stands_at_its_own_tick_on_a_log_axis():
    plot = plot_of(log_x=True)
    panel = plot.panels[0]
    places, labels = panel.x.scale.ticks(500, lambda _: 30)
    points = next(m for m in panel.marks if isinstance(m, Markers) and m.observations)
    assert labels == ["0", "1", "10", "100", "1000"]
    assert panel.x.scale.place(points.x) == pytest.approx(np.repeat(places, 3))
    assert not plot.cautions


def test_wells_lie_as_on_the_plate():
    (panel,) = plot_of(("B2", "C4", "D2"), grid=True).panels
    cells = {
        m.observations.curve.y: (int(m.x.mean() * 3), int(m.y.mean() * 3))
        for m in panel.marks
        if isinstance(m, Markers) and m.observations
    }
    assert cells == {"B2": (0, 2), "C4": (2, 1), "D2": (0, 0)}
    assert panel.y.scale.ticks(300, lambda _: 10)[1] == ["D", "C", "B"]


def test_the_command_sets_the_view(tmp_path):
    data = Path(__file__).parents[1] / "data" / "runs" / "compounds_long.csv"
    files = "--save", str(tmp_path / "a.curvefit"), "--export", str(tmp_path / "a.svg")
    options = "--model", "4pl", "--grid", "--error-bars", "sem", "--hide", "Ref"
    assert main(["fit", str(data), *options, *files]) == 0
    view = load_project(tmp_path / "a.curvefit").analysis.view
    assert (view.log_x, view.grid, view.error_bars) == (True, True, "sem")
    assert [key.group for key in view.hidden] == ["Ref"]
    assert "SEM" in (tmp_path / "a.svg").read_text("utf-8")
