"""`curvefit fit`: the window's job with no window."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

from msgspec import structs

from curvefit_app.analysis.chain.updating import Analyser, all_up_to_date, with_chain
from curvefit_app.analysis.outcome import Workspace, analyse
from curvefit_app.analysis.readings.found import check_own_values
from curvefit_app.batch.files import files_to_stack
from curvefit_app.cli.export_options import with_export_options
from curvefit_app.cli.fit_chain import chosen, configure, steps_of, with_options, with_step
from curvefit_app.cli.read import reading_options
from curvefit_app.errors import CurvefitError
from curvefit_app.export.formats import FORMATS, Format, format_for, write
from curvefit_app.export.json_file import results_json
from curvefit_app.presentation.summary import summary
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import SUFFIX as METHOD_SUFFIX
from curvefit_app.project.loading.method import (
    Method,
    apply_method,
    load_method,
    method_of_project,
    save_method,
)
from curvefit_app.project.loading.next_file import open_for
from curvefit_app.project.loading.opening import is_source, open_file
from curvefit_app.project.plate.mapping import with_map
from curvefit_app.project.project import Project
from curvefit_app.project.several_files.opening import open_together
from curvefit_app.project.storage.atomic import all_or_none
from curvefit_app.project.storage.project_file import SUFFIX, save_project
from curvefit_app.tables.plates.maps import read_map
from curvefit_app.tables.read import text_of_file
from curvefit_app.tables.reading import Reading

__all__ = ["configure", "run"]

_NAMED_TWICE = "{} is named for two different files: give each its own name"
_NOT_FOR_METHODS = {SUFFIX, ".txt", ".tsv", ".dat", ".xls", ".xlsm", ".ods"} | {
    Path(format.ending).suffix for format in FORMATS.values() if ".json" not in format.ending
}


def run(args: Namespace) -> int:
    steps = steps_of(args)
    outputs = [_outputs(step) for step in steps]
    targets = _targets(steps, outputs)
    method = load_method(args.method) if args.method else None
    choices = reduce(with_export_options, steps, method.export if method else ExportChoices())
    is_one = len(args.files) == 1 and not args.files[0].is_dir()
    files = args.files if is_one else files_to_stack(args.files)
    project, is_fresh = _opened(files, method, args)
    for what, path in targets:
        inputs = {
            "the file being fitted": files if is_fresh or what != "save" else [],
            "the list of unknowns": [step.unknowns for step in steps],
            "the logo": [step.logo for step in steps],
            "the plate map": [step.layout for step in steps],
            "the method in use": [args.method] if what != "save_method" else [],
        }
        _refuse_inputs(path, inputs, project.analyses[0].dataset)
    for fault in filter(None, map(_wrong_ending, steps)):
        args.usage_error(fault)
    analyser = partial(analyse, workspace=Workspace())
    project = _set_up(project, method, args, is_fresh, analyser)
    outcomes = [analyser(project.analysis)]
    check_own_values(outcomes[0], getattr(args, "find", ()))
    for step in steps[1:]:
        project = with_step(project, step, analyser)
        outcomes.append(analyser(project.analysis))
    if outcomes[-1].fitted:
        # A saved method asks a batch for the same kinds of export as this command wrote.
        items = tuple(key for key, kind in FORMATS.items() if kind in outputs[-1].values())
        if not method:
            choices = structs.replace(choices, items=items)
        with all_or_none():
            for step, wanted, outcome in zip(steps, outputs, outcomes, strict=True):
                write(wanted, outcome, choices)
                if step.save:
                    save_project(all_up_to_date(project, analyser), step.save)
                if step.save_method:
                    save_method(method_of_project(project, choices), step.save_method)
        if any(step.json for step in steps):
            sys.stdout.write(results_json(outcomes[-1]).decode())
        else:
            print(summary(outcomes[-1]))
    for outcome in outcomes:
        if failure := outcome.failure:
            raise failure
    return 0


def _outputs(args: Namespace) -> dict[Path, Format]:
    try:
        outputs = {path: format_for(path) for path in args.export or ()}
    except CurvefitError as error:
        args.usage_error(str(error))
    if args.report in outputs:
        args.usage_error(_NAMED_TWICE.format(args.report))
    return outputs | ({args.report: FORMATS["report"]} if args.report else {})


def _targets(steps: list[Namespace], outputs: list[dict[Path, Format]]) -> list[tuple[str, Path]]:
    """Every file that will be written, with what it is. One name cannot serve two."""
    targets = [
        (f"{kind.ending} {i}", path) for i, own in enumerate(outputs) for path, kind in own.items()
    ]
    for name in ("save", "save_method"):
        targets += [(name, path) for step in steps if (path := getattr(step, name))]
    wanted: dict[str, str] = {}
    for what, path in targets:
        if wanted.setdefault(os.path.normcase(os.path.realpath(path)), what) != what:
            steps[0].usage_error(_NAMED_TWICE.format(path))
    return targets


def _set_up(
    project: Project, method: Method | None, args: Namespace, is_fresh: bool, analyser: Analyser
) -> Project:
    """With a method, options change the first analysis. Without, they change the one reported."""
    project = replace(project, current=0) if method else chosen(project, args, analyser)
    analysis = project.analysis
    layout = read_map(text_of_file(args.layout)) if args.layout else None
    if method:
        plate_map = layout or method.plate_map
        analysis = apply_method(structs.replace(method, plate_map=plate_map), analysis)
    if layout:
        analysis = with_map(analysis, layout)
    analysis = with_options(analysis, args, guessed=is_fresh and not method)
    if method and method.then:
        return chosen(with_chain(Project.of(analysis), method, analyser), args, analyser)
    project = project.with_analysis(analysis)
    return chosen(project, args, analyser) if method else project


def _opened(files: list[Path], method: Method | None, args: Namespace) -> tuple[Project, bool]:
    """The project, and whether it was made from data files just now."""
    options, named_y = reading_options(args), getattr(args, "y_columns", ())

    def open_one(path: Path) -> tuple[Project, Reading | None]:
        return open_for(method, path, options) if method else open_file(path, options, named_y)

    if len(files) > 1:
        return Project.of(open_together(files, open_one)), True
    project, reading = open_one(files[0])
    return project, bool(reading)


def _wrong_ending(args: Namespace) -> str | None:
    """A slip such as `--save data.csv` would otherwise put a zip archive in a table's place."""
    for option, path, ending in (("--save", args.save, SUFFIX), ("--report", args.report, ".pdf")):
        if path and path.suffix.lower() != ending:
            return f"{option} needs a name that ends in {ending}, not {path.name}"
    if (path := args.save_method) and not _suits_a_method(path):
        return f"--save-method needs a name that ends in {METHOD_SUFFIX}, not {path.name}"
    return None


def _suits_a_method(path: Path) -> bool:
    """A method may have any name, but for that of another kind of file."""
    if (ending := path.suffix.lower()) in _NOT_FOR_METHODS:
        return False
    if ending != METHOD_SUFFIX and path.is_file() and path.stat().st_size:
        try:
            load_method(path)
        except CurvefitError:
            return False
    return True


def _refuse_inputs(path: Path, inputs: dict[str, list[Path]], dataset: Dataset) -> None:
    """Refuse to write over any of the `inputs`, which are keyed by what each one is."""
    if not os.access(path, os.F_OK):
        return
    roles = [
        role
        for role, paths in inputs.items()
        for own in paths
        if own and os.access(own, os.F_OK) and path.samefile(own)
    ]
    if not roles and is_source(path, dataset):
        roles = ["the file that the data came from"]
    if roles:
        raise CurvefitError(f"{path} is {roles[0]}, so it will not be overwritten.")
