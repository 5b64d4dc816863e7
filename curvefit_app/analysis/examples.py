"""Simulated data to try the program on, each with settings that show its point."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.pins import pinned
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.choices import with_model_kind
from curvefit_app.project.loading.opening import analysis_of
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions


@dataclass(frozen=True)
class Example:
    title: str
    prepare: Callable[[Analysis], Analysis]


def _beside_ridge(analysis: Analysis) -> Analysis:
    analysis = pinned(analyse(analysis.with_options(degree=7)))
    return analysis.with_penalty(kind="ridge")


def _as_immunoassay(analysis: Analysis) -> Analysis:
    return with_model_kind(analysis, "4pl").with_weighting(kind="1/y^2")


EXAMPLES = {
    "calibration": Example("Calibration standards", lambda analysis: analysis),
    "elisa": Example("ELISA (4PL)", _as_immunoassay),
    "plate": Example("A plate to map", _as_immunoassay),
    "sequence": Example(
        "An LC-MS sequence",
        lambda a: a.with_settings(divide_by=("IS Area",)).with_weighting(kind="1/x^2"),
    ),
    "compounds": Example("Six compounds", lambda a: with_model_kind(a, "4pl")),
    "thermistor": Example("A thermistor", lambda a: with_model_kind(a, "steinhart-hart")),
    "decay": Example("Decay", lambda a: a.with_model(kind="decay").with_weighting(kind="1/y")),
    "peaks": Example(
        "Overlapping peaks", lambda a: a.with_model(kind="gaussian").with_options(peaks=3)
    ),
    "overfitting": Example("Overfitting and ridge", _beside_ridge),
    "two_inputs": Example(
        "Two inputs",
        lambda a: (
            a.with_settings(x=a.table.names[:2], y=a.table.names[2:])
            .with_options(degree=2)
            .with_view(several_inputs="contour")
        ),
    ),
    "several_outputs": Example(
        "Several outputs", lambda a: a.with_settings(y=a.table.names[1:]).with_options(degree=2)
    ),
}


def open_example(key: str) -> Analysis:
    name = f"{key}.csv"
    text = (files("curvefit_app") / "assets" / "samples" / name).read_text(encoding="utf-8")
    reading = replace(read_text(text), summary="Simulated data that come with the program.")
    return EXAMPLES[key].prepare(analysis_of(reading, name, ReadOptions()))
