"""Replay a recorded call, and judge it: same, same after ties, or different."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from slep._core.types import Array
from slep._ext.core.arguments import nonnegative
from slep.files.variables import Value
from slep.testing.calls import FUNCTIONS, Call, numbers_in
from slep.testing.cases import Case
from slep.testing.causes import PAGE, Cause, Evidence, probable_cause
from slep.testing.comparison import USUAL_TOL, distances, scale_of
from slep.testing.ties import OBJECTIVES, Run, following

_PAST_ROUNDING = 1e-11  # objectives this far apart come from different iterates


class Outcome(Enum):
    """How the outputs of slep compare with those of a recorded call.

    Attributes:
        SAME: They agree.
        SAME_AFTER_TIES: They agree once the ties of the line search are settled as recorded.
        DIFFERENT: They do not agree.
    """

    SAME = "same"
    SAME_AFTER_TIES = "same after ties"
    DIFFERENT = "different"


@dataclass(frozen=True)
class Verdict:
    """The result of `verify` for one recorded call. Print it for an explanation.

    Attributes:
        name: The case, as file:name.
        fn: The name of the function.
        outcome: The `Outcome`.
        faults: One line for each thing that differs.
        ties: The iterations, counted from 1, in which a tie was settled as recorded and not as slep
            would. On a path, the count runs on through all its solver calls.
        iteration: The first iteration that differs, counted from 1, or None if the recording shows
            none.
        inner_call: On a path, the solver call of that iteration, counted from 1.
        objectives: The final objective of that call in slep and in the recording.
        cause: The entry of the page "Differences from SLEP 4.1" that probably applies, or None.
        source: The file that answered the recorded call, if the recording says.
    """

    name: str
    fn: str
    outcome: Outcome
    faults: tuple[str, ...] = ()
    ties: tuple[int, ...] = ()
    iteration: int | None = None
    inner_call: int | None = None
    objectives: tuple[float, float] | None = None
    cause: Cause | None = None
    source: str = ""

    @property
    def passed(self) -> bool:
        """Whether the outcome is the same, with or without ties."""
        return self.outcome is not Outcome.DIFFERENT

    def __str__(self) -> str:
        lines = [f"{self.name} ({self.fn}): {self.outcome.value}", *self.faults, *self._findings()]
        # A name in a file may hold control codes.
        return "\n  ".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)

    def _findings(self) -> Iterator[str]:
        if self.ties:
            yield f"ties settled as recorded: {len(self.ties)}, from iteration {self.ties[0]}"
        if self.passed:
            return
        if self.iteration:
            place = f", in solver call {self.inner_call} of the path" if self.inner_call else ""
            yield f"first iteration that differs: {self.iteration}{place}"
        if self.objectives:
            ours, theirs = self.objectives
            yield f"final objective: {ours:.12g} here, {theirs:.12g} recorded{_rank(ours, theirs)}"
        if self.cause:
            yield f'probable cause: "{self.cause.title}"'
            yield f'  see "{PAGE}", under "{self.cause.section}"'
        else:
            yield f'no entry of "{PAGE}" seems to apply'
        if self.source:
            yield f"recorded from {self.source}"


def _rank(ours: float, theirs: float) -> str:
    if abs(ours - theirs) <= _PAST_ROUNDING * abs(ours):
        return "; they agree"
    if not np.isfinite(theirs):
        return ""
    return "; slep's is lower" if ours < theirs else "; the recorded one is lower"


def verify(case: Case, tol: float | None = None) -> Verdict:
    """Repeat a recorded call in slep, and compare the outputs.

    If they differ, the cause may be a tie: a test of the line search whose two sides are so close
    that rounding decides it. So the call is made once more, and each tie is settled as the recorded
    ValueL or funVal shows.

    Args:
        case: A `Case` from `read_cases`.
        tol: The largest difference allowed in an output, as a fraction of its largest entry
            (default the tolerances of the recording).

    Returns:
        A `Verdict`.
    """
    if not isinstance(case, Case):
        raise TypeError(f"case is {case!r:.60}; it must be one of those that read_cases gives")
    tol = None if tol is None else nonnegative(tol, "tol")
    if case.fn not in FUNCTIONS:
        return _verdict(case, Outcome.DIFFERENT, faults=("slep has no function of this name",))
    call = Call(case)
    if len(case.out) > len(call.function.outputs):
        fault = f"it has {len(case.out)} outputs; slep's are {', '.join(call.function.outputs)}"
        return _verdict(case, Outcome.DIFFERENT, faults=(fault,))
    try:
        result = call.replayed()
    except (ValueError, TypeError, OSError) as error:
        if case.kind == "error" and isinstance(error, ValueError) and str(error).strip():
            return _verdict(case, Outcome.SAME)
        cause = probable_cause(Evidence(call, refusal=str(error)))
        fault = f"slep rejects the call: {error}"
        return _verdict(case, Outcome.DIFFERENT, faults=(fault,), cause=cause)
    if case.kind == "error":
        return _verdict(case, Outcome.DIFFERENT, faults=("slep must reject it, but does not",))
    if not any(call.faults(result, tol)):
        return _verdict(case, Outcome.SAME)
    # A senseless recording can lead the run to overflow.
    with following(call, tol) as runs, suppress(ValueError):
        refereed = call.replayed()
        result = refereed if any(run.ties for run in runs) else result
    return judged(call, result, runs, tol)


def assert_verified(case: Case, tol: float | None = None) -> Verdict:
    """Assert that `verify` finds a recorded call the same, with or without ties.

    The arguments are those of `verify`. The AssertionError explains any difference.
    """
    __tracebackhide__ = True
    verdict = verify(case, tol)
    if not verdict.passed:
        raise AssertionError(str(verdict))
    return verdict


def _verdict(case: Case, outcome: Outcome, **findings: Value) -> Verdict:
    return Verdict(str(case), case.fn, outcome, source=case.source, **findings)


def judged(call: Call, result: Value, runs: Sequence[Run], tol: float | None = None) -> Verdict:
    """The verdict on a result whose runs followed the recording."""
    starts = accumulate((len(run.objectives) for run in runs), initial=0)
    ties = tuple(k + i for k, run in zip(starts, runs, strict=False) for i in sorted(run.settled))
    faults = list(call.faults(result, tol))
    if not faults:
        return _verdict(call.case, Outcome.SAME_AFTER_TIES, ties=ties)
    allowed = min(call.tolerances(tol).values())
    parting = _parting(runs, max(allowed, USUAL_TOL)) or _parting(runs, _PAST_ROUNDING)
    run = parting.run if parting else runs[-1] if runs else None
    if run and call.function.traits.delegate:
        ours, theirs = np.array(run.objectives), run.their_objectives
    else:
        ours = numbers_in(call.named(result), *OBJECTIVES, "pobj")
        theirs = call.recorded(*OBJECTIVES, "pobj")
    iteration = parting.iteration if parting else None
    evidence = Evidence(
        call, call.named(result), {fault.name for fault in faults}, runs, run, iteration
    )
    return _verdict(
        call.case,
        Outcome.DIFFERENT,
        faults=tuple(map(str, faults)),
        ties=ties,
        iteration=iteration,
        inner_call=runs.index(parting.run) + 1 if parting and call.case.inner else None,
        objectives=(float(ours[-1]), float(theirs[-1])) if ours.size and theirs.size else None,
        cause=probable_cause(evidence),
    )


class _Parting(NamedTuple):
    run: Run
    iteration: int


def _parting(runs: Sequence[Run], tol: float) -> _Parting | None:
    """Where an objective or an L first differs, or only one of two runs goes on."""
    for run in runs:
        firsts = [
            _first_apart(
                run.objectives, run.their_objectives, tol * scale_of(run.their_objectives)
            ),
            _first_apart(run.constants, run.their_constants, tol * np.abs(run.their_constants)),
        ]
        if any(firsts):
            return _Parting(run, min(filter(None, firsts)))
    return None


def _first_apart(ours: list[float], theirs: Array, allowed: float | Array) -> int | None:
    if not theirs.size:
        return None
    both = min(len(ours), theirs.size)
    apart = distances(np.array(ours[:both]), theirs[:both])
    is_apart = np.isinf(apart) | (apart > np.broadcast_to(allowed, theirs.shape)[:both])
    if is_apart.any():
        return int(is_apart.argmax()) + 1
    return both + 1 if len(ours) != theirs.size else None
