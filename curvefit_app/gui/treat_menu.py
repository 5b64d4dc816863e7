"""The Treat as menu, which gives the selected rows a role."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from curvefit_app.analysis.roles.treatments import treat_rows
from curvefit_app.gui.controller import Controller
from curvefit_app.gui.widgets.basics import action, named
from curvefit_app.project.roles import Role


class TreatMenu(QMenu):
    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__("&Treat as", parent, toolTipsVisible=True)
        named(self, "treat_as", "Treat as")
        self._controller, self._choices = controller, {}
        for role in Role:
            label, tip = role.label[0].upper() + role.label[1:], role.facts.tip
            made = action(self, f"treat_as_{role.key}", label, tip, partial(self._treat, role))
            made.setCheckable(True)
            self._choices[role] = made
            self.addAction(made)
        self.addSeparator()
        tip = "Take the role from the table again."
        self.addAction(action(self, "treat_as_found", "As found", tip, partial(self._treat, None)))
        self.aboutToShow.connect(self._show_present_role)

    def _show_present_role(self) -> None:
        outcome, rows = self._controller.outcome, self._controller.selection
        roles = outcome.samples.roles[rows] if outcome and self._controller.is_current else rows[:0]
        for each in self.actions():
            each.setEnabled(bool(len(rows)))
        for role, choice in self._choices.items():
            choice.setChecked(bool(len(roles) and (roles == role).all()))

    def _treat(self, role: Role | None) -> None:
        if len(rows := self._controller.selection):
            key, label = (None, "found") if role is None else (role.key, role.label)
            self._controller.edit_rows(f"Treat as {label}", lambda a: treat_rows(a, rows, key))
