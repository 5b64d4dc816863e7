"""Simulated data to try the program on, each with settings that show its point."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.pins import pinned
from curvefit_app.project.analysis import Project
from curvefit_app.project.opening import project_of
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions


@dataclass(frozen=True)
class Sample:
    title: str
    prepare: Callable[[Project], Project]


def _beside_ridge(project: Project) -> Project:
    project = pinned(analyse(project.with_options(degree=7)))
    return project.with_penalty(kind="ridge")


SAMPLES = {
    "calibration": Sample("Calibration standards", lambda project: project),
    "elisa": Sample(
        "ELISA (4PL)",
        lambda p: p.with_model(kind="4pl").with_weighting(kind="1/y^2").with_view(log_x=True),
    ),
    "decay": Sample("Decay", lambda p: p.with_model(kind="decay").with_weighting(kind="1/y")),
    "peaks": Sample(
        "Overlapping peaks", lambda p: p.with_model(kind="gaussian").with_options(peaks=3)
    ),
    "overfitting": Sample("Overfitting and ridge", _beside_ridge),
    "two_inputs": Sample(
        "Two inputs",
        lambda p: (
            p.with_settings(x=p.table.names[:2], y=p.table.names[2:])
            .with_options(degree=2)
            .with_view(several_inputs="contour")
        ),
    ),
    "several_outputs": Sample(
        "Several outputs", lambda p: p.with_settings(y=p.table.names[1:]).with_options(degree=2)
    ),
}


def open_sample(key: str) -> Project:
    name = f"{key}.csv"
    text = (files("curvefit_app") / "assets" / "samples" / name).read_text(encoding="utf-8")
    reading = replace(read_text(text), summary="Simulated data that come with the program.")
    return SAMPLES[key].prepare(project_of(reading, name, ReadOptions()))
