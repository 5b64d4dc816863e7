"""JSON a piece at a time, so that a long list needs little memory and no long call."""

import re
import secrets
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from curvefit_app.arrays import blocks
from curvefit_app.presentation.sheet import Cells

_AT_ONCE = 5_000


class Records:
    """A list of objects, given as a column for each key. NaN and infinity become null."""

    def __init__(self, **columns: Cells | list[Any] | tuple[Any, ...]) -> None:
        self._columns = columns
        self.count = len(next(iter(columns.values())))

    def some(self, rows: slice) -> list[dict[str, Any]]:
        parts = (column[rows] for column in self._columns.values())
        lists = (part.tolist() if isinstance(part, np.ndarray) else part for part in parts)
        return [dict(zip(self._columns, row, strict=True)) for row in zip(*lists, strict=True)]


def pieces(value: object) -> Iterator[bytes]:
    """Indented, but for long `Records`. Each piece is whole UTF-8."""
    long: list[Records] = []
    token = secrets.token_hex()  # no user's text can be mistaken for it

    def stand_in(records: Records) -> object:
        if records.count <= _AT_ONCE:
            return records.some(slice(None))
        long.append(records)
        return token

    text = msgspec.json.format(msgspec.json.encode(value, enc_hook=stand_in), indent=2)
    first, *rest = re.split(f'"{token}"'.encode(), text)
    yield first
    for records, after in zip(long, rest, strict=True):
        for rows in blocks(records.count, _AT_ONCE):
            yield (b",\n" if rows.start else b"[") + msgspec.json.encode(records.some(rows))[1:-1]
        yield b"]" + after
