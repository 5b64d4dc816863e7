"""Columns that follow a formula of other columns."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from curvefit_app import limits
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.formula import Name, Node, evaluate, parse, render
from curvefit_app.fitting.formula.tokens import tokenise
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import id_of, name_of, unused_name
from curvefit_app.project.dataset import Computed
from curvefit_app.tables.table import Column, Table

_LABEL = re.compile(r"\[((?:[^\]]|\]\])*)\]")
_PI = "pi", "π", "Pi", "PI"


def check_new_name(table: Table, name: str) -> str:
    """The name without outer spaces, if a column may take it."""
    name = name.strip()
    if not name:
        raise CurvefitError("A column needs a name.")
    if name in table.names:
        raise CurvefitError(f"There is already a column called {name}.")
    return name


def with_column(table: Table, column: Column) -> Table:
    if len(table.columns) >= limits.COLUMNS:
        raise CurvefitError(f"The limit is {limits.COLUMNS:,} columns.")
    # A renamed column keeps its first name as its id.
    id = unused_name(column.id, {other.id for other in table.columns})
    return Table((*table.columns, replace(column, id=id)))


def _references(formula: str, columns: Collection[str] = ()) -> Iterator[tuple[slice, str]]:
    """Where the formula names a column. A bare pi is the number, unless it is in `columns`."""
    labels = [label.replace("]]", "]") for label in _LABEL.findall(formula)]
    tokens = tokenise(formula, 0, len(formula), labels)
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.kind != "name" or (
            following and (following.kind, following.text) == ("sign", "(")
        ):
            continue
        if label := _LABEL.match(formula, token.position):
            yield slice(*label.span()), token.text
        elif token.text not in _PI or token.text in columns:
            yield slice(token.position, token.position + len(token.text)), token.text


def respelled(formula: str, names: Mapping[str, str], columns: Collection[str] = ()) -> str:
    """The formula as it was typed, but with new names for some of its columns."""
    for place, name in reversed(list(_references(formula, columns))):
        if new := names.get(name):
            spelt = f"[{new}]" if new in _PI else render(Name(new), "text")
            formula = formula[: place.start] + spelt + formula[place.stop :]
    return formula


def sources_of(computed: Computed) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for _, name in _references(computed.formula)))


def tree_of(computed: Computed) -> tuple[Node, dict[str, str]]:
    """The formula in stand-in names, so that no column can pass for pi, and each column's."""
    stand_ins = {name: f"c{i}" for i, name in enumerate(sources_of(computed))}
    return parse(respelled(computed.formula, stand_ins), list(stand_ins.values())), stand_ins


def _column(table: Table, computed: Computed) -> Column:
    tree, stand_ins = tree_of(computed)
    sources = {stand_ins[c.name]: c.values for c in table.columns if c.name in stand_ins}
    values = evaluate(tree, sources) + np.zeros(table.row_count)
    known = np.isfinite(values)
    for source in sources.values():  # a comparison or a power of 0 would hide an empty cell
        known &= ~np.isnan(source)
    return Column(computed.name, np.where(known, values, np.nan))


def add_computed(analysis: Analysis, name: str, formula: str) -> Analysis:
    """A new last column. The formula names columns, in [brackets] if they hold spaces."""
    name, columns = check_new_name(analysis.table, name), analysis.table.names
    parse(formula, columns)  # so that a fault is told in the user's own words
    computed = Computed(name, respelled(formula, {pi: pi for pi in _PI}, columns))
    for doubt in analysis.dataset.doubts:
        if {name_of(analysis.table, id) for id in doubt.columns} & set(sources_of(computed)):
            raise CurvefitError(doubt.message)
    table = with_column(analysis.table, _column(analysis.table, computed))
    return analysis.with_dataset(table=table, computed=(*analysis.dataset.computed, computed))


def recomputed(analysis: Analysis, before: Table) -> Analysis:
    """Bring up to date the computed columns whose sources are not as they were in `before`."""
    table, earlier = analysis.table, set(before.columns)
    for computed in analysis.dataset.computed:
        changed = {column.name for column in table.columns if column not in earlier}
        if changed & {computed.name, *sources_of(computed)}:
            new = replace(_column(table, computed), id=id_of(table, computed.name))
            table = Table(tuple(new if c.name == new.name else c for c in table.columns))
    return analysis.with_dataset(table=table)
