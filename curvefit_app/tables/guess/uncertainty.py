"""Which column holds another's standard deviations."""

from curvefit_app.tables.guess.headings import Meaning, meanings_of, name_and_unit, words_of
from curvefit_app.tables.table import Column, Table

_RELATIVE = {"cv", "rsd"}  # a percentage is no SD


def uncertainty_of(table: Table, measured: Column) -> Column | None:
    """The SD column that is more like `measured` than like any other column, if there is one."""
    numbers = [column for column in table.columns if column.kind != "text"]
    spreads = [c for c in numbers if c is not measured and is_spread(c, numbers)]
    owners = [column for column in numbers if column not in spreads]
    if measured not in owners:
        return None
    place = {column: at for at, column in enumerate(numbers)}

    def kinship(spread: Column, owner: Column) -> tuple[int, float]:
        """Names and units decide. Failing those, an SD belongs to the nearest on its left."""
        gap = place[spread] - place[owner]
        return _shared(spread, owner), 1 / gap if gap > 0 else gap

    absolute = [spread for spread in spreads if _RELATIVE.isdisjoint(words_of(spread.name))]
    for spread in sorted(absolute, key=lambda s: kinship(s, measured), reverse=True)[:3]:
        if max(owners, key=lambda owner: kinship(spread, owner)) is measured:
            return spread
    return None


def is_spread(column: Column, numbers: list[Column]) -> bool:
    """A bare s or u is an SD only in an earlier column's unit: it may be a distance or a speed."""
    name, unit = name_and_unit(column)
    if name in ("s", "u") and unit:
        return any(name_and_unit(c)[1] == unit for c in numbers[: numbers.index(column)])
    return Meaning.UNCERTAINTY in meanings_of(column)


def _shared(spread: Column, owner: Column) -> int:
    """Points for a word in common, for the same unit, and for an initial as in u_S or sx."""
    (name, unit), (owner_name, owner_unit) = name_and_unit(spread), name_and_unit(owner)
    words, owner_words = words_of(name), words_of(owner_name)
    symbol = words[-1][-1] if words and words[-1] in ("sx", "sy", "dx", "dy", "ux", "uy") else ""
    initials = {symbol, *words[1:]}
    points = 4 * len(set(words) & set(owner_words))
    points += 2 if unit and unit == owner_unit else 0
    return points + (1 if owner_words and owner_words[0][0] in initials else 0)
