"""Members of a project's zip archive, written and read a block at a time."""

import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvefit_app.arrays import blocks
from curvefit_app.project.storage.json_format import Invalid, require

_BLOCK_ROWS = 2**19


def write_array(archive: zipfile.ZipFile, name: str, values: NDArray[Any], dtype: str) -> None:
    write_member(archive, name, _raw(values, dtype))


def _raw(values: NDArray[Any], dtype: str) -> Iterator[memoryview]:
    for rows in blocks(len(values), _BLOCK_ROWS):
        yield np.ascontiguousarray(values[rows], dtype).data.cast("B")


def write_member(archive: zipfile.ZipFile, name: str, parts: Iterable[bytes | memoryview]) -> None:
    # Only text can pass the 2 GB that a plain zip entry holds.
    with archive.open(name, "w", force_zip64=name.endswith(".jsonl")) as member:
        for part in parts:
            member.write(part)


def entry_of(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    try:
        entry = archive.getinfo(name)
    except KeyError:
        raise Invalid(f"{name} is missing") from None
    # The other methods unpack with no bound on the size of one step.
    plain = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    readable = plain and not entry.flag_bits & 1 and entry.header_offset >= 0
    require(readable, f"{name} cannot be unpacked")
    return entry


def read_array(archive: zipfile.ZipFile, name: str, dtype: str, count: int) -> NDArray[Any]:
    entry, stored = entry_of(archive, name), np.dtype(dtype)
    require(entry.file_size == count * stored.itemsize, f"{name} has the wrong length")
    values = np.empty(count, stored.newbyteorder("="))
    with archive.open(entry) as member:
        for rows in blocks(count, _BLOCK_ROWS):
            data = member.read(values[rows].nbytes)
            require(len(data) == values[rows].nbytes, f"{name} is cut short")
            values[rows] = np.frombuffer(data, stored)
    return values
