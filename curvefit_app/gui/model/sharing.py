"""With several curves: a Share tick for each parameter, and the reference for potency."""

from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from curvefit_app import limits
from curvefit_app.analysis.estimation import reference_among
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.answers import lab_names
from curvefit_app.fitting.sharing.choices import asked_to_share, dose_of
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.widgets.basics import named
from curvefit_app.gui.widgets.binding import quietly
from curvefit_app.gui.widgets.settings_form import SettingsForm
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.settings import SETTINGS

_COLUMNS = 2


class _Sharing(QWidget):
    """The ticks. They outlast a failed fit, so that the choice that failed can be unticked."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(3)
        self._ticks: dict[str, QCheckBox] = {}
        self._labels: dict[str, str] = {}
        self._fitted: object = None  # the model and the columns that `_labels` belong to
        self.curves: list[str] = []

    def follow(self, analysis: Analysis) -> None:
        asked = analysis.settings.fit.model.kind, analysis.settings.columns
        if asked != self._fitted:
            self._labels, self.curves = {}, []
        if outcome := self._controller.outcome:
            self._fitted = asked
            self.curves = [result.curve.label for result in outcome.results]
            self._labels = {}
            if len(self.curves) > 1 and outcome.fitted:
                fit = outcome.fitted[0][1]
                words = {each.name: each.label for each in lab_names(fit)}
                names, fixed = fit.solution.names, fit.solution.fixed
                if len(names) <= limits.SHARED_PARAMETERS:
                    self._labels = {name: words[name] for name in names if name not in fixed}
        shared = _shared(analysis)
        labels = self._labels | {name: name for name in shared if name not in self._labels}
        if list(labels) != list(self._ticks):
            self._lay_out(list(labels))
        for name, tick in self._ticks.items():
            tick.setText(labels[name])
            quietly(tick, name in shared)

    @property
    def has_ticks(self) -> bool:
        return bool(self._ticks)

    def _lay_out(self, names: list[str]) -> None:
        for tick in self._ticks.values():
            self._grid.removeWidget(tick)
            tick.hide()
            tick.deleteLater()
        self._ticks = {}
        for place, name in enumerate(names):
            tick = named(QCheckBox(), f"share_{name}", f"Share {name}", SETTINGS["share"].tip)
            tick.toggled.connect(partial(self._share, name))
            self._grid.addWidget(tick, *divmod(place, _COLUMNS))
            self._ticks[name] = tick

    def _share(self, name: str, ticked: bool) -> None:
        def write(analysis: Analysis) -> Analysis:
            others = tuple(each for each in _shared(analysis) if each != name)
            if shared := (*others, name) if ticked else others:
                return analysis.with_fit(shared=shared)
            return analysis.with_fit(shared=(), reference=None)  # potency needs a common shape

        self._controller.edit(f"Share {name}", write)


def _shared(analysis: Analysis) -> tuple[str, ...]:
    return asked_to_share(analysis.settings.fit, len(analysis.settings.columns.x))


def add_sharing(form: SettingsForm) -> None:
    sharing, bind, setting = _Sharing(form.controller), form.after_fits, SETTINGS["reference"]
    bind.follow(sharing.follow)
    form.add(SETTINGS["share"].label, sharing, lambda _: sharing.has_ticks, bind)

    def reference(analysis: Analysis) -> str | None:
        """Its label, though the command may have been given the group alone."""
        name, outcome = analysis.settings.fit.reference, form.controller.outcome
        with suppress(CurvefitError):
            if outcome and (place := reference_among(outcome.curves, name)) is not None:
                return outcome.curves[place].label
        return name

    def is_offered(analysis: Analysis) -> bool:
        fit = analysis.settings.fit
        return fit.reference is not None or (len(sharing.curves) > 1 and bool(dose_of(fit)))

    def items(analysis: Analysis) -> list[tuple[object, str]]:
        names = [*sharing.curves, reference(analysis)] if is_offered(analysis) else []
        return [(name, name or "None") for name in dict.fromkeys([None, *names])]

    picker = bind.choice(
        setting.key,
        setting.label,
        setting.tip,
        items,
        reference,
        lambda analysis, name: analysis.with_fit(reference=name),
    )
    form.add(setting.label, picker, is_offered, bind)
