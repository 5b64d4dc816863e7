"""The reader's cautions, for as long as the columns that they are about are the ones fitted."""

from collections.abc import Iterator
from functools import partial

from curvefit_app.analysis.diagnosis.advice import Action, Finding
from curvefit_app.errors import listing
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import name_of
from curvefit_app.project.dataset import Source
from curvefit_app.project.editing.choices import with_axis, with_columns_confirmed, with_group

GUESSED, MIXED = "guessed-columns", "mixed-rows"


def cautions_about(analysis: Analysis, source: Source) -> Iterator[Finding]:
    chosen, table = analysis.settings.columns, analysis.table
    ids = {column.id for column in table.columns}
    for caution in source.cautions:
        if caution.y not in chosen.y or chosen.x != (caution.x,):
            continue
        if caution.rivals:
            pairs = [(x, y) for x, y in caution.rivals if {x, y} <= ids]
            names = [f"{name_of(table, y)} against {name_of(table, x)}" for x, y in pairs]
            actions: list[Action] = [
                (f"Fit {name}", partial(_with_pair, *pair))
                for name, pair in zip(names, pairs, strict=True)
            ]
            text = f"{caution.text} Next best: {listing(names)}." if names else caution.text
            yield Finding(GUESSED, text, "Keep x and y", with_columns_confirmed, tuple(actions))
        elif not caution.groups:
            yield Finding(MIXED, caution.text)
        elif (runs := caution.groups[1]) in ids and chosen.group == caution.groups[0]:
            yield Finding(MIXED, caution.text, "Fit each run apart", partial(with_group, id=runs))


def _with_pair(x: str, y: str, analysis: Analysis) -> Analysis:
    return with_columns_confirmed(with_axis(with_axis(analysis, "x", (x,)), "y", (y,)))
