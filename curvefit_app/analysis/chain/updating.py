"""Making an analysis from another's results, and bringing it up to date with them.

Only the analysis on show has to be up to date. The others are brought up to date when they are
shown or saved, so that a chain costs an edit of the first analysis nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import structs

from curvefit_app import limits
from curvefit_app.analysis.chain.first_choices import with_first_choices
from curvefit_app.analysis.chain.results_as_data import (
    ResultColumns,
    at_rows,
    cells_at,
    ids_of,
    named_apart,
    result_columns,
)
from curvefit_app.analysis.description import describe
from curvefit_app.analysis.left_out import left_out_of_results
from curvefit_app.analysis.outcome import Outcome, analyse
from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Computed, Dataset, Source
from curvefit_app.project.editing.computed import recomputed, respelled, sources_of
from curvefit_app.project.editing.edits import with_rows_moved
from curvefit_app.project.loading.method import Method, apply_method
from curvefit_app.project.plate.mapping import is_waiting
from curvefit_app.project.project import Project
from curvefit_app.project.records import CurveKey, Link
from curvefit_app.project.several_files.grouping import by_file, for_one_file, in_file, is_by_file
from curvefit_app.setting import used_columns
from curvefit_app.tables.reading import Doubt
from curvefit_app.tables.table import EMPTY_CELL, Column, Table

Analyser = Callable[[Analysis], Outcome]
"""`analyse`, perhaps with a workspace that remembers earlier fits."""
_Follower = Callable[[Analysis], Analysis]


class _Origin(NamedTuple):
    """As in `Link`."""

    about: str = ""
    left_out: tuple[str, ...] = ()


def with_results_as_data(
    project: Project, analyser: Analyser = analyse, trend: bool | None = None
) -> Project:
    """With a new analysis on show, whose table is the results of the one that was."""
    if len(project.analyses) >= limits.ANALYSES:
        raise CurvefitError(f"The limit is {limits.ANALYSES} analyses in one project.")
    outcome = analyser(project.analysis)
    outcome.require_fits()
    if len(outcome.results) < 2:
        raise CurvefitError(
            "Results become data when there are several curves: add files, choose a group, or "
            "choose several columns for y."
        )
    results = result_columns(outcome)
    empty = Analysis(Dataset(Table(())), link=Link(project.current))
    fresh = _with_results(empty, project.analysis, results, _origin(outcome), "")
    fresh = with_first_choices(fresh, project.analysis, results, trend)
    return Project((*project.analyses, fresh), len(project.analyses))


def with_chain(project: Project, method: Method, analyser: Analyser = analyse) -> Project:
    """With the analyses that the method makes from the one on show. The last is then on show."""
    parent = project.current
    if method.is_over_files and len(project.analysis.dataset.sources) < 2:
        return project  # one run has no trend
    for step in method.then:
        project = with_results_as_data(replace(project, current=parent), analyser)
        project = project.with_analysis(apply_method(step, project.analysis))
        project = with_chain(project, step, analyser)
    return project


def showing(project: Project, place: int, analyser: Analyser = analyse) -> Project:
    """With this analysis on show, and up to date."""
    return replace(_updated(project, project.lineage(place), analyser), current=place)


def all_up_to_date(project: Project, analyser: Analyser = analyse) -> Project:
    return _updated(project, range(len(project.analyses)), analyser)


def _updated(project: Project, places: Sequence[int], analyser: Analyser) -> Project:
    followers: dict[int, _Follower] = {}  # a parent is fitted once, however many follow it
    for place in places:
        if link := (analysis := project.analyses[place]).link:
            if link.parent not in followers:
                parent, title = project.analyses[link.parent], project.titles[link.parent]
                followers[link.parent] = _follower(parent, title, analyser)
            after = followers[link.parent](analysis)
            if not _has_same_data(analysis, after):
                project = project.with_analysis(after, place)
    return project


def _follower(parent: Analysis, title: str, analyser: Analyser) -> _Follower:
    """What brings an analysis up to date with this parent's results."""
    try:
        outcome = analyser(parent)
        outcome.require_fits()
    except CurvefitError as error:
        nothing, why = ResultColumns((), (), ()), f"“{title}” has no results. {error}"
        return lambda analysis: _with_results(analysis, parent, nothing, _Origin(), why)
    results, origin = result_columns(outcome), _origin(outcome)
    lost = f"“{title}” no longer gives a column that is used here: choose another for x or y."

    def follow(analysis: Analysis) -> Analysis:
        after = _with_results(analysis, parent, results, origin, lost)
        if is_waiting(after):  # the map may have come meanwhile
            return with_first_choices(after, parent, results)
        return by_file(for_one_file(after)) if is_by_file(after) else after

    return follow


def _origin(outcome: Outcome) -> _Origin:
    fits = " or ".join(dict.fromkeys(describe(fit) for _, fit in outcome.fitted[:20]))
    x = ", ".join(axis.title for axis in outcome.x)
    about = f"the results of {len(outcome.results):,} curves against {x} ({fits})"
    return _Origin(about, left_out_of_results(outcome))


def _with_results(
    analysis: Analysis, parent: Analysis, results: ResultColumns, origin: _Origin, if_lost: str
) -> Analysis:
    """With a fresh table of results. Exclusions and typed cells stay with their curve's row."""
    link = analysis.link or Link(0)
    keys = [row.key for row in results.rows]
    earlier = _under_first_file(parent, keys, _under_present_y(keys, link.curves))
    present = set(keys)
    # A curve may come back, as when a well is restored, so its row waits with no results.
    curves = (*keys, *(earlier[i] for i in _rows_with_work(analysis) if earlier[i] not in present))
    row_of = {key: row for row, key in enumerate(earlier)}
    were_at = np.array([row_of.get(key, -1) for key in curves], np.intp)
    analysis = with_rows_moved(analysis, partial(cells_at, were_at))

    rows = np.array([*range(len(keys)), *[-1] * (len(curves) - len(keys))], np.intp)
    own = [column for column in analysis.table.columns if column.id not in link.columns]
    fresh = list(named_apart([at_rows(c, rows) for c in (*results.about, *results.values)], own))
    lost = _lost_columns(analysis, link, fresh)
    fresh += named_apart(lost, [*fresh, *own])
    dataset = replace(
        analysis.dataset,
        table=Table((*fresh, *own)),
        sources=_sources(parent, (Doubt(ids_of(lost), if_lost),) if lost else ()),
        computed=_respelled(analysis, fresh),
        edited=parent.dataset.edited,
    )
    link = Link(link.parent, curves, ids_of(fresh), origin.about, origin.left_out)
    return recomputed(replace(analysis, dataset=dataset, link=link), Table(()))


def _under_present_y(keys: Sequence[CurveKey], earlier: Sequence[CurveKey]) -> Sequence[CurveKey]:
    """A file or a group is still the same run when another column is chosen as its one y."""
    now, was = ({key.y for key in each} for each in (keys, earlier))
    if len(now) == len(was) == 1:
        return [structs.replace(key, y=keys[0].y) for key in earlier]
    return earlier


def _under_first_file(
    parent: Analysis, keys: Sequence[CurveKey], earlier: Sequence[CurveKey]
) -> Sequence[CurveKey]:
    """When files are added to a single one, its curves take its name but are the same curves."""
    if not is_by_file(parent):
        return earlier
    present = set(keys)
    new = present - set(earlier)
    renamed = ((key, in_file(parent.source.label, key)) for key in earlier)
    return [now if now in new and was not in present else was for was, now in renamed]


def _rows_with_work(analysis: Analysis) -> Indices:
    excluded, followed = analysis.excluded, analysis.link.columns if analysis.link else ()
    has_work = excluded.mask(analysis.table.row_count)
    for rows in excluded.cells.values():
        has_work[rows] = True
    for amendment in analysis.amendments:
        has_work[list(amendment.rows)] = True
    computed = {each.name for each in analysis.dataset.computed}
    for column in analysis.table.columns:
        if column.id not in followed and column.name not in computed:
            has_work |= ~np.isnan(column.values)
            has_work |= False if column.codes is None else column.codes >= 0
    return np.flatnonzero(has_work)


def _lost_columns(analysis: Analysis, link: Link, fresh: Sequence[Column]) -> list[Column]:
    """Those that are in use here but no longer among the results. They stay, emptied."""
    used = {*used_columns(analysis.settings), *analysis.excluded.cells}
    spelt = {name for computed in analysis.dataset.computed for name in sources_of(computed)}
    gone = set(link.columns) - set(ids_of(fresh))
    # Until the results change again, so that saving does not alter the table on show.
    emptied = {id for doubt in analysis.dataset.doubts for id in doubt.columns}
    if gone == emptied and set(ids_of(fresh)) <= set(link.columns):
        used |= emptied
    nowhere = np.full(analysis.table.row_count, -1)
    return [
        at_rows(column, nowhere)
        for column in analysis.table.columns
        if column.id in gone and (column.id in used or column.name in spelt)
    ]


def _sources(parent: Analysis, doubts: tuple[Doubt, ...]) -> tuple[Source, ...]:
    """The parent's files, which exports name, without the doubts about their own columns."""
    first, *rest = (structs.replace(s, doubts=()) for s in parent.dataset.sources or (Source(),))
    return structs.replace(first, doubts=doubts), *rest


def _respelled(analysis: Analysis, fresh: Sequence[Column]) -> tuple[Computed, ...]:
    now = {column.id: column.name for column in fresh}
    names = {c.name: now[c.id] for c in analysis.table.columns if now.get(c.id, c.name) != c.name}
    return tuple(Computed(c.name, respelled(c.formula, names)) for c in analysis.dataset.computed)


def _has_same_data(one: Analysis, other: Analysis) -> bool:
    """Whether an update changed nothing, so that the cached fit holds and no save is needed."""

    def contents(analysis: Analysis) -> object:
        columns = [
            (c.id, c.name, c.kind, c.unit, c.texts, *(_bytes_of(c, field) for field in EMPTY_CELL))
            for c in analysis.table.columns
        ]
        dataset = analysis.dataset
        return analysis.link, analysis.settings, dataset.sources, dataset.edited, columns

    return contents(one) == contents(other)


def _bytes_of(column: Column, field: str) -> bytes:
    cells = getattr(column, field)
    return b"" if cells is None else bytes(cells.tobytes())
