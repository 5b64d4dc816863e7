"""The verdict on each curve's run, in words. Where no limits apply there is none."""

from dataclasses import replace
from typing import NamedTuple

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.readings.quality_controls import verdict_of
from curvefit_app.presentation.sheet import Sheet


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


def verdict_sheet(outcome: Outcome) -> Sheet:
    lines = verdict_lines(outcome)
    rows = [(line.curve, "pass" if line.passed else "fail", line.text) for line in lines]
    sheet = Sheet.of_rows("Verdict", ("Curve", "Run", "Reason"), rows)
    return replace(sheet, flagged=[not line.passed for line in lines])
