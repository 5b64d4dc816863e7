"""`curvefit fit`: the window's job with no window."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from msgspec import structs

from curvefit_app.analysis.outcome import analyse
from curvefit_app.batch.files import files_to_stack
from curvefit_app.cli.fit_options import configure
from curvefit_app.cli.fit_settings import apply_options
from curvefit_app.cli.read import reading_options
from curvefit_app.errors import CurvefitError
from curvefit_app.export.formats import FORMATS, format_for, write
from curvefit_app.export.json_file import results_json
from curvefit_app.presentation.summary import summary
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.method import SUFFIX as METHOD_SUFFIX
from curvefit_app.project.method import Method, apply_method, load_method, method_of, save_method
from curvefit_app.project.next_file import open_for
from curvefit_app.project.opening import is_source, open_file
from curvefit_app.project.plate.mapping import with_map
from curvefit_app.project.project import Project
from curvefit_app.project.settings import ExportChoices
from curvefit_app.project.several_files.opening import open_together
from curvefit_app.project.storage.atomic import all_or_none
from curvefit_app.project.storage.project_file import SUFFIX, save_project
from curvefit_app.tables.plates.maps import read_map
from curvefit_app.tables.read import text_of_file
from curvefit_app.tables.reading import Reading

__all__ = ["configure", "run"]

_NOT_FOR_METHODS = {SUFFIX, ".txt", ".tsv", ".dat", ".xls", ".xlsm", ".ods"} | {
    Path(format.ending).suffix for format in FORMATS.values() if ".json" not in format.ending
}


def run(args: Namespace) -> int:
    try:
        outputs = [(format_for(path), path) for path in args.export or ()]
    except CurvefitError as error:
        args.usage_error(str(error))
    outputs += [(FORMATS["report"], args.report)] if args.report else []
    targets = [(kind.ending, path) for kind, path in outputs]
    targets += [(name, path) for name in ("save", "save_method") if (path := getattr(args, name))]
    wanted: dict[str, str] = {}
    for what, path in targets:
        if wanted.setdefault(os.path.normcase(os.path.realpath(path)), what) != what:
            args.usage_error(f"{path} is named for two different files: give each its own name")
    method = load_method(args.method) if args.method else None
    is_one = len(args.files) == 1 and not args.files[0].is_dir()
    files = args.files if is_one else files_to_stack(args.files)
    project, is_fresh = _opened(files, method, args)
    analysis = project.analysis
    for what, path in targets:
        inputs = {
            "the file being fitted": files if is_fresh or what != "save" else [],
            "the list of unknowns": [args.unknowns],
            "the plate map": [args.layout],
            "the method in use": [args.method] if what != "save_method" else [],
        }
        _refuse_inputs(path, inputs, analysis.dataset)
    if fault := _wrong_ending(args):
        args.usage_error(fault)
    layout = read_map(text_of_file(args.layout)) if args.layout else None
    if method:
        plate_map = layout or method.plate_map
        analysis = apply_method(structs.replace(method, plate_map=plate_map), analysis)
    if layout:
        analysis = with_map(analysis, layout)
    analysis = apply_options(analysis, args, guessed=is_fresh and not method)
    outcome = analyse(analysis)
    if outcome.fitted:
        # A saved method asks a batch for the same kinds of export as this command wrote.
        items = tuple(key for key, kind in FORMATS.items() if any(kind is k for k, _ in outputs))
        choices = method.export if method else ExportChoices(items)
        with all_or_none():
            write({path: kind for kind, path in outputs}, outcome, choices)
            if args.save:
                save_project(project.with_analysis(analysis), args.save)
            if args.save_method:
                save_method(method_of(analysis, choices), args.save_method)
        if args.json:
            sys.stdout.write(results_json(outcome).decode())
        else:
            print(summary(outcome))
    if failure := outcome.failure:
        raise failure
    return 0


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
