"""The work of a SimulationJob."""

from typing import Any

import numpy as np

from slep._core.display import counted
from slep._core.limits import check_fits
from slep.datasets import planted
from slep.jobs.monitor import Monitor
from slep.jobs.requests.simple import SimulationJob
from slep.jobs.result import Result
from slep.jobs.tables import largest_first


def work(job: SimulationJob, monitor: Monitor) -> Result:
    m, n = job.samples, job.features
    check_fits(16 * m * n, f"a matrix of {m:,} x {n:,}")
    monitor.report("drawing")
    settings: dict[str, Any] = {k: v for k, v in job.values().items() if k != "out"}
    A, y, coef, groups = found = planted(**settings)
    variables: dict[str, object] = {"A": A, "y": y, "truth": coef, "groups": groups + 1}
    if job.truth == "group":  # as glLeastR takes them
        variables["opts"] = {"ind": np.r_[0 : n : job.group_size, n]}
    return Result(
        job,
        found,
        f"Random data with a {job.truth} truth",
        {"data": f"{counted(m, 'sample')}, {counted(n, 'feature')}"},
        chosen=largest_first(np.arange(1, n + 1), coef, ["coefficient"]),
        table=lambda: {f"x{j}": column for j, column in enumerate(A.T, 1)} | {"y": y},
        variables=lambda: variables,
    )
