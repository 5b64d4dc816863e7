"""The controls for the limits by which samples, QCs and standards are judged."""

from functools import partial

from msgspec import structs
from PySide6.QtWidgets import QWidget

from curvefit_app.analysis.outcome import usual_acceptance
from curvefit_app.gui.widgets.basics import holding, plain, row
from curvefit_app.gui.widgets.binding import Binder
from curvefit_app.gui.widgets.settings_form import control_for
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.settings import ACCEPTANCE_PRESETS, SETTINGS, Acceptance

_CAPTIONS = {"lowest": "±% lowest", "middle": "middle", "highest": "highest", "qc": "QCs ±%"}


def _acceptance(analysis: Analysis) -> Acceptance:
    return analysis.settings.readings.standards or usual_acceptance(analysis)


def _presets(analysis: Analysis) -> list[tuple[object, str]]:
    items: list[tuple[object, str]] = [
        (each, name.replace("-", " ").capitalize()) for name, each in ACCEPTANCE_PRESETS.items()
    ]
    own = _acceptance(analysis)
    return items if own in ACCEPTANCE_PRESETS.values() else [*items, (own, "Own limits")]


def _limit(name: str, analysis: Analysis) -> float:
    limits = _acceptance(analysis)
    return getattr(limits, name) or limits.middle


def _with_limit(name: str, analysis: Analysis, value: float | None) -> Analysis:
    """The other limits stay as they were shown."""
    limits = _acceptance(analysis)
    changes = {"qc": _limit("qc", analysis), name: SETTINGS[f"acceptance_{name}"].checked(value)}
    limits = structs.replace(limits, **changes)
    if limits.qc == limits.middle:
        limits = structs.replace(limits, qc=None)
    return analysis.with_settings(standards=limits)


def preset_control(bind: Binder) -> QWidget:
    setting = SETTINGS["acceptance"]
    preset = bind.choice(
        setting.key,
        setting.label,
        setting.tip,
        items=_presets,
        read=_acceptance,
        write=lambda analysis, limits: analysis.with_settings(standards=limits),
    )
    preset.setMinimumContentsLength(12)
    return preset


def limit_boxes(bind: Binder, *names: str) -> QWidget:
    parts: list[QWidget] = []
    for name in names:
        setting = SETTINGS[f"acceptance_{name}"]
        read, write = partial(_limit, name), partial(_with_limit, name)
        box = bind.number(setting.key, setting.label, setting.tip, read, write)
        box.line.setFixedWidth(36)
        parts += [plain(_CAPTIONS[name]), box]
    return holding(row(*parts, gap=4))


def apply_switch(bind: Binder) -> QWidget:
    return bind.switch(
        "report_standards",
        "Apply",
        "Reject the standards that fail, and give the run a verdict.",
        read=lambda a: a.settings.readings.standards is not None,
        write=lambda a, on: a.with_settings(standards=_acceptance(a) if on else None),
    )


def cv_control(bind: Binder) -> QWidget:
    limit = control_for(bind, "cv_limit")
    limit.line.setFixedWidth(36)
    return holding(row(plain(SETTINGS["cv_limit"].label), limit, gap=4))


def detection_controls(bind: Binder) -> QWidget:
    method, alpha = control_for(bind, "limits_method"), control_for(bind, "alpha")
    method.setMinimumContentsLength(22)
    alpha.line.setFixedWidth(56)
    return holding(row(method, plain(SETTINGS["alpha"].label), alpha))
