"""`curvefit fit`: the window's job with no window."""

from argparse import Namespace
from pathlib import Path

from curvefit_app.cli.fit_options import configure
from curvefit_app.cli.fit_settings import apply_options
from curvefit_app.cli.read import reading_options
from curvefit_app.errors import CurvefitError
from curvefit_app.export.document import to_json
from curvefit_app.export.formats import FORMATS, format_for, write
from curvefit_app.export.summary import summary
from curvefit_app.project.analysis import analyse
from curvefit_app.project.method import apply_method, load_method, method_of, save_method
from curvefit_app.project.opening import open_file
from curvefit_app.project.project_file import save_project
from curvefit_app.project.settings import ExportChoices
from curvefit_app.tables.reading import ReadOptions

__all__ = ["configure", "run"]


def run(args: Namespace) -> int:
    try:
        outputs = [(format_for(path), path) for path in args.export or ()]
    except CurvefitError as error:
        args.usage_error(str(error))
    outputs += [(FORMATS["report"], args.report)] if args.report else []
    method = load_method(args.method) if args.method else None
    options = reading_options(args)
    if method and options == ReadOptions():
        options = method.reading
    project, reading = open_file(args.file, options)
    for path in [*(path for _, path in outputs), args.save_method, args.save if reading else None]:
        _refuse_source(path, args.file)
    if method:
        project = apply_method(method, project)
    project = apply_options(project, args, guessed=bool(reading) and not method)
    analysis = analyse(project)
    if analysis.fitted:
        # A saved method asks a batch for the same kinds of export as this command wrote.
        items = tuple(key for key, kind in FORMATS.items() if any(kind is k for k, _ in outputs))
        choices = method.export if method else ExportChoices(items)
        for kind, path in outputs:
            write(kind, analysis, choices, path)
        if args.save:
            save_project(project, args.save)
        if args.save_method:
            save_method(method_of(project, choices), args.save_method)
        print(to_json(analysis).decode() if args.json else summary(analysis))
    if failure := analysis.failure:
        raise failure
    return 0


def _refuse_source(path: Path | None, source: Path) -> None:
    if path and path.exists() and path.samefile(source):
        raise CurvefitError(f"{path} is the file being fitted, so it will not be overwritten.")
