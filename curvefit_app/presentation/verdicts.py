"""The verdict on each curve's run, in words. Where no limits apply there is none."""

from typing import NamedTuple

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.readings.quality_controls import verdict_of


class VerdictLine(NamedTuple):
    passed: bool
    curve: str  # its label
    text: str


def verdict_lines(outcome: Outcome) -> list[VerdictLine]:
    """Failures come first."""
    lines = []
    for result in outcome.results:
        if verdict := verdict_of(outcome, result):
            label = result.curve.label
            subject = f"The run of {label}" if len(outcome.results) > 1 else "The run"
            text = f"{subject} {'passes' if verdict.passed else 'fails'}: {verdict.reason}."
            lines.append(VerdictLine(verdict.passed, label, text))
    return sorted(lines, key=lambda line: line.passed)
