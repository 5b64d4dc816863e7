"""What an export writes, and how: kept in the preferences and in methods."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import structs

from curvefit_app.project.report_fields import Fields
from curvefit_app.project.view import View
from curvefit_app.setting import Record, Setting

SMALLEST_TEXT = 7.0  # points; journals accept nothing smaller
PAPERS = {"a4": "A4", "letter": "Letter"}
FIGURE_PRESETS = {  # width and height in mm, dpi, text in points, and whether it has a caption
    "slide": (254.0, 143.0, 200, 14.0, False),
    "page": (160.0, 115.0, 300, None, True),
    "column": (85.0, 65.0, 600, SMALLEST_TEXT, False),
}
CSV_STYLES = {  # the separator and the decimal mark
    "comma": (",", "."),
    "semicolon": (";", ","),
    "semicolon-point": (";", "."),
    "tab": ("\t", "."),
    "tab-comma": ("\t", ","),
}


class ExportChoices(Record, frozen=True):
    """What one Export writes."""

    items: tuple[str, ...] = (
        "coefficients-csv",
        "by-curve-csv",
        "unknowns-csv",
        "trend-csv",
        "peaks-csv",
        "found-csv",
        "lookup-csv",
        "figure-png",
    )
    delimiter: Literal[",", ";", "\t"] = ","
    decimal: Literal[".", ","] = "."
    width_mm: Annotated[
        float, Setting("Width", "The figure's width.", low=40, high=500, option="--figure-width")
    ] = 160.0
    height_mm: Annotated[
        float, Setting("Height", "The figure's height.", low=30, high=500, option="--figure-height")
    ] = 115.0
    dpi: Annotated[int, Setting("Resolution", "The figure's resolution.", low=50, high=1200)] = 300
    font: Annotated[str, Setting("Font", "One of this computer's fonts, for the figure.")] = ""
    text_pt: Annotated[
        float | None,  # None grows with the figure
        Setting(
            "Text size",
            "Of the axes' text, in points.",
            low=SMALLEST_TEXT,
            high=48,
            option="--font-size",
        ),
    ] = None
    caption: Annotated[bool, Setting("Caption", "Say what was fitted, under the plot.")] = True
    residuals: Annotated[
        bool | None,  # None is as on the screen, where there is room
        Setting("Residuals", "A strip of residuals under the plot."),
    ] = None
    rings: Annotated[bool, Setting("Suspect rings", "Ring the points that are suspect.")] = True
    paper: Annotated[str, Setting("Paper", "The report's page size.", choices=PAPERS)] = "a4"
    fields: Fields = ()  # of the report's heading, beyond those that the file offers
    logo: bytes = b""  # a small PNG

    @property
    def text_size(self) -> float:
        """In points: by itself, 9 at the usual size and 7 in one column of a journal."""
        width, height = self.width_mm, self.height_mm
        grown: float = 9 * (min(width, 2 * height) * min(height, width) / (160 * 115)) ** 0.25
        return self.text_pt or max(SMALLEST_TEXT, round(grown, 1))

    def shows_residuals(self, view: View) -> bool:
        has_room = self.height_mm > 5.6 * self.text_size  # 16 times the text's size
        return view.residuals and has_room if self.residuals is None else self.residuals

    def with_preset(self, name: str) -> "ExportChoices":
        """A figure with no caption is for an audience, and so has no residuals or rings either."""
        width, height, dpi, text, is_full = FIGURE_PRESETS[name]
        sized = structs.replace(self, width_mm=width, height_mm=height, dpi=dpi, text_pt=text)
        strip = None if is_full else False
        return structs.replace(sized, caption=is_full, residuals=strip, rings=is_full)

    def has_size_of(self, preset: str) -> bool:
        return (self.width_mm, self.height_mm) == FIGURE_PRESETS[preset][:2]

    def with_fields(self, fields: Iterable[tuple[str, str]]) -> "ExportChoices":
        """Each takes the place of any earlier field with its name."""
        return structs.replace(self, fields=tuple(dict([*self.fields, *fields]).items()))
