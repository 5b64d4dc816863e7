"""Every declared setting has its option, its control, its saved check and its place in the cache.

A new plain setting is covered with no change here, unless it applies only in some situation that
`SITUATIONS` does not reach.
"""

import json
import math
from argparse import ArgumentParser
from dataclasses import replace
from typing import Annotated, Literal

import pytest
from msgspec import structs
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox

from curvefit_app.analysis.outcome import Workspace, analyse
from curvefit_app.cli.fit_options import configure
from curvefit_app.cli.fit_settings import apply_options
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import MODELS
from curvefit_app.gui.widgets.growing_line import GrowingLine
from curvefit_app.gui.widgets.settings_form import is_shown
from curvefit_app.presentation.summary import summary
from curvefit_app.project.editing.choices import with_value
from curvefit_app.project.editing.edits import remove_columns, rename_column
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import apply_method, load_method, method_of, save_method
from curvefit_app.project.loading.opening import open_file
from curvefit_app.project.settings import SETTINGS, Settings
from curvefit_app.setting import Record, Setting, check, declared, used_columns
from curvefit_app.tables.reading import ReadOptions
from tests.gui.conftest import start, user  # noqa: F401 (fixtures)
from tests.support.fit_command import fit

TEXT = "x,y,spare,y2,when,by\n" + "".join(
    f"{x},{2 * x + 1 + (x * 7 % 5) / 9},{1 + x % 2},{2 * x + 1 + x % 4 / 7},"
    f"2026-04-01 10:{x:02},Jo\n"
    for x in range(24)
)
# Options that bring about each situation in which some settings apply.
SITUATIONS = [
    [],
    ["--penalty", "elastic-net"],
    ["--weights", "1/y"],
    ["--sigma-column", "y2"],
    ["--y-sigma", "0.2"],
    ["--y", "y2"],
    ["--x", "when"],
    ["--model", "callendar-van-dusen"],  # the thermistors' curves refuse x = 0
    *(["--model", kind] for kind, model in MODELS.items() if model.options),
]
# Their values have a type of their own, so their options and controls are tested one by one.
SPECIAL = {"model", "x_range", "at", "find", "acceptance", "zero", "hundred", "share", "reference"}
SPECIAL |= {"lookup", "peak_at"}
PLAIN = [key for key in SETTINGS if key not in SPECIAL]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    (path := tmp_path_factory.mktemp("settings") / "data.csv").write_text(TEXT)
    return path


def after_options(data, words):
    """The analysis that the options lead to, after a round trip through a method file."""
    configure(parser := ArgumentParser())
    parser.set_defaults(usage_error=parser.error)
    axes = ["--y", "y", *([] if "--x" in words else ["--x", "x"])]
    args = parser.parse_args(map(str, [data, *axes, *words]))
    opened = open_file(data, ReadOptions())[0].analysis
    method = method_of(apply_options(opened, args, guessed=True), ExportChoices())
    save_method(method, path := data.with_name("method"))
    return apply_method(load_method(path), opened)


@pytest.fixture(scope="module")
def situations(data):
    return [(words, after_options(data, words)) for words in SITUATIONS]


def where_it_applies(setting, situations):
    return next((words, each) for words, each in situations if is_shown(setting, each))


def another_value(setting):
    """One that is allowed, and is not the default."""
    if setting.column:
        return ("spare",) if setting.kind is tuple else "spare"
    if setting.choices:
        return next(value for value in setting.choices if value != setting.default)
    if setting.kind is bool:
        return not setting.default
    if setting.kind is str:
        return f"2*{setting.default}"
    if setting.kind is int:
        return setting.default + (1 if setting.default < setting.high else -1)
    return 0.5 * (setting.default or 7)


def forbidden_values(setting):
    if setting.choices:
        return ["no such choice"]
    if setting.kind not in (int, float):
        return []
    beyond = setting.low - 1, setting.high + 1, setting.above, setting.below
    return [*filter(math.isfinite, beyond), math.nan]


def test_every_field_is_declared_and_no_name_is_used_twice():
    def fields(record, path=()):
        for field in structs.fields(record):
            if isinstance(field.default, Record):
                yield from fields(type(field.default), (*path, field.name))
            else:
                yield (*path, field.name)

    undeclared = set(fields(Settings)) - {setting.path for setting in SETTINGS.values()}
    lists = {("fit", "model", "options"), ("fit", "model", "parameters"), ("columns", "treated")}
    assert undeclared == lists
    options = {option for model in MODELS.values() for option in model.options}
    assert len(SETTINGS) == len(declared(Settings)) + len(options)
    for setting in SETTINGS.values():
        assert setting.label and setting.tip
        assert setting.checked(setting.default) == setting.default


@pytest.mark.parametrize("key", [key for key in PLAIN if SETTINGS[key].option])
def test_the_option_sets_it_and_a_method_keeps_it(key, data, situations):
    setting, value = SETTINGS[key], another_value(SETTINGS[key])
    words = [] if key == "weight_column" else where_it_applies(setting, situations)[0]
    typed = [] if setting.kind is bool else value if setting.kind is tuple else [value]
    found = setting.value_in(after_options(data, [*words, setting.option, *typed]).settings)
    assert found[-1:] == value if setting.kind is tuple else found == value
    for forbidden in forbidden_values(setting):
        assert fit(data, *words, setting.option, forbidden)[0] == 2


@pytest.mark.parametrize("key", [key for key in PLAIN if forbidden_values(SETTINGS[key])])
def test_a_saved_file_cannot_hold_what_the_declaration_forbids(key, situations, tmp_path):
    save_method(method_of(situations[0][1], ExportChoices()), path := tmp_path / "method")
    holder = (saved := json.loads(path.read_text()))["settings"]
    for name in SETTINGS[key].path[:-1]:
        holder = holder.setdefault(name, {})
    for forbidden in forbidden_values(SETTINGS[key]):
        holder[SETTINGS[key].name] = forbidden
        path.write_text(json.dumps(saved))
        with pytest.raises(CurvefitError, match="damaged"):
            load_method(path)


@pytest.mark.parametrize("key", PLAIN)
def test_a_change_is_never_answered_from_the_cache(key, situations):
    before = where_it_applies(SETTINGS[key], situations)[1]
    after = with_value(before, key, another_value(SETTINGS[key]))
    analyse(before, workspace := Workspace())
    assert summary(analyse(after, workspace)) == summary(analyse(after))
    stages = structs.asdict(before.settings), structs.asdict(after.settings)
    assert [name for name in stages[0] if stages[0][name] != stages[1][name]] == [
        SETTINGS[key].path[0]
    ]


@pytest.mark.parametrize("key", [key for key in PLAIN if SETTINGS[key].column])
def test_a_column_is_followed_into_methods_and_dropped_when_removed(key, situations):
    setting, before = SETTINGS[key], where_it_applies(SETTINGS[key], situations)[1]
    analysis = with_value(before, key, another_value(setting))
    assert "spare" in used_columns(analysis.settings)
    method = method_of(rename_column(analysis, 2, "other"), ExportChoices())
    assert "other" in str(setting.value_in(method.settings))
    with pytest.raises(CurvefitError, match="needs the column “other”"):
        apply_method(method, before)
    assert "spare" not in used_columns(remove_columns(analysis, [2]).settings)


def test_each_control_sets_its_setting_and_shows_only_while_it_applies(user, data, situations):  # noqa: F811
    user.drop(data)
    user.click("more_options")
    placed = [setting for setting in SETTINGS.values() if setting.panel != "elsewhere"]

    def arrange(analysis):
        user.controller.edit("Arrange", lambda now: replace(now, settings=analysis.settings))
        user.settle()

    for words, analysis in situations:
        arrange(analysis)
        seen = {setting.key for setting in placed if user.sees(setting.key)}
        assert seen == {setting.key for setting in placed if is_shown(setting, analysis)}, words
    for setting in placed:
        arrange(where_it_applies(setting, situations)[1])
        name = "lambda_value" if setting.key == "lambda" else setting.key
        control, value = user[name], another_value(setting)
        assert control.accessibleName() == setting.label and control.toolTip()
        if isinstance(control, QCheckBox):
            user.click(name)
        elif isinstance(control, QComboBox):
            user.pick(name, setting.choices.get(value, value))
        else:
            assert isinstance(control, QLineEdit | QSpinBox | GrowingLine)
            user.type(name, str(100 * value if setting.percent else value))
        assert setting.value_in(user.analysis.settings) == value, setting.key


def test_a_plain_fit_shows_few_controls_and_refuses_in_the_units_shown(user, data):  # noqa: F811
    data.with_name("plain.csv").write_text("x,y\n1,2\n2,4\n3,7\n")
    user.drop(data.with_name("plain.csv"))
    seen = {key for key in SETTINGS if user.sees(key)}
    assert seen == {"x_columns", "y_columns", "model", "degree", "weights", "penalty"}
    user.click("more_options")
    user.type("level", "100")
    assert "above 0 and below 100" in user.note("level_problem")
    assert user.analysis.settings.fit.level == 0.95


def test_a_field_alone_gives_the_name_type_default_and_option():
    class Example(Record, frozen=True):
        cv_limit: Annotated[float | None, Setting("CV limit", "A tip.", above=0, high=50)] = None
        plate: Annotated[bool, Setting("Plate", "A tip.")] = True
        sign: Annotated[Literal["up", "down"], Setting("Sign", "A tip.")] = "up"

    limit, plate, sign = declared(Example)
    assert (limit.option, limit.kind, limit.optional) == ("--cv-limit", float, True)
    assert (plate.option, sign.choices) == ("--no-plate", {"up": "Up", "down": "Down"})
    assert limit.set_in(Example(), 50) == Example(cv_limit=50.0)
    with pytest.raises(
        CurvefitError, match="The CV limit must be a number above 0 and of at most 50"
    ):
        check(Example(cv_limit=0))


def test_a_model_option_applies_only_to_its_own_models(data):
    status, _, err = fit(data, "--knots", 3)
    assert status == 2 and "--knots does not apply to the polynomial model" in err
