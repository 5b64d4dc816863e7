"""How a setting is declared: once, as an annotated field of a record.

    class Readings(Record, frozen=True):
        cv_limit: Annotated[
            float, Setting("CV limit, %", "The most that replicates may differ.", above=0)
        ] = 20.0

That field is all it takes. `curvefit fit` gains `--cv-limit`, the window gains a box named
`cv_limit` under More options, saved files are refused if it is not above zero, and the record,
which is its stage's cache key, changes with it. The field's type picks the control:

    bool                          a tick box; `--name`, or `--no-name` if it is on by default
    int                           a spin box, from `low` to `high`; `| Literal["auto"]` adds Auto
    float                         a box to type in; `float | None` may be left empty
    str                           a line of text
    Literal[...], or `choices`    a list
    with `column`                 a list of columns; methods and removals follow the reference

Any other type, such as a tuple, needs `panel="elsewhere"`, a control written by hand, and an entry
in `cli.fit_options._OWN_SYNTAX`. `project.settings.SETTINGS` lists every setting by its key.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache
from numbers import Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from msgspec import Struct, structs

from curvefit_app.errors import CurvefitError

Panel = Literal["data", "model", "more", "elsewhere"]
"""Above the table; at the top right; under More options; or placed by hand, as in a tab."""


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The base of everything that is saved."""


R = TypeVar("R", bound=Record)


@dataclass(frozen=True, eq=False)
class Setting:
    """All that is known about one setting. Most need only a label, a tip and a range."""

    label: str
    tip: str  # a sentence, for the tooltip and for --help
    _: KW_ONLY

    # What it may hold.
    low: float = -math.inf  # `low` and `high` are allowed themselves; `above` and `below` are not
    high: float = math.inf
    above: float = -math.inf
    below: float = math.inf
    choices: Mapping[Any, str] = field(default_factory=dict)  # each value's label
    # It refers to a column of this kind. A spare one is neither x nor y.
    column: Literal["numbers", "spare numbers", "spare"] | None = None
    auto: bool = False  # "auto" may be given; a field that allows None holds it as None

    # When it applies. Its control is hidden while either test fails.
    when: Callable[[Any], object] | None = None  # given its stage's record: has it any effect?
    needs: str = ""  # if set, the command refuses the option while `when` fails, in these words
    offered: Callable[[Any], object] | None = None  # given the Analysis: do the data call for it?

    # How it appears.
    panel: Panel = "more"
    key: str = ""  # its unique name and its control's objectName; by default the field's name
    option: str | None = ""  # by default made from the key; None if the command has none
    caption: str = ""  # beside the control, if not the label
    empty: str = "None"  # what None is called; "" if a list is not to offer it
    percent: bool = False  # a fraction that the window shows as a percentage
    inverted: bool = False  # the box is ticked for False

    # Filled in from the field, by `declared`.
    path: tuple[str, ...] = ()  # field names, from the outermost record
    kind: type = object  # for a tuple, `tuple`; for a Literal, the type of its values
    optional: bool = False
    default: Any = None
    holder: Any = None  # stands in for the record that holds it, while that is None

    @property
    def name(self) -> str:
        return self.path[-1]

    def value_in(self, record: Record) -> Any:
        holder: Any = record
        for name in self.path[:-1]:
            holder = getattr(holder, name)
        if isinstance(holder, dict):  # a model's options, where None also means the default
            value = holder.get(self.name)
            return self.default if value is None else value
        return getattr(holder or self.holder, self.name)

    def set_in(self, record: R, value: object) -> R:
        """A copy of the record that holds `value`, which must pass `checked`."""
        value = self.checked(value)

        def rebuilt(holder: Any, name: str, *rest: str) -> Any:
            if holder is None:
                holder = self.holder
            new = rebuilt(getattr(holder, name), *rest) if rest else value
            if isinstance(holder, dict):
                return holder | {name: new}
            return structs.replace(holder, **{name: new})

        changed: R = rebuilt(record, *self.path)
        return changed

    def applies(self, settings: Record) -> bool:
        """Whether it has any effect. `settings` holds a record for each stage."""
        return self.when is None or bool(self.when(getattr(settings, self.path[0])))

    def checked(self, value: Any) -> Any:
        """The value as the field holds it. One that is not allowed gets a sentence saying why."""
        if value is None and self.optional:
            return None
        if self.auto and isinstance(value, str) and value == "auto":
            return None if self.optional else value
        if self.column:
            return value
        if self.choices:
            if value not in list(self.choices):
                raise self._refusal(" or ".join(map(str, self.choices)))
        elif self.kind in (int, float):
            return self._checked_number(value)
        elif self.kind is str and not isinstance(value, str):
            raise self._refusal("text")
        return value

    def _checked_number(self, value: Any) -> float:
        is_number = issubclass(type(value), Real)
        # The strict comparison also refuses NaN and infinity.
        inside = is_number and self.low <= value <= self.high and self.above < value < self.below
        if self.kind is float:
            if not inside:
                raise self._refusal(f"a number {self._range_in_words()}".strip())
            return float(value)
        if not inside:
            raise CurvefitError(f"The limit for {self._noun} is {self.low:g} to {self.high:g}.")
        if value != int(value):
            raise self._refusal("a whole number")
        return int(value)

    def in_percent(self) -> "Setting":
        """The same setting with its range as a percentage."""
        low, high, above, below = (100 * n for n in (self.low, self.high, self.above, self.below))
        return replace(self, low=low, high=high, above=above, below=below)

    def _range_in_words(self) -> str:
        """Such as 'from 0 to 1' or 'above 0'."""
        if math.isfinite(self.low) and math.isfinite(self.high):
            return f"from {self.low:g} to {self.high:g}"
        ends = {
            "of at least": self.low,
            "above": self.above,
            "of at most": self.high,
            "below": self.below,
        }
        return " and ".join(f"{words} {end:g}" for words, end in ends.items() if math.isfinite(end))

    @property
    def _noun(self) -> str:
        """The label within a sentence. A symbol or an abbreviation keeps its letter case."""
        first, rest = self.label[0], self.label[1:].removesuffix(", %")
        if not rest:
            return first
        return f"the {first.lower() if rest[0].islower() else first}{rest}"

    def _refusal(self, allowed: str) -> CurvefitError:
        subject = self._noun.replace("the ", "The ", 1)
        return CurvefitError(f"{subject} must be {allowed}.")


@cache
def declared(record: type[Record]) -> tuple[Setting, ...]:
    """The settings of a record and of the records within it, in the order of their fields."""
    found = []
    for each in structs.fields(record):
        hint = each.type
        if get_origin(hint) is Annotated:
            hint, *notes = get_args(hint)
            found += [_completed(note, each, hint) for note in notes if isinstance(note, Setting)]
        for inner in _members(hint):
            if isinstance(inner, type) and issubclass(inner, Record):
                found += [
                    replace(
                        setting, path=(each.name, *setting.path), holder=setting.holder or inner()
                    )
                    for setting in declared(inner)
                ]
    return tuple(found)


def _members(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _completed(setting: Setting, of: structs.FieldInfo, hint: Any) -> Setting:
    """The declaration with what the field itself says: its name, type and default."""
    members = _members(hint)
    kind, choices = get_origin(members[0]) or members[0], setting.choices
    if kind is Literal:
        values = get_args(members[0])
        kind = type(values[0])
        choices = choices or {value: str(value).capitalize() for value in values}
    key, option = setting.key or of.name, setting.option
    if option == "":
        option = ("--no-" if of.default is True else "--") + key.replace("_", "-")
    return replace(
        setting,
        key=key,
        option=option,
        choices=choices,
        auto=setting.auto or Literal["auto"] in members[1:],
        path=(of.name,),
        kind=kind,
        optional=NoneType in members,
        default=of.default,
    )


def check(record: Record) -> None:
    """Refuse a record in which any setting is outside what its declaration allows."""
    for setting in declared(type(record)):
        setting.checked(setting.value_in(record))


def _column_settings(settings: Record) -> Iterator[tuple[Setting, tuple[Any, ...]]]:
    for setting in declared(type(settings)):
        if setting.column and (value := setting.value_in(settings)) is not None:
            yield setting, value if setting.kind is tuple else (value,)


def used_columns(settings: Record) -> tuple[Any, ...]:
    """Every column that a setting refers to, unless that setting has no effect at present."""
    return tuple(
        column
        for setting, columns in _column_settings(settings)
        if setting.applies(settings)
        for column in columns
    )


def with_columns_replaced(settings: R, new_for: Callable[[Any], Any]) -> R:
    """Pass every reference to a column through `new_for`. One that becomes None is dropped."""
    for setting, columns in list(_column_settings(settings)):
        kept = tuple(new for new in map(new_for, columns) if new is not None)
        settings = setting.set_in(
            settings, kept if setting.kind is tuple else next(iter(kept), None)
        )
    return settings
