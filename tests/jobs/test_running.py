"""Progress, warnings and cancelling."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from slep import jobs
from slep.datasets import breast_cancer
from slep.files import Data
from slep.jobs import Cancelled, CrossValidationJob, PathJob, SolverJob, StabilityJob
from slep.selection.batches import Abandoned
from slep.selection.workers import Watcher, Workers, stop_if_abandoned

# No test waits this many seconds unless it fails.
DEADLINE = 60


@pytest.fixture(params=[False, True], ids=["plain", "cancellable"])
def cancel(request):
    return threading.Event() if request.param else None


@pytest.mark.parametrize(
    ("job", "task", "total"),
    [
        (PathJob("data.csv", n_lambdas=7), "path", 7),
        (CrossValidationJob("data.csv", folds=3), "cross_validate", 4),
        (StabilityJob("data.csv", runs=6, jobs=1), "stability_selection", 6),
    ],
)
def test_progress_reaches_its_total_in_the_callers_thread(data, cancel, job, task, total):
    steps, threads = [], set()

    def watch(step):
        steps.append(step)
        threads.add(threading.current_thread())

    jobs.run(job, watch, cancel=cancel)
    assert steps[0] == ("reading data.csv", None, None)
    assert (task, 0, total) in steps
    assert steps[-1] == (task, total, total)
    assert threads == {threading.current_thread()}


def test_warnings_are_returned_and_errors_raised(data, cancel, recwarn):
    Path("t.csv").write_text("y,400,402\n1,2,3\n4,5,7\n")
    heard = []
    front_end = jobs.FrontEnd(show_warning=heard.append)
    result = jobs.run(SolverJob("LeastR", "t.csv", z=1), cancel=cancel, front_end=front_end)
    (warning,) = result.warnings
    assert "set `header` to 1" in warning
    assert heard == [warning]
    assert not recwarn.list
    with pytest.raises(ValueError, match="`penalty` tree needs `groups`"):
        jobs.run(PathJob(data, penalty="tree"), cancel=cancel)


@pytest.mark.parametrize("task", ["reading data.csv", "path", "writing"])
def test_a_job_that_is_cancelled_at_any_step_leaves_the_files_as_they_were(data, task):
    cancel, seen = threading.Event(), []
    Path("old.csv").write_text("old")

    def watch(step):
        seen.append(step.task)
        if seen.count(task) == (2 if task == "writing" else 1):
            cancel.set()

    with pytest.raises(Cancelled):
        jobs.run(PathJob("data.csv", out=["old.csv", "new.mat"]), watch, cancel=cancel)
    assert seen[-1] == task
    assert sorted(os.listdir()) == ["data.csv", "old.csv"]
    assert Path("old.csv").read_text() == "old"


def test_another_thread_cancels_a_job_in_the_middle_of_a_step(data, monkeypatch):
    inside, released, cancel = threading.Event(), threading.Event(), threading.Event()

    def stuck(*_, **__):
        inside.set()
        released.wait(2 * DEADLINE)
        return data, []

    monkeypatch.setattr("slep.jobs.inputs.opened", stuck)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(jobs.run, PathJob("data.csv", out="x.csv"), cancel=cancel)
        assert inside.wait(DEADLINE)
        cancel.set()
        try:
            assert isinstance(running.exception(DEADLINE), Cancelled)
        finally:
            released.set()
    join_jobs()
    assert os.listdir() == ["data.csv"]


@pytest.mark.parametrize("threads", [1, 2])
def test_the_work_of_a_cancelled_job_ends(data, threads):
    cancel = threading.Event()
    job = StabilityJob(data, runs=10**6, min_ratio=0.01, jobs=threads)
    with pytest.raises(Cancelled):
        jobs.run(job, lambda step: step.done and cancel.set(), cancel=cancel)
    join_jobs()


def test_the_iterations_of_a_cancelled_solver_end():
    cancel = threading.Event()
    data = Data(*breast_cancer(), ["y"])
    job = SolverJob("LogisticR", data, z=0.01, opt={"tFlag": 5, "maxIter": 1e8})
    timer = threading.Timer(0.3, cancel.set)
    with pytest.raises(Cancelled):
        jobs.run(job, lambda step: step.task == "LogisticR" and timer.start(), cancel=cancel)
    join_jobs()


def join_jobs():
    for thread in threading.enumerate():
        if thread.name == "slep job":
            thread.join(DEADLINE)
            assert not thread.is_alive()


@pytest.mark.parametrize("threads", [1, 2])
def test_cancelling_reaches_inside_a_resamples_fit(threads):
    cancel = threading.Event()

    def fit(task):
        cancel.set()
        stop_if_abandoned()

    workers = Workers("test", threads, Watcher(lambda *_: None, cancel))
    with pytest.raises(Abandoned):
        workers.run(fit, range(2), 2, pytest.fail)
