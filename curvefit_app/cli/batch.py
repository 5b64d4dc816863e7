"""`curvefit batch`: a saved method over many files."""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import structs

from curvefit_app.batch.rows import OK, RUN_FAILED
from curvefit_app.batch.run import files_in, run_batch
from curvefit_app.cli.export_options import add_csv_and_field_options, with_csv_and_fields
from curvefit_app.errors import CurvefitError
from curvefit_app.presentation.wording import one_line
from curvefit_app.progress import watching
from curvefit_app.project.loading.method import load_method


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("method", type=Path, metavar="METHOD", help="saved by the window, or by --save-method")
    add("files", nargs="+", type=Path, metavar="FILE", help="data files, or folders of them")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    add_csv_and_field_options(parser)


def run(args: argparse.Namespace) -> int:
    method = load_method(args.method)
    method = structs.replace(method, export=with_csv_and_fields(method.export, args))
    files = [file for file in files_in(args.files) if file != args.method]
    try:
        with _tidy_on_termination(), _progress(len(files)):
            summary = run_batch(method, files, args.out, may_fork=True)
    except KeyboardInterrupt:
        print("The batch was stopped before its end.", file=sys.stderr)
        raise
    sheet, where = summary.sheet, args.out / "summary.csv"
    good = sheet.row_count - summary.failed
    print(f"{_count(len(files), 'file')}, {_count(good, 'fit')} done: see {where}")
    if summary.failed_runs:
        print(f"{_count(summary.failed_runs, 'run')} failed the acceptance limits: see Status.")
    if summary.failed:
        names, statuses, reasons = (
            sheet.columns[sheet.header.index(name)] for name in ("File", "Status", "Reason")
        )
        first = next(row for row, status in enumerate(statuses) if status not in (OK, RUN_FAILED))
        which = f"{summary.failed:,} failed; the first is {names[first]}"
        which = which if summary.failed > 1 else f"{names[first]} failed"
        raise CurvefitError(one_line(f"{which}: {reasons[first]}"))
    return 0


def _count(number: int, thing: str) -> str:
    return f"1 {thing}" if number == 1 else f"{number:,} {thing}s"


@contextmanager
def _tidy_on_termination() -> Iterator[None]:
    """Turn SIGTERM into an exception, so that no half-written file is left behind."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def _progress(total: int) -> Iterator[None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would make the workers slower to start
    with (
        tqdm(total=total, unit=" files", leave=False) as bar,
        watching(lambda done: bar.update(round((done or 0) * total) - bar.n)),
    ):
        yield
