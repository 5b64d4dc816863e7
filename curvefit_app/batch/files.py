"""Which files a batch reads, and what it calls them and their exports."""

import os
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from curvefit_app.batch.output_folder import RECORD
from curvefit_app.errors import CurvefitError
from curvefit_app.export.formats import FORMATS
from curvefit_app.paths import reachable
from curvefit_app.project.loading import method
from curvefit_app.project.storage import project_file
from curvefit_app.tables.groups import as_people_sort

SUMMARY = "summary"

_ENDINGS = tuple(format.ending for format in FORMATS.values())
_OUTPUT_NAMES = (f"{SUMMARY}.csv", f"{SUMMARY}.xlsx", RECORD, *_ENDINGS)
_OUR_HEADER = re.compile(rb'\xef\xbb\xbf("?File\W+Output\W|[^\r]*\WConventions\W+Notices"?\r)')
_NEVER_DATA = re.compile(
    r"\.(pdf|png|svg|jpe?g|gif|bmp|tiff?|json|html?|md|rtf|docx?|odt|pptx?|zip|7z|gz|exe|lnk"
    rf"|ini|db|tmp|bak|py|bat|sh|{project_file.SUFFIX[1:]})$|^[.]|~$",
    re.IGNORECASE,
)
_EXCEL_LOCK = "~$"  # starts the name of a file that Excel keeps beside an open workbook
_STEM_BYTES = 200  # of the 255 in a file's name, leaving room for a number and an ending


def files_in(paths: Sequence[Path]) -> list[Path]:
    """Each file once, and each folder's own data files in the order of their names."""
    found: dict[str, Path] = {}
    for path in paths:
        for file in _data_files(path) if os.path.isdir(path) else [path]:  # noqa: PTH112
            if file.suffix.lower() != method.SUFFIX and not file.name.startswith(_EXCEL_LOCK):
                found.setdefault(os.path.realpath(file), file)
    # A pattern such as *.csv may match an earlier batch's outputs. Skip them, unless that is all.
    return [file for file in found.values() if not is_output(file)] or list(found.values())


def files_to_stack(paths: Sequence[Path]) -> list[Path]:
    if not (files := files_in(paths)):
        raise CurvefitError("There are no data files there.")
    return files


def _data_files(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            # A broken link is kept, so that the summary reports it.
            names = [e.name for e in entries if e.is_file() or not os.path.exists(e)]  # noqa: PTH110
    except OSError as error:
        raise CurvefitError(f"Cannot open the folder {folder}: {error.strerror}.") from error
    files = (
        reachable(folder / name)
        for name in sorted(names, key=as_people_sort)
        if not _NEVER_DATA.search(name)
    )
    return [file for file in files if not is_output(file)]


def is_output(path: Path) -> bool:
    """Whether Curvefit wrote it. The name cannot tell: standard-curve.csv may well be data."""
    if not path.name.endswith(_OUTPUT_NAMES):
        return False
    with suppress(OSError, KeyError, zipfile.BadZipFile):
        if not path.is_file():
            return False
        if path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as book, book.open("docProps/core.xml") as facts:
                return b">Curvefit " in facts.read(2**16)
        with path.open("rb") as file:
            return path.suffix != ".csv" or bool(_OUR_HEADER.match(file.read(2**16)))
    return False


def labels_of(files: Sequence[Path]) -> list[str]:
    """Each file's path from the deepest folder that holds them all."""
    folders = {parent: parent.resolve().parts for parent in {file.parent for file in files}}
    shared = len(os.path.commonprefix(list(folders.values())))  # noqa: RUF071 (these are parts)
    return [Path(*folders[file.parent][shared:], file.name).as_posix() for file in files]


def _folded(name: str) -> str:
    """The name as Windows and macOS compare it, ignoring letter case and Unicode form."""
    return unicodedata.normalize("NFC", name).casefold()


def stems_of(labels: Sequence[str], protected: Iterable[str]) -> list[str]:
    """A different start for each file's export names, so that none overwrites a protected name."""
    taken = {SUMMARY}
    for name in map(_folded, protected):
        taken.update(name.removesuffix(ending) for ending in _ENDINGS if name.endswith(ending))
    own = [Path(label).stem for label in labels]
    uses, stems = Counter(map(_folded, own)), []
    for label, stem in zip(labels, own, strict=True):
        if uses[_folded(stem)] > 1:
            stem = "-".join(re.findall(r"[^/:]+", label.removesuffix(Path(label).suffix)))
        first = stem = stem.encode(errors="replace")[-_STEM_BYTES:].decode(errors="ignore")
        number = 1
        while _folded(stem) in taken:
            stem = f"{first} ({(number := number + 1)})"
        taken.add(_folded(stem))
        stems.append(stem)
    return stems


def inputs_in(folder: Path, files: Sequence[Path]) -> set[str]:
    """The names in the folder that lead to one of the files, by whatever link or spelling."""
    inputs = set(map(_identity, files)) - {None}
    return {path.name for path in folder.iterdir() if _identity(path) in inputs}


def _identity(path: Path) -> tuple[int, int] | str | None:
    try:
        status = path.stat()
    except OSError:
        return None
    # Some network drives number every file 0.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
