"""What a user asks for, as a frozen dataclass, and ``run(job, progress) -> Result``.

A front end, such as the command line, makes a job from the job's own `settings()`, runs it and
shows the result. Nothing here prints or knows a flag. NumPy loads only when it is needed.
"""

from slep.jobs.monitor import Cancelled, Progress
from slep.jobs.requests import (
    AssociationJob,
    CrossValidationJob,
    DemoJob,
    InfoJob,
    PathJob,
    SolverJob,
    StabilityJob,
)
from slep.jobs.result import Result
from slep.jobs.running import run
from slep.jobs.settings import Job, Kind, Section, Setting
from slep.jobs.wording import FrontEnd, worded

__all__ = [
    "AssociationJob",
    "Cancelled",
    "CrossValidationJob",
    "DemoJob",
    "FrontEnd",
    "InfoJob",
    "Job",
    "Kind",
    "PathJob",
    "Progress",
    "Result",
    "Section",
    "Setting",
    "SolverJob",
    "StabilityJob",
    "run",
    "worded",
]
