"""Add, move, widen and remove the peaks of a fit.

After a move or a removal the other peaks are placed where they stand. Left free, one of them would
take over the spot that the user has just cleared.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import options_of
from curvefit_app.fitting.nonlinear.peaks.fitted import FittedPeak
from curvefit_app.fitting.nonlinear.peaks.shapes import SHAPES, tags_of
from curvefit_app.fitting.spec import Model, Parameter, PlacedPeak
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.editing.choices import with_option


class _Entry(NamedTuple):
    tag: str | None  # its number in the fit; None if it is new
    centre: float
    place: PlacedPeak | None


def with_places(analysis: Analysis, centres: Sequence[float]) -> Analysis:
    """Peaks at just these centres; one that was there already keeps its width."""
    known = {peak.centre: peak for peak in analysis.settings.fit.model.placed}
    analysis = analysis.with_model(placed=tuple(known.get(x, PlacedPeak(x)) for x in centres))
    return with_option(analysis, "peaks", options_of(analysis.settings.fit.model)["peaks"])


def with_peak_added(analysis: Analysis, peaks: Sequence[FittedPeak], x: float) -> Analysis:
    entries = _entries(analysis.settings.fit.model, peaks)
    return _with_entries(analysis, [*entries, _Entry(None, x, PlacedPeak(x))])


def with_peak_removed(analysis: Analysis, peaks: Sequence[FittedPeak], index: int) -> Analysis:
    if len(peaks) == 1:
        raise CurvefitError("This is the only peak: move it, or choose another model.")
    entries = _all_placed(analysis.settings.fit.model, peaks)
    del entries[index]
    return _with_entries(analysis, entries)


def with_peak_moved(
    analysis: Analysis, peaks: Sequence[FittedPeak], index: int, to: PlacedPeak
) -> Analysis:
    """Any start, bound or fixed value for its centre is dropped; for its width too, if set."""
    model = analysis.settings.fit.model
    entries = _all_placed(model, peaks)
    tag, _, before = entries[index]
    entries[index] = _Entry(tag, to.centre, PlacedPeak(to.centre, to.width or _width_of(before)))
    names = ["centre", *(SHAPES[model.kind].outline.widths if to.width else ())]
    replaced = {f"{name}{tag}" for name in names}
    kept = tuple(p for p in model.parameters if p.name not in replaced)
    return _with_entries(analysis.with_model(parameters=kept), entries)


def _width_of(place: PlacedPeak | None) -> float | None:
    return place.width if place else None


def _entries(model: Model, peaks: Sequence[FittedPeak]) -> list[_Entry]:
    """The fitted peaks, with each place given to the peak that lies nearest to it."""
    places, taken = dict[int, PlacedPeak](), set[int]()
    pairs = (
        (abs(peak.centre - place.centre), i, k)
        for i, peak in enumerate(peaks)
        for k, place in enumerate(model.placed)
    )
    for _, i, k in sorted(pairs):
        if i not in places and k not in taken:
            places[i] = model.placed[k]
            taken.add(k)
    return [_Entry(peak.tag, peak.centre, places.get(i)) for i, peak in enumerate(peaks)]


def _all_placed(model: Model, peaks: Sequence[FittedPeak]) -> list[_Entry]:
    """Every peak placed where it stands, but for one whose centre is fixed or bounded."""
    named = {p.name for p in model.parameters}
    return [
        entry
        if entry.place or "centre" + peak.tag in named
        else entry._replace(place=PlacedPeak(_rounded_centre(peak)))
        for entry, peak in zip(_entries(model, peaks), peaks, strict=True)
    ]


def _rounded_centre(peak: FittedPeak) -> float:
    """The centre, to about a hundredth of the width."""
    return round(peak.centre, 2 - int(f"{peak.width:e}".partition("e")[2] or 0))


def _with_entries(analysis: Analysis, entries: list[_Entry]) -> Analysis:
    entries = sorted(entries, key=lambda entry: entry.centre)
    placed = tuple(entry.place for entry in entries if entry.place)
    parameters = tuple(_renumbered(analysis.settings.fit.model, entries))
    analysis = analysis.with_model(placed=placed, parameters=parameters)
    return with_option(analysis, "peaks", len(entries))


def _renumbered(model: Model, entries: list[_Entry]) -> Iterator[Parameter]:
    """A setting stays with its peak, whose number may have changed."""
    new_tags = dict(zip((entry.tag for entry in entries), tags_of(len(entries)), strict=True))
    for p in model.parameters:
        if (tag := SHAPES[model.kind].tag_in(p.name)) is None:
            yield p
        elif tag in new_tags:
            yield structs.replace(p, name=p.name.removesuffix(tag) + new_tags[tag])
