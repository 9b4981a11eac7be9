"""The commands of the command line and the workbench, as Python objects.

A job is a frozen dataclass that says what to read, fit and write. `run` does the work, and returns
a `Result`:

    result = slep.jobs.run(slep.jobs.CrossValidationJob("data.csv", response="y"))

A front end builds a job from the job's `settings()`, runs it, and shows the result. Nothing here
prints or knows a flag.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from slep.jobs.monitor import Cancelled, Progress
from slep.jobs.result import Result
from slep.jobs.running import run
from slep.jobs.settings import Job, Kind, Section, Setting
from slep.jobs.wording import FrontEnd, worded

__all__ = [
    "AssociationJob",
    "BolassoJob",
    "Cancelled",
    "CrossValidationJob",
    "DemoJob",
    "FitJob",
    "FrontEnd",
    "InfoJob",
    "Job",
    "Kind",
    "PathJob",
    "PredictJob",
    "Progress",
    "Result",
    "Section",
    "Setting",
    "SimulationJob",
    "SolverJob",
    "SolverPathJob",
    "SolverStabilityJob",
    "SolverValidationJob",
    "StabilityJob",
    "VerifyJob",
    "run",
    "worded",
]

# Making all the dataclasses would slow the start of every command, so each module loads when one of
# its jobs is used.
_MODULES = {
    "AssociationJob": "association",
    "BolassoJob": "solver",
    "CrossValidationJob": "fitting",
    "DemoJob": "simple",
    "FitJob": "fitting",
    "InfoJob": "simple",
    "PathJob": "fitting",
    "PredictJob": "prediction",
    "SimulationJob": "simple",
    "SolverJob": "solver",
    "SolverPathJob": "solver",
    "SolverStabilityJob": "solver",
    "SolverValidationJob": "solver",
    "StabilityJob": "fitting",
    "VerifyJob": "simple",
}

if TYPE_CHECKING:
    from slep.jobs.requests.association import AssociationJob
    from slep.jobs.requests.fitting import CrossValidationJob, FitJob, PathJob, StabilityJob
    from slep.jobs.requests.prediction import PredictJob
    from slep.jobs.requests.simple import DemoJob, InfoJob, SimulationJob, VerifyJob
    from slep.jobs.requests.solver import (
        BolassoJob,
        SolverJob,
        SolverPathJob,
        SolverStabilityJob,
        SolverValidationJob,
    )
else:

    def __getattr__(name: str) -> type[Job]:
        if name not in _MODULES:
            raise AttributeError(f"module 'slep.jobs' has no attribute {name!r}")
        return getattr(import_module(f"slep.jobs.requests.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
