"""A4 pages that fill from the top with headings, paragraphs and tables."""

from collections.abc import Sequence

from curvefit_app.export.figure.canvas import LEADING, Box, Canvas
from curvefit_app.export.figure.fonts import GREY, INK, RULE, fitted_lines, width
from curvefit_app.presentation.contents import one_line, to_read
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.progress import checkpoint

SIZE = 7.5

_PAPER = Box(0, 0, 595.28, 841.89)
_BODY = _PAPER.inside(48, 40, 48, 50)
_GAP = 1.5  # between columns, in heights of the text
_FLAG = "#FDE9DC"


class Pages:
    def __init__(self) -> None:
        self.canvases: list[Canvas] = []
        self.top = _PAPER.bottom

    @property
    def canvas(self) -> Canvas:
        return self.canvases[-1]

    @property
    def used(self) -> float:
        """How much of the last page is filled."""
        return self.top - _BODY.top

    def take(self, height: float, with_next: float = 0) -> Box:
        """The next strip, on a new page unless `with_next` would fit below it too."""
        if self.top + height + with_next > _BODY.bottom:
            checkpoint()
            self.canvases.append(Canvas(_PAPER.width, _PAPER.height))
            self.top = _BODY.top
        self.top += height
        return Box(_BODY.left, self.top - height, _BODY.width, height)

    def paragraph(
        self,
        text: str,
        size: float = SIZE,
        bold: bool = False,
        colour: str = INK,
        name: str = "",
        most: int = 60,
    ) -> None:
        """With a `name`, the text is indented and the name stands beside it."""
        indent = 9 * size * bool(name)
        lines = fitted_lines(one_line(text), size, _BODY.width - indent, most, bold)
        for i, line in enumerate(lines):
            box = self.take(LEADING * size)
            self.canvas.lines(box.left + indent, box.top, [line], size, bold, color=colour)
            if name and not i:
                label = fitted_lines(one_line(name), size, indent - size / 2, 1)
                self.canvas.lines(box.left, box.top, label, size, color=GREY)

    def heading(self, text: str) -> None:
        box = self.take(2.6 * SIZE, with_next=3 * LEADING * SIZE)
        self.canvas.text(box.left, box.bottom - 0.65 * SIZE, text, 1.15 * SIZE, bold=True)
        self.canvas.line([box.left, box.right], [box.bottom - 0.2 * SIZE] * 2, color=RULE)

    def pairs(self, pairs: Sequence[tuple[str, str]], across: int = 3) -> None:
        """Names and values, down each of several columns."""
        down, each = -(-len(pairs) // across), (_BODY.width + 3 * SIZE) / across
        box = self.take(down * LEADING * SIZE)
        for i, (name, value) in enumerate(pairs):
            left, top = box.left + i // down * each, box.top + i % down * LEADING * SIZE
            self.canvas.lines(left, top, [name], SIZE, color=GREY)
            self.canvas.lines(left + each - 3 * SIZE, top, [value or "–"], SIZE, ha="right")

    def table(self, sheet: Sheet, most: int) -> None:
        """Up to `most` rows, with the header on every page that they reach."""
        (header, *rows), numeric, notes = to_read(sheet, most)
        if rows:
            size, widths = _columns([header, *rows], numeric)
            page = None
            for i, row in enumerate(rows):
                cells = _wrapped(row, size, widths)
                height = max(map(len, cells)) * LEADING * size
                if self.take(0, height + 2 * LEADING * size * (not i)) and page is not self.canvas:
                    self._row(_wrapped(header, size, widths), size, widths, numeric, GREY)
                    page = self.canvas
                flagged = sheet.flagged is not None and bool(sheet.flagged[i])
                self._row(cells, size, widths, numeric, INK, flagged)
        for note in notes:
            self.paragraph(note)

    def _row(
        self, cells: list[list[str]], size: float, widths: list[float], numeric: list[bool],
        colour: str, flagged: bool = False,
    ) -> None:  # fmt: skip
        box = self.take(max(map(len, cells)) * LEADING * size)
        if flagged:
            self.canvas.fill(box.inside(left=-2, right=-2), _FLAG)
        left = box.left
        for lines, room, right in zip(cells, widths, numeric, strict=True):
            side = "right" if right else "left"
            self.canvas.lines(left + room * right, box.top, lines, size, color=colour, ha=side)
            left += room + _GAP * size

    def finish(self, footer: str) -> None:
        for number, canvas in enumerate(self.canvases, 1):
            y, page = _BODY.bottom + 3 * SIZE, f"Page {number} of {len(self.canvases)}"
            text = fitted_lines(one_line(footer), SIZE, 0.8 * _BODY.width, 1)[0]
            canvas.text(_BODY.left, y, text, SIZE, color=GREY)
            canvas.text(_BODY.right, y, page, SIZE, color=GREY, ha="right")


def _wrapped(row: list[str], size: float, widths: list[float]) -> list[list[str]]:
    return [fitted_lines(text, size, room, 6) for text, room in zip(row, widths, strict=True)]


def _columns(rows: list[list[str]], numeric: list[bool]) -> tuple[float, list[float]]:
    """The text's size and each column's width. Words wrap, and numbers never do."""
    wanted = [max(width(text, 1) for text in column) for column in zip(*rows, strict=True)]
    numbers = [max(width(text, 1) for text in column) for column in zip(*rows[1:], strict=True)]
    least = [
        max(min(w, 11), n * is_number)
        for w, n, is_number in zip(wanted, numbers, numeric, strict=True)
    ]
    gaps = _GAP * (len(wanted) - 1)
    size = min(SIZE, _BODY.width / (sum(least) + gaps))
    spare, asked = _BODY.width / size - gaps - sum(least), sum(wanted) - sum(least)
    share = min(1, spare / asked) if asked else 0
    return size, [
        size * (low + share * (high - low)) for low, high in zip(least, wanted, strict=True)
    ]
