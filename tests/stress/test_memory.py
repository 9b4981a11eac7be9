"""When memory runs out, wherever that happens, a call raises MemoryError and slep works on."""

import os
import subprocess
import sys

import pytest

# The cap rises in small steps from what the process already has, so that each large allocation in
# turn is the one that fails.
SCRIPT = """
import resource, sys
import numpy as np, scipy.sparse, slep

np.setbufsize(64)  # NumPy itself crashes if it cannot allocate the buffer of a ufunc
rng = np.random.default_rng(0)
A, Y = rng.standard_normal((40, 20_000)), rng.standard_normal((40, 3))
y, S, opts = Y[:, 0], scipy.sparse.csr_array(A * (A > 1)), dict(rFlag=1, maxIter=20)
tree = [np.arange(1, 20_000, 5), np.arange(5, 20_001, 5), np.ones(4000)]
G, L1 = slep.genetics.Genotypes(np.digitize(A, [0, 1])), slep.penalties.L1()
sets = slep.penalties.LatentGroup([np.arange(j, j + 8) for j in range(0, 19_990, 5)])
fates, grid = np.c_[np.exp(y), Y[:, 1] > -1], dict(n_lambdas=3, min_ratio=0.5)
run = eval("lambda: " + sys.argv[1])
expected, failures = run(), 0
unlimited = resource.getrlimit(resource.RLIMIT_AS)
while True:
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + failures * 2**17, unlimited[1]))
    try:
        result = run()
        break
    except MemoryError:
        failures += 1
    finally:
        resource.setrlimit(resource.RLIMIT_AS, unlimited)
assert failures >= 3, failures
np.testing.assert_array_equal(result, expected)
"""
CALLS = [
    "slep.mcLeastR(A, Y, 0.3, opts, nFlag=1).x",
    "slep.tree_LogisticR(S, y > 0, 0.3, opts, ind=tree).x",
    "slep.accel_grad_mlr(S, Y, 1, max_itr=2).W",
    "slep.path(A, y, L1, n_lambdas=5, min_ratio=0.3).objective",
    "slep.path(G, Y, slep.penalties.Group(), n_lambdas=5, min_ratio=0.3).objective",
    "slep.path(S, fates, sets, loss='cox', **grid).objective",
    "slep.path(A, Y.argmax(axis=1), slep.penalties.MCP(), loss='multinomial', **grid).objective",
]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and caps the address space")
@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="AddressSanitizer has its own allocator")
@pytest.mark.parametrize("call", CALLS, ids=lambda call: call[5:].partition(",")[0])
def test_a_failed_allocation_is_a_memory_error(call):
    # Freed blocks must go back to the system, and OpenBLAS ends a process whose threads lack room.
    settings = {"MALLOC_MMAP_THRESHOLD_": "65536", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, call],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
