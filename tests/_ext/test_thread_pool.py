"""Passes that are shared among threads."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator
from threadpoolctl import threadpool_limits

import slep
from benchmarks.harness import Settings
from benchmarks.toolbox_problems import problem
from slep._core.threads import LIMITS, blas_libraries, thread_count

STORAGES = {
    "F": np.asfortranarray,
    "C": np.ascontiguousarray,
    "csc": scipy.sparse.csc_array,
    "csr": scipy.sparse.csr_array,
}


@pytest.fixture
def use_threads(monkeypatch):
    def use(count):
        for module in ("slep.toolbox.engine.inputs", "slep.solve.units"):
            monkeypatch.setattr(f"{module}.thread_count", lambda _: count)

    return use


def large_problem(rng):
    A = rng.standard_normal((400, 2000))
    return A, A[:, :9].sum(axis=1)


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("name", ["LeastR", "glLogisticR", "mtLeastR", "mcLogisticR"])
def test_every_number_of_threads_gives_the_same_bits(name, storage, use_threads, rng):
    A = rng.standard_normal((403, 3001)) * (rng.random((403, 3001)) < 0.4)
    call = problem(name, STORAGES[storage](A), Settings(), 0.01, 0.1, 25)
    call = call.but(nFlag=int(name == "LeastR"), mu=A.mean(axis=0), nu=A.std(axis=0))
    recipe, results = getattr(slep, name).recipe, []
    for count in (1, 2, 3, 8):
        use_threads(count)
        data = recipe.read(call.A, call.y, call.opts, {})
        results.append(recipe.outputs(data, call.z))
        assert data.design.pool.started == count - 1
        np.testing.assert_equal(results[-1], results[0])
    plain = call.on(aslinearoperator(A))()
    np.testing.assert_allclose(results[0]["funVal"], plain.funVal, rtol=1e-10)


@pytest.mark.parametrize("storage", STORAGES)
def test_a_certified_path_has_the_same_bits_on_any_number_of_threads(storage, use_threads, rng):
    A, y = large_problem(rng)
    paths = []
    for count in (1, 3):
        use_threads(count)
        paths.append(slep.path(STORAGES[storage](A), y, slep.penalties.L1(), n_lambdas=8))
    assert paths[0].converged.all()
    np.testing.assert_array_equal(paths[0].coef, paths[1].coef)


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="counts the threads through /proc")
def test_no_helper_outlives_its_call(use_threads, rng):
    A, y = large_problem(rng)
    use_threads(4)
    before, deadline = set(Path("/proc/self/task").iterdir()), time.monotonic() + 30
    for _ in range(20):
        slep.LeastR(A, y, 0.5, rFlag=1, maxIter=2)
    while not set(Path("/proc/self/task").iterdir()) <= before:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_works_on_without_the_helpers(use_threads, rng):
    use_threads(4)
    recipe = slep.LeastR.recipe
    data = recipe.read(*large_problem(rng), {"rFlag": 1, "maxIter": 5}, {})
    expected = recipe.outputs(data, 0.3)["x"]
    if (child := os.fork()) == 0:
        os._exit(not np.allclose(recipe.outputs(data, 0.3)["x"], expected))
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize(
    ("value", "expected"), [("1", 1), ("3,2", 3), ("99", 6), ("0", 1), ("", 6), ("many", 6)]
)
def test_the_limits_on_blas_hold_for_our_threads_too(limit, value, expected, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    for name in LIMITS:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(limit, value)
    monkeypatch.delitem(sys.modules, "threadpoolctl")
    assert thread_count(10**6) == expected
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(thread_count, 10**6).result() == 1


def test_a_limit_of_threadpoolctl_holds_for_our_threads_too(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    for name in LIMITS:
        monkeypatch.delenv(name, raising=False)
    import scs  # noqa: F401  # this solver of CVXPY's loads a BLAS without threads

    blas_libraries.cache_clear()
    if not blas_libraries().lib_controllers:
        pytest.skip("threadpoolctl does not know this BLAS")
    for count in (1, 3):
        with threadpool_limits(count):
            assert thread_count(10**6) == count
