"""`curvefit fit`: the window's job with no window."""

import hashlib
import os
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from msgspec.structs import asdict, replace

from curvefit_app.analysis.outcome import analyse
from curvefit_app.cli.fit_options import configure
from curvefit_app.cli.fit_settings import apply_options
from curvefit_app.cli.read import reading_options
from curvefit_app.errors import CurvefitError
from curvefit_app.export.formats import FORMATS, format_for, write
from curvefit_app.export.json_file import results_json
from curvefit_app.presentation.summary import summary
from curvefit_app.project.dataset import Source
from curvefit_app.project.method import apply_method, load_method, method_of, save_method
from curvefit_app.project.opening import open_file
from curvefit_app.project.settings import ExportChoices
from curvefit_app.project.storage.project_file import save_project

__all__ = ["configure", "run"]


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
    options = reading_options(args)
    if method:
        given = {name: value for name, value in asdict(options).items() if value is not None}
        options = replace(method.reading, **given)
    project, reading = open_file(args.file, options)
    analysis = project.analysis
    for what, path in targets:
        inputs = {
            "the file being fitted": args.file if reading or what != "save" else None,
            "the list of unknowns": args.unknowns,
            "the method in use": args.method if what != "save_method" else None,
        }
        _refuse_inputs(path, inputs, analysis.source)
    if method:
        analysis = apply_method(method, analysis)
    analysis = apply_options(analysis, args, guessed=bool(reading) and not method)
    outcome = analyse(analysis)
    if outcome.fitted:
        # A saved method asks a batch for the same kinds of export as this command wrote.
        items = tuple(key for key, kind in FORMATS.items() if any(kind is k for k, _ in outputs))
        choices = method.export if method else ExportChoices(items)
        for kind, path in outputs:
            write(kind, outcome, choices, path)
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


def _refuse_inputs(path: Path, inputs: dict[str, Path | None], source: Source) -> None:
    """Refuse to write over any of the `inputs`, which are keyed by what each one is."""
    if not os.access(path, os.F_OK):
        return
    roles = [
        role
        for role, own in inputs.items()
        if own and os.access(own, os.F_OK) and path.samefile(own)
    ]
    if not roles and path.name.casefold() == source.name.casefold() and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == source.sha256:
                roles = ["the file that the data came from"]
    if roles:
        raise CurvefitError(f"{path} is {roles[0]}, so it will not be overwritten.")
