"""Ctrl-C ends each long loop. Left alone, every call here runs for many seconds or for ever."""

import _thread
import gc
import threading
import traceback

import numpy as np
import pytest
from calls import CALLS, call

import slep
from slep import genetics, penalties

rng = np.random.default_rng(0)
# Columns of such different sizes, and so nearly dependent, that no method converges soon.
A = rng.standard_normal((300, 300)).cumsum(axis=1) * np.logspace(0, -6, 300)
Y = rng.standard_normal((300, 3))
ENDLESS = {"tFlag": 5, "maxIter": np.inf}
MANY = {"n_lambdas": 100_000, "min_ratio": 1e-9, "tol": 1e-12, "max_iter": 10**9}
WINDOWS = [np.arange(start, start + 20) for start in range(0, 281, 10)]
CHAIN = np.c_[np.arange(299), np.arange(1, 300)]


def graphical_lasso(n=900):
    S = np.cov(rng.standard_normal((n, n + 5)).cumsum(axis=0))
    slep.sparseInverseCovariance(S, 0.01, xtol=0)


def genotypes(repeats):
    """Its markers repeat, which takes no memory."""
    G = genetics.Genotypes(rng.integers(3, size=(4096, 300)))
    return G[:, np.arange(300 * repeats) % 300]


def certified(penalty, y=Y[:, 0], loss="squares"):
    return lambda: slep.path(A, y, penalty, loss=loss, **MANY)


LOOPS = {
    "LeastR": lambda: slep.LeastR(A, Y[:, 0], 0, ENDLESS),
    "LogisticC": lambda: slep.LogisticC(A, Y[:, 0] > 0, 1e9, ENDLESS, lFlag=1),
    "accel_grad_mlr": lambda: slep.accel_grad_mlr(A, Y, 1e-6, max_itr=np.inf, epsilon=-1),
    "its line search": lambda: slep.accel_grad_mlr(A, Y, 1, L0=1e-9, gamma=1 + 1e-12),
    "mat_dual": lambda: slep.mat_dual(A, A[:, :100], 1, tol=0, freq=0),
    "sparseInverseCovariance": graphical_lasso,
    "path, L1": certified(penalties.L1()),
    "path, logistic": certified(penalties.L1(), Y[:, 0] > 0, "logistic"),
    "path, Group": certified(penalties.Group(), Y),
    "path, Fused": certified(penalties.Fused(1)),
    "path, Overlapping": certified(penalties.Overlapping(WINDOWS)),
    "path, GraphFused": certified(penalties.GraphFused(features=CHAIN)),
    "path, TraceNorm": certified(penalties.TraceNorm(), Y),
    "path, LatentGroup": certified(penalties.LatentGroup(WINDOWS)),
    "path, a sum": certified(penalties.Fused(1, along="tasks") + penalties.Group(), Y),
    "path, MCP": certified(penalties.MCP()),
    "path, Relaxed": certified(penalties.Relaxed()),
    "path, Huber": certified(penalties.L1(), loss="huber"),
    "path, Poisson": certified(penalties.L1(), np.exp(Y[:, 0]), "poisson"),
    "path, multinomial": certified(penalties.L1(), Y.argmax(axis=1), "multinomial"),
    "path, Cox": certified(penalties.L1(), np.c_[np.exp(Y[:, 0]), Y[:, 1] > -1], "cox"),
    "absolute_fused_path": lambda: genetics.absolute_fused_path(
        A, Y[:, 0], penalties.Fused(1), **MANY
    ),
    "a product of genotypes": lambda: genotypes(1000).T @ np.ones((4096, 130)),
    "kinship": lambda: genetics.kinship(genotypes(1000)),
    "cross_validate": lambda: slep.cross_validate(
        A, Y[:, 0], penalties.L1(), cv=2, n_jobs=2, **MANY | {"n_lambdas": 20_000}
    ),
    "stability_selection": lambda: slep.stability_selection(
        A, Y[:, 0], penalties.L1(), n_runs=10**6, n_jobs=2
    ),
}


@pytest.mark.parametrize("name", LOOPS)
def test_ctrl_c_stops_the_loop_and_leaves_slep_usable(name, tmp_path):
    # The timer's thread can only run if the loop has released the GIL.
    timer = threading.Timer(0.3, _thread.interrupt_main)
    gc.disable()  # Python drops an interrupt that arrives in the callback of a weak reference
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            LOOPS[name]()
    finally:
        timer.cancel()
        gc.enable()
    assert len(traceback.extract_tb(caught.tb)) > 2  # so it came from within slep
    assert call(*CALLS["fit"][0](tmp_path)).converged
