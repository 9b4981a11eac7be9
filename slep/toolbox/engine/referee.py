"""The hook through which slep.testing settles the ties of a line search as a recording did.

A referee is called after each trial, with the fields of a `Trial`. It answers with the L of the
next trial, or with ACCEPT. An ordinary call has none.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple, TypeAlias

ACCEPT = 0.0

Referee: TypeAlias = Callable[..., float]


class Trial(NamedTuple):
    """One test of curvature ≤ L·step, for the candidate u that a move δ reaches."""

    L: float
    following: float  # the answer of the engine itself
    stalled: bool  # the move is so short that it is accepted with no test
    step: float
    curvature: float
    cancelled: float  # how far a relative error of 1 in their terms would move the two sides
    reach: float  # ‖u‖/‖δ‖
    objective: float  # at u


class LineSearch(NamedTuple):
    growth: float  # a failed trial multiplies L by this
    jumps: bool  # or sets it to curvature/step, if that is more
    shrinks: bool  # L falls to 0.8·L after an iteration whose L·step/curvature is at least 5


# While this holds a function, it is asked for the referee of each run in this thread.
referees: ContextVar[Callable[[LineSearch], Referee] | None] = ContextVar("referees", default=None)


def referee_for(growth: float, jumps: bool = False, shrinks: bool = False) -> Referee | None:
    make = referees.get()
    return make(LineSearch(growth, jumps, shrinks)) if make else None
