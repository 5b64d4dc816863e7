"""Saving a project without overwriting what another window has saved meanwhile."""

import hashlib
import zipfile
from pathlib import Path

from curvefit_app.errors import CurvefitError
from curvefit_app.project.project import Project
from curvefit_app.project.storage.atomic import all_or_none
from curvefit_app.project.storage.project_file import save_project


class ChangedOnDisk(CurvefitError):
    """The file is no longer the one that was opened."""


def revision_of(path: Path) -> str:
    """A fingerprint of a project's contents, or "" if there is no archive to read.

    It comes from the archive's own checksums, so it is quick at any size. A file's time would not
    do: backup programs change it, and some drives keep it only to two seconds.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            members = [(entry.filename, entry.file_size, entry.CRC) for entry in archive.infolist()]
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return ""
    return hashlib.sha256(ascii(members).encode()).hexdigest()


def save_revision(project: Project, path: Path, replaces: str | None) -> str:
    """Save over the revision `replaces`, or over anything if that is None. Gives the new one."""
    with all_or_none():
        save_project(project, path)
        # Checked last, since a large project takes seconds to write.
        if replaces is not None and path.is_file() and (revision_of(path) or None) != replaces:
            raise ChangedOnDisk(f"{path.name} has been changed elsewhere since you opened it.")
    return revision_of(path)
