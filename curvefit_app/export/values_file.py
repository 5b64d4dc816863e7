"""Fitted values and the sampled curve as JSON: one list a column, written a block at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from msgspec.json import encode

from curvefit_app.analysis.description import conventions, describe
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.arrays import blocks
from curvefit_app.export.json_file import skipped_rows
from curvefit_app.export.json_text import pieces
from curvefit_app.presentation import contents, fit_sheets
from curvefit_app.presentation.sheet import Cells, Sheet
from curvefit_app.progress import checkpoint

_BLOCK_ROWS = 100_000


def write_values(outcome: Outcome, file: BinaryIO) -> None:
    file.writelines(_pieces(outcome))


def _pieces(outcome: Outcome) -> Iterator[bytes]:
    fits = contents.fitted(outcome)
    x = ["x"] if len(outcome.x) == 1 else [f"x{i + 1}" for i in range(len(outcome.x))]
    ends = [f"{kind}_{end}" for kind in ("confidence", "prediction") for end in ("low", "high")]
    yield b'{"failures": %s, "fits": [' % encode(contents.failures(outcome))
    for i, (result, fit) in enumerate(fits):
        alone = replace(outcome, results=(result,))
        facts = {
            "x": [axis.name for axis in outcome.x],
            "y": result.response.y_name,
            "group": result.response.group,
            "description": describe(fit),
            "level": fit.spec.level,
            "conventions": conventions(outcome, result, fit),
        }
        yield b"," * bool(i) + b"\n" + encode(facts).removesuffix(b"}")
        yield b',\n "skipped_rows": '
        yield from pieces(skipped_rows(result))
        keys = "row", *x, "y", "fitted", "residual", "weight"
        yield from _columns("points", keys, fit_sheets.fitted_values(alone))
        yield from _columns("curve", (*x, "y", *ends), fit_sheets.sampled_curve(alone))
        yield b"}"
    yield b"\n]}\n"


def _columns(name: str, keys: Sequence[str], sheet: Sheet) -> Iterator[bytes]:
    """The sheet's first columns, under `keys`."""
    yield b",\n %s: {" % encode(name)
    for i, key in enumerate(keys):
        yield b"," * bool(i) + b"\n  %s: [" % encode(key)
        yield from _numbers(sheet.columns[i])
        yield b"]"
    yield b"}"


def _numbers(cells: Cells) -> Iterator[bytes]:
    for rows in blocks(len(cells), _BLOCK_ROWS):
        checkpoint()
        yield b"," * bool(rows.start) + encode(np.asarray(cells[rows]).tolist())[1:-1]
