"""Random edits, saves and reopenings, beside a table kept as plain lists."""

import tempfile
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from curvefit_app.errors import CurvefitError
from curvefit_app.project.columns import name_of
from curvefit_app.project.editing import edits
from curvefit_app.project.editing.computed import add_computed
from curvefit_app.project.loading.opening import blank_analysis
from curvefit_app.project.project import Project
from curvefit_app.project.storage.project_file import load_project, save_project

CELLS = {"": None, " ": None, "1": 1.0, "-2.5": -2.5, "0,5": 0.5, "1e3": 1e3, " 7 ": 7.0}
CELLS |= {text: text for text in ("n/a", "=1+1", "濃度", "a, b")}
NAMES = st.sampled_from(["x", "y", "=1+1", "a < b", "c [mM]", "濃度", "pi", "exp", "Column 3"])
PLACES = st.integers(0, 20)
SOME = st.lists(PLACES, min_size=1, max_size=3)


class Plain:
    def __init__(self):
        self.names, self.rows, self.excluded = ["x", "y"], [], []
        self.sums, self.x, self.y = {}, ["x"], ["y"]

    def insert(self, before, count):
        self.rows[before:before] = [[None] * len(self.names) for _ in range(count)]
        self.excluded[before:before] = [False] * count

    def add(self, name):
        self.names.append(name)
        for row in self.rows:
            row.append(None)

    def compute(self):
        for name, sources in self.sums.items():
            for row in self.rows:
                parts = [row[self.names.index(source)] for source in sources]
                known = all(isinstance(part, float) for part in parts)
                row[self.names.index(name)] = sum(parts) if known else None


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.analysis, self.plain, self.earlier = blank_analysis(), Plain(), []
        self.folder, self.saved = tempfile.TemporaryDirectory(), None
        self.path = Path(self.folder.name, "work.curvefit")

    def teardown(self):
        self.folder.cleanup()

    def rows_at(self, places):
        return sorted({place % len(self.plain.rows) for place in places})

    def edit(self, change, *arguments, refused=False):
        """Whether the plain table should follow."""
        if refused:
            with pytest.raises(CurvefitError):
                change(self.analysis, *arguments)
        else:
            self.earlier.append((self.analysis, deepcopy(self.plain)))
            self.analysis = change(self.analysis, *arguments)
        return not refused

    @rule(
        lines=st.dictionaries(
            st.integers(0, 6),
            st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=3),
            min_size=1,
        ),
        left=st.integers(0, 3),
    )
    def paste(self, lines, left):
        plain, right = self.plain, left + max(map(len, lines.values()))
        refused = any(name in plain.sums for name in plain.names[left:right])
        if self.edit(edits.set_cells, list(lines), left, list(lines.values()), refused=refused):
            for name in self.analysis.table.names[len(plain.names) : right]:
                plain.add(name)
            plain.insert(len(plain.rows), max(lines) + 1 - len(plain.rows))
            for row, cells in lines.items():
                plain.rows[row][left : left + len(cells)] = [CELLS[cell] for cell in cells]

    @precondition(lambda self: self.plain.rows)
    @rule(rows=SOME, column=PLACES)
    def clear(self, rows, column):
        rows, column = self.rows_at(rows), column % len(self.plain.names)
        self.edit(edits.clear_cells, np.array(rows), [column])
        for row in rows:
            self.plain.rows[row][column] = None

    @precondition(lambda self: self.plain.rows)
    @rule(rows=SOME, wanted=st.sampled_from([True, False, None]))
    def exclude(self, rows, wanted):
        rows, excluded = self.rows_at(rows), self.plain.excluded
        self.edit(edits.exclude, np.array(rows), wanted)
        wanted = not all(excluded[row] for row in rows) if wanted is None else wanted
        for row in rows:
            excluded[row] = wanted

    @rule(before=PLACES, count=st.integers(1, 3))
    def insert_rows(self, before, count):
        before %= len(self.plain.rows) + 1
        self.edit(edits.insert_rows, before, count)
        self.plain.insert(before, count)

    @precondition(lambda self: self.plain.rows)
    @rule(rows=SOME)
    def remove_rows(self, rows):
        self.edit(edits.remove_rows, np.array(rows := self.rows_at(rows)))
        for row in reversed(rows):
            del self.plain.rows[row], self.plain.excluded[row]

    @rule()
    def add_column(self):
        self.edit(edits.add_column)
        assert self.analysis.table.names[-1] not in self.plain.names
        self.plain.add(self.analysis.table.names[-1])

    @rule(name=NAMES, places=SOME)
    def add_sum(self, name, places):
        plain = self.plain
        sources = [plain.names[place % len(plain.names)] for place in places]
        formula = " + ".join(f"[{source.replace(']', ']]')}]" for source in sources)
        if self.edit(add_computed, name, formula, refused=name in plain.names):
            plain.add(name)
            plain.sums[name] = sources

    @rule(place=PLACES)
    def remove_column(self, place):
        plain, place = self.plain, place % len(self.plain.names)
        if self.edit(edits.remove_columns, [place], refused=len(plain.names) == 1):
            gone = plain.names.pop(place)
            for row in plain.rows:
                del row[place]
            plain.sums = {n: s for n, s in plain.sums.items() if gone not in (n, *s)}
            plain.x, plain.y = ([n for n in axis if n != gone] for axis in (plain.x, plain.y))

    @rule(place=PLACES, new=NAMES)
    def rename(self, place, new):
        plain, place = self.plain, place % len(self.plain.names)
        old = plain.names[place]

        def follow(names):
            return [new if name == old else name for name in names]

        if self.edit(edits.rename_column, place, new, refused=new != old and new in plain.names):
            plain.names, plain.x, plain.y = map(follow, (plain.names, plain.x, plain.y))
            sources = map(follow, plain.sums.values())
            plain.sums = dict(zip(follow(plain.sums), sources, strict=True))

    @precondition(lambda self: self.earlier)
    @rule()
    def go_back(self):
        """An earlier project must be as it was, whatever was made from it since."""
        self.analysis, self.plain = self.earlier.pop()

    @rule()
    def save(self):
        save_project(Project.of(self.analysis), self.path)
        self.saved = deepcopy(self.plain)

    @precondition(lambda self: self.saved)
    @rule()
    def reopen(self):
        self.analysis, self.plain = load_project(self.path).analysis, deepcopy(self.saved)

    @invariant()
    def agree(self):
        analysis, plain, table = self.analysis, self.plain, self.analysis.table
        plain.compute()
        rows = [
            [c.text_at(row) if np.isnan(c.values[row]) else c.values[row] for c in table.columns]
            for row in range(table.row_count)
        ]
        assert (list(table.names), rows) == (plain.names, plain.rows)
        assert analysis.excluded.mask(table.row_count).tolist() == plain.excluded
        assert tuple(
            [name_of(analysis.table, id) for id in ids]
            for ids in (analysis.settings.columns.x, analysis.settings.columns.y)
        ) == (
            plain.x,
            plain.y,
        )


TestEditing = Editing.TestCase
TestEditing.settings = settings(max_examples=60, stateful_step_count=40)
