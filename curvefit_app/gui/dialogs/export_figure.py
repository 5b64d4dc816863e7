"""The figure's part of the Export dialog: a live preview, and the controls that change it."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

from PySide6.QtCore import QRectF, QSignalBlocker, QSize
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSizePolicy, QWidget

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.errors import CurvefitError
from curvefit_app.export.formats import FORMATS
from curvefit_app.gui.widgets.basics import button, column, named, picker, plain, row
from curvefit_app.gui.workers import Runner, Workers
from curvefit_app.project.export_choices import FIGURE_PRESETS, ExportChoices
from curvefit_app.setting import declared

_SETTINGS = {setting.key: setting for setting in declared(ExportChoices)}
_UNITS = {"width_mm": " mm", "height_mm": " mm", "dpi": " dpi", "text_pt": " pt"}
_PRESETS = {"slide": "Slide", "page": "Page", "column": "Journal column", None: "Your own size"}
_PAPER = QSize(660, 460)  # holds the figure for a page at true size
_PAUSE = 0.08  # seconds, so that typing a size draws once


def figure_image(outcome: Outcome, choices: ExportChoices) -> QImage:
    """The PNG that Export writes."""
    FORMATS["figure-png"].writer(outcome, choices, picture := BytesIO())
    return QImage.fromData(picture.getvalue())


class FigurePreview(QWidget):
    """A picture in the middle of a grey ground, with one pixel of it to each of the screen's."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.is_outdated = True
        self.setMinimumSize(_PAPER)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def paintEvent(self, _: QPaintEvent) -> None:
        size = self.image.size().toSizeF() / self.devicePixelRatioF()
        left, top = (self.width() - size.width()) // 2, (self.height() - size.height()) // 2
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().mid())
            painter.setOpacity(0.5 if self.is_outdated else 1)
            painter.drawImage(QRectF(left, top, size.width(), size.height()), self.image)


class FigurePane(QWidget):
    def __init__(
        self, outcome: Outcome, choices: ExportChoices, workers: Workers, keep: Callable[[], None]
    ) -> None:
        """`keep` remembers the choices, when the figure is copied."""
        super().__init__()
        self.choices, self._outcome, self._keep = choices, outcome, keep
        self._drawer, self._copier = Runner(workers, "preview"), Runner(workers, "preview")
        self._preview = named(FigurePreview(), "export_preview", "Preview of the figure")
        self._scale = named(plain(muted=True, wrap=True), "export_scale", "The preview's scale")
        tip = "Sets the size, the text and the switches."
        self._preset = picker("figure_preset", "Figure for", tip, _PRESETS.items())
        self._preset.setMinimumContentsLength(12)
        self._preset.currentIndexChanged.connect(self._use_preset)
        fonts = [("", "Standard font"), *([(choices.font,) * 2] if choices.font else [])]
        self._font = picker("figure_font", "Font", _SETTINGS["font"].tip, fonts)
        self._font.setMinimumContentsLength(16)
        self._font.currentIndexChanged.connect(lambda: self._change("font", self._font.value))
        self._spins = {key: self._spin(key) for key in _UNITS}
        self._switches = {key: self._switch(key) for key in ("caption", "residuals", "rings")}
        width, height, dpi, text = self._spins.values()
        copy = button("export_copy", "Copy", "Put this figure on the clipboard.", self._copy)
        self.setLayout(
            column(
                row(plain("For"), self._preset, width, plain("×"), height, plain("at"), dpi, None),
                row(plain("Text"), self._font, text, *self._switches.values(), None),
                self._preview,
                row(self._scale, copy),
            )
        )
        self._scale.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._show(choices)

    def _spin(self, key: str) -> QDoubleSpinBox:
        setting = _SETTINGS[key]
        spin = QDoubleSpinBox(suffix=_UNITS[key], decimals=1 if key == "text_pt" else 0)
        spin.setRange(setting.low, setting.high)
        spin.valueChanged.connect(lambda value: self._change(key, value, spin))
        return named(spin, key, setting.label, setting.tip)

    def _switch(self, key: str) -> QCheckBox:
        setting = _SETTINGS[key]
        box = named(QCheckBox(setting.label), f"figure_{key}", setting.label, setting.tip)
        box.toggled.connect(lambda on: self._change(key, on))
        return box

    def _use_preset(self) -> None:
        if self._preset.value:
            self._show(self.choices.with_preset(str(self._preset.value)))

    def _change(self, key: str, value: Any, typed_in: QWidget | None = None) -> None:
        choices = _SETTINGS[key].set_in(self.choices, value)
        if key == "residuals":  # back where it would be anyway, it follows the screen again
            usual = _SETTINGS[key].set_in(choices, None)
            if usual.shows_residuals(self._outcome.analysis.view) == value:
                choices = usual
        self._show(choices, typed_in)

    def _show(self, choices: ExportChoices, typed_in: QWidget | None = None) -> None:
        self.choices = choices
        presets = (name for name in FIGURE_PRESETS if choices.has_size_of(name))
        self._preset.show_value(next(presets, None))
        self._font.show_value(choices.font)
        for key, spin in self._spins.items():
            if spin is not typed_in:
                with QSignalBlocker(spin):
                    spin.setValue(choices.text_size if key == "text_pt" else getattr(choices, key))
        has_strip = choices.shows_residuals(self._outcome.analysis.view)
        for key, box in self._switches.items():
            with QSignalBlocker(box):
                box.setChecked(has_strip if key == "residuals" else getattr(choices, key))
        self._draw()

    def _draw(self) -> None:
        """The exported PNG but for its resolution, on which the layout does not depend."""
        outcome, choices, screen = self._outcome, self.choices, self.screen()
        true = screen.physicalDotsPerInch()
        if not 60 < true < 300:  # projectors and remote desktops misreport their size
            true = screen.logicalDotsPerInch()
        across, down = _PAPER.width() - 12, _PAPER.height() - 12
        shown = min(true, 25.4 * across / choices.width_mm, 25.4 * down / choices.height_mm)
        dpi = shown * self.devicePixelRatioF()
        words = "True size" if shown == true else f"{shown / true:.0%} of true size"

        def draw() -> tuple[QImage, list[str]]:
            from curvefit_app.export.figure.fonts import text_fonts  # it loads matplotlib
            from curvefit_app.export.figure.writer import write_figure

            write_figure(outcome, choices, picture := BytesIO(), "png", dpi)
            return QImage.fromData(picture.getvalue()), text_fonts()

        def done(made: tuple[QImage, list[str]]) -> None:
            self._put(made[0], words)
            self._font.offer([self._font.items[0], *((name, name) for name in made[1])])
            self._font.show_value(self.choices.font)

        self._preview.is_outdated = True
        self._preview.update()
        self._drawer.submit(draw, done, lambda error: self._put(QImage(), str(error)), delay=_PAUSE)

    def _put(self, image: QImage, words: str) -> None:
        self._preview.image, self._preview.is_outdated = image, False
        self._preview.update()
        self._scale.setText(words)

    def _copy(self) -> None:
        outcome, choices = self._outcome, self.choices

        def put(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._scale.setText("Copied.")
            self._keep()

        def refused(error: CurvefitError) -> None:
            self._scale.setText(str(error))

        self._copier.submit(lambda: figure_image(outcome, choices), put, refused)

    def stop(self) -> None:
        """Before the dialog goes, so that no picture arrives for it."""
        self._drawer.cancel()
        self._copier.cancel()
