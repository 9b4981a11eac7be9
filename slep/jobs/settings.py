"""How a job declares its fields, once for the command line's flags and for any form."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, dataclass, fields, replace
from enum import Enum, auto
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from slep.jobs.wording import Phrase, phrase

if TYPE_CHECKING:
    from slep.jobs.monitor import Monitor
    from slep.jobs.result import Result

Self = TypeVar("Self", bound="Job")


class Kind(Enum):
    """The type of value that a `Setting` takes, such as an input file, a number or a switch."""

    INPUT = auto()  # a file to read, or what was read from one
    OUTPUT = auto()  # a file to write
    NAME = auto()  # of a column or a variable
    TEXT = auto()
    INTEGER = auto()
    NATURAL = auto()  # an integer of at least 0
    NUMBER = auto()
    SWITCH = auto()  # its help says what the opposite of its default does
    VALUE = auto()  # numbers, or text that writes them as MATLAB does
    PAIRS = auto()  # a mapping from names to values


# The types that a kind takes, and the words for them.
_TYPES: dict[Kind, tuple[tuple[type, ...], str]] = {
    Kind.INPUT: ((str,), "a path"),
    Kind.OUTPUT: ((str,), "a path"),
    Kind.NAME: ((str, Integral), "a name or a column's number"),
    Kind.TEXT: ((str,), "a string"),
    Kind.INTEGER: ((Integral,), "a whole number"),
    Kind.NATURAL: ((Integral,), "a whole number of at least 0"),
    Kind.NUMBER: ((Real,), "a number"),
    Kind.SWITCH: ((bool,), "True or False"),
    Kind.VALUE: ((str, Real, Iterable), "numbers, or text"),
    Kind.PAIRS: ((Mapping,), "a mapping from names to values"),
}


class Section(Enum):
    """The group in which a `Setting` is shown. The groups appear in the order given here."""

    MAIN = "", None
    DATA = (
        "data",
        "A NAME is a variable, a column's name, its number from 1, or a range first:last.",
    )
    COLUMNS = "columns", None
    SOLVER = "solver", None
    MODEL = "model", None
    LAMBDAS = "lambdas", None
    RESAMPLING = "resampling", None
    OUTPUTS = "outputs", None
    TABLES = "tables", "The layout is detected. Set these only if a message asks for one."

    def __init__(self, title: str, note: str | None) -> None:
        self.title, self.note = title, note

    @property
    def place(self) -> int:
        """The position of the section in that order."""
        return list(Section).index(self)


class Limit(NamedTuple):
    """What a number must be, whatever the data."""

    holds: Callable[[float], bool]
    words: str


POSITIVE = Limit(lambda number: 0 < number < math.inf, "a finite number above 0")
SHARE = Limit(lambda number: 0 < number <= 1, "above 0 and at most 1")


def at_least(least: int) -> Limit:
    return Limit(lambda number: least <= number < math.inf, f"finite and at least {least}")


@dataclass(frozen=True)
class Setting:
    """One thing that a user can set. A job's field declares it as `Annotated[type, Setting(...)]`.

    The command line makes a flag from it, and the workbench a field of a form.

    Attributes:
        section: The `Section` in which it is shown.
        kind: The `Kind` of value that it takes.
        symbol: The placeholder for the value in a line of usage, such as FILE.
        text: The help, or a function that returns it. In it, $name stands for another setting,
            {default} for the default and {choices} for the choices.
        many: Whether it takes several values, which the job holds as a tuple.
        choices: All allowed values, or a function that returns them.
        about: A function that returns a line of advice for each choice.
        offers: A function that returns values to suggest. Other values are left for the library to
            check.
        read: A function that returns the standard spelling of a text, or raises a ValueError.
        loaded: A function that returns the types, other than a path, that an input may have.
        suffixes: The endings that an output file may have.
        limit: The condition on a number, so that a form can mark an error before the run.
        alias: A second name.
        members: For a mapping, a function that returns one setting per entry.
        name, default: Those of the job's field.
        is_operand: Whether the value is given by position, and not by name.
    """

    section: Section
    kind: Kind
    symbol: str | None = None
    text: str | Callable[[], str] = ""
    many: bool = False
    choices: tuple[str, ...] | Callable[[], Iterable[str]] = ()
    about: Callable[[], Mapping[str, str]] = dict
    offers: Callable[[], Iterable[str]] | None = None
    read: Callable[[str], str] | None = None
    loaded: Callable[[], tuple[type, ...]] = tuple
    suffixes: tuple[str, ...] = ()
    limit: Limit | None = None
    alias: str | None = None
    members: Callable[[], Iterable["Setting"]] | None = None
    name: str = ""
    default: object = None
    is_operand: bool = False

    @property
    def is_required(self) -> bool:
        """Whether the setting has no default."""
        return self.default is MISSING

    @property
    def allowed(self) -> tuple[str, ...]:
        """The allowed values, or an empty tuple if there is no fixed list."""
        return tuple(self.choices() if callable(self.choices) else self.choices)

    @property
    def help(self) -> Phrase:
        """The help text, with the default and the choices filled in."""
        text = self.text() if callable(self.text) else self.text
        text = text.replace("{default}", spoken(self.default))
        return phrase(text.replace("{choices}", ", ".join(self.allowed)))

    def checked(self, value: object) -> object:
        """Check a value, and return it as a job holds it. A list or a dict is copied."""
        if value is None and self.default in (None, ()):
            return self.default
        if not self.many:
            return self._checked_one(value)
        value = value.tolist() if hasattr(value, "tolist") else value
        is_several = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(self._checked_one, value if is_several else [value]))  # type: ignore[arg-type]

    def _checked_one(self, value: Any) -> object:
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        elif getattr(value, "ndim", None) == 0:  # one of NumPy's scalars
            value = value.item()
        if self.choices and not (isinstance(value, str) and value in self.allowed):
            raise self.refusal(value, f"one of {', '.join(self.allowed)}")
        if not self._has_type(value) or (self.kind is Kind.NATURAL and value < 0):
            raise self.refusal(value, self._wanted())
        if self.limit and not self.limit.holds(value):
            raise self.refusal(value, self.limit.words)
        if self.kind is Kind.PAIRS:
            return dict(value)
        if self.kind is Kind.NAME and not self.many:
            return str(value)
        return self.read(value) if self.read else value

    def _has_type(self, value: object) -> bool:
        types, _ = _TYPES[self.kind]
        if isinstance(value, types):  # a path needs none of the imports of `loaded`
            return True
        return isinstance(value, self.loaded())

    def _wanted(self) -> str:
        return " or ".join(
            [_TYPES[self.kind][1], *(f"a {kind.__name__}" for kind in self.loaded())]
        )

    def refusal(self, value: object, wanted: str) -> ValueError:
        """Make the error for a wrong value. `wanted` says what the value must be."""
        return ValueError(phrase(f"${self.name} is {{!r:.60}}; it must be {{}}", value, wanted))


def concealed(value: object) -> object:
    """A frame prints its rows, which do not belong in a report."""
    return f"<{type(value).__name__}>" if hasattr(value, "dtypes") else value


def spoken(value: object) -> str:
    return f"{value:g}".replace("e-0", "e-") if isinstance(value, float) else str(value)


@dataclass(frozen=True, repr=False)
class Job(ABC):
    """The base class of all jobs. Making a job checks all that can be checked without the data."""

    def __post_init__(self) -> None:
        for setting in self._declared():
            value = setting.checked(getattr(self, setting.name))
            if setting.members and isinstance(value, dict) and value:
                value = _checked_members(setting.name, value, setting.members())
            object.__setattr__(self, setting.name, value)

    @abstractmethod
    def work(self, monitor: "Monitor") -> "Result":
        """Compute the result without writing any file. To do a job, call `run` instead."""

    @classmethod
    def _declared(cls) -> list[Setting]:
        declared = [
            replace(
                field.type.__metadata__[0],  # type: ignore[union-attr]
                name=field.name,
                default=field.default_factory()
                if callable(field.default_factory)
                else field.default,
                is_operand=not field.kw_only,
            )
            for field in fields(cls)
        ]
        return sorted(declared, key=lambda setting: setting.section.place)

    @classmethod
    def settings(cls) -> list[Setting]:
        """Return every `Setting` of this job, with one for each parameter of a loss or penalty."""
        return [
            member
            for setting in cls._declared()
            for member in (setting.members() if setting.members else [setting])
        ]

    @classmethod
    def settings_for(cls, values: Mapping[str, object]) -> list[Setting]:
        """Return the settings that a form should show, given the values that are already set."""
        return cls.settings()

    @classmethod
    def from_values(cls: type[Self], values: Mapping[str, object]) -> Self:
        """Make a job from a dict of the values of its settings. The others keep their defaults."""
        given = dict(values)
        for setting in cls._declared():
            if setting.members:
                names = [member.name for member in setting.members() if member.name in given]
                given[setting.name] = {name: given.pop(name) for name in names}
        return cls(**given)

    def values(self) -> dict[str, object]:
        """Return the values of the settings, as `from_values` takes them."""
        values: dict[str, object] = {}
        for setting in self._declared():
            value = getattr(self, setting.name)
            values |= value if setting.members else {setting.name: value}
        return values

    def files(self, kind: Kind) -> list[tuple[Setting, str]]:
        """List the input or the output files as (setting, path), for Kind.INPUT or Kind.OUTPUT."""
        return [
            (setting, path)
            for setting in self._declared()
            if setting.kind is kind
            for path in (
                getattr(self, setting.name) if setting.many else [getattr(self, setting.name)]
            )
            if isinstance(path, str)
        ]

    def __repr__(self) -> str:
        """The job as Python code, without the fields that are at their defaults."""
        parts = []
        for setting in self._declared():
            if (text := repr(concealed(getattr(self, setting.name)))) != repr(setting.default):
                parts.append(text if setting.is_operand else f"{setting.name}={text}")
        return f"{type(self).__name__}({', '.join(parts)})"


def _checked_members(
    name: str, values: dict[str, object], members: Iterable[Setting]
) -> dict[str, object]:
    known = {member.name: member for member in members}
    for key in values.keys() - known.keys():
        raise ValueError(phrase(f"${name} has {{!r:.60}}; it takes {{}}", key, ", ".join(known)))
    return {key: known[key].checked(values[key]) for key in known if values.get(key) is not None}
