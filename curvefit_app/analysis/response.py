"""The response stage: the observations of each curve, and the signal that is fitted for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.analysis.samples import Role, Roles, Samples
from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.fitting.rows import Series
from curvefit_app.fitting.uncertainty.blank import Blank
from curvefit_app.project.columns import Axis
from curvefit_app.project.exclusions import Exclusions
from curvefit_app.project.records import CurveKey
from curvefit_app.project.settings import ResponseRule
from curvefit_app.tables.table import ColumnId


@dataclass(frozen=True, eq=False)
class Response:
    """One curve's observations, with replicate columns end to end. The arrays run in step."""

    key: CurveKey
    label: str  # tells it from the other curves, for display only
    y_title: str
    y_columns: tuple[ColumnId, ...]  # several for replicates
    rows: Indices | None  # in the table; None for every row in order
    x: tuple[Series, ...]
    y: Series  # less its `blank`, if one was subtracted
    roles: Roles
    excluded: Mask

    def has_role(self, role: Role) -> Mask:
        """The observations of this role that have a reading and are not excluded."""
        mask: Mask = (self.roles == role) & ~self.excluded & np.isfinite(self.y.values)
        return mask

    @property
    def blanks(self) -> Array:
        return self.y.values[self.has_role(Role.BLANK)]


def responses_of(samples: Samples, excluded: Exclusions, rule: ResponseRule) -> list[Response]:
    responses = _observations(samples, excluded)
    return list(map(_less_blank, responses) if rule.subtract_blank else responses)


def _less_blank(response: Response) -> Response:
    if not len(blanks := response.blanks):
        return response
    blank, y = Blank.of(blanks), response.y
    return replace(response, y=replace(y, values=y.values - blank.mean, blank=blank))


def _observations(samples: Samples, excluded: Exclusions) -> Iterator[Response]:
    count = samples.table.row_count
    stacked = samples.choice.replicate_columns and len(samples.y) > 1
    outputs = [samples.y] if stacked else [(axis,) for axis in samples.y]
    whole_rows = excluded.mask(count)
    with_cells = {y.id: excluded.mask(count, y.id) for y in samples.y if y.id in excluded.cells}
    for group, own in samples.groups.items():
        rows = own
        if stacked:
            rows = np.tile(np.arange(count) if own is None else own, len(samples.y))
        chosen = slice(None) if rows is None else rows
        # Outputs that share these arrays will share one pass over the rows.
        x, roles = tuple(axis.series(rows) for axis in samples.x), samples.roles[chosen]
        usual = whole_rows[chosen]
        for axes in outputs:
            left_out = usual
            if any(axis.id in with_cells for axis in axes):
                masks = (with_cells.get(axis.id, whole_rows) for axis in axes)
                left_out = np.concatenate([mask if own is None else mask[own] for mask in masks])
            y = _end_to_end(axes, own) if stacked else axes[0].series(own)
            yield Response(
                key=CurveKey(axes[0].id, group),
                label=_label(y.label, group, len(outputs)),
                y_title=", ".join(axis.title for axis in axes),
                y_columns=tuple(axis.id for axis in axes),
                rows=rows,
                x=x,
                y=y,
                roles=roles,
                excluded=left_out,
            )


def _label(y_name: str, group: str | None, outputs: int) -> str:
    if group is None:
        return y_name
    return group if outputs == 1 else f"{y_name}, {group}"


def _end_to_end(replicates: Sequence[Axis], rows: Indices | None) -> Series:
    parts = [axis.series(rows) for axis in replicates]
    size, gaps = len(parts[0].values), []
    for i, part in enumerate(parts):
        own = [*part.gaps, (f"{part.label} has no number", ~np.isfinite(part.values))]
        gaps += [(why, np.pad(mask, (i * size, (len(parts) - 1 - i) * size))) for why, mask in own]
    label = ", ".join(part.label for part in parts)
    return Series(label, np.concatenate([part.values for part in parts]), gaps)
