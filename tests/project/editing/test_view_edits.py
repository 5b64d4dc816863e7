import json
from dataclasses import replace

import numpy as np
import pytest

from curvefit_app.errors import CurvefitError
from curvefit_app.project.curve_key import CurveKey
from curvefit_app.project.editing.view_edits import with_changed_axes_reset, with_log
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import apply_method, load_method, method_of, save_method
from curvefit_app.project.loading.next_file import carried_over
from curvefit_app.project.project import Project
from curvefit_app.project.storage.project_file import load_project, save_project
from curvefit_app.project.view import CurveLook, PlotText
from curvefit_app.tables.table import Table
from tests.support.exports import analysis_of, line

STYLE = {
    "x_title": "t",
    "y_title": "A_{450}",
    "x_ends": (0.0, None),
    "y_reversed": True,
    "legend_at": (1.0, 0.25),
    "curves": (CurveLook(CurveKey("y"), "濃度", "#112233", "star", "dotted", 2.0),),
    "texts": (PlotText("<b>", (0.1, 0.2)),),
}


def test_a_project_keeps_the_style(tmp_path):
    styled = line().with_view(**STYLE)
    save_project(Project.of(styled), tmp_path / "a.curvefit")
    assert load_project(tmp_path / "a.curvefit").analysis.view == styled.view


def test_a_method_finds_a_styled_curve_by_the_present_name_of_its_column(tmp_path):
    styled, path = line().with_view(**STYLE), tmp_path / "a.curvefit-method"
    x, y = styled.table.columns
    styled = styled.with_dataset(table=Table((x, replace(y, name="signal"))))
    save_method(method_of(styled, ExportChoices()), path)
    look = CurveLook(CurveKey("SIGNAL"), "濃度", "#112233", "star", "dotted", 2.0)
    wanted = styled.with_view(curves=(look,)).view
    assert apply_method(load_method(path), line(y_name="SIGNAL")).view == wanted


def test_texts_do_not_follow_to_the_next_file():
    view = carried_over(line().with_view(**STYLE), line(count=5)).view
    assert (view.texts, view.curves) == ((), STYLE["curves"])


@pytest.mark.parametrize(
    "view",
    [
        {"curves": [{"key": {"y": "y"}, "colour": "red"}]},
        {"curves": [{"key": {"y": "y"}, "marker": "heart"}]},
        {"legend_at": [float("nan"), 0]},
        {"x_ends": [float("inf"), None]},
        {"texts": [{"text": "a"}] * 51},
    ],
)
def test_a_method_with_an_impossible_style_is_refused(tmp_path, view):
    save_method(method_of(line(), ExportChoices()), path := tmp_path / "a.curvefit-method")
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | {"view": view}))
    with pytest.raises(CurvefitError, match="damaged"):
        load_method(path)


@pytest.mark.parametrize(
    ("change", "titles"),
    [
        ({"x": ("other",)}, (None, "A_{450}")),
        ({"time_unit": "min"}, (None, "A_{450}")),
        ({"y": ("other",)}, ("t", None)),
        ({"divide_by": ("other",)}, ("t", None)),
        ({"subtract_blank": True}, ("t", None)),
        ({"x_range": (1.0, 2.0)}, ("t", "A_{450}")),
    ],
)
def test_a_title_does_not_outlive_its_axis(change, titles):
    before = analysis_of(dict.fromkeys(("x", "y", "other"), np.arange(5.0))).with_settings(y=("y",))
    x, *rest = before.table.columns
    before = before.with_dataset(table=Table((replace(x, kind="duration"), *rest)))
    before = before.with_view(**STYLE)
    view = with_changed_axes_reset(before, before.with_settings(**change)).view
    assert (view.x_title, view.y_title) == titles
    assert (view.x_ends[0] == 0, view.y_reversed) == tuple(map(bool, titles))


def test_a_logarithmic_axis_drops_only_the_limit_that_it_has_no_place_for():
    assert with_log(line().with_view(y_ends=(0.0, 50.0)), "y", True).view.y_ends == (None, 50)
