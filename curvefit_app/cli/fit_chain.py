"""The options of `curvefit fit` that fit the results of a fit."""

import argparse
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from curvefit_app.analysis.chain.updating import Analyser, showing, with_results_as_data
from curvefit_app.cli import fit_options
from curvefit_app.cli.export_options import add_export_options, with_reason
from curvefit_app.cli.fit_settings import apply_options
from curvefit_app.cli.read import reading_options
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.paths import typed_path
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.plate.mapping import with_map
from curvefit_app.project.project import Project
from curvefit_app.tables.plates.maps import read_map
from curvefit_app.tables.read import text_of_file
from curvefit_app.tables.reading import ReadOptions

_CHOOSE_A_CURVE = {"model", "degree", "formula", "terms"}


def configure(parser: argparse.ArgumentParser) -> None:
    fit_options.configure(parser)
    add_export_options(parser)
    add = parser.add_argument_group("fitting the results").add_argument
    add(
        "--then",
        nargs=argparse.REMAINDER,
        help="Use the results as data, one row a curve. The options after it are for that fit.",
    )
    add("--control-lines", action="store_true", help="Draw the mean of y, with ±2 and ±3 SD.")
    add("--analysis", metavar="NAME", help="One of a project's analyses, by name or number.")


def steps_of(args: Namespace) -> list[Namespace]:
    """The options before the first --then, and those after each."""
    steps = [args]
    parser = argparse.ArgumentParser(prog="curvefit fit FILE... --then")
    configure(parser)
    parser.register("type", Path, typed_path)
    parser.set_defaults(usage_error=parser.error)
    while (words := steps[-1].then) is not None:
        step = parser.parse_args(["results", *words])
        if step.files[1:] or step.method or step.analysis or reading_options(step) != ReadOptions():
            args.usage_error("files, how to read them, --method and --analysis go before --then")
        steps.append(step)
    return steps


def place_named(project: Project, name: str) -> int:
    titles = project.titles
    for place, title in enumerate(titles):
        if title.casefold() == name.strip().casefold():
            return place
    if name.isdecimal() and 1 <= int(name) <= len(titles):
        return int(name) - 1
    raise CurvefitError(f"There is no analysis “{name}”; there is {listing(titles, 20)}.")


def chosen(project: Project, args: Namespace, analyser: Analyser) -> Project:
    place = place_named(project, args.analysis) if args.analysis else project.current
    return showing(project, place, analyser)


def with_options(analysis: Analysis, args: Namespace, guessed: bool) -> Analysis:
    before, analysis = analysis.excluded, apply_options(analysis, args, guessed)
    if args.reason:
        analysis = with_reason(analysis, before, args.reason)
    return analysis.with_view(control_lines=True) if args.control_lines else analysis


def with_step(project: Project, step: Namespace, analyser: Analyser) -> Project:
    """With the analysis that one --then asks for."""
    given = vars(step)
    wants_a_curve = bool(_CHOOSE_A_CURVE & given.keys())
    project = with_results_as_data(project, analyser, trend=False if wants_a_curve else None)
    analysis = project.analysis
    if "x_columns" in given and analysis.view.control_lines and not step.control_lines:
        plain = Analysis(analysis.dataset)
        analysis = replace(analysis, view=plain.view).with_settings(fit=plain.settings.fit)
    if step.layout:
        analysis = with_map(analysis, read_map(text_of_file(step.layout)))
    return project.with_analysis(with_options(analysis, step, guessed=False))
