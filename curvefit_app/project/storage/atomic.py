"""Writing a file, or a set of files, so that it is either whole or untouched."""

import errno
import os
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from curvefit_app.errors import CurvefitError

_REASONS = {
    errno.ENOENT: "its folder does not exist",
    errno.ENOSPC: "the disk is full",
    errno.EACCES: "it or its folder is read-only, or another program has it open",
}
_PAUSES = 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1.0  # seconds between tries at a locked file


class _Replacement(NamedTuple):
    path: Path  # as the user named it
    target: Path  # with links followed
    new: Path | None  # the finished file, or None to remove the target


class FileSet:
    """Finished files that wait under temporary names until all can take their places."""

    def __init__(self) -> None:
        self._waiting: list[_Replacement] = []
        self._temporary: set[Path] = set()

    def temporary_beside(self, target: Path) -> Path:
        # The name is its own, since one made from the target's might be too long.
        self._temporary.add(path := target.with_name(f".curvefit-{secrets.token_hex(8)}.tmp"))
        return path

    def add(self, path: Path, target: Path, new: Path) -> None:
        self._waiting.append(_Replacement(path, target, new))

    def remove(self, path: Path) -> None:
        self._waiting.append(_Replacement(path, path, None))

    def commit(self) -> None:
        """If one file cannot take its place, those before it are put back as they were."""
        several = len(self._waiting) > 1
        copies = [self._copy_of(each) if several else None for each in self._waiting]
        done: list[tuple[_Replacement, Path | None]] = []
        try:
            for each, copy in zip(self._waiting, copies, strict=True):
                with _faults_reported(each.path):
                    _put(each.new, each.target)
                if several:
                    done.append((each, copy))
        except BaseException:
            self._put_back(done)
            raise
        for folder in {each.target.parent for each in self._waiting}:
            _sync_folder(folder)

    def _copy_of(self, each: _Replacement) -> Path | None:
        """A copy, since moving the earlier file aside would let a crash leave neither."""
        with _faults_reported(each.path):
            if not each.target.exists():
                return None
            copy = self.temporary_beside(each.target)
            if sys.platform != "win32":  # where a link to an open file could not be removed
                with suppress(OSError):
                    copy.hardlink_to(each.target)
                    return copy
            _patiently(partial(shutil.copy2, each.target, copy))
            return copy

    def _put_back(self, done: list[tuple[_Replacement, Path | None]]) -> None:
        stuck = []
        for each, copy in reversed(done):
            try:
                _put(copy, each.target)
            except OSError:
                self._temporary -= {copy}
                stuck.append(f"{each.path} is new" + (f" (it was {copy.name})" if copy else ""))
        if stuck:
            raise CurvefitError(f"Writing failed, and could not be undone: {'; '.join(stuck)}.")

    def tidy(self) -> None:
        for path in self._temporary:
            with suppress(OSError):
                _put(None, path)


_open_set: ContextVar[FileSet | None] = ContextVar("open_set", default=None)


@contextmanager
def all_or_none() -> Iterator[FileSet]:
    """Every `replacing` in this block takes effect at its end, or none does. Blocks may nest."""
    if outer := _open_set.get():
        yield outer
        return
    token = _open_set.set(files := FileSet())
    try:
        yield files
        files.commit()
    finally:
        _open_set.reset(token)
        files.tidy()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is complete and on the disk."""
    with all_or_none() as files, _faults_reported(path):
        target = Path(os.path.realpath(path))
        earlier, new = _earlier(path, target), files.temporary_beside(target)
        with _new_file(new) as (file, so_far):
            if earlier:
                _inherit(so_far, earlier)
            yield file
            file.flush()
            os.fsync(file.fileno())
        files.add(path, target, new)


def check_writable(path: Path) -> None:
    """Fail now, before long work, if `replacing` would fail after it."""
    with _faults_reported(path):
        if _earlier(path, path):
            _patiently(lambda: path.open("r+b").close())  # Windows refuses while Excel has it
        else:
            trial = FileSet()
            trial.temporary_beside(path).touch()
            trial.tidy()


@contextmanager
def _faults_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = _REASONS.get(error.errno or 0) or str(error.strerror or error).lower()
        raise CurvefitError(f"Cannot write {path}: {reason}.") from error


def _put(new: Path | None, target: Path) -> None:
    _patiently(partial(new.replace, target) if new else partial(target.unlink, missing_ok=True))


def _patiently(step: Callable[[], object]) -> None:
    """Virus scanners and search indexers lock a file for a moment after it is written."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            step()
            return
        time.sleep(pause)
    step()


@contextmanager
def _new_file(path: Path) -> Iterator[tuple[BinaryIO, Path]]:
    """The file, and a path to it meanwhile.

    Most of Linux's file systems can leave it nameless until it is whole, so that not even a
    killed process leaves a part behind.
    """
    nameless = None
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            nameless = os.open(path.parent, os.O_TMPFILE | os.O_RDWR, 0o666)
    with path.open("x+b") if nameless is None else os.fdopen(nameless, "r+b") as file:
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
