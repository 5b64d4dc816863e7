"""How things go wrong: one exception for failures, coded notices for cautions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:  # the command imports this before it has set how many threads numpy may start
    from curvefit_app.arrays import Indices


T = TypeVar("T")


class CurvefitError(Exception):
    """A failure whose text is a plain sentence for the user.

    `position` is the offset of the fault in typed text, and `rows` are the rows at fault,
    counted from 0, where there are any.
    """

    def __init__(
        self, sentence: str, position: int | None = None, rows: "Indices | None" = None
    ) -> None:
        super().__init__(sentence)
        self.position = position
        self.rows = rows


class MapNeeded(CurvefitError):
    """A plate cannot be fitted until its map says what the wells hold."""

    calm = "This plate has no concentrations yet: it is waiting for its map."

    def __init__(self) -> None:
        super().__init__(
            "This plate has no concentrations: give its map with --layout, "
            "or name a column of them with --x."
        )


@dataclass(frozen=True)
class Notice:
    """A caution that travels with a result. Programs read the code and people the text."""

    code: str
    text: str


def listing(items: Sequence[str], most: int = 8) -> str:
    """'a, b and c', cut short after `most` items."""
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def name_rows(indices: "Indices", most: int = 8) -> str:
    """'row 3' or 'rows 3, 14-16 and 20', from sorted indices that count from 0."""
    breaks = (indices[1:] - indices[:-1] > 1).nonzero()[0][:most]
    firsts = indices[[0, *(breaks + 1)]][:most] + 1
    lasts = indices[[*breaks, -1]][:most] + 1
    runs = [f"{a}" if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True)]
    if rest := len(indices) - int((lasts - firsts + 1).sum()):
        runs.append(f"{rest:,} more")
    return f"{'rows' if len(indices) > 1 else 'row'} {listing(runs, most + 1)}"


def or_reason(work: Callable[[], T]) -> T | str:
    """A result, or the sentence that says why it cannot be given."""
    try:
        return work()
    except CurvefitError as error:
        return str(error)
