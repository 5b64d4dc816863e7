"""The project file: a zip archive of one JSON manifest and each column's raw numbers."""

import zipfile
import zlib
from pathlib import Path

import msgspec
import numpy as np

from curvefit_app import limits
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.spec import Record
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Computed, Dataset, Source
from curvefit_app.project.exclusions import Exclusions
from curvefit_app.project.project import Project
from curvefit_app.project.records import Amendment, Link, Pin, Unknown
from curvefit_app.project.settings import Settings
from curvefit_app.project.storage import table_members, version_1
from curvefit_app.project.storage.archive import entry_of, read_array, write_array, write_member
from curvefit_app.project.storage.atomic import replacing
from curvefit_app.project.storage.json_format import decode, encode, faults_of, require
from curvefit_app.project.storage.table_members import ColumnEntry, Count
from curvefit_app.project.storage.validation import check_analysis, check_dataset, check_size
from curvefit_app.project.view import View
from curvefit_app.tables.plates.plate_map import PlateMap
from curvefit_app.tables.table import ColumnId

SUFFIX = ".curvefit"
VERSION = 2

_MANIFEST = "project.json"
_MANIFEST_BYTES = 10**8
_DEFLATE_ROWS = 50_000  # measured numbers shrink little, and deflating many of them is slow


class _DatasetEntry(Record, frozen=True):
    row_count: Count
    columns: tuple[ColumnEntry, ...]
    sources: tuple[Source, ...] = ()
    computed: tuple[Computed, ...] = ()
    edited: bool = False
    plate_map: PlateMap | None = None


class _AnalysisEntry(Record, frozen=True):
    settings: Settings
    view: View
    excluded_count: Count
    excluded_cells: tuple[tuple[ColumnId, Count], ...] = ()
    reasons: tuple[tuple[ColumnId, str, Count], ...] = ()  # for exclusions
    unknowns: tuple[Unknown, ...] = ()
    amendments: tuple[Amendment, ...] = ()
    pins: tuple[Pin, ...] = ()
    dataset: Count = 0
    name: str = ""
    link: Link | None = None


class _Manifest(_DatasetEntry, frozen=True, kw_only=True):
    """The first dataset's fields stand at the top, where users' scripts read them."""

    version: int
    analyses: tuple[_AnalysisEntry, ...]
    more_datasets: tuple[_DatasetEntry, ...] = ()
    current: Count = 0

    @property
    def datasets(self) -> tuple[_DatasetEntry, ...]:
        return self, *self.more_datasets


def _folder(kind: str, place: int) -> str:
    """The members of the first dataset and the first analysis are in no folder."""
    return f"{kind}/{place}/" if place else ""


def is_project(path: Path) -> bool:
    """By its name, so that a damaged project is called one, or else by how it begins."""
    if path.suffix.lower() == SUFFIX:
        return True
    try:
        if not path.is_file():  # reading a pipe would use it up
            return False
        with path.open("rb") as file:
            head = file.read(30 + len(_MANIFEST))
    except OSError:
        return False
    return head.startswith(b"PK\x03\x04") and head.endswith(_MANIFEST.encode())


def save_project(project: Project, path: Path) -> None:
    """Write the project. One that could not be opened again is refused instead."""
    tables, datasets = [], []
    for dataset in project.datasets:
        table, columns = table_members.to_save(dataset.table)
        about = dataset.sources, dataset.computed, dataset.edited, dataset.plate_map
        datasets.append(_DatasetEntry(table.row_count, columns, *about))
        tables.append(table)
    analyses = tuple(_entry_of(analysis, project) for analysis in project.analyses)
    manifest = _Manifest(
        **msgspec.structs.asdict(datasets[0]),
        version=VERSION,
        analyses=analyses,
        more_datasets=tuple(datasets[1:]),
        current=project.current,
    )
    with faults_of(path, "save"):
        text = encode(manifest, "project", VERSION)
        _read_manifest(text)
        _check(project)
    is_small = max(table.row_count for table in tables) <= _DEFLATE_ROWS
    method = zipfile.ZIP_DEFLATED if is_small else zipfile.ZIP_STORED
    with replacing(path) as file, zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        write_member(archive, _MANIFEST, [text])
        for i, table in enumerate(tables):
            table_members.write_table(archive, _folder("datasets", i), table)
        for i, analysis in enumerate(project.analyses):
            excluded = analysis.excluded
            arrays = excluded.rows, *excluded.cells.values(), *excluded.reasons.values()
            for k, rows in enumerate(arrays):
                write_array(archive, _excluded_name(_folder("analyses", i), k), rows, "<i4")
        with faults_of(path, "save"):
            _check_unpacked_size(archive)


def _entry_of(analysis: Analysis, project: Project) -> _AnalysisEntry:
    return _AnalysisEntry(
        settings=analysis.settings,
        view=analysis.view,
        excluded_count=len(analysis.excluded.rows),
        excluded_cells=tuple((id, len(rows)) for id, rows in analysis.excluded.cells.items()),
        reasons=tuple((*key, len(rows)) for key, rows in analysis.excluded.reasons.items()),
        unknowns=analysis.unknowns,
        amendments=analysis.amendments,
        pins=analysis.pins,
        dataset=project.datasets.index(analysis.dataset),
        name=analysis.name,
        link=analysis.link,
    )


def _excluded_name(folder: str, number: int) -> str:
    """Whole rows come first, then the cells of each column, then the rows of each reason."""
    return f"{folder}excluded-{number}.i32" if number else f"{folder}excluded.i32"


def _check_unpacked_size(archive: zipfile.ZipFile) -> None:
    check_size(0, 0, sum(member.file_size for member in archive.infolist()))


def _check(project: Project) -> None:
    for dataset in project.datasets:
        check_dataset(dataset)
    for analysis in project.analyses:
        check_analysis(analysis)


def load_project(path: Path) -> Project:
    """Read and check a project. Nothing in the file is ever run."""
    with faults_of(path, "open"), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise CurvefitError("it is damaged, cut short or not a Curvefit project") from error


def _read_manifest(text: bytes) -> tuple[_Manifest, version_1.OldLists | None]:
    require(len(text) <= _MANIFEST_BYTES, f"its settings take over {_MANIFEST_BYTES // 10**6} MB")
    fields, version = decode(text, "project", VERSION)
    fields, old = version_1.project_fields(fields) if version == 1 else (fields, None)
    manifest = msgspec.convert(fields, _Manifest)
    for dataset in manifest.datasets:
        table_members.check_entries(dataset.columns, dataset.row_count)
    require(manifest.current < len(manifest.analyses), "the analysis on show is missing")
    most = limits.ANALYSES
    require(len(manifest.analyses) <= most, f"it has more than {most} analyses")
    for place, analysis in enumerate(manifest.analyses):
        require(not analysis.link or analysis.link.parent < place, "an analysis follows no other")
        require(analysis.dataset < len(manifest.datasets), "an analysis has no data")
        counts = [n for _, n in analysis.excluded_cells] + [n for _, _, n in analysis.reasons]
        most = max([analysis.excluded_count, *counts])
        row_count = manifest.datasets[analysis.dataset].row_count
        require(most <= row_count, "an excluded row is not in the table")
    return manifest, old


def _read(archive: zipfile.ZipFile) -> Project:
    _check_unpacked_size(archive)
    if _MANIFEST not in archive.namelist():
        raise CurvefitError("it is not a Curvefit project")
    with archive.open(entry_of(archive, _MANIFEST)) as member:
        manifest, old = _read_manifest(member.read(_MANIFEST_BYTES + 1))
    datasets = [
        _read_dataset(archive, _folder("datasets", i), entry)
        for i, entry in enumerate(manifest.datasets)
    ]
    analyses = tuple(
        _read_analysis(archive, _folder("analyses", i), entry, datasets[entry.dataset])
        for i, entry in enumerate(manifest.analyses)
    )
    project = Project(analyses, manifest.current)
    _check(project)
    if old:
        project = project.with_analysis(version_1.with_old_lists(project.analysis, old))
        check_analysis(project.analysis)
    return project


def _read_dataset(archive: zipfile.ZipFile, folder: str, entry: _DatasetEntry) -> Dataset:
    table = table_members.read_table(archive, folder, entry.columns, entry.row_count)
    return Dataset(table, entry.sources, entry.computed, entry.edited, entry.plate_map)


def _read_analysis(
    archive: zipfile.ZipFile, folder: str, entry: _AnalysisEntry, dataset: Dataset
) -> Analysis:
    cells = dict(entry.excluded_cells)
    reasons = {(column, reason): count for column, reason, count in entry.reasons}
    rows, *more = (
        read_array(archive, _excluded_name(folder, k), "<i4", count).astype(np.intp)
        for k, count in enumerate((entry.excluded_count, *cells.values(), *reasons.values()))
    )
    alone = dict(zip(cells, more[: len(cells)], strict=True))
    explained = dict(zip(reasons, more[len(cells) :], strict=True))
    return Analysis(
        dataset,
        entry.settings,
        Exclusions(rows, alone, explained),
        unknowns=entry.unknowns,
        amendments=entry.amendments,
        pins=entry.pins,
        view=entry.view,
        name=entry.name,
        link=entry.link,
    )
