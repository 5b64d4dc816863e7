"""The table in even steps that was asked for, for each curve."""

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.acceptance import sampled_curve_of
from curvefit_app.errors import or_reason
from curvefit_app.fitting.read_off.lookup import LookupTable, lookup_table
from curvefit_app.progress import checkpoint


def has_lookup(outcome: Outcome) -> bool:
    return outcome.analysis.settings.readings.lookup is not None


def lookup_of(outcome: Outcome, result: Result) -> LookupTable | str:
    """A fitted curve's table, or the reason why it has none."""
    steps = outcome.analysis.settings.readings.lookup
    assert steps is not None
    if len(outcome.x) > 1:
        return "A table needs a curve with one x column."
    if isinstance(refusal := or_reason(lambda: steps.checked(len(outcome.results))), str):
        return refusal
    checkpoint()
    return result.kept(
        ("lookup", steps), lambda: or_reason(lambda: lookup_table(sampled_curve_of(result), steps))
    )
