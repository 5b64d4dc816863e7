"""Numbers and row lists as people type them."""

import re
from collections.abc import Iterable

import numpy as np

from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.tables.values.cells import parse_number


def decimal_of(texts: Iterable[str], usual: str = ".") -> str:
    """The decimal mark that some typed or pasted cells use, by the same rule as in a file."""
    doubtful, point = None, False
    for text in texts:
        if ("," in text or "." in text) and (value := parse_number(text, ".")) is not None:
            if value != parse_number(text, ","):
                doubtful = text if "," in text else doubtful
            elif text.rfind(",") > text.rfind(".") and text.count(",") == 1:
                return ","
            else:
                point = True
    if doubtful is None or point:
        return "."
    if usual == ",":
        return usual
    raise CurvefitError(
        f"{doubtful.strip()} could be {doubtful.strip().replace(',', '.')} or "
        f"{doubtful.strip().replace(',', '')}: write it as one of those."
    )


def number(text: str, usual: str = ".") -> float:
    value = parse_number(text, decimal_of([text], usual))
    if value is None:
        raise CurvefitError(f"“{text.strip()}” is not a number.")
    return value


def optional_number(text: str, usual: str = ".") -> float | None:
    return number(text, usual) if text.strip() else None


def numbers(text: str, usual: str = ".") -> tuple[float, ...]:
    """Numbers between spaces, semicolons, or commas that are not decimal marks."""
    words = [part for word in re.split(r"[;\s]+|,\s+", text) for part in _parts(word) if part]
    usual = decimal_of(words, usual)  # 2,5 tells what 1,234 means
    return tuple(number(word, usual) for word in words)


def _parts(word: str) -> list[str]:
    """1,5 is one number and 1,2,3 is three."""
    word = word.strip(",")
    several = word.count(",") > 1 and "." not in word
    # Either thousands and a list, or decimal commas and a list, would explain these.
    if several and (parse_number(word) is not None or re.search(r"\b0,\d+,0,|,0\d", word)):
        raise CurvefitError(f"The commas in {word} are unclear: put semicolons between numbers.")
    return word.split(",") if parse_number(word) is None else [word]


def row_list(text: str, count: int) -> Indices:
    """The rows, from 0, in a list such as 3,14-16."""
    chosen = np.zeros(count, bool)
    for part in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*[-–]\s*", "-", text))):
        if not (match := re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", part)):
            raise CurvefitError(f"“{part}” is not a row or a range of rows such as 14-16.")
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        if first < 1 or last > count:
            raise CurvefitError(f"There is no row {last if first else 0}: rows are 1 to {count}.")
        chosen[first - 1 : last] = True
    return np.flatnonzero(chosen)
