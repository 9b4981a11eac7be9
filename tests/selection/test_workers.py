"""Threads, processes and a Dask cluster give one result, and long runs can be watched and ended."""

import _thread
import os
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from functools import partial
from importlib import import_module

import dask
import joblib
import numpy as np
import pytest
from distributed import Client, KilledWorker, LocalCluster, get_worker
from threadpoolctl import threadpool_info, threadpool_limits

import slep
from slep.penalties import L1
from slep.selection.workers import Workers, stop_if_abandoned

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


@pytest.mark.parametrize(
    ("backend", "n_jobs"), [("threading", 2), ("threading", 5), ("loky", 2), ("multiprocessing", 2)]
)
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
        slep.cross_validate(A, y, L1(), [9, 0], cv=3, solver=solver, n_jobs=2)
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


@contextmanager
def local_cluster(n_workers, **options):
    options |= {"host": "127.0.0.1", "protocol": "tcp", "silence_logs": 50}
    options |= {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        LocalCluster(n_workers=n_workers, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as client:
        yield client


def on(client, **options):
    return joblib.parallel_config("dask", client=client, **options)


def assert_nothing_is_left(client):
    assert not client.list_datasets()
    assert not any(
        client.run(lambda: len(import_module("slep.selection.cluster")._fetched)).values()
    )


def run(job, count, workers=None):
    found = []
    (workers or Workers("test")).run(job, range(count), count, found.append)
    return found


def test_a_dask_cluster_gives_the_same_bits(client):
    with on(client):
        remote = results()
    np.testing.assert_equal(remote, results())
    assert_nothing_is_left(client)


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

    options = {"n_runs": 200, "n_lambdas": 4, "min_ratio": 0.2, "random_state": 1}
    with on(client):
        remote = slep.stability_selection(A, y, L1(), solver=Mortal(), **options)
    local = slep.stability_selection(A, y, L1(), **options)
    assert np.array_equal(remote.frequencies, local.frequencies)
    assert death.exists()
    received = arrivals.read_text().split()
    assert len(received) == len(set(received)) >= 2
    assert set(runs.read_text().split()) <= set(received)


def test_a_worker_may_die_while_it_receives_the_job(client, tmp_path):
    class Deadly:
        def __reduce__(self):
            return arrive, ()

    def arrive():
        try:
            (tmp_path / "death").mkdir()
        except FileExistsError:
            return abs
        os._exit(1)

    with on(client):
        assert run(Deadly(), 40) == list(range(40))
    assert (tmp_path / "death").exists()
    assert_nothing_is_left(client)


def test_a_job_that_kills_every_worker_ends_the_call():
    class Deadly:
        def __reduce__(self):
            return os._exit, (1,)

    with dask.config.set({"distributed.scheduler.allowed-failures": 0}), local_cluster(1) as client:
        with on(client), pytest.raises(KilledWorker):
            run(Deadly(), 2)
        assert not client.list_datasets()


def test_an_error_stops_the_batches_that_run_on_a_cluster(client):
    def job(task):
        while task:
            stop_if_abandoned()
            time.sleep(0.01)
        time.sleep(0.3)
        raise ArithmeticError("task 0")

    client.wait_for_workers(2)
    with on(client), pytest.raises(ArithmeticError, match="task 0"):
        run(job, 2)
    assert_nothing_is_left(client)
    for worker in client.nthreads():
        assert client.submit(abs, -1, workers=worker, pure=False).result(timeout=60) == 1


def test_runs_inside_one_block_share_their_large_arrays(client):
    client.wait_for_workers(2)  # Dask fails to connect a client at the moment that a worker joins
    large = np.asfortranarray(RNG.standard_normal((300, 100)))
    with on(client), Workers("test") as workers:
        assert run(partial(np.take, large), 3, workers) == large[0, :3].tolist()
        assert run(partial(np.take, large.T), 3, workers) == large[:3, 0].tolist()
        with Client(client.scheduler.address, set_as_default=False) as other:
            sizes = [other.get_dataset(name).size for name in other.list_datasets()]
    assert large.nbytes < sum(sizes) < 1.1 * large.nbytes
    assert_nothing_is_left(client)


@pytest.mark.parametrize("start", ["one thread", "adaptive"])
def test_a_cluster_may_have_one_thread_or_grow_from_none(start):
    options = {"n_runs": 40, "n_lambdas": 3, "random_state": 0}
    with local_cluster(int(start == "one thread"), processes=False) as client, on(client):
        if start == "adaptive":
            client.cluster.adapt(minimum=0, maximum=2, interval="100ms")
        remote = slep.stability_selection(A, y, L1(), **options)
    local = slep.stability_selection(A, y, L1(), **options)
    assert np.array_equal(remote.frequencies, local.frequencies)


def test_a_call_from_the_only_thread_of_a_cluster_makes_room_for_its_batches():
    def call():
        with joblib.parallel_config("dask"):
            return run(abs, 5)

    with local_cluster(1, processes=False) as client:
        assert client.submit(call).result(timeout=60) == list(range(5))


def test_a_cluster_that_expects_no_worker_is_an_error():
    with local_cluster(0, processes=False) as client:
        with on(client, wait_for_workers_timeout=0.1), pytest.raises(TimeoutError, match="no work"):
            run(abs, 3)
        assert not client.list_datasets()


def test_workers_that_join_late_take_their_share():
    def job(task):
        time.sleep(0.03)
        return get_worker().address

    def grow(done):
        if len(client.cluster.workers) == 1:
            client.cluster.scale(5)
            client.wait_for_workers(5)

    with local_cluster(1, processes=False) as client, on(client):
        shares = Counter(run(job, 400, Workers("test", progress=grow)))
    assert len(shares) == 5
    assert min(shares.values()) >= 25
