"""Writing a file so that it is either whole or untouched."""

import errno
import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from curvefit_app.errors import CurvefitError

_REASONS = {
    errno.ENOENT: "its folder does not exist",
    errno.ENOSPC: "the disk is full",
    errno.EACCES: "it or its folder is read-only, or another program has it open",
}


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is complete and on the disk."""
    try:
        target = Path(os.path.realpath(path))
        earlier = _earlier(path, target)
        # The name is its own, since one made from the target's might be too long.
        temporary = target.with_name(f".curvefit-{secrets.token_hex(8)}.tmp")
        try:
            with _new_file(temporary) as (file, so_far):
                if earlier:
                    _inherit(so_far, earlier)
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        except BaseException:
            with suppress(OSError):
                temporary.unlink()
            raise
        _sync_folder(target.parent)
    except OSError as error:
        reason = _REASONS.get(error.errno or 0) or str(error.strerror or error).lower()
        raise CurvefitError(f"Cannot write {path}: {reason}.") from error


@contextmanager
def _new_file(path: Path) -> Iterator[tuple[BinaryIO, Path]]:
    """The file, and a path to it meanwhile.

    Most of Linux's file systems can leave it nameless until it is whole, so that not even a
    killed process leaves a part behind.
    """
    nameless = None
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            nameless = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    with path.open("xb") if nameless is None else os.fdopen(nameless, "wb") as file:
        so_far = path if nameless is None else Path(f"/proc/self/fd/{nameless}")
        yield file, so_far
        if nameless is not None:
            os.link(so_far, path, src_dir_fd=nameless)  # given any descriptor, it follows the link


def _earlier(path: Path, target: Path) -> os.stat_result | None:
    """The file to be replaced. A rename would succeed where writing must not, so check here."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        what = "a folder" if stat.S_ISDIR(status.st_mode) else "not an ordinary file"
        raise CurvefitError(f"Cannot write {path}: it is {what}.")
    if not os.access(target, os.W_OK):
        raise CurvefitError(f"Cannot write {path}: it is read-only.")
    return status


def _inherit(path: Path, earlier: os.stat_result) -> None:
    """Keep the owner, group and permissions, as far as the user and the file system allow."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, -1, earlier.st_gid)
            os.chown(path, earlier.st_uid, -1)
    with suppress(OSError):
        path.chmod(stat.S_IMODE(earlier.st_mode))


def _sync_folder(folder: Path) -> None:
    """Make the rename survive a power cut. Windows and some network drives cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
