"""Windows' file locks, on any system."""

import errno
import math
import os
from pathlib import Path

from curvefit_app.project.storage import atomic


def lock(monkeypatch, name, tries=math.inf):
    """Refuse to replace a file of this name, so many times. The pauses take no time."""
    real, refused = os.replace, []

    def replace(source, target):
        if Path(target).name == name and len(refused) < tries:
            refused.append(target)
            raise PermissionError(errno.EACCES, "Access is denied")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr(atomic, "_PAUSES", (0,) * len(atomic._PAUSES))
    return refused


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
