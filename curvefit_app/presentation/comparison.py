"""Whether the curves differ in what they share, in one sentence."""

import math

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import listing
from curvefit_app.fitting.answers import lab_names
from curvefit_app.fitting.sharing.estimation import SharingTest, comparison_of
from curvefit_app.presentation.rounding import LEAST_P
from curvefit_app.presentation.sheet import Sheet


def comparison_in(outcome: Outcome) -> SharingTest | None:
    return next((comparison_of(fit) for _, fit in outcome.fitted), None)


def comparison_sentence(outcome: Outcome) -> str:
    """Empty if nothing is shared. A difference is one at the confidence level in use."""
    if (test := comparison_in(outcome)) is None:
        return ""
    fit = outcome.fitted[0][1]
    labels = {each.name: each.label for each in lab_names(fit)}
    what = listing([labels[name] for name in test.shared], 8)
    if math.isnan(test.p):
        return f"The data leave nothing over to test whether the curves differ in {what}."
    differ = test.p < 1 - fit.spec.level
    if not test.is_parallelism or fit.spec.reference is None:
        finding = f"{'differ' if differ else 'do not differ significantly'} in {what}"
    elif differ:
        finding = f"differ in {what}, so they are not parallel and no one potency holds"
    else:
        finding = f"do not differ significantly in {what}, so they pass the test of parallelism"
    p = f"p < {LEAST_P}" if test.p < LEAST_P else f"p = {test.p:.3g}"
    f = f"{test.f:,.0f}" if 1000 <= test.f < 1e9 else f"{test.f:.4g}"
    return f"The curves {finding}: F({test.dof[0]}, {test.dof[1]}) = {f}, {p}."


def comparison_sheet(outcome: Outcome) -> Sheet:
    header = "Finding", "F", "Extra degrees of freedom", "Residual degrees of freedom", "p"
    test = comparison_in(outcome)
    rows = [(comparison_sentence(outcome), test.f, *test.dof, test.p)] if test else []
    return Sheet.of_rows("Comparison", header, rows)
