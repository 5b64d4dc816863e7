"""A method run over many files, with one summary of them all."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from pathlib import Path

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
    FileTask,
    failure_rows,
    open_with_method,
    rows_of_files,
)
from curvefit_app.batch.summary_table import BatchTable
from curvefit_app.errors import CurvefitError
from curvefit_app.export.csv_file import write_csv
from curvefit_app.presentation.result_tables import Destination, tables_for
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.progress import Cancelled, checkpoint, watching
from curvefit_app.project.method import Method
from curvefit_app.project.settings import ExportChoices
from curvefit_app.project.storage.atomic import replacing

__all__ = ["BatchSummary", "files_in", "open_with_method", "run_batch"]

_WORKBOOK = f"{SUMMARY}.xlsx"
_TITLES = {SUMMARY: "Summary"} | {t.key: t.label for t in tables_for(Destination.BATCH)}
_CSV_NAMES = {
    key: f"{SUMMARY}.csv" if key == SUMMARY else f"{SUMMARY}-{key}.csv" for key in _TITLES
}
_CHUNK_FILES = 16
_CHUNK_BYTES = 2**17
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
    stems = stems_of(labels, _check_output_folder(out, files))
    tasks = list(map(FileTask, map(str, files), labels, stems))
    # Exports are slow, so with them each file is sent alone and moves the progress bar.
    chunk_size = 1 if method.export.items else min(_CHUNK_FILES, len(files) // (8 * cores()))
    chunks = _chunks(files, chunk_size)
    tables: dict[str, BatchTable] = {}
    try:
        with closing(in_processes(partial(rows_of_files, method, out), tasks, chunks)) as outcomes:
            for place, rows in outcomes:
                for key, added in (rows or failure_rows(labels[place], _DIED)).items():
                    if added:
                        tables[key] = tables.get(key) or BatchTable(_TITLES[key])
                        tables[key].add(place, added)
        finished = {key: tables[key].finish() for key in _TITLES if key in tables}
    except OSError as error:
        raise CurvefitError(f"The batch cannot go on: {error.strerror or error}.") from error
    with _progress_held_at_end():
        _write_summaries({key: sheet for key, (sheet, _) in finished.items()}, method.export, out)
    sheet, file_numbers = finished[SUMMARY]
    failed = int(sheet.flags.sum())
    return BatchSummary(sheet, [files[number] for number in file_numbers], failed)


def _chunks(files: Sequence[Path], most: int) -> Iterator[range]:
    """Small files go to a worker several at a time, and large ones alone."""
    start, held = 0, 0
    for place, file in enumerate(files):
        size = 0
        with suppress(OSError):
            size = file.stat().st_size
        if place > start and (place - start >= most or held + size > _CHUNK_BYTES):
            yield range(start, place)
            start, held = place, 0
        held += size
    yield range(start, len(files))


def _check_output_folder(out: Path, files: Sequence[Path]) -> set[str]:
    """Fail before the work if the summary cannot be written. Gives the inputs' names in `out`."""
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
            raise Cancelled  # this was only a trial, so leave the earlier file in place
    return inputs


@contextmanager
def _progress_held_at_end() -> Iterator[None]:
    """Checkpoints still cancel, but do not send the progress back to the start."""
    outside = copy_context()
    with watching(lambda _: outside.run(checkpoint, 1.0)):
        yield


def _write_summaries(sheets: dict[str, Sheet], choices: ExportChoices, out: Path) -> None:
    """No earlier file is replaced until all are written, so two batches are never mixed."""
    from curvefit_app.export.workbook import write_sheets

    with ExitStack() as stack:
        write_sheets(sheets.values(), stack.enter_context(replacing(out / _WORKBOOK)))
        for key, sheet in sheets.items():
            file = stack.enter_context(replacing(out / _CSV_NAMES[key]))
            write_csv(sheet, choices.delimiter, choices.decimal, file)
    for key in _CSV_NAMES.keys() - sheets.keys():
        if is_output(stale := out / _CSV_NAMES[key]):
            stale.unlink()
