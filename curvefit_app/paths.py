"""Paths as people give them: pasted in quotes, very long, or with wildcards."""

import glob
import ntpath
import os
import sys
from pathlib import Path

# Windows refuses a path of 260 characters, and exports add their own names to a folder's.
_LONG = 180


def typed_path(text: str) -> Path:
    """Explorer's Copy as path puts quotes round it."""
    bare = text.strip()
    if bare[:1] in ('"', "'") and bare.endswith(bare[0]) and not os.path.lexists(text):
        text = bare[1:-1]
    return reachable(Path(os.path.expanduser(text)))  # noqa: PTH111 (never raises)


def reachable(path: Path) -> Path:
    """The same path, in a form that the system accepts whatever its length."""
    whole = os.path.abspath(path) if sys.platform == "win32" else ""  # noqa: PTH100 (drops "..")
    return Path(without_length_limit(whole)) if len(whole) > _LONG else path


def without_length_limit(whole: str) -> str:
    """Windows' extended spelling of an absolute path, on a drive or a network share."""
    whole = ntpath.normpath(whole)
    if whole.startswith(("\\\\?\\", "\\\\.\\")):
        return whole
    return rf"\\?\UNC{whole[1:]}" if whole.startswith("\\\\") else rf"\\?\{whole}"


def expanded(path: Path) -> list[Path]:
    """The matches of a pattern such as *.csv, which Windows' shells leave to the program.

    Brackets are first taken as part of a name, as in Run [2], and only then as a choice of letters.
    """
    folder = next(filter(os.path.isdir, path.parents), None)
    if folder is None or os.path.lexists(path):
        return [path]
    pattern = str(path.relative_to(folder))
    for spelling in (pattern.replace("[", "[[]"), pattern):
        if names := sorted(glob.glob(spelling, root_dir=folder)):  # noqa: PTH207 (skips hidden)
            return [reachable(folder / name) for name in names]
    return [path]
