"""The project file: a zip archive of one JSON manifest and each column's raw numbers."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import blocks
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.spec import Record
from curvefit_app.progress import checkpoint
from curvefit_app.project.analysis import Analysis, RowSet
from curvefit_app.project.settings import Computed, Pin, Settings, Source, Unknown, View
from curvefit_app.project.storage.atomic import replacing
from curvefit_app.project.storage.json_format import (
    Invalid,
    decode,
    encode,
    faults_of,
    json_bytes,
    require,
)
from curvefit_app.project.storage.validation import check_project, check_size
from curvefit_app.tables.table import Column, Kind, Table

SUFFIX = ".curvefit"
VERSION = 1

_MANIFEST = "project.json"
_MANIFEST_BYTES = 10**8
_BLOCK_ROWS = 2**19
_TEXTS_A_LINE = 4096  # so that no single call holds the interpreter for long
_DEFLATE_ROWS = 50_000  # measured numbers shrink little, and deflating many of them is slow

Count = Annotated[int, msgspec.Meta(ge=0)]


class _Heading(Record, frozen=True):
    name: str
    kind: Kind
    unit: str = ""
    has_codes: bool = False
    text_count: Count = 0


class _Manifest(Record, frozen=True):
    version: int
    row_count: Count
    excluded_count: Count
    columns: tuple[_Heading, ...]
    settings: Settings
    view: View
    source: Source
    unknowns: tuple[Unknown, ...] = ()
    pins: tuple[Pin, ...] = ()
    computed: tuple[Computed, ...] = ()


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


def save_project(analysis: Analysis, path: Path) -> None:
    """Write the project. One that could not be opened again is refused instead."""
    table = Table(tuple(map(_without_spare_texts, analysis.table.columns)))
    headings = tuple(
        _Heading(c.name, c.kind, c.unit, c.codes is not None, len(c.texts)) for c in table.columns
    )
    manifest = _Manifest(
        VERSION, table.row_count, len(analysis.excluded.rows), headings, analysis.settings,
        analysis.view, analysis.source, analysis.unknowns, analysis.pins, analysis.computed,
    )  # fmt: skip
    with faults_of(path, "save"):
        text = encode(manifest, "project", VERSION)
        _read_manifest(text)
        check_project(analysis)
    method = zipfile.ZIP_DEFLATED if table.row_count <= _DEFLATE_ROWS else zipfile.ZIP_STORED
    with replacing(path) as file, zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        _write(archive, _MANIFEST, [text])
        _write(archive, "excluded.i32", _raw(analysis.excluded.rows, "<i4"))
        for i, column in enumerate(table.columns):
            checkpoint(i / len(table.columns))
            _write(archive, f"columns/{i}.f64", _raw(column.values, "<f8"))
            if column.codes is not None:
                _write(archive, f"columns/{i}.i32", _raw(column.codes, "<i4"))
            if column.texts:
                parts = blocks(len(column.texts), _TEXTS_A_LINE)
                _write(archive, f"columns/{i}.jsonl", (json_bytes(column.texts[p]) for p in parts))
        with faults_of(path, "save"):
            check_size(0, 0, _unpacked(archive))


def _without_spare_texts(column: Column) -> Column:
    """What was typed over or removed must not linger in the file."""
    if column.codes is None:
        return replace(column, texts=())
    used = np.zeros(len(column.texts) + 1, bool)
    used[column.codes] = True
    if used[:-1].all():
        return column
    places = np.r_[used[:-1].cumsum() - 1, -1].astype(np.int32)
    return replace(column, codes=places[column.codes], texts=tuple(compress(column.texts, used)))


def _raw(values: NDArray[Any], dtype: str) -> Iterator[memoryview]:
    for rows in blocks(len(values), _BLOCK_ROWS):
        yield np.ascontiguousarray(values[rows], dtype).data.cast("B")


def _write(archive: zipfile.ZipFile, name: str, parts: Iterable[bytes | memoryview]) -> None:
    # Only text can pass the 2 GB that a plain zip entry holds.
    with archive.open(name, "w", force_zip64=name.endswith(".jsonl")) as member:
        for part in parts:
            member.write(part)


def _unpacked(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())


def load_project(path: Path) -> Analysis:
    """Read and check a project. Nothing in the file is ever run."""
    with faults_of(path, "open"), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                analysis = _read(archive)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise CurvefitError("it is damaged, cut short or not a Curvefit project") from error
        check_project(analysis)
    return analysis


def _read_manifest(text: bytes) -> _Manifest:
    require(len(text) <= _MANIFEST_BYTES, f"its settings take over {_MANIFEST_BYTES // 10**6} MB")
    manifest = decode(text, _Manifest, "project", VERSION)
    row_bytes = sum(8 + 4 * heading.has_codes for heading in manifest.columns)
    check_size(manifest.row_count, len(manifest.columns), manifest.row_count * row_bytes)
    most = max((heading.text_count for heading in manifest.columns), default=0)
    require(most <= manifest.row_count, "a column has more texts than cells")
    require(manifest.excluded_count <= manifest.row_count, "an excluded row is not in the table")
    return manifest


def _read(archive: zipfile.ZipFile) -> Analysis:
    check_size(0, 0, _unpacked(archive))
    if _MANIFEST not in archive.namelist():
        raise CurvefitError("it is not a Curvefit project")
    with archive.open(_entry(archive, _MANIFEST)) as member:
        manifest = _read_manifest(member.read(_MANIFEST_BYTES + 1))
    columns, count = [], manifest.row_count
    for i, heading in enumerate(manifest.columns):
        checkpoint(i / len(manifest.columns))
        values = _array(archive, f"columns/{i}.f64", "<f8", count)
        codes = _array(archive, f"columns/{i}.i32", "<i4", count) if heading.has_codes else None
        texts = _texts(archive, f"columns/{i}.jsonl", heading.text_count)
        columns.append(Column(heading.name, values, heading.kind, heading.unit, codes, texts))
    excluded = _array(archive, "excluded.i32", "<i4", manifest.excluded_count).astype(np.intp)
    return Analysis(
        Table(tuple(columns)), manifest.settings, RowSet(excluded), manifest.unknowns,
        manifest.pins, manifest.computed, manifest.view, manifest.source,
    )  # fmt: skip


def _entry(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    try:
        entry = archive.getinfo(name)
    except KeyError:
        raise Invalid(f"{name} is missing") from None
    # The other methods unpack with no bound on the size of one step.
    plain = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    readable = plain and not entry.flag_bits & 1 and entry.header_offset >= 0
    require(readable, f"{name} cannot be unpacked")
    return entry


def _array(archive: zipfile.ZipFile, name: str, dtype: str, count: int) -> NDArray[Any]:
    entry, stored = _entry(archive, name), np.dtype(dtype)
    require(entry.file_size == count * stored.itemsize, f"{name} has the wrong length")
    values = np.empty(count, stored.newbyteorder("="))
    with archive.open(entry) as member:
        for rows in blocks(count, _BLOCK_ROWS):
            data = member.read(values[rows].nbytes)
            require(len(data) == values[rows].nbytes, f"{name} is cut short")
            values[rows] = np.frombuffer(data, stored)
    return values


def _texts(archive: zipfile.ZipFile, name: str, count: int) -> tuple[str, ...]:
    texts: list[str] = []
    if count:
        with archive.open(_entry(archive, name)) as member:
            for line in io.BufferedReader(member, 2**20):  # type: ignore[type-var]
                checkpoint()
                texts += msgspec.convert(json.loads(line), list[str])
                require(len(texts) <= count, f"{name} has the wrong length")
    require(len(texts) == count, f"{name} is cut short")
    return tuple(texts)
