"""Settle each tie of a line search as a recording did, and no other test.

SLEP accepts a trial if Q ≤ L·R, for the curvature Q and the squared step R. A *tie* is a test whose
two sides are closer than SLEP's error in them, so that its rounding decides. That error is:

- in Q, the rounding of the terms that cancel: predictions, and for a logistic loss its two values;
- in Q/R, the error e of the candidate u. It changes the move δ by the share e/‖δ‖, and each of the
  two squares by twice that. e is the rounding of u, plus the error of an inexact proximal step.

The trials of one iteration form a chain, since an accepted one ends it. So the recorded L or
objective picks the branch at once, and no iteration is repeated.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np

from slep._core.types import Array
from slep.testing.calls import Call
from slep.testing.comparison import scale_of
from slep.toolbox.engine.referee import ACCEPT, LineSearch, Referee, Trial, referees

OBJECTIVES = ("funVal", "fval_vec")
# Of a long sum. The cases of reference_data hold with their inputs changed by this share.
ROUNDING = 1e-14
_ENGINE_MARGIN = 1e-10  # within which the engine itself sees a tie
# An inexact step counts for no more than this share of L·R, however short the move is.
_WIDEST_MARGIN = 1e-3
_MOST_TIES = 64  # in one iteration, where only its objective is known
_SHRINK, _SLACK = 0.8, 5  # of the adaptive line search

# It yields the L to try next, is sent that trial, and returns the accepted one.
Search: TypeAlias = Generator[float, Trial, Trial]


class Run:
    """One run of the engine beside SLEP's, of which the objectives and each L may be known.

    Attributes:
        objectives, constants: Those of the engine's iterations so far.
        ties: The iterations, from 1, that met a tie.
        settled: Those of them that took another branch than the engine would have.
        converged: The first iteration whose move was so short that rounding swamped its test.
    """

    def __init__(self, search: LineSearch, call: Call, recorded: Call | None, tol: float) -> None:
        self.search, self.step_error = search, call.step_error
        self.their_objectives, self.their_constants = (
            recorded.recorded(*names) if recorded else np.empty(0)
            for names in (OBJECTIVES, ["ValueL"])
        )
        self.allowed = tol * scale_of(self.their_objectives)
        self.objectives: list[float] = []
        self.constants: list[float] = []
        self.ties: set[int] = set()
        self.settled: set[int] = set()
        self.converged: int | None = None
        self._steps = self._iterations()
        next(self._steps)

    def __call__(self, *fields: float) -> float:
        return self._steps.send(Trial._make(fields))

    @property
    def iteration(self) -> int:
        return len(self.objectives) + 1

    def error(self, trial: Trial) -> float:
        """SLEP's, in Q - L·R."""
        inexact = min(4 * self.step_error * trial.reach, _WIDEST_MARGIN)
        share = _ENGINE_MARGIN + 4 * ROUNDING * trial.reach + inexact
        return ROUNDING * trial.cancelled + share * trial.L * abs(trial.step)

    def is_tie(self, trial: Trial) -> bool:
        """Whether the trial is a tie. If so, its iteration is added to `ties`."""
        bound, error = trial.L * trial.step, self.error(trial)
        if trial.stalled or self.search.growth <= 1 or not abs(trial.curvature - bound) <= error:
            return False
        self.ties.add(self.iteration)
        if self.converged is None and error > 10 * _WIDEST_MARGIN * bound:
            self.converged = self.iteration
        return True

    def _iterations(self) -> Generator[float, Trial, None]:
        last: Trial | None = None
        drift, is_following = 0.0, True
        while True:
            trial = yield ACCEPT
            k = len(self.objectives)
            L, objective = _entry(self.their_constants, k), _entry(self.their_objectives, k)
            if is_following and 0 < L < math.inf:
                if last and self.search.shrinks:
                    trial = yield from self._settle_shrinking(last, trial, L)
                last = yield from self._by_constant(trial, L)
            elif is_following and math.isfinite(objective):
                last = yield from self._by_objective(trial, objective, drift)
            else:
                last = yield from self._unguided(trial)
            self.objectives.append(last.objective)
            self.constants.append(last.L)
            drift = abs(last.objective - objective)
            # Once the runs have parted, the recording says nothing of this one.
            is_following &= not drift > self.allowed

    def _unguided(self, trial: Trial) -> Search:
        while True:
            self.is_tie(trial)
            if trial.following == ACCEPT:
                return trial
            trial = yield trial.following

    def _by_constant(self, trial: Trial, wanted: float) -> Search:
        while True:
            following = trial.following
            if self.is_tie(trial):
                following = self._towards(trial, wanted)
                if following != trial.following:
                    self.settled.add(self.iteration)
            if following == ACCEPT:
                return trial
            trial = yield following

    def _towards(self, tie: Trial, wanted: float) -> float:
        if wanted < math.sqrt(self.search.growth) * tie.L:
            return ACCEPT
        # A jump goes to SLEP's Q/R, which is known only to within the error.
        least = self.search.growth * tie.L
        most = (tie.curvature + self.error(tie)) / tie.step if self.search.jumps else least
        return wanted if least <= wanted <= most else least

    def _settle_shrinking(self, last: Trial, trial: Trial, wanted: float) -> Search:
        """The test 0 ≤ 5·Q ≤ L·R, which lets L fall after an iteration, has ties as well."""
        edges = (0, last.L * last.step / _SLACK)
        if min(abs(last.curvature - edge) for edge in edges) > self.error(last):
            return trial
        self.ties.add(self.iteration)
        doublings = math.log2(wanted) - math.log2(last.L)
        start = last.L if abs(doublings - round(doublings)) < 1e-6 else _SHRINK * last.L
        if start == trial.L:
            return trial
        self.settled.add(self.iteration)
        return (yield start)

    def _by_objective(self, trial: Trial, wanted: float, drift: float) -> Search:
        """Try each trial that SLEP may have accepted, and go back to the nearest."""
        blur = 2 * drift + ROUNDING * abs(wanted) if drift > 0 else ROUNDING * abs(wanted)
        # If the objectives cannot tell, the end of the recording shows a move that stalled.
        is_last = self.iteration == self.their_objectives.size
        branches: list[Trial] = []

        def miss(branch: Trial) -> float:
            return max(abs(branch.objective - wanted), blur)

        while True:
            is_tie = self.is_tie(trial)
            if not is_tie and trial.following != ACCEPT:
                trial = yield trial.following
                continue
            branches.append(trial)
            if not is_tie or len(branches) == _MOST_TIES or (miss(trial) == blur and not is_last):
                break
            trial = yield self.search.growth * trial.L
        best = min(branches, key=lambda branch: (miss(branch), not (is_last and branch.stalled)))
        if best is not next((branch for branch in branches if branch.following == ACCEPT), None):
            self.settled.add(self.iteration)
        return trial if best is trial else (yield best.L)


def _entry(values: Array, k: int) -> float:
    return float(values[k]) if k < values.size else math.nan


@contextmanager
def following(call: Call, tol: float | None = None) -> Iterator[Sequence[Run]]:
    """In the block, the runs of this thread follow those of the recorded call. It yields them."""
    runs: list[Run] = []
    recorded = iter(call.runs)
    allowed = max([call.usual_tol, *call.tolerances(tol).values()])

    def referee(search: LineSearch) -> Referee:
        runs.append(Run(search, call, next(recorded, None), allowed))
        return runs[-1]

    token = referees.set(referee)
    try:
        yield runs
    finally:
        referees.reset(token)
