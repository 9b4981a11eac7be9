"""The work of a VerifyJob."""

import numpy as np

from slep.jobs.monitor import Monitor
from slep.jobs.requests.simple import VerifyJob
from slep.jobs.result import Result
from slep.jobs.settings import Kind
from slep.testing import Verdict, read_cases, verify
from slep.testing.cases import recordings
from slep.testing.reports import summary


def work(job: VerifyJob, monitor: Monitor) -> Result:
    verdicts: list[Verdict] = []
    for path in recordings(*(path for _, path in job.files(Kind.INPUT))):
        monitor.report(f"verifying {path}")
        for case in read_cases(path):
            monitor.stop_if_cancelled()
            verdicts.append(verify(case, job.tol))
    cells = {
        "case": [verdict.name for verdict in verdicts],
        "function": [verdict.fn for verdict in verdicts],
        "verdict": [verdict.outcome.value for verdict in verdicts],
        "cause": [verdict.cause.title if verdict.cause else "" for verdict in verdicts],
    }
    columns = {name: np.array(column, object) for name, column in cells.items()}
    title = summary(verdicts)
    return Result(job, verdicts, title, {}, columns, lambda: columns, lambda: dict(columns))
