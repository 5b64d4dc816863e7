"""What project and method files share: versioned JSON, and one sentence for each fault."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from curvefit_app.errors import CurvefitError

_MOST_INDENTED = 200_000  # bytes; indenting is ten times slower, and nobody reads so long a file


class Invalid(Exception):
    """Something that a saved file must not hold. The text is a clause that says what."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Invalid(fault)


def json_bytes(value: object, indent: int | None = None) -> bytes:
    """Exact for every float and string: the standard encoder keeps NaN and lone surrogates."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return text.encode(errors="backslashreplace") + b"\n"


def encode(record: msgspec.Struct, kind: str, version: int) -> bytes:
    fields = msgspec.to_builtins(record, enc_hook=lambda number: number.item())  # numpy's scalars
    whole = {"format": f"curvefit-{kind}", "version": version, **fields}
    compact = json_bytes(whole)
    return compact if len(compact) > _MOST_INDENTED else json_bytes(whole, indent=2)


def decode(data: bytes, kind: str, version: int) -> tuple[dict[str, Any], int]:
    """The fields in `data` and their format's version, which may be `version` or older."""
    fields = json.loads(data)
    if not isinstance(fields, dict) or fields.pop("format", None) != f"curvefit-{kind}":
        raise CurvefitError(f"it is not a Curvefit {kind}")
    found = fields.get("version", 0)
    require(type(found) is int and found > 0, "it has no version number")
    if found > version:
        raise CurvefitError("it was saved by a newer version of Curvefit, so update the program")
    return fields, found


@contextmanager
def faults_of(path: Path, verb: str) -> Iterator[None]:
    """Turn whatever is wrong with a saved file into a sentence that names it."""
    start = f"Cannot {verb} {path}"
    try:
        yield
    except CurvefitError as error:
        raise CurvefitError(f"{start}: {error}.") from error
    except OSError as error:
        raise CurvefitError(f"{start}: {str(error.strerror or error).lower()}.") from error
    except MemoryError as error:
        raise CurvefitError(f"{start}: there is not enough memory.") from error
    except (Invalid, ValueError, RecursionError, OverflowError) as error:
        fault = str(error)[:200]
        if isinstance(error, json.JSONDecodeError):
            fault = f"its text cannot be read at line {error.lineno}"
        elif not isinstance(error, Invalid | msgspec.ValidationError):
            fault = "its text cannot be read"
        reason = f"it is damaged ({fault})" if verb == "open" else fault
        raise CurvefitError(f"{start}: {reason}.") from error
