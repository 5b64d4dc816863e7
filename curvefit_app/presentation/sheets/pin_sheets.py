"""The coefficients, with those of the pinned fits beside them."""

from collections.abc import Mapping
from dataclasses import replace

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.pinned_curves import pins_of
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.sheet import Cell, Sheet
from curvefit_app.presentation.sheets import fit_sheets


def beside_pins(
    outcome: Outcome,
    result: Result,
    title: str,
    header: tuple[str, ...],
    rows: Mapping[tuple[Cell, ...], tuple[Cell, ...]],
    most: int | None = None,
) -> Sheet:
    """A curve's `rows`, keyed by name and term, with a column after Value for each of its pins.

    A pinned value shares the row of its name and term, if there is one. `most` pads the columns.
    """
    pins, at = pins_of(outcome, result), header.index("Value") + 1
    titles = [f"Pin {k + 1}" for k in range(len(pins) if most is None else most)]
    cells = {key: [*row[:at], *[None] * len(titles), *row[at:]] for key, row in rows.items()}
    header = (*header[:at], *titles, *header[at:])
    for k, pin in enumerate(pins):
        instead = dict(pin.instead)
        for name, term, value in zip(pin.names, pin.terms, pin.values, strict=True):
            alone = [{"Name": name, "Term": term}.get(heading) for heading in header]
            cells.setdefault((name, term), list(alone))[at + k] = instead.get(name, value)
    note = "  ".join(f"{title}: {pin.name}." for title, pin in zip(titles, pins, strict=False))
    return Sheet.of_rows(title, header, cells.values(), note)


def coefficients_and_pins(outcome: Outcome) -> Sheet:
    most = max((len(pins_of(outcome, result)) for result, _ in outcome.fitted), default=0)
    if not most:
        return fit_sheets.coefficients(outcome)

    def make(result: Result, _: Fit) -> Sheet:
        own = fit_sheets.coefficients(replace(outcome, results=(result,)))
        rows = {row[:2]: row for row in own.rows()}
        return beside_pins(outcome, result, own.title, own.header, rows, most)

    return fit_sheets.for_each(outcome, make)
