"""The functions that scripts call in loops, which Octave's gateway answers without a .m file."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from slep._core.names import ROLES, Role
from slep._core.types import OptsLike
from slep._core.warnings import holding
from slep.bridge.functions import described
from slep.bridge.services import common_options
from slep.toolbox.description import ROWS

NAMES = [name for name, role in ROLES.items() if role is Role.KERNEL] + ["sll_opts"]


class Shortcut(NamedTuple):
    run: Callable[..., object]
    rows: tuple[bool, ...]  # for each output, whether a vector is a row
    unread: int  # a bit for each argument, set if it has no effect


def _sll_opts(opts: OptsLike = None) -> dict[str, object]:
    with holding([]) as heard:
        fields = vars(common_options(opts))
    if heard:
        raise UserWarning("only the .m file can give a warning")
    return fields


@cache
def shortcut(name: str) -> Shortcut:
    function = described(name)
    return Shortcut(
        _sll_opts if name == "sll_opts" else function.run,
        rows=tuple(output in ROWS for output in function.outputs),
        unread=sum(1 << function.inputs.index(unread) for unread in function.unread),
    )
