"""The places of peaks as text: what the mouse has set, and the way to set them by keyboard."""

from curvefit_app.fitting.spec import has_peaks
from curvefit_app.gui.widgets.binding import TextBox, number_text
from curvefit_app.gui.widgets.settings_form import SettingsForm
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.peak_edits import with_places
from curvefit_app.tables.values.typed import numbers

_TIP = (
    "Each peak stays near its place. Click the plot to add a peak, drag its top or its width, "
    "and press Delete to remove it; or type places here, with semicolons between them."
)


def add_peak_places(form: SettingsForm) -> None:
    def write(analysis: Analysis, text: str) -> Analysis:
        return with_places(analysis, numbers(text, analysis.source.decimal))

    def show(analysis: Analysis) -> None:
        placed = analysis.settings.fit.model.placed
        box.show_text("; ".join(number_text(peak.centre) for peak in placed))

    box = TextBox(form.controller, "peak_at", "Peaks at", _TIP, write)
    box.line.setPlaceholderText("click the plot, or type")
    form.bind.follow(show)
    form.add("Peaks at", box, lambda analysis: has_peaks(analysis.settings.fit))
