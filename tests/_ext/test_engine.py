"""The engine as a process meets it: every instruction set, Ctrl-C, threads and extreme data."""

import _thread
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import slep

TESTS = Path(__file__).parent.parent
# NumPy's names for the features above each level, old and new.
ABOVE = {"avx2": ("AVX512", "X86_V4"), "baseline": ("AVX", "X86_V3", "X86_V4", "FMA", "F16C")}


@pytest.mark.parametrize("level", ABOVE)
def test_the_lower_instruction_sets_give_the_same_results(level, tmp_path):
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    disabled = " ".join(name for name in found if name.startswith(ABOVE[level]))
    files = ["toolbox/test_recorded.py", "toolbox/test_skipping.py", "_ext/test_designs.py"]
    files += ["_ext/test_gram.py", "stress/test_layouts.py::test_large_problems"]
    script = (
        "import sys, pytest; from slep._ext.simd import LEVEL; "
        f"assert LEVEL in ({level!r}, 'baseline'); sys.exit(pytest.main(sys.argv[1:]))"
    )
    run = subprocess.run(
        [sys.executable, "-c", script, "-qx", "-k", "not few_passes", *(TESTS / f for f in files)],
        env=os.environ | {"NPY_DISABLE_CPU_FEATURES": disabled},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout[-3000:] + run.stderr


@pytest.mark.parametrize("options", [{}, {"lFlag": 1}], ids=["accelerated", "dual averaging"])
def test_ctrl_c_stops_a_run_that_would_not_end(options, rng):
    A = rng.standard_normal((300, 300)) * np.logspace(0, -8, 300)
    # The timer's thread can only run because the solver has released the GIL.
    threading.Timer(0.05, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        slep.fusedLeastR(A, np.ones(300), 0, tFlag=5, maxIter=np.inf, **options)


@pytest.mark.parametrize("c", [-800, -35, -1e-9, 0, 0.3, 2, 36, 599, 1e6])
def test_the_logistic_loss_is_accurate_at_every_margin(c, rng):
    # With A = 0 and a huge penalty, one iteration is one gradient step on the intercept.
    y = np.where(np.arange(300) < 100, 1.0, -1.0)
    _, moved, objective, L = slep.LogisticR(np.zeros((300, 1)), y, 1e9, c0=c, maxIter=1)
    slope = np.mean(-y * np.exp(-np.logaddexp(0, y * c)))
    assert moved == pytest.approx(c - slope / L[0], rel=1e-14)
    assert objective[0] == pytest.approx(np.logaddexp(0, -y * moved).mean(), rel=1e-14)


@pytest.mark.parametrize("size", [1e-3, 1e30, 1e60])
def test_scaling_the_response_scales_every_iterate(size, rng):
    A = rng.standard_normal((100, 2000))
    y = A[:, :5].sum(axis=1)
    x, scaled = (slep.LeastR(A, s * y, 0.1, rFlag=1, tFlag=5, maxIter=50).x for s in (1, size))
    np.testing.assert_allclose(scaled / size, x, atol=1e-12)


@pytest.mark.parametrize("name", ["LeastR", "LogisticR", "mcLeastR", "nnLeastR", "fusedLeastR"])
@pytest.mark.parametrize("seed", range(5))
def test_the_ratio_1_gives_exact_zeros_however_the_gradient_is_summed(name, seed):
    rng = np.random.default_rng(seed)
    A, y = rng.standard_normal((333, 500)) + 1, np.sign(rng.standard_normal(333))
    assert not getattr(slep, name)(A, y, 1, rFlag=1, init=2, nFlag=1, tFlag=5).x.any()
