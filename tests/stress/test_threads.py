"""Calls at the same time, on the same arrays, give what they give one at a time."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import scipy.sparse
from calls import CALLS, call
from numpy.testing import assert_array_equal
from spoilers import numbers_in

import slep


@pytest.fixture(autouse=True)
def _switch_often():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def assert_independent(jobs):
    expected = [numbers_in(job()) for job in jobs]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda job: job(), [job for job in jobs for _ in range(4)]))
    for i, result in enumerate(results):
        assert_array_equal(numbers_in(result), expected[i // 4])


def test_every_function_may_run_beside_itself(tmp_path_factory):
    # invCov writes into its arguments, and sll_opts returns no numbers.
    names = sorted(set(CALLS) - {"invCov", "sll_opts"})
    made = [CALLS[name][0](tmp_path_factory.mktemp("call")) for name in names]
    assert_independent([partial(call, *parts) for parts in made])


@pytest.mark.parametrize(
    "storage",
    [np.asfortranarray, np.float32, scipy.sparse.csr_array, slep.genetics.Genotypes, np.float64],
)
def test_threads_may_share_a_matrix_large_enough_to_screen_and_a_penalty(storage, rng):
    counts = rng.integers(3, size=(120, 2400))
    A, y = storage(counts), counts[:, :4].sum(axis=1) - 4.0
    groups = slep.penalties.Group(np.arange(2400) // 4)
    assert_independent(
        [
            partial(slep.LeastR, A, y, 0.3, rFlag=1, maxIter=30),
            partial(slep.path, A, y, groups, n_lambdas=5, min_ratio=0.3),
        ]
    )
