"""The work of a DemoJob."""

import time

import numpy as np

from slep.datasets import breast_cancer
from slep.jobs.monitor import Monitor
from slep.jobs.requests.simple import DemoJob
from slep.jobs.result import Facts, Result
from slep.jobs.tables import coefficient_columns, drawing, largest_first
from slep.toolbox.solvers.l1 import LogisticR

RATIO = 0.05


def work(job: DemoJob, monitor: Monitor) -> Result:
    A, y, features = breast_cancer()
    opts = {"rFlag": 1, "nFlag": 1, "nu": A.std(axis=0), "tFlag": 1, "tol": 1e-9}
    monitor.report("LogisticR")
    start = time.perf_counter()
    fit = LogisticR(A, y, RATIO, opts)
    elapsed = time.perf_counter() - start

    names, size = np.array(features, object), np.count_nonzero(fit.x)
    facts: Facts = {
        "model": f"LogisticR at {RATIO} of lambda_max chose {size} of {len(names)} features",
        "time": f"{len(fit.funVal)} iterations in {1000 * elapsed:.1f} ms",
    }
    return Result(
        job,
        fit,
        f"Wisconsin breast cancer data (Wolberg, Street and Mangasarian), {len(y)} biopsies",
        facts,
        chosen=largest_first(names, fit.x, ["coefficient"]),
        table=lambda: coefficient_columns(names, fit.x, ["coefficient"], fit.c),
        variables=lambda: fit._asdict() | {"feature_names": features},
        figures={
            "The coefficients, per standard deviation.": drawing("sparsity", fit.x, names=names)
        },
    )
