"""The coefficients, with those of the pinned fits beside them."""

from dataclasses import replace

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.fitting.estimates import profile_together
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation import fit_sheets
from curvefit_app.presentation.sheet import Cell, Sheet
from curvefit_app.project.records import Pin


def _pins_of(outcome: Outcome, result: Result) -> list[Pin]:
    """Where there are no groups now, the pins of every group stand beside the one curve."""
    key = result.curve.key
    pins = (pin for pin in outcome.analysis.pins if pin.key.y == key.y)
    return [pin for pin in pins if key.group in (None, pin.key.group)]


def coefficients_and_pins(outcome: Outcome) -> Sheet:
    """A pinned value shares a row with the coefficient of its name and term, if there is one."""
    most = max((len(_pins_of(outcome, result)) for result, _ in outcome.fitted), default=0)
    if not most:
        return fit_sheets.coefficients(outcome)
    titles = [f"Pin {k + 1}" for k in range(most)]

    def make(result: Result, _: Fit) -> Sheet:
        own = fit_sheets.coefficients(replace(outcome, results=(result,)))
        pins, rest = _pins_of(outcome, result), len(own.header) - 3
        rows: dict[tuple[Cell, ...], list[Cell]] = {
            row[:2]: [row[2], *[None] * most, *row[3:]] for row in own.rows()
        }
        for k, pin in enumerate(pins, 1):
            for name, term, value in zip(pin.names, pin.terms, pin.values, strict=True):
                rows.setdefault((name, term), [None] * (1 + most + rest))[k] = value
        note = "  ".join(f"{title}: {pin.name}." for title, pin in zip(titles, pins, strict=False))
        header = (*own.header[:3], *titles, *own.header[3:])
        return Sheet.of_rows(own.title, header, [(*key, *row) for key, row in rows.items()], note)

    profile_together(fit for _, fit in outcome.fitted)
    return fit_sheets.for_each(outcome, make)
