"""Text for people, in which each front end spells the names of settings in its own way."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from string import Template
from typing import Protocol, TypeAlias, runtime_checkable

from slep._core.display import printable

Spell: TypeAlias = Callable[[str], str]


def in_python(name: str) -> str:
    return f"`{name}`"


@runtime_checkable
class NamesSettings(Protocol):
    """A Phrase, or a message of slep.files."""

    def worded(self, spell: Spell) -> str: ...


class Phrase(str):
    """Text that names settings. As a string it has Python's names."""

    template: str
    values: tuple[object, ...]

    def worded(self, spell: Spell) -> str:
        named = Template.pattern.sub(lambda found: spell(found["named"]), self.template)
        parts = (part.worded(spell) if isinstance(part, Phrase) else part for part in self.values)
        return named.format(*parts) if self.values else named


def phrase(template: str, *values: object) -> Phrase:
    """$name is a setting, and {} a value. Values are never searched, so they may be any text."""
    draft = Phrase()
    draft.template, draft.values = template, values
    text = Phrase(draft.worded(in_python))
    vars(text).update(vars(draft))
    return text


def worded(message: object, spell: Spell) -> str:
    """Return a message as text, with each setting that it names spelt by `spell(name)`.

    The message may be a fact of a result, a help text, a warning or an error. The command line uses
    this to name a flag where Python would name an argument.
    """
    text = message.args[0] if isinstance(message, Exception) and message.args else message
    return text.worded(spell) if isinstance(text, NamesSettings) else str(message)


def explained(error: BaseException | str, spell: Spell) -> str:
    """An error in one line."""
    if isinstance(error, MemoryError):
        error = f"out of memory. {error}"
    elif isinstance(error, OSError) and error.filename:
        error = f"{error.filename}: {error.strerror}"
    elif not isinstance(error, ValueError | OSError | ImportError | str):
        error = f"slep itself failed, with {error!r}"
    return printable(worded(error, spell))


@dataclass
class FrontEnd:
    """How a program that calls `run` presents settings and warnings to its user.

    Attributes:
        spell: A function that returns the user's name for a setting (default Python's name).
        command: The command that repeats the run, for the report (default the job as Python code).
        show_warning: A function that is called once with each warning as it arises (default none).
        warnings: The warnings so far.
    """

    spell: Spell = in_python
    command: str | None = None
    show_warning: Callable[[str], object] | None = None
    warnings: list[str] = field(default_factory=list, init=False)

    def warn(self, message: str) -> None:
        """Record a warning and show it, unless it was given before."""
        if message not in self.warnings:
            self.warnings.append(message)
            if self.show_warning:
                self.show_warning(message)


def shown(value: object, spell: Spell = in_python) -> str:
    if isinstance(value, float):
        return f"{value:.5g}"
    return printable(worded(value, spell) if isinstance(value, str) else value)


def is_numeric(cells: Iterable[object]) -> bool:
    return any(not isinstance(cell, str) for cell in cells)
