"""Files saved by the release open whole, and give the results that the release gave."""

import json
from dataclasses import replace

import msgspec
import pytest
from pytest import approx

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.readings.calibration import unknowns_of
from curvefit_app.project.editing import edits
from curvefit_app.project.loading.method import apply_method, load_method
from curvefit_app.project.loading.opening import open_file
from curvefit_app.project.records import CurveKey
from curvefit_app.project.storage.project_file import load_project, save_project
from curvefit_app.project.storage.version_1 import OldLists, with_old_lists
from tests.support.saved_examples import SAVED, contents

RELEASED = json.loads((SAVED / "released_results.json").read_text())


def opened(name):
    return load_project(SAVED / f"{name}.curvefit").analysis


def coefficients(analysis):
    return [{c.name: c.value for c in fit.coefficients} for _, fit in analyse(analysis).fitted]


def unknowns(analysis):
    outcome = analyse(analysis)
    found = (unknowns_of(outcome, result) for result in outcome.results)
    return [dict(zip((u.name for u in each.samples), each.x, strict=True)) for each in found]


@pytest.mark.parametrize("name", RELEASED)
def test_a_project_gives_the_released_coefficients(name, tmp_path):
    analysis, wanted = opened(name), RELEASED[name]
    curves = [(r.curve.y_name, r.curve.group, fit.n) for r, fit in analyse(analysis).fitted]
    assert curves == [(curve["y"], curve["group"], curve["n"]) for curve in wanted]
    assert coefficients(analysis) == [approx(curve["coefficients"], rel=1e-7) for curve in wanted]
    save_project(load_project(SAVED / f"{name}.curvefit"), path := tmp_path / "new.curvefit")
    assert contents(load_project(path)) == contents(analysis)


@pytest.mark.parametrize("name", ["calibration", "groups", "numbered_groups", "replicates"])
def test_both_kinds_of_unknown_give_the_released_values(name):
    wanted = [approx(dict(curve["unknowns"]), rel=1e-7) for curve in RELEASED[name]]
    assert unknowns(opened(name)) == wanted


def test_unknowns_from_rows_still_follow_the_table():
    analysis = opened("calibration")
    assert [unknown.name for unknown in analysis.unknowns] == ["typed"]
    diluted = edits.set_cells(analysis, [18], 3, [["4"]])
    assert unknowns(diluted)[0]["Well"] == approx(4 * unknowns(analysis)[0]["Well"])


def test_a_mark_that_was_kept_in_a_name_becomes_a_mark():
    saved = [{"name": name, "readings": [1.6]} for name in ("A (OVER)", "QC (low)")]
    old = msgspec.convert({"unknowns": saved}, OldLists)
    found = with_old_lists(opened("calibration"), old).unknowns
    assert [(u.name, u.marks) for u in found] == [("A (OVER)", ("OVER",)), ("QC (low)", ())]


def test_pins_keep_their_curves():
    keys = [CurveKey(y, group) for group in "AB" for y in "AZ"]
    assert [pin.key for pin in opened("groups").pins] == keys
    assert [pin.key.group for pin in opened("numbered_groups").pins] == ["1", "2.5"]


@pytest.mark.parametrize("name", RELEASED)
def test_a_method_gives_the_released_coefficients(name):
    method = load_method(SAVED / f"{name}.curvefit-method")
    analysis = apply_method(method, open_file(SAVED / f"{name}.csv", method.reading)[0].analysis)
    analysis = replace(analysis, excluded=opened(name).excluded)
    wanted = [approx(curve["coefficients"], rel=1e-7) for curve in RELEASED[name]]
    assert coefficients(analysis) == wanted
