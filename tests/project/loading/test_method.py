import json

import numpy as np
import pytest

from curvefit_app.analysis.outcome import analyse
from curvefit_app.errors import CurvefitError
from curvefit_app.project.editing.computed import add_computed
from curvefit_app.project.editing.edits import exclude, rename_column
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import apply_method, load_method, method_of, save_method
from curvefit_app.project.loading.opening import analysis_of
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions
from tests.support.saved_examples import ANALYSIS, METHOD, SAVED

KEPT = SAVED / "every_field.curvefit-method"


def opened(text):
    return analysis_of(read_text(text), "data.csv", ReadOptions())


@pytest.fixture
def method():
    analysis = opened("Conc,Peak area,IS,sd\n1,2,1,1\n2,8,2,1\n3,6,1,2\n")
    analysis = add_computed(analysis, "ratio", "[Peak area] / IS").with_settings(y=("ratio",))
    analysis = exclude(analysis, np.array([0])).with_weighting(kind="sigma", column="sd")
    return method_of(analysis.with_view(log_x=True, x_limits=(1.0, 2.0)), ExportChoices())


def test_a_version_1_file_still_opens_and_saves_as_version_2(tmp_path):
    assert load_method(KEPT) == METHOD
    save_method(METHOD, path := tmp_path / "m")
    assert json.loads(path.read_bytes())["version"] == 2
    assert load_method(path) == METHOD


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_method_saved_again_by_a_text_editor(encoding, tmp_path):
    (path := tmp_path / "m").write_text(KEPT.read_text("utf-8"), encoding, newline="\r\n")
    assert load_method(path) == METHOD


def test_a_method_holds_no_data(tmp_path):
    save_method(method_of(ANALYSIS, ExportChoices()), path := tmp_path / "m")
    assert not any(word in path.read_text("utf-8") for word in ("river", "run.csv", "x_limits"))


def test_columns_match_by_name_in_any_order_or_case(method):
    other = opened("SD,is,peak area,conc\n1,2,6,1\n2,2,10,2\n1,4,32,3\n1,1,9,4\n")
    analysis = apply_method(method, other)
    ((_, fit),) = analyse(analysis).fitted
    slope, intercept = np.polyfit([1, 2, 3, 4], [3, 5, 8, 9], 1, w=[1, 0.5, 1, 1])
    assert fit.solution.coefficients == pytest.approx([intercept, slope])
    assert (analysis.view.log_x, analysis.view.x_limits) == (True, None)
    assert apply_method(method, analysis).table.names == analysis.table.names


def test_a_method_goes_by_the_present_name_of_a_renamed_column():
    analysis = rename_column(opened("a,b\n1,2\n2,4\n3,7\n"), 1, "signal")
    other = apply_method(method_of(analysis, ExportChoices()), opened("a,b,signal\n1,0,3\n2,0,6\n"))
    assert analyse(other).fitted[0][1].solution.coefficients == pytest.approx([0, 3])


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("Dose,Peak area,IS,sd,z", "“Conc”"),
        ("Conc,Height,IS,sd,z", "“Peak area”"),
        ("Conc,Peak area,IS,sd,ratio", "“ratio”"),
        ("CONC,Peak area,IS,sd,conc", "spell it exactly"),
    ],
)
def test_a_column_is_never_guessed(method, header, words):
    with pytest.raises(CurvefitError, match=words):
        apply_method(method, opened(f"{header}\n1,2,3,4,5\n2,3,4,6,7\n"))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"version": 3, "more": 1}, "newer version"),
        ({"format": "other"}, "not a Curvefit method"),
        ({"settings": {}}, "damaged"),
        ({"export": {"dpi": 10**6}}, "damaged"),
        ({"computed": [{"name": "a", "formula": "open('f')"}]}, "damaged"),
    ],
)
def test_a_method_that_cannot_be_used(changes, words, tmp_path):
    (path := tmp_path / "m").write_text(json.dumps(json.loads(KEPT.read_bytes()) | changes))
    with pytest.raises(CurvefitError, match=words):
        load_method(path)


def test_a_file_cut_short_or_of_another_kind(tmp_path):
    data, path = KEPT.read_bytes(), tmp_path / "m"
    others = (SAVED / "every_field.curvefit").read_bytes(), b"x,y\n", data + b" " * 10**7
    for wrong in (*(data[:length] for length in range(0, len(data) - 2, 17)), *others):
        path.write_bytes(wrong)
        with pytest.raises(CurvefitError, match=r"damaged|not a Curvefit method"):
            load_method(path)
