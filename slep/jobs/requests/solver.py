"""The job of SLEP's solvers."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Annotated

from slep._core.names import SOLVERS
from slep.jobs.monitor import Monitor
from slep.jobs.requests.base import (
    MAIN,
    SOLVER,
    SOURCE,
    File,
    Source,
)
from slep.jobs.requests.data import DataJob
from slep.jobs.result import Result
from slep.jobs.settings import Kind, Setting

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def _solver(text: str) -> str:
    from difflib import get_close_matches

    spelling = {name.lower(): name for name in SOLVERS}
    if text.lower() not in spelling:
        near = [spelling[name] for name in get_close_matches(text.lower(), spelling)]
        raise ValueError(f"{text!r} is no solver; try {', '.join(near or ['LeastR'])}")
    return spelling[text.lower()]


@dataclass(frozen=True, repr=False)
class SolverJob(DataJob):
    """Run one of SLEP's solvers. `value` has its outputs under SLEP's names, in MATLAB's shapes."""

    solver: Annotated[
        str,
        Setting(
            MAIN, Kind.TEXT, "SOLVER", "one of SLEP's solvers", offers=lambda: SOLVERS, read=_solver
        ),
    ]
    data: Annotated["Source | None", SOURCE] = None
    _: KW_ONLY
    z: Annotated[
        "str | ArrayLike",
        Setting(
            SOLVER,
            Kind.VALUE,
            "VALUE",
            "the weight or weights of the penalty",
            many=True,
            alias="lambda",
        ),
    ] = ()
    opt: Annotated[
        Mapping[str, object], Setting(SOLVER, Kind.PAIRS, "NAME=VALUE", "fields of opts")
    ] = field(default_factory=dict)
    opts: Annotated[
        File | Mapping[str, object] | None,
        Setting(
            SOLVER, Kind.INPUT, "FILE", "a .mat file with a struct opts", loaded=lambda: (Mapping,)
        ),
    ] = None

    def work(self, monitor: Monitor) -> Result:
        from slep.jobs.solver import work

        return work(self, monitor)
