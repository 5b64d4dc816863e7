"""Which rows a fit uses, and why the others are left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, take
from curvefit_app.errors import CurvefitError, name_rows
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.linear.basis import Basis
from curvefit_app.fitting.spec import Weighting
from curvefit_app.fitting.uncertainty.blank import Blank
from curvefit_app.fitting.weighting.weights import Weights
from curvefit_app.memo import Memo

Reason = tuple[str, Mask]

OUT_OF_RANGE = "outside the chosen x range"

_SAMPLE_ROWS = 8_192


@dataclass(frozen=True)
class Series:
    """A named column. `gaps` may explain some of its missing values."""

    label: str
    values: Array
    gaps: Sequence[Reason] = ()
    order: Callable[[], Indices] | None = None  # sorts the values, and remembers how
    blank: Blank | None = None  # its mean has been subtracted from the values


@dataclass(frozen=True)
class Skipped:
    reason: str
    rows: Indices


@dataclass(frozen=True, eq=False)
class Data:
    """The usable rows of outputs that share them, and what has been worked out from those."""

    domain: Domain
    ys: tuple[Array, ...]
    y_labels: tuple[str, ...]
    weighting: Weighting
    column: Array | None
    x_sd: Array | None = None  # if x has errors too; `column` then holds those of y
    bases: Memo[Basis] = field(default_factory=lambda: Memo(48))
    weights: dict[object, Weights] = field(default_factory=dict)


@dataclass(frozen=True)
class Output:
    """One output: where its values are, and the rows that it lost."""

    data: Data
    index: int
    skipped: tuple[Skipped, ...]
    lost: Indices  # the places, among the values given, of those not used
    blank: Blank | None = None

    @property
    def y(self) -> Array:
        return self.data.ys[self.index]

    @property
    def offset(self) -> float:
        """What has been taken off y. Scatter, and so weights, follow the signal, y + `offset`."""
        return self.blank.mean if self.blank else 0.0

    @cached_property
    def sample(self) -> Indices:
        """The places of all the rows or, of many, a fair sample that their order cannot change."""
        y = self.y
        if len(y) <= _SAMPLE_ROWS:
            return np.arange(len(y))
        order = self.data.domain.order_with(y)
        # One row from each run. An even stride might take the same replicate of every level.
        within = np.random.default_rng(0).random(_SAMPLE_ROWS)
        return order[((np.arange(_SAMPLE_ROWS) + within) * (len(y) / _SAMPLE_ROWS)).astype(np.intp)]


def prepare(
    x: Sequence[Series],
    ys: Sequence[Series],
    weighting: Weighting,
    column: Series | None = None,
    left_out: Sequence[Reason] = (),
    rows: Indices | None = None,
    x_sd: Series | None = None,
) -> list[Output]:
    """Select each output's rows. `rows` gives the table row of each value, if not its place."""
    shared = [*left_out, *(reason for series in x for reason in _missing(series))]
    if weighting.kind in ("1/x", "1/x^2"):
        shared.append((_undefined(x[0], weighting), x[0].values == 0))
    if column is not None:
        zero = "weight is zero" if weighting.kind == "column" else "σ is zero"
        shared += [*_missing(column), (f"its {zero} in {column.label}", column.values == 0)]
    if x_sd is not None:  # an SD of zero is an exact x
        shared += _missing(x_sd)
    usable, skipped = _apply(shared, np.ones(len(x[0].values), bool), rows)
    groups: dict[bytes, tuple[Mask, list[int]]] = {}
    lost = []
    for number, y in enumerate(ys):
        own = _missing(y)
        if weighting.kind in ("1/y", "1/y^2") and weighting.measured_y:
            own.append((_undefined(y, weighting), y.values == (-y.blank.mean if y.blank else 0)))
        mask, more = _apply(own, usable, rows)
        groups.setdefault(np.packbits(mask).tobytes() if more else b"", (mask, []))[1].append(
            number
        )
        lost.append((*skipped, *more))
    outputs: dict[int, Output] = {}
    for mask, numbers in groups.values():
        data = _gather(x, [ys[number] for number in numbers], weighting, column, mask, rows)
        if x_sd is not None:
            data = replace(data, x_sd=x_sd.values[mask])
            _refuse_negative(x_sd.values[mask], x_sd.label, "A standard deviation", data.domain)
        places = np.flatnonzero(~mask)
        outputs |= {n: Output(data, i, lost[n], places, ys[n].blank) for i, n in enumerate(numbers)}
    return [outputs[number] for number in range(len(ys))]


def by_group(whole: Output, members: Sequence[Indices]) -> list[Output]:
    """One output for each group of the rows given. Preparing them one by one is much slower."""
    data, domain, order = whole.data, whole.data.domain, np.concatenate(members)
    place = np.full(len(order), -1)  # of each given row, among those that are used
    place[domain.table_rows(np.arange(domain.count))] = np.arange(domain.count)
    cause = np.full(len(order), -1)
    for i, skipped in enumerate(whole.skipped):
        cause[skipped.rows] = i
    outputs, none = [], order[:0]
    for given in members:
        rows, lost, skips = given, none, list[Skipped]()
        if whole.skipped and len(lost := np.flatnonzero((causes := cause[given]) >= 0)):
            rows, found = given[causes < 0], sorted({*causes[lost].tolist()})
            skips = [Skipped(whole.skipped[i].reason, given[causes == i]) for i in found]
        own = place[rows]
        part = Data(
            Domain(take(domain.x, own), domain.labels, rows),
            (whole.y[own],),
            data.y_labels,
            data.weighting,
            None if data.column is None else data.column[own],
            None if data.x_sd is None else data.x_sd[own],
        )
        outputs.append(Output(part, 0, tuple(skips), lost))
    return outputs


def _missing(series: Series) -> list[Reason]:
    finite = np.isfinite(series.values)
    if np.count_nonzero(finite) == len(finite):
        return []
    return [*series.gaps, (f"{series.label} has no number", ~finite)]


def _undefined(series: Series, weighting: Weighting) -> str:
    return f"{series.label} is 0, so its {weighting.kind.replace('^2', '²')} weight is undefined"


def _apply(
    reasons: Sequence[Reason], usable: Mask, rows: Indices | None
) -> tuple[Mask, list[Skipped]]:
    """Each row is listed once, under the first reason that fits it."""
    skipped = []
    for reason, mask in reasons:
        if len(places := np.flatnonzero(mask & usable)):
            skipped.append(Skipped(reason, places if rows is None else np.unique(rows[places])))
            usable = usable & ~mask
    return usable, skipped


def _order_among(order: Callable[[], Indices], mask: Mask) -> Indices:
    """The order of the rows that are kept, so that excluding a point needs no new sort."""
    whole, places = order(), np.cumsum(mask, dtype=np.int32)
    return places[whole[mask[whole]]] - np.intp(1)


def _gather(
    x: Sequence[Series],
    ys: Sequence[Series],
    weighting: Weighting,
    column: Series | None,
    mask: Mask,
    rows: Indices | None,
) -> Data:
    arrays = tuple(series.values for series in (*x, *ys, *([column] if column else [])))
    order = x[0].order if len(x) == 1 else None
    if not mask.all():
        order = order and partial(_order_among, order, mask)
        arrays = take(arrays, mask)
        rows = np.flatnonzero(mask) if rows is None else rows[mask]
    domain = Domain(arrays[: len(x)], tuple(series.label for series in x), rows, order)
    if column is not None:
        what = "A weight" if weighting.kind == "column" else "A standard deviation"
        _refuse_negative(arrays[-1], column.label, what, domain)
    outputs, labels = arrays[len(x) :][: len(ys)], tuple(y.label for y in ys)
    return Data(domain, outputs, labels, weighting, arrays[-1] if column else None)


def _refuse_negative(values: Array, label: str, what: str, domain: Domain) -> None:
    if len(negative := np.flatnonzero(values < 0)):
        places = domain.table_rows(negative)
        raise CurvefitError(
            f"{what} cannot be negative, but {label} is negative in {name_rows(places)}.",
            rows=places,
        )
