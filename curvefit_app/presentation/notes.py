"""The few notes beside the controls: what matters most, said once for all the curves."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from curvefit_app.analysis.diagnosis.advice import Finding
from curvefit_app.analysis.diagnosis.first_guess import cautions_about
from curvefit_app.analysis.diagnosis.notices import notices_of
from curvefit_app.analysis.diagnosis.residuals import diagnose, suspects_of
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.errors import listing, name_rows
from curvefit_app.fitting.diagnostics.selection import evenly
from curvefit_app.presentation.verdicts import verdict_lines
from curvefit_app.tables.plates.wells import well_column

MOST_NOTES = 3
NOTICE = "notice"  # the code of a note that only informs

_MOST_ROWS = 50_000  # that are diagnosed unasked; beyond that, only the Checks tab does it
_MOST_CURVES = 12
_FEW_CURVES = 4
_NAMES = 3

# Notes are shown from the lowest rank. A notice that is not in _ORDER has the rank _USUAL.
_MISREAD, _FAILED, _FAULT, _USUAL = -1, 0, 1, 3
_ORDER = {
    "standards-fail": 2,
    "undetermined": 2,
    "unknowns-doubtful": 2,
    "baseline-borrowed": 2,
    "units-mixed": 2,
    "blank-high": 2,
    "internal-standard": 2,
    "replicates-missing": 2,
    "suspects": 4,
    "samples-unread": 5,
    "unknowns-outside": 5,
    "extrapolated": 5,
    "undefined-weight": 6,
}

_CurveFinding = tuple[Result, Finding]


def notes_of(outcome: Outcome) -> list[Finding]:
    """At most three, the most important first. The last says how many more there are."""
    ranked = sorted(_all_notes(outcome), key=lambda note: note[0])
    notes = [note for _, note in ranked[:MOST_NOTES]]
    if more := len(ranked) - len(notes):
        rest = "One more notice is" if more == 1 else f"{more:,} more notices are"
        notes[-1] = replace(notes[-1], text=f"{notes[-1].text}\n\n{rest} in the report.")
    return notes


def _all_notes(outcome: Outcome) -> Iterator[tuple[int, Finding]]:
    cautions = list(cautions_about(outcome.analysis, outcome.analysis.source))
    yield from ((_MISREAD, caution) for caution in cautions)
    if len(outcome.results) > 1:  # a lone curve's failure is shown on the plot
        failed = [
            (r, Finding("failed", f"Not fitted. {r.error}")) for r in outcome.results if r.error
        ]
        if failed:
            yield _FAILED, _one_note(outcome, failed)
    diagnosed = _diagnosed(outcome)
    advice = _by_code((r, f) for r in diagnosed for f in diagnose(outcome, r).findings[:1])
    notices = _by_code(
        (result, Finding(notice.code, notice.text))
        for result, _ in outcome.fitted
        for notice in notices_of(outcome, result)
        if all(notice.text != caution.text for caution in cautions)
    )
    if any(not line.passed for line in verdict_lines(outcome)):  # which says this already
        notices.pop("standards-fail", None)
        notices.pop("qcs-fail", None)
    if advice:  # which says this too, or names what comes first
        notices.pop("sigma-too-small", None)
        notices.pop("sigma-too-large", None)
    has_fault = False
    for code in sorted(advice.keys() - {"suspects"}, key=lambda code: (code != "shape", code)):
        # Among many curves a few draw advice by chance, and its button would change them all.
        if len(diagnosed) <= _FEW_CURVES or 4 * len(advice[code]) > len(diagnosed):
            has_fault = True
            yield _FAULT, _one_note(outcome, advice[code], len(diagnosed))
            break
    # Suspects are named once nothing else is wrong, as they often go with the other fault.
    suspects = notices.pop("suspects", [])
    if len(diagnosed) == len(outcome.fitted):
        suspects = advice.get("suspects", [])
    if suspects and not has_fault:
        by_well = [(result, _by_well(outcome, result, finding)) for result, finding in suspects]
        yield _ORDER["suspects"], _one_note(outcome, by_well)
    for code, said in notices.items():
        if len(outcome.results) == 1:
            notes = [finding for _, finding in said]
        else:
            notes = [_one_note(outcome, said)]
        yield from ((_ORDER.get(code, _USUAL), replace(note, code=NOTICE)) for note in notes)


def _by_well(outcome: Outcome, result: Result, finding: Finding) -> Finding:
    """On a plate, suspects are known by their wells and not by their rows."""
    if (column := well_column(outcome.samples.table)) is None:
        return finding
    rows = suspects_of(result)
    wells = [column.text_at(row) or "" for row in rows.tolist()]
    if not wells or not all(wells):
        return finding
    old, new = name_rows(rows), f"{'wells' if wells[1:] else 'well'} {listing(wells, 8)}"
    text = finding.text.replace(f"{old.capitalize()} lie", f"W{new[1:]} lie")
    if text == finding.text:  # it is about other rows than these
        return finding
    return replace(finding, text=text, button=finding.button and finding.button.replace(old, new))


def _diagnosed(outcome: Outcome) -> list[Result]:
    fits = outcome.fitted
    some = [fits[place] for place in evenly(len(fits), _MOST_CURVES)]
    return [result for result, _ in some] if sum(fit.n for _, fit in some) <= _MOST_ROWS else []


def _by_code(said: Iterable[_CurveFinding]) -> dict[str, list[_CurveFinding]]:
    groups: dict[str, list[_CurveFinding]] = {}
    for result, finding in said:
        groups.setdefault(finding.code, []).append((result, finding))
    return groups


def _one_note(outcome: Outcome, said: list[_CurveFinding], among: int | None = None) -> Finding:
    """One note for findings of one kind, made on `among` curves. It has the first one's button."""
    first, finding = next((entry for entry in said if entry[1].apply), said[0])
    labels = list(dict.fromkeys(result.curve.label for result, _ in said))
    count = len(outcome.results)
    if count == 1:
        return finding
    if all(other.text == finding.text for _, other in said):
        if len(labels) == (among or count):
            return finding
        text = f"{listing(labels, _NAMES)}: {finding.text}"
    else:
        text = f"{first.curve.label}: {finding.text}"
        if others := [label for label in labels if label != first.curve.label]:
            text += f" Likewise for {listing(others, _NAMES)}."
    if among and among < len(outcome.fitted):
        text += f" ({among} of the {count:,} curves were checked.)"
    return replace(finding, text=text)
