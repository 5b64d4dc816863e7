"""Edits to the list of values that are read off the curves."""

from collections.abc import Collection

from curvefit_app.fitting.read_off.kinds import KINDS, Find
from curvefit_app.project.analysis import Analysis


def with_find(analysis: Analysis, find: Find) -> Analysis:
    """An own value takes the place of one with its name. Only one with handles is added twice."""
    finds = analysis.settings.readings.find
    same = [i for i, old in enumerate(finds) if (old.kind, old.label) == (find.kind, find.label)]
    if same and not KINDS[find.kind].has_handles:
        return with_find_replaced(analysis, same[0], find)
    return analysis.with_settings(find=(*finds, find))


def with_find_replaced(analysis: Analysis, place: int, find: Find) -> Analysis:
    finds = analysis.settings.readings.find
    return analysis.with_settings(find=(*finds[:place], find, *finds[place + 1 :]))


def without_finds(analysis: Analysis, places: Collection[int]) -> Analysis:
    finds = enumerate(analysis.settings.readings.find)
    return analysis.with_settings(find=tuple(find for i, find in finds if i not in places))
