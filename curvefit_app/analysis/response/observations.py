"""Each curve's observations: the readings of one group, with replicate columns end to end."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.analysis.response.signal import Signal, gaps_of
from curvefit_app.analysis.samples import Roles, Samples
from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.errors import Notice
from curvefit_app.fitting.rows import Series
from curvefit_app.project.exclusions import Exclusions
from curvefit_app.project.records import CurveKey
from curvefit_app.project.roles import Role
from curvefit_app.tables.table import ColumnId


@dataclass(frozen=True, eq=False)
class Response:
    """One curve's observations. The arrays run in step."""

    key: CurveKey
    label: str  # tells it from the other curves, for display only
    y_name: str  # of its column, or columns
    y_title: str  # of the response, for an axis
    y_columns: tuple[ColumnId, ...]  # several for replicates
    rows: Indices | None  # in the table; None for every row in order
    x: tuple[Series, ...]
    y: Series  # the response itself
    roles: Roles
    excluded: Mask
    readings: Array  # corrected by reference and internal standard, but by no blank or control
    divisors: Array | None = None  # the internal standard
    zero_standards: Mask | None = None  # as in `Samples`
    scale: float = 1.0  # of the response, for one unit of reading
    rules: tuple[str, ...] = ()  # how the response is made, a sentence each
    notices: tuple[Notice, ...] = ()
    fault: str = ""  # why it cannot be made

    @property
    def is_blank(self) -> Mask:
        """The observations that serve for subtraction and for detection limits."""
        mask: Mask = self.roles == Role.BLANK
        return mask if self.zero_standards is None else mask & ~self.zero_standards

    @property
    def is_read(self) -> Mask:
        mask: Mask = ~self.excluded & np.isfinite(self.y.values)
        return mask

    @property
    def blanks(self) -> Array:
        return self.y.values[self.is_read & self.is_blank]

    def from_reading(self, readings: Array) -> Array:
        return readings * self.scale - self._offset

    def to_reading(self, responses: Array) -> Array:
        return (responses + self._offset) / self.scale

    @property
    def _offset(self) -> float:
        return self.y.blank.mean if self.y.blank else 0.0

    @property
    def is_scaled(self) -> bool:
        return self.divisors is not None or self.scale != 1

    def sd_from_column(self, sd: Array) -> Array:
        """The response's SD, given that of the y column."""
        if not self.is_scaled:
            return sd
        # A row with no internal standard is left out for that reason, and not for its SD.
        divisors = 1.0 if self.divisors is None else np.nan_to_num(self.divisors, nan=1.0)
        return sd * abs(self.scale) / divisors

    def why_missing(self, place: int) -> str:
        return next((reason for reason, mask in gaps_of(self.y) if mask[place]), "")


def observations_of(
    samples: Samples,
    signals: Sequence[Signal],
    groups: Mapping[str | None, Indices | None],
    roles: Roles,
) -> Iterator[Response]:
    """Of each group in turn, and within it of each output. None is excluded yet."""
    count = samples.table.row_count
    stacked = samples.choice.replicate_columns and len(signals) > 1
    outputs = [signals] if stacked else [(signal,) for signal in signals]
    for group, own in groups.items():
        rows = own
        if stacked:
            rows = np.tile(np.arange(count) if own is None else own, len(signals))
        chosen = slice(None) if rows is None else rows
        # Outputs that share these arrays will share one pass over the rows.
        x, own_roles = tuple(axis.series(rows) for axis in samples.x), roles[chosen]
        nothing = np.zeros(len(own_roles), bool)
        zeros = None if samples.zero_standards is None else samples.zero_standards[chosen]
        for output in outputs:
            columns = tuple(signal.y.id for signal in output)
            y = _end_to_end(output, own) if stacked else output[0].series(own)
            name = ", ".join(signal.y.name for signal in output)
            divisors = [each for signal in output if (each := signal.divisors(own)) is not None]
            yield Response(
                key=CurveKey(columns[0], group),
                label=_label(name, group, len(outputs)),
                y_name=name,
                y_title=", ".join(signal.title for signal in output),
                y_columns=columns,
                rows=rows,
                x=x,
                y=y,
                roles=own_roles,
                excluded=nothing,
                readings=y.values,
                divisors=np.concatenate(divisors) if divisors else None,
                zero_standards=zeros,
                rules=_reading_rule(y.label) if output[0].is_corrected else (),
            )


def excluding(responses: Iterable[Response], excluded: Exclusions, count: int) -> list[Response]:
    """In a table of `count` rows. A response that loses nothing stays the very same object."""
    whole_rows, found = excluded.mask(count), []
    with_cells = {column: excluded.mask(count, column) for column in excluded.cells}
    usual: dict[int, Mask] = {}  # outputs that shared a mask go on sharing one
    for response in responses:
        rows, columns = response.rows, response.y_columns
        if with_cells.keys().isdisjoint(columns):
            mask = whole_rows if rows is None else whole_rows[rows]
            mask = usual.setdefault(id(response.excluded), mask)
        else:
            own = slice(None) if rows is None else rows[: len(rows) // len(columns)]
            mask = np.concatenate([with_cells.get(column, whole_rows)[own] for column in columns])
        found.append(replace(response, excluded=mask) if np.count_nonzero(mask) else response)
    return found


def _reading_rule(name: str) -> tuple[str, ...]:
    return (f"Every reading is {name}, whatever its role; a typed reading is taken to be that.",)


def _label(y_name: str, group: str | None, outputs: int) -> str:
    if group is None:
        return y_name
    return group if outputs == 1 else f"{y_name}, {group}"


def _end_to_end(replicates: Sequence[Signal], rows: Indices | None) -> Series:
    parts = [signal.series(rows) for signal in replicates]
    size, gaps = len(parts[0].values), []
    for i, part in enumerate(parts):
        margins = i * size, (len(parts) - 1 - i) * size
        gaps += [(why, np.pad(mask, margins)) for why, mask in gaps_of(part)]
    label = ", ".join(part.label for part in parts)
    return Series(label, np.concatenate([part.values for part in parts]), gaps)
