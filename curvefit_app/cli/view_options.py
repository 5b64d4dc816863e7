"""The options of `curvefit fit` that change how the figure looks, and never a number."""

import argparse
from typing import get_args

from curvefit_app.analysis.outcome import Workspace, prepared
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.view import ErrorBars


def add_view_options(parser: argparse.ArgumentParser) -> None:
    add, switch = (
        parser.add_argument_group("the figure").add_argument,
        argparse.BooleanOptionalAction,
    )
    add("--log-x", action=switch, help="A logarithmic x axis; the default for a dose response.")
    add("--log-y", action=switch, help="A logarithmic y axis.")
    add("--error-bars", choices=get_args(ErrorBars), help="Show replicates as their mean ± this.")
    add("--grid", action=switch, help="A small plot for each curve; wells lie as on the plate.")
    add("--hide", metavar="CURVE", action="append", help="Leave it off the figure; repeatable.")


def with_view_options(analysis: Analysis, args: argparse.Namespace) -> Analysis:
    for name in ("log_x", "log_y", "error_bars", "grid"):
        if (value := getattr(args, name)) is not None:
            analysis = analysis.with_view(**{name: value})
    if not args.hide:
        return analysis
    keys = {curve.label: curve.key for curve in prepared(analysis, Workspace())[1]}
    if missing := [name for name in args.hide if name not in keys]:
        raise CurvefitError(
            f"There is no curve “{missing[0]}”; the curves are {listing(list(keys), 12)}."
        )
    return analysis.with_view(hidden=tuple(keys[name] for name in args.hide))
