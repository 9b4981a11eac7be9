"""Wording that the readers and the command line share."""

from collections.abc import Callable, Hashable, Iterable
from string import Template


class Advice(str):
    """The message of an error or warning whose remedy names parameters, each as $name.

    As a string it has Python's names. A front end calls `worded` to get its own, such as flags.
    Text from a file belongs in the fault, which is never searched for names.
    """

    fault: str
    remedy: str

    def __new__(cls, fault: str, remedy: str = "") -> "Advice":
        self = super().__new__(cls, _worded(fault, remedy, "`{}`".format))
        self.fault, self.remedy = fault, remedy
        return self

    def worded(self, spell: Callable[[str], str]) -> str:
        return _worded(self.fault, self.remedy, spell)


def _worded(fault: str, remedy: str, spell: Callable[[str], str]) -> str:
    named = Template.pattern.sub(lambda found: spell(found["named"]), remedy)
    return f"{fault}; {named}" if remedy else fault


def refusal(fault: str, remedy: str = "") -> ValueError:
    return ValueError(Advice(fault, remedy))


def listed(names: Iterable[Hashable], most: int = 10) -> str:
    """Names for a message."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"{name!s:.60}" for name in names[:most]) + more
