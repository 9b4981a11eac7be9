"""The jobs of SLEP's solvers."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Annotated

from slep._core.names import SOLVERS
from slep.jobs.monitor import Monitor
from slep.jobs.requests.base import (
    FOLDS,
    HALF_SAMPLES,
    LEAVE_ONE_OUT,
    MAIN,
    SEED,
    SOLVER,
    SOURCE,
    THREADS,
    THRESHOLD,
    File,
    Source,
)
from slep.jobs.requests.data import SAVE, DataJob
from slep.jobs.result import Result
from slep.jobs.settings import Kind, Self, Setting, at_least

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

OPTS = "opts."
_Z = Setting(
    SOLVER, Kind.VALUE, "VALUE", "the weight or weights of the penalty", many=True, alias="lambda"
)


def _solver(text: str) -> str:
    from difflib import get_close_matches

    spelling = {name.lower(): name for name in SOLVERS}
    if text.lower() not in spelling:
        near = [spelling[name] for name in get_close_matches(text.lower(), spelling)]
        raise ValueError(f"{text!r} is not a solver; try {', '.join(near or ['LeastR'])}")
    return spelling[text.lower()]


@dataclass(frozen=True, repr=False)
class ToolboxJob(DataJob):
    """A job of one of SLEP's solvers. In a form, each field of opts is a setting "opts.name"."""

    # Without a z, the job takes fractions of lambda_max down to this one, if it is above 0.
    least_share = 0.0

    solver: Annotated[
        str,
        Setting(
            MAIN, Kind.TEXT, "SOLVER", "one of SLEP's solvers", offers=lambda: SOLVERS, read=_solver
        ),
    ]
    data: Annotated["Source | None", SOURCE] = None
    _: KW_ONLY
    z: Annotated["str | ArrayLike", _Z] = ()
    opt: Annotated[
        Mapping[str, object],
        Setting(SOLVER, Kind.PAIRS, "NAME=VALUE", "set fields of opts, such as rFlag=1"),
    ] = field(default_factory=dict)
    opts: Annotated[
        File | Mapping[str, object] | None,
        Setting(
            SOLVER, Kind.INPUT, "FILE", "a .mat file with a struct opts", loaded=lambda: (Mapping,)
        ),
    ] = None

    @classmethod
    def settings_for(cls, values: Mapping[str, object]) -> list[Setting]:
        from slep.jobs.solver_options import expanded

        return expanded(cls, values)

    @classmethod
    def from_values(cls: type[Self], values: Mapping[str, object]) -> Self:
        others = {name: value for name, value in values.items() if not name.startswith(OPTS)}
        opt = {name.removeprefix(OPTS): values[name] for name in values if name not in others}
        return cls(**{"opt": opt} | others)


@dataclass(frozen=True, repr=False, kw_only=True)
class SolverJob(ToolboxJob):
    """Run one of SLEP's solvers, as `slep run` does.

    The result's value has the solver's outputs, under SLEP's names and in MATLAB's shapes.
    """

    save: Annotated[File | None, SAVE] = None

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.solver import work

        return work(self, monitor)


def _grid(least: float) -> Setting:
    return replace(
        _Z, text=f"the values to try (default: fractions of lambda_max from 1 to {least})"
    )


@dataclass(frozen=True, repr=False, kw_only=True)
class SolverPathJob(ToolboxJob):
    """Run one of SLEP's solvers at many values of z, as `slep run-path` does.

    The result's value is what `slep.pathwise` returns.
    """

    least_share = 0.01
    z: Annotated["str | ArrayLike", _grid(least_share)] = ()

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.routines import path

        return path(self, monitor)


@dataclass(frozen=True, repr=False, kw_only=True)
class SolverResamplingJob(ToolboxJob):
    """A job that runs its solver on many subsets of the samples."""

    seed: Annotated[int, SEED] = 0
    jobs: Annotated[int, THREADS] = -1


@dataclass(frozen=True, repr=False, kw_only=True)
class SolverValidationJob(SolverResamplingJob):
    """Choose the z of one of SLEP's solvers by cross-validation, as `slep run-cv` does.

    The result's value is what `slep.kFoldCV` returns.
    """

    least_share = 0.001
    z: Annotated["str | ArrayLike", _grid(least_share)] = ()
    second: Annotated[
        "ArrayLike",
        Setting(
            SOLVER,
            Kind.NUMBER,
            "W",
            "values to try of lambda2, or else of fusedPenalty or rsL2",
            many=True,
            limit=at_least(0),
        ),
    ] = ()
    folds: Annotated[int, FOLDS] = 10
    leave_one_out: Annotated[bool, LEAVE_ONE_OUT] = False
    save: Annotated[File | None, SAVE] = None

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.routines import validation

        return validation(self, monitor)


@dataclass(frozen=True, repr=False, kw_only=True)
class SolverStabilityJob(SolverResamplingJob):
    """Run stability selection with one of SLEP's solvers, as `slep run-stability` does.

    The result's value is the `Stability`.
    """

    least_share = 0.2
    z: Annotated["str | ArrayLike", _grid(least_share)] = ()
    runs: Annotated[int, HALF_SAMPLES] = 100
    threshold: Annotated[float, THRESHOLD] = 0.6

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.routines import stability

        return stability(self, monitor)


@dataclass(frozen=True, repr=False, kw_only=True)
class BolassoJob(SolverResamplingJob):
    """Fit least squares to the features that all bootstrap samples select, as `slep bolasso` does.

    The result's value is what `slep.bolasso` returns.
    """

    runs: Annotated[
        int, replace(HALF_SAMPLES, text="the number of bootstrap samples (default: {default})")
    ] = 100
    threshold: Annotated[float, THRESHOLD] = 1.0
    save: Annotated[File | None, SAVE] = None

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.routines import bootstrap

        return bootstrap(self, monitor)
