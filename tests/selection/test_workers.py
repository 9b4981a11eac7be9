"""Threads, processes and a Dask cluster give one result, and long runs can be watched and ended."""

import _thread
import os
import sys
import threading

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_info, threadpool_limits

import slep
from slep.penalties import L1

RNG = np.random.default_rng(0)
A = RNG.standard_normal((60, 200))
y = A[:, :3].sum(axis=1) + RNG.standard_normal(60)


def results(**options):
    options["random_state"] = 5
    return [
        slep.cross_validate(A, y, L1(), cv=4, n_lambdas=6, **options).scores,
        slep.stability_selection(A, y, L1(), n_runs=140, n_lambdas=4, **options).frequencies,
        slep.kFoldCV(3, A, y, [20, 5], [], None, "LeastR", **options),
        slep.stabilitySelection(5, A, y, [20, 5], None, "LeastR", **options).xProbabilities,
        slep.bolasso(A, y, 20, None, "LeastR", 5, **options).funVal,
    ]


@pytest.mark.parametrize(("backend", "n_jobs"), [("threading", 2), ("threading", 5), ("loky", 2)])
def test_a_seed_gives_the_same_bits_on_any_number_of_workers(backend, n_jobs):
    with joblib.parallel_config(backend):
        np.testing.assert_equal(results(n_jobs=n_jobs), results(n_jobs=1))


def test_threads_share_one_A_and_hold_blas_to_one_thread():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    both_at_once, seen = threading.Barrier(2, timeout=30), []

    def solver(given, *arguments, **options):
        both_at_once.wait()
        seen.append((given is A, blas_threads()))
        return slep.path(given, *arguments, **options)

    with threadpool_limits(2, "blas"):
        before = blas_threads()
        slep.cross_validate(A, y, L1(), cv=3, n_lambdas=2, solver=solver, n_jobs=2)
        assert blas_threads() == before
    assert seen == [(True, {1})] * 4


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_many_fits_warn_once_at_the_callers_line(n_jobs):
    with pytest.warns(slep.ConvergenceWarning, match="6 such warnings") as caught:
        slep.stability_selection(A, y, L1(), [0.01], n_runs=6, max_iter=1, n_jobs=n_jobs)
    assert [warning.filename for warning in caught] == [__file__]


def test_progress_is_shown_or_reported(capsys):
    slep.stability_selection(A, y, L1(), [20], n_runs=14, progress=True)
    assert "/14" in capsys.readouterr().err
    done = []
    slep.cross_validate(A, y, L1(), [20], cv=3, progress=done.append)
    assert done == [1, 2, 3, 4]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_ends_the_call_and_its_threads(n_jobs):
    first, running = threading.Lock(), threading.Semaphore(0)

    def endless(*arguments, progress, **options):
        try:
            if first.acquire(blocking=False):
                _thread.interrupt_main()
            while not threading.Event().wait(0.001):
                progress(0)
        finally:
            running.release()

    with pytest.raises(KeyboardInterrupt):
        slep.stability_selection(A, y, L1(), n_runs=10**7, solver=endless, n_jobs=n_jobs)
    assert running.acquire(timeout=30)


@pytest.mark.filterwarnings("error")
def test_an_error_while_collecting_ends_the_run_quietly():
    def impatient(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        slep.stability_selection(A, y, L1(), n_runs=10**7, progress=impatient, n_jobs=2)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "joblib", None)
    with pytest.raises(ModuleNotFoundError, match=r"joblib.*\[selection\]"):
        slep.cross_validate(A, y, L1())


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as c,
    ):
        yield c


def test_a_dask_cluster_gives_the_same_bits(client):
    with joblib.parallel_config("dask"):
        remote = results()
    np.testing.assert_equal(remote, results())
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins)).values()
    assert not [name for names in plugins for name in names if name.startswith("slep")]


def test_each_dask_worker_gets_A_once_and_one_may_die(client, tmp_path):
    arrivals, runs, death = tmp_path / "arrivals", tmp_path / "runs", tmp_path / "death"
    arrivals.touch()

    class Mortal:
        """It travels with A. The worker that reaches the 30th run ends itself there."""

        def __init__(self):
            self.home = os.getpid()

        def __setstate__(self, state):
            vars(self).update(state)
            if os.getpid() != self.home:
                with arrivals.open("a") as file:
                    print(os.getpid(), file=file)

        def __call__(self, *arguments, **options):
            with runs.open("a") as file:
                print(os.getpid(), file=file)
            if len(runs.read_text().split()) >= 30 and os.getpid() != self.home:
                try:
                    death.mkdir()
                    os._exit(1)
                except FileExistsError:
                    pass
            return slep.path(*arguments, **options)

    options = {"n_runs": 200, "n_lambdas": 4, "random_state": 1}
    with joblib.parallel_config("dask"):
        remote = slep.stability_selection(A, y, L1(), solver=Mortal(), **options)
    local = slep.stability_selection(A, y, L1(), **options)
    assert np.array_equal(remote.frequencies, local.frequencies)
    assert death.exists()
    received = arrivals.read_text().split()
    assert len(received) == len(set(received)) >= 2
    assert set(runs.read_text().split()) <= set(received)
