"""The fitted equation as text, an Excel formula, Python or LaTeX."""

from collections.abc import Mapping, Sequence

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.estimates import profile_together
from curvefit_app.fitting.formula import Name, Style, render
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.equations.short_equation import (
    equation_to_read,
    tree_to_read,
    undetermined_note,
)
from curvefit_app.presentation.wording import one_line


def column_letters(index: int) -> str:
    """A spreadsheet's name for the column counted from 0."""
    rest, last = divmod(index, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + last)


def exact_formula(fit: Fit, style: Style, labels: Mapping[str, str] | None = None) -> str:
    if not (text := fit.formula(style, labels)):
        raise CurvefitError("No formula can reproduce this curve: use units nearer to 1 for x.")
    return text


def excel_formula(fit: Fit, inputs: Sequence[str]) -> str:
    """The curve with every digit, where `inputs` are the cells that hold its inputs."""
    return "=" + exact_formula(fit, "excel", dict(zip(fit.domain.names, inputs, strict=True)))


def equation_as(outcome: Outcome, style: Style, decimal: str = ".", separator: str = ",") -> str:
    """A line for each curve; for Excel, a cell for each, side by side, reading x from A2, B2, …

    Text and LaTeX are as on screen, with names for undetermined values. The others must give the
    curve, and so have every digit of every value. Excel's formula has the `decimal` mark, and the
    `separator` between arguments: with a comma, always a semicolon.
    """
    fits = outcome.require_fits()
    if style == "excel":
        cells = [f"{column_letters(i)}2" for i in range(len(outcome.x))]
        text = "\t".join(excel_formula(fit, cells) for _, fit in fits)
        return text.translate(str.maketrans(",.", ";," if decimal == "," else f"{separator}."))
    profile_together(fit for _, fit in fits)
    unit, lines = outcome.analysis.settings.columns.time_unit, []
    origins = [f"{x.name} in {unit} since {x.origin}" for x in outcome.x if x.origin]
    for result, fit in fits:
        named = len(outcome.results) > 1 and (style == "python" or result.curve.group)
        remarks = [result.curve.label if named else "", *origins, undetermined_note(fit)]
        remark = one_line(", ".join(filter(None, remarks)))
        if style == "python":
            line, comment = exact_formula(fit, "python"), f"  # {remark}"
        elif style == "latex":
            line, comment = _latex(fit), rf" \quad ({render(Name(remark), 'latex')})"
        else:
            line, comment = one_line(equation_to_read(fit)), f"  ({remark})"
        lines.append(line + comment if remark else line)
    return (" \\\\\n" if style == "latex" else "\n").join(lines)


def _latex(fit: Fit) -> str:
    if (tree := tree_to_read(fit)) is None:
        raise CurvefitError("A Python function cannot be written as LaTeX.")
    right = render(tree, "latex", fit.domain.label_of)
    return f"{render(Name(fit.y_label), 'latex')} = {right}"
