"""The structured models against their published solvers, in CPU seconds of one thread.

STM. Both solvers stop at a duality gap of 1e-6 of the objective. FISTA starts each lambda from the
solution at the one before. It runs at SAMPLED of the 100 lambdas, evenly spread, and the mean is
multiplied up. The note gives the ratio if both need only an objective within 1e-6 of the optimum:
FISTA is then told when to stop, and we take the loosest tol of a ladder that suffices.

Graphs and trees. One fit from 0, to within 1e-4 of the optimum: we certify that, and smoothing is
told when to stop. Its mu is the one that its authors derive for this accuracy. The note gives the
ratio if it gets, in hindsight, the best mu of a ladder.

A baseline's tests of convergence are not counted, nor is FISTA's set-up.
"""

import time
from functools import partial
from itertools import count

import numpy as np
from threadpoolctl import threadpool_limits

import slep
from benchmarks.genetics import recipes
from benchmarks.genetics.baselines import Fista, Smoothing
from benchmarks.harness import Comparison, peak_memory
from slep import genetics

SAMPLED = 3


def seconds(call):
    start = time.process_time()
    result = call()
    return time.process_time() - start, result


def race(iterates, *goals, most=np.inf):
    """For each goal in turn, the seconds and steps at the last look that found it unmet.

    The looks are a tenth apart. A goal that is unmet after `most` steps gets infinite seconds.
    """
    spent, unmet, results = 0, None, []
    for steps in count(1):
        taken, B = seconds(partial(next, iterates))
        spent += taken
        if unmet is None or steps > 1.1 * unmet[1]:
            while goals[len(results)](B):
                results.append(unmet or (spent, steps))
                if len(results) == len(goals):
                    return results
            unmet = spent, steps
        if steps >= most:
            return [*results, (np.inf, steps)]


def against_fista(solve, make_fista, target, scales=1):
    """`solve(tol)` gives our path. FISTA's coefficients are ours times `scales`."""
    ours, fits = seconds(partial(solve, 1e-6))
    assert fits.converged.all()
    for tol in 1e-3, 3e-4, 1e-4, 1e-5, 1e-6:
        loosely, rough = seconds(partial(solve, tol))
        if (rough.objective <= fits.objective * (1 + 1e-6)).all():
            break
    memory, fista = peak_memory(partial(solve, tol)), make_fista()

    def run(i):
        lam, goal = fits.lambdas[i], fits.objective[i] * (1 + 1e-6)
        assert fista.relative_gap(fits[i].coef * scales, lam) <= 1.01e-6
        return race(
            fista.iterates(fits[i - 1].coef * scales, lam),
            lambda B: fista.objective(B, lam) <= goal,
            lambda B: fista.relative_gap(B, lam) <= 1e-6,
        )

    runs = np.array([run(int((i + 0.5) * len(fits) / SAMPLED)) for i in range(SAMPLED)])
    near, certain = runs[:, :, 0].mean(axis=0) * (len(fits) - 1)
    note = (
        f"{len(fits[-1].support)} features, {memory / 1e6:.0f} MB; FISTA's steps {runs[:, 1, 1]}. "
        f"By objective {near:.3g} s over {loosely:.3g} s = {near / loosely:.3g}, "
        f"steps {runs[:, 0, 1]}"
    )
    return Comparison("FISTA", certain, ours, target, note)


def stm_tasks(settings):
    n, p = settings.shape(600, 200)
    (X, y, _), penalty = recipes.stm(settings.rng(), n, 100 * p), recipes.layered_tree(100 * p)

    def solve(tol):
        return slep.path(X, y, penalty, intercept=False, tol=tol, min_ratio=0.05)

    return against_fista(solve, partial(Fista, X, y, penalty), 50)


def stm_genotypes(settings):
    G, Y, _ = recipes.linked_study(settings.rng(), *settings.shape(1319, 155_357))
    penalty = genetics.ld_tree(G)
    means, scales = genetics.columns.means_and_scales(G, standardize=True)

    def solve(tol):
        return slep.path(G, Y, penalty, tol=tol, min_ratio=0.5, standardize=True)

    def make_fista():
        return Fista(G.rescaled(means, scales).toarray(), Y - Y.mean(axis=0), penalty)

    return against_fista(solve, make_fista, 200, 1 / scales[:, None])


def against_smoothing(settings, builder, n, p, responses):
    X, Y, _ = recipes.grouped_responses(settings.rng(), *settings.shape(n, p), responses)
    penalty, lam = builder(X, Y), 0.05 * np.abs(X.T @ Y).max()
    solve = partial(slep.fit, X, Y, penalty, lam, intercept=False)
    least, objective = solve(tol=1e-9).objective, Fista(X, Y, penalty).objective
    set_up, smoothing = seconds(partial(Smoothing, X, Y, penalty, lam))

    def is_near(B):
        return objective(B, lam) <= least * (1 + 1e-4)

    assert is_near(solve(tol=1e-4).coef)
    ours = min(seconds(partial(solve, tol=1e-4))[0] for _ in range(settings.repeats))
    mu = 1e-4 * least / (2 * smoothing.radius)
    ((theirs, steps),) = race(smoothing.iterates(mu), is_near)
    tuned = theirs, steps
    for factor in 10 ** np.arange(1, 4.1, 0.5):
        ((taken, needed),) = race(smoothing.iterates(factor * mu), is_near, most=tuned[1])
        if taken == np.inf:
            break
        tuned = taken, needed
    note = (
        f"mu = {mu:.1g}, {steps} steps. Tuned, {tuned[1]} steps: {(set_up + tuned[0]) / ours:.3g}"
    )
    return Comparison("smoothing", set_up + theirs, ours, 20, note)


def on_one_thread(measure, *arguments):
    with threadpool_limits(1):
        return measure(*arguments)


def workloads(settings):
    yield "STM, 8 tasks of 600 x 20,000", partial(on_one_thread, stm_tasks, settings)
    yield "STM, genotypes 1,319 x 155,357", partial(on_one_thread, stm_genotypes, settings)
    for name, builder in ("graph", genetics.GraphGuided()), ("tree", genetics.TreeGuided()):
        for shape in (500, 100, 20), (500, 100, 200), (1000, 600, 50), (5000, 100, 50):
            yield (
                "{}, {} x {}, {} responses".format(name, *shape),
                partial(on_one_thread, against_smoothing, settings, builder, *shape),
            )
