"""The advice, Compare and `--model auto` find the generating model, and see past a spike."""

from importlib.resources import files

import numpy as np
import pytest

from curvefit_app.analysis.diagnosis.compare import compare
from curvefit_app.analysis.diagnosis.recommendation import with_recommended_fit
from curvefit_app.analysis.diagnosis.residuals import diagnose
from curvefit_app.analysis.outcome import analyse
from curvefit_app.fitting.diagnostics import selection
from curvefit_app.presentation.notes import notes_of
from curvefit_app.project.loading.opening import open_file
from curvefit_app.tables.reading import ReadOptions
from tests.support.calibration import analysed, analysis_of, command, four_pl
from tests.support.shapes import DOSE, SHAPES, SUITABLE_WEIGHTS, advised, readings, shape_of

SAMPLES = files("curvefit_app") / "assets" / "samples"


def chosen(analysis):
    fit = analysis.settings.fit
    return shape_of(fit.model), fit.weighting.kind


def first_finding(analysis):
    return diagnose(*analysed(analysis)).findings[0]


def with_columns(x, ys, **settings):
    columns = {f"y{i}": y for i, y in enumerate(ys)}
    return analysis_of(x, ys[0], columns=columns, **settings).with_settings(y=tuple(columns))


def test_the_elisa_sample_takes_one_click_and_compare_agrees():
    analysis = open_file(SAMPLES / "elisa.csv", ReadOptions())[0].analysis
    note = notes_of(analyse(analysis))[0]
    assert note.button == "Use 4PL, 1/y² weights"
    assert chosen(note.apply(analysis)) == ("4pl", "1/y^2")
    for named in False, True:
        found = compare(*analysed(analysis), named)
        assert found.candidates[found.recommended].spec == note.apply(analysis).settings.fit


def test_the_command_chooses_the_same_and_keeps_weights_that_are_named():
    elisa, standards = SAMPLES / "elisa.csv", SAMPLES / "calibration.csv"
    for path, given, same in (
        (elisa, "", "--model 4pl --weights 1/y^2"),
        (elisa, "--weights 1/y", "--model 4pl --weights 1/y"),
        (standards, "", "--degree 2 --weights 1/x^2"),
    ):
        assert command(path, "--model", "auto", *given.split()) == command(path, *same.split())


@pytest.mark.parametrize("shape", SHAPES)
def test_the_generating_model_is_found(shape):
    x, _, truth = SHAPES[shape]
    random = np.random.default_rng(0)
    for scatter, suitable in SUITABLE_WEIGHTS.items():
        analysis = analysis_of(x, readings(shape, scatter, random))
        for result in with_recommended_fit(analysis), advised(analysis):
            assert chosen(result) in {(truth, weights) for weights in suitable}


def test_many_curves_get_one_model_and_one_note_though_one_is_dead():
    random = np.random.default_rng(0)
    truths = [four_pl(DOSE, ec50=ec50) for ec50 in np.geomspace(60, 600, 40)]
    truths[0] = np.full(len(DOSE), 0.06)
    analysis = with_columns(DOSE, [random.normal(y, 0.03 * y) for y in truths])
    (note,) = notes_of(analyse(analysis))
    assert chosen(note.apply(analysis)) == ("4pl", "1/y^2")
    assert len(notes_of(analyse(note.apply(analysis)))) <= 3


def test_a_long_table_is_judged_on_a_sample(monkeypatch):
    sizes, fit_outputs = [], selection.fit_outputs

    def counting(outputs, spec, **how):
        sizes.append(sum(len(output.y) for output in outputs))
        return fit_outputs(outputs, spec, **how)

    monkeypatch.setattr(selection, "fit_outputs", counting)
    x = np.linspace(0, 20, 100_000)
    analysis = analysis_of(x, np.random.default_rng(0).normal(5 * np.exp(-x / 4) + 0.4, 0.05))
    assert chosen(with_recommended_fit(analysis)) == ("decay", "none")
    assert max(sizes) <= 2_000


SPIKED = {
    "polynomial": lambda u: 1 + 2 * u,
    "decay": lambda u: 3 * np.exp(-4 * u) + 0.4,
    "4pl": lambda u: four_pl(u, ec50=0.4, hill=3),
}


@pytest.mark.parametrize("model", SPIKED)
@pytest.mark.parametrize("count", [10, 40, 400])
def test_a_spike_is_a_suspect_and_not_a_wrong_model(model, count):
    x = np.linspace(0, 1, count)
    clean = SPIKED[model](x) + np.random.default_rng(0).normal(0, 0.005, count)
    for place in 0, 1, count // 2, count - 1:
        for size in -1, 30:
            y = clean.copy()
            y[place] += size
            analysis = analysis_of(x, y, model=model)
            if analyse(analysis).failure:
                continue
            finding = first_finding(analysis)
            assert finding.code == "suspects", (place, size)
            assert finding.apply(analysis).excluded.rows.tolist() == [place]


@pytest.mark.parametrize("place", [0, 14, 29])
def test_a_spike_does_not_choose_the_model(place):
    x = np.linspace(1, 100, 30)
    y = np.random.default_rng(0).normal(1 + 0.02 * x, 0.01)
    y[place] += 3
    assert chosen(with_recommended_fit(analysis_of(x, y))) == (1, "none")


@pytest.mark.parametrize("replicates", [True, False])
def test_among_several_columns_only_the_suspect_cell_is_excluded(replicates):
    x = np.arange(12.0)
    ys = np.random.default_rng(0).normal(1 + x, 0.01, (3, 12))
    ys[1, 4] += 1
    analysis = with_columns(x, ys).with_settings(replicate_columns=replicates)
    (note,) = notes_of(analyse(analysis))
    excluded = note.apply(analysis).excluded
    assert not len(excluded.rows)
    assert {column: rows.tolist() for column, rows in excluded.cells.items()} == {"y1": [4]}


@pytest.mark.parametrize(("sd", "code"), [(0.002, "sigma-too-small"), (0.05, "sigma-too-large")])
def test_a_chi_squared_far_from_its_expectation_is_named(sd, code):
    x = np.arange(30.0)
    y = np.random.default_rng(4).normal(x, 0.01)
    analysis = analysis_of(x, y, "sigma", columns={"sd": np.full(30, sd)})
    assert first_finding(analysis.with_weighting(column="sd", absolute_sigma=True)).code == code


def test_peaks_on_a_curved_background_get_a_curved_baseline(pitfalls):
    """The file has five peaks on a curved background, with constant scatter."""
    analysis = open_file(pitfalls.parent / "runs" / "five_peaks.csv", ReadOptions())[0].analysis
    fit = with_recommended_fit(analysis).settings.fit
    assert (fit.model.kind, fit.weighting.kind) == ("gaussian", "none")
    assert fit.model.options == {"peaks": 5, "baseline": "cubic"}
