"""A method run over many files, with one summary of them all."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from curvefit_app.batch.files import (
    SUMMARY,
    files_in,
    inputs_in,
    is_output,
    labels_of,
    stems_of,
)
from curvefit_app.batch.pool import cores, in_processes
from curvefit_app.batch.rows import (
    MORE_TABLES,
    Task,
    failure,
    open_with_method,
    rows_of_files,
)
from curvefit_app.batch.summary_table import SUMMARY_TITLE, Table
from curvefit_app.errors import CurvefitError
from curvefit_app.export.csv_file import write_csv
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.progress import Cancelled, checkpoint, watching
from curvefit_app.project.method import Method
from curvefit_app.project.settings import ExportChoices
from curvefit_app.project.storage.atomic import replacing

__all__ = ["BatchSummary", "files_in", "open_with_method", "run_batch"]

_WORKBOOK = f"{SUMMARY}.xlsx"
_CSV_NAMES = {SUMMARY_TITLE: f"{SUMMARY}.csv"} | {
    title: f"{SUMMARY}-{title.lower()}.csv" for title in MORE_TABLES
}
_LOT_FILES = 16
_LOT_BYTES = 2**17
_DIED = "The process that fitted this file was stopped twice, perhaps for lack of memory."


@dataclass(frozen=True)
class BatchSummary:
    sheet: Sheet  # a row for each file, output and group; those that failed are flagged
    files: Sequence[Path]  # the source of each row
    failed: int  # rows


def run_batch(method: Method, files: Sequence[Path], out: Path) -> BatchSummary:
    """Fit and export every file, then write the summary. If cancelled, it writes no summary."""
    if not files:
        raise CurvefitError("There are no data files here to fit.")
    labels = labels_of(files)
    stems = stems_of(labels, _prepare(out, files))
    tasks = list(map(Task, map(str, files), labels, stems))
    # Exports take long enough for each file to be worth its own step of the progress.
    lots = _lots(files, 1 if method.export.items else min(_LOT_FILES, len(files) // (8 * cores())))
    tables: dict[str, Table] = {}
    try:
        with closing(in_processes(partial(rows_of_files, method, out), tasks, lots)) as outcomes:
            for place, rows in outcomes:
                for title, added in (rows or failure(labels[place], _DIED)).items():
                    if added:
                        tables[title] = tables.get(title) or Table(title)
                        tables[title].add(place, added)
        finished = [tables[title].finish() for title in _CSV_NAMES if title in tables]
    except OSError as error:
        raise CurvefitError(f"The batch cannot go on: {error.strerror or error}.") from error
    with _at_the_end():
        _write([sheet for sheet, _ in finished], method.export, out)
    sheet, owners = finished[0]
    failed = int(np.count_nonzero(np.asarray(sheet.flagged)))
    return BatchSummary(sheet, [files[place] for place in owners], failed)


def _lots(files: Sequence[Path], most: int) -> Iterator[range]:
    """Small files go to a worker several at a time, and large ones alone."""
    start, held = 0, 0
    for place, file in enumerate(files):
        size = 0
        with suppress(OSError):
            size = file.stat().st_size
        if place > start and (place - start >= most or held + size > _LOT_BYTES):
            yield range(start, place)
            start, held = place, 0
        held += size
    yield range(start, len(files))


def _prepare(out: Path, files: Sequence[Path]) -> set[str]:
    """Refuse now what would otherwise fail after all the work. Gives the inputs' names in `out`."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        inputs = inputs_in(out, files)
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else str(error.strerror)
        raise CurvefitError(f"Cannot use {out} as the folder: {reason.lower()}.") from error
    for path in (out / name for name in (_WORKBOOK, *_CSV_NAMES.values())):
        if path.name in map(str.casefold, inputs):
            raise CurvefitError(
                f"The summary would overwrite {path}, one of the data files: choose another folder."
            )
        with suppress(Cancelled), replacing(path):
            with suppress(FileNotFoundError):
                path.open("r+b").close()  # Windows refuses while a spreadsheet has it open
            raise Cancelled
    return inputs


@contextmanager
def _at_the_end() -> Iterator[None]:
    """Checkpoints still cancel, but do not send the progress back to the start."""
    outside = copy_context()
    with watching(lambda _: outside.run(checkpoint, 1.0)):
        yield


def _write(sheets: Sequence[Sheet], choices: ExportChoices, out: Path) -> None:
    """All are complete before any replaces an earlier one, so that they tell of one batch."""
    from curvefit_app.export.workbook import write_sheets

    with ExitStack() as stack:
        write_sheets(sheets, stack.enter_context(replacing(out / _WORKBOOK)))
        for sheet in sheets:
            file = stack.enter_context(replacing(out / _CSV_NAMES[sheet.title]))
            write_csv(sheet, choices.delimiter, choices.decimal, file)
    for title in _CSV_NAMES.keys() - {sheet.title for sheet in sheets}:
        if is_output(stale := out / _CSV_NAMES[title]):
            stale.unlink()
