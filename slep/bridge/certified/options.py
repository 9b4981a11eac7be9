"""The name-value arguments of a call."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from slep._core.labels import quoted
from slep.bridge.certified import values
from slep.bridge.certified.wording import Refusal

Reader = Callable[[Any, str], Any]


class Options:
    """Names are matched in any letter case. The last of equal names wins, and [] is the default.

    `elsewhere` says what to do in place of a name that this function does not have.
    """

    def __init__(
        self, function: str, pairs: Sequence[Any], names: list[str], elsewhere: Mapping[str, str]
    ) -> None:
        self._given: dict[str, Any] = {}
        for i in range(0, len(pairs), 2):
            name = _known(function, pairs[i], names, elsewhere)
            if i + 1 == len(pairs):
                raise Refusal(f"'{name}' has no value; {function} takes names and values in pairs")
            self._given[name] = pairs[i + 1]
        self._given = {key: own for key, own in self._given.items() if not values.is_empty(own)}
        self._unread = set(self._given)

    def __contains__(self, name: str) -> bool:
        return name in self._given

    def get(self, name: str, read: Reader | None = None, default: Any = None) -> Any:
        if name not in self._given:
            return default
        self._unread.discard(name)
        return read(self._given[name], f"'{name}'") if read else self._given[name]

    def choice(
        self, name: str, choices: Iterable[str], default: Any, aliases: Mapping[str, str] = {}
    ) -> Any:
        return self.get(name, partial(values.choice, choices=choices, aliases=aliases), default)

    def refuse_unread(self, names: Iterable[str], reason: Callable[[str], str] | str) -> None:
        for name in names:
            if name in self._unread:
                why = reason if isinstance(reason, str) else reason(name)
                raise Refusal(f"'{name}' has no effect {why}")

    def refuse_both(self, first: str, second: str) -> None:
        if first in self and second in self:
            raise Refusal(f"'{first}' and '{second}' are both given; give only one of them")


def _known(function: str, word: Any, names: list[str], elsewhere: Mapping[str, str]) -> str:
    if not isinstance(word, str):
        raise Refusal(
            f"{function} was given {values.described(word)} where it needs a name, such as "
            f"'{names[0]}'; names and values come in pairs"
        )
    if name := values.spelt(word, names):
        return name
    if other := values.spelt(word, elsewhere):
        advice = elsewhere[other]
    elif near := values.closest(word, names):
        advice = f"did you mean '{near}'?"
    else:
        advice = f"it has {quoted(names, len(names))}"
    raise Refusal(f"{function} has no option {word!r:.60}; {advice}")
