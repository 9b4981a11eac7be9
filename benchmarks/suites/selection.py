"""Cross-validation and stability selection against peers, on one core and on two.

One core is measured in processor time, and two on the clock, which needs an idle machine. A
peer's tolerance is the loosest that brings its path on all rows within 1e-6 of the best objectives;
ours is the default, which proves as much.
adelie needs ADELIE_PYTHON, as in the suite `certified`. On two cores cv.glmnet needs R's doMC.
"""

import time
from functools import cache, partial

import numpy as np
from sklearn.linear_model import lasso_path
from threadpoolctl import threadpool_limits

import slep
from benchmarks.data import correlated_design, with_noise
from benchmarks.harness import Comparison
from benchmarks.peers import packages
from benchmarks.peers.workloads import truth
from benchmarks.suites import certified, certified_losses
from slep.penalties import L1
from slep.selection.draws import Folds, Sampler

FOLDS = 10
RUNS = 10_000
# scikit-learn is timed on this many runs, and its time is scaled up.
SAMPLED_RUNS = 1000
RATIOS = 0.025 * np.arange(12, 0, -1)
CV_SCRIPTS = {"glmnet": "cv_glmnet.R", "adelie": "cv_adelie.py"}


def timed(call, on_the_clock=False):
    clock = time.perf_counter if on_the_clock else time.process_time
    start = clock()
    return call(), clock() - start


@cache
def wide_lasso(settings):
    """The workload, and the tolerance of each peer that is installed."""
    work, tolerances = certified.WORKLOADS["lasso"][0](settings), {}
    with threadpool_limits(1):
        best = work.objectives(*packages.ours(work, 1e-10)[:2])
        for peer in (peer for peer in CV_SCRIPTS if certified.PEERS[peer][1]):
            solver, first = getattr(packages, peer), certified.PEERS[peer][0]
            rung = certified.time_to_accuracy(solver, work, best, first, repeats=1)[1]
            tolerances[peer] = certified.tolerance(rung)
    return work, tolerances


def cross_validation(settings, cores):
    work, tolerances = wide_lasso(settings)
    m = len(work.y)
    # The peers average the loss over a fold's rows, so these lambdas give the same problems.
    lambdas, folds = work.lambdas * (1 - 1 / FOLDS), Folds(np.arange(m) * FOLDS // m)
    options = {"intercept": False, "cv": folds, "n_jobs": cores, "progress": False}
    call = partial(slep.cross_validate, work.A, work.y, L1(), lambdas, **options)
    result, seconds = min((timed(call, cores > 1) for _ in range(2)), key=lambda pair: pair[1])
    times = {}
    for peer, tol in tolerances.items():
        _, errors, times[peer] = packages.in_another_process(
            CV_SCRIPTS[peer], work, tol, str(cores)
        )
        np.testing.assert_allclose(errors, result.mean, rtol=5e-3)
    fastest, *others = sorted(times, key=times.get)
    note = "; ".join(f"{peer} {times[peer]:.3g} s" for peer in others)
    return Comparison(fastest, times[fastest], seconds, 2, note)


def cross_validation_of(loss, settings):
    """Against cv.glmnet, on the wide problem of the suite `certified_losses`."""
    work = certified_losses.WORKLOADS[f"{loss}, wide"][0](settings)
    m, first = len(work.y), certified.PEERS["glmnet"][0]
    folds, problem = Folds(np.arange(m) * FOLDS // m), (work.A, work.y, L1(), work.lambdas, loss)
    with threadpool_limits(1):
        best = work.objectives(*packages.ours(work, 1e-10)[:2])
        rung = certified.time_to_accuracy(packages.glmnet, work, best, first, repeats=1)[1]
        call = partial(slep.cross_validate, *problem, cv=folds, scoring="deviance", n_jobs=1)
        result, seconds = min((timed(call) for _ in range(2)), key=lambda pair: pair[1])
        training = [None, *(train for train, _ in folds)]
        paths = timed(lambda: [slep.path(*problem, rows=rows) for rows in training])[1]
    _, errors, theirs = packages.in_another_process(
        CV_SCRIPTS["glmnet"], work, certified.tolerance(rung), "1"
    )
    per = work.y[:, 1].mean() if loss == "cox" else 1  # glmnet's deviance is per event
    np.testing.assert_allclose(errors.reshape(len(errors), -1)[:, 0], result.mean / per, rtol=5e-3)
    return Comparison("glmnet", theirs, seconds, 3, f"{seconds / paths:.2f} times its paths alone")


@cache
def biomarkers(settings):
    rng = settings.rng()
    A = correlated_design(rng, *settings.shape(329, 305), settings.correlation)
    return A, with_noise(rng, A @ truth(rng, A.shape[1], 20))


def ours(settings, runs, cores=1, on_the_clock=False):
    options = {"relative": True, "intercept": False, "random_state": 0, "progress": False}
    options["standardize"] = False  # as in the loop over lasso_path
    call = partial(slep.stability_selection, *biomarkers(settings), L1(), RATIOS, **options)
    call(n_runs=20, n_jobs=cores)
    return timed(partial(call, n_runs=runs, n_jobs=cores), on_the_clock)


def loop_over_lasso_path(A, y, runs):
    """At scikit-learn's default tolerance, which here leaves objectives about 1e-6 too high."""
    counts = np.zeros((A.shape[1], len(RATIOS)))
    for rows in Sampler(np.zeros(len(y), np.intp), 0).halves(runs, paired=True):
        half, responses = np.asfortranarray(A[rows]), y[rows]
        alphas = RATIOS * np.abs(half.T @ responses).max() / len(rows)
        counts += lasso_path(half, responses, alphas=alphas, copy_X=False)[1] != 0
    return counts / runs


@cache
def scikit_learn(settings):
    """Its frequencies on the sampled runs, and the time that it would take for all."""
    with threadpool_limits(1):
        found, seconds = timed(partial(loop_over_lasso_path, *biomarkers(settings), SAMPLED_RUNS))
    return found, seconds * RUNS / SAMPLED_RUNS


def stability(settings, by_name):
    (A, y), (expected, theirs) = biomarkers(settings), scikit_learn(settings)
    if by_name:
        options = {"rFlag": 1, "random_state": 0, "n_jobs": 1, "progress": False}
        result, seconds = timed(
            lambda: slep.stabilitySelection(SAMPLED_RUNS, A, y, RATIOS, options, "LeastR")
        )
        sampled, seconds = result.details, seconds * RUNS / SAMPLED_RUNS
    else:
        sampled, seconds = ours(settings, SAMPLED_RUNS, 1)[0], ours(settings, RUNS, 1)[1]
    np.testing.assert_allclose(sampled.frequencies, expected, atol=0.03)
    note = f"{'both' if by_name else 'lasso_path'} scaled up from {SAMPLED_RUNS} runs"
    return Comparison("lasso_path", theirs, seconds, 10, note)


def second_core(settings):
    (one, slow), (two, fast) = (ours(settings, RUNS, cores, True) for cores in (1, 2))
    np.testing.assert_array_equal(one.frequencies, two.frequencies)
    note = f"{scikit_learn(settings)[1] / fast:.3g} times the loop over lasso_path"
    return Comparison("one core", slow, fast, 1.8, note)


def workloads(settings):
    if any(certified.PEERS[peer][1] for peer in CV_SCRIPTS):
        yield "cross_validate, one core", partial(cross_validation, settings, 1)
        yield "cross_validate, two cores", partial(cross_validation, settings, 2)
    if certified.PEERS["glmnet"][1]:
        for loss in "multinomial", "poisson", "cox":
            yield f"cross_validate, {loss}", partial(cross_validation_of, loss, settings)
    yield "stability_selection, one core", partial(stability, settings, False)
    yield "stabilitySelection, one core", partial(stability, settings, True)
    yield "stability_selection, two cores", partial(second_core, settings)
