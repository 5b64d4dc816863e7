"""The folder for a batch's results, in which it replaces and removes only what a batch wrote.

A name cannot tell whose a file is, so each batch leaves a record of its files' checksums. A file
that has been edited since is the user's.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO, cast

import msgspec

from curvefit_app.errors import CurvefitError
from curvefit_app.progress import checkpoint
from curvefit_app.project.storage.atomic import all_or_none, check_writable, replacing

RECORD = ".curvefit-batch.json"


def check_replaceable(out: Path, names: Iterable[str]) -> None:
    """Refuse if a file with one of these names is someone else's, or cannot be written."""
    record = _record_in(out)
    for name in names:
        checkpoint(0)
        if os.path.lexists(path := out / name):
            check_writable(path)
            if not _is_ours(path, record):
                raise CurvefitError(
                    f"{path} was not written by a batch, or has been edited since, so it will not "
                    "be replaced: move it, or choose another folder."
                )


def write_results(
    out: Path, writers: Mapping[str, Callable[[BinaryIO], object]], outdated: Iterable[str]
) -> None:
    """Write a file for each name, and remove an earlier batch's `outdated` ones, as one set."""
    earlier, present = _record_in(out), {path.name for path in out.iterdir()}
    record = {name: checksum for name, checksum in earlier.items() if name in present}
    with all_or_none() as files:
        for name, write in writers.items():
            checkpoint()
            with replacing(out / name) as file:
                write(file)
                file.seek(0)
                record[name] = _checksum(file)
        for name in (record.keys() & set(outdated)) - writers.keys():
            if _is_ours(out / name, earlier):
                files.remove(out / name)
            del record[name]
        with replacing(out / RECORD) as file:
            file.write(msgspec.json.encode(record, order="sorted"))
        check_replaceable(out, writers)  # again, as a long batch gives time to edit them


def _record_in(out: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return msgspec.json.decode((out / RECORD).read_bytes(), type=dict[str, str])
    return {}


def _is_ours(path: Path, record: Mapping[str, str]) -> bool:
    with suppress(OSError):
        if path.name in record and path.is_file():
            with path.open("rb") as file:
                return _checksum(file) == record[path.name]
    return False


def _checksum(file: BinaryIO) -> str:
    return hashlib.file_digest(cast("BufferedIOBase", file), "sha256").hexdigest()
