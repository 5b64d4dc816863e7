"""The list separator is a setting of its own, apart from the decimal mark."""

import pytest
from PySide6.QtCore import QLocale

from curvefit_app.analysis.outcome import analyse
from curvefit_app.gui import regional
from curvefit_app.gui.preferences import Preferences
from curvefit_app.presentation.equations.formulas import equation_as
from curvefit_app.project.loading.opening import open_file
from curvefit_app.tables.reading import ReadOptions


@pytest.mark.parametrize(
    ("language", "in_windows", "style"),
    [
        ("de_CH", ";", ";."),
        ("de_CH", None, ";."),
        ("de_CH", ",", ",."),
        ("en_GB", ";", ";."),
        ("en_GB", None, ",."),
        ("de_DE", ",", ";,"),  # Excel never uses one mark for both
    ],
)
def test_the_first_csv_style_is_the_systems(monkeypatch, tmp_path, language, in_windows, style):
    monkeypatch.setattr(regional, "_windows_list_separator", lambda: in_windows)
    QLocale.setDefault(QLocale(language))
    try:
        choices = Preferences(tmp_path).export
    finally:
        QLocale.setDefault(QLocale.system())
    assert choices.delimiter + choices.decimal == style
    assert regional.separator_in_formulas(choices) == style[0]


def test_a_swiss_formula_has_semicolons_and_points(write):
    path = write(x=[1, 2, 3, 4, 5], y=[3.6, 3.9, 4.5, 6.1, 7.4])
    analysis = open_file(path, ReadOptions())[0].analysis
    outcome = analyse(analysis.with_model(kind="terms", options={"terms": "max(x, 2.5)"}))
    assert "MAX(A2;2.5)" in equation_as(outcome, "excel", ".", ";")
