"""Random use of the window, checked against a fresh fit and against a plain model."""

import copy
import random

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from curvefit_app.analysis.outcome import analyse
from curvefit_app.project.editing.edits import exclude
from tests.gui.monkey.actions import Monkey
from tests.gui.monkey.checks import check_tab
from tests.gui.monkey.inputs import make_files, make_project


@pytest.mark.parametrize("seed", [1, 2])
def test_random_actions_leave_the_screen_true(user, tmp_path, seed):
    monkey = Monkey(user, tmp_path, seed)
    for _ in range(60):
        monkey.step()
        monkey.rest()  # or what is on offer next would depend on the machine's speed
    monkey.check()
    assert monkey.checks > 2


@pytest.mark.parametrize("pane", ["large_plot", "large_results"])
def test_the_screen_is_true_after_a_pane_had_the_whole_window(user, tmp_path, pane):
    monkey = Monkey(user, tmp_path, 0)
    user.drop(tmp_path / "run1.csv")
    user.menu(pane)
    monkey.check()
    assert monkey.checks == 1


@pytest.mark.parametrize(
    ("project", "tab", "table"),
    [
        ("shared", "Results", "curves"),
        ("sequence", "Samples", "samples"),
        ("read off", "Read off", "found"),
    ],
)
def test_a_stale_table_is_caught(user, tmp_path, project, tab, table):
    make_files(tmp_path)
    user.drop(make_project(tmp_path, project))
    user.tab(tab)
    assert table in check_tab(user, analyse(user.analysis))
    with pytest.raises(AssertionError):
        check_tab(user, analyse(exclude(user.analysis, np.array([3]), True)))


def test_edits_undos_saves_and_reopenings_agree_with_a_plain_model(user, write, tmp_path):
    places = st.integers(0, 99)
    saved = tmp_path / "work.curvefit"

    class Work(RuleBasedStateMachine):
        """A state is the degree, then a list of [x, y, is used] for each row."""

        def __init__(self):
            super().__init__()
            y = random.Random(0).sample(range(50), 7)
            user.controller.history.setClean()
            user.drop(write(f"{id(self)}.csv", **{f"x{id(self)}": range(7), "y": y}))
            user["degree"].setValue(1)
            user.controller.history.clear()
            self.past, self.future, self.on_disk = [], [], None
            self.state = [1, [[x, y[x], True] for x in range(7)]]

        def change(self):
            self.past.append(copy.deepcopy(self.state))
            self.future.clear()
            return self.state[1]

        @rule(degree=st.integers(0, 2))
        def set_degree(self, degree):
            if degree != self.state[0]:
                self.change()
                self.state[0] = degree
                user.type("degree", str(degree))

        @rule(place=places)
        def tick(self, place):
            row = self.change()[place := place % len(self.state[1])]
            row[2] = not row[2]
            user.click(*user.cell(place, 0))

        @rule(place=places)
        def edit(self, place):
            row = self.change()[place := place % len(self.state[1])]
            row[1] += 3
            user.edit_cell(place, 2, str(row[1]))

        @precondition(lambda self: len(self.state[1]) > 2)
        @rule(place=places)
        def remove(self, place):
            del self.change()[place := place % len(self.state[1])]
            user.click(*user.cell(place, 1))
            user.menu("remove_rows")

        @precondition(lambda self: self.past)
        @rule()
        def undo(self):
            self.future.append(self.state)
            self.state = self.past.pop()
            user.click("undo_button")

        @precondition(lambda self: self.future)
        @rule()
        def redo(self):
            self.past.append(self.state)
            self.state = self.future.pop()
            user.click("redo_button")

        @rule()
        def save(self):
            if self.on_disk is None:
                saved.unlink(missing_ok=True)
            user.click("save_button")
            if self.on_disk is None:
                user.choose_file(saved)
            self.on_disk = copy.deepcopy(self.state)

        @precondition(lambda self: self.on_disk)
        @rule()
        def reopen(self):
            user.drop(saved)
            assert user.question() or self.state == self.on_disk
            if user.question():
                user.answer("Discard")
            self.past, self.future, self.state = [], [], copy.deepcopy(self.on_disk)

        @invariant()
        def agrees(self):
            user.settle()
            degree, rows = self.state
            assert user.numbers("y", "data_table")[: len(rows)] == [y for _, y, _ in rows]
            assert user["undo_button"].isEnabled() == bool(self.past)
            assert user["redo_button"].isEnabled() == bool(self.future)
            x, y = np.array([row[:2] for row in rows if row[2]]).reshape(-1, 2).T
            expected = np.polyfit(x, y, degree)[::-1] if len(x) > degree else []
            assert (
                user.numbers() == pytest.approx(expected, abs=1e-9)
                if len(expected)
                else user.sees("fit_problem")
            )

    run_state_machine_as_test(Work, settings=settings(max_examples=8, stateful_step_count=20))
