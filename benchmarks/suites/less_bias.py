"""Paths with less bias against our own lasso path, glmnet's relax=TRUE and skglm's MCP.

Each path has 100 lambdas down to 0.01·lambda_max, on standardised columns. The times are processor
time on one core. The peers run at their default tolerances, which are looser than ours.
"""

import shutil
from functools import cache, partial
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import scipy.sparse
from threadpoolctl import threadpool_limits

import slep
from benchmarks.data import correlated_design, with_noise
from benchmarks.harness import Comparison
from benchmarks.peers import packages
from slep.penalties import L1, MCP, SCAD, AdaptiveL1, Relaxed

SHAPES = {"wide": (400, 8000), "tall": (20_000, 200), "sparse": (2000, 20_000)}
DENSITY, EFFECTS = 0.005, 20
PENALTIES = AdaptiveL1(), Relaxed(), MCP(), SCAD()


@cache
def problem(settings, kind, loss="squares"):
    rng, (m, n) = settings.rng(), settings.shape(*SHAPES[kind])
    if kind == "sparse":
        A = scipy.sparse.random(
            m, n, DENSITY, "csc", random_state=rng, data_rvs=rng.standard_normal
        )
        variances = np.ravel(A.power(2).mean(axis=0)) - np.ravel(A.mean(axis=0)) ** 2
        A.data /= np.sqrt(variances).repeat(np.diff(A.indptr))
    else:
        A = correlated_design(rng, m, n, settings.correlation)
        A = np.asfortranarray((A - A.mean(axis=0)) / A.std(axis=0))
    y = with_noise(rng, A[:, rng.choice(n, EFFECTS, False)] @ rng.standard_normal(EFFECTS))
    return A, y if loss == "squares" else y > 0


def ours(settings, kind, penalty, loss="squares"):
    call = partial(slep.path, *problem(settings, kind, loss), penalty, loss=loss, progress=False)
    with threadpool_limits(1):
        return min((packages.clocked(call) for _ in range(settings.repeats)), key=lambda p: p[1])


def against_the_lasso(settings, kind, penalty, loss):
    fits, seconds = ours(settings, kind, penalty, loss)
    assert loss != "squares" or fits.converged.all()
    note = f"{len(fits[-1].support)} features at the end"
    return Comparison("L1", ours(settings, kind, L1(), loss)[1], seconds, None, note)


def against_glmnet(settings, kind):
    (A, y), (fits, seconds) = problem(settings, kind), ours(settings, kind, Relaxed())
    work = SimpleNamespace(A=A, y=y, lambdas=fits.lambdas, kind="lasso", block=1, loss="squares")
    coefs, _, theirs = packages.in_another_process("relax_glmnet.R", work, 1e-7)
    assert np.median(np.abs(coefs - fits.coef).max(axis=1)[:50]) < 1e-2
    return Comparison("glmnet", theirs, seconds, 3)


def against_skglm(settings, kind):
    from skglm import MCPRegression

    (A, y), (fits, seconds) = problem(settings, kind), ours(settings, kind, MCP())
    follow = partial(MCPRegression(gamma=3).path, A, y)
    with threadpool_limits(1):
        follow(fits.lambdas[:3] / len(y))  # compiling is not timed
        found, theirs = packages.clocked(partial(follow, fits.lambdas / len(y)))
    assert np.median(np.abs(found[1][:-1].T - fits.coef).max(axis=1)[:50]) < 1e-2
    return Comparison("skglm", theirs, seconds, 1)


def workloads(settings):
    for kind in SHAPES:
        for loss in "squares", "logistic":
            for penalty in PENALTIES:
                name = f"{type(penalty).__name__}, {kind}, {loss}"
                yield name, partial(against_the_lasso, settings, kind, penalty, loss)
        if shutil.which("Rscript"):
            yield f"Relaxed, {kind}, against glmnet", partial(against_glmnet, settings, kind)
        if find_spec("skglm"):
            yield f"MCP, {kind}, against skglm", partial(against_skglm, settings, kind)
