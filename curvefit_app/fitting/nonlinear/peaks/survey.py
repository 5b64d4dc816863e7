"""Settle how many peaks one curve has, their sign, and the limits within which each is fitted.

Peaks of mixed signs, or from outside the data, can cancel and mimic any shape. So they have one
sign and lie within the range of x, and a peak that the user placed stays near that place.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from curvefit_app.fitting.catalogue import options_of
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, Limits, Values
from curvefit_app.fitting.nonlinear.peaks.counting import FoundPeaks, counted, simplest
from curvefit_app.fitting.nonlinear.peaks.features import apparent_sign, half_width_at
from curvefit_app.fitting.nonlinear.peaks.search import PeakSearch
from curvefit_app.fitting.nonlinear.peaks.shapes import MOST_PEAKS, PeakShape, tags_of
from curvefit_app.fitting.nonlinear.points import PointStack
from curvefit_app.fitting.nonlinear.problem_setup import build_problem, constants_and_bounds
from curvefit_app.fitting.nonlinear.solver.minimisation import Minimiser
from curvefit_app.fitting.nonlinear.starts.search import Guesses, SearchData
from curvefit_app.fitting.spec import Model, Parameter, PlacedPeak

_REACH = 1.5  # half widths that a placed peak may move
_WIDTH_PLAY = 1.5  # the factor by which a width that was set by hand may change
_WIDEST = 3  # times the width that the points show at a peak's place
_UNSEEN_HALF = 0.02  # of the range of x, for a peak that is placed where the points show none


class _Place(NamedTuple):
    peak: PlacedPeak
    tag: str | None  # a start that was typed belongs to one numbered peak


def for_any_curve(definition: CurveDefinition, model: Model) -> CurveDefinition:
    """One peak whose place is left to the fit needs no survey: it lies `within_x`."""
    is_placed = model.placed or any(parameter.name == "centre" for parameter in model.parameters)
    if is_placed or options_of(model)["peaks"] != 1:
        return definition
    return replace(definition, within_x=("centre",))


class PeakSurvey:
    """`points` is a sorted stack of one, and `options` are the model's, with their defaults."""

    def __init__(
        self, shape: PeakShape, model: Model, options: Mapping[str, object], points: PointStack
    ) -> None:
        self._shape, self._outline, self._model, self._points = shape, shape.outline, model, points
        self._baseline, self._asked = str(options["baseline"]), options["peaks"]
        self._range = float(points.x[0][0, 0]), float(points.x[0][0, -1])
        self._span = self._range[1] - self._range[0]
        self._settings = {p.name: p for p in model.parameters}
        self._of_baseline = [p for p in model.parameters if shape.tag_in(p.name) is None]

    def definition(self) -> CurveDefinition:
        """The curve, with its limits and with the peaks that were found as its starts."""
        count = self._asked if isinstance(self._asked, int) else None
        places = self._places(count)
        if count == 1 and not places:
            return self._limited(1, sign=0)
        sign, found = self._free_peaks(count)
        windows = self._windows(places, found, sign)
        if count is None:
            unseen = len(places) - len(self._matches(places, found))
            count = min(found.count + unseen, MOST_PEAKS)
        tags, values = tags_of(count), found.values if found.count == count else None
        confined = self._confined(tags, places, windows)
        if places:
            search = self._search(count, sign, confined)
            values = search.problem.values(search.best(values))
        assert values
        # The peaks are numbered from left to right, but for those whose centres the user numbered.
        movable = [t for t in tags if not confined.get(t) or "centre" + t not in self._settings]
        ordered = sorted(movable, key=lambda tag: values["centre" + tag])
        old_tags = {tag: tag for tag in tags} | dict(zip(movable, ordered, strict=True))
        confined = {new: confined[old] for new, old in old_tags.items() if old in confined}
        definition = self._limited(count, sign, confined)
        known = self._outline.renumbered(values, old_tags)
        return replace(definition, guess=partial(self._guess, definition, known), first=None)

    def _guess(self, definition: CurveDefinition, known: Values, data: SearchData) -> Guesses:
        """The peaks that were found, unless the points, weights or settings are not the same."""
        problem, now = data.problem, data.all_points
        then = self._points.curve(0)
        usual = constants_and_bounds(definition, self._of_baseline)
        held = {n: v for n, v in problem.constants.items() if n in definition.meanings}
        if (
            (held, problem.bounds) == usual
            and np.array_equal(now.y, then.y)
            and np.allclose(now.weights, then.weights / then.weights.max(), atol=0)
        ):
            return known
        search = PeakSearch(self._outline, tags_of(definition.peaks or 1), problem)
        return problem.values(search.best(known))

    def _places(self, count: int | None) -> list[_Place]:
        starts = {
            tag: self._settings.get("centre" + tag, Parameter("")) for tag in tags_of(count or 0)
        }
        typed = [
            _Place(PlacedPeak(p.start), tag)
            for tag, p in starts.items()
            if p.start is not None and p.fixed is None and np.isfinite(p.start)
        ]
        placed = [_Place(peak, None) for peak in self._model.placed]
        return [*typed, *placed][: count or MOST_PEAKS]

    def _free_peaks(self, count: int | None) -> tuple[int, FoundPeaks]:
        """The sign, 0 for either, and the peaks that fit best wherever they lie."""

        def with_sign(sign: int) -> FoundPeaks:
            if count is None:
                is_curved = self._baseline in ("quadratic", "cubic")
                return counted(partial(self._search, sign=sign), self._most_peaks, is_curved)
            search = self._search(count, sign)
            return FoundPeaks(search, search.best())

        sign = apparent_sign(self._sample.curve(0))
        found = with_sign(sign)
        if self._model.mixed_signs:  # which must do better than one sign to be preferred
            return 0, simplest([found, with_sign(0)])
        if found.is_complete and (count or found.count <= 2):
            return sign, found
        search = self._search(found.count, -sign)
        *_, grown = search.growing()
        other = FoundPeaks(search, grown)
        # Too few peaks may fit a little better upside down, so that alone is not enough.
        if other.is_complete or grown.cost[0] < found.states.cost[0] / 2:
            other = with_sign(-sign)
            if simplest([found, other]) is other:
                return -sign, other
        return sign, found

    @property
    def _most_peaks(self) -> int:
        """As many as leave two different x for each parameter."""
        room = len(self._sample.curve(0).levels) // 2 - 4
        return int(np.clip(room // (len(self._outline.searched) + 1), 1, MOST_PEAKS))

    def _matches(self, places: Sequence[_Place], found: FoundPeaks) -> dict[int, float]:
        """For each place that lies on top of a peak that was found, that peak's half width."""
        values, matches, taken = found.values, dict[int, float](), set()
        pairs = (
            (abs(values["centre" + tag] - place.peak.centre), i, tag)
            for i, place in enumerate(places)
            for tag in found.search.tags
        )
        for distance, i, tag in sorted(pairs):
            half = self._outline.half_width(tag, values)
            if i not in matches and tag not in taken and distance <= min(half, self._span / 20):
                matches[i] = half
                taken.add(tag)
        return matches

    def _windows(self, places: Sequence[_Place], found: FoundPeaks, sign: int) -> list[Limits]:
        """The limits of each placed peak, under names with no number."""
        matches, windows = self._matches(places, found), list[Limits]()
        for i, place in enumerate(places):
            centre, width = place.peak.centre, place.peak.width
            if width:
                half, halves = width / 2, (width / 2 / _WIDTH_PLAY, width / 2 * _WIDTH_PLAY)
            else:
                seen = matches.get(i) or half_width_at(self._sample.curve(0), centre, sign)
                half = seen or _UNSEEN_HALF * self._span
                halves = 0, _WIDEST * half
            low, high = centre - _REACH * half, centre + _REACH * half
            if self._range[0] <= centre <= self._range[1]:
                low, high = max(low, self._range[0]), min(high, self._range[1])
            windows.append({"centre": (low, high), **self._width_limits(*halves)})
        return windows

    def _width_limits(self, least_half: float, most_half: float) -> Limits:
        """Either of a Voigt peak's two widths may vanish, or make up the whole."""
        shares = self._outline.widths
        if len(shares) > 1:
            return dict.fromkeys(shares, (0.0, most_half))
        return {name: (least_half * share, most_half * share) for name, share in shares.items()}

    def _confined(
        self, tags: Sequence[str], places: Sequence[_Place], windows: Sequence[Limits]
    ) -> dict[str, Limits]:
        """The windows by peak. One with no number of its own goes to a peak with no set centre."""
        spare = [tag for tag in tags if tag not in {place.tag for place in places}]
        spare.sort(key=lambda tag: "centre" + tag in self._settings)
        return {
            spare.pop(0) if place.tag is None else place.tag: window
            for place, window in zip(places, windows, strict=True)
        }

    def _limited(
        self, count: int, sign: int, confined: Mapping[str, Limits] | None = None
    ) -> CurveDefinition:
        definition, size = self._shape.defined(count, self._baseline), self._outline.size
        usual = {"centre": self._range}
        if count > 1:  # a far wider peak would only trade places with the baseline
            usual |= self._width_limits(0, self._span)
        if sign:
            usual[size] = (0, np.inf) if sign > 0 else (-np.inf, 0)
        limits = dict(definition.limits)
        for tag in tags_of(count):
            own = {**usual, **(confined or {}).get(tag, {})}
            limits |= {name + tag: ends for name, ends in own.items()}
        for name, given in self._settings.items():
            if name in limits and name not in definition.limits and _overrules(given, limits[name]):
                del limits[name]
        return replace(definition, limits=limits)

    @cached_property
    def _sample(self) -> PointStack:
        count = self._asked if isinstance(self._asked, int) else 6
        definition = self._shape.defined(count, self._baseline)
        return Minimiser(definition, build_problem(definition, (), self._points)).sample.stack

    def _search(
        self, count: int, sign: int, confined: Mapping[str, Limits] | None = None
    ) -> PeakSearch:
        """Without the settings of single peaks, which are not yet numbered."""
        definition = self._limited(count, sign, confined)
        settings = [p for p in self._of_baseline if p.name in definition.meanings]
        problem = build_problem(definition, settings, self._sample)
        return PeakSearch(self._outline, tags_of(count), problem.single(0))


def _overrules(given: Parameter, limits: tuple[float, float]) -> bool:
    """Whether the user asks for a value that the usual limits would not allow."""
    low, high = limits
    if given.start is not None and not low <= given.start <= high:
        return True
    return (given.low is not None and given.low >= high) or (
        given.high is not None and given.high <= low
    )
