"""A method run over many files, with one summary of them all."""

import importlib
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from curvefit_app.batch.files import SUMMARY, files_in, inputs_in, labels_of, stems_of
from curvefit_app.batch.output_folder import RECORD, check_replaceable, write_results
from curvefit_app.batch.pool import can_fork, cores, in_processes
from curvefit_app.batch.rows import (
    RUN_FAILED,
    FileResult,
    FileTask,
    failure_rows,
    open_with_method,
    rows_of_files,
)
from curvefit_app.batch.summary_table import BatchTable
from curvefit_app.errors import CurvefitError
from curvefit_app.export.csv_file import write_csv
from curvefit_app.export.formats import FORMATS
from curvefit_app.presentation.result_tables import Destination, tables_for
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.progress import checkpoint, watching
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import Method
from curvefit_app.project.loading.shape import Shape, difference
from curvefit_app.project.storage.atomic import check_writable
from curvefit_app.tables.sources.decoding import encoding_of

__all__ = ["BatchSummary", "files_in", "open_with_method", "run_batch"]

_WORKBOOK = f"{SUMMARY}.xlsx"
_TITLES = {SUMMARY: "Summary"} | {t.key: t.label for t in tables_for(Destination.BATCH)}
_CSV_NAMES = {
    key: f"{SUMMARY}.csv" if key == SUMMARY else f"{SUMMARY}-{key}.csv" for key in _TITLES
}
_CHUNK_FILES = 16
_CHUNK_BYTES = 2**20
_SHORT_FILE_BYTES = 2**14  # most shorter files are read without pandas
_DIED = "The process that fitted this file was stopped twice, perhaps for lack of memory."


@dataclass(frozen=True)
class BatchSummary:
    sheet: Sheet  # a row for each file, output and group; those that failed are flagged
    files: Sequence[Path]  # the source of each row
    failed: int  # rows with no fit, or no exports
    failed_runs: int = 0  # rows that were fitted and exported, but miss their acceptance limits


def run_batch(
    method: Method, files: Sequence[Path], out: Path, *, may_fork: bool = False
) -> BatchSummary:
    """Fit and export every file. The folder changes only at the end, and whole or not at all."""
    if not files:
        raise CurvefitError("There are no data files here to fit.")
    labels = labels_of(files)
    stems = stems_of(labels, _check_output_folder(out, files))
    tasks = list(map(FileTask, map(str, files), labels, stems))
    asked = [key for key in FORMATS if key in method.export.items]
    check_replaceable(out, [_WORKBOOK, _CSV_NAMES[SUMMARY], *_export_names(stems, asked)])
    try:
        with tempfile.TemporaryDirectory(prefix="curvefit-", ignore_cleanup_errors=True) as scratch:
            tables, fitted = _fit_all(method, tasks, Path(scratch), may_fork and can_fork())
            finished = {key: tables[key].finish() for key in _TITLES if key in tables}
            sheets = {key: sheet for key, (sheet, _) in finished.items()}
            writers = _summary_writers(sheets, method.export)
            for name in _export_names(fitted, asked):
                if (made := Path(scratch, name)).exists():
                    writers[name] = partial(_copy, made)
            with _progress_held_at_end():
                write_results(out, writers, [*_CSV_NAMES.values(), *_export_names(stems, FORMATS)])
    except OSError as error:
        raise CurvefitError(f"The batch cannot go on: {error.strerror or error}.") from error
    sheet, file_numbers = finished[SUMMARY]
    statuses = sheet.columns[sheet.header.index("Status")]
    failed_runs = sum(statuses[row] == RUN_FAILED for row in sheet.flags.nonzero()[0].tolist())
    failed = int(sheet.flags.sum()) - failed_runs
    return BatchSummary(sheet, [files[number] for number in file_numbers], failed, failed_runs)


def _fit_all(
    method: Method, tasks: Sequence[FileTask], scratch: Path, forks: bool
) -> tuple[dict[str, BatchTable], list[str]]:
    """The tables, and the stems of the files that gave a fit. Their exports are in `scratch`."""
    # Exports are slow, so with them each file is sent alone and moves the progress bar.
    chunk_size = 1 if method.export.items else min(_CHUNK_FILES, len(tasks) // (8 * cores()))
    sizes = [_size_of(Path(task.path)) for task in tasks]
    if forks:
        _preload(max(sizes))
    work = partial(rows_of_files, method, scratch)
    tables: dict[str, BatchTable] = {}
    fitted: list[str] = []
    first: tuple[str, Shape] | None = None
    with closing(in_processes(work, tasks, _chunks(sizes, chunk_size), forks)) as results:
        for place, result in _in_order(results):
            task = tasks[place]
            rows, shape = result or FileResult(failure_rows(task.label, _DIED))
            if shape:
                # A method need not record units, and one summary must still not mix them.
                first = first or (task.label, shape)
                if differing := difference(first[1], shape):
                    reason = f"{first[0]} has {differing[0]}, but this file has {differing[1]}."
                    rows = failure_rows(task.label, reason)
                else:
                    fitted.append(task.stem)
            for key, added in rows.items():
                if added:
                    tables[key] = tables.get(key) or BatchTable(_TITLES[key])
                    tables[key].add(place, added)
    return tables, fitted


def _in_order(
    results: Iterable[tuple[int, FileResult | None]],
) -> Iterator[tuple[int, FileResult | None]]:
    early, due = {}, 0
    for place, result in results:
        early[place] = result
        while due in early:
            yield due, early.pop(due)
            due += 1


def _export_names(stems: Iterable[str], keys: Iterable[str]) -> list[str]:
    endings = [FORMATS[key].ending for key in keys]
    return [stem + ending for stem in stems for ending in endings]


def _copy(path: Path, file: BinaryIO) -> None:
    with path.open("rb") as source:
        shutil.copyfileobj(source, file)


def _preload(largest_file: int) -> None:
    """Load once what each forked worker would otherwise load for itself."""
    encoding_of(b"x")  # the detector unpacks its tables at first use
    importlib.import_module("scipy.special")
    if largest_file > _SHORT_FILE_BYTES:
        importlib.import_module("pandas")


def _size_of(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def _chunks(sizes: Sequence[int], most: int) -> Iterator[range]:
    """Small files go to a worker several at a time, and large ones alone."""
    start, held = 0, 0
    for place, size in enumerate(sizes):
        if place > start and (place - start >= most or held + size > _CHUNK_BYTES):
            yield range(start, place)
            start, held = place, 0
        held += size
    yield range(start, len(sizes))


def _check_output_folder(out: Path, files: Sequence[Path]) -> set[str]:
    """Fail before the work if the folder cannot be used. Gives the inputs' names in `out`."""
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
    check_writable(out / RECORD)
    return inputs


@contextmanager
def _progress_held_at_end() -> Iterator[None]:
    """Checkpoints still cancel, but do not send the progress back to the start."""
    outside = copy_context()
    with watching(lambda _: outside.run(checkpoint, 1.0)):
        yield


def _summary_writers(
    sheets: dict[str, Sheet], choices: ExportChoices
) -> dict[str, Callable[[BinaryIO], object]]:
    from curvefit_app.export.workbook import write_sheets

    return {_WORKBOOK: partial(write_sheets, sheets.values())} | {
        _CSV_NAMES[key]: partial(write_csv, sheet, choices.delimiter, choices.decimal)
        for key, sheet in sheets.items()
    }
